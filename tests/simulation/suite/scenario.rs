//! Each run is about one part of Sheaf, so that its few calls meet on the same things.

use futures::executor::block_on;
use jiff::SignedDuration;
use sheaf_app::Result;

use crate::{
    fate::{Role, SKEW, STEP_BACK},
    rules::Requests,
    run::Firm,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    /// Members and agents send requests, and members approve, steer and erase them.
    Sending,
    /// Members judge files and change their minds, while clients answer.
    Review,
    /// Colleagues come and go, while repeating sends fall due.
    Office,
    /// Three people answer and upload on one request, and one of them may be erased.
    Joint,
}

impl Scenario {
    pub fn of(seed: u64) -> Self {
        match seed % 10 {
            7 => Self::Joint,
            _ => [Self::Sending, Self::Review, Self::Office][(seed % 3) as usize],
        }
    }

    pub fn furthest_back(self) -> SignedDuration {
        if self == Self::Sending {
            SKEW
        } else {
            STEP_BACK
        }
    }

    pub fn calls(self) -> usize {
        if self == Self::Sending { 40 } else { 30 }
    }

    /// Whether the workers at times catch up. What people do next often rests on a mail having gone.
    pub fn has_lulls(self) -> bool {
        self != Self::Sending
    }

    /// Each is as likely as the next to make a call.
    pub fn callers(self) -> &'static [Role] {
        match self {
            Self::Sending => &[Role::Member, Role::Member, Role::Client, Role::Agent],
            Self::Review => &[Role::Member, Role::Member, Role::Client],
            Self::Joint => &[Role::Member, Role::Client, Role::Client],
            Self::Office => &[
                Role::Member,
                Role::Member,
                Role::Member,
                Role::Member,
                Role::Client,
            ],
        }
    }
}

impl Firm {
    pub async fn before_the_storm(&mut self) -> Result<()> {
        match self.scenario {
            Scenario::Sending => self.take_on_agents().await,
            Scenario::Review => self.gather_files().await,
            Scenario::Office => self.open_the_office().await,
            Scenario::Joint => self.send_to_three().await,
        }
    }

    pub async fn play(&self, role: Role) -> Result<()> {
        match self.scenario {
            Scenario::Sending => self.act(role).await,
            Scenario::Review => self.act_in_review(role).await,
            Scenario::Office => self.act_in_office(role).await,
            Scenario::Joint => self.act_jointly(role).await,
        }
    }

    pub fn after_the_storm(&self) {
        match self.scenario {
            Scenario::Sending => self.fall_silent_at_times(),
            Scenario::Review => block_on(self.finish_reviewing()),
            Scenario::Office => block_on(self.see_out_another_round()),
            Scenario::Joint => self.release_the_erased(),
        }
    }

    pub async fn broken_rules_of_scenario(&self, requests: &Requests) -> Vec<String> {
        match self.scenario {
            Scenario::Sending => Vec::new(),
            Scenario::Review => self.broken_verdict_rules(requests).await,
            Scenario::Joint => self.broken_joint_rules(requests),
            Scenario::Office => [
                self.broken_team_rules(requests),
                self.rounds_gone_wrong(requests),
            ]
            .concat(),
        }
    }
}
