//! A bulk send that repeats. Each round uses the template and the clients as they are on its day.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use jiff::{ToSpan, civil::Date};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    batch::Batch,
    client::Client,
    event::{Actor, Event},
    ids::{ClientId, MemberId, RecurrenceId, TemplateId},
    letter::Letter,
    template::Template,
    workspace::{Member, Workspace},
};

use super::{
    Rows,
    send::{BulkForm, batch},
};
use crate::{
    App, Error, Result,
    auth::SignedIn,
    jobs::Job,
    store::{Change, Scope, Slot},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Every {
    Month = 1,
    Quarter = 3,
    Year = 12,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recurrence {
    pub id: RecurrenceId,
    pub member: MemberId,
    pub template: TemplateId,
    pub clients: BTreeSet<ClientId>,
    pub every: Every,
    /// Rounds are counted from here, so that one on the 31st is not pulled to the 28th for good.
    pub(super) first: Date,
    pub next: Date,
    pub(super) days_to_deadline: i32,
    /// Why the last round did not go.
    pub problem: Option<String>,
}

/// A recurrence, with what it would send now.
pub struct Repeating {
    pub recurrence: Recurrence,
    /// Release 0.1.0 let it be deleted.
    pub template: Option<Template>,
    /// Those that have not been erased.
    pub clients: usize,
}

impl Repeating {
    pub fn name(&self) -> &str {
        self.template
            .as_ref()
            .map_or("A deleted template", |template| &template.name)
    }

    /// Why no round will go again.
    pub fn obstacle(&self) -> Option<&'static str> {
        match (&self.template, self.clients) {
            (None, _) => Some("Its template has been deleted."),
            (_, 0) => Some("All of its clients have been erased."),
            _ => None,
        }
    }
}

impl Recurrence {
    pub(super) fn after_first(
        id: RecurrenceId,
        member: MemberId,
        form: &BulkForm,
        every: Every,
        batch: &Batch,
        today: Date,
    ) -> Self {
        let days_to_deadline = (batch.shared.deadline.duration_since(today).as_hours() / 24) as i32;
        let template = form.template;
        let clients = form.clients.clone();
        Self {
            id,
            member,
            template,
            clients,
            every,
            first: today,
            next: today,
            days_to_deadline,
            problem: None,
        }
        .past(today)
    }

    /// Rounds that an outage has swallowed are not made up.
    fn past(self, today: Date) -> Self {
        let mut rounds = (1..).map(|round: i32| {
            self.first
                .saturating_add((round * self.every as i32).months())
        });
        Self {
            next: rounds.find(|&date| date > today).unwrap_or(Date::MAX),
            ..self
        }
    }
}

impl Change<'_> {
    pub(super) fn save_recurrence(
        &mut self,
        workspace: &Workspace,
        actor: Actor,
        slot: &Slot<Recurrence>,
        recurrence: &Recurrence,
    ) {
        let scope = Scope(workspace.id);
        let hours = &workspace.settings.hours;
        self.write(slot, recurrence);
        let due = hours.opening_on(hours.working_day_from(recurrence.next));
        self.enqueue(
            scope,
            Job::Recur {
                recurrence: recurrence.id,
                round: recurrence.next,
            },
            due,
        );
        self.audit(
            scope,
            actor,
            None,
            vec![Event::RecurrenceSaved {
                recurrence_id: recurrence.id,
            }],
        );
    }
}

impl App {
    pub async fn recurrences(&self, who: &SignedIn) -> Result<Vec<Repeating>> {
        let recurrences: Vec<Recurrence> = self.records.all(who.scope().recurrences()).await?;
        if recurrences.is_empty() {
            return Ok(Vec::new());
        }
        let clients = self.all_clients(who).await?;
        try_join_all(
            recurrences
                .into_iter()
                .map(|recurrence| as_it_stands(self, who.workspace(), recurrence, &clients)),
        )
        .await
    }

    pub async fn end_recurrence(&self, who: &SignedIn, id: RecurrenceId) -> Result<()> {
        self.records.fetch(who.scope().recurrence(id)).await?;
        let mut change = self.records.change();
        change.delete(who.scope().recurrence(id));
        change.audit(
            who.scope(),
            who.actor(),
            None,
            vec![Event::RecurrenceEnded { recurrence_id: id }],
        );
        change.commit().await
    }

