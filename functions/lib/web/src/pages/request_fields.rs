//! The part of a form that requests and templates share: people, items, message, reminders and attachments.

use axum::extract::FromRequest;
use serde::Deserialize;
use sheaf_app::{Error, auth::SignedIn};
use sheaf_domain::{
    attachment::Attachment,
    cadence::CadenceForm,
    date,
    ids::{AttachmentId, PersonNo, RequestId, TemplateId},
    invalid::Invalid,
    spec::{ItemForm, MAX_PEOPLE, PersonForm, RequestForm, person_path},
    text,
};
use uuid::Uuid;

use super::{
    clash::Fields,
    item_rows::{ItemRow, PostedRows},
};
use crate::{
    Web,
    extract::{RawBody, form_from},
    problem::{Answer, Problem},
};

const ROWS_TO_START: usize = 2;

/// As it is shown.
pub struct RequestFields {
    pub form: RequestForm,
    pub rows: Vec<ItemRow>,
    pub cadence: CadenceForm,
    pub attachments: Vec<Attachment>,
    pub invalid: Invalid,
}

impl RequestFields {
    pub async fn new(
        web: &Web,
        who: &SignedIn,
        mut form: RequestForm,
        invalid: Invalid,
    ) -> Result<Self, Error> {
        let section = form
            .items
            .last()
            .map(|last| last.section.clone())
            .unwrap_or_default();
        let blank = ItemForm {
            section,
            ..ItemForm::titled("")
        };
        form.items
            .resize(form.items.len().max(ROWS_TO_START), blank);
        // A date field shows nothing but this one spelling.
        form.deadline = date::parse(&form.deadline).map_or(form.deadline, |date| date.to_string());
        let cadence = form
            .cadence
            .clone()
            .unwrap_or_else(|| (&who.workspace().settings.cadence).into());
        Ok(Self {
            attachments: web.app.attachments_named(who, &form.attachments).await?,
            rows: ItemRow::each_of(&form, &invalid),
            form,
            cadence,
            invalid,
        })
    }

    /// What is wrong with a field of the person in that place.
    pub fn about_person(&self, position: &usize, field: &str) -> Option<&str> {
        self.invalid
            .about(&format!("{}.{field}", person_path(*position)))
    }
}

/// A template's wording, or that of an earlier request without its people and deadline.
pub async fn starting_form(
    web: &Web,
    who: &SignedIn,
    template: Option<TemplateId>,
    copy: Option<RequestId>,
) -> Result<RequestForm, Error> {
    Ok(match (template, copy) {
        (Some(id), _) => web
            .app
            .template(who, id)
            .await?
            .fill(RequestForm::default()),
        (None, Some(id)) => {
            let spec = web.app.request(who, id).await?.spec();
            let copied = RequestForm::of(&spec, spec.language);
            let place = |person: &PersonForm| PersonForm {
                role: person.role.clone(),
                ..PersonForm::default()
            };
            RequestForm {
                people: copied.people.iter().map(place).collect(),
                role: copied.role,
                title: copied.title,
                message: copied.message,
                items: copied.items,
                cadence: copied.cadence,
                attachments: copied.attachments,
                ..RequestForm::default()
            }
        }
        (None, None) => RequestForm::default(),
    })
}

