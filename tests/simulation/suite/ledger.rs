//! What people asked for and were told, and what each commit did. The rules are checked against this.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};
use sheaf_app::{
    files::FileAddress,
    format,
    ports::{ItemKey, OutgoingMail, StoreItem, Transaction, Write},
};
use sheaf_domain::{
    approval::{Action, Approval, State},
    event::{AuditEvent, Event},
    ids::{ApprovalId, ItemId, MemberId, RequestId},
    key::ApiKey,
    request::{File, Review},
    workspace::{self, Member},
};

use crate::{
    fate::{Role, Task},
    office::Office,
    review::Demand,
    webhooks::Post,
};

/// Something that someone wants a client to read. Its `word` is found in no other.
#[derive(Clone, Debug)]
pub struct Wish {
    pub word: String,
    pub to: String,
    pub by: Role,
    /// The request that it follows up, unless it is a new one.
    pub about: Option<RequestId>,
    pub at: Timestamp,
}

/// What someone set out to do, where the trail does not say it all.
#[derive(Clone, Debug)]
pub enum Deed {
    /// With `None`, a plain acceptance.
    Verdict(Option<Demand>),
    /// From a page that showed these words.
    Upload { read: String },
    Invite {
        email: &'static str,
        role: workspace::Role,
    },
    /// After so many commits.
    Join { began: usize },
}

/// One that was audited.
pub struct Commit {
    pub deed: Option<Deed>,
    pub mails_before: usize,
    events: Range<usize>,
}

#[derive(Default)]
pub struct Ledger {
    pub wishes: Vec<Wish>,
    /// Every mail that the provider took.
    pub mails: Vec<(Timestamp, OutgoingMail)>,
    /// Requests and proposals as they came to be.
    pub requests: Vec<RequestId>,
    pub proposals: Vec<Approval>,
    /// A member set out to approve it, when so many mails had gone.
    pub yes: BTreeMap<ApprovalId, usize>,
    /// Someone was told that it will not go.
    pub no: BTreeSet<ApprovalId>,
    pub released: BTreeMap<ApprovalId, Timestamp>,
    /// A member set out to have one more mail sent for it.
    pub extra_mails: Vec<RequestId>,
    /// Sheaf said that it has these, or storage took them while Sheaf had to be waiting.
    pub promised_requests: BTreeSet<RequestId>,
    pub promised_files: Vec<(FileAddress, Vec<u8>)>,
    /// The questions that someone was told had been answered.
    pub promised_answers: BTreeSet<ItemId>,
    pub erased: BTreeSet<RequestId>,
    /// Each member as they joined.
    pub joined: BTreeMap<MemberId, Member>,
    pub office: Office,
    pub posts: Vec<Post>,
    /// By the number of the task.
    pub deeds: BTreeMap<usize, Deed>,
    /// Both in the order of committing, whatever the clock said.
    pub commits: Vec<Commit>,
    pub events: Vec<AuditEvent>,
    pub broken: Vec<String>,
}

pub fn value<T: DeserializeOwned>(item: &StoreItem) -> T {
    #[derive(Deserialize)]
    struct Envelope<T> {
        value: T,
    }
    serde_json::from_str::<Envelope<T>>(&item.body)
        .unwrap()
        .value
}

impl Ledger {
    pub fn events_of(&self, commit: &Commit) -> &[AuditEvent] {
        &self.events[commit.events.clone()]
    }

    pub fn has(&self, event: &Event) -> bool {
        self.events.iter().any(|audited| audited.event == *event)
    }

    /// Sees a commit just before it is applied to `items`.
    pub fn witness(
        &mut self,
        transaction: &Transaction,
        task: Task,
        items: &BTreeMap<ItemKey, StoreItem>,
    ) {
        let Task { number, role } = task;
        let events_before = self.events.len();
        let mut changed = None;
        for write in transaction.writes() {
            let key = write.key();
            let old = items.get(write.key());
            let is_change = match (format::kind(key), key.sort.as_str(), write) {
                ("audit", _, Write::Put(new, _)) => {
                    self.events.extend(value::<Vec<AuditEvent>>(new));
                    false
                }
                ("members", _, Write::Put(new, _)) if old.is_none() => {
                    let member: Member = value(new);
                    self.joined.insert(member.id, member);
                    true
                }
                ("request", "part#0", Write::Put(..)) if old.is_none() => {
                    self.requests.push(request_of(key));
                    true
                }
                ("request", "part#0", Write::Delete(..)) => self.erased.insert(request_of(key)),
                ("request", sort, Write::Put(new, _)) if sort.starts_with("part#file#") => {
                    self.witness_file(old.map(value), &value(new), role)
                }
                ("request", sort, Write::Put(..)) => sort.starts_with("part#") && sort != "part#0",
                ("approval", _, Write::Put(new, _)) => {
                    self.witness_approval(old.map(value), value(new), role, items)
                }
                ("keys", _, Write::Put(new, _)) => {
                    let powers = |key: ApiKey| (key.revoked_at, key.standing, key.controls);
                    old.map(value).map(powers) != Some(powers(value(new)))
                }
                _ => false,
            };
            changed = changed.or(is_change.then_some(key));
        }
        let events = events_before..self.events.len();
        if !events.is_empty() {
            let deed = self.deeds.get(&number).cloned();
            self.commits.push(Commit {
                deed,
                mails_before: self.mails.len(),
                events,
            });
        } else if let Some(key) = changed {
            self.broken
                .push(format!("a change without its audit event: {key:?}"));
        }
    }

    fn witness_file(&mut self, old: Option<File>, new: &File, role: Role) -> bool {
        let is_verdict =
            |review: &Review| matches!(review, Review::Accepted { .. } | Review::Refused { .. });
        let before = old.as_ref().map_or(&Review::Pending, |old| &old.review);
        if *before != new.review
            && (is_verdict(before) || is_verdict(&new.review))
            && role != Role::Member
        {
            self.broken.push(format!(
                "a verdict without a member: {role:?} made {} {:?}",
                new.id, new.review
            ));
        }
        if old.as_ref().is_some_and(|old| old.content != new.content) {
            self.broken.push(format!("a file was altered: {}", new.id));
        }
        old.as_ref() != Some(new)
    }

    fn witness_approval(
        &mut self,
        old: Option<Approval>,
        new: Approval,
        role: Role,
        items: &BTreeMap<ItemKey, StoreItem>,
    ) -> bool {
        let is_change = old.as_ref().is_none_or(|old| old.status() != new.status());
        match new.state {
            State::Approved(_) | State::Rejected(_) if is_change && role != Role::Member => {
                self.broken
                    .push(format!("a decision without a member: {}", new.id));
            }
            State::Released { at } if is_change => {
                let keys = items
                    .values()
                    .filter(|item| format::kind(&item.key) == "keys")
                    .map(value::<ApiKey>);
                let is_in_members_words =
                    new.follows.is_some() || matches!(new.action, Action::SendReminders { .. });
                if is_in_members_words
                    && keys
                        .filter(|key| key.id == new.key)
                        .any(|key| key.revoked_at.is_none() && key.standing.is_some())
                {
                    self.released.insert(new.id, at);
                }
            }
            _ => {}
        }
        self.proposals.extend(old.is_none().then_some(new));
        is_change
    }
}

fn request_of(key: &ItemKey) -> RequestId {
    key.partition.rsplit('#').next().unwrap().parse().unwrap()
}
