//! One document or question that is asked for: as typed, and as validated.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Question, QuestionForm};
use crate::{
    coverage::Covers,
    findings::Wording,
    ids::{AttachmentId, PersonNo},
    invalid::{InField, Invalid},
    language::Language,
    period, text,
};

const MAX_SECTION: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemForm {
    pub title: String,
    pub description: String,
    pub required: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub covers: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<QuestionForm>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<PersonNo>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_if: Option<Condition>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub section: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to_sign: Option<AttachmentId>,
}

/// A document or a question that is asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    pub title: String,
    pub description: Option<String>,
    pub required: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub covers: Option<Covers>,
    /// `None` for a document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Question>,
    /// `None` when it is shared: everyone sees it, and any one of them can send it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<PersonNo>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_if: Option<Condition>,
    /// The heading that it stands under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// The attached PDF that is to be signed, in place of a file being sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to_sign: Option<AttachmentId>,
}

/// The answer that an item is asked for after.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Condition {
    /// The question's key.
    pub question: String,
    pub is: String,
}

impl Wanted {
    /// What the client reads under its title.
    pub fn detail(&self, language: Language) -> Option<String> {
        let span = self.covers.map(|covers| covers.in_words(language));
        let signing = self.to_sign.map(|_| language.say("sign.detail").to_owned());
        let lines: Vec<_> = self
            .description
            .iter()
            .cloned()
            .chain(span)
            .chain(signing)
            .collect();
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

    pub fn is_document(&self) -> bool {
        self.question.is_none()
    }

    pub fn is_for(&self, person: PersonNo) -> bool {
        self.person.is_none_or(|own| own == person)
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.question.as_ref().is_some_and(|own| own.key == key)
    }
}

impl From<&Wanted> for ItemForm {
    fn from(wanted: &Wanted) -> Self {
        Self {
            title: wanted.title.clone(),
            description: wanted.description.clone().unwrap_or_default(),
            required: wanted.required,
            covers: wanted.covers_as_typed(),
            question: wanted.question.as_ref().map(Into::into),
            person: wanted.person,
            only_if: wanted.only_if.clone(),
            section: wanted.section.clone().unwrap_or_default(),
            to_sign: wanted.to_sign,
        }
    }
}

impl ItemForm {
    /// A document that is required, with nothing but a title.
    pub fn titled(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            description: String::new(),
            required: true,
            covers: String::new(),
            question: None,
            person: None,
            only_if: None,
            section: String::new(),
            to_sign: None,
        }
    }

    pub fn is_blank(&self) -> bool {
        [&self.title, &self.description, &self.covers]
            .into_iter()
            .chain(self.question.iter().flat_map(|question| &question.choices))
            .all(|typed| typed.trim().is_empty())
            && self.to_sign.is_none()
    }

    /// For an item by itself, with the period put in place of `{last month}` and its kind.
    pub fn parse_for(&self, today: Date, language: Language) -> Result<Wanted, Invalid> {
        self.check_placeholders()?;
        let mut filled = self.clone();
        for words in filled.texts() {
            *words = period::fill(words, today, language);
        }
        filled.parse()
    }

    /// All that a client reads.
    pub(crate) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let choices = self.question.iter_mut().flat_map(|it| &mut it.choices);
        [&mut self.title, &mut self.description, &mut self.section]
            .into_iter()
            .chain(choices)
            .chain(self.only_if.iter_mut().map(|condition| &mut condition.is))
    }

    pub(super) fn check_placeholders(&self) -> Result<(), Invalid> {
        period::check(&self.title).in_field("title")?;
        period::check(&self.section).in_field("section")?;
        period::check(&self.description).in_field("description")
    }

    pub(super) fn parse(&self) -> Result<Wanted, Invalid> {
        let mut invalid = Invalid::default();
        let prompt = match self.question {
            Some(_) => "Write the question.",
            None => "Name the document.",
        };
        let title = text::required(text::line(&self.title, text::MAX_TITLE), prompt);
        let title = invalid.take("title", title);
        let description = invalid.take(
            "description",
            text::paragraphs(&self.description, text::MAX_DESCRIPTION),
        );
        let covers = match self.question {
            Some(_) => Some(None),
            None if self.to_sign.is_some() => Some(None),
            None => invalid.take("covers", Covers::parse(&self.covers)),
        };
        let section = invalid.take("section", text::line(&self.section, MAX_SECTION));
        let question = invalid.absorb(self.question.as_ref().map(QuestionForm::parse).transpose());
        let wanted = || {
            Some(Wanted {
                title: title?,
                description: description?,
                required: self.required,
                covers: covers?,
                question: question?,
                person: self.person,
                only_if: self.only_if.clone(),
                section: section?,
                to_sign: self.to_sign.filter(|_| self.question.is_none()),
            })
        };
        wanted().ok_or(invalid)
    }
}
