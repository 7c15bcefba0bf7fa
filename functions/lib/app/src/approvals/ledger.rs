//! Knows a proposal again: by its idempotency key, by what it would do, or by its source.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use sheaf_domain::{
    approval::{Action, Approval, State, Succession},
    ids::{ApprovalId, KeyId},
    violation::Violation,
    workspace::Workspace,
};

use super::submit::Submission;
use crate::{
    App, Error, Result,
    store::{Change, RecordKey, Scope, Slot},
};

const HOUR: SignedDuration = SignedDuration::from_hours(1);
const REPEATS_KEPT: SignedDuration = SignedDuration::from_hours(60 * 24);

/// The rows that lead a later proposal to this one.
pub(super) struct Guards {
    repeat: Slot<ApprovalId>,
    source: Option<Slot<ApprovalId>>,
}

impl App {
    pub(crate) async fn source_slot(
        &self,
        scope: Scope,
        source_ref: &str,
    ) -> Result<Slot<ApprovalId>> {
        self.records
            .get(scope.source(&self.secret.keyed_hash("source", source_ref)))
            .await
    }

    /// The same for two proposals of one key that would do the same, whatever new ids they were given.
    pub(crate) fn repeat_key(
        &self,
        scope: Scope,
        key: KeyId,
        action: &Action,
    ) -> RecordKey<ApprovalId> {
        scope.repeat(&effect_digest(self, Some(key), action))
    }
}

pub(super) async fn guards(
    app: &App,
    scope: Scope,
    repeat: RecordKey<ApprovalId>,
    source_ref: Option<&str>,
) -> Result<Guards> {
    let source = async {
        match source_ref {
            Some(source) => app.source_slot(scope, source).await.map(Some),
            None => Ok(None),
        }
    };
    let (repeat, source) = futures::try_join!(app.records.get(repeat), source)?;
    Ok(Guards { repeat, source })
}

/// The approval that this proposal repeats.
pub(super) async fn earlier(
    app: &App,
    workspace: &Workspace,
    submission: &Submission,
    by_key: Option<ApprovalId>,
    guards: &Guards,
) -> Result<Option<Approval>> {
    let load = async |id: Option<ApprovalId>| match id {
        Some(id) => app.current_approval(workspace, id).await.map(Some),
        None => Ok(None),
    };
    let by_source = guards
        .source
        .as_ref()
        .and_then(|source| source.value)
        .filter(|&id| Some(id) != submission.replaces);
    let (by_key, by_effect, by_source) =
        futures::try_join!(load(by_key), load(guards.repeat.value), load(by_source))?;
    match (by_key, by_source.filter(Approval::holds_its_source)) {
        (Some(earlier), _) => Ok(Some(earlier)),
        (None, Some(earlier)) if is_same(app, &earlier.action, &submission.action) => {
            Ok(Some(earlier))
        }
        (None, Some(earlier)) => answer_for_source(earlier, submission).map(Some),
        (None, None) => Ok(by_effect.filter(|earlier| answers_a_repeat(earlier, app.now()))),
    }
}

pub(super) fn is_same(app: &App, one: &Action, other: &Action) -> bool {
    effect_digest(app, None, one) == effect_digest(app, None, other)
}

/// A repeat may name a source that the first call did not, and that source has now been dealt with too.
pub(super) async fn link_source(app: &App, guards: &Guards, approval: &Approval) -> Result<()> {
    let mut change = app.records.change();
    if let Some(source) = guards
        .source
        .as_ref()
        .filter(|source| source.value.is_none())
    {
        change.write(source, &approval.id);
    }
    change.commit().await
}

fn effect_digest(app: &App, key: Option<KeyId>, action: &Action) -> String {
    if let Action::SendReminders {
        requests,
        passed_over,
    } = action
    {
        // A retry names the same requests, though by then they may have been reminded.
        let named: BTreeSet<_> = requests
            .iter()
            .chain(passed_over.iter().map(|(id, _)| id))
            .collect();
        return app.secret.digest(&(key, named));
    }
    let specs: Vec<_> = action
        .new_requests()
        .into_iter()
        .map(|(_, spec)| spec)
        .collect();
    let rest = specs.is_empty().then_some(action);
    app.secret.digest(&(key, specs, rest))
}

impl Change<'_> {
    pub(super) fn point_at(&mut self, scope: Scope, guards: &Guards, approval: &Approval) {
        self.write_until(&guards.repeat, &approval.id, self.now + REPEATS_KEPT);
        if let Some(source) = &guards.source {
            self.write(source, &approval.id);
        }
        if let Action::SendRequest { request, .. } = approval.action {
            self.put(scope.proposed_request(request), &approval.id);
        }
    }

    /// For a yes that was spent on a call that gave nothing.
    pub(crate) fn give_back(&mut self, repeat: RecordKey<ApprovalId>, approval: ApprovalId) {
        self.write_until(&Slot::vacant(repeat), &approval, self.now + REPEATS_KEPT);
    }
}

/// Mail that was reworded has still been dealt with. But a yes answers no other question, and for no other client.
fn answer_for_source(earlier: Approval, submission: &Submission) -> Result<Approval> {
    if !earlier.tool.mails_a_client() || !submission.tool.mails_a_client() {
        return Err(Violation::SourceTaken.into());
    }
    if earlier
        .action
        .without(earlier.left_out())
        .is_some_and(|ticked| ticked.reaches_all_of(&submission.action))
    {
        return Ok(earlier);
    }
    let detail = if earlier.action.reaches_all_of(&submission.action) {
        "a member left this client out of it. Do not propose it again unless a member asks."
    } else {
        "that is not for this client. Give each client a source_ref of their own, or propose them as one batch."
    };
    let detail = format!(
        "Nothing was proposed. This source_ref belongs to approval {}, and {detail}",
        earlier.id
    );
    Err(Error::Explained {
        violation: Violation::SourceTaken,
        detail,
    })
}

/// A retry gets the first answer, and so does nagging after a no. The same thing much later is a new ask.
fn answers_a_repeat(earlier: &Approval, now: Timestamp) -> bool {
    let (after_yes, after_no) = match earlier.action {
        Action::Checkpoint { .. } => (HOUR / 6, HOUR * 24),
        Action::Call { .. } => (HOUR, HOUR),
        // The same clients can be due a reminder again tomorrow.
        Action::SendReminders { .. } => (HOUR * 12, HOUR * 24 * 7),
        _ => (HOUR * 24, REPEATS_KEPT),
    };
    match &earlier.state {
        State::Pending | State::Held { .. } => true,
        State::Approved(decision) => now < decision.at + after_yes,
        State::Released { at } => now < *at + after_yes,
        State::Rejected(decision) => now < decision.at + after_no,
        State::Superseded(Succession::Corrected(_)) => now < earlier.expires_at + after_yes,
        State::Expired | State::Superseded(_) => false,
    }
}
