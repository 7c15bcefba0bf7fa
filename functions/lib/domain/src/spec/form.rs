//! A request as it is typed, and the rules that make a spec of it.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{
    ItemForm, KnownClients, MAX_PEOPLE, PersonForm, PersonSpec, RequestSpec, Sender, Wanted,
    copies, item_paths, listed, parse_items, person_path,
};
use crate::{
    cadence::CadenceForm,
    date,
    ids::{AttachmentId, PersonNo, TemplateId},
    invalid::Invalid,
    language::Language,
    period, starter, text,
    workspace::{Member, Settings},
};

/// Each is a mail and a job, and one commit has room for only so many.
const MAX_MAILS_AT_ONCE: usize = 11;

/// A request as typed. A draft stores this, so it can be saved half-written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestForm {
    pub email: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub language: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub role: String,
    /// Those after the recipient.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<PersonForm>,
    pub title: String,
    pub message: String,
    pub deadline: String,
    #[serde(rename = "documents")]
    pub items: Vec<ItemForm>,
    /// `None` follows the workspace.
    pub cadence: Option<CadenceForm>,
    /// Addresses, separated by commas, semicolons or line breaks.
    pub cc: String,
    pub bcc: String,
    pub attachments: Vec<AttachmentId>,
    /// Supplies whatever is left empty here.
    pub template: Option<TemplateId>,
    /// Whatever is still in a starter's words then goes in its reader's language.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_from_starter: bool,
}

impl RequestForm {
    /// The recipient, and then the others.
    pub fn everyone(&self) -> Vec<PersonForm> {
        let first = PersonForm {
            email: self.email.clone(),
            name: self.name.clone(),
            language: self.language.clone(),
            role: self.role.clone(),
        };
        [first].into_iter().chain(self.people.clone()).collect()
    }

    /// Leaves the attachments for the caller, who can look them up.
    pub fn parse(
        &self,
        member: &Member,
        settings: &Settings,
        known: KnownClients,
        today: Date,
    ) -> Result<RequestSpec, Invalid> {
        let mut invalid = Invalid::default();
        let places = self.parse_people(settings, known, &mut invalid)?;
        self.check_placeholders(&mut invalid);
        let form = self
            .in_languages_of(&places, today)
            .for_period(today, settings.language);
        let title = invalid.take("title", text::line(&form.title, text::MAX_TITLE));
        let deadline = invalid.take("deadline", date::deadline(&form.deadline, today));
        let message = invalid.take(
            "message",
            text::paragraphs(&form.message, text::MAX_MESSAGE),
        );
        let items = parse_items(&form.items, places.len(), &mut invalid);
        let cadence = form
            .cadence
            .as_ref()
            .map_or_else(|| Ok(settings.cadence.clone()), CadenceForm::parse);
        let cadence = invalid.take("cadence", cadence);
        let mut cc = invalid
            .take("cc", copies::parse(&form.cc))
            .unwrap_or_default();
        let mut bcc = invalid
            .take("bcc", copies::parse(&form.bcc))
            .unwrap_or_default();

        let mut people: Vec<_> = places.iter().flatten().cloned().collect();
        // Someone named twice gets one mail, in their most open role.
        for person in &people {
            cc.remove(&person.recipient.email);
            bcc.remove(&person.recipient.email);
        }
        bcc.retain(|address| !cc.contains(address));
        if people.len() + cc.len() + bcc.len() > MAX_MAILS_AT_ONCE {
            let why = format!(
                "A request goes to at most {MAX_MAILS_AT_ONCE} addresses, with its copies."
            );
            invalid.add("cc", why);
        }
        let (Some(deadline), Some(cadence), true) = (deadline, cadence, invalid.is_empty()) else {
            return Err(invalid);
        };
        let items = Self::share_out(items, &places)?;
        let first = people.remove(0);
        Ok(RequestSpec {
            sender: Sender::of(member, settings),
            recipient: first.recipient,
            title: title.flatten(),
            message: message.flatten(),
            deadline,
            items,
            cadence,
            hours: first.hours,
            language: first.language,
            cc,
            bcc,
            attachments: Vec::new(),
            role: first.role,
            people,
        })
    }

    /// Naming a form to sign attaches it.
    pub fn attachments_and_forms(&self) -> Vec<AttachmentId> {
        let forms = self.items.iter().filter_map(|row| row.to_sign);
        self.attachments.iter().copied().chain(forms).collect()
    }

    /// The roles that nobody was named for. Their items are left out.
    pub fn unfilled_roles(&self) -> Vec<String> {
        let is_asked = |no| self.items.iter().any(|row| row.person == Some(no));
        let others = PersonNo::all().skip(1).zip(&self.people);
        others
            .filter(|&(no, person)| person.is_nobody() && is_asked(no))
            .map(|(_, person)| person.role.clone())
            .collect()
    }

    pub(crate) fn check_placeholders(&self, invalid: &mut Invalid) {
        invalid.take("title", period::check(&self.title));
        invalid.take("message", period::check(&self.message));
        for (path, row) in item_paths(&self.items).iter().zip(&self.items) {
            invalid.absorb(row.check_placeholders().map_err(|wrong| wrong.within(path)));
        }
    }

