//! Taking personal data out of an approval. Its ids, digest and outcome stay.

use super::{Action, Approval, Caution, Claim, State, Succession};
use crate::{erasure::Erased, ids::RequestId};

impl Approval {
    pub fn erase_request(&mut self, id: RequestId) {
        let others = match self.action.clone() {
            // It holds only ids, and the other reminders must still go.
            reminders @ Action::SendReminders { .. } => return self.reduce_to(reminders),
            Action::SendBatch(batch) => batch.keeping(|row| row.request != id),
            _ => None,
        };
        self.reduce_to(others.map_or(Action::Erased, |batch| Action::SendBatch(Box::new(batch))));
    }

    pub fn erase_client(&mut self, erased: &Erased) {
        self.cautions.retain(
            |(_, caution)| !matches!(caution, Caution::NearMatch(known) if erased.is(known)),
        );
        if let Action::SendBatch(batch) = &self.action {
            let own: Vec<_> = batch
                .rows
                .iter()
                .filter(|row| row.recipients().any(|to| erased.is(to)))
                .map(|row| row.request)
                .collect();
            own.into_iter().for_each(|row| self.erase_request(row));
        }
        if self.action.recipients().into_iter().any(|to| erased.is(to)) {
            self.erase_details();
        }
    }

    pub fn erase_details(&mut self) {
        self.reduce_to(Action::Erased);
    }

    fn reduce_to(&mut self, action: Action) {
        let kept: Vec<_> = action
            .new_requests()
            .into_iter()
            .map(|(id, _)| id)
            .collect();
        self.cautions.retain(|(about, _)| kept.contains(about));
        (self.action, self.claim, self.changes) = (action, Claim::default(), Vec::new());
        match &mut self.state {
            State::Approved(decision) | State::Rejected(decision) => decision.note = None,
            // It is no longer what was proposed, so it cannot be approved or reopened.
            State::Pending | State::Held { .. } | State::Expired => {
                self.state = State::Superseded(Succession::Withdrawn)
            }
            State::Released { .. } | State::Superseded(_) => {}
        }
    }
}
