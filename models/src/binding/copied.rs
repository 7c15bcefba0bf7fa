//! A page of a PDF that stays the page that it was.

use super::lettering::{FIXED_FONT, TextLayer, numbers};
use super::writer::{Reference, Writer};
use super::{Room, Source, unopened};
use crate::decode::{CopiedObject, CopiedPage, Make, Piece, Renderings};

/// False if it cannot be copied, or is too large, and must go in as a picture.
pub(super) fn add(
    pdf: &mut Writer,
    source: &mut Source<'_, '_>,
    room: &Room,
) -> anyhow::Result<bool> {
    let Some(page) = source.file.copy(source.index) else {
        return Ok(false);
    };
    let font = pdf.font(FIXED_FONT)?;
    let (mut upright, limit, wants_text) = match source.file.make(source.index).map_err(unopened)? {
        Make::Typeset { turn, .. } => (turn as u8, room.typeset, false),
        Make::Scan | Make::Photo => (0, room.picture.unwrap_or(u64::MAX), !page.has_text),
    };
    if new_bytes(pdf, &page, font) > limit {
        return Ok(false);
    }

    let mut written = Vec::new();
    for object in &page.objects {
        let body = filled(object, &written, font);
        written.push(Some(pdf.object(&body.ok_or_else(out_of_order)?)?));
    }
    let mut contents = String::new();
    if wants_text
        && room.picture.is_some()
        && let Some(vision) = &mut source.vision
    {
        let wanted = Renderings {
            grey: true,
            preview: None,
        };
        let picture = source.file.render(source.index, wanted).map_err(unopened)?;
        if let Some(grey) = picture.grey {
            let layer = TextLayer::read(grey, page.size, vision)?;
            upright = layer.turn as u8;
            // It goes first, since a page's own content may leave its coordinates changed.
            let operations = format!("q {} cm {}Q\n", numbers(&page.from_shown), layer.operations);
            contents += &pdf.content(&operations)?.to_string();
        }
    }
    contents += &pdf
        .stream("/Filter /FlateDecode", &page.content)?
        .to_string();
    let turns = [
        page.turns,
        source.leaf.upright.unwrap_or(upright),
        source.leaf.turns,
    ];
    let degrees = turns.into_iter().map(u32::from).sum::<u32>() % 4 * 90;
    let mut entries = filled(&page.entries, &written, font).ok_or_else(out_of_order)?;
    entries.extend(format!("/Rotate {degrees} /Contents [{contents}]").bytes());
    pdf.page(&entries)?;
    Ok(true)
}

/// What the page would add to the PDF, which may have its fonts and logos already.
fn new_bytes(pdf: &Writer, page: &CopiedPage, font: Reference) -> u64 {
    let mut found = Vec::new();
    let mut bytes = page.content.len();
    for object in &page.objects {
        let known = filled(object, &found, font).and_then(|body| pdf.find(&body));
        if known.is_none() {
            let size = |piece: &Piece| match piece {
                Piece::Syntax(syntax) => syntax.len(),
                Piece::Object(_) | Piece::TextFont => 0,
            };
            bytes += object.0.iter().map(size).sum::<usize>();
        }
        found.push(known);
    }
    bytes as u64
}

/// `None` if it refers to an object that has no number.
fn filled(
    object: &CopiedObject,
    numbers: &[Option<Reference>],
    font: Reference,
) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    for piece in &object.0 {
        match piece {
            Piece::Syntax(syntax) => body.extend(syntax),
            Piece::Object(position) => body.extend((*numbers.get(*position)?)?.to_string().bytes()),
            Piece::TextFont => body.extend(font.to_string().bytes()),
        }
    }
    Some(body)
}

fn out_of_order() -> anyhow::Error {
    anyhow::anyhow!("the decoder gave a page's objects out of order")
}