    /// Puts the period in place of `{last month}` and its kind.
    fn for_period(mut self, today: Date, language: Language) -> Self {
        let rows = self.items.iter_mut().flat_map(ItemForm::texts);
        for words in rows.chain([&mut self.title, &mut self.message]) {
            *words = period::fill(words, today, language);
        }
        self
    }

    /// It is kept in the recipient's language, and translated for each reader. Choices and periods cannot be, so
    /// those of a person's own items go in theirs.
    fn in_languages_of(&self, places: &[Option<PersonSpec>], today: Date) -> Self {
        let mut form = self.clone();
        let translate = |words: &mut String, reader: Option<PersonNo>| {
            let reader = places.get(usize::from(reader.unwrap_or_default().0));
            if let (true, Some(Some(reader))) = (self.is_from_starter, reader)
                && let Some(translated) = starter::translate(words, reader.language)
            {
                *words = period::fill(translated, today, reader.language);
            }
        };
        for row in &mut form.items {
            let owner = row.person;
            for words in [&mut row.title, &mut row.description, &mut row.section] {
                let reader = if words.contains('{') { owner } else { None };
                translate(words, reader);
            }
            let choices = row.question.iter_mut().flat_map(|it| &mut it.choices);
            let conditions = row.only_if.iter_mut().map(|it| &mut it.is);
            choices
                .chain(conditions)
                .for_each(|words| translate(words, owner));
        }
        translate(&mut form.title, None);
        translate(&mut form.message, None);
        form
    }

    /// One place for each row, which is empty where the row is wrong or names nobody.
    fn parse_people(
        &self,
        settings: &Settings,
        known: KnownClients,
        invalid: &mut Invalid,
    ) -> Result<Vec<Option<PersonSpec>>, Invalid> {
        if self.people.len() >= MAX_PEOPLE {
            let why = format!("A request goes to at most {MAX_PEOPLE} people.");
            return Err(Invalid::field("people", why));
        }
        let mut places: Vec<Option<PersonSpec>> = Vec::new();
        for (no, row) in PersonNo::all().zip(self.everyone()) {
            let path = person_path(places.len());
            let has_items = self
                .items
                .iter()
                .any(|it| it.person == Some(no) && !it.is_blank());
            // A template's role may go unfilled. Items that were typed for someone must not vanish with them.
            let may_be_empty = !no.is_first() && (!has_items || !row.role.trim().is_empty());
            let person = if row.is_nobody() && may_be_empty {
                None
            } else {
                invalid.absorb(
                    row.parse(settings, known)
                        .map_err(|wrong| wrong.within(&path)),
                )
            };
            if let Some(person) = &person
                && places
                    .iter()
                    .flatten()
                    .any(|earlier| person.clashes_with(earlier))
            {
                let why = "This address is on the request already. If two people share it, give each their name.";
                invalid.add(&format!("{path}.email"), why);
            }
            places.push(person);
        }
        Ok(places)
    }

    /// Leaves out the items of empty places, and numbers the people who are left.
    fn share_out(
        mut items: Vec<Wanted>,
        places: &[Option<PersonSpec>],
    ) -> Result<Vec<Wanted>, Invalid> {
        let taken: Vec<_> = PersonNo::all()
            .zip(places)
            .filter_map(|(no, place)| place.as_ref().map(|_| no))
            .collect();
        let is_asked = |no| items.iter().any(|it| it.is_for(no) && it.only_if.is_none());
        if let Some(idle) = taken.iter().find(|&&no| !is_asked(no)) {
            let field = format!("{}.email", person_path(idle.0.into()));
            let why =
                "Nothing is asked of this person to begin with. Give them an item, or share one.";
            return Err(Invalid::field(&field, why));
        }
        items.retain(|item| item.person.is_none_or(|no| taken.contains(&no)));
        for item in &mut items {
            let mut renumbered = PersonNo::all().zip(&taken);
            item.person = renumbered
                .find(|&(_, &old)| Some(old) == item.person)
                .map(|(new, _)| new);
        }
        Ok(items)
    }

    /// The form that would give this spec. It names each language but the firm's `usual` one.
    pub fn of(spec: &RequestSpec, usual: Language) -> Self {
        let person = |person: PersonSpec| {
            let language = Some(person.language).filter(|&own| own != usual);
            PersonForm {
                language: language.map(Language::code).unwrap_or_default().to_owned(),
                ..person.into()
            }
        };
        let mut people: Vec<_> = spec.everyone().into_iter().map(person).collect();
        let first = people.remove(0);
        Self {
            email: first.email,
            name: first.name,
            language: first.language,
            role: first.role,
            people,
            title: spec.title.clone().unwrap_or_default(),
            message: spec.message.clone().unwrap_or_default(),
            deadline: spec.deadline.to_string(),
            items: spec.items.iter().map(Into::into).collect(),
            cadence: Some((&spec.cadence).into()),
            cc: listed(&spec.cc),
            bcc: listed(&spec.bcc),
            attachments: spec
                .attachments
                .iter()
                .map(|it| it.id)
                .filter(|&id| spec.items.iter().all(|it| it.to_sign != Some(id)))
                .collect(),
            template: None,
            is_from_starter: spec
                .title
                .iter()
                .any(|it| starter::translate(it, usual).is_some()),
        }
    }
}
