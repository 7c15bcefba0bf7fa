//! What a member might miss in a proposal, and should have pointed out.

use serde::{Deserialize, Serialize};

use super::Obstacle;
use crate::{
    client::Recipient,
    email::Address,
    ids::RequestId,
    request::{Request, Status},
    search,
    spec::RequestSpec,
    tier::{Concern, WordingFlag},
};

const MAX_TYPOS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caution {
    NewAddress(Address),
    /// A new address that is nearly a known client's, or is given under a known client's name.
    NearMatch(Recipient),
    SimilarOpen(RequestId),
    Undeliverable(Address),
    RemindersStopped,
    NotReminded(Obstacle),
    /// Only in approvals that 0.1.0 stored.
    Wording(WordingFlag),
    Repeated,
}

impl Caution {
    pub fn near_match<'a>(
        new: &Recipient,
        known: impl IntoIterator<Item = &'a Recipient>,
    ) -> Option<Self> {
        let distance = |other: &Recipient| {
            strsim::damerau_levenshtein(new.email.as_str(), other.email.as_str())
        };
        let is_near = |other: &&Recipient| {
            let has_same_name =
                new.name.is_some() && new.distinguishing_name() == other.distinguishing_name();
            other.email != new.email && (has_same_name || distance(other) <= MAX_TYPOS)
        };
        known
            .into_iter()
            .filter(is_near)
            .min_by_key(|other| distance(other))
            .cloned()
            .map(Self::NearMatch)
    }

    /// An open request is similar if it already asks for any of the same documents.
    pub fn similar_open(spec: &RequestSpec, other: &Request) -> Option<Self> {
        let overlap = |a: &str, b: &str| {
            let a = search::words(a);
            let b = search::words(b);
            a.iter().all(|word| b.contains(word)) || b.iter().all(|word| a.contains(word))
        };
        let is_asked = |title: &str| {
            other
                .items
                .iter()
                .any(|document| overlap(title, &document.wanted.title))
        };
        let is_similar = other.status() == Status::Open
            && spec.items.iter().any(|wanted| is_asked(&wanted.title));
        is_similar.then_some(Self::SimilarOpen(other.id))
    }

    pub fn in_words(&self) -> String {
        match self {
            Self::NewAddress(address) => format!("Your firm has never written to {address}."),
            Self::NearMatch(known) => match &known.name {
                Some(name) => format!("Check the address. You know {name} at {}.", known.email),
                None => format!(
                    "Check the address. It is very like that of your client {}.",
                    known.email
                ),
            },
            Self::SimilarOpen(_) => "This client already has a similar request open.".to_owned(),
            Self::Undeliverable(address) => {
                format!("Mail to {address} has stopped, so this would not arrive.")
            }
            Self::RemindersStopped => "Reminders to this client have been stopped.".to_owned(),
            Self::NotReminded(obstacle) => format!("{} So this would not go.", obstacle.in_words()),
            Self::Wording(alarm) => Concern::Wording(*alarm).in_words().to_owned(),
            Self::Repeated => "This client is in the batch more than once.".to_owned(),
        }
    }

    /// It is part of a stored key, so a value must never change.
    pub fn risk(&self) -> u32 {
        match self {
            Self::NearMatch(_) => 10,
            Self::Wording(_) => 6,
            Self::SimilarOpen(_) | Self::Undeliverable(_) | Self::Repeated => 3,
            Self::RemindersStopped | Self::NotReminded(_) => 3,
            Self::NewAddress(_) => 2,
        }
    }
}
