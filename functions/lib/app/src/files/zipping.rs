//! Writes a zip as a stream, in bounded memory.

use std::{
    io::{self, Write},
    sync::{Arc, mpsc},
};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use jiff::civil::DateTime;
use serde::Serialize;
use sha2::{Digest, Sha256};
use sheaf_domain::request::Content;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    Result,
    ports::{Body, Files, ObjectKey, PortError},
};

const CHUNK_BYTES: usize = 256 << 10;

#[derive(Clone, Serialize)]
pub enum ZipEntry {
    Stored {
        path: String,
        key: ObjectKey,
        content: Content,
        dated: DateTime,
    },
    InHand {
        path: String,
        bytes: Vec<u8>,
        dated: DateTime,
    },
}

impl ZipEntry {
    pub fn undated(path: &str, bytes: Vec<u8>) -> Self {
        Self::InHand {
            path: path.to_owned(),
            bytes,
            dated: DateTime::default(),
        }
    }

    pub fn key(&self) -> Option<&ObjectKey> {
        match self {
            Self::Stored { key, .. } => Some(key),
            Self::InHand { .. } => None,
        }
    }

    pub fn within(mut self, folder: &str) -> Self {
        let (Self::Stored { path, .. } | Self::InHand { path, .. }) = &mut self;
        *path = format!("{folder}/{path}");
        self
    }
}

/// Fails part-way, and so visibly, rather than hand over bytes other than those that were received.
pub fn zip(files: Arc<dyn Files>, mut entries: BoxStream<'static, Result<ZipEntry>>) -> Body {
    let stream = async_stream::try_stream! {
        let (sender, written) = mpsc::channel();
        let mut zip = ZipWriter::new_stream(io::BufWriter::with_capacity(64 << 10, Chunks(sender)));
        // Some unzippers cannot read a streamed entry unless it is deflated, so do the least deflating.
        let options = SimpleFileOptions::default().compression_level(Some(1));
        while let Some(entry) = entries.try_next().await.map_err(PortError::other)? {
            let (ZipEntry::Stored { path, dated, .. } | ZipEntry::InHand { path, dated, .. }) = &entry;
            let modified = (*dated).try_into().unwrap_or_default();
            zip.start_file(path.clone(), options.last_modified_time(modified)).map_err(PortError::other)?;
            let (mut body, mut expected) = match entry {
                ZipEntry::InHand { bytes, .. } => (in_chunks(bytes.into()), None),
                ZipEntry::Stored { key, content, .. } => {
                    let object = files.read(&key, content.version.as_deref()).await?;
                    let object = object.ok_or_else(|| PortError::other(format!("{key} is missing")))?;
                    (object.body, Some((key, content.sha256, Sha256::new())))
                }
            };
            while let Some(chunk) = body.try_next().await? {
                if let Some((.., hash)) = &mut expected {
                    hash.update(&chunk);
                }
                zip.write_all(&chunk)?;
                while let Ok(bytes) = written.try_recv() {
                    yield bytes;
                }
            }
            if let Some((key, sha256, hash)) = expected {
                let is_intact = hex::encode(hash.finalize()) == sha256;
                is_intact.then_some(()).ok_or_else(|| PortError::other(format!("{key} does not match its digest")))?;
            }
        }
        zip.finish().map_err(PortError::other)?.flush()?;
        while let Ok(bytes) = written.try_recv() {
            yield bytes;
        }
    };
    stream.boxed()
}

/// So that the zip's output is passed on as it grows.
fn in_chunks(bytes: Bytes) -> Body {
    let starts = (0..bytes.len()).step_by(CHUNK_BYTES);
    let chunk = move |start: usize| Ok(bytes.slice(start..bytes.len().min(start + CHUNK_BYTES)));
    futures::stream::iter(starts.map(chunk)).boxed()
}

/// Lets the zip writer's output be taken while it still owns its sink.
struct Chunks(mpsc::Sender<Bytes>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // With the reader gone, the download was abandoned and the rest is not wanted.
        let _ = self.0.send(Bytes::copy_from_slice(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
