//! The people that a request goes to. Each has their own link, language, mail and reminders.

use std::ops::{Index, IndexMut};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Link, LinkNonce, Reminders, Undeliverable, schedule::News};
use crate::{
    cadence::Cadence,
    client::{self, Recipient},
    hours::WorkingHours,
    ids::{ClientId, PersonNo},
    language::Language,
    spec::PersonSpec,
    violation::Violation,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    #[serde(default, rename = "person", skip_serializing_if = "PersonNo::is_first")]
    pub no: PersonNo,
    pub client: ClientId,
    pub recipient: Recipient,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    pub hours: WorkingHours,
    pub language: Language,
    pub reminders: Reminders,
    pub link: Link,
    /// Set once mail to them has bounced, or they have complained.
    pub undeliverable: Option<Undeliverable>,
    /// When they are told of refusals. The wait gathers several into one mail.
    pub notice_due: Option<Timestamp>,
    pub(super) news: Option<News>,
}

/// Never empty. The first is stored among the request's own fields, where format 1 had its only one.
///
/// Indexing is for a number that the request itself holds. One from outside goes through [`People::get`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct People {
    #[serde(flatten)]
    first: Person,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<Person>,
}

/// What a person is given when their request is sent.
#[derive(Clone, Copy, Debug)]
pub struct Enrolment {
    pub client: ClientId,
    pub nonce: LinkNonce,
}

impl Person {
    pub(super) fn new(
        no: PersonNo,
        spec: PersonSpec,
        given: Enrolment,
        cadence: &Cadence,
        now: Timestamp,
    ) -> Self {
        Self {
            no,
            client: given.client,
            recipient: spec.recipient,
            role: spec.role,
            reminders: Reminders::new(cadence.clone(), spec.hours.date_at(now)),
            hours: spec.hours,
            language: spec.language,
            link: Link::new(given.nonce, now),
            undeliverable: None,
            notice_due: None,
            news: None,
        }
    }

    pub fn name(&self) -> &str {
        self.recipient.display_name()
    }

    pub(super) fn spec(&self) -> PersonSpec {
        PersonSpec {
            recipient: self.recipient.clone(),
            role: self.role.clone(),
            language: self.language,
            hours: self.hours.clone(),
        }
    }
}

impl People {
    pub(super) fn new(first: Person, others: Vec<Person>) -> Self {
        Self { first, others }
    }

    /// The recipient.
    pub fn first(&self) -> &Person {
        &self.first
    }

    pub fn others(&self) -> &[Person] {
        &self.others
    }

    pub fn are_several(&self) -> bool {
        !self.others.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Person> + Clone {
        [&self.first].into_iter().chain(&self.others)
    }

    pub fn get(&self, no: PersonNo) -> Result<&Person, Violation> {
        self.iter()
            .find(|person| person.no == no)
            .ok_or(Violation::NoSuchPart)
    }

    /// The one who is named, or else the recipient.
    pub fn one(&self, named: Option<PersonNo>) -> Result<&Person, Violation> {
        named.map_or(Ok(&self.first), |no| self.get(no))
    }

    /// The one who is named, or else everyone.
    pub fn chosen(&self, named: Option<PersonNo>) -> Result<Vec<PersonNo>, Violation> {
        named.map_or_else(|| Ok(self.numbers()), |no| Ok(vec![self.get(no)?.no]))
    }

    pub fn names(&self) -> String {
        client::names(self.iter().map(|person| &person.recipient))
    }

    pub(super) fn numbers(&self) -> Vec<PersonNo> {
        self.iter().map(|person| person.no).collect()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Person> {
        [&mut self.first].into_iter().chain(&mut self.others)
    }

    /// The last one stays.
    pub(super) fn remove(&mut self, no: PersonNo) {
        if self.first.no == no && self.are_several() {
            self.first = self.others.remove(0);
        }
        self.others.retain(|person| person.no != no);
    }
}

impl Index<PersonNo> for People {
    type Output = Person;

    fn index(&self, no: PersonNo) -> &Person {
        self.get(no).expect("the person is on the request")
    }
}

impl IndexMut<PersonNo> for People {
    fn index_mut(&mut self, no: PersonNo) -> &mut Person {
        let person = self.iter_mut().find(|person| person.no == no);
        person.expect("the person is on the request")
    }
}
