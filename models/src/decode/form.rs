//! Filled PDF forms. Many programs store only the answers and leave drawing them to the reader, which hayro does not do.

use std::iter::successors;

use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::object::{Array, Dict};
use pdf_extract::content::{Content, Operation};
use pdf_extract::{Dictionary, Document, Object, Stream, decode_text_string, dictionary};

const MAX_ANCESTORS: usize = 16;
const MULTILINE: i64 = 1 << 12;
const PUSH_BUTTON: i64 = 1 << 16;
/// A little over the mean width of Helvetica's letters, as a share of its size.
const LETTER_WIDTH: f32 = 0.56;
const MARGIN: f32 = 2.0;

/// A copy of the file with every answer drawn. `None` if it has none to draw.
pub fn with_answers_drawn(pdf: &Pdf) -> Option<Vec<u8>> {
    let root = pdf.xref().get::<Dict<'_>>(pdf.xref().root_id())?;
    let form = root.get::<Dict<'_>>(b"AcroForm").unwrap_or_default();
    let redraws_all = form.get(b"NeedAppearances") == Some(true);
    let is_undrawn =
        |annotation: Dict<'_>| !annotation.contains_key(b"AP") && !annotation.contains_key(b"A");
    let mut annotations = pdf
        .pages()
        .iter()
        .filter_map(|page| page.raw().get::<Array<'_>>(b"Annots"));
    if !redraws_all && !annotations.any(|listed| listed.iter::<Dict<'_>>().any(is_undrawn)) {
        return None;
    }

    let mut document = Document::load_mem(pdf.data().as_ref()).ok()?;
    let mut has_drawn = false;
    for page in document.get_pages().into_values() {
        let listed = document
            .get_dictionary(page)
            .and_then(|page| page.get_deref(b"Annots", &document));
        let Ok(mut listed) = listed.and_then(Object::as_array).cloned() else {
            continue;
        };
        for entry in &mut listed {
            let Ok((_, Object::Dictionary(annotation))) = document.dereference(entry) else {
                continue;
            };
            let mut annotation = annotation.clone();
            let Some(appearance) = appearance(&document, &annotation, redraws_all) else {
                continue;
            };
            annotation.set("AP", dictionary! { "N" => document.add_object(appearance) });
            *entry = annotation.into();
            has_drawn = true;
        }
        document
            .get_dictionary_mut(page)
            .ok()?
            .set("Annots", listed);
    }
    let mut bytes = Vec::new();
    has_drawn.then(|| document.save_to(&mut bytes).ok())??;
    Some(bytes)
}

fn appearance(document: &Document, annotation: &Dictionary, redraws_all: bool) -> Option<Stream> {
    let ancestors = || {
        successors(Some(annotation), |field| {
            field
                .get_deref(b"Parent", document)
                .and_then(Object::as_dict)
                .ok()
        })
        .take(MAX_ANCESTORS)
    };
    let inherited = |key: &[u8]| ancestors().find_map(|field| field.get_deref(key, document).ok());
    let flags = inherited(b"Ff")
        .and_then(|flags| flags.as_i64().ok())
        .unwrap_or_default();
    let is_drawn = annotation.has(b"AP");
    let kind = inherited(b"FT")
        .or_else(|| inherited(b"Subtype"))?
        .as_name()
        .ok()?;
    let (answer, wraps) = match kind {
        b"Tx" | b"Ch" if redraws_all || !is_drawn => {
            (text(document, inherited(b"V")?)?, flags & MULTILINE != 0)
        }
        b"FreeText" if !is_drawn => (text(document, inherited(b"Contents")?)?, true),
        b"Btn" if !is_drawn && flags & PUSH_BUTTON == 0 => {
            let state = annotation
                .get(b"AS")
                .or_else(|_| annotation.get(b"V"))
                .and_then(Object::as_name)
                .ok()?;
            ((state != b"Off").then(|| "X".to_owned())?, false)
        }
        _ => return None,
    };
    let corners = inherited(b"Rect")?
        .as_array()
        .ok()?
        .iter()
        .map(|corner| corner.as_float().ok());
    let [left, bottom, right, top] = corners.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    draw(&answer, (right - left).abs(), (top - bottom).abs(), wraps)
}

fn text(document: &Document, value: &Object) -> Option<String> {
    match document.dereference(value).ok()?.1 {
        Object::Array(chosen) => Some(
            chosen
                .iter()
                .filter_map(|choice| decode_text_string(choice).ok())
                .collect::<Vec<_>>()
                .join(", "),
        ),
        // The decoder for strings drops line breaks from those that are not Unicode.
        Object::String(bytes, _) if bytes.is_ascii() => String::from_utf8(bytes.clone()).ok(),
        single => decode_text_string(single).ok(),
    }
}

/// In Helvetica, as large as lets all of it show.
fn draw(answer: &str, width: f32, height: f32, wraps: bool) -> Option<Stream> {
    let layout = |size: f32| {
        (
            size,
            lines(
                answer,
                ((width - 2.0 * MARGIN) / (size * LETTER_WIDTH)) as usize,
            ),
        )
    };
    let fits = |(size, lines): &(f32, Vec<String>)| {
        lines.len() as f32 * size <= height && (wraps || lines.len() == 1)
    };
    let (size, lines) = (4..=11_u8)
        .rev()
        .map(|size| layout(size.into()))
        .find(fits)
        .unwrap_or_else(|| layout(3.0));
    let above = if wraps {
        0.0
    } else {
        (height - size * lines.len() as f32).max(0.0) / 2.0
    };

    let mut operations = vec![
        Operation::new("BT", vec![]),
        Operation::new("Tf", vec!["F".into(), size.into()]),
        Operation::new("TL", vec![size.into()]),
        Operation::new(
            "Td",
            vec![MARGIN.into(), (height - above + size * 0.15).into()],
        ),
    ];
    for line in lines {
        operations.push(Operation::new(
            "'",
            vec![Object::string_literal(
                line.chars().map(win_ansi).collect::<Vec<_>>(),
            )],
        ));
    }
    operations.push(Operation::new("ET", vec![]));
    let font = dictionary! {
        "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica", "Encoding" => "WinAnsiEncoding",
    };
    let about = dictionary! {
        "Subtype" => "Form",
        "BBox" => [0.0, 0.0, width, height].map(Object::from).to_vec(),
        "Resources" => dictionary! { "Font" => dictionary! { "F" => font } },
    };
    Some(Stream::new(about, Content { operations }.encode().ok()?))
}

fn lines(text: &str, letters_a_line: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text
        .split(['\r', '\n'])
        .filter(|paragraph| !paragraph.is_empty())
    {
        let mut line = String::new();
        for letter in paragraph.chars() {
            if line.chars().count() >= letters_a_line.max(1) {
                let rest = line.split_off(line.rfind(' ').map_or(line.len(), |space| space + 1));
                lines.push(std::mem::replace(&mut line, rest));
            }
            line.push(letter);
        }
        lines.push(line);
    }
    lines
}

/// A letter that the font lacks shows as a question mark, and so is seen to be there.
fn win_ansi(letter: char) -> u8 {
    match *encoding_rs::WINDOWS_1252
        .encode(letter.encode_utf8(&mut [0; 4]))
        .0
    {
        [byte] => byte,
        _ => b'?',
    }
}
