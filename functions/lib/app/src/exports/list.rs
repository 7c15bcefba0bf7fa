//! A list of requests as CSV.

use futures::future::try_join_all;
use serde_json::json;
use sheaf_domain::{
    archive::inert_cell,
    invalid::Invalid,
    request::{Category, Summary},
    text,
};

use super::manifest::csv_for_excel;
use crate::{App, Result, auth::Reader, error::IfFound, ports::PortError, requests::ListQuery};

/// As CSV, this many stay within what one response from Lambda can hold.
const MAX_ROWS: usize = 20_000;
/// A request that has answers is read whole, and counts as so many.
const ROWS_FOR_ANSWERS: usize = 10;

impl App {
    pub async fn requests_csv(&self, reader: &Reader, query: ListQuery<'_>) -> Result<Vec<u8>> {
        let mut csv = csv_for_excel();
        let headings = [
            "client",
            "email",
            "title",
            "status",
            "late",
            "deadline",
            "sent",
            "link_opened",
            "needed",
            "settled",
            "owed",
            "to_review",
            "id",
            "other_people",
            "answers",
        ];
        csv.write_record(headings).map_err(PortError::other)?;
        let mut cursor = None;
        let mut rows = 0;
        loop {
            let page = self
                .requests(
                    reader,
                    ListQuery {
                        cursor: cursor.as_deref(),
                        limit: usize::MAX,
                        ..query
                    },
                )
                .await?;
            let answers =
                try_join_all(page.items.iter().map(|row| answers(self, reader, row))).await?;
            for (row, answers) in page.items.iter().zip(answers) {
                rows += if row.has_answers { ROWS_FOR_ANSWERS } else { 1 };
                let cells = cells(self, reader, row).into_iter().chain([answers]);
                csv.write_record(cells.map(|cell| inert_cell(&cell)))
                    .map_err(PortError::other)?;
            }
            cursor = page.next_cursor;
            match cursor {
                None => {
                    return Ok(csv
                        .into_inner()
                        .map_err(|error| PortError::from(error.into_error()))?);
                }
                Some(_) if rows >= MAX_ROWS => {
                    let advice = format!(
                        "More than {MAX_ROWS} requests match, or more than {} that have answers. Narrow the list, or export the whole workspace.",
                        MAX_ROWS / ROWS_FOR_ANSWERS
                    );
                    return Err(Invalid::field("status", advice).into());
                }
                Some(_) => {}
            }
        }
    }
}

fn cells(app: &App, reader: &Reader, row: &Summary) -> [String; 14] {
    let yes = |is: bool| if is { "yes" } else { "no" }.to_owned();
    [
        row.recipient.name.clone().unwrap_or_default(),
        row.recipient.email.to_string(),
        row.heading.clone(),
        json!(row.status).as_str().unwrap_or_default().to_owned(),
        yes(row.is_on(Category::Late, app.today(reader))),
        row.deadline.to_string(),
        reader
            .workspace()
            .settings
            .hours
            .date_at(row.sent_at)
            .to_string(),
        yes(row.link_opened),
        row.needed.to_string(),
        row.settled.to_string(),
        row.owed.to_string(),
        row.files_to_review.to_string(),
        row.id.to_string(),
        row.others
            .iter()
            .map(|it| it.email.as_str())
            .collect::<Vec<_>>()
            .join(", "),
    ]
}

/// A line for each, of those that apply.
async fn answers(app: &App, reader: &Reader, row: &Summary) -> Result<String> {
    if !row.has_answers {
        return Ok(String::new());
    }
    let Some(request) = app.request(reader, row.id).await.if_found()? else {
        return Ok(String::new());
    };
    let lines = request
        .items
        .iter()
        .filter(|item| request.applies(item))
        .filter_map(|item| {
            let answer = text::single_spaced(&request.answer_to(item.id)?.value);
            Some(format!("{}: {answer}", request.label_of(item)))
        });
    Ok(lines.collect::<Vec<_>>().join("\n"))
}
