//! No mail asks for what is not owed, every standing refusal is told, and undo leaves no trace.

use sheaf_domain::{
    event::{Actor, Event},
    ids::MailNo,
    request::{Attention, Purpose, Request, Tell},
};

use super::{case::Case, people::CADENCE};
use crate::{
    fate::Fate,
    ledger::Ledger,
    rules::{Requests, has_failed_visibly},
    run::Firm,
};

/// It begins the one list in a mail that invites files and does not ask for them.
const INVITING: &str = "We could not accept a file";
const BY_THE_CADENCE: Purpose = Purpose::Reminder { scheduled: true };

impl Firm {
    pub async fn broken_verdict_rules(&self, requests: &Requests) -> Vec<String> {
        let rows = self
            .app
            .summaries(&self.member, requests.keys().copied())
            .await
            .unwrap();
        let fate = &self.outside.fate;
        let held = self.outside.held();
        let mut broken = Vec::new();
        for row in rows {
            let case = replay(fate, &held.ledger, &requests[&row.id], &mut broken);
            if !has_failed_visibly(&held) {
                broken.extend(untold(&case, held.ledger.mails.len(), row.attention));
            }
        }
        broken
    }
}

/// Checks each commit against all that came before it.
fn replay<'a>(
    fate: &Fate,
    ledger: &'a Ledger,
    request: &'a Request,
    broken: &mut Vec<String>,
) -> Case<'a> {
    let mut case = Case::new(ledger, request);
    let mut unprompted_reminders = 0;
    for (turn, commit) in ledger.commits.iter().enumerate() {
        let events = ledger.events_of(commit);
        if events
            .iter()
            .all(|audited| audited.request_id != Some(request.id))
        {
            continue;
        }
        events
            .iter()
            .for_each(|audited| case.follow(turn, commit, audited));
        let has_verdicts = case
            .papers
            .values()
            .any(|paper| paper.verdicts().next().is_some());
        for audited in events {
            match audited.event {
                Event::MailAttempted { mail }
                    if case.is_for_client(mail) && is_last(ledger, turn, request, mail) =>
                {
                    broken.extend(wrong_in_mail(fate, &case, mail));
                }
                Event::MailQueued { mail } if audited.actor == Actor::System && !has_verdicts => {
                    unprompted_reminders +=
                        usize::from(request.mail(mail).unwrap().purpose == BY_THE_CADENCE);
                }
                Event::RequestCompleted if has_verdicts => {
                    fate.note("a completion after a correction")
                }
                Event::VerdictUndone {
                    client_was_told: true,
                    ..
                } => fate.note("an undo after its mail"),
                _ => {}
            }
        }
        broken.extend(wrong_status(&case));
    }
    if unprompted_reminders > CADENCE.len() {
        broken.push(format!(
            "an undone verdict brought more reminders: {}",
            request.id
        ));
    }
    case
}

/// Earlier attempts were turned away, and may have been worded otherwise.
fn is_last(ledger: &Ledger, turn: usize, request: &Request, mail: MailNo) -> bool {
    let mut later = ledger.commits[turn + 1..]
        .iter()
        .flat_map(|commit| ledger.events_of(commit));
    !later.any(|it| it.request_id == Some(request.id) && it.event == Event::MailAttempted { mail })
}

fn wrong_in_mail(fate: &Fate, case: &Case, no: MailNo) -> Vec<String> {
    let Some(text) = case.text_of(no) else {
        return Vec::new();
    };
    let mut wrong = Vec::new();
    let asking = text.split(INVITING).next().unwrap();
    for paper in case
        .papers
        .values()
        .filter(|paper| asking.contains(&format!("\n- {}", paper.title)))
    {
        if case.is_cancelled || case.is_complete || case.owes_nothing(paper) {
            wrong.push(format!("a mail asks for what is not owed: {}", paper.title));
        }
    }
    for word in text
        .split_whitespace()
        .filter(|word| word.starts_with("Remark"))
    {
        fate.note("a verdict's words in a mail");
        let mut verdicts = case
            .papers
            .values()
            .flat_map(|paper| paper.verdicts().map(move |it| (paper, it)));
        match verdicts.find(|(_, verdict)| verdict.words.iter().any(|own| own == word)) {
            None => wrong.push(format!("a mail carries an undone verdict's words: {word}")),
            Some((paper, verdict)) if case.is_over(paper, verdict) => {
                wrong.push(format!("a mail asks for what is not owed: {word}"));
            }
            Some(_) => {}
        }
    }
    if case.is_stopped_by_client && case.request.mail(no).unwrap().purpose == BY_THE_CADENCE {
        wrong.push("a reminder went to a client who had stopped them".to_owned());
    }
    wrong
        .iter()
        .map(|what| format!("{what}, in mail {no} of {}", case.request.id))
        .collect()
}

fn wrong_status(case: &Case) -> Option<String> {
    let mut needed = case.papers.values().filter(|paper| paper.is_needed());
    if !case.is_complete {
        let is_done = needed.all(|paper| case.is_settled(paper));
        return is_done.then(|| {
            format!(
                "a request stays open with nothing left to do: {}",
                case.request.id
            )
        });
    }
    needed.find_map(|paper| {
        let refusals = paper
            .verdicts()
            .filter(|it| paper.needs_replacement(it) && !paper.sets_aside(it));
        let answers: Vec<_> = refusals
            .map(|refusal| case.possible_answers(paper, refusal))
            .collect();
        // Each refusal needs a file of its own, so no set of files may have more refusals that only it can answer.
        let is_short = |files: &Vec<_>| {
            answers
                .iter()
                .filter(|own| own.iter().all(|file| files.contains(file)))
                .count()
                > files.len()
        };
        let what = format_args!("{} of {}", paper.title, case.request.id);
        answers
            .iter()
            .any(is_short)
            .then(|| format!("a request is complete past an unanswered refusal: {what}"))
    })
}

/// Once all work is done, each verdict that still asks something has been mailed, or a member can see why not.
fn untold(case: &Case, mails: usize, attention: Option<Attention>) -> Vec<String> {
    let request = case.request;
    let has_failed = request
        .mails
        .iter()
        .any(|mail| mail.purpose.is_for_client() && mail.needs_decision());
    if case.is_cancelled || request.people.first().undeliverable.is_some() || has_failed {
        return Vec::new();
    }
    // A complete request waits for nothing, so it is on no list of what needs a member.
    let is_listed = case.is_complete || attention.is_some_and(|it| it <= Attention::ClientNotTold);
    let mut untold = Vec::new();
    for paper in case.papers.values() {
        for verdict in paper
            .verdicts()
            .filter(|verdict| !paper.sets_aside(verdict))
        {
            let is_known = case.was_mailed(verdict, mails)
                || !case.possible_answers(paper, verdict).is_empty();
            let has_cause =
                verdict.demand.tell == Tell::Later || case.mail_trouble > Some(verdict.at);
            let is_left_to_a_member = has_cause && is_listed;
            if !is_known && !is_left_to_a_member {
                untold.push(format!(
                    "a standing verdict was never told: {verdict:?} of {}",
                    request.id
                ));
            }
        }
    }
    untold
}
