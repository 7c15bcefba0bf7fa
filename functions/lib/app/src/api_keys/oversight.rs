//! A month of each key's work, for a member to judge whether the asking is worth their while.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Range,
};

use futures::future::try_join_all;
use jiff::{SignedDuration, Timestamp, civil::Date};
use sheaf_domain::{
    approval::{Approval, ApprovalStatus, Stub},
    event::{Actor, Event},
    hours::WorkingHours,
    ids::RequestId,
    key::ApiKey,
    request::Summary,
    tier::Concern,
    tool::Tool,
};

use crate::{
    App, Error, Result,
    auth::{Counted, SignedIn, Tally},
};

/// Nobody reads a mail and its recipient in less.
const TOO_QUICK: SignedDuration = SignedDuration::from_secs(5);
const ENOUGH_TO_TELL: usize = 10;
const PROPOSALS_SHOWN: usize = 20;
const CALLS_READ: usize = 2_000;
const REQUESTS_NAMED: usize = 8;

pub struct KeyMonth {
    pub key: ApiKey,
    pub ran: Tally,
    pub denied: Tally,
    pub held: usize,
    /// Would have been held, but for a limit or a warning.
    pub promoted: usize,
    pub approved: usize,
    pub rejected: usize,
    pub expired: usize,
    pub median_decision: Option<SignedDuration>,
    pub looks_rubber_stamped: bool,
    pub saving: Option<Saving>,
    /// Mails to clients that a member said yes to.
    pub mails_approved: usize,
    /// Those that went ahead under a standing permission.
    pub mails_unattended: usize,
    /// Its latest proposals, and how many it made in all.
    pub proposals: Vec<Approval>,
    pub proposed: usize,
    /// Its latest calls that reached nobody, by tool: how many, and the requests that they named.
    pub calls: BTreeMap<Tool, (usize, Vec<Summary>)>,
    /// It made more than those.
    pub has_earlier_calls: bool,
}

/// A standing permission of `per_day` would have spared `taps` approvals.
pub struct Saving {
    pub per_day: usize,
    pub taps: usize,
}

impl App {
    pub async fn month_in_review(&self, who: &SignedIn, month: Date) -> Result<Vec<KeyMonth>> {
        let scope = who.scope();
        let hours = &who.workspace().settings.hours;
        let span = hours.end_of(month.first_of_month().yesterday().unwrap_or(month))
            ..hours.end_of(month.last_of_month());
        let (keys, stubs) = futures::try_join!(
            self.keys(who),
            self.records.all(scope.approvals_within(span.clone()))
        )?;
        let review = async |key: ApiKey| {
            let tally = |counted| self.tally_of(scope, Actor::Key(key.id), counted, month);
            let (ran, denied) = futures::try_join!(tally(Counted::Calls), tally(Counted::Denials))?;
            let own: Vec<_> = stubs.iter().filter(|stub| stub.key == key.id).collect();
            let mut review = KeyMonth::new(key, ran, denied, &own, hours);
            review.proposals = self
                .approvals_by_id(who, own.iter().take(PROPOSALS_SHOWN).map(|stub| stub.id))
                .await?;
            count_mails(self, who, &mut review, &own).await?;
            count_calls(self, who, &mut review, span.clone()).await?;
            Ok::<_, Error>(review)
        };
        let mut months = try_join_all(keys.into_iter().map(review)).await?;
        months.retain(|month| {
            month.key.is_live(self.now())
                || month.ran.total + month.denied.total > 0
                || month.proposed > 0
        });
        Ok(months)
    }
}

async fn count_mails(
    app: &App,
    who: &SignedIn,
    review: &mut KeyMonth,
    stubs: &[&Stub],
) -> Result<()> {
    for stub in stubs
        .iter()
        .filter(|stub| stub.status == ApprovalStatus::Approved && stub.tool.mails_a_client())
    {
        let mails = match stub.mails {
            // 0.1.0 did not count them.
            0 => app.frozen_approval(who, stub.id).await?.ticked().len(),
            counted => counted,
        };
        if stub.decided_at.is_some() {
            review.mails_approved += mails
        } else {
            review.mails_unattended += mails
        }
    }
    Ok(())
}

