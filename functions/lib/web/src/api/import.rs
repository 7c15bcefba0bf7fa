use axum::extract::{DefaultBodyLimit, State};
use serde::{Deserialize, Serialize};
use sheaf_app::clients::{ImportPreview, RowChoices};
use sheaf_domain::{
    client_list::{Column, Corrections, ImportEffect, ListSheet, Place},
    invalid::{InField, Invalid, Reason},
};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Router,
    bulk::Progress,
    clients::{ClientView, NewClient},
};
use crate::{
    MAX_UPLOAD_BODY_BYTES, Web,
    callers::SessionCaller,
    extract::{Json, Query, RawBody},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(import_clients))
        .layer(DefaultBodyLimit::max(MAX_UPLOAD_BODY_BYTES))
}

/// Sheets, columns and rows count from 1. A CSV file is sheet 1.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Intent {
    /// Add and update the clients. Without it, this is only a preview.
    #[serde(default)]
    save: bool,
    /// The preview's. If the firm's clients have changed since, nothing is saved.
    digest: Option<String>,
    /// The sheets to read. By default, all that are not hidden.
    #[serde(default)]
    sheet: Vec<usize>,
    /// Corrects what a column holds, as `SHEET:COLUMN:ROLE`.
    #[serde(default)]
    column: Vec<String>,
    /// Rows to leave out, each as `SHEET:ROW`.
    #[serde(default)]
    skip: Vec<String>,
    /// Likely doubles to add as someone else, each as `SHEET:ROW`.
    #[serde(default)]
    add: Vec<String>,
    /// Likely doubles that are the client whom they resemble, each as `SHEET:ROW`.
    #[serde(default)]
    update: Vec<String>,
}

impl Intent {
    fn corrections(&self) -> Result<Corrections, Invalid> {
        let role = |given: &String| {
            let (place, role) = given.rsplit_once(':').unwrap_or_default();
            Ok((pair(place)?, role.parse()?))
        };
        Ok(Corrections {
            sheets: (!self.sheet.is_empty()).then(|| self.sheet.iter().copied().collect()),
            roles: self
                .column
                .iter()
                .map(role)
                .collect::<Result<_, Reason>>()
                .in_field("column")?,
        })
    }

    fn choices(&self) -> Result<RowChoices, Invalid> {
        let places = |given: &[String], field| {
            let place = |given: &String| {
                pair(given).map(|(sheet, row)| Place {
                    sheet,
                    row: row as u64,
                })
            };
            given
                .iter()
                .map(place)
                .collect::<Result<_, _>>()
                .in_field(field)
        };
        Ok(RowChoices {
            skip: places(&self.skip, "skip")?,
            add: places(&self.add, "add")?,
            update: places(&self.update, "update")?,
        })
    }
}

fn pair(given: &str) -> Result<(usize, usize), Reason> {
    let numbers = given
        .split_once(':')
        .and_then(|(one, other)| one.parse().ok().zip(other.parse().ok()));
    numbers.ok_or_else(|| "Start with two numbers, like 1:12.".to_owned())
}

#[derive(Serialize, ToSchema)]
struct Imported {
    /// As the file has them.
    clients: Vec<NewClient>,
    /// Rows that are left out, or imported only in part.
    problems: Vec<RowProblem>,
    /// What becomes of each of `clients`, in the same order.
    rows: Vec<RowEffect>,
    /// Those that have addresses.
    sheets: Vec<SheetView>,
    digest: String,
    /// With `save`: the job that adds and updates them.
    progress: Option<Progress>,
}

#[derive(Serialize, ToSchema)]
struct RowProblem {
    sheet: usize,
    row: u64,
    message: String,
}

#[derive(Serialize, ToSchema)]
struct RowEffect {
    sheet: usize,
    row: u64,
    /// `new`, `unchanged`, `changed`, or `likely_double`, which is left out unless `add` or `update` names it.
    effect: &'static str,
    /// The client that it changes or resembles, as they are now.
    known: Option<ClientView>,
}

#[derive(Serialize, ToSchema)]
struct SheetView {
    number: usize,
    name: String,
    hidden: bool,
    read: bool,
    columns: Vec<ColumnView>,
}

#[derive(Serialize, ToSchema)]
struct ColumnView {
    heading: String,
    example: String,
    /// `email`, `other_email`, `name`, `first_name`, `last_name`, `company`, `reference`, `language`, `time_zone` or `unused`.
    role: &'static str,
}

impl Imported {
    fn new(preview: ImportPreview, choices: &RowChoices, progress: Option<Progress>) -> Self {
        let mut problems = preview.list.problems.clone();
        let mut rows = Vec::new();
        for (place, _, effect) in preview.rows() {
            let name = match effect {
                ImportEffect::New => "new",
                ImportEffect::Unchanged => "unchanged",
                ImportEffect::Changes(_) => "changed",
                ImportEffect::LikelyDouble(_) => "likely_double",
            };
            if let (ImportEffect::LikelyDouble(known), Some(_)) = (effect, &progress)
                && !choices.add.contains(&place)
                && !choices.update.contains(&place)
            {
                problems.push((
                    place,
                    format!(
                        "Left out. This may be {}, whom you have.",
                        known.recipient.display_name()
                    ),
                ));
            }
            let known = effect.client().cloned().map(Into::into);
            rows.push(RowEffect {
                sheet: place.sheet,
                row: place.row,
                effect: name,
                known,
            });
        }
        problems.sort_by_key(|(place, _)| *place);
        let problem = |(Place { sheet, row }, message)| RowProblem {
            sheet,
            row,
            message,
        };
        Self {
            clients: preview
                .list
                .clients
                .into_iter()
                .map(|(_, details)| details.into())
                .collect(),
            problems: problems.into_iter().map(problem).collect(),
            rows,
            sheets: preview
                .list
                .sheets
                .into_iter()
                .map(SheetView::new)
                .collect(),
            digest: preview.digest,
            progress,
        }
    }
}

impl SheetView {
    fn new(
        ListSheet {
            number,
            name,
            is_hidden,
            is_read,
            columns,
        }: ListSheet,
    ) -> Self {
        let column = |Column {
                          heading,
                          example,
                          role,
                      }| ColumnView {
            heading,
            example,
            role: role.name(),
        };
        Self {
            number,
            name,
            hidden: is_hidden,
            read: is_read,
            columns: columns.into_iter().map(column).collect(),
        }
    }
}

/// Add and update clients from a CSV or xlsx file. The only mail is for the open requests of a client whose address changes
#[utoipa::path(post, path = "/v1/clients/import", tag = "clients", params(Intent),
    request_body(content = String, content_type = "text/csv"), responses((status = 200, body = Imported)))]
async fn import_clients(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Query(intent): Query<Intent>,
    RawBody(file): RawBody,
) -> Answer<Json<Imported>> {
    let choices = intent.choices()?;
    let preview = web
        .app
        .preview_import(&who, &file, &intent.corrections()?)
        .await?;
    let mut progress = None;
    if intent.save {
        progress = Some(
            web.app
                .import_clients(&who, &preview, &choices, intent.digest.as_deref())
                .await?
                .into(),
        );
    }
    Ok(Json(Imported::new(preview, &choices, progress)))
}
