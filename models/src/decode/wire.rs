//! What the check and its decoder say to each other, in frames of a length and a postcard message.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use sheaf_findings::Corners;

use super::Renderings;

/// The argument that makes any of Sheaf's programs a decoder.
pub const SERVE: &str = "--serve-decoder";
/// More than the largest honest reply: a page in grey with its preview.
const MAX_FRAME: u32 = 16 << 20;
/// The most bytes of a file that one reply carries.
pub const MAX_PIECE: usize = 15 << 20;

/// Each is answered with a `Result<_, Failure>`. Pages count from 0, in the file last opened.
#[derive(Serialize, Deserialize)]
pub enum DecoderCall {
    /// The file's bytes follow the frame, since the decoder can open nothing.
    Open {
        size: u64,
        cpu_seconds: u64,
    },
    /// More time for the file that is open.
    Allow {
        cpu_seconds: u64,
    },
    Make {
        page: u32,
    },
    Text {
        page: u32,
    },
    Render {
        page: u32,
        wanted: Renderings,
    },
    /// The sheet in a photo, from straight above.
    Flatten {
        corners: Corners,
        side: usize,
    },
    Copy {
        page: u32,
    },
    /// Like `Open`, for a zip or a saved mail.
    Unpack {
        size: u64,
        cpu_seconds: u64,
    },
    /// A piece of one of the files in it.
    ReadEntry {
        entry: usize,
        offset: usize,
    },
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let frame = postcard::to_stdvec(message).map_err(io::Error::other)?;
    pipe.write_all(&(frame.len() as u32).to_le_bytes())?;
    pipe.write_all(&frame)?;
    pipe.flush()
}

pub fn receive(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if length > MAX_FRAME {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut frame = vec![0; length as usize];
    pipe.read_exact(&mut frame)?;
    Ok(frame)
}

pub fn parse<T: DeserializeOwned>(frame: &[u8]) -> io::Result<T> {
    postcard::from_bytes(frame).map_err(io::Error::other)
}
