//! Issuing, limiting and revoking keys.

mod gateway;
mod oversight;

use std::collections::BTreeSet;

use jiff::Timestamp;
use sheaf_domain::{
    date,
    event::{Actor, Event},
    ids::{KeyId, TemplateId},
    invalid::{InField, Invalid},
    key::{ApiKey, Controls, Gateway, KeyKind, Standing},
    passkey::Deed,
    text,
    tool::Tool,
    violation::Violation,
    workspace::Workspace,
};
use uuid::Uuid;

pub use self::oversight::KeyMonth;
use crate::{
    App, IdempotencyKey, Result,
    audit::{Edited, ensure_current},
    auth::{Intent, SignedIn},
    jobs::Job,
    store::{Change, Scope, Slot},
};

const MAX_LIVE_KEYS: usize = 100;

#[derive(Clone, Debug)]
pub struct NewKey {
    pub name: String,
    pub kind: KeyKind,
    pub controls: Controls,
    pub is_test: bool,
    /// The last day on which it works, or empty.
    pub last_day: String,
}

pub struct Issued {
    pub key: ApiKey,
    /// Shown this once. A repeated call cannot have it, since nothing keeps it.
    pub secret: Option<String>,
}

#[derive(Clone, Debug)]
pub struct StandingForm {
    pub per_day: u32,
    pub until: String,
    pub templates: BTreeSet<TemplateId>,
    /// Those that are to stop asking within the limits. `None` is [`ApiKey::usual_cover`].
    pub tools: Option<BTreeSet<Tool>>,
}

impl App {
    pub async fn issue_key(
        &self,
        who: &SignedIn,
        new: &NewKey,
        once: &IdempotencyKey,
    ) -> Result<Issued> {
        let name = text::required(
            text::line(&new.name, text::MAX_NAME),
            "Name the key after what will use it.",
        )
        .in_field("name")?;
        let scope = who.scope();
        let expires_at = end_of(self, who, &new.last_day)?;
        self.ensure_room_for_key(who).await?;
        self.records
            .retrying(|| async {
                let once = self
                    .records
                    .once(
                        scope,
                        who.actor(),
                        once,
                        ("key", &name, new.kind, &new.controls),
                    )
                    .await?;
                if let Some(id) = once.created_before() {
                    return Ok(Issued {
                        key: self.key(who, id).await?,
                        secret: None,
                    });
                }
                let particulars = (&name, new.kind, &new.controls, new.is_test, expires_at);
                let kind = match new.kind {
                    KeyKind::Agent => "agent",
                    KeyKind::Integration => "integration",
                };
                let words = format!(
                    "Issue the {kind} key “{name}”, as {}",
                    new.controls.preset.label()
                );
                self.confirm(who, Intent::new(Deed::IssueKey, words, &particulars))
                    .await?;
                let id = self.records.new_id();
                let nonce = Uuid::from_bytes(self.records.random_bytes());
                let mut change = self.records.change();
                let secret = self.key_secret(scope, id, nonce);
                let key = ApiKey {
                    id,
                    name: name.clone(),
                    kind: new.kind,
                    member: who.member().id,
                    secret_hash: self.key_hash(&secret),
                    is_test: new.is_test,
                    controls: new.controls.clone(),
                    standing: None,
                    created_at: change.now,
                    expires_at,
                    revoked_at: None,
                    last_used_at: None,
                    gateway: self.first_gateway_state(),
                    connection: None,
                };
                change.remember(&once, id.0);
                change.add_key(scope, &key);
                change.commit().await.map(|()| Issued {
                    key,
                    secret: Some(secret),
                })
            })
            .await
    }

    pub async fn keys(&self, who: &SignedIn) -> Result<Vec<ApiKey>> {
        self.records.all(who.scope().keys()).await
    }

    pub async fn key(&self, who: &SignedIn, id: KeyId) -> Result<ApiKey> {
        self.records.fetch(who.scope().key(id)).await
    }

    /// Any member can revoke any key, since stopping one is never the dangerous direction.
    pub async fn revoke_key(&self, who: &SignedIn, id: KeyId) -> Result<()> {
        self.end_key(who.workspace(), who.actor(), id).await
    }

    pub async fn set_controls(
        &self,
        who: &SignedIn,
        id: KeyId,
        controls: Controls,
        seen: Option<&str>,
    ) -> Result<ApiKey> {
        if self.key(who, id).await?.member != who.member().id {
            self.require_owner(who, "change another member's key")
                .await?;
        }
        let saved = edit_key(self, who, id, |key| {
            ensure_current(&key.controls, &controls, seen)?;
            key.controls = controls.clone();
            Ok(vec![Event::KeyChanged { key_id: id }])
        });
        self.explain(who, Edited::Key(id), saved.await).await
    }

    /// `None` takes the permission away.
    pub async fn set_standing(
        &self,
        who: &SignedIn,
        id: KeyId,
        form: Option<StandingForm>,
    ) -> Result<ApiKey> {
        self.require_owner(who, "change a standing permission")
            .await?;
        let standing = form
            .as_ref()
            .map(|form| standing(self, who, form))
            .transpose()?;
        let tools = form.and_then(|form| form.tools);
        edit_key(self, who, id, |key| {
            let Some(granted) = &standing else {
                key.standing = None;
                return Ok(vec![Event::StandingWithdrawn { key_id: id }]);
            };
            let mut events = vec![Event::StandingGranted {
                key_id: id,
                per_day: granted.per_day,
                until: granted.until,
            }];
            let controls = key
                .controls
                .covering(&tools.clone().unwrap_or_else(|| key.usual_cover()));
            events.extend((controls != key.controls).then_some(Event::KeyChanged { key_id: id }));
            key.controls = controls;
            key.standing = Some(granted.clone());
            Ok(events)
        })
        .await
    }

