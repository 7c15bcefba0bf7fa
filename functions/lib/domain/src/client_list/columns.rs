//! Which column of a table holds what: the address by its contents, and the rest by their headings.

use std::{collections::HashSet, str::FromStr};

use super::{TableRow, cell::addresses_in};
use crate::{invalid::Reason, search};

// Headings, best first, without case, accents, spaces or punctuation.
const FULL_NAME: &str = "fullname clientname customername contactname displayname anzeigename nomcomplet \
    nomaafficher nombrecompleto nombreparamostrar";
const SOME_NAME: &str =
    "name client customer contact taxpayer kunde mandant cliente nom nombre naam nome";
const FIRST_NAME: &str =
    "firstname givenname forename forenames first prenom vorname nombre voornaam nome";
const LAST_NAME: &str = "lastname surname familyname last nomdefamille nachname familienname apellidos apellido \
    achternaam cognome";
/// What is a surname beside a first name, and a first name beside a surname.
const OTHER_NAME: &str = "nom name";
const COMPANY: &str = "company companyname businessname organisation organization organisationname \
    organizationname organization1name societe entreprise raisonsociale firma empresa organizacion";
const REFERENCE: &str = "reference ref refno referencenumber clientno clientnumber customerno customernumber \
    accountno accountnumber code id kundennummer kundennr mandantennummer mandantennr numeroclient codeclient \
    referenceclient referencia codigo";
const LANGUAGE: &str = "language lang langue sprache idioma";
const ZONE: &str = "timezone tz fuseauhoraire zeitzone zonahoraria";
/// Words that may come before any heading, as in "Client name".
const WHOSE: &str = "client customer taxpayer contact primary primarycontact main";

// The words of a heading over the client's own addresses. With any other, as in "Spouse email", they are someone else's.
const MAIL: &str = "email mail emailaddress emailadresse courriel correo messagerie electronique";
const FIRST_CHOICE: &str = "e 1 id address adresse direccion de electronico value client customer taxpayer contact \
    primary primare principal principale main work business home personal";
const SECOND_CHOICE: &str = "2 3 second secondary sekundare secondaire secundaria other alternate alternative alt \
    display name";
/// How far down a table its headings are looked for.
const TITLE_ROWS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnRole {
    Email,
    /// Used where the address's own column is empty.
    OtherEmail,
    Name,
    FirstName,
    LastName,
    /// The name of a client who has no other.
    Company,
    Reference,
    Language,
    TimeZone,
    Unused,
}

