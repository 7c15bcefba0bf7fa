//! The child's end: tells a file's type from its bytes and answers requests about it.

use std::io::{self, Read};
use std::{env, panic, process};

use serde_bytes::Bytes;
use sheaf_findings::Corners;

use super::bundle::Bundle;
use super::pdf::Pdf;
use super::strip::Strip;
use super::wire::{self, DecoderCall};
use super::{
    CopiedPage, DecodeError, Decoded, Make, RenderedPage, Renderings, TypesetText, heic, limits,
    office, picture, sandbox, signed, table, tiff,
};
use crate::paper::Projection;
use crate::raster::Rgb;

/// The long side of a photo from which a sheet is cut.
const PHOTO_SIDE: usize = 4096;
/// What extracting the text of one page may cost, out of the file's allowance.
const TEXT_CPU_SECONDS: u64 = 2;

/// Becomes the decoder, never to return, if this process was started as one.
///
/// Every program that makes a [`Checker`](crate::Checker) calls this first.
pub fn serve_decoder_if_asked() {
    if env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == wire::SERVE)
    {
        limits::confine();
        sandbox::enter();
        // Standard error carries the replies, and nothing can be trusted after a panic.
        panic::set_hook(Box::new(|_| process::exit(1)));
        process::exit(i32::from(serve().is_err()));
    }
}

fn serve() -> io::Result<()> {
    let mut requests = io::stdin().lock();
    let mut replies = io::stderr().lock();
    let mut file = File::Unpaged;
    let mut deadline = 0;
    while let Ok(frame) = wire::receive(&mut requests) {
        let call = wire::parse(&frame)?;
        let mut bytes = Vec::new();
        if let DecoderCall::Open { size, cpu_seconds } | DecoderCall::Unpack { size, cpu_seconds } =
            call
        {
            file = File::Unpaged;
            deadline = limits::cpu_seconds_used() + cpu_seconds;
            limits::stop_at(deadline);
            bytes.reserve_exact(size as usize);
            requests.by_ref().take(size).read_to_end(&mut bytes)?;
        }
        match call {
            DecoderCall::Open { .. } => wire::send(&mut replies, &file.open(bytes))?,
            DecoderCall::Unpack { .. } => {
                let entries = Bundle::open(&bytes).map(|bundle| {
                    let entries = bundle.entries();
                    file = File::Bundle(bundle);
                    entries
                });
                wire::send(&mut replies, &Ok::<_, DecodeError>(entries))?;
            }
            DecoderCall::ReadEntry { entry, offset } => {
                wire::send(&mut replies, &file.piece_of(entry, offset).map(Bytes::new))?;
            }
            DecoderCall::Flatten { corners, side } => {
                wire::send(&mut replies, &file.flatten(corners, side))?;
            }
            DecoderCall::Copy { page } => wire::send(&mut replies, &file.copy(page))?,
            DecoderCall::Allow { cpu_seconds } => {
                deadline += cpu_seconds;
                limits::stop_at(deadline);
                wire::send(&mut replies, &Ok::<(), DecodeError>(()))?;
            }
            DecoderCall::Make { page } => wire::send(&mut replies, &file.make(page))?,
            DecoderCall::Text { page } => {
                limits::stop_at(deadline.min(limits::cpu_seconds_used() + TEXT_CPU_SECONDS));
                let text = file.text(page);
                limits::stop_at(deadline);
                wire::send(&mut replies, &text)?;
            }
            DecoderCall::Render { page, wanted } => {
                wire::send(&mut replies, &file.render(page, wanted))?
            }
        }
    }
    Ok(())
}

enum File {
    Unpaged,
    Picture(Vec<u8>),
    Strip(Strip),
    Heic(Vec<u8>),
    Tiff(Vec<u8>),
    Pdf(Box<Pdf>),
    Bundle(Bundle),
}

impl File {
    fn open(&mut self, mut bytes: Vec<u8>) -> Result<Decoded, DecodeError> {
        // Each signer may wrap it again.
        while signed::is_signed(&bytes) {
            bytes = signed::document(&bytes)?;
        }
        if bytes.is_empty() {
            return Err(DecodeError::Empty);
        }
        let pages;
        (pages, *self) = match infer::get(&bytes).map(|kind| kind.extension()) {
            Some("jpg" | "png" | "webp" | "gif" | "bmp") => {
                let bytes = picture::completed(bytes)?;
                match picture::as_strip(&bytes)? {
                    Some(strip) => (strip.count_pages(), Self::Strip(strip)),
                    None => (1, Self::Picture(bytes)),
                }
            }
            Some("heif") => (1, Self::Heic(bytes)),
            Some("tif") => (tiff::count_pages(&bytes)?, Self::Tiff(bytes)),
            _ if infer::archive::is_zip(&bytes) => return office::zipped(&bytes),
            _ if infer::doc::is_doc(&bytes) => return office::compound(&bytes),
            // Readers accept some bytes before the header, and some banks send them.
            _ if bytes.windows(5).take(1024).any(|window| window == b"%PDF-") => {
                let pdf = Pdf::open(bytes)?;
                (pdf.count_pages(), Self::Pdf(Box::new(pdf)))
            }
            Some("rtf") => return Err(DecodeError::Unsupported),
            _ => return table::of_text(&bytes),
        };
        Ok(Decoded::Pages(pages))
    }

    fn make(&self, page: u32) -> Result<Make, DecodeError> {
        match self {
            Self::Pdf(pdf) => pdf.make(page),
            Self::Picture(_) | Self::Heic(_) => Ok(Make::Photo),
            _ => Ok(Make::Scan),
        }
    }

    fn piece_of(&self, entry: usize, offset: usize) -> Result<&[u8], DecodeError> {
        match self {
            Self::Bundle(bundle) => bundle.piece_of(entry, offset).ok_or(DecodeError::Damaged),
            _ => Err(DecodeError::Unsupported),
        }
    }

    fn copy(&self, page: u32) -> Result<CopiedPage, DecodeError> {
        match self {
            Self::Pdf(pdf) => pdf.copy(page),
            _ => Err(DecodeError::Unsupported),
        }
    }

    fn flatten(&self, corners: Corners, side: usize) -> Result<Rgb, DecodeError> {
        let wanted = Renderings {
            grey: false,
            preview: Some(PHOTO_SIDE.min(2 * side)),
        };
        let photo = self
            .render(0, wanted)?
            .preview
            .ok_or(DecodeError::Damaged)?;
        Ok(Projection::of(corners).flattened(&photo).within(side))
    }

    fn text(&self, page: u32) -> Result<TypesetText, DecodeError> {
        match self {
            Self::Pdf(pdf) => pdf.text(page),
            _ => Err(DecodeError::Unsupported),
        }
    }

    fn render(&self, page: u32, wanted: Renderings) -> Result<RenderedPage, DecodeError> {
        match self {
            Self::Unpaged | Self::Bundle(_) => Err(DecodeError::Unsupported),
            Self::Picture(bytes) => picture::render(bytes, wanted),
            Self::Strip(strip) => strip.render(page, wanted),
            Self::Heic(bytes) => heic::render(bytes, wanted),
            Self::Tiff(bytes) => tiff::render(bytes, page, wanted),
            Self::Pdf(pdf) => pdf.render(page, wanted),
        }
    }
}
