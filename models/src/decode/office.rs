//! Office files: which kind each is, whether it is locked, and the text of a word processor's.

use std::io::{BufReader, Cursor, Read};

use quick_xml::events::Event;
use zip::ZipArchive;

use super::{DecodeError, Decoded, MAX_TEXT, clipped, table};

/// Office Open XML and OpenDocument.
pub fn zipped(bytes: &[u8]) -> Result<Decoded, DecodeError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| DecodeError::Damaged)?;
    if is_locked(&mut archive) {
        return Err(DecodeError::NeedsPassword);
    }
    let has = |part| archive.index_for_name(part).is_some();
    if has("xl/workbook.xml") || has("xl/workbook.bin") || infer::odf::is_ods(bytes) {
        return table::of_workbook(bytes);
    }
    let body = if infer::odf::is_odt(bytes) {
        "content.xml"
    } else {
        "word/document.xml"
    };
    let index = archive
        .index_for_name(body)
        .ok_or(DecodeError::Unsupported)?;
    let text = paragraphs(archive.by_index(index).map_err(|_| DecodeError::Damaged)?)?;
    // With hardly any text, what matters is likely a pasted picture.
    if text.split_whitespace().count() < 3 {
        Err(DecodeError::Unsupported)
    } else {
        Ok(Decoded::Prose(text))
    }
}

/// The container of older Office files, and of newer ones that have a password.
pub fn compound(bytes: &[u8]) -> Result<Decoded, DecodeError> {
    let container =
        cfb::CompoundFile::open(Cursor::new(bytes)).map_err(|_| DecodeError::Unsupported)?;
    if container.exists("EncryptedPackage") {
        Err(DecodeError::NeedsPassword)
    } else if container.exists("Workbook") {
        table::of_workbook(bytes)
    } else {
        Err(DecodeError::Unsupported)
    }
}

/// OpenDocument says so in its manifest, and iWork by a part that verifies the password.
fn is_locked(archive: &mut ZipArchive<Cursor<&[u8]>>) -> bool {
    let mut manifest = String::new();
    if let Ok(part) = archive.by_name("META-INF/manifest.xml") {
        // One that cannot be read says nothing of a lock.
        let _ = part.take(1 << 20).read_to_string(&mut manifest);
    }
    manifest.contains(":encryption-data") || archive.index_for_name(".iwpv2").is_some()
}

fn paragraphs(xml: impl Read) -> Result<String, DecodeError> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(xml));
    let mut text = String::new();
    let mut buffer = Vec::new();
    while text.len() < MAX_TEXT {
        match reader
            .read_event_into(&mut buffer)
            .map_err(|_| DecodeError::Damaged)?
        {
            Event::Text(run) => text += &run.xml10_content(),
            Event::End(tag) if matches!(tag.local_name().as_ref(), "p" | "h") => text.push('\n'),
            Event::Empty(tag) if matches!(tag.local_name().as_ref(), "tab" | "br" | "s") => {
                text.push(' ')
            }
            Event::Eof => break,
            _ => {}
        }
        buffer.clear();
    }
    Ok(clipped(text))
}