async fn count_calls(
    app: &App,
    who: &SignedIn,
    review: &mut KeyMonth,
    span: Range<Timestamp>,
) -> Result<()> {
    let activity = who
        .scope()
        .key_activity_within(review.key.id, span)
        .page(None, CALLS_READ)?;
    let commits = app.records.page(activity).await?;
    review.has_earlier_calls = commits.next_cursor.is_some();
    let mut by_tool = BTreeMap::<Tool, (usize, BTreeSet<RequestId>)>::new();
    for audited in commits.items.iter().flatten() {
        if let Event::ToolUsed { tool, about } = audited.event {
            let (calls, named) = by_tool.entry(tool).or_default();
            *calls += 1;
            if named.len() < REQUESTS_NAMED {
                named.extend(about);
            }
        }
    }
    for (tool, (calls, named)) in by_tool {
        review
            .calls
            .insert(tool, (calls, app.summaries(who, named).await?));
    }
    Ok(())
}

impl KeyMonth {
    fn new(key: ApiKey, ran: Tally, denied: Tally, stubs: &[&Stub], hours: &WorkingHours) -> Self {
        let count = |is: &dyn Fn(&Stub) -> bool| stubs.iter().filter(|stub| is(stub)).count();
        let is_approved =
            |stub: &Stub| stub.status == ApprovalStatus::Approved && stub.decided_at.is_some();
        let is_promoted = |stub: &Stub| {
            let never_eligible = [
                Concern::NoStandingPermission,
                Concern::ToolAsks,
                Concern::Question,
                Concern::Batch,
                Concern::OwnWords,
            ];
            !stub.concerns.is_empty()
                && !stub
                    .concerns
                    .iter()
                    .any(|concern| never_eligible.contains(concern))
        };
        let mut waits: Vec<_> = stubs
            .iter()
            .filter_map(|stub| Some(stub.decided_at?.duration_since(stub.created_at)))
            .collect();
        waits.sort();
        Self {
            held: count(&|stub| stub.was_held),
            promoted: count(&is_promoted),
            approved: count(&is_approved),
            rejected: count(&|stub| stub.status == ApprovalStatus::Rejected),
            expired: count(&|stub| stub.status == ApprovalStatus::Expired),
            median_decision: waits.get(waits.len() / 2).copied(),
            looks_rubber_stamped: looks_rubber_stamped(
                stubs.iter().copied().filter(|stub| is_approved(stub)),
            ),
            saving: saving(
                stubs.iter().copied().filter(|stub| is_approved(stub)),
                hours,
            ),
            mails_approved: 0,
            mails_unattended: 0,
            proposals: Vec::new(),
            proposed: stubs.len(),
            calls: BTreeMap::new(),
            has_earlier_calls: false,
            key,
            ran,
            denied,
        }
    }
}

/// Most yeses came within moments of the proposal, or of the yes before.
fn looks_rubber_stamped<'a>(approved: impl Iterator<Item = &'a Stub>) -> bool {
    let mut times: Vec<_> = approved
        .filter_map(|stub| Some((stub.decided_at?, stub.created_at)))
        .collect();
    times.sort();
    let began_reading = |position: usize| {
        times[position].1.max(
            position
                .checked_sub(1)
                .map_or(times[0].1, |last| times[last].0),
        )
    };
    let quick = (0..times.len())
        .filter(|&position| times[position].0.duration_since(began_reading(position)) < TOO_QUICK);
    times.len() >= ENOUGH_TO_TELL && quick.count() * 2 > times.len()
}

fn saving<'a>(approved: impl Iterator<Item = &'a Stub>, hours: &WorkingHours) -> Option<Saving> {
    let about_the_key = [
        Concern::NoStandingPermission,
        Concern::OverDailyLimit,
        Concern::ToolAsks,
    ];
    let mut mails_by_day = HashMap::<Date, usize>::new();
    let mut taps = 0;
    for stub in approved.filter(|stub| {
        // A row without its count is from 0.1.0, which did not tell an agent's words from a member's.
        stub.mails > 0 && stub.concerns.iter().all(|why| about_the_key.contains(why))
    }) {
        *mails_by_day
            .entry(hours.date_at(stub.created_at))
            .or_default() += stub.mails;
        taps += 1;
    }
    Some(Saving {
        per_day: *mails_by_day.values().max()?,
        taps,
    })
}
