//! Makes one PDF of pages from several files, a page at a time, so that memory does not grow with it.

mod copied;
mod lettering;
mod pictured;
mod signature;
mod writer;

use std::fs::File;
use std::io;

use anyhow::anyhow;
use sheaf_findings::{Finish, Leaf, SignaturePage};

use self::writer::Writer;
use crate::decode::{DecodeError, OpenFile};
use crate::networks::Vision;

/// The most that a picture of a page takes, leaving some of 500 kB for its text.
const PICTURE_BYTES: u64 = 470_000;
/// What a page's text and bookkeeping may take.
const OVERHEAD: u64 = 6_000;

/// A PDF in the making. Pages come through [`Checker::bind`](crate::Checker::bind).
pub struct Binder {
    pdf: Writer,
    finish: Finish,
    pages_left: u64,
}

impl Binder {
    /// `pages` is how many it will have, among which a cap on its size is shared.
    pub fn new(out: File, finish: Finish, pages: usize) -> io::Result<Self> {
        Ok(Self {
            pdf: Writer::new(out)?,
            finish,
            pages_left: pages as u64,
        })
    }

    pub fn add_signature_page(&mut self, page: &SignaturePage) -> io::Result<()> {
        signature::add(&mut self.pdf, page)
    }

    pub fn close(self, title: &str) -> io::Result<()> {
        self.pdf.close(title)
    }

    pub(crate) fn add(
        &mut self,
        file: &mut OpenFile<'_>,
        leaf: Leaf,
        vision: Option<&mut Vision>,
    ) -> anyhow::Result<()> {
        let room = self.room();
        self.pages_left = self.pages_left.saturating_sub(1);
        let mut source = Source {
            file,
            leaf,
            index: leaf.page.saturating_sub(1),
            vision,
        };
        source.file.allow_a_page().map_err(unopened)?;
        if !copied::add(&mut self.pdf, &mut source, &room)? {
            pictured::add(&mut self.pdf, &mut source, room.picture.unwrap_or(u64::MAX))?;
        }
        Ok(())
    }

    fn room(&self) -> Room {
        let Finish::ForFiling { max_bytes } = self.finish else {
            return Room {
                picture: None,
                typeset: u64::MAX,
            };
        };
        let pages = self.pages_left.max(1);
        let used = self.pdf.size() + pages * OVERHEAD;
        let left = max_bytes.unwrap_or(u64::MAX).saturating_sub(used);
        Room {
            picture: Some(PICTURE_BYTES.min(left / pages)),
            // The first page of a file brings its fonts, and a picture of it would seldom be smaller.
            typeset: (left / pages).max(left / 2).max(pictured::LEAST_BYTES),
        }
    }
}

/// The bytes that the next page may take.
struct Room {
    /// `None` when a scan is to stay exactly as it is.
    picture: Option<u64>,
    typeset: u64,
}

struct Source<'a, 'f> {
    file: &'a mut OpenFile<'f>,
    leaf: Leaf,
    /// From 0.
    index: u32,
    /// Without it, a picture gets no text.
    vision: Option<&'a mut Vision>,
}

pub(crate) fn unopened(error: DecodeError) -> anyhow::Error {
    anyhow!("a page did not open: {error:?}")
}
