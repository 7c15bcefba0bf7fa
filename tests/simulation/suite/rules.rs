//! What must be true once a run is over.

use std::collections::{BTreeMap, BTreeSet};

use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use sheaf_app::{audit, bulk::Bulk, exports::Archive, format, ports::OutgoingMail};
use sheaf_domain::{
    approval::{Action, Approval, HOLD},
    event::{Actor, AuditEvent, Event},
    ids::RequestId,
    request::{Check, MailState, Request},
};

use crate::{
    fate::{Role, SKEW},
    ledger::{Ledger, Wish, value},
    people::HELD_A_DAY,
    ports::{Held, NO_SUCH_ADDRESS, SENDERS_TROUBLE},
    run::{Firm, OWNER},
};

/// A call that is repeated after this long is a new one.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(23);

pub type Requests = BTreeMap<RequestId, Request>;

impl Firm {
    pub async fn all_requests(&self) -> Requests {
        let ids = self.outside.held().ledger.requests.clone();
        let mut requests = Requests::new();
        for id in ids {
            requests.extend(
                self.app
                    .request(&self.member, id)
                    .await
                    .map(|request| (id, request)),
            );
        }
        requests
    }

    pub async fn broken_rules(&self) -> Vec<String> {
        let requests = self.all_requests().await;
        let of_scenario = self.broken_rules_of_scenario(&requests).await;
        let of_webhooks = self.broken_webhook_rules().await;
        let Ok(Archive::Stream { body, .. }) = self.app.audit_export(&self.member, None).await
        else {
            return vec!["the audit trail cannot be exported".to_owned()];
        };
        let export: Vec<u8> = body.map_ok(Vec::from).try_concat().await.unwrap();

        let held = self.outside.held();
        let ledger = &held.ledger;
        [
            ledger.broken.clone(),
            of_scenario,
            of_webhooks,
            judgements_without_a_member(ledger),
            unauthorised_mail(ledger),
            unwanted_reminders(ledger, &requests),
            mail_sent_twice(ledger, &requests),
            mail_wrongly_failed(&requests),
            things_lost(&held, &requests),
            things_not_erased(&held),
            work_left_undone(&held, &requests),
            gaps_in_the_trail(ledger, &export),
        ]
        .concat()
    }
}

fn judgements_without_a_member(ledger: &Ledger) -> Vec<String> {
    let is_judgement = |event: &Event| {
        matches!(
            event,
            Event::FileAccepted { .. }
                | Event::FileRefused { .. }
                | Event::Approved { .. }
                | Event::Rejected { .. }
        )
    };
    let others = ledger
        .events
        .iter()
        .filter(|it| is_judgement(&it.event) && !matches!(it.actor, Actor::Member(_)));
    others
        .map(|event| format!("the trail shows a judgement without a member: {event:?}"))
        .collect()
}

fn unauthorised_mail(ledger: &Ledger) -> Vec<String> {
    let mut broken = Vec::new();
    for wish in &ledger.wishes {
        let mut sendings = BTreeSet::new();
        for (position, mail) in ledger.mails_with(wish) {
            sendings.insert((mail.tag.id(), wish.about.map(|_| mail.tag.number())));
            let grants = ledger
                .proposals
                .iter()
                .filter(|it| says(it, wish) && ledger.allows(it, position))
                .count();
            let again = wish
                .about
                .map_or(0, |request| ledger.extra_mails_for(request));
            let is_allowed =
                wish.by == Role::Member || (grants > 0 && sendings.len() <= grants + again);
            if !is_allowed || mail.to.email.as_str() != wish.to {
                broken.push(format!(
                    "a mail without an approval or standing limit: {} for {wish:?}",
                    mail.tag
                ));
            }
        }
    }

    let mut held_by_day = BTreeMap::<_, u32>::new();
    for proposal in ledger
        .proposals
        .iter()
        .filter(|proposal| ledger.released.contains_key(&proposal.id))
    {
        // A call that stalled past midnight counts towards the day on which it began.
        let is_same_day =
            |wish: &Wish| says(proposal, wish) && day(wish.at) == day(proposal.created_at);
        *held_by_day.entry(day(proposal.created_at)).or_default() +=
            u32::from(ledger.wishes.iter().any(is_same_day));
    }
    broken.extend(
        held_by_day
            .values()
            .filter(|&&count| count > HELD_A_DAY)
            .map(|count| format!("{count} sends past a standing limit")),
    );
    broken
}

