//! Zips and saved mails, and those within them.

use std::io::{Cursor, Read};

use mail_parser::{Message, MessageParser, MessagePart, MimeHeaders};
use sheaf_findings::{Entry, MAX_ENTRIES, MAX_NESTING, MAX_UNPACKED_MEGABYTES, Obstacle};
use zip::ZipArchive;

use super::wire::MAX_PIECE;

/// A picture in a mail's text that is smaller than this is a logo.
const LOGO_BYTES: usize = 30_000;
const SYSTEM_FILES: [&str; 2] = ["thumbs.db", "desktop.ini"];

pub struct Bundle {
    files: Vec<(String, Vec<u8>)>,
    /// What may yet be unpacked. Nested zips count too, or they could multiply the work.
    bytes_left: u64,
    files_left: usize,
}

impl Bundle {
    /// A mail without attachments holds no files, and is no fault.
    pub fn open(bytes: &[u8]) -> Result<Self, Obstacle> {
        let mut bundle = Self {
            files: Vec::new(),
            bytes_left: MAX_UNPACKED_MEGABYTES << 20,
            files_left: MAX_ENTRIES,
        };
        bundle.unpack(bytes, 1)?;
        if bundle.files.is_empty() && is_zip(bytes) {
            return Err(Obstacle::Empty);
        }
        Ok(bundle)
    }

    pub fn entries(&self) -> Vec<Entry> {
        let entry = |(name, bytes): &(String, Vec<u8>)| Entry {
            name: name.clone(),
            size: bytes.len() as u64,
        };
        self.files.iter().map(entry).collect()
    }

    pub fn piece_of(&self, entry: usize, offset: usize) -> Option<&[u8]> {
        self.files
            .get(entry)?
            .1
            .get(offset..)?
            .chunks(MAX_PIECE)
            .next()
    }

    fn unpack(&mut self, bytes: &[u8], depth: usize) -> Result<(), Obstacle> {
        if depth > MAX_NESTING {
            return Err(Obstacle::TooDeep);
        }
        if is_zip(bytes) {
            return self.unzip(bytes, depth);
        }
        let mail = MessageParser::default().parse(bytes);
        self.detach(&mail.ok_or(Obstacle::Damaged)?, depth)
    }

    fn unzip(&mut self, bytes: &[u8], depth: usize) -> Result<(), Obstacle> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| Obstacle::Damaged)?;
        for index in 0..archive.len() {
            let listed = archive.by_index_raw(index).map_err(|_| Obstacle::Damaged)?;
            let path = listed.name().map_err(|_| Obstacle::Damaged)?;
            let name = path
                .rsplit(['/', '\\'])
                .next()
                .unwrap_or_default()
                .to_owned();
            let is_clutter = name.starts_with('.') || SYSTEM_FILES.contains(&&*name.to_lowercase());
            if name.is_empty() || is_clutter || listed.is_symlink() {
                continue;
            }
            if listed.encrypted() {
                return Err(Obstacle::Locked);
            }
            drop(listed);
            // The size that it states may be a lie.
            let mut contents = Vec::new();
            let file = archive.by_index(index).map_err(|_| Obstacle::Damaged)?;
            file.take(self.bytes_left + 1)
                .read_to_end(&mut contents)
                .map_err(|_| Obstacle::Damaged)?;
            self.add(name, contents, depth)?;
        }
        Ok(())
    }

    fn detach(&mut self, mail: &Message<'_>, depth: usize) -> Result<(), Obstacle> {
        for part in mail.attachments().filter(|part| !is_trimming(part)) {
            let subtype = part.content_type().and_then(|kind| kind.subtype());
            let name = match part.attachment_name() {
                _ if part.is_message() => "mail.eml".to_owned(),
                Some(name) => name.to_owned(),
                None => format!("attachment.{}", subtype.unwrap_or("txt")),
            };
            self.add(name, part.contents().to_vec(), depth)?;
        }
        Ok(())
    }

    fn add(&mut self, name: String, bytes: Vec<u8>, depth: usize) -> Result<(), Obstacle> {
        let left = self.bytes_left.checked_sub(bytes.len() as u64);
        self.bytes_left = left.ok_or(Obstacle::TooLarge)?;
        let ending = name.rsplit('.').next().unwrap_or_default().to_lowercase();
        let before = self.files.len();
        if ending == "zip" || ending == "eml" {
            match self.unpack(&bytes, depth + 1) {
                // It comes out as it is, so that it holds up no other file and is named as the one at fault.
                Err(Obstacle::Locked | Obstacle::Damaged) => self.files.truncate(before),
                opened => opened?,
            }
        }
        if self.files.len() == before {
            self.files_left = self.files_left.checked_sub(1).ok_or(Obstacle::TooMany)?;
            let name = name[name.ceil_char_boundary(name.len().saturating_sub(200))..].to_owned();
            self.files.push((name, bytes));
        }
        Ok(())
    }
}

fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK")
}

/// What a mail program adds, and nobody meant to send.
fn is_trimming(part: &MessagePart<'_>) -> bool {
    let is_logo =
        part.content_id().is_some() && infer::is_image(part.contents()) && part.len() < LOGO_BYTES;
    let subtype = part.content_type().and_then(|kind| kind.subtype());
    is_logo || subtype.is_some_and(|subtype| subtype.ends_with("-signature"))
}