    pub(crate) async fn ensure_room_for_key(&self, who: &SignedIn) -> Result<()> {
        let keys = self.keys(who).await?;
        if keys.iter().filter(|key| key.is_live(self.now())).count() >= MAX_LIVE_KEYS {
            return Err(Violation::TooManyKeys.into());
        }
        Ok(())
    }

    pub(crate) fn first_gateway_state(&self) -> Gateway {
        if self.meters_keys {
            Gateway::Activating
        } else {
            Gateway::None
        }
    }

    pub(crate) async fn end_key(
        &self,
        workspace: &Workspace,
        actor: Actor,
        id: KeyId,
    ) -> Result<()> {
        let scope = Scope(workspace.id);
        self.records
            .retrying(|| async {
                let slot: Slot<ApiKey> = self.records.get(scope.key(id)).await?;
                let mut change = self.records.change();
                if slot.found()?.revoked_at.is_none() {
                    change.write(
                        &slot,
                        &ApiKey {
                            revoked_at: Some(change.now),
                            ..slot.found()?.clone()
                        },
                    );
                    change.enqueue(scope, Job::RetireKey { key: id }, change.now);
                    change.audit(scope, actor, None, vec![Event::KeyRevoked { key_id: id }]);
                }
                change.commit().await
            })
            .await?;
        // The job does this too. Doing it now means that the next page shows it.
        self.end_proposals_of(workspace, actor, id).await
    }
}

impl Change<'_> {
    pub(crate) fn add_key(&mut self, scope: Scope, key: &ApiKey) {
        if key.gateway == Gateway::Activating {
            self.enqueue(
                scope,
                Job::RegisterKey {
                    key: key.id,
                    nonce: None,
                },
                self.now,
            );
        }
        self.write(&Slot::vacant(scope.key(key.id)), key);
        self.audit(
            scope,
            Actor::Member(key.member),
            None,
            vec![Event::KeyIssued { key_id: key.id }],
        );
    }
}

async fn edit_key(
    app: &App,
    who: &SignedIn,
    id: KeyId,
    edit: impl Fn(&mut ApiKey) -> Result<Vec<Event>>,
) -> Result<ApiKey> {
    let scope = who.scope();
    app.records
        .retrying(|| async {
            let slot: Slot<ApiKey> = app.records.get(scope.key(id)).await?;
            let old = slot.found()?;
            let mut key = old.clone();
            let events = edit(&mut key)?;
            if key == *old {
                return Ok(key);
            }
            let is_granted = key.standing.is_some() && key.standing != old.standing;
            let freed: Vec<_> = key
                .controls
                .freer_than(&old.controls)
                .map(Tool::purpose)
                .collect();
            if is_granted || !freed.is_empty() {
                let words = match key.standing.as_ref().filter(|_| is_granted) {
                    Some(standing) => format!(
                        "Let “{}” send without asking. {}",
                        key.name,
                        standing.in_words()
                    ),
                    None => format!("Let “{}” do more: {}", key.name, freed.join("; ")),
                };
                app.confirm(
                    who,
                    Intent::new(Deed::WidenKey, words, &(&key.controls, &key.standing)).about(id.0),
                )
                .await?;
            }
            let mut change = app.records.change();
            change.write(&slot, &key);
            change.audit(scope, who.actor(), None, events);
            change.commit().await.map(|()| key)
        })
        .await
}

fn standing(app: &App, who: &SignedIn, form: &StandingForm) -> Result<Standing, Invalid> {
    if form.tools.iter().flatten().any(|tool| !tool.can_be_held()) {
        return Err(Invalid::field(
            "tools",
            "A permission can cover only create_request and send_reminders.",
        ));
    }
    if !(1..=Standing::MAX_PER_DAY).contains(&form.per_day) {
        return Err(Invalid::field(
            "per_day",
            format!("Allow from 1 to {} a day.", Standing::MAX_PER_DAY),
        ));
    }
    let until = date::deadline(&form.until, app.today(who)).in_field("until")?;
    Ok(Standing {
        per_day: form.per_day,
        until,
        templates: form.templates.clone(),
        granted_by: who.member().id,
    })
}

/// An instant as given, or the end of a day by the firm's clock.
fn end_of(app: &App, who: &SignedIn, typed: &str) -> Result<Option<Timestamp>, Invalid> {
    match typed.trim().parse::<Timestamp>() {
        _ if typed.trim().is_empty() => Ok(None),
        Ok(instant) if instant > app.now() => Ok(Some(instant)),
        Ok(_) => Err(Invalid::field("expires_at", "That moment has passed.")),
        Err(_) => {
            let last_day = date::deadline(typed, app.today(who)).in_field("expires_at")?;
            Ok(Some(who.workspace().settings.hours.end_of(last_day)))
        }
    }
}
