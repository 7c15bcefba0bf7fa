//! What a pack's files are called, and how large they may be.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Packer;
use crate::{
    archive,
    findings::Period,
    ids::PersonNo,
    invalid::{Invalid, Reason},
    language::Language,
    request::{File, Item},
    text,
};

pub const DEFAULT_PATTERN: &str = "{reference} - {client} - {document} - {period}";
const FIELDS: [&str; 5] = ["reference", "client", "document", "period", "request"];
const MAX_PATTERN: usize = 100;
/// In bytes. Each field is cut short by itself, so that a long name does not push out the period.
const MAX_FIELD: usize = 50;
const MAX_NAME: usize = 140;
const SEPARATORS: [char; 5] = [' ', '-', '_', ',', '.'];

/// The firm's own reference for each person's client, where it has one.
pub type References = BTreeMap<PersonNo, String>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackSettings {
    pattern: Option<String>,
    pub max_megabytes: Option<u16>,
}

impl PackSettings {
    /// An empty pattern is the usual one, and 0 is no cap.
    pub fn parse(pattern: &str, max_megabytes: u16) -> Result<Self, Invalid> {
        let pattern = parse_pattern(pattern).map_err(|why| Invalid::field("pdf_name", why))?;
        Ok(Self {
            pattern: pattern.filter(|it| it != DEFAULT_PATTERN),
            max_megabytes: Some(max_megabytes).filter(|&it| it > 0),
        })
    }

    pub fn pattern(&self) -> &str {
        self.pattern.as_deref().unwrap_or(DEFAULT_PATTERN)
    }

    /// In millions, since a portal may count either way.
    pub fn max_bytes(&self) -> Option<u64> {
        self.max_megabytes.map(|it| u64::from(it) * 1_000_000)
    }
}

fn parse_pattern(typed: &str) -> Result<Option<String>, Reason> {
    let Some(typed) = text::line(typed, MAX_PATTERN)? else {
        return Ok(None);
    };
    let unknown = || format!("Use only {{{}}} in braces.", FIELDS.join("}, {"));
    let mut pieces = typed.trim_end_matches(".pdf").split('{');
    let mut pattern = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (field, after) = piece.split_once('}').ok_or_else(unknown)?;
        let field = FIELDS
            .iter()
            .find(|it| it.eq_ignore_ascii_case(field.trim()));
        pattern += &format!("{{{}}}{after}", field.ok_or_else(unknown)?);
    }
    if !pattern.contains("{document}") {
        return Err(
            "Put {document} in it, so that each document has a name of its own.".to_owned(),
        );
    }
    Ok(Some(pattern))
}

impl Packer<'_> {
    /// The folder that a request's pack is filed in.
    pub fn folder(&self) -> String {
        let request = self.request;
        let fields = [
            self.reference(None),
            request.people.names(),
            request.heading(),
        ];
        let fields: Vec<_> = fields
            .iter()
            .filter(|it| !it.is_empty())
            .map(|it| short(it))
            .collect();
        archive::safe_within(&fields.join(" - "), MAX_NAME)
    }

    /// A field that is empty takes the separator after it along.
    pub(super) fn name_of(&self, item: &Item, files: &[&File]) -> String {
        let request = self.request;
        let value = |field| match field {
            "reference" => self.reference(item.wanted.person),
            "client" => request
                .owner_of(item)
                .map_or_else(|| request.people.names(), |it| it.name().to_owned()),
            "document" if !self.settings.pattern().contains("{client}") => request.label_of(item),
            "document" => item.wanted.title.clone(),
            "period" => files
                .iter()
                .filter_map(|file| request.kept_period(file))
                .reduce(Period::with)
                .map(|it| Language::English.period(it))
                .unwrap_or_default(),
            _ => request.heading(),
        };
        let mut pieces = self.settings.pattern().split('{');
        let mut name = pieces.next().unwrap_or_default().to_owned();
        for (field, after) in pieces.filter_map(|piece| piece.split_once('}')) {
            match short(&value(field)) {
                "" => name += after.trim_start_matches(SEPARATORS),
                value => name.extend([value, after]),
            }
        }
        let name = name.replace("()", "").replace("[]", "");
        archive::safe_within(
            text::single_spaced(&name).trim_matches(SEPARATORS),
            MAX_NAME,
        )
    }

    /// A couple often has one, on the recipient's record.
    fn reference(&self, owner: Option<PersonNo>) -> String {
        let own = owner.and_then(|no| self.references.get(&no));
        own.or(self.references.values().next())
            .cloned()
            .unwrap_or_default()
    }
}

fn short(field: &str) -> &str {
    field[..field.floor_char_boundary(MAX_FIELD)].trim_end()
}
