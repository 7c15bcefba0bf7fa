//! The spreadsheets in a request's zip: its verdicts and its answers.

use jiff::Timestamp;
use sheaf_domain::{
    archive::{self, inert_cell},
    request::{File, Item, Request, Review},
    spec::AnswerKind,
};

/// The byte order mark is what makes Excel read UTF-8.
pub(crate) fn csv_for_excel() -> csv::Writer<Vec<u8>> {
    csv::Writer::from_writer("\u{FEFF}".as_bytes().to_vec())
}

/// A row for each file, in the zip or not, and for each document that has none.
pub(super) fn manifest(
    request: &Request,
    entries: &[archive::ArchiveEntry],
) -> csv::Result<Vec<u8>> {
    let mut csv = csv_for_excel();
    csv.write_record([
        "document",
        "document_status",
        "note",
        "path",
        "name",
        "verdict",
        "reason",
        "decided_at",
        "received_at",
        "bytes",
        "sha256",
    ])?;
    for document in request.documents() {
        let is_shown = |file: &&File| !matches!(file.review, Review::Withdrawn { .. });
        let mut rows: Vec<_> = request
            .files_of(document.id)
            .filter(is_shown)
            .map(|file| file_cells(file, entries))
            .collect();
        if rows.is_empty() {
            rows.push(Default::default());
        }
        for cells in rows {
            csv.write_record(
                document_cells(request, document)
                    .iter()
                    .chain(&cells)
                    .map(|cell| inert_cell(cell)),
            )?;
        }
    }
    for entry in entries.iter().filter(|entry| entry.file.document.is_none()) {
        let cells = file_cells(entry.file, entries);
        csv.write_record(
            ["", "", ""]
                .into_iter()
                .chain(cells.iter().map(String::as_str))
                .map(inert_cell),
        )?;
    }
    csv.into_inner().map_err(|error| error.into_error().into())
}

fn document_cells(request: &Request, document: &Item) -> [String; 3] {
    let excuse = document.excuse.as_ref().map(|excuse| excuse.reason.clone());
    [
        request.label_of(document),
        request.status_of(document).name().to_owned(),
        excuse.unwrap_or_default(),
    ]
}

fn file_cells(file: &File, entries: &[archive::ArchiveEntry]) -> [String; 8] {
    let time = |at: Timestamp| format!("{at:.0}");
    let decided_at = match file.review {
        Review::Accepted { at, .. } | Review::Refused { at, .. } => time(at),
        Review::Pending | Review::Withdrawn { .. } => String::new(),
    };
    [
        entries
            .iter()
            .find(|entry| entry.file.id == file.id)
            .map(|entry| entry.path.clone())
            .unwrap_or_default(),
        file.name.clone(),
        file.status().name().to_owned(),
        file.refusal_reason().unwrap_or_default().to_owned(),
        decided_at,
        time(file.received_at),
        file.content.size.to_string(),
        file.content.sha256.clone(),
    ]
}

/// A row for each question, answered or not.
pub(super) fn answers(request: &Request) -> csv::Result<Vec<u8>> {
    let mut csv = csv_for_excel();
    csv.write_record([
        "key",
        "question",
        "status",
        "answer",
        "answered_by",
        "answered_at",
    ])?;
    for item in &request.items {
        let Some(question) = &item.wanted.question else {
            continue;
        };
        let answer = request.answer_to(item.id);
        let value = answer.map_or("", |answer| &answer.value);
        let by = answer.and_then(|answer| request.people.get(answer.by).ok());
        csv.write_record([
            inert_cell(&question.key),
            inert_cell(&request.label_of(item)),
            request.status_of(item).name().to_owned(),
            // Sheaf wrote a number's digits itself, and a minus before them is no formula.
            if question.kind == AnswerKind::Number {
                value.to_owned()
            } else {
                inert_cell(value)
            },
            inert_cell(by.map_or("", |person| person.name())),
            answer
                .map(|answer| format!("{:.0}", answer.at))
                .unwrap_or_default(),
        ])?;
    }
    csv.into_inner().map_err(|error| error.into_error().into())
}
