//! The tools that a key can be given, and how each is set.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

/// In the order that they are listed.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Tool {
    CreateRequest,
    CreateRequests,
    SendMessage,
    SendReminders,
    GetRequest,
    ListRequests,
    DownloadDocuments,
    RequestReplacement,
    FindClients,
    ListTemplates,
    UploadAttachment,
    SaveDraft,
    GetApproval,
    ListProposals,
    WithdrawProposal,
    RequestHumanApproval,
}

/// The most that a call of a tool can do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Power {
    Reads,
    Writes,
    MailsAClient,
}

impl Tool {
    /// What it can do, and its purpose in a member's words.
    fn facts(self) -> (Power, &'static str) {
        use Power::*;
        match self {
            Self::CreateRequest => (MailsAClient, "Send a request"),
            Self::CreateRequests => (MailsAClient, "Send a batch of requests"),
            Self::SendMessage => (MailsAClient, "Write to a client"),
            Self::SendReminders => (MailsAClient, "Remind clients, in Sheaf's own words"),
            Self::GetRequest => (Reads, "Read a request"),
            Self::ListRequests => (Reads, "List and search requests"),
            Self::DownloadDocuments => (Reads, "Download a client's files"),
            Self::RequestReplacement => (Writes, "Restart reminders after a refusal"),
            Self::FindClients => (Reads, "Look up clients"),
            Self::ListTemplates => (Reads, "List templates"),
            Self::UploadAttachment => (Writes, "Store an attachment"),
            Self::SaveDraft => (Writes, "Save a draft"),
            Self::GetApproval => (Reads, "Hear your decision"),
            Self::ListProposals => (Reads, "List its proposals"),
            Self::WithdrawProposal => (Writes, "Withdraw its proposal"),
            Self::RequestHumanApproval => (Writes, "Ask you about something outside Sheaf"),
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    pub fn purpose(self) -> &'static str {
        self.facts().1
    }

    pub fn mails_a_client(self) -> bool {
        self.facts().0 == Power::MailsAClient
    }

    pub fn only_reads(self) -> bool {
        self.facts().0 == Power::Reads
    }

    /// Whether a standing permission can ever cover a call of it.
    pub fn can_be_held(self) -> bool {
        matches!(self, Self::CreateRequest | Self::SendReminders)
    }

    /// Hearing a decision cannot itself wait for one.
    pub fn is_adjustable(self) -> bool {
        self != Self::GetApproval
    }
}

/// From the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Off,
    Ask,
    /// For a tool that mails a client, this means only that a standing permission can apply.
    Automatic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    /// Whatever reaches a person asks.
    #[default]
    Guided,
    /// Every call asks.
    Interactive,
    ReadOnly,
}

impl Preset {
    pub fn label(self) -> &'static str {
        match self {
            Self::Guided => "Guided",
            Self::Interactive => "Interactive",
            Self::ReadOnly => "Read-only",
        }
    }

    pub fn mode(self, tool: Tool) -> Mode {
        match self {
            _ if !tool.is_adjustable() => Mode::Automatic,
            Self::Interactive => Mode::Ask,
            Self::Guided if tool.mails_a_client() => Mode::Ask,
            Self::ReadOnly if !tool.only_reads() => Mode::Off,
            Self::Guided | Self::ReadOnly => Mode::Automatic,
        }
    }
}
