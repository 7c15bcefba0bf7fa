//! Finds the clients in tables, as practice software, mail programs and people lay them out.

mod cell;
mod columns;
mod matching;

use std::collections::{BTreeSet, HashMap};

pub use self::{
    columns::{Column, ColumnRole},
    matching::{ImportEffect, effects},
};
use crate::{
    client::{ClientDetails, ClientForm},
    hours,
    invalid::Reason,
};

pub const MAX_CLIENTS: usize = 2_000;

/// A row's number as a spreadsheet shows it, and its cells, trimmed.
pub type TableRow = (u64, Vec<String>);

/// A CSV file, or one sheet of a workbook.
#[derive(Clone, Debug, Default)]
pub struct ListTable {
    pub name: String,
    pub is_hidden: bool,
    pub rows: Vec<TableRow>,
}

/// Sheets and columns count from 1 here, as rows do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub sheet: usize,
    pub row: u64,
}

/// What the member has put right in the preview.
#[derive(Clone, Debug, Default)]
pub struct Corrections {
    /// The sheets to read. By default, all that are not hidden.
    pub sheets: Option<BTreeSet<usize>>,
    /// By sheet and column.
    pub roles: HashMap<(usize, usize), ColumnRole>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClientList {
    /// Those that have addresses.
    pub sheets: Vec<ListSheet>,
    pub clients: Vec<(Place, ClientDetails)>,
    /// Rows that were left out or taken in part, and why.
    pub problems: Vec<(Place, Reason)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListSheet {
    pub number: usize,
    pub name: String,
    pub is_hidden: bool,
    pub is_read: bool,
    pub columns: Vec<Column>,
}

impl ClientList {
    pub fn of(tables: &[ListTable], corrections: &Corrections) -> Result<Self, Reason> {
        let mut list = Self::default();
        for (number, table) in (1..).zip(tables) {
            let Some((mut columns, body)) = columns::find(&table.rows) else {
                continue;
            };
            for (position, column) in (1..).zip(&mut columns) {
                column.role = corrections
                    .roles
                    .get(&(number, position))
                    .copied()
                    .unwrap_or(column.role);
            }
            let is_read = corrections
                .sheets
                .as_ref()
                .map_or(!table.is_hidden, |sheets| sheets.contains(&number));
            let sheet = ListSheet {
                number,
                name: table.name.clone(),
                is_hidden: table.is_hidden,
                is_read,
                columns,
            };
            if is_read {
                list.add(&sheet, body);
            }
            list.sheets.push(sheet);
        }
        if list.sheets.is_empty() {
            return Err(
                "No email addresses were found. The list needs a column of them.".to_owned(),
            );
        }
        list.drop_repeats();
        Ok(list)
    }

    fn add(&mut self, sheet: &ListSheet, body: &[TableRow]) {
        // A long list may repeat its headings on each page.
        let is_heading = |cells: &[String]| {
            cells
                .iter()
                .zip(&sheet.columns)
                .all(|(cell, it)| *cell == it.heading)
        };
        let rows = body
            .iter()
            .filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()) && !is_heading(cells));
        for (row, cells) in rows {
            let place = Place {
                sheet: sheet.number,
                row: *row,
            };
            match sheet.read(cells) {
                Ok((client, remarks)) => {
                    self.clients.push((place, client));
                    self.problems
                        .extend(remarks.into_iter().map(|remark| (place, remark)));
                }
                Err(why) => self.problems.push((place, format!("Left out. {why}"))),
            }
        }
        let is_on_sheet = |(place, _): &&(Place, ClientDetails)| place.sheet == sheet.number;
        let has_words = |column: &Column| {
            column.role == ColumnRole::Unused && column.example.contains(char::is_alphabetic)
        };
        if let Some(&(first, _)) = self.clients.iter().find(is_on_sheet)
            && self
                .clients
                .iter()
                .filter(is_on_sheet)
                .all(|(_, client)| client.recipient.name.is_none())
            && sheet.columns.iter().any(has_words)
        {
            let remark = "No column is known to hold names, so none were taken. Say which does, or head it Name.";
            self.problems.push((first, remark.to_owned()));
        }
    }

