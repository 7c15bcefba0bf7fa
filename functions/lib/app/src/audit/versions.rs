//! A save names the version that it began from, so that it overwrites nothing that its member has not seen.

use serde::Serialize;
use sha2::{Digest, Sha256};
use sheaf_domain::{
    event::{Actor, AuditEvent, Event},
    ids::{ClientId, KeyId, RequestId, TemplateId},
};

use crate::{App, Error, Result, auth::SignedIn};

/// How far back the trail is read for who made a change.
const PAGES_SEARCHED: usize = 10;

/// Changes when anything in the content does.
pub fn version(content: &impl Serialize) -> String {
    let json = serde_json::to_vec(content).expect("Sheaf's own types serialize");
    hex::encode(&Sha256::digest(json)[..12])
}

/// The same save, sent twice, overwrites nothing.
pub(crate) fn ensure_current<T: Serialize + PartialEq>(
    old: &T,
    new: &T,
    seen: Option<&str>,
) -> Result<()> {
    if old != new && seen.is_some_and(|seen| seen != version(old)) {
        Err(Error::Stale)
    } else {
        Ok(())
    }
}

/// What two people may have open at once.
#[derive(Clone, Copy)]
pub(crate) enum Edited {
    Draft(RequestId),
    Template(TemplateId),
    Client(ClientId),
    Settings,
    Key(KeyId),
}

impl Edited {
    /// What an event did to it, if anything.
    fn deed(self, event: &Event) -> Option<&'static str> {
        match (self, event) {
            (Self::Draft(_), Event::DraftSaved) => Some("last saved"),
            (Self::Draft(_), Event::DraftDiscarded) => Some("discarded"),
            (Self::Draft(_), Event::RequestSent) => Some("sent"),
            (Self::Template(id), Event::TemplateSaved { template_id }) if id == *template_id => {
                Some("last saved")
            }
            (Self::Template(id), Event::TemplateDeleted { template_id }) if id == *template_id => {
                Some("deleted")
            }
            (Self::Client(id), Event::ClientSaved { client_id }) if id == *client_id => {
                Some("last saved")
            }
            (Self::Client(id), Event::ClientsMerged { client_id, .. }) if id == *client_id => {
                Some("merged another into")
            }
            (Self::Settings, Event::SettingsChanged) => Some("last saved"),
            (Self::Key(id), Event::KeyChanged { key_id }) if id == *key_id => Some("last changed"),
            _ => None,
        }
    }
}

impl App {
    /// A caller who names no version takes whatever is there. `current` is `None` once the record has gone.
    pub(crate) async fn ensure_seen(
        &self,
        who: &SignedIn,
        edited: Edited,
        current: Option<&impl Serialize>,
        seen: Option<&str>,
    ) -> Result<()> {
        match (current, seen) {
            (None, None) => Err(Error::NotFound),
            (None, Some(_)) => Err(self
                .overtaken(who, edited)
                .await?
                .unwrap_or(Error::NotFound)),
            (Some(current), Some(seen)) if version(current) != seen => {
                Err(self.overtaken(who, edited).await?.unwrap_or(Error::Stale))
            }
            (Some(_), _) => Ok(()),
        }
    }

    /// Says who got there first, where a save found its version out of date.
    pub(crate) async fn explain<T>(
        &self,
        who: &SignedIn,
        edited: Edited,
        saved: Result<T>,
    ) -> Result<T> {
        match saved {
            Err(Error::Stale) => Err(self.overtaken(who, edited).await?.unwrap_or(Error::Stale)),
            saved => saved,
        }
    }

    /// The error that says who got there first, if the recent trail shows it.
    pub(crate) async fn overtaken(&self, who: &SignedIn, edited: Edited) -> Result<Option<Error>> {
        let Some((event, deed)) = last_deed(self, who, edited).await? else {
            return Ok(None);
        };
        let name = match event.actor {
            Actor::Member(id) if id == who.member().id => "You".to_owned(),
            Actor::Member(id) => match self.records.get(who.scope().member(id)).await?.value {
                Some(member) => member.display_name().to_owned(),
                None => "A former member".to_owned(),
            },
            Actor::Key(_) => "An agent".to_owned(),
            Actor::Client | Actor::Person(_) | Actor::System | Actor::Anonymous => {
                "Sheaf".to_owned()
            }
        };
        let at = who
            .workspace()
            .settings
            .hours
            .zone()
            .to_datetime(event.at)
            .strftime("%-d %b at %H:%M");
        Ok(Some(Error::Overtaken(format!("{name} {deed} it on {at}."))))
    }
}

async fn last_deed(
    app: &App,
    who: &SignedIn,
    edited: Edited,
) -> Result<Option<(AuditEvent, &'static str)>> {
    let mut cursor: Option<String> = None;
    for _ in 0..PAGES_SEARCHED {
        let page = match edited {
            Edited::Draft(id) => app.timeline(who, id, cursor.as_deref()).await?,
            _ => app.audit(who, cursor.as_deref()).await?,
        };
        let found = page
            .items
            .into_iter()
            .find_map(|event| edited.deed(&event.event).map(|deed| (event, deed)));
        cursor = page.next_cursor;
        if found.is_some() || cursor.is_none() {
            return Ok(found);
        }
    }
    Ok(None)
}
