//! The tools that a key can be given, and how each is set.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

impl Tool {
    pub const ALL: [Self; 16] = [
        Self::CreateRequest,
        Self::CreateRequests,
        Self::SendMessage,
        Self::SendReminders,
        Self::GetRequest,
        Self::ListRequests,
        Self::DownloadDocuments,
        Self::RequestReplacement,
        Self::FindClients,
        Self::ListTemplates,
        Self::UploadAttachment,
        Self::SaveDraft,
        Self::GetApproval,
        Self::ListProposals,
        Self::WithdrawProposal,
        Self::RequestHumanApproval,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::CreateRequest => "create_request",
            Self::CreateRequests => "create_requests",
            Self::SendMessage => "send_message",
            Self::SendReminders => "send_reminders",
            Self::GetRequest => "get_request",
            Self::ListRequests => "list_requests",
            Self::DownloadDocuments => "download_documents",
            Self::RequestReplacement => "request_replacement",
            Self::FindClients => "find_clients",
            Self::ListTemplates => "list_templates",
            Self::UploadAttachment => "upload_attachment",
            Self::SaveDraft => "save_draft",
            Self::GetApproval => "get_approval",
            Self::ListProposals => "list_proposals",
            Self::WithdrawProposal => "withdraw_proposal",
            Self::RequestHumanApproval => "request_human_approval",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    /// In a member's words.
    pub fn purpose(self) -> &'static str {
        match self {
            Self::CreateRequest => "Send a request",
            Self::CreateRequests => "Send a batch of requests",
            Self::SendMessage => "Write to a client",
            Self::SendReminders => "Remind clients, in Sheaf's own words",
            Self::GetRequest => "Read a request",
            Self::ListRequests => "List and search requests",
            Self::DownloadDocuments => "Download a client's files",
            Self::RequestReplacement => "Restart reminders after a refusal",
            Self::FindClients => "Look up clients",
            Self::ListTemplates => "List templates",
            Self::UploadAttachment => "Store an attachment",
            Self::SaveDraft => "Save a draft",
            Self::GetApproval => "Hear your decision",
            Self::ListProposals => "List its proposals",
            Self::WithdrawProposal => "Withdraw its proposal",
            Self::RequestHumanApproval => "Ask you about something outside Sheaf",
        }
    }

    pub fn mails_a_client(self) -> bool {
        matches!(self, Self::CreateRequest | Self::CreateRequests | Self::SendMessage | Self::SendReminders)
    }

    /// Whether a standing permission can ever cover a call of it.
    pub fn can_be_held(self) -> bool {
        matches!(self, Self::CreateRequest | Self::SendReminders)
    }

    pub fn only_reads(self) -> bool {
        use Tool::*;
        matches!(
            self,
            GetRequest
                | ListRequests
                | DownloadDocuments
                | FindClients
                | ListTemplates
                | GetApproval
                | ListProposals
        )
    }

    /// Hearing a decision cannot itself wait for one.
    pub fn is_adjustable(self) -> bool {
        self != Self::GetApproval
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
