//! The child's end: tells a file's type from its bytes and answers requests about it.

use std::io::{self, Read};
use std::{env, panic, process};

use super::pdf::Pdf;
use super::strip::Strip;
use super::wire::{self, DecoderCall};
use super::{
    DecodeError, Decoded, Make, RenderedPage, Renderings, TypesetText, heic, limits, office,
    picture, sandbox, signed, table, tiff,
};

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
        match wire::parse(&frame)? {
            DecoderCall::Open { size, cpu_seconds } => {
                file = File::Unpaged;
                deadline = limits::cpu_seconds_used() + cpu_seconds;
                limits::stop_at(deadline);
                let mut bytes = Vec::with_capacity(size as usize);
                requests.by_ref().take(size).read_to_end(&mut bytes)?;
                wire::send(&mut replies, &file.open(bytes))?;
            }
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
            _ => Ok(Make::Picture),
        }
    }

    fn text(&self, page: u32) -> Result<TypesetText, DecodeError> {
        match self {
            Self::Pdf(pdf) => pdf.text(page),
            _ => Err(DecodeError::Unsupported),
        }
    }

    fn render(&self, page: u32, wanted: Renderings) -> Result<RenderedPage, DecodeError> {
        match self {
            Self::Unpaged => Err(DecodeError::Unsupported),
            Self::Picture(bytes) => picture::render(bytes, wanted),
            Self::Strip(strip) => strip.render(page, wanted),
            Self::Heic(bytes) => heic::render(bytes, wanted),
            Self::Tiff(bytes) => tiff::render(bytes, page, wanted),
            Self::Pdf(pdf) => pdf.render(page, wanted),
        }
    }
}
