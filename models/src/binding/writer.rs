//! Writes a PDF's objects straight to its file, and each distinct one only once.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use sha2::{Digest, Sha256};

/// The one object that is referred to before it is written.
const PAGE_TREE: Reference = Reference(1);

#[derive(Clone, Copy)]
pub struct Reference(usize);

impl Display for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} 0 R ", self.0)
    }
}

pub struct Writer {
    out: BufWriter<File>,
    size: u64,
    /// Of each object, from the first.
    offsets: Vec<u64>,
    written: HashMap<[u8; 32], Reference>,
    pages: Vec<Reference>,
}

impl Writer {
    pub fn new(out: File) -> io::Result<Self> {
        let mut writer = Self {
            out: BufWriter::new(out),
            size: 0,
            offsets: vec![0],
            written: HashMap::new(),
            pages: Vec::new(),
        };
        writer.write(b"%PDF-1.7\n%\xE2\xE3\xCF\xD3\n")?;
        Ok(writer)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn find(&self, body: &[u8]) -> Option<Reference> {
        self.written.get(&digest(body)).copied()
    }

    pub fn object(&mut self, body: &[u8]) -> io::Result<Reference> {
        if let Some(reference) = self.find(body) {
            return Ok(reference);
        }
        let reference = self.next(body)?;
        self.written.insert(digest(body), reference);
        Ok(reference)
    }

    pub fn stream(&mut self, entries: &str, data: &[u8]) -> io::Result<Reference> {
        let head = format!("<<{entries} /Length {}>>\nstream\n", data.len());
        self.object(&[head.as_bytes(), data, b"\nendstream"].concat())
    }

    pub fn content(&mut self, operations: &str) -> io::Result<Reference> {
        let mut compressed = ZlibEncoder::new(Vec::new(), Compression::default());
        compressed.write_all(operations.as_bytes())?;
        self.stream("/Filter /FlateDecode", &compressed.finish()?)
    }

    /// One of the typefaces that every reader has.
    pub fn font(&mut self, name: &str) -> io::Result<Reference> {
        let font =
            format!("<</Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding>>");
        self.object(font.as_bytes())
    }

    pub fn page(&mut self, entries: &[u8]) -> io::Result<()> {
        let head = format!("<</Type /Page /Parent {PAGE_TREE}");
        let page = self.next(&[head.as_bytes(), entries, b">>"].concat())?;
        self.pages.push(page);
        Ok(())
    }

    pub fn close(mut self, title: &str) -> io::Result<()> {
        let kids: String = self.pages.iter().map(Reference::to_string).collect();
        let tree = format!(
            "<</Type /Pages /Count {} /Kids [{kids}]>>",
            self.pages.len()
        );
        self.offsets[0] = self.size;
        self.numbered(PAGE_TREE, tree.as_bytes())?;
        let root = self.next(format!("<</Type /Catalog /Pages {PAGE_TREE}>>").as_bytes())?;
        let title: String = title
            .encode_utf16()
            .map(|unit| format!("{unit:04X}"))
            .collect();
        let info = self.next(format!("<</Title <FEFF{title}> /Producer (Sheaf)>>").as_bytes())?;

        let count = self.offsets.len() + 1;
        let start = self.size;
        write!(self.out, "xref\n0 {count}\n0000000000 65535 f \n")?;
        for offset in &self.offsets {
            writeln!(self.out, "{offset:010} 00000 n ")?;
        }
        writeln!(
            self.out,
            "trailer\n<</Size {count} /Root {root}/Info {info}>>"
        )?;
        writeln!(self.out, "startxref\n{start}\n%%EOF")?;
        self.out.flush()
    }

    fn next(&mut self, body: &[u8]) -> io::Result<Reference> {
        self.offsets.push(self.size);
        let reference = Reference(self.offsets.len());
        self.numbered(reference, body).map(|()| reference)
    }

    fn numbered(&mut self, Reference(number): Reference, body: &[u8]) -> io::Result<()> {
        self.write(format!("{number} 0 obj\n").as_bytes())?;
        self.write(body)?;
        self.write(b"\nendobj\n")
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.size += bytes.len() as u64;
        self.out.write_all(bytes)
    }
}

fn digest(body: &[u8]) -> [u8; 32] {
    Sha256::digest(body).into()
}
