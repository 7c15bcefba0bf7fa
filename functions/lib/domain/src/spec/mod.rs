//! A request before it is sent: as typed, as validated, and as it will go out.

mod copies;
mod form;
mod item;
mod list;
mod people;
mod question;

use std::collections::BTreeSet;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

pub(crate) use self::{
    copies::listed,
    list::{ensure_fits, group_by_section, link, parse_items},
};
pub use self::{
    form::RequestForm,
    item::{Condition, ItemForm, Wanted},
    list::{MAX_ITEMS, item_paths},
    people::{KnownClients, MAX_PEOPLE, PersonForm, PersonSpec, person_path},
    question::{AnswerKind, BadAnswer, MAX_ANSWER, Question, QuestionForm},
};
use crate::{
    attachment::Attachment,
    brand::Brand,
    cadence::Cadence,
    client::Recipient,
    email::Address,
    hours::WorkingHours,
    ids::{MemberId, PersonNo},
    invalid::Invalid,
    language::Language,
    workspace::{Member, Settings},
};

/// Who a request comes from, fixed when it is sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sender {
    pub member: MemberId,
    pub firm: String,
    pub name: Option<String>,
    pub reply_to: Address,
    pub phone: Option<String>,
    pub brand: Brand,
}

/// Everything that sending will do. A preview shows this, and sending takes nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestSpec {
    pub sender: Sender,
    pub recipient: Recipient,
    pub title: Option<String>,
    pub message: Option<String>,
    pub deadline: Date,
    #[serde(rename = "documents")]
    pub items: Vec<Wanted>,
    pub cadence: Cadence,
    pub hours: WorkingHours,
    pub language: Language,
    /// Sets, so that the order in which they were given is no difference.
    pub cc: BTreeSet<Address>,
    pub bcc: BTreeSet<Address>,
    pub attachments: Vec<Attachment>,
    /// The recipient's, as are the hours and the language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// Those after the recipient.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<PersonSpec>,
}

impl Sender {
    fn of(member: &Member, settings: &Settings) -> Self {
        Self {
            member: member.id,
            firm: settings.name.clone(),
            name: member.name.clone(),
            reply_to: member.email.clone(),
            phone: settings.phone.clone(),
            brand: settings.brand.clone(),
        }
    }
}

impl RequestSpec {
    /// The recipient, and then the others.
    pub fn everyone(&self) -> Vec<PersonSpec> {
        let first = PersonSpec {
            recipient: self.recipient.clone(),
            role: self.role.clone(),
            language: self.language,
            hours: self.hours.clone(),
        };
        [first].into_iter().chain(self.people.clone()).collect()
    }

    pub fn recipients(&self) -> impl Iterator<Item = &Recipient> {
        let others = self.people.iter().map(|person| &person.recipient);
        [&self.recipient].into_iter().chain(others)
    }

    /// The request as each person first meets it: addressed to them, with only what they are asked to begin with.
    pub fn for_each_person(&self) -> Vec<Self> {
        let everyone = self.everyone();
        let own = |(no, person): (PersonNo, &PersonSpec)| {
            let mut spec = self.addressed_to(no, person.clone());
            spec.items
                .retain(|item| item.is_for(no) && item.only_if.is_none());
            spec
        };
        PersonNo::all().zip(&everyone).map(own).collect()
    }

    /// Copies are of the recipient's mail, so nobody else is told of them.
    pub(crate) fn addressed_to(&self, no: PersonNo, person: PersonSpec) -> Self {
        let mut spec = Self {
            recipient: person.recipient,
            role: person.role,
            language: person.language,
            hours: person.hours,
            cc: if no.is_first() {
                self.cc.clone()
            } else {
                BTreeSet::new()
            },
            ..self.clone()
        };
        // A form to sign is listed as an item, and only to whoever is to sign it.
        let is_a_form = |id| self.items.iter().any(|item| item.to_sign == Some(id));
        spec.attachments.retain(|it| !is_a_form(it.id));
        if spec.language != self.language {
            let heading = [&mut spec.title, &mut spec.message];
            crate::starter::reword_for(heading, spec.items.iter_mut(), spec.language);
        }
        spec
    }

    /// `typed` are the rows that it was made from. The form of one that was left out, with its role, is left out too.
    pub fn attach(
        &mut self,
        mut attachments: Vec<Attachment>,
        typed: &[ItemForm],
    ) -> Result<(), Invalid> {
        attachments.retain(|it| {
            let id = Some(it.id);
            self.items.iter().any(|item| item.to_sign == id)
                || typed.iter().all(|row| row.to_sign != id)
        });
        let is_a_pdf = |id| {
            attachments
                .iter()
                .any(|it| it.id == id && it.content.media.is_pdf())
        };
        if let Some(item) = self
            .items
            .iter()
            .find(|it| it.to_sign.is_some_and(|id| !is_a_pdf(id)))
        {
            return Err(Invalid::field(
                "documents",
                format!(
                    "Only a PDF can be signed, and the form for “{}” is not one.",
                    item.title
                ),
            ));
        }
        self.attachments = attachments;
        Ok(())
    }

    pub fn has_conditions(&self) -> bool {
        self.items.iter().any(|item| item.only_if.is_some())
    }

    /// For the firm: whose an item is, if there are several people, and what it depends on.
    pub fn terms_of(&self, item: &Wanted) -> Vec<String> {
        let owner = item
            .person
            .and_then(|no| self.recipients().nth(no.0.into()));
        let whose = match owner {
            _ if self.people.is_empty() => None,
            Some(owner) => Some(format!("For {}", owner.display_name())),
            None => Some("Shared".to_owned()),
        };
        let condition = item.only_if.as_ref().map(|it| it.in_words(&self.items));
        whose.into_iter().chain(condition).collect()
    }

    /// Each role that has anyone in it, with their addresses.
    pub fn copies(&self) -> Vec<(&'static str, String)> {
        [("Cc", &self.cc), ("Bcc", &self.bcc)]
            .into_iter()
            .filter(|(_, set)| !set.is_empty())
            .map(|(role, set)| (role, listed(set)))
            .collect()
    }

    /// When reminders would go, if it were sent now.
    pub fn reminders(&self, now: Timestamp) -> Vec<Timestamp> {
        let dates = self
            .cadence
            .dates(self.hours.date_at(now), self.deadline, &self.hours);
        dates
            .into_iter()
            .map(|date| self.hours.opening_on(date))
            .collect()
    }
}

/// A request's own title, or else what it asks for.
pub fn heading<'a>(
    title: Option<&str>,
    mut items: impl ExactSizeIterator<Item = &'a Wanted>,
) -> String {
    match (title, items.next()) {
        (Some(title), _) => title.to_owned(),
        (None, Some(only)) if items.len() == 0 => only.title.clone(),
        (None, Some(first)) => format!("{} and {} more", first.title, items.len()),
        (None, None) => String::new(),
    }
}
