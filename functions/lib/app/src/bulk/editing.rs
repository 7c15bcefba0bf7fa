//! Changing a send that repeats.

use std::collections::BTreeSet;

use jiff::ToSpan;
use sheaf_domain::{
    date,
    ids::{ClientId, RecurrenceId},
    invalid::{InField, Invalid},
};

use super::{
    recurring::{Recurrence, Repeating},
    send::{BulkForm, batch},
};
use crate::{App, Error, Result, auth::SignedIn, store::Slot};

impl Recurrence {
    /// Its next round, as a form has it.
    pub fn form(&self) -> BulkForm {
        BulkForm {
            template: self.template,
            clients: self.clients.clone(),
            deadline: self
                .next
                .saturating_add(self.days_to_deadline.days())
                .to_string(),
            repeat: Some(self.every),
        }
    }
}

impl App {
    /// With its version, which a change names.
    pub async fn recurrence(
        &self,
        who: &SignedIn,
        id: RecurrenceId,
    ) -> Result<(Recurrence, String)> {
        let recurrence: Recurrence = self.records.fetch(who.scope().recurrence(id)).await?;
        let version = self.secret.digest(&recurrence);
        Ok((recurrence, version))
    }

    /// `form` is the round on `next`. Later ones keep its day and its time to the deadline. Nothing is sent now.
    pub async fn change_recurrence(
        &self,
        who: &SignedIn,
        id: RecurrenceId,
        form: &BulkForm,
        next: &str,
        seen: Option<&str>,
    ) -> Result<()> {
        let every = form
            .repeat
            .ok_or_else(|| Invalid::field("repeat", "Say how often it goes."))?;
        let next = date::deadline(next, self.today(who))
            .map_err(|_| "Give a day that is still to come.".to_owned());
        let next = next.in_field("next")?;
        let batch = batch(self, who.workspace(), who.member(), form, next).await?;
        self.records
            .retrying(|| async {
                let slot: Slot<Recurrence> = self.records.get(who.scope().recurrence(id)).await?;
                let old = slot.found()?;
                // Today's round may have gone already, and must not go twice.
                if next == self.today(who) && next != old.next {
                    return Err(Invalid::field("next", "Give a day after today.").into());
                }
                let new = Recurrence {
                    template: form.template,
                    clients: form.clients.clone(),
                    every,
                    first: if (next, every) == (old.next, old.every) {
                        old.first
                    } else {
                        next
                    },
                    next,
                    days_to_deadline: (batch.shared.deadline - next).get_days(),
                    problem: None,
                    ..old.clone()
                };
                let version = self.secret.digest(old);
                if self.secret.digest(&new) == version {
                    return Ok(());
                }
                if seen.is_some_and(|seen| seen != version) {
                    return Err(Error::Stale);
                }
                let mut change = self.records.change();
                change.save_recurrence(who.workspace(), who.actor(), &slot, &new);
                change.commit().await
            })
            .await
    }

    /// The other repeating sends that go to any of these clients, with how many.
    pub async fn repeating_to(
        &self,
        who: &SignedIn,
        clients: &BTreeSet<ClientId>,
        except: Option<RecurrenceId>,
    ) -> Result<Vec<(Repeating, usize)>> {
        let others = self.recurrences(who).await?.into_iter();
        let others =
            others.filter(|it| Some(it.recurrence.id) != except && it.obstacle().is_none());
        let counted = others.map(|it| {
            let shared = it.recurrence.clients.intersection(clients).count();
            (it, shared)
        });
        Ok(counted.filter(|&(_, shared)| shared > 0).collect())
    }
}
