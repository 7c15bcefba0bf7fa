//! Each round of a repeating send goes to each of its clients once, or its problem shows. None dies unseen.

use std::collections::BTreeSet;

use jiff::{SignedDuration, ToSpan, civil::Date, tz::TimeZone};
use sheaf_app::bulk::Repeating;
use sheaf_domain::event::{AuditEvent, Event};

use super::people::Repeat;
use crate::{
    ledger::Ledger,
    rules::{Requests, has_failed_visibly},
    run::Firm,
};

/// A month, and a weekend that may put its round off.
const TO_THE_NEXT_ROUND: SignedDuration = SignedDuration::from_hours(35 * 24);

impl Firm {
    /// Looks at the list of repeating sends a month on, and then ends them, or work would never run out.
    pub async fn see_out_another_round(&self) {
        let calm_from = self.outside.held().ledger.events.len();
        self.work_for(TO_THE_NEXT_ROUND).await;
        let listed = self.app.recurrences(&self.member).await.unwrap();
        {
            let held = &mut *self.outside.held();
            let repeats = held.ledger.office.repeats.iter();
            let broken: Vec<_> = repeats
                .filter_map(|repeat| wrong_in_list(&held.ledger, repeat, &listed, calm_from))
                .collect();
            if !has_failed_visibly(held) {
                held.ledger.broken.extend(broken);
            }
        }
        for repeating in listed {
            if repeating.obstacle().is_some() {
                self.outside.fate.note("a repeating send that cannot go");
            }
            self.app
                .end_recurrence(&self.member, repeating.recurrence.id)
                .await
                .unwrap();
        }
    }

    pub fn rounds_gone_wrong(&self, requests: &Requests) -> Vec<String> {
        let held = self.outside.held();
        let ledger = &held.ledger;
        let mut broken = Vec::new();
        for repeat in &ledger.office.repeats {
            let days = rounds_in(&ledger.events, repeat);
            if has_an_early_one(&days) {
                broken.push(format!("a round went twice, or before its day: {days:?}"));
            }
            let rounds = days.len();
            for client in repeat.clients.difference(&ledger.office.doomed) {
                let own = requests
                    .values()
                    .filter(|request| request.people.first().client == *client);
                let titles = own.map(|request| &request.items[0].wanted.title);
                let titles: Vec<_> = titles
                    .filter(|title| title.starts_with(&repeat.word))
                    .collect();
                if titles.len() > 1 {
                    self.outside.fate.note("a round of a repeating send");
                }
                if titles.len() > rounds.min(BTreeSet::from_iter(&titles).len()) {
                    broken.push(format!("a round went twice to one client: {titles:?}"));
                } else if titles.len() < rounds && !has_failed_visibly(&held) {
                    let cannot_go = is_template_deleted(ledger, repeat);
                    broken.extend(
                        (!cannot_go)
                            .then(|| format!("a round missed a client: {titles:?} of {rounds}")),
                    );
                }
            }
        }
        broken
    }
}

fn wrong_in_list(
    ledger: &Ledger,
    repeat: &Repeat,
    listed: &[Repeating],
    calm_from: usize,
) -> Option<String> {
    let is_ended = ledger.has(&Event::RecurrenceEnded {
        recurrence_id: repeat.id,
    });
    let should_run = !rounds_in(&ledger.events, repeat).is_empty() && !is_ended;
    let Some(shown) = listed.iter().find(|shown| shown.recurrence.id == repeat.id) else {
        return should_run.then(|| format!("a repeating send died unseen: {repeat:?}"));
    };
    let is_without_clients = repeat
        .clients
        .iter()
        .all(|&client_id| ledger.has(&Event::ClientErased { client_id }));
    let cannot_go = is_template_deleted(ledger, repeat) || is_without_clients;
    let has_problem = shown.obstacle().is_some() || shown.recurrence.problem.is_some();
    let wrong = if !should_run {
        "a repeating send runs that was ended"
    } else if rounds_in(&ledger.events[calm_from..], repeat).is_empty()
        || (cannot_go && !has_problem)
    {
        "a repeating send died unseen"
    } else if has_problem && !cannot_go {
        "a round did not go, though nothing stood in its way"
    } else if ledger.has(&Event::MemberRemoved {
        member_id: shown.recurrence.member,
    }) {
        "a repeating send stays with a removed member"
    } else {
        return None;
    };
    Some(format!("{wrong}: {:?}", shown.recurrence))
}

/// Each round, the first included, plans the next.
fn rounds_in(events: &[AuditEvent], repeat: &Repeat) -> Vec<Date> {
    let rounds = events.iter().filter(|audited| {
        audited.event
            == Event::RecurrenceSaved {
                recurrence_id: repeat.id,
            }
    });
    rounds
        .map(|audited| TimeZone::UTC.to_datetime(audited.at).date())
        .collect()
}

/// One that is done again passes for the next, which it brings forward. A day allows for a call at midnight.
fn has_an_early_one(rounds: &[Date]) -> bool {
    (0_i32..)
        .zip(rounds)
        .any(|(number, &day)| day < rounds[0] - 1.day() + number.months())
}

fn is_template_deleted(ledger: &Ledger, repeat: &Repeat) -> bool {
    ledger.has(&Event::TemplateDeleted {
        template_id: repeat.template,
    })
}
