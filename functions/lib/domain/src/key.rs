//! An API credential, and what its holder may do with it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use crate::{
    date,
    hours::WorkingHours,
    ids::{KeyId, MemberId, TemplateId},
    text,
    tier::Allowance,
    tool::{Mode, Preset, Tool},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApiKey {
    pub id: KeyId,
    pub name: String,
    pub kind: KeyKind,
    /// Who issued it. Its mail goes in their name, and they are asked to approve it.
    pub member: MemberId,
    pub secret_hash: String,
    /// All that it would change is only simulated.
    pub is_test: bool,
    pub controls: Controls,
    pub standing: Option<Standing>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
    pub last_used_at: Option<Timestamp>,
    pub gateway: Gateway,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connection: Option<Connection>,
}

/// An assistant that connected by OAuth. It holds tokens, and nobody holds the key itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Connection {
    /// Where the member was sent back to.
    pub origin: String,
    /// Names the one refresh token that is still good.
    pub refresh_nonce: uuid::Uuid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyKind {
    /// Reaches only the agent API.
    Agent,
    /// May also read the member API.
    Integration,
}

/// Where a key stands with the gateway that meters it, if there is one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gateway {
    None,
    Activating,
    /// The gateway knows it by its digest.
    Metered {
        id: String,
    },
    /// The gateway holds the key itself, as 0.1.0 left it.
    Registered {
        id: String,
    },
    /// The gateway holds both, and calls are metered by the digest from `at`.
    Replacing {
        id: String,
        readable: String,
        at: Timestamp,
    },
}

impl Gateway {
    pub fn meters_by_digest(&self, now: Timestamp) -> bool {
        match self {
            Self::Registered { .. } => false,
            Self::Replacing { at, .. } => *at <= now,
            Self::None | Self::Activating | Self::Metered { .. } => true,
        }
    }

    /// The gateway's ids for all that it holds of the key.
    pub fn ids(&self) -> Vec<&str> {
        match self {
            Self::None | Self::Activating => Vec::new(),
            Self::Metered { id } | Self::Registered { id } => vec![id],
            Self::Replacing { id, readable, .. } => vec![id, readable],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyStatus {
    /// The gateway does not know it yet.
    Activating,
    Active,
    Expired,
    Revoked,
}

impl ApiKey {
    pub fn status(&self, now: Timestamp) -> KeyStatus {
        match self.gateway {
            _ if self.revoked_at.is_some() => KeyStatus::Revoked,
            _ if !self.is_live(now) => KeyStatus::Expired,
            Gateway::Activating => KeyStatus::Activating,
            _ => KeyStatus::Active,
        }
    }

    pub fn allowance(&self, used_today: u32, today: Date) -> Option<Allowance<'_>> {
        self.standing.as_ref().map(|standing| Allowance {
            standing,
            used_today,
            today,
        })
    }

    /// Its standing permission, unless that or the key has ended.
    pub fn permission(&self, hours: &WorkingHours, now: Timestamp) -> Option<&Standing> {
        self.standing
            .as_ref()
            .filter(|standing| self.is_live(now) && hours.date_at(now) <= standing.until)
    }

    /// The tools that a grant covers if it names none. Where a member has chosen to be asked, they still are.
    pub fn usual_cover(&self) -> BTreeSet<Tool> {
        let asks_by_default = self.standing.is_none() && self.controls.preset == Preset::Guided;
        let is_covered = |tool: &Tool| match self.controls.mode(*tool) {
            Mode::Off => false,
            Mode::Ask => asks_by_default,
            Mode::Automatic => true,
        };
        Tool::all()
            .filter(|tool| tool.can_be_held())
            .filter(is_covered)
            .collect()
    }

    pub fn is_live(&self, now: Timestamp) -> bool {
        self.revoked_at.is_none() && self.expires_at.is_none_or(|expiry| now < expiry)
    }
}

/// A preset, and the tools that are set otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Controls {
    pub preset: Preset,
    exceptions: BTreeMap<Tool, Mode>,
    /// The tools that there were when a member last set these controls.
    #[serde(default = "format_1_tools", skip_serializing_if = "are_format_1_tools")]
    known: BTreeSet<Tool>,
}

/// A new tool does not belong here.
fn format_1_tools() -> BTreeSet<Tool> {
    BTreeSet::from([
        Tool::CreateRequest,
        Tool::CreateRequests,
        Tool::SendMessage,
        Tool::SendReminders,
        Tool::GetRequest,
        Tool::ListRequests,
        Tool::DownloadDocuments,
        Tool::RequestReplacement,
        Tool::FindClients,
        Tool::ListTemplates,
        Tool::UploadAttachment,
        Tool::SaveDraft,
        Tool::GetApproval,
        Tool::ListProposals,
        Tool::WithdrawProposal,
        Tool::RequestHumanApproval,
    ])
}

fn are_format_1_tools(tools: &BTreeSet<Tool>) -> bool {
    *tools == format_1_tools()
}

impl Default for Controls {
    fn default() -> Self {
        Self::new(Preset::default(), [])
    }
}

impl Controls {
    pub fn new(preset: Preset, modes: impl IntoIterator<Item = (Tool, Mode)>) -> Self {
        let is_exception =
            |&(tool, mode): &(Tool, Mode)| tool.is_adjustable() && mode != preset.mode(tool);
        let exceptions = modes.into_iter().filter(is_exception).collect();
        Self {
            preset,
            exceptions,
            known: Tool::all().collect(),
        }
    }

