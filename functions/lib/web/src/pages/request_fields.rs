//! The part of a form that requests and templates share: documents, message, reminders and attachments.

use serde::Deserialize;
use sheaf_app::{Error, auth::SignedIn};
use sheaf_domain::{
    attachment::Attachment,
    cadence::CadenceForm,
    date,
    ids::{AttachmentId, RequestId, TemplateId},
    invalid::Invalid,
    spec::{DocumentForm, RequestForm},
    text,
};
use uuid::Uuid;

use super::clash::Fields;
use crate::Web;

const ROWS_TO_START: usize = 2;

/// As it is shown.
pub struct RequestFields {
    pub form: RequestForm,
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
        let blank = DocumentForm::titled("");
        form.documents
            .resize(form.documents.len().max(ROWS_TO_START), blank);
        // A date field shows nothing but this one spelling.
        form.deadline = date::parse(&form.deadline).map_or(form.deadline, |date| date.to_string());
        let cadence = form
            .cadence
            .clone()
            .unwrap_or_else(|| (&who.workspace().settings.cadence).into());
        Ok(Self {
            attachments: web.app.attachments_named(who, &form.attachments).await?,
            form,
            cadence,
            invalid,
        })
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
            let RequestForm {
                title,
                message,
                documents,
                cadence,
                attachments,
                ..
            } = (&web.app.request(who, id).await?.spec()).into();
            RequestForm {
                title,
                message,
                documents,
                cadence,
                attachments,
                ..RequestForm::default()
            }
        }
        (None, None) => RequestForm::default(),
    })
}

pub fn fields_of(form: &RequestForm) -> Fields {
    let document = |row: &DocumentForm| {
        let need = if row.required { "" } else { " (optional)" };
        let joint = if row.description.is_empty() { "" } else { ": " };
        let covers = if row.covers.is_empty() {
            String::new()
        } else {
            format!(" ({})", row.covers)
        };
        format!("{}{need}{covers}{joint}{}", row.title, row.description)
    };
    let reminders = |typed: &CadenceForm| {
        typed
            .parse()
            .map_or_else(|_| typed.after_sending.clone(), |days| days.in_words())
    };
    vec![
        ("Name", form.name.clone()),
        ("Email address", form.email.clone()),
        ("Cc", form.cc.replace('\n', ", ")),
        ("Bcc", form.bcc.replace('\n', ", ")),
        (
            "Documents",
            form.documents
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
    document_title: Vec<String>,
    document_description: Vec<String>,
    document_need: Vec<String>,
    document_covers: Vec<String>,
    attachment: Vec<AttachmentId>,
}

impl PostedRequest {
    pub fn form(&self, who: &SignedIn) -> RequestForm {
        let typed = self.clone();
        let rows = typed
            .document_title
            .into_iter()
            .zip(typed.document_description)
            .zip(typed.document_need)
            .zip(
                typed
                    .document_covers
                    .into_iter()
                    .chain(std::iter::repeat(String::new())),
            );
        let rows = rows.map(|(((title, description), need), covers)| DocumentForm {
            covers,
            title,
            description,
            required: need != "optional",
        });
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
            documents: rows.filter(|row| !row.is_blank()).collect(),
            cadence: Some(cadence)
                .filter(|days| days.parse().as_ref() != Ok(&who.workspace().settings.cadence)),
            attachments: typed.attachment,
            template: None,
        }
    }
}
