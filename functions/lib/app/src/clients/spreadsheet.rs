//! Reads the tables of a CSV or xlsx file that lists clients.

use std::{
    collections::BTreeMap,
    io::{self, Cursor, Read},
};

use calamine::{DataType, Reader, SheetVisible, Xlsx};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use sheaf_domain::{
    client_list::{ListTable, MAX_CLIENTS, TableRow},
    email::Address,
    invalid::Reason,
};

const SEPARATORS: [u8; 4] = *b",;\t|";
const MAX_COLUMNS: u32 = 200;
/// Enough for a list to be found too long, with titles and empty rows to spare.
const MAX_ROWS: usize = MAX_CLIENTS * 10;
const MAX_UNZIPPED_BYTES: u64 = 50 << 20;

pub fn tables(bytes: &[u8]) -> Result<Vec<ListTable>, Reason> {
    let tables = match bytes {
        [b'P', b'K', 3, 4, ..] => sheets(bytes)
            .ok_or("This is not an Excel workbook that Sheaf can read. Save it as CSV.")?,
        [0xD0, 0xCF, ..] => {
            return Err(
                "This workbook is in the old .xls format, or has a password. Save it as .xlsx without one."
                    .to_owned(),
            );
        }
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
            let readings = SEPARATORS
                .into_iter()
                .rev()
                .map(|separator| records(&text, separator));
            vec![ListTable {
                rows: readings
                    .max_by_key(|rows| clarity(rows))
                    .unwrap_or_default(),
                ..ListTable::default()
            }]
        }
    };
    Ok(tables)
}

/// The right separator leaves the most addresses in cells of their own, and then the most cells beside them.
fn clarity(rows: &[TableRow]) -> (usize, usize) {
    let has_address = |(_, cells): &&TableRow| {
        cells
            .iter()
            .any(|cell| cell.contains('@') && cell.parse::<Address>().is_ok())
    };
    rows.iter()
        .filter(has_address)
        .fold((0, 0), |(rows, cells), row| (rows + 1, cells + row.1.len()))
}

fn records(text: &str, separator: u8) -> Vec<TableRow> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    // The reader's own line numbers are those of the empty lines before a record.
    let mut line = 1;
    let mut counted = 0;
    let row = |record: csv::StringRecord| {
        let from = record
            .position()
            .map_or(counted, |position| position.byte() as usize);
        let start = text.len() - text[from..].trim_start_matches(['\r', '\n']).len();
        line += text[counted..start].matches('\n').count() as u64;
        counted = start;
        (
            line,
            record
                .iter()
                .take(MAX_COLUMNS as usize)
                .map(|cell| cell.trim_matches('"').to_owned())
                .collect(),
        )
    };
    reader.records().flatten().take(MAX_ROWS).map(row).collect()
}

fn sheets(bytes: &[u8]) -> Option<Vec<ListTable>> {
    if unzipped_size(bytes)? > MAX_UNZIPPED_BYTES {
        return None;
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).ok()?;
    let listed = workbook.sheets_metadata().to_vec();
    let read = |calamine::Sheet { name, visible, .. }| {
        // Cell by cell, since a sheet read whole is as large as its farthest cell says.
        let mut cells = workbook.worksheet_cells_reader(&name).ok()?;
        let mut rows = BTreeMap::<u64, Vec<String>>::new();
        while rows.len() <= MAX_ROWS
            && let Some(cell) = cells.next_cell().ok()?
        {
            let (row, column) = cell.get_position();
            if column < MAX_COLUMNS
                && let Some(text) = cell.get_value().as_string()
            {
                let row = rows.entry(u64::from(row) + 1).or_default();
                row.resize(row.len().max(column as usize + 1), String::new());
                row[column as usize] = text.trim().to_owned();
            }
        }
        Some(ListTable {
            name,
            is_hidden: visible != SheetVisible::Visible,
            rows: rows.into_iter().collect(),
        })
    };
    Some(listed.into_iter().filter_map(read).collect())
}

/// Measured up to just past the limit, since a zip's own account of its size can lie.
fn unzipped_size(bytes: &[u8]) -> Option<u64> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    (0..zip.len()).try_fold(0, |total: u64, index| {
        let room = (MAX_UNZIPPED_BYTES + 1).saturating_sub(total);
        Some(total + io::copy(&mut zip.by_index(index).ok()?.take(room), &mut io::sink()).ok()?)
    })
}
