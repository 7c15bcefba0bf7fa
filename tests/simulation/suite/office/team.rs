//! Only an owner's standing word lets anyone in, there is always an owner, and no work stays with someone who has left.

use std::collections::{BTreeMap, BTreeSet};

use sheaf_domain::{
    event::{Actor, Event},
    ids::{InvitationId, MemberId},
    workspace::Role,
};

use crate::{
    ledger::{Commit, Deed, Ledger},
    rules::{Requests, has_failed_visibly},
    run::Firm,
};

/// Who is in the firm and who is invited, by the trail.
#[derive(Default)]
struct Team {
    roles: BTreeMap<MemberId, Role>,
    /// The last commit after which each was an owner.
    owner_until: BTreeMap<MemberId, usize>,
    offers: BTreeMap<InvitationId, Offer>,
}

struct Offer {
    email: &'static str,
    role: Role,
    by: MemberId,
}

impl Firm {
    pub fn broken_team_rules(&self, requests: &Requests) -> Vec<String> {
        let held = self.outside.held();
        let ledger = &held.ledger;
        let mut team = Team::default();
        let mut broken = Vec::new();
        for (turn, commit) in ledger.commits.iter().enumerate() {
            broken.extend(team.follow(ledger, commit));
            let owners: Vec<_> = team
                .roles
                .iter()
                .filter(|(_, role)| **role == Role::Owner)
                .collect();
            if owners.is_empty() {
                broken.push("the firm was left without an owner".to_owned());
            }
            team.owner_until
                .extend(owners.into_iter().map(|(&id, _)| (id, turn)));
        }
        let addresses: BTreeSet<_> = ledger.joined.values().map(|member| &member.email).collect();
        if addresses.len() < ledger.joined.len() {
            self.outside.fate.note("a removed member invited back");
        }
        if !has_failed_visibly(&held) {
            let left = requests
                .values()
                .filter(|request| !team.roles.contains_key(&request.sender.member));
            broken.extend(
                left.map(|request| {
                    format!("a request stays with a removed member: {}", request.id)
                }),
            );
        }
        broken
    }
}

impl Team {
    fn follow(&mut self, ledger: &Ledger, commit: &Commit) -> Option<String> {
        let mut broken = None;
        for audited in ledger.events_of(commit) {
            match (&audited.event, audited.actor, &commit.deed) {
                (
                    &Event::MemberInvited { invitation_id },
                    Actor::Member(by),
                    &Some(Deed::Invite { email, role }),
                ) => {
                    self.offers.insert(invitation_id, Offer { email, role, by });
                }
                (Event::InvitationWithdrawn { invitation_id }, ..) => {
                    self.offers.remove(invitation_id);
                }
                (&Event::MemberAdded { member_id }, _, deed) => {
                    let member = &ledger.joined[&member_id];
                    // Without a link, it is the operator who adds them.
                    if let Some(Deed::Join { began }) = *deed
                        && !self.invites(member.email.as_str(), member.role, began)
                    {
                        broken = Some(format!(
                            "someone joined without a standing invitation: {member:?}"
                        ));
                    }
                    self.roles.insert(member_id, member.role);
                }
                (&Event::RoleChanged { member_id, role }, ..) => {
                    self.roles.insert(member_id, role);
                }
                (Event::MemberRemoved { member_id }, ..) => {
                    self.roles.remove(member_id);
                    self.offers
                        .retain(|_, offer| offer.email != ledger.joined[member_id].email.as_str());
                }
                _ => {}
            }
        }
        broken
    }

    /// A change of role counts from the next call, so the inviter need be an owner only at some time during this one.
    fn invites(&self, email: &str, role: Role, began: usize) -> bool {
        let was_owner = |id| {
            self.owner_until
                .get(id)
                .is_some_and(|&turn| turn + 1 >= began)
        };
        self.offers
            .values()
            .any(|offer| offer.email == email && offer.role == role && was_owner(&offer.by))
    }
}