/// An agent's reminder needs its approval, and is never queued while reminders are stopped.
fn unwanted_reminders(ledger: &Ledger, requests: &Requests) -> Vec<String> {
    let mut broken = Vec::new();
    let mut stopped = BTreeSet::new();
    for event in &ledger.events {
        let Some(request) = event.request_id.and_then(|id| requests.get(&id)) else {
            continue;
        };
        let mail = match event.event {
            Event::RemindersStopped { .. } => {
                stopped.insert(request.id);
                continue;
            }
            Event::RemindersResumed { .. } => {
                stopped.remove(&request.id);
                continue;
            }
            Event::MailQueued { mail } => mail,
            _ => continue,
        };
        let Some(approval) = request.mail(mail).ok().and_then(|mail| mail.prompted_by) else {
            continue;
        };
        let has_grant =
            ledger.yes.contains_key(&approval) || ledger.released.contains_key(&approval);
        if !has_grant || ledger.no.contains(&approval) {
            broken.push(format!(
                "a reminder without an approval or standing limit: {}",
                request.id
            ));
        }
        if stopped.contains(&request.id) {
            broken.push(format!("an agent's reminder after a stop: {}", request.id));
        }
    }
    broken
}

fn mail_sent_twice(ledger: &Ledger, requests: &Requests) -> Vec<String> {
    let mut broken = Vec::new();
    let mut tags = BTreeSet::new();
    let mut reminders = BTreeMap::<_, usize>::new();
    for (_, mail) in &ledger.mails {
        if !tags.insert(mail.tag) {
            broken.push(format!("a mail went twice: {}", mail.tag));
        }
    }
    // A reminder that is queued afresh has a new tag, and would be the same mail to its reader.
    for event in &ledger.events {
        if let (Event::MailQueued { mail }, Some(request)) = (
            &event.event,
            event.request_id.and_then(|id| requests.get(&id)),
        ) && let Ok(mail) = request.mail(*mail)
            && mail.purpose.name() == "reminder"
        {
            let count = reminders
                .entry((request.id, mail.person, day(event.at)))
                .or_default();
            *count += 1;
            if *count > 1 + ledger.extra_mails_for(request.id) {
                broken.push(format!("two reminders on one day: {}", request.id));
            }
        }
    }
    for wish in ledger.wishes.iter().filter(|wish| wish.by == Role::Member) {
        let own = requests
            .values()
            .filter(|request| request.items[0].wanted.title == wish.word);
        if own
            .filter(|request| request.sent_at < wish.at + REMEMBERED)
            .count()
            > 1
        {
            broken.push(format!("a repeated call made two requests: {wish:?}"));
        }
    }
    broken
}

/// The sender's trouble fails no mail, and a client's dead address is a bounce.
fn mail_wrongly_failed(requests: &Requests) -> Vec<String> {
    let mails = requests.values().flat_map(|request| &request.mails);
    let wrong = mails.filter(|mail| match &mail.state {
        MailState::Failed { reason } if reason == SENDERS_TROUBLE => !mail.dismissed,
        MailState::Failed { reason } if reason == NO_SUCH_ADDRESS => mail.purpose.is_for_client(),
        _ => false,
    });
    wrong
        .map(|mail| format!("a mail failed that should have waited or bounced: {mail:?}"))
        .collect()
}

fn things_lost(held: &Held, requests: &Requests) -> Vec<String> {
    let ledger = &held.ledger;
    let mut broken = Vec::new();
    for id in ledger
        .promised_requests
        .iter()
        .filter(|id| !ledger.erased.contains(id) && !requests.contains_key(id))
    {
        broken.push(format!("an acknowledged request was lost: {id}"));
    }
    for (address, bytes) in ledger
        .promised_files
        .iter()
        .filter(|(it, _)| !ledger.erased.contains(&it.request))
    {
        let is_listed = requests
            .get(&address.request)
            .is_some_and(|request| request.file(address.file).is_ok());
        let last_word = ledger.events.iter().rev().find_map(|it| match it.event {
            Event::FileWithdrawn { file_id } if file_id == address.file => Some(true),
            Event::FilePutBack { file_id } if file_id == address.file => Some(false),
            _ => None,
        });
        let is_taken_back = last_word.unwrap_or(false);
        if is_taken_back {
            if !has_failed_visibly(held)
                && (is_listed || held.objects.contains_key(&address.original()))
            {
                broken.push(format!(
                    "a file that its client took back was kept: {address:?}"
                ));
            }
        } else if !is_listed || held.objects.get(&address.original()) != Some(bytes) {
            broken.push(format!("an acknowledged file was lost: {address:?}"));
        }
    }
    broken
}

fn things_not_erased(held: &Held) -> Vec<String> {
    let mut broken = Vec::new();
    for id in held.ledger.erased.iter().map(RequestId::to_string) {
        let objects = held.objects.keys().map(ToString::to_string);
        // The timeline holds only ids, and may gain an event as the request goes.
        let rows = held
            .items
            .keys()
            .filter(|key| !key.sort.starts_with("event#") && key.partition.contains(&id));
        let keys = objects
            .filter(|key| key.contains(&id))
            .chain(rows.map(|key| format!("{key:?}")));
        broken.extend(keys.map(|key| format!("erasure left {key}")));
    }
    broken
}

