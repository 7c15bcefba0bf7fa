//! Who is asked for documents: a record of the firm's, never an account.

use std::collections::BTreeSet;

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::{
    email::Address,
    hours,
    ids::ClientId,
    invalid::Invalid,
    language::Language,
    search::{self, Terms},
    text,
};

const MAX_REFERENCE: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Client {
    pub id: ClientId,
    pub recipient: Recipient,
    /// `None` follows the workspace, here and below.
    pub language: Option<Language>,
    #[serde(with = "jiff::fmt::serde::tz::optional")]
    pub zone: Option<TimeZone>,
    pub created_at: Timestamp,
    /// The firm's own number or code for them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// Drafts and proposals may still name them by these, and erasure must find those too.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub former_addresses: BTreeSet<Address>,
}

impl Client {
    /// Remembers where another record of the same person was.
    pub fn succeed(&mut self, earlier: &Self) {
        const MOST_KEPT: usize = 20;
        let addresses = std::iter::once(&earlier.recipient.email).chain(&earlier.former_addresses);
        for address in addresses.filter(|&address| *address != self.recipient.email) {
            if self.former_addresses.len() < MOST_KEPT {
                self.former_addresses.insert(address.clone());
            }
        }
        self.former_addresses.remove(&self.recipient.email);
    }

    pub fn terms(&self) -> Terms {
        Terms::of(&[
            self.recipient.name.as_deref().unwrap_or_default(),
            self.recipient.email.as_str(),
            self.reference.as_deref().unwrap_or_default(),
        ])
    }

    /// What the details leave out stays as it is.
    pub fn updated(&self, details: &ClientDetails) -> Self {
        let ClientDetails {
            recipient,
            language,
            zone,
            reference,
        } = details.clone();
        Self {
            recipient: Recipient {
                name: recipient.name.or_else(|| self.recipient.name.clone()),
                ..recipient
            },
            language: language.or(self.language),
            zone: zone.or_else(|| self.zone.clone()),
            reference: reference.or_else(|| self.reference.clone()),
            ..self.clone()
        }
    }

    pub fn details(&self) -> ClientDetails {
        let Self {
            recipient,
            language,
            zone,
            reference,
            ..
        } = self.clone();
        ClientDetails {
            recipient,
            language,
            zone,
            reference,
        }
    }

    pub fn zone_name(&self) -> Option<&str> {
        self.zone.as_ref()?.iana_name()
    }
}

/// A client as typed, or as one row of an imported list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClientForm {
    pub email: String,
    pub name: String,
    pub language: String,
    pub time_zone: String,
    /// `None` leaves it as it is.
    pub reference: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientDetails {
    pub recipient: Recipient,
    pub language: Option<Language>,
    #[serde(with = "jiff::fmt::serde::tz::optional")]
    pub zone: Option<TimeZone>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
}

impl ClientForm {
    pub fn parse(&self) -> Result<ClientDetails, Invalid> {
        let given =
            |typed: &String| Some(typed.trim().to_owned()).filter(|typed| !typed.is_empty());
        let mut invalid = Invalid::default();
        let email = invalid.take("email", self.email.parse());
        let name = invalid.take("name", text::line(&self.name, text::MAX_NAME));
        let language = invalid.take(
            "language",
            given(&self.language).map(|typed| typed.parse()).transpose(),
        );
        let zone = invalid.take(
            "time_zone",
            given(&self.time_zone)
                .map(|typed| hours::parse_zone(&typed))
                .transpose(),
        );
        let reference = text::line(self.reference.as_deref().unwrap_or_default(), MAX_REFERENCE);
        let reference = invalid.take("reference", reference);
        let details = || {
            Some(ClientDetails {
                recipient: Recipient {
                    email: email?,
                    name: name?,
                },
                language: language?,
                zone: zone?,
                reference: reference?,
            })
        };
        details().ok_or(invalid)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipient {
    pub email: Address,
    pub name: Option<String>,
}

impl Recipient {
    pub fn display_name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.email.as_str())
    }

    /// What tells apart two clients who share an address, ignoring case, accents and punctuation.
    pub fn distinguishing_name(&self) -> String {
        search::words(self.name.as_deref().unwrap_or_default()).join(" ")
    }
}

/// "Ann Lee and Sam Lee", for the firm.
pub fn names<'a>(people: impl IntoIterator<Item = &'a Recipient>) -> String {
    let names: Vec<_> = people
        .into_iter()
        .map(|it| it.display_name().to_owned())
        .collect();
    Language::English.list(&names)
}
