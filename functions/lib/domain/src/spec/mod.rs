//! A request before it is sent: as typed, as validated, and as it will go out.

mod document;

use std::collections::BTreeSet;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

pub(crate) use self::document::parse_documents;
pub use self::document::{DocumentForm, MAX_DOCUMENTS, Wanted};
use crate::{
    attachment::Attachment,
    brand::Brand,
    cadence::{Cadence, CadenceForm},
    client::{Client, Recipient},
    date,
    email::Address,
    hours::WorkingHours,
    ids::{AttachmentId, MemberId, TemplateId},
    invalid::{Invalid, Reason},
    language::Language,
    period, text,
    workspace::{Member, Settings},
};

const MAX_COPIES: usize = 5;

/// A request as typed. A draft stores this, so it can be saved half-written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestForm {
    pub email: String,
    pub name: String,
    pub title: String,
    pub message: String,
    pub deadline: String,
    pub documents: Vec<DocumentForm>,
    /// `None` follows the workspace.
    pub cadence: Option<CadenceForm>,
    /// Addresses, separated by commas, semicolons or line breaks.
    pub cc: String,
    pub bcc: String,
    pub attachments: Vec<AttachmentId>,
    /// Supplies whatever is left empty here.
    pub template: Option<TemplateId>,
}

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
    pub documents: Vec<Wanted>,
    pub cadence: Cadence,
    pub hours: WorkingHours,
    pub language: Language,
    /// Sets, so that the order in which they were given is no difference.
    pub cc: BTreeSet<Address>,
    pub bcc: BTreeSet<Address>,
    pub attachments: Vec<Attachment>,
}

impl RequestForm {
    /// Leaves the attachments for the caller, who can look them up.
    pub fn parse(
        &self,
        member: &Member,
        settings: &Settings,
        today: Date,
    ) -> Result<RequestSpec, Invalid> {
        let form = self.for_period(today, settings.language);
        let mut invalid = Invalid::default();
        self.check_placeholders(&mut invalid);
        let email = invalid.take("recipient.email", form.email.parse::<Address>());
        let name = invalid
            .take("recipient.name", text::line(&form.name, text::MAX_NAME))
            .flatten();
        let title = invalid
            .take("title", text::line(&form.title, text::MAX_TITLE))
            .flatten();
        let deadline = invalid.take("deadline", date::deadline(&form.deadline, today));
        let message = invalid
            .take(
                "message",
                text::paragraphs(&form.message, text::MAX_MESSAGE),
            )
            .flatten();
        let documents = parse_documents(&form.documents, &mut invalid);
        let cadence = form
            .cadence
            .as_ref()
            .map_or_else(|| Ok(settings.cadence.clone()), CadenceForm::parse);
        let cadence = invalid.take("cadence", cadence);
        let mut cc = invalid.take("cc", copies(&form.cc)).unwrap_or_default();
        let mut bcc = invalid.take("bcc", copies(&form.bcc)).unwrap_or_default();

        let (Some(email), Some(deadline), Some(cadence), true) =
            (email, deadline, cadence, invalid.is_empty())
        else {
            return Err(invalid);
        };
        // Someone named twice gets one mail, in their most open role.
        cc.remove(&email);
        bcc.retain(|address| *address != email && !cc.contains(address));
        let sender = Sender {
            member: member.id,
            firm: settings.name.clone(),
            name: member.name.clone(),
            reply_to: member.email.clone(),
            phone: settings.phone.clone(),
            brand: settings.brand.clone(),
        };
        let recipient = Recipient { email, name };
        let hours = settings.hours.clone();
        let language = settings.language;
        Ok(RequestSpec {
            sender,
            recipient,
            title,
            message,
            deadline,
            documents,
            cadence,
            hours,
            language,
            cc,
            bcc,
            attachments: Vec::new(),
        })
    }

    pub(crate) fn check_placeholders(&self, invalid: &mut Invalid) {
        invalid.take("title", period::check(&self.title));
        invalid.take("message", period::check(&self.message));
        for (position, row) in self.documents.iter().enumerate() {
            invalid.absorb(
                row.check_placeholders()
                    .map_err(|wrong| wrong.within(&format!("documents[{position}]"))),
            );
        }
    }

    /// Puts the period in place of `{last month}` and its kind.
    pub fn for_period(&self, today: Date, language: Language) -> Self {
        let mut form = self.clone();
        let rows = form
            .documents
            .iter_mut()
            .flat_map(|row| [&mut row.title, &mut row.description]);
        for words in rows.chain([&mut form.title, &mut form.message]) {
            *words = period::fill(words, today, language);
        }
        form
    }
}

impl From<&RequestSpec> for RequestForm {
    fn from(spec: &RequestSpec) -> Self {
        Self {
            email: spec.recipient.email.to_string(),
            name: spec.recipient.name.clone().unwrap_or_default(),
            title: spec.title.clone().unwrap_or_default(),
            message: spec.message.clone().unwrap_or_default(),
            deadline: spec.deadline.to_string(),
            documents: spec.documents.iter().map(Into::into).collect(),
            cadence: Some((&spec.cadence).into()),
            cc: listed(&spec.cc),
            bcc: listed(&spec.bcc),
            attachments: spec
                .attachments
                .iter()
                .map(|attachment| attachment.id)
                .collect(),
            template: None,
        }
    }
}

impl RequestSpec {
    /// Takes on a known client's name, language and clock.
    pub fn suit(&mut self, client: &Client) {
        self.recipient.name = self
            .recipient
            .name
            .take()
            .or_else(|| client.recipient.name.clone());
        self.language = client.language.unwrap_or(self.language);
        if let Some(zone) = &client.zone {
            self.hours = self.hours.in_zone(zone.clone());
        }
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

pub(crate) fn listed(addresses: &BTreeSet<Address>) -> String {
    addresses
        .iter()
        .map(Address::as_str)
        .collect::<Vec<_>>()
        .join(", ")
}

fn copies(typed: &str) -> Result<BTreeSet<Address>, Reason> {
    let mut addresses = BTreeSet::new();
    for group in typed.split([';', '\n']) {
        let mut parts = group
            .split(',')
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .peekable();
        while let Some(part) = parts.next() {
            // Outlook writes "Smith, Jo <jo@example.com>", where the comma is part of a name.
            let has_domain = part
                .split('.')
                .skip(1)
                .any(|rest| rest.starts_with(char::is_lowercase));
            let is_surname = !part.contains(['@', '<']) && !has_domain;
            if is_surname
                && parts
                    .peek()
                    .is_some_and(|next| next.contains('<') && !next.starts_with('<'))
            {
                continue;
            }
            addresses.insert(
                part.parse::<Address>()
                    .map_err(|why| format!("“{part:.60}” is not an address. {why}"))?,
            );
        }
    }
    if addresses.len() <= MAX_COPIES {
        Ok(addresses)
    } else {
        Err(format!("Name at most {MAX_COPIES} addresses."))
    }
}

/// A request's own title, or else what it asks for.
pub fn heading<'a>(
    title: Option<&str>,
    mut documents: impl ExactSizeIterator<Item = &'a Wanted>,
) -> String {
    match (title, documents.next()) {
        (Some(title), _) => title.to_owned(),
        (None, Some(only)) if documents.len() == 0 => only.title.clone(),
        (None, Some(first)) => format!("{} and {} more", first.title, documents.len()),
        (None, None) => String::new(),
    }
}