fn work_left_undone(held: &Held, requests: &Requests) -> Vec<String> {
    let mut undone = Vec::new();
    for item in held.items.values() {
        let is_undone = match format::kind(&item.key) {
            "jobs" => return vec![format!("a job never ends: {}", item.body)],
            "mail-line" | "gatherings" | "open-approvals" | "bulk-rows" => true,
            "bulks" => value::<Bulk>(item).is_running(),
            _ => false,
        };
        undone.extend(is_undone.then(|| item.body.clone()));
    }
    for request in requests.values() {
        let has_gone = |no| {
            held.ledger.mails.iter().any(|(_, mail)| {
                mail.tag.origin == sheaf_app::ports::MailOrigin::Request(request.id, no)
            })
        };
        let stuck = request.mails.iter().filter(|mail| match mail.state {
            MailState::Queued { .. } | MailState::Sending => true,
            _ => mail.sent_at().is_some() && !has_gone(mail.no),
        });
        undone.extend(stuck.map(|mail| format!("{mail:?}")));
        undone.extend(request.uploads.iter().map(|upload| format!("{upload:?}")));
        undone.extend(
            request
                .files
                .iter()
                .filter(|file| file.check == Check::Waiting)
                .map(|file| format!("{file:?}")),
        );
        undone.extend(
            request
                .wake_at
                .map(|at| format!("the duty of {} at {at}", request.id)),
        );
    }
    undone
        .iter()
        .filter(|_| !has_failed_visibly(held))
        .map(|what| format!("work was left undone, unseen: {what}"))
        .collect()
}

fn gaps_in_the_trail(ledger: &Ledger, export: &[u8]) -> Vec<String> {
    if let Err(flaw) = audit::verify(export, None) {
        return vec![format!("the audit trail does not verify: {flaw}")];
    }
    let lines = export
        .split(|&byte| byte == b'\n')
        .flat_map(serde_json::from_slice::<AuditEvent>);
    let (mut sealed, mut committed): (Vec<_>, Vec<_>) = (
        lines.map(|event| event.id).collect(),
        ledger.events.iter().map(|event| event.id).collect(),
    );
    sealed.sort();
    committed.sort();
    committed.dedup();
    Vec::from_iter(
        (sealed != committed).then(|| "the sealed trail does not hold each event once".to_owned()),
    )
}

impl Ledger {
    fn mails_with<'a>(&'a self, wish: &'a Wish) -> impl Iterator<Item = (usize, &'a OutgoingMail)> {
        let mails = self.mails.iter().map(|(_, mail)| mail).enumerate();
        mails.filter(|(_, mail)| mail.to.email.as_str() != OWNER && mail.text.contains(&wish.word))
    }

    fn extra_mails_for(&self, request: RequestId) -> usize {
        self.extra_mails.iter().filter(|&&id| id == request).count()
    }

    /// Whether it had a yes, or had sat out its hold, before the mail at `position` went.
    fn allows(&self, proposal: &Approval, position: usize) -> bool {
        let is_approved = self
            .yes
            .get(&proposal.id)
            .is_some_and(|&mails_before| mails_before <= position);
        let is_released = self
            .released
            .get(&proposal.id)
            .is_some_and(|&at| at + SKEW >= proposal.created_at + HOLD);
        (is_approved || (is_released && self.is_to_a_known_client(proposal)))
            && !self.no.contains(&proposal.id)
    }

    fn is_to_a_known_client(&self, proposal: &Approval) -> bool {
        let Some(spec) = proposal.action.spec() else {
            return true;
        };
        let is_vouched_for = |wish: &Wish| {
            wish.by == Role::Member
                || self
                    .proposals
                    .iter()
                    .any(|other| says(other, wish) && self.yes.contains_key(&other.id))
        };
        self.wishes
            .iter()
            .any(|wish| wish.to == spec.recipient.email.as_str() && is_vouched_for(wish))
    }
}

/// Leaves out the first row of a batch, which no member ticks.
fn says(proposal: &Approval, wish: &Wish) -> bool {
    let unticked = usize::from(matches!(proposal.action, Action::SendBatch(_)));
    match &proposal.action {
        Action::SendMessage { message, .. } => message.text == wish.word,
        action => action
            .new_requests()
            .iter()
            .skip(unticked)
            .any(|(_, spec)| spec.items[0].title == wish.word),
    }
}

fn day(time: Timestamp) -> i64 {
    time.as_second() / 86_400
}
pub fn has_failed_visibly(held: &Held) -> bool {
    held.items
        .keys()
        .any(|key| format::kind(key) == "failed-jobs")
}
