//! How much of a person's attention an agent's action needs, judged by what it would do.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{
    ids::TemplateId,
    key::Standing,
    tool::{Mode, Tool},
};

/// What an action would do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Reaches nobody, and can be undone.
    StaysInside,
    Mails(Reach),
    /// Is a question to a member.
    Asks,
    /// Is a judgement, or changes who may do what.
    Decides,
}

impl Effect {
    /// The mildest thing that a call of this tool can do.
    pub fn at_best(tool: Tool) -> Self {
        let routine = Reach {
            is_known_client: true,
            cites_evidence: true,
            ..Reach::default()
        };
        match tool {
            Tool::RequestHumanApproval => Self::Asks,
            Tool::CreateRequests => Self::Mails(Reach {
                is_batch: true,
                ..routine
            }),
            Tool::SendMessage => Self::Mails(Reach {
                has_own_words: true,
                ..routine
            }),
            _ if tool.mails_a_client() => Self::Mails(routine),
            _ => Self::StaysInside,
        }
    }
}

/// What bears on whether a mail can go without a yes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    pub is_batch: bool,
    pub is_known_client: bool,
    pub client_wants_quiet: bool,
    pub cites_evidence: bool,
    pub has_copies: bool,
    pub has_attachments: bool,
    pub has_own_cadence: bool,
    /// The client would read something that neither a member nor Sheaf wrote.
    pub has_own_words: bool,
    pub has_similar_open: bool,
    /// For a new request, the template that it follows to the letter, if any. `None` for anything else.
    pub follows: Option<Option<TemplateId>>,
}

/// A key's standing permission, and how much of today's it has used.
#[derive(Clone, Copy, Debug)]
pub struct Allowance<'a> {
    pub standing: &'a Standing,
    pub used_today: u32,
    pub today: Date,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tier {
    Free,
    /// Goes after a wait in which it can be cancelled.
    Held,
    Ask(Vec<Concern>),
    Never,
}

/// One reason why a person is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    OwnWords,
    /// Only in approvals that 0.1.0 stored.
    Wording(WordingFlag),
    SimilarOpen,
    RevisesRejection,
    TemplateChanged,
    NoRoomInPlan,
    NewClient,
    ClientWantsQuiet,
    Copies,
    Attachments,
    Batch,
    OwnCadence,
    NoEvidence,
    NotAChosenTemplate,
    OverDailyLimit,
    /// Only in approvals that 0.1.0 stored.
    HeldTooLong,
    NoStandingPermission,
    BeingCorrected,
    ToolAsks,
    Question,
}

/// What the word list of 0.1.0 found. Nothing makes one now, but stored approvals cite them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WordingFlag {
    BankDetails,
    Link,
    NewAddress,
    Money,
    LegalThreat,
    Disguise,
}

pub fn tier(effect: &Effect, mode: Mode, allowance: Option<Allowance>) -> Tier {
    match (effect, mode) {
        (Effect::Decides, _) | (_, Mode::Off) => Tier::Never,
        (Effect::Asks, _) => Tier::Ask(vec![Concern::Question]),
        (Effect::StaysInside, Mode::Ask) => Tier::Ask(vec![Concern::ToolAsks]),
        (Effect::StaysInside, Mode::Automatic) => Tier::Free,
        (Effect::Mails(reach), _) => match concerns(reach, mode, allowance) {
            none if none.is_empty() => Tier::Held,
            concerns => Tier::Ask(concerns),
        },
    }
}

fn concerns(reach: &Reach, mode: Mode, allowance: Option<Allowance>) -> Vec<Concern> {
    let allowance = allowance.filter(|allowance| allowance.today <= allowance.standing.until);
    let strays = |chosen: &Standing| {
        !chosen.templates.is_empty()
            && reach
                .follows
                .is_some_and(|template| template.is_none_or(|id| !chosen.templates.contains(&id)))
    };
    let all = [
        (Concern::OwnWords, reach.has_own_words),
        (Concern::SimilarOpen, reach.has_similar_open),
        (Concern::NewClient, !reach.is_known_client),
        (Concern::ClientWantsQuiet, reach.client_wants_quiet),
        (Concern::Copies, reach.has_copies),
        (Concern::Attachments, reach.has_attachments),
        (Concern::OwnCadence, reach.has_own_cadence),
        (Concern::Batch, reach.is_batch),
        (Concern::NoEvidence, !reach.cites_evidence),
        (
            Concern::NotAChosenTemplate,
            allowance.is_some_and(|allowance| strays(allowance.standing)),
        ),
        (
            Concern::OverDailyLimit,
            allowance.is_some_and(|left| left.used_today >= left.standing.per_day),
        ),
        (Concern::NoStandingPermission, allowance.is_none()),
        (Concern::ToolAsks, allowance.is_some() && mode == Mode::Ask),
    ];
    all.into_iter()
        .filter_map(|(concern, applies)| applies.then_some(concern))
        .collect()
}

