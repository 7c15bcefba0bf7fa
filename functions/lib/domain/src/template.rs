//! A request's reusable part: what is asked, in which words, on which cadence.

use serde::{Deserialize, Serialize};

use crate::{
    cadence::{Cadence, CadenceForm},
    ids::{AttachmentId, TemplateId},
    invalid::{InField, Invalid},
    spec::{self, ItemForm, MAX_PEOPLE, PersonForm, RequestForm, Wanted},
    starter, text,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template {
    pub id: TemplateId,
    pub name: String,
    pub title: Option<String>,
    pub message: Option<String>,
    #[serde(rename = "documents")]
    pub items: Vec<Wanted>,
    /// `None` follows the workspace.
    pub cadence: Option<Cadence>,
    #[serde(default)]
    pub attachments: Vec<AttachmentId>,
    /// What each person is called, from the recipient on. A template for one person needs none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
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
        let items = spec::parse_items(&form.items, form.people.len() + 1, &mut invalid);
        let roles = invalid.absorb(parse_roles(form)).unwrap_or_default();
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
                items,
                cadence,
                roles,
                attachments: form.attachments.clone(),
            }),
            _ => Err(invalid),
        }
    }

    pub fn attachments_and_forms(&self) -> Vec<AttachmentId> {
        let forms = self.items.iter().filter_map(|item| item.to_sign);
        self.attachments.iter().copied().chain(forms).collect()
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
        let has_items = form.items.iter().any(|row| !row.is_blank());
        let form = if has_items {
            form
        } else {
            self.with_roles(form)
        };
        RequestForm {
            is_from_starter: form.is_from_starter || starter::is_starter(self.id),
            title: or(form.title, &self.title),
            message: or(form.message, &self.message),
            items: if has_items {
                form.items
            } else {
                self.items.iter().map(ItemForm::from).collect()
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

    /// Adds its items to those that are typed, and supplies whatever else the form leaves empty.
    pub fn add_to(&self, typed: RequestForm) -> RequestForm {
        let mut form = self.fill(RequestForm {
            items: Vec::new(),
            attachments: Vec::new(),
            ..typed.clone()
        });
        let is_typed = |row: &ItemForm| {
            typed.items.iter().any(|own| {
                own.title.trim().eq_ignore_ascii_case(&row.title)
                    && own.person.unwrap_or_default() == row.person.unwrap_or_default()
                    && own.question == row.question
            })
        };
        form.items.retain(|row| !is_typed(row));
        form.items.splice(..0, typed.items);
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
        let is_own = |row: &ItemForm| {
            own.items.iter().any(|it| {
                it.title == row.title
                    && it.required == row.required
                    && it.covers == row.covers
                    && it.only_if == row.only_if
                    && is_same(&row.description, &it.description)
            })
        };
        form.items.retain(|row| !is_own(row));
        let is_needed = |position: usize| {
            let mut owners = form.items.iter().filter_map(|row| row.person);
            owners.any(|no| usize::from(no.0) == position)
        };
        while form.people.last().is_some_and(PersonForm::is_nobody) && !is_needed(form.people.len())
        {
            form.people.pop();
        }
        let roles = form.people.iter_mut().map(|person| &mut person.role);
        for role in roles
            .chain([&mut form.role])
            .filter(|role| self.roles.contains(role))
        {
            role.clear();
        }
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

    /// Gives the form a row for each role, and each row that has no role its own.
    fn with_roles(&self, mut form: RequestForm) -> RequestForm {
        let others = form.people.len().max(self.roles.len().saturating_sub(1));
        form.people.resize(others, PersonForm::default());
        let others = form.people.iter_mut().map(|person| &mut person.role);
        for (typed, own) in [&mut form.role].into_iter().chain(others).zip(&self.roles) {
            if typed.trim().is_empty() {
                typed.clone_from(own);
            }
        }
        form
    }
}

/// With several people each needs one, or a request could not leave them out.
fn parse_roles(form: &RequestForm) -> Result<Vec<String>, Invalid> {
    if form.people.len() >= MAX_PEOPLE {
        return Err(Invalid::field(
            "roles",
            format!("Name at most {MAX_PEOPLE} roles."),
        ));
    }
    let mut roles = Vec::new();
    for (number, person) in (1..).zip(form.everyone()) {
        let role = person.parse_role().in_field("roles")?;
        let unnamed = (!form.people.is_empty()).then(|| format!("Person {number}"));
        roles.extend(role.or(unnamed));
    }
    Ok(roles)
}
