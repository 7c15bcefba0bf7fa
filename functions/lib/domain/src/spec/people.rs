//! Whom a request goes to: as typed, and as validated.

use serde::{Deserialize, Serialize};

use crate::{
    client::{Client, Recipient},
    hours::WorkingHours,
    invalid::{Invalid, Reason},
    language::Language,
    text,
    workspace::Settings,
};

pub const MAX_PEOPLE: usize = 6;
const MAX_ROLE: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PersonForm {
    pub email: String,
    pub name: String,
    /// Empty follows the client's record, or else the workspace.
    pub language: String,
    /// What a template calls them, such as "Partner".
    pub role: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PersonSpec {
    pub recipient: Recipient,
    pub role: Option<String>,
    pub language: Language,
    pub hours: WorkingHours,
}

/// Finds the firm's record of someone, if it has one.
pub type KnownClients<'a> = &'a dyn Fn(&Recipient) -> Option<Client>;

impl PersonForm {
    pub fn is_nobody(&self) -> bool {
        self.email.trim().is_empty() && self.name.trim().is_empty()
    }

    pub(crate) fn parse_role(&self) -> Result<Option<String>, Reason> {
        text::line(&self.role, MAX_ROLE)
    }

    /// Takes on a known client's name, language and clock, where none is typed.
    pub(super) fn parse(
        &self,
        settings: &Settings,
        known: KnownClients,
    ) -> Result<PersonSpec, Invalid> {
        let mut invalid = Invalid::default();
        let email = invalid.take("email", self.email.parse());
        let name = invalid.take("name", text::line(&self.name, text::MAX_NAME));
        let role = invalid.take("role", self.parse_role());
        let language = Some(self.language.trim()).filter(|typed| !typed.is_empty());
        let language = invalid.take("language", language.map(str::parse::<Language>).transpose());
        let (Some(email), Some(name), Some(role), Some(language)) = (email, name, role, language)
        else {
            return Err(invalid);
        };
        let mut person = PersonSpec {
            recipient: Recipient { email, name },
            role,
            language: settings.language,
            hours: settings.hours.clone(),
        };
        if let Some(client) = known(&person.recipient) {
            person.recipient.name = person.recipient.name.or(client.recipient.name);
            person.language = client.language.unwrap_or(person.language);
            if let Some(zone) = client.zone {
                person.hours = person.hours.in_zone(zone);
            }
        }
        person.language = language.unwrap_or(person.language);
        Ok(person)
    }
}

impl From<PersonSpec> for PersonForm {
    fn from(person: PersonSpec) -> Self {
        Self {
            email: person.recipient.email.to_string(),
            name: person.recipient.name.unwrap_or_default(),
            language: String::new(),
            role: person.role.unwrap_or_default(),
        }
    }
}

impl PersonSpec {
    /// Two people may share an address, but then only their names tell their mails apart.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        let [own, other] = [&self.recipient, &other.recipient];
        let has_names = own.name.is_some() && other.name.is_some();
        own.email == other.email
            && (!has_names || own.distinguishing_name() == other.distinguishing_name())
    }
}

/// What a person's row is called in JSON.
pub fn person_path(position: usize) -> String {
    match position {
        0 => "recipient".to_owned(),
        _ => format!("people[{}]", position - 1),
    }
}