impl Tier {
    /// With one more reason to ask.
    pub fn and(self, concern: Concern) -> Self {
        match self {
            Self::Free | Self::Held => Self::Ask(vec![concern]),
            Self::Ask(concerns) => Self::Ask([vec![concern], concerns].concat()),
            Self::Never => Self::Never,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Free => "free",
            Self::Held => "held",
            Self::Ask(_) => "ask",
            Self::Never => "never",
        }
    }

    pub fn reasons(&self) -> Vec<&'static str> {
        match self {
            Self::Free => vec!["It reaches nobody, and can be undone."],
            Self::Held => vec!["It is within the key's standing permission."],
            Self::Ask(concerns) => concerns.iter().map(|concern| concern.in_words()).collect(),
            Self::Never => vec!["It is not open to this key."],
        }
    }
}

impl Concern {
    /// Why it came to wait. What may since have changed is in the past tense.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::OwnWords => "The client would read words that the agent wrote.",
            Self::SimilarOpen => "The client had a similar request open.",
            Self::RevisesRejection => "It revises a proposal that a member rejected.",
            Self::TemplateChanged => "Its template was changed or deleted while it was held.",
            Self::NoRoomInPlan => "The plan's requests for the month were used up.",
            Self::Wording(WordingFlag::Money) => "The text mentions money.",
            Self::Wording(WordingFlag::BankDetails) => {
                "The text mentions bank details or a password."
            }
            Self::Wording(WordingFlag::LegalThreat) => "The text may be a legal threat.",
            Self::Wording(WordingFlag::Link) => "The text holds a link.",
            Self::Wording(WordingFlag::NewAddress) => {
                "The text holds a new address or phone number."
            }
            Self::Wording(WordingFlag::Disguise) => "The text has a word that mixes alphabets.",
            Self::NewClient => "No member had written to this client before.",
            Self::ClientWantsQuiet => "Reminders to this client had been stopped.",
            Self::Copies => "It is copied to other people.",
            Self::Attachments => "It has attachments.",
            Self::OwnCadence => "The agent chose its own days for the reminders.",
            Self::Batch => "A batch always needs a yes.",
            Self::NoEvidence => "It cites no evidence.",
            Self::NotAChosenTemplate => {
                "It does not follow a template that the standing permission names."
            }
            Self::OverDailyLimit => "The day's standing permission has too little left for it.",
            Self::HeldTooLong => "Its deadline passed while it was held.",
            Self::NoStandingPermission => "The key has no standing permission.",
            Self::BeingCorrected => "A member has begun to correct it.",
            Self::ToolAsks => "The key is set to ask before using this tool.",
            Self::Question => "The agent chose to ask.",
        }
    }

    /// How much it should move a card up the page. Nothing, if it says more about the key than about the mail.
    ///
    /// The sum is part of a stored key, so a value must never change.
    pub fn risk(self) -> u32 {
        match self {
            Self::Wording(
                WordingFlag::BankDetails
                | WordingFlag::Link
                | WordingFlag::NewAddress
                | WordingFlag::Disguise,
            ) => 8,
            Self::Wording(WordingFlag::Money | WordingFlag::LegalThreat) => 6,
            Self::Copies | Self::Attachments => 4,
            Self::NewClient | Self::ClientWantsQuiet | Self::Batch => 3,
            Self::OwnWords | Self::RevisesRejection => 2,
            Self::NoEvidence | Self::OwnCadence => 1,
            _ => 0,
        }
    }
}
