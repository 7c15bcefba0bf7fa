//! A request as JSON. Fields are read loosely here, so that the rules can name every problem at once.

use serde::{Deserialize, Serialize};
use sheaf_domain::{
    cadence::{Cadence, CadenceForm},
    spec::{ItemForm, PersonForm, RequestForm},
};
use utoipa::ToSchema;
use uuid::Uuid;

use super::new_item::{NewDocument, NewQuestion, split};

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct NewRequest {
    #[serde(default)]
    pub recipient: NewRecipient,
    /// Up to five more, each with a link of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<NewRecipient>,
    pub title: Option<String>,
    pub message: Option<String>,
    /// A calendar date like 2027-03-31, from today to five years on. A draft keeps whatever was typed.
    #[serde(default)]
    pub deadline: String,
    /// One to 100, with the questions. Needed unless a template supplies them.
    #[serde(default)]
    pub documents: Vec<NewDocument>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<NewQuestion>,
    /// When reminders go. The template's or the workspace's, if left out.
    pub cadence: Option<NewCadence>,
    /// Up to five addresses that get a copy, with no link and no reminders. The client is told of them.
    #[serde(default)]
    pub cc: Vec<String>,
    /// The same, without telling the client.
    #[serde(default)]
    pub bcc: Vec<String>,
    /// Files that the client can download through their link.
    #[serde(default)]
    pub attachment_ids: Vec<Uuid>,
    /// Supplies whatever is left out here.
    pub template_id: Option<Uuid>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct NewRecipient {
    #[serde(default)]
    pub email: String,
    pub name: Option<String>,
    /// `en`, `fr`, `de` or `es`, if not the client's usual one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

impl From<NewRecipient> for PersonForm {
    fn from(new: NewRecipient) -> Self {
        Self {
            email: new.email,
            name: new.name.unwrap_or_default(),
            language: new.language.unwrap_or_default(),
            role: String::new(),
        }
    }
}

/// The days after sending on which reminders go, or those and days before the deadline.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(
    untagged,
    expecting = "expected a list of days, or {after_sending, before_deadline}"
)]
pub enum NewCadence {
    AfterSending(Vec<u16>),
    Both(CadenceDays),
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, try_from = "GivenDays")]
#[schema(min_properties = 1)]
pub struct CadenceDays {
    /// Days, such as [2, 5, 10]. An empty list means none.
    #[serde(default)]
    after_sending: Vec<u16>,
    #[serde(default)]
    before_deadline: Vec<u16>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GivenDays {
    after_sending: Option<Vec<u16>>,
    before_deadline: Option<Vec<u16>>,
}

/// `{}` could mean the usual reminders as well as none.
impl TryFrom<GivenDays> for CadenceDays {
    type Error = &'static str;

    fn try_from(given: GivenDays) -> Result<Self, Self::Error> {
        if given.after_sending.is_none() && given.before_deadline.is_none() {
            return Err("expected after_sending or before_deadline");
        }
        Ok(Self {
            after_sending: given.after_sending.unwrap_or_default(),
            before_deadline: given.before_deadline.unwrap_or_default(),
        })
    }
}

impl From<&Cadence> for CadenceDays {
    fn from(cadence: &Cadence) -> Self {
        Self {
            after_sending: cadence.after_sending(),
            before_deadline: cadence.before_deadline(),
        }
    }
}

impl From<NewCadence> for CadenceForm {
    fn from(cadence: NewCadence) -> Self {
        match cadence {
            NewCadence::AfterSending(days) => Self::of(&days, &[]),
            NewCadence::Both(days) => Self::of(&days.after_sending, &days.before_deadline),
        }
    }
}

impl From<NewRequest> for RequestForm {
    fn from(new: NewRequest) -> Self {
        // They come first, since they decide which documents are wanted.
        let questions = new.questions.into_iter().map(ItemForm::from);
        Self {
            email: new.recipient.email,
            name: new.recipient.name.unwrap_or_default(),
            language: new.recipient.language.unwrap_or_default(),
            people: new.people.into_iter().map(Into::into).collect(),
            title: new.title.unwrap_or_default(),
            message: new.message.unwrap_or_default(),
            deadline: new.deadline,
            items: questions
                .chain(new.documents.into_iter().map(Into::into))
                .collect(),
            cadence: new.cadence.map(Into::into),
            cc: new.cc.join("\n"),
            bcc: new.bcc.join("\n"),
            attachments: new.attachment_ids.into_iter().map(Into::into).collect(),
            template: new.template_id.map(Into::into),
            ..Self::default()
        }
    }
}

impl From<RequestForm> for NewRequest {
    fn from(form: RequestForm) -> Self {
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        let person = |row: PersonForm| NewRecipient {
            email: row.email,
            name: given(row.name),
            language: given(row.language),
        };
        let mut people: Vec<_> = form.everyone().into_iter().map(person).collect();
        let (documents, questions) = split(form.items);
        Self {
            recipient: people.remove(0),
            people,
            title: given(form.title),
            message: given(form.message),
            deadline: form.deadline,
            cc: form.cc.lines().map(str::to_owned).collect(),
            bcc: form.bcc.lines().map(str::to_owned).collect(),
            attachment_ids: form.attachments.iter().map(|id| id.0).collect(),
            template_id: form.template.map(|id| id.0),
            documents,
            questions,
            cadence: form
                .cadence
                .and_then(|typed| typed.parse().ok())
                .map(|days| NewCadence::Both((&days).into())),
        }
    }
}