    /// An upgrade gives a key no power that its member has not seen.
    pub fn mode(&self, tool: Tool) -> Mode {
        if self.known.contains(&tool) {
            self.exceptions
                .get(&tool)
                .copied()
                .unwrap_or_else(|| self.preset.mode(tool))
        } else if tool.only_reads() {
            self.strictest_for_reading()
        } else {
            Mode::Off
        }
    }

    fn strictest_for_reading(&self) -> Mode {
        let reading = self.known.iter().filter(|tool| tool.only_reads());
        reading
            .map(|&tool| self.mode(tool))
            .min()
            .unwrap_or(Mode::Off)
    }

    pub fn modes(&self) -> impl Iterator<Item = (Tool, Mode)> {
        Tool::all().map(|tool| (tool, self.mode(tool)))
    }

    pub fn freer_than(&self, old: &Self) -> impl Iterator<Item = Tool> {
        Tool::all().filter(|&tool| self.mode(tool) > old.mode(tool))
    }

    /// Lets these tools, and no others, make use of a standing permission. One that is off stays off.
    pub fn covering(&self, tools: &BTreeSet<Tool>) -> Self {
        let set = |(tool, mode): (Tool, Mode)| match mode {
            _ if !tool.can_be_held() => (tool, mode),
            Mode::Off => (tool, Mode::Off),
            _ if tools.contains(&tool) => (tool, Mode::Automatic),
            _ => (tool, Mode::Ask),
        };
        Self::new(self.preset, self.modes().map(set))
    }
}

/// Limits that an owner has granted in advance. They cover only words that a member or Sheaf wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub per_day: u32,
    /// The last day on which it applies, by the firm's calendar.
    pub until: Date,
    /// If any are named, new requests must be made from one of them, unchanged.
    pub templates: BTreeSet<TemplateId>,
    pub granted_by: MemberId,
}

impl Standing {
    pub const MAX_PER_DAY: u32 = 500;

    pub fn in_words(&self) -> String {
        let templates = match self.templates.len() {
            0 => "a template".to_owned(),
            chosen => text::count(chosen, "chosen template"),
        };
        format!(
            "Up to {} a day until {}, only to clients whom a member has written to before: Sheaf's fixed \
             reminders, and requests from {templates} with no word changed. Each waits 10 minutes, in which anyone can cancel it.",
            text::count(self.per_day as usize, "mail"),
            date::in_words(self.until)
        )
    }
}