    pub(crate) async fn recur(&self, scope: Scope, id: RecurrenceId, round: Date) -> Result<()> {
        let slot: Slot<Recurrence> = self.records.get(scope.recurrence(id)).await?;
        let Some(mut recurrence) = slot
            .value
            .clone()
            .filter(|recurrence| recurrence.next == round)
        else {
            return Ok(());
        };
        let (workspace, clients, member): (Workspace, Vec<Client>, _) = futures::try_join!(
            self.records.fetch(scope.workspace()),
            self.records.all(scope.clients_by_name()),
            self.member_or_an_owner(scope, recurrence.member),
        )?;
        recurrence.member = member.id;
        let today = workspace.settings.hours.date_at(self.now());
        let batch = match as_it_stands(self, &workspace, recurrence.clone(), &clients)
            .await?
            .obstacle()
        {
            Some(obstacle) => Err(obstacle.to_owned()),
            None => match round_of(self, &workspace, &member, &recurrence, today).await {
                Ok(batch) => Ok(batch),
                Err(error @ (Error::Invalid(_) | Error::Violation(_))) => Err(error.to_string()),
                Err(error) => return Err(error),
            },
        };
        let mut change = self.records.change();
        recurrence.problem = batch.as_ref().err().cloned();
        if let Ok(batch) = batch {
            change.begin_bulk(
                scope,
                Actor::Member(member.id),
                self.records.new_id(),
                &Rows::requests(batch),
                None,
            );
        } else {
            change.enqueue(scope, Job::MailMissedRound { recurrence: id }, change.now);
        }
        change.save_recurrence(&workspace, Actor::System, &slot, &recurrence.past(today));
        change.commit().await
    }

    /// `None` if it has been stopped since, or a later round has gone.
    pub(crate) async fn letter_about_missed_round(
        &self,
        scope: Scope,
        id: RecurrenceId,
    ) -> Result<Option<Letter>> {
        let Some(recurrence) = self.records.get(scope.recurrence(id)).await?.value else {
            return Ok(None);
        };
        let Some(problem) = recurrence.problem.clone() else {
            return Ok(None);
        };
        let member = self.member_or_an_owner(scope, recurrence.member).await?;
        let workspace = self.records.fetch(scope.workspace()).await?;
        let repeating = as_it_stands(self, &workspace, recurrence, &[]).await?;
        Ok(Some(Letter::missed_round(
            &member,
            repeating.name(),
            &problem,
        )))
    }

    pub(crate) async fn hand_over_recurrences(
        &self,
        scope: Scope,
        from: MemberId,
        to: MemberId,
    ) -> Result<()> {
        for slot in self.records.all_slots(scope.recurrences()).await? {
            let recurrence = slot.found()?;
            if recurrence.member == from {
                let mut change = self.records.change();
                change.write(
                    &slot,
                    &Recurrence {
                        member: to,
                        ..recurrence.clone()
                    },
                );
                change.commit().await?;
            }
        }
        Ok(())
    }
}

async fn as_it_stands(
    app: &App,
    workspace: &Workspace,
    recurrence: Recurrence,
    clients: &[Client],
) -> Result<Repeating> {
    let template = match app.find_template(workspace, recurrence.template).await {
        Ok(template) => Some(template),
        Err(Error::NotFound) => None,
        Err(error) => return Err(error),
    };
    let clients = clients
        .iter()
        .filter(|client| recurrence.clients.contains(&client.id))
        .count();
    Ok(Repeating {
        recurrence,
        template,
        clients,
    })
}

async fn round_of(
    app: &App,
    workspace: &Workspace,
    member: &Member,
    recurrence: &Recurrence,
    today: Date,
) -> Result<Batch> {
    let deadline = today
        .saturating_add(recurrence.days_to_deadline.days())
        .to_string();
    let form = BulkForm {
        template: recurrence.template,
        clients: recurrence.clients.clone(),
        deadline,
        repeat: None,
    };
    // The period is the round's own, even when a weekend has pushed it into the next month.
    let batch = batch(app, workspace, member, &form, recurrence.next).await?;
    app.ensure_room_for_requests(Scope(workspace.id), batch.rows.len())
        .await
        .map(|()| batch)
}
