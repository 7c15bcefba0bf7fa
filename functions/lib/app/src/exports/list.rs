//! A list of requests as CSV.

use serde_json::json;
use sheaf_domain::{
    archive::inert_cell,
    invalid::Invalid,
    request::{Category, Summary},
};

use super::archive::csv_for_excel;
use crate::{App, Result, auth::Reader, ports::PortError, requests::ListQuery};

/// As CSV, this many stay within what one response from Lambda can hold.
const MAX_ROWS: usize = 20_000;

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
            for row in &page.items {
                csv.write_record(cells(self, reader, row).iter().map(|cell| inert_cell(cell)))
                    .map_err(PortError::other)?;
            }
            (cursor, rows) = (page.next_cursor, rows + page.items.len());
            match cursor {
                None => {
                    return Ok(csv
                        .into_inner()
                        .map_err(|error| PortError::from(error.into_error()))?);
                }
                Some(_) if rows >= MAX_ROWS => {
                    let advice = format!(
                        "More than {MAX_ROWS} requests match. Narrow the list, or export the whole workspace."
                    );
                    return Err(Invalid::field("status", advice).into());
                }
                Some(_) => {}
            }
        }
    }
}

fn cells(app: &App, reader: &Reader, row: &Summary) -> [String; 13] {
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
    ]
}