pub fn fields_of(form: &RequestForm) -> Fields {
    let document = |row: &ItemForm| {
        let need = if row.required { "" } else { " (optional)" };
        let joint = if row.description.is_empty() { "" } else { ": " };
        let covers = if row.covers.is_empty() {
            String::new()
        } else {
            format!(" ({})", row.covers)
        };
        let terms = [
            row.question.as_ref().map(|it| {
                format!(
                    "{} {}",
                    it.kind.replace('_', " or "),
                    it.choices.join(" / ")
                )
            }),
            row.person
                .map(|no| format!("person {}", no.0.saturating_add(1))),
            row.only_if
                .as_ref()
                .map(|it| format!("only after “{}”", it.is)),
            Some(row.section.clone()).filter(|section| !section.is_empty()),
        ];
        let terms: String = terms
            .iter()
            .flatten()
            .map(|term| format!(" ({})", term.trim()))
            .collect();
        format!(
            "{}{need}{covers}{terms}{joint}{}",
            row.title, row.description
        )
    };
    let person = |it: &PersonForm| {
        text::single_spaced(&format!(
            "{} {} {} {}",
            it.role, it.name, it.email, it.language
        ))
    };
    let reminders = |typed: &CadenceForm| {
        typed
            .parse()
            .map_or_else(|_| typed.after_sending.clone(), |days| days.in_words())
    };
    vec![
        ("Name", form.name.clone()),
        ("Email address", form.email.clone()),
        ("Language", form.language.clone()),
        ("Role", form.role.clone()),
        (
            "Other people",
            form.people
                .iter()
                .map(person)
                .collect::<Vec<_>>()
                .join(" · "),
        ),
        ("Cc", form.cc.replace('\n', ", ")),
        ("Bcc", form.bcc.replace('\n', ", ")),
        (
            "Documents",
            form.items
                .iter()
                .map(document)
                .collect::<Vec<_>>()
                .join(" · "),
        ),
        ("Title", form.title.clone()),
        ("Deadline", form.deadline.clone()),
        ("Message", form.message.replace("\r\n", "\n")),
        (
            "Reminders",
            form.cadence
                .as_ref()
                .map_or_else(|| "As the firm's".to_owned(), reminders),
        ),
        ("Attachments", text::count(form.attachments.len(), "file")),
    ]
}

/// As it is posted.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PostedRequest {
    /// Of the draft or template, once it has one.
    pub id: Option<Uuid>,
    /// Of that record, when the form was filled from it.
    pub version: Option<String>,
    /// Names the page, while it has no record.
    pub once: Option<String>,
    /// The template that is chosen, and the one that was last put into the form.
    pub template: Option<TemplateId>,
    pub applied: Option<TemplateId>,
    pub then: String,
    pub name: String,
    email: String,
    cc: String,
    bcc: String,
    title: String,
    message: String,
    deadline: String,
    after_sending: String,
    before_deadline: String,
    language: String,
    role: String,
    person_name: Vec<String>,
    person_email: Vec<String>,
    person_language: Vec<String>,
    person_role: Vec<String>,
    is_from_starter: bool,
    attachment: Vec<AttachmentId>,
    /// Read from the same body. A form's lists cannot be flattened into another struct.
    #[serde(skip)]
    rows: PostedRows,
}

impl<S: Send + Sync> FromRequest<S> for PostedRequest {
    type Rejection = Problem;

    async fn from_request(request: axum::extract::Request, state: &S) -> Answer<Self> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        Ok(Self {
            rows: form_from(&bytes)?,
            ..form_from(&bytes)?
        })
    }
}

impl PostedRequest {
    pub fn form(&self, who: &SignedIn) -> RequestForm {
        let typed = self.clone();
        let person = |(at, role): (usize, &String)| {
            let cell = |column: &[String]| column.get(at).cloned().unwrap_or_default();
            PersonForm {
                email: cell(&self.person_email),
                name: cell(&self.person_name),
                language: cell(&self.person_language),
                role: role.clone(),
            }
        };
        let people: Vec<_> = self.person_role.iter().enumerate().map(person).collect();
        let others = PersonNo::all().skip(1).zip(&people).take(MAX_PEOPLE);
        let others = others.filter(|(_, person)| !person.is_nobody() || !person.role.is_empty());
        let everyone: Vec<_> = [PersonNo::FIRST]
            .into_iter()
            .chain(others.map(|(no, _)| no))
            .collect();
        let cadence = CadenceForm {
            after_sending: typed.after_sending,
            before_deadline: typed.before_deadline,
        };
        RequestForm {
            email: typed.email,
            name: typed.name,
            cc: typed.cc,
            bcc: typed.bcc,
            title: typed.title,
            message: typed.message,
            deadline: typed.deadline,
            items: typed.rows.items(&everyone),
            language: typed.language,
            role: typed.role,
            people,
            is_from_starter: typed.is_from_starter,
            cadence: Some(cadence)
                .filter(|days| days.parse().as_ref() != Ok(&who.workspace().settings.cadence)),
            attachments: typed.attachment,
            template: None,
        }
    }
}
