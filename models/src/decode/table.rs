//! Spreadsheets, CSV, plain text, and the web pages that banks export as spreadsheets.

use std::collections::HashMap;
use std::io::Cursor;

use calamine::{Data, Reader, SheetVisible, XlsError};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use quick_xml::events::Event;
use sheaf_findings::Sheet;

use super::{DecodeError, Decoded};

const MAX_SHEETS: usize = 50;
const MAX_ROWS: usize = 500;
const MAX_COLUMNS: usize = 50;
const MAX_CELL: usize = 500;
/// For all of a file's sheets. It leaves room for JSON's escapes within `MAX_TABLE_BYTES`.
const MAX_BYTES: usize = 300_000;
/// Of a text file. More than this holds more than is shown.
const BYTES_READ: usize = 4 << 20;

pub fn of_workbook(bytes: &[u8]) -> Result<Decoded, DecodeError> {
    if let Err(XlsError::Password) = calamine::Xls::new(Cursor::new(bytes)) {
        return Err(DecodeError::NeedsPassword);
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| DecodeError::Unsupported)?;
    let listed = workbook.sheets_metadata().to_vec();
    let mut room = MAX_BYTES;
    let mut sheets = Vec::new();
    for about in listed.iter().take(MAX_SHEETS) {
        // A sheet that holds only a chart has no cells to read.
        let cells = workbook.worksheet_range(&about.name).unwrap_or_default();
        let rows = cells.rows().map(|row| row.iter().map(cell_text).collect());
        sheets.push(Sheet {
            name: about.name.chars().take(MAX_CELL).collect(),
            is_hidden: about.visible != SheetVisible::Visible,
            ..start_of(rows, &mut room)
        });
    }
    if let Some(last) = sheets.last_mut() {
        last.is_cut_short |= listed.len() > MAX_SHEETS;
    }
    Ok(Decoded::Table(sheets))
}

pub fn of_text(bytes: &[u8]) -> Result<Decoded, DecodeError> {
    let start = &bytes[..bytes.len().min(BYTES_READ)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(start, start.len() == bytes.len());
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(start);
    // DOS programs end a file with this one.
    if text
        .chars()
        .any(|c| c.is_control() && !c.is_whitespace() && c != '\x1A')
    {
        return Err(DecodeError::Unsupported);
    }
    let mut room = MAX_BYTES;
    let mut sheet = if text.trim_start().starts_with('<') {
        start_of(
            marked_up_rows(&text)
                .ok_or(DecodeError::Unsupported)?
                .into_iter(),
            &mut room,
        )
    } else if let Some(separator) = separator(&text) {
        start_of(records(&text, separator), &mut room)
    } else {
        start_of(text.lines().map(|line| vec![line.to_owned()]), &mut room)
    };
    sheet.is_cut_short |= start.len() < bytes.len();
    Ok(Decoded::Table(vec![sheet]))
}

fn start_of(rows: impl Iterator<Item = Vec<String>>, room: &mut usize) -> Sheet {
    let mut sheet = Sheet::default();
    for mut row in rows {
        row.truncate(
            row.iter()
                .rposition(|cell| !cell.trim().is_empty())
                .map_or(0, |last| last + 1),
        );
        if row.is_empty() {
            continue;
        }
        sheet.is_cut_short |= row.len() > MAX_COLUMNS;
        row.truncate(MAX_COLUMNS);
        for cell in row.iter_mut().filter(|cell| cell.len() > MAX_CELL) {
            cell.replace_range(cell.floor_char_boundary(MAX_CELL).., "…");
        }
        let size = row.iter().map(|cell| cell.len() + 1).sum();
        if sheet.rows.len() == MAX_ROWS || *room < size {
            sheet.is_cut_short = true;
            break;
        }
        *room -= size;
        sheet.rows.push(row);
    }
    sheet
}

fn cell_text(cell: &Data) -> String {
    match cell {
        Data::DateTime(moment) if !moment.is_duration() => match moment.to_ymd_hms_milli() {
            (.., hour, minute, _, _) if moment.as_f64() < 1.0 => format!("{hour:02}:{minute:02}"),
            (year, month, day, 0, 0, ..) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
            }
        },
        // Sums leave a tail of binary noise, which a spreadsheet never shows.
        Data::Float(number) => format!("{number:.8}")
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned(),
        other => other.to_string(),
    }
}

/// The one that splits most rows alike. Without such a one, splitting would only take commas out of the text.
fn separator(text: &str) -> Option<u8> {
    let agreement = |separator| {
        let widths: Vec<_> = records(text, separator)
            .take(MAX_ROWS)
            .map(|row| row.len())
            .collect();
        let mut rows_by_width = HashMap::<usize, usize>::new();
        widths
            .iter()
            .for_each(|&width| *rows_by_width.entry(width).or_default() += 1);
        let (rows, width) = rows_by_width
            .into_iter()
            .map(|(width, rows)| (rows, width))
            .max()?;
        (width > 1 && 3 * rows >= 2 * widths.len()).then_some((rows, width, separator))
    };
    b",;\t|"
        .iter()
        .copied()
        .filter_map(agreement)
        .max()
        .map(|(.., separator)| separator)
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Vec<String>> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    reader
        .into_records()
        .flatten()
        .map(|record| record.iter().map(str::to_owned).collect())
}

/// The rows of HTML, or of Excel's older XML, with any text around them as rows too. `None` if it has no cells.
fn marked_up_rows(markup: &str) -> Option<Vec<Vec<String>>> {
    let mut reader = quick_xml::Reader::from_str(markup);
    let leniency = reader.config_mut();
    leniency.check_end_names = false;
    leniency.allow_unmatched_ends = true;
    leniency.allow_dangling_amp = true;
    let mut rows = vec![Vec::<String>::new()];
    let mut has_cells = false;
    loop {
        let text = match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                match tag.local_name().as_ref().to_ascii_lowercase().as_str() {
                    "tr" | "row" => rows.push(Vec::new()),
                    "td" | "th" | "cell" => {
                        has_cells = true;
                        rows.last_mut()?.push(String::new());
                    }
                    "style" | "script" | "title" | "documentproperties" | "excelworkbook"
                    | "worksheetoptions" => {
                        reader.read_to_end(tag.name()).ok()?;
                    }
                    "br" | "p" | "div" => rows
                        .last_mut()?
                        .last_mut()
                        .into_iter()
                        .for_each(|cell| cell.push(' ')),
                    _ => {}
                }
                continue;
            }
            Event::End(tag) if tag.local_name().as_ref().eq_ignore_ascii_case("table") => {
                rows.push(Vec::new());
                continue;
            }
            Event::Text(run) => run.xml10_content().into_owned(),
            Event::GeneralRef(name) => {
                html_escape::decode_html_entities(&format!("&{};", name.xml10_content()))
                    .into_owned()
            }
            Event::Eof => break,
            _ => continue,
        };
        match rows.last_mut()?.as_mut_slice() {
            [.., cell] => cell.push_str(&text),
            [] if text.trim().is_empty() => {}
            [] => rows.last_mut()?.push(text),
        }
    }
    for cell in rows.iter_mut().flatten() {
        *cell = cell.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    has_cells.then_some(rows)
}
