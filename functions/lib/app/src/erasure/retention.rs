//! Erasing requests that have been over for as long as the firm keeps them.
//!
//! A clock can be wrong, and erasing cannot be undone. So each night's job first only notes the time, and erases
//! what was due by then when it comes back an hour later. A clock that jumps ahead for a moment never gets that far.

use futures::{StreamExt, TryStreamExt, future, stream::BoxStream};
use jiff::{SignedDuration, Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    erasure::FirstErasure,
    event::Actor,
    ids::RequestId,
    request::{Category, Summary},
    workspace::{Settings, SettingsForm, Workspace},
};

use super::AT_ONCE;
use crate::{
    App, Result,
    auth::SignedIn,
    error::IfFound,
    jobs::Job,
    store::{Change, Scope, Slot, earliest_id},
};

const DAY: SignedDuration = SignedDuration::from_hours(24);
const SECOND_LOOK: SignedDuration = SignedDuration::from_hours(1);
/// Later than this, the clock may have jumped again, and a look counts as a first one.
const LATEST_SECOND_LOOK: SignedDuration = SignedDuration::from_hours(3);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Watch {
    /// What the owner was promised on shortening the period.
    nothing_before: Timestamp,
    first_look: Option<Timestamp>,
}

impl App {
    /// `None` unless these settings would keep requests for less time than now.
    pub async fn preview_retention(
        &self,
        who: &SignedIn,
        form: &SettingsForm,
    ) -> Result<Option<FirstErasure>> {
        self.require_owner(who, "change settings").await?;
        let settings = form.parse(None)?;
        if !settings.keep_less_than(&who.workspace().settings) {
            return Ok(None);
        }
        first_erasure(
            self,
            who.scope(),
            &settings,
            tomorrow_night(&settings, self.now()),
        )
        .await
    }

    /// `Some` from when the period is shortened until it applies.
    pub async fn coming_erasure(&self, who: &SignedIn) -> Result<Option<FirstErasure>> {
        let scope = who.scope();
        let (workspace, watch): (Workspace, Slot<Watch>) = futures::try_join!(
            self.records.fetch(scope.workspace()),
            self.records.get(scope.retention())
        )?;
        match watch.value {
            Some(Watch { nothing_before, .. }) if self.now() < nothing_before => {
                first_erasure(self, scope, &workspace.settings, nothing_before).await
            }
            _ => Ok(None),
        }
    }

    /// Takes the next step, and gives the time of the one after, unless retention is off.
    pub(crate) async fn apply_retention(&self, scope: Scope) -> Result<Option<Timestamp>> {
        let workspace: Slot<Workspace> = self.records.get(scope.workspace()).await?;
        let settings = &workspace.found()?.settings;
        let Some(days) = settings.retention_days else {
            return Ok(None);
        };
        let slot: Slot<Watch> = self.records.get(scope.retention()).await?;
        let watch = slot.value.unwrap_or_default();
        let now = self.now();
        if now < watch.nothing_before {
            return Ok(Some(watch.nothing_before));
        }
        let (first_look, next) = match watch.first_look {
            Some(at) if (at..at + SECOND_LOOK).contains(&now) => return Ok(Some(at + SECOND_LOOK)),
            Some(at) if (at..at + LATEST_SECOND_LOOK).contains(&now) => {
                let cutoff = at - DAY * i32::from(days);
                let due: Vec<_> = ended_before(self, scope, cutoff)
                    .take(AT_ONCE)
                    .try_collect()
                    .await?;
                for &id in &due {
                    erase_if_ended(self, &workspace, id, cutoff)
                        .await
                        .if_found()?;
                }
                if due.len() == AT_ONCE {
                    return Ok(Some(self.now()));
                }
                (None, tonight(settings, now))
            }
            _ => (Some(now), now + SECOND_LOOK),
        };
        let mut change = self.records.change();
        change.write(
            &slot,
            &Watch {
                first_look,
                ..watch
            },
        );
        change.commit().await.map(|()| Some(next))
    }
}

/// One attempt. If the request was reopened or the settings were changed meanwhile, the job starts afresh.
async fn erase_if_ended(
    app: &App,
    workspace: &Slot<Workspace>,
    id: RequestId,
    cutoff: Timestamp,
) -> Result<()> {
    let scope = Scope(workspace.found()?.id);
    let loaded = app.load(scope, id).await?;
    let mut change = app.records.change();
    if has_ended(&loaded.request.summary(), cutoff) {
        change.rely_on(workspace);
        change.begin_erasure(scope, Actor::System, &loaded);
    }
    change.commit().await
}

async fn first_erasure(
    app: &App,
    scope: Scope,
    settings: &Settings,
    after: Timestamp,
) -> Result<Option<FirstErasure>> {
    let Some(days) = settings.retention_days else {
        return Ok(None);
    };
    let due: Vec<_> = ended_before(app, scope, after - DAY * i32::from(days))
        .try_collect()
        .await?;
    Ok(Some(FirstErasure {
        after,
        requests: due.len(),
    }))
}

fn ended_before(app: &App, scope: Scope, cutoff: Timestamp) -> BoxStream<'_, Result<RequestId>> {
    let sent_before = move |category| {
        let last = earliest_id(cutoff.max(Timestamp::UNIX_EPOCH));
        app.records
            .stream(scope.category(category, Date::MIN).ascending().until(last))
    };
    let rows = sent_before(Category::Complete).chain(sent_before(Category::Cancelled));
    rows.try_filter_map(move |row| future::ok(has_ended(&row, cutoff).then_some(row.id)))
        .boxed()
}

impl Change<'_> {
    /// A shorter period does not apply at once, so that a slip of the finger can be put right.
    pub(crate) fn plan_retention(&mut self, scope: Scope, old: &Settings, new: &Settings) {
        if new.keep_less_than(old) {
            let nothing_before = tomorrow_night(new, self.now);
            self.put(
                scope.retention(),
                &Watch {
                    nothing_before,
                    first_look: None,
                },
            );
            self.enqueue_once(scope, Job::ApplyRetention {}, nothing_before);
        }
    }
}

fn has_ended(request: &Summary, before: Timestamp) -> bool {
    request.ended_at.is_some_and(|at| at < before)
}

fn tonight(settings: &Settings, now: Timestamp) -> Timestamp {
    settings.hours.end_of(settings.hours.date_at(now))
}

fn tomorrow_night(settings: &Settings, now: Timestamp) -> Timestamp {
    tonight(settings, tonight(settings, now))
}
