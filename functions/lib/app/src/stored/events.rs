//! Appending to the audit trail. A commit's events share one row, which is copied to wherever it is read.

use sheaf_domain::{
    event::{Actor, AuditEvent, Event},
    ids::RequestId,
};

use crate::{
    App, Result,
    jobs::Job,
    store::{Change, Scope, Slot},
};

impl Change<'_> {
    pub fn audit(
        &mut self,
        scope: Scope,
        actor: Actor,
        request_id: Option<RequestId>,
        events: Vec<Event>,
    ) {
        let stamped = |event| AuditEvent {
            id: self.records.new_id(),
            at: self.now,
            actor,
            request_id,
            event,
            message: None,
        };
        let events: Vec<_> = events.into_iter().map(stamped).collect();
        let Some(id) = events.first().map(|first| first.id) else {
            return;
        };
        for event in events
            .iter()
            .filter(|audited| audited.event.goes_to_webhooks())
        {
            self.enqueue(scope, Job::Announce(Box::new(event.clone())), self.now);
        }
        self.witness = Some(scope.audit_entry(id).into());
        // That it must be new also stops a commit from being applied twice, when its first attempt arrives late.
        self.write(&Slot::vacant(scope.audit_entry(id)), &events);
        self.put(scope.unsealed_entry(id), &events);
        if let Some(request) = request_id {
            self.put(scope.timeline_entry(request, id), &events);
        }
        if let Actor::Key(key) = actor {
            self.put(scope.key_activity_entry(key, id), &events);
        }
    }
}

impl App {
    /// Records something that changes nothing else, such as a download or a denied attempt.
    pub(crate) async fn record(
        &self,
        scope: Scope,
        actor: Actor,
        request: Option<RequestId>,
        event: Event,
    ) -> Result<()> {
        let mut change = self.records.change();
        change.audit(scope, actor, request, vec![event]);
        change.commit().await
    }
}
