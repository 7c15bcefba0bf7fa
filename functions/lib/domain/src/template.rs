//! A request's reusable part: what is asked, in which words, on which cadence.

use serde::{Deserialize, Serialize};

use crate::{
    cadence::{Cadence, CadenceForm},
    ids::{AttachmentId, TemplateId},
    invalid::Invalid,
    spec::{self, DocumentForm, RequestForm, Wanted},
    text,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template {
    pub id: TemplateId,
    pub name: String,
    pub title: Option<String>,
    pub message: Option<String>,
    pub documents: Vec<Wanted>,
    /// `None` follows the workspace.
    pub cadence: Option<Cadence>,
    #[serde(default)]
    pub attachments: Vec<AttachmentId>,
}

impl Template {
    /// A template is written on the same form as a request, whose client and deadline it ignores.
    pub fn parse(id: TemplateId, name: &str, form: &RequestForm) -> Result<Self, Invalid> {
        let mut invalid = Invalid::default();
        form.check_placeholders(&mut invalid);
        let name = invalid.take(
            "name",
            text::required(text::line(name, text::MAX_NAME), "Name the template."),
        );
        let title = invalid
            .take("title", text::line(&form.title, text::MAX_TITLE))
            .flatten();
        let message = invalid
            .take(
                "message",
                text::paragraphs(&form.message, text::MAX_MESSAGE),
            )
            .flatten();
        let documents = spec::parse_documents(&form.documents, &mut invalid);
        let cadence = invalid
            .take(
                "cadence",
                form.cadence.as_ref().map(CadenceForm::parse).transpose(),
            )
            .flatten();
        match name {
            Some(name) if invalid.is_empty() => Ok(Self {
                id,
                name,
                title,
                message,
                documents,
                cadence,
                attachments: form.attachments.clone(),
            }),
            _ => Err(invalid),
        }
    }

    /// Supplies whatever the form leaves empty.
    pub fn fill(&self, form: RequestForm) -> RequestForm {
        let or = |typed: String, own: &Option<String>| {
            if typed.trim().is_empty() {
                own.clone().unwrap_or_default()
            } else {
                typed
            }
        };
        let has_documents = form.documents.iter().any(|row| !row.is_blank());
        RequestForm {
            title: or(form.title, &self.title),
            message: or(form.message, &self.message),
            documents: if has_documents {
                form.documents
            } else {
                self.documents.iter().map(DocumentForm::from).collect()
            },
            cadence: form
                .cadence
                .or_else(|| self.cadence.as_ref().map(Into::into)),
            attachments: if form.attachments.is_empty() {
                self.attachments.clone()
            } else {
                form.attachments
            },
            ..form
        }
    }

    /// Adds its documents to those that are typed, and supplies whatever else the form leaves empty.
    pub fn add_to(&self, typed: RequestForm) -> RequestForm {
        let mut form = self.fill(RequestForm {
            documents: Vec::new(),
            attachments: Vec::new(),
            ..typed.clone()
        });
        form.documents.retain(|row| {
            typed
                .documents
                .iter()
                .all(|own| !own.title.trim().eq_ignore_ascii_case(&row.title))
        });
        form.documents.splice(..0, typed.documents);
        form.attachments
            .retain(|id| !typed.attachments.contains(id));
        form.attachments.splice(..0, typed.attachments);
        form
    }

    /// Takes back what [`Template::add_to`] put in, where it has not been changed since.
    pub fn take_from(&self, mut form: RequestForm) -> RequestForm {
        let own = self.fill(RequestForm::default());
        let is_same = |typed: &str, own: &str| typed.lines().eq(own.lines());
        for (typed, own) in [
            (&mut form.title, &own.title),
            (&mut form.message, &own.message),
        ] {
            if is_same(typed, own) {
                typed.clear();
            }
        }
        let is_own = |row: &DocumentForm| {
            own.documents.iter().any(|it| {
                it.title == row.title
                    && it.required == row.required
                    && it.covers == row.covers
                    && is_same(&row.description, &it.description)
            })
        };
        form.documents.retain(|row| !is_own(row));
        form.attachments.retain(|id| !own.attachments.contains(id));
        form.cadence
            .take_if(|typed| Some(&*typed) == own.cadence.as_ref());
        form
    }

    /// Whether a form adds nothing of its own to this template but a client and a deadline.
    pub fn is_followed_by(&self, form: &RequestForm) -> bool {
        let bare = RequestForm {
            email: form.email.clone(),
            name: form.name.clone(),
            deadline: form.deadline.clone(),
            ..Default::default()
        };
        self.fill(RequestForm {
            template: None,
            ..form.clone()
        }) == self.fill(bare)
    }
}
