//! One document that is asked for: as typed, and as validated.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{
    coverage::Covers,
    findings::Wording,
    invalid::{InField, Invalid},
    language::Language,
    period, text,
};

pub const MAX_DOCUMENTS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DocumentForm {
    pub title: String,
    pub description: String,
    pub required: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub covers: String,
}

/// A document that is asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    pub title: String,
    pub description: Option<String>,
    pub required: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub covers: Option<Covers>,
}

impl Wanted {
    /// What the client reads under its title.
    pub fn detail(&self, language: Language) -> Option<String> {
        let span = self.covers.map(|covers| covers.in_words(language));
        let lines: Vec<_> = self.description.iter().cloned().chain(span).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub fn covers_as_typed(&self) -> String {
        self.covers
            .map(|covers| covers.to_string())
            .unwrap_or_default()
    }

    pub fn wording(&self) -> Wording {
        Wording {
            title: self.title.clone(),
            description: self.description.clone(),
        }
    }
}

impl From<&Wanted> for DocumentForm {
    fn from(wanted: &Wanted) -> Self {
        Self {
            title: wanted.title.clone(),
            description: wanted.description.clone().unwrap_or_default(),
            required: wanted.required,
            covers: wanted.covers_as_typed(),
        }
    }
}

pub(crate) fn parse_documents(typed: &[DocumentForm], invalid: &mut Invalid) -> Vec<Wanted> {
    let rows: Vec<_> = typed
        .iter()
        .enumerate()
        .filter(|(_, row)| !row.is_blank())
        .collect();
    match rows.len() {
        0 => invalid.add("documents", "Ask for at least one document."),
        1..=MAX_DOCUMENTS => {
            let parse = |(at, row): (usize, &DocumentForm)| {
                invalid.absorb(
                    row.parse()
                        .map_err(|wrong| wrong.within(&format!("documents[{at}]"))),
                )
            };
            return rows.into_iter().filter_map(parse).collect();
        }
        _ => invalid.add(
            "documents",
            format!("Ask for at most {MAX_DOCUMENTS} documents in one request."),
        ),
    }
    Vec::new()
}

impl DocumentForm {
    /// One that is required, with nothing but a title.
    pub fn titled(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            description: String::new(),
            required: true,
            covers: String::new(),
        }
    }

    pub fn is_blank(&self) -> bool {
        [&self.title, &self.description, &self.covers]
            .iter()
            .all(|typed| typed.trim().is_empty())
    }

    /// For a document by itself, with the period put in place of `{last month}` and its kind.
    pub fn parse_for(&self, today: Date, language: Language) -> Result<Wanted, Invalid> {
        self.check_placeholders()?;
        let fill = |words| period::fill(words, today, language);
        Self {
            title: fill(&self.title),
            description: fill(&self.description),
            ..self.clone()
        }
        .parse()
    }

    pub(super) fn check_placeholders(&self) -> Result<(), Invalid> {
        period::check(&self.title).in_field("title")?;
        period::check(&self.description).in_field("description")
    }

    fn parse(&self) -> Result<Wanted, Invalid> {
        let mut invalid = Invalid::default();
        let title = invalid.take(
            "title",
            text::required(
                text::line(&self.title, text::MAX_TITLE),
                "Name the document.",
            ),
        );
        let description = invalid.take(
            "description",
            text::paragraphs(&self.description, text::MAX_DESCRIPTION),
        );
        let covers = invalid.take("covers", Covers::parse(&self.covers));
        title
            .zip(description)
            .zip(covers)
            .map(|((title, description), covers)| Wanted {
                covers,
                title,
                description,
                required: self.required,
            })
            .ok_or(invalid)
    }
}