impl ColumnRole {
    pub const ALL: [(Self, &str); 10] = [
        (Self::Email, "email"),
        (Self::OtherEmail, "other_email"),
        (Self::Name, "name"),
        (Self::FirstName, "first_name"),
        (Self::LastName, "last_name"),
        (Self::Company, "company"),
        (Self::Reference, "reference"),
        (Self::Language, "language"),
        (Self::TimeZone, "time_zone"),
        (Self::Unused, "unused"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

impl FromStr for ColumnRole {
    type Err = Reason;

    fn from_str(name: &str) -> Result<Self, Reason> {
        let found = Self::ALL.into_iter().find(|(_, known)| *known == name);
        found
            .map(|(role, _)| role)
            .ok_or_else(|| format!("Use one of {}.", Self::ALL.map(|role| role.1).join(", ")))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub heading: String,
    /// Its first value.
    pub example: String,
    pub role: ColumnRole,
}

/// The columns, and the rows below their headings. `None` for a table without addresses.
pub fn find(rows: &[TableRow]) -> Option<(Vec<Column>, &[TableRow])> {
    let (headings, body) = split_headings(rows)?;
    let cells_of = |column: usize| body.iter().filter_map(move |(_, cells)| cells.get(column));
    let width = body
        .iter()
        .map(|(_, cells)| cells.len())
        .max()?
        .max(headings.len());
    let column = |column: usize| Column {
        heading: headings.get(column).cloned().unwrap_or_default(),
        example: cells_of(column)
            .find(|cell| !cell.is_empty())
            .cloned()
            .unwrap_or_default(),
        role: ColumnRole::Unused,
    };
    let mut columns: Vec<_> = (0..width).map(column).collect();
    for (column, role) in by_heading(headings) {
        columns[column].role = role;
    }

    let addresses_by_column: Vec<_> = (0..width)
        .map(|column| {
            cells_of(column)
                .flat_map(|cell| addresses_in(cell))
                .collect::<HashSet<_>>()
                .len()
        })
        .collect();
    let with_addresses = (0..width).filter(|&column| addresses_by_column[column] > 0);
    let mut own: Vec<_> = with_addresses
        .clone()
        .filter_map(|column| Some((choice(&columns[column].heading)?, column)))
        .collect();
    own.sort();
    let fullest = with_addresses
        .rev()
        .max_by_key(|&column| addresses_by_column[column]);
    for &(_, column) in &own {
        columns[column].role = ColumnRole::OtherEmail;
    }
    columns[own.first().map(|&(_, column)| column).or(fullest)?].role = ColumnRole::Email;

    // Beside a lone column of words, no heading is needed to tell that they are names.
    let is_wordy = |column: &&mut Column| {
        column.role == ColumnRole::Unused && column.example.contains(char::is_alphabetic)
    };
    if headings.is_empty()
        && let [only] = &mut columns.iter_mut().filter(is_wordy).collect::<Vec<_>>()[..]
    {
        only.role = ColumnRole::Name;
    }
    Some((columns, body))
}

/// Passes over titles to the row with the most known headings, or else to the one just above the addresses.
fn split_headings(rows: &[TableRow]) -> Option<(&[String], &[TableRow])> {
    let address_column =
        |(_, cells): &TableRow| cells.iter().position(|cell| !addresses_in(cell).is_empty());
    let last = rows.iter().rposition(|row| address_column(row).is_some())?;
    let known = |(_, cells): &TableRow| {
        by_heading(cells).len() + cells.iter().filter_map(|cell| choice(cell)).count()
    };
    let candidates = (0..last.min(TITLE_ROWS)).filter(|&at| address_column(&rows[at]).is_none());
    let best = candidates
        .rev()
        .max_by_key(|&at| known(&rows[at]))
        .filter(|&at| known(&rows[at]) > 0);

    let (first, column) = rows
        .iter()
        .enumerate()
        .find_map(|(at, row)| Some((at, address_column(row)?)))?;
    let is_heading = |cell: &String| !cell.is_empty() && !cell.contains('@');
    let above = (0..first)
        .rev()
        .find(|&at| rows[at].1.get(column).is_some_and(is_heading));
    Some(match best.or(above) {
        Some(at) => (&rows[at].1, &rows[at + 1..]),
        None => (&[], &rows[first..]),
    })
}

/// 1 for a heading over the client's own address, 2 for one over a spare.
fn choice(heading: &str) -> Option<u8> {
    let is_in = |list: &str, word: &String| list.split_whitespace().any(|known| known == word);
    let spaced = heading
        .replace(|c: char| c.is_ascii_digit() && c != '1', " 2 ")
        .replace('1', " 1 ");
    let words = search::words(&spaced);
    let is_known = |word| {
        [MAIL, FIRST_CHOICE, SECOND_CHOICE]
            .iter()
            .any(|list| is_in(list, word))
    };
    let is_own = words.iter().any(|word| is_in(MAIL, word)) && words.iter().all(is_known);
    is_own.then(|| {
        if words.iter().any(|word| is_in(SECOND_CHOICE, word)) {
            2
        } else {
            1
        }
    })
}

fn by_heading(cells: &[String]) -> Vec<(usize, ColumnRole)> {
    let headings: Vec<_> = cells
        .iter()
        .map(|cell| search::words(cell).concat())
        .collect();
    let find = |names: &str| {
        names.split_whitespace().find_map(|name| {
            let mut prefixes = [""].into_iter().chain(WHOSE.split_whitespace());
            prefixes.find_map(|whose| {
                headings
                    .iter()
                    .position(|heading| heading.strip_prefix(whose) == Some(name))
            })
        })
    };
    let (first, last) = match (find(FIRST_NAME), find(LAST_NAME)) {
        (Some(first), None) => (Some(first), find(OTHER_NAME)),
        (None, Some(last)) => (find(OTHER_NAME), Some(last)),
        both => both,
    };
    let full = find(FULL_NAME);
    let has_whole_name = full.is_some() || first.and(last).is_some();
    let found = [
        (first, ColumnRole::FirstName),
        (last, ColumnRole::LastName),
        (full, ColumnRole::Name),
        (
            find(SOME_NAME),
            if has_whole_name {
                ColumnRole::Company
            } else {
                ColumnRole::Name
            },
        ),
        (find(COMPANY), ColumnRole::Company),
        (find(REFERENCE), ColumnRole::Reference),
        (find(LANGUAGE), ColumnRole::Language),
        (find(ZONE), ColumnRole::TimeZone),
    ];
    let mut taken = HashSet::new();
    found
        .into_iter()
        .filter_map(|(column, role)| Some((column.filter(|&it| taken.insert(it))?, role)))
        .collect()
}