    fn drop_repeats(&mut self) {
        let mut seen = HashMap::new();
        self.clients.retain(|(place, client)| {
            let who = (
                client.recipient.email.clone(),
                client.recipient.distinguishing_name(),
            );
            let first: Place = *seen.entry(who).or_insert(*place);
            if first != *place {
                let sheet = if first.sheet == place.sheet {
                    ""
                } else {
                    " of an earlier sheet"
                };
                self.problems.push((
                    *place,
                    format!(
                        "Left out. This is the same client as in row {}{sheet}.",
                        first.row
                    ),
                ));
            }
            first == *place
        });
        self.problems.sort_by_key(|(place, _)| *place);
    }
}

impl ListSheet {
    /// What costs only one cell comes back as a remark.
    fn read(&self, cells: &[String]) -> Result<(ClientDetails, Vec<Reason>), Reason> {
        let filled = |role: ColumnRole| {
            let of_role = cells
                .iter()
                .zip(&self.columns)
                .filter(move |(_, column)| column.role == role);
            of_role
                .map(|(cell, _)| cell.as_str())
                .filter(|cell| !cell.is_empty())
        };
        let first = |role| filled(role).next();
        // Exchange puts a name of its own where the address belongs, and the address in another column.
        let mut offered = filled(ColumnRole::Email).chain(filled(ColumnRole::OtherEmail));
        let typed = offered
            .find(|cell| cell.contains('@'))
            .or(first(ColumnRole::Email))
            .ok_or("There is no email address.")?;
        let addresses = cell::addresses_in(typed);
        let (email, beside) = addresses
            .first()
            .map_or((typed, ""), |(email, name)| (email.as_str(), name));

        let parts = joined(
            first(ColumnRole::FirstName).unwrap_or_default(),
            first(ColumnRole::LastName).unwrap_or_default(),
        );
        let names = [
            first(ColumnRole::Name),
            Some(&parts),
            first(ColumnRole::Company),
            Some(beside),
        ];
        let form = ClientForm {
            email: email.to_owned(),
            name: names
                .into_iter()
                .flatten()
                .find(|name| !name.is_empty())
                .unwrap_or_default()
                .to_owned(),
            reference: first(ColumnRole::Reference).map(str::to_owned),
            ..ClientForm::default()
        };
        let mut client = form
            .parse()
            .map_err(|invalid| invalid.0[0].message.clone())?;

        let mut remarks = Vec::new();
        if addresses.len() > 1 {
            remarks.push(format!(
                "It has {} addresses. The first, {email}, is taken.",
                addresses.len()
            ));
        }
        let mut unknown = Vec::new();
        if let Some(typed) = first(ColumnRole::Language) {
            client.language = typed.parse().ok();
            unknown.extend(
                client
                    .language
                    .is_none()
                    .then(|| format!("the language \"{typed:.40}\"")),
            );
        }
        if let Some(typed) = first(ColumnRole::TimeZone) {
            client.zone = hours::parse_zone(typed).ok();
            unknown.extend(
                client
                    .zone
                    .is_none()
                    .then(|| format!("the time zone \"{typed:.40}\"")),
            );
        }
        if !unknown.is_empty() {
            remarks.push(format!(
                "Imported without {}, which Sheaf does not know.",
                unknown.join(" and ")
            ));
        }
        Ok((client, remarks))
    }
}

/// "Name" may hold the whole name although a part of it has a column too.
fn joined(first: &str, last: &str) -> String {
    let holds = |whole: &str, part: &str| {
        whole != part && format!(" {whole} ").contains(&format!(" {part} "))
    };
    if holds(first, last) {
        first.to_owned()
    } else if holds(last, first) {
        last.to_owned()
    } else {
        format!("{first} {last}").trim().to_owned()
    }
}
