//! The check's end of the decoder: starts it, asks it, and replaces it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use sheaf_findings::{Corners, Entry, Obstacle};

use super::wire::{self, DecoderCall};
use super::{CopiedPage, DecodeError, Decoded, Make, RenderedPage, Renderings, TypesetText};
use crate::raster::{Raster, Rgb};

/// What decoding a file may cost: to open it and show its first page, and for each further page.
const CPU_SECONDS: u64 = 6;
const CPU_SECONDS_A_PAGE: u64 = 1;
/// The backstop for a decoder that is stuck without using the CPU.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Decoder {
    program: PathBuf,
    running: Option<Running>,
}

impl Decoder {
    pub fn new(program: PathBuf) -> Self {
        Self {
            program,
            running: None,
        }
    }

    pub fn open<'a>(&'a mut self, path: &'a Path) -> Result<(Decoded, OpenFile<'a>), DecodeError> {
        let contents = self.load(path, CPU_SECONDS)?;
        Ok((
            contents,
            OpenFile {
                decoder: self,
                path,
                text_failed: false,
            },
        ))
    }

    /// Lists the files in a zip or a saved mail, for [`Self::write_entry`].
    pub fn unpack(&mut self, path: &Path) -> Result<Vec<Entry>, Obstacle> {
        let unpack = |size| DecoderCall::Unpack {
            size,
            cpu_seconds: 2 * CPU_SECONDS,
        };
        self.hand_over(path, unpack)
            .unwrap_or(Err(Obstacle::Damaged))
    }

    pub fn write_entry(&mut self, entry: usize, size: u64, out: &mut dyn Write) -> io::Result<()> {
        let mut offset = 0;
        while (offset as u64) < size {
            let piece = self.ask::<ByteBuf>(&DecoderCall::ReadEntry { entry, offset });
            let piece = piece.ok().filter(|piece| !piece.is_empty());
            let piece = piece.ok_or(io::ErrorKind::UnexpectedEof)?;
            out.write_all(&piece)?;
            offset += piece.len();
        }
        Ok(())
    }

    fn load(&mut self, path: &Path, cpu_seconds: u64) -> Result<Decoded, DecodeError> {
        self.hand_over(path, |size| DecoderCall::Open { size, cpu_seconds })
    }

    fn hand_over<T: DeserializeOwned>(
        &mut self,
        path: &Path,
        call: impl Fn(u64) -> DecoderCall,
    ) -> Result<T, DecodeError> {
        if !self.running.as_mut().is_some_and(Running::is_alive) {
            self.running = Some(Running::start(&self.program).map_err(|error| {
                tracing::warn!(%error, "the decoder could not be started");
                DecodeError::Unavailable
            })?);
        }
        let file = File::open(path).map_err(|_| DecodeError::Unavailable)?;
        let size = file.metadata().map_err(|_| DecodeError::Unavailable)?.len();
        self.ask_with(&call(size), file.take(size))
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &DecoderCall) -> Result<T, DecodeError> {
        self.ask_with(request, io::empty())
    }

    fn ask_with<T: DeserializeOwned>(
        &mut self,
        request: &DecoderCall,
        bytes: impl Read,
    ) -> Result<T, DecodeError> {
        let reply = self
            .running
            .as_mut()
            .and_then(|running| running.ask(request, bytes).ok());
        reply.unwrap_or_else(|| {
            self.running = None;
            Err(DecodeError::Overwhelmed)
        })
    }
}

pub struct OpenFile<'a> {
    decoder: &'a mut Decoder,
    path: &'a Path,
    text_failed: bool,
}

impl OpenFile<'_> {
    pub fn make(&mut self, page: u32) -> Result<Make, DecodeError> {
        self.decoder.ask(&DecoderCall::Make { page })
    }

    /// The text of a typeset page. Extraction is the frailest step, and the page can be rendered
    /// and read instead, so the file survives it.
    pub fn text(&mut self, page: u32) -> Option<TypesetText> {
        if self.text_failed {
            return None;
        }
        let text = self.decoder.ask(&DecoderCall::Text { page });
        if matches!(text, Err(DecodeError::Overwhelmed)) {
            self.text_failed = true;
            self.decoder.load(self.path, CPU_SECONDS / 2).ok()?;
        }
        text.ok()
    }

    /// Gives the decoder the time for one more page.
    pub fn allow_a_page(&mut self) -> Result<(), DecodeError> {
        self.decoder.ask(&DecoderCall::Allow {
            cpu_seconds: CPU_SECONDS_A_PAGE,
        })
    }

    /// A page of a PDF as objects. One that cannot be had so can still be rendered.
    pub fn copy(&mut self, page: u32) -> Option<CopiedPage> {
        let copy = self.decoder.ask(&DecoderCall::Copy { page });
        if matches!(copy, Err(DecodeError::Overwhelmed)) {
            self.decoder.load(self.path, CPU_SECONDS / 2).ok()?;
        }
        copy.ok()
    }

    pub fn flatten(&mut self, corners: Corners, side: usize) -> Result<Rgb, DecodeError> {
        self.allow_a_page()?;
        let sheet: Rgb = self.decoder.ask(&DecoderCall::Flatten { corners, side })?;
        sheet
            .is_whole()
            .then_some(sheet)
            .ok_or(DecodeError::Damaged)
    }

    pub fn render(&mut self, page: u32, wanted: Renderings) -> Result<RenderedPage, DecodeError> {
        let page: RenderedPage = self.decoder.ask(&DecoderCall::Render { page, wanted })?;
        let whole =
            page.grey.iter().all(Raster::is_whole) && page.preview.iter().all(Raster::is_whole);
        if whole {
            Ok(page)
        } else {
            Err(DecodeError::Damaged)
        }
    }
}

struct Running {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Vec<u8>>,
}

impl Running {
    fn start(program: &Path) -> io::Result<Self> {
        let mut child = Command::new(program)
            .arg(wire::SERVE)
            .env_clear()
            .stdin(Stdio::piped())
            // Replies come on standard error, because PDF libraries print to standard output.
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        let (requests, mut pipe) = child
            .stdin
            .take()
            .zip(child.stderr.take())
            .expect("both are piped");
        let (sender, replies) = mpsc::sync_channel(0);
        let running = Self {
            child,
            requests,
            replies,
        };
        // A pipe cannot be read with a timeout, but a channel can.
        thread::Builder::new().spawn(move || {
            while wire::receive(&mut pipe).is_ok_and(|frame| sender.send(frame).is_ok()) {}
        })?;
        Ok(running)
    }

    fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    fn ask<T: DeserializeOwned>(
        &mut self,
        request: &DecoderCall,
        mut bytes: impl Read,
    ) -> io::Result<T> {
        wire::send(&mut self.requests, request)?;
        io::copy(&mut bytes, &mut self.requests)?;
        wire::parse(
            &self
                .replies
                .recv_timeout(PATIENCE)
                .map_err(io::Error::other)?,
        )
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Either fails only if the child has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
