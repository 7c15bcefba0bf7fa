//! The languages that clients are written to in. The words are in `messages/`, one file for each.

use std::{cmp::Ordering, collections::HashMap, str::FromStr, sync::LazyLock};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{
    findings::{Detail, Flag, FlagCode},
    invalid::Reason,
    search,
    spec::Wanted,
    text,
};

static MESSAGES: LazyLock<[HashMap<&str, &str>; 4]> = LazyLock::new(|| {
    let files = [
        include_str!("../messages/en.txt"),
        include_str!("../messages/fr.txt"),
        include_str!("../messages/de.txt"),
        include_str!("../messages/es.txt"),
    ];
    files.map(|file| {
        file.lines()
            .filter_map(|line| line.split_once(" = "))
            .collect()
    })
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "fr")]
    French,
    #[serde(rename = "de")]
    German,
    #[serde(rename = "es")]
    Spanish,
}

impl Language {
    pub const ALL: [Self; 4] = [Self::English, Self::French, Self::German, Self::Spanish];

    pub fn code(self) -> &'static str {
        self.spellings()[0]
    }

    pub fn name(self) -> &'static str {
        self.spellings()[1]
    }

    pub fn message(self, key: &str) -> Option<&'static str> {
        MESSAGES[self as usize].get(key).copied()
    }

    pub fn say(self, key: &str) -> &'static str {
        debug_assert!(self.message(key).is_some(), "there is no message {key}");
        self.message(key).unwrap_or_default()
    }

    pub fn fill(self, key: &str, values: &[(&str, &str)]) -> String {
        text::fill(self.say(key), |name| {
            values
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, value)| (*value).to_owned())
        })
    }

    /// For a message with one blank, whatever it is called.
    pub fn with(self, key: &str, value: &str) -> String {
        text::fill(self.say(key), |_| Some(value.to_owned()))
    }

    /// For a message about how many documents and answers a firm needs.
    pub fn counting<'a>(
        self,
        key: &str,
        firm: &str,
        items: impl IntoIterator<Item = &'a Wanted>,
    ) -> String {
        let (documents, questions): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|it| it.is_document());
        let counted = |key: &str, count: usize| {
            let key = format!("{key}.{}", if count == 1 { "one" } else { "other" });
            self.fill(&key, &[("firm", firm), ("count", &count.to_string())])
        };
        if questions.is_empty() {
            return counted(key, documents.len());
        }
        let parts = [
            ("count.documents", documents.len()),
            ("count.answers", questions.len()),
        ];
        let parts = parts.into_iter().filter(|&(_, count)| count > 0);
        let what = self.list(
            &parts
                .map(|(key, count)| counted(key, count))
                .collect::<Vec<_>>(),
        );
        self.fill(&format!("{key}.mixed"), &[("firm", firm), ("what", &what)])
    }

    pub fn month(self, date: Date) -> &'static str {
        self.say("months")
            .split(' ')
            .nth(date.month().unsigned_abs() as usize - 1)
            .unwrap_or_default()
    }

    pub fn date(self, date: Date) -> String {
        self.fill(
            if date.day() == 1 {
                "date.first"
            } else {
                "date"
            },
            &[
                ("day", &date.day().to_string()),
                ("month", self.month(date)),
                ("year", &date.year().to_string()),
            ],
        )
    }

    pub fn file_size(self, bytes: u64) -> String {
        let (number, unit) = match bytes {
            0..1_048_576 => (bytes.div_ceil(1024).to_string(), 0),
            1_048_576..1_073_741_824 => (format!("{:.1}", bytes as f64 / 1_048_576.0), 1),
            _ => (format!("{:.1}", bytes as f64 / 1_073_741_824.0), 2),
        };
        let unit = self
            .say("size.units")
            .split(' ')
            .nth(unit)
            .unwrap_or_default();
        format!("{} {unit}", number.replace('.', self.say("size.point")))
    }

    pub fn due(self, deadline: Date, today: Date) -> String {
        let key = match deadline.cmp(&today) {
            Ordering::Less => "due.past",
            Ordering::Equal => "due.today",
            Ordering::Greater => "due.future",
        };
        self.with(key, &self.date(deadline))
    }

    /// The check speaks English. In other languages its advice is given by kind.
    pub fn advice(self, flags: &[Flag]) -> String {
        let sentence = |flag: &Flag| match &flag.detail {
            _ if self == Self::English => flag.message.clone(),
            Some(Detail::OtherAccount) => self.say("flag.other_account").to_owned(),
            Some(Detail::SentElsewhere) => self.say("flag.sent_elsewhere").to_owned(),
            Some(Detail::Pages(pages)) => {
                let numbers: Vec<_> = pages.iter().map(u32::to_string).collect();
                let key = if pages.len() == 1 {
                    "flag.page.one"
                } else {
                    "flag.page.other"
                };
                self.with(key, &self.list(&numbers))
            }
            None => self.say(advice_key(flag.code)).to_owned(),
        };
        let mut sentences: Vec<_> = flags.iter().map(sentence).collect();
        sentences.dedup();
        sentences.join(" ")
    }

    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::English => &["en", "English", "eng", "anglais", "englisch", "ingles"],
            Self::French => &["fr", "French", "fra", "francais", "franzosisch", "frances"],
            Self::German => &["de", "German", "deu", "deutsch", "allemand", "aleman"],
            Self::Spanish => &["es", "Spanish", "spa", "espanol", "espagnol", "spanisch"],
        }
    }
}

fn advice_key(code: FlagCode) -> &'static str {
    match code {
        FlagCode::WrongDocument => "flag.wrong_document",
        FlagCode::Unreadable => "flag.unreadable",
        FlagCode::Blank => "flag.blank",
        FlagCode::PasswordProtected => "flag.password_protected",
        FlagCode::Damaged => "flag.damaged",
        FlagCode::WrongPeriod => "flag.wrong_period",
        FlagCode::Expired => "flag.expired",
        FlagCode::MissingPages => "flag.missing_pages",
        FlagCode::WrongPerson => "flag.wrong_person",
        FlagCode::Duplicate => "flag.duplicate",
        FlagCode::CutOff => "flag.cut_off",
    }
}

impl FromStr for Language {
    type Err = Reason;

    /// Takes a code, with or without a region, or a name in any of the four languages.
    fn from_str(typed: &str) -> Result<Self, Reason> {
        let word = search::words(typed).into_iter().next().unwrap_or_default();
        let is_meant = |language: &Self| {
            language
                .spellings()
                .iter()
                .any(|name| name.eq_ignore_ascii_case(&word))
        };
        Self::ALL
            .into_iter()
            .find(is_meant)
            .ok_or_else(|| "Choose English, French, German or Spanish.".to_owned())
    }
}
