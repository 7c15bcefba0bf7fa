//! A question that is asked: what kind of answer it takes, and how a typed one is read.

use serde::{Deserialize, Serialize};

use crate::{
    date::{self, NotADate},
    invalid::{Invalid, Reason},
    language::Language,
    number::{self, NotANumber},
    search, text,
};

pub const MAX_ANSWER: usize = 2_000;
const MAX_KEY: usize = 60;
const MAX_CHOICES: usize = 30;
const MAX_CHOICE: usize = 100;
const YES: &str = "yes";
const NO: &str = "no";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuestionForm {
    pub key: String,
    pub kind: String,
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// What conditions and programs call it.
    pub key: String,
    pub kind: AnswerKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnswerKind {
    YesNo,
    Choice,
    Text,
    Number,
    Date,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadAnswer {
    #[error("Answer yes or no.")]
    NotYesOrNo,
    #[error("Give one of the question's choices.")]
    NotAChoice,
    #[error("Use at most {MAX_ANSWER} characters.")]
    TooLong,
    #[error("Give one number in digits, like 2 or 1250.50.")]
    NotANumber,
    #[error("The mark could be for thousands or for a fraction. Leave out any mark for thousands.")]
    AmbiguousNumber,
    #[error("Give a real date with all four digits of its year, like 31 January 2027.")]
    NotADate,
    #[error("The day and the month could be either way round. Write the month in words.")]
    AmbiguousDate,
}

impl AnswerKind {
    pub const ALL: [Self; 5] = [
        Self::YesNo,
        Self::Choice,
        Self::Text,
        Self::Number,
        Self::Date,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::YesNo => "yes_no",
            Self::Choice => "choice",
            Self::Text => "text",
            Self::Number => "number",
            Self::Date => "date",
        }
    }

    fn named(typed: &str) -> Result<Self, Reason> {
        let name = search::words(typed).join("_");
        let kind = Self::ALL.into_iter().find(|kind| kind.name() == name);
        kind.ok_or_else(|| format!("Use one of: {}.", Self::ALL.map(Self::name).join(", ")))
    }
}

impl Question {
    /// Gives the answer as it is stored, so that two ways of typing it are equal. `None` when nothing was typed.
    pub fn read(&self, typed: &str, language: Language) -> Result<Option<String>, BadAnswer> {
        let typed = text::paragraphs(typed, MAX_ANSWER).map_err(|_| BadAnswer::TooLong)?;
        let Some(typed) = typed else {
            return Ok(None);
        };
        let answer = match self.kind {
            AnswerKind::YesNo => yes_or_no(&typed)?.to_owned(),
            AnswerKind::Choice => {
                let is_meant = |choice: &&String| is_same_choice(choice, &typed);
                let choice = self.choices.iter().find(is_meant);
                choice.ok_or(BadAnswer::NotAChoice)?.clone()
            }
            AnswerKind::Text => typed,
            AnswerKind::Number => number::parse(&typed, language).map_err(|why| match why {
                NotANumber::Unreadable => BadAnswer::NotANumber,
                NotANumber::Ambiguous => BadAnswer::AmbiguousNumber,
            })?,
            AnswerKind::Date => match date::parse_in(&typed, language) {
                Ok(date) => date.to_string(),
                Err(NotADate::Unreadable) => return Err(BadAnswer::NotADate),
                Err(NotADate::Ambiguous(..)) => return Err(BadAnswer::AmbiguousDate),
            },
        };
        Ok(Some(answer))
    }

    /// A stored answer for people to read. Reading that again in the same language gives the same answer.
    pub fn in_words(&self, answer: &str, language: Language) -> String {
        match self.kind {
            AnswerKind::YesNo if answer == YES => language.say("answer.yes").to_owned(),
            AnswerKind::YesNo => language.say("answer.no").to_owned(),
            AnswerKind::Number => number::in_words(answer, language),
            AnswerKind::Date if let Ok(date) = answer.parse() => language.date(date),
            _ => answer.to_owned(),
        }
    }

    /// The answers to pick from, as they are stored. None, where the answer is typed.
    pub fn options(&self) -> Vec<&str> {
        match self.kind {
            AnswerKind::YesNo => vec![YES, NO],
            _ => self.choices.iter().map(String::as_str).collect(),
        }
    }

    pub fn to_json(&self, answer: &str) -> serde_json::Value {
        match self.kind {
            AnswerKind::YesNo => (answer == YES).into(),
            AnswerKind::Number if let Ok(number) = answer.parse() => {
                serde_json::Value::Number(number)
            }
            _ => answer.into(),
        }
    }
}

impl QuestionForm {
    /// A key that is left empty is given one when the whole list is known.
    pub(super) fn parse(&self) -> Result<Question, Invalid> {
        let mut invalid = Invalid::default();
        let key = invalid.take("key", text::line(&self.key, MAX_KEY));
        let kind = invalid.take("type", AnswerKind::named(&self.kind));
        let choices = match kind {
            Some(AnswerKind::Choice) => invalid.take("choices", choices(&self.choices)),
            _ => Some(Vec::new()),
        };
        let question = || {
            Some(Question {
                key: key?.unwrap_or_default(),
                kind: kind?,
                choices: choices?,
            })
        };
        question().ok_or(invalid)
    }
}

impl From<&Question> for QuestionForm {
    fn from(question: &Question) -> Self {
        Self {
            key: question.key.clone(),
            kind: question.kind.name().to_owned(),
            choices: question.choices.clone(),
        }
    }
}

fn choices(typed: &[String]) -> Result<Vec<String>, Reason> {
    let mut choices: Vec<String> = Vec::new();
    for line in typed {
        let choice = text::line(line, MAX_CHOICE)?;
        choices.extend(choice.filter(|new| !choices.iter().any(|old| is_same_choice(old, new))));
    }
    if (2..=MAX_CHOICES).contains(&choices.len()) {
        Ok(choices)
    } else {
        Err(format!("Give 2 to {MAX_CHOICES} different choices."))
    }
}

fn is_same_choice(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

fn yes_or_no(typed: &str) -> Result<&'static str, BadAnswer> {
    match search::words(typed).concat().as_str() {
        "yes" | "y" | "true" | "oui" | "ja" | "si" => Ok(YES),
        "no" | "n" | "false" | "non" | "nein" => Ok(NO),
        _ => Err(BadAnswer::NotYesOrNo),
    }
}
