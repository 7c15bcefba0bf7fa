//! What a proposal would do, and what its agent says about it.

use serde::{Deserialize, Serialize};

use super::Obstacle;
use crate::{
    attachment::Attachment,
    batch::{Batch, Row},
    client::{self, Recipient},
    ids::RequestId,
    invalid::Invalid,
    request::FollowUp,
    spec::{self, RequestSpec},
    text,
    tool::Tool,
};

const MAX_EVIDENCE: usize = 4_000;
const MAX_SOURCE_REF: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    SendRequest {
        request: RequestId,
        #[serde(rename = "ask")]
        spec: Box<RequestSpec>,
    },
    SendBatch(Box<Batch>),
    SendMessage {
        request: RequestId,
        message: Box<FollowUp>,
    },
    /// Sheaf's own reminder for each request, worded as it goes.
    SendReminders {
        requests: Vec<RequestId>,
        /// Those that the agent named too, and that could not be reminded.
        passed_over: Vec<(RequestId, Obstacle)>,
    },
    /// One call of a tool that is set to ask. A yes lets the agent make it once.
    Call {
        tool: Tool,
        arguments: String,
        request: Option<RequestId>,
    },
    /// A question about something outside Sheaf. A yes unlocks nothing here.
    Checkpoint {
        summary: String,
    },
    /// It named a client who has been erased.
    Erased,
}

impl Action {
    pub fn request(&self) -> Option<RequestId> {
        match *self {
            Self::SendRequest { request, .. } | Self::SendMessage { request, .. } => Some(request),
            Self::Call { request, .. } => request,
            Self::SendBatch(_)
            | Self::SendReminders { .. }
            | Self::Checkpoint { .. }
            | Self::Erased => None,
        }
    }

    /// Each request, new or not, whose client would get a mail.
    pub fn mailed(&self) -> Vec<RequestId> {
        match self {
            Self::SendRequest { request, .. } | Self::SendMessage { request, .. } => vec![*request],
            Self::SendBatch(batch) => batch.rows.iter().map(|row| row.request).collect(),
            Self::SendReminders { requests, .. } => requests.clone(),
            Self::Call { .. } | Self::Checkpoint { .. } | Self::Erased => Vec::new(),
        }
    }

    /// Whether a member can untick some of its mails.
    pub fn has_rows(&self) -> bool {
        matches!(self, Self::SendBatch(_) | Self::SendReminders { .. })
    }

    /// What is left without some of its rows, unless that is nothing.
    pub fn without(&self, rows: &[RequestId]) -> Option<Self> {
        match self.clone() {
            whole if rows.is_empty() => Some(whole),
            Self::SendBatch(batch) => batch
                .keeping(|row| !rows.contains(&row.request))
                .map(Box::new)
                .map(Self::SendBatch),
            Self::SendReminders {
                mut requests,
                passed_over,
            } => {
                requests.retain(|request| !rows.contains(request));
                (!requests.is_empty()).then_some(Self::SendReminders {
                    requests,
                    passed_over,
                })
            }
            whole => Some(whole),
        }
    }

    /// Whether this deals with everyone whom the other would write to, in whatever words.
    pub fn reaches_all_of(&self, other: &Self) -> bool {
        if let Self::SendReminders { requests, .. } = other {
            let own = self.mailed();
            return requests.iter().all(|request| own.contains(request));
        }
        let is_same = |a: &Recipient, b: &Recipient| {
            let has_other_name = a.name.is_some()
                && b.name.is_some()
                && a.distinguishing_name() != b.distinguishing_name();
            a.email == b.email && !has_other_name
        };
        let own = self.recipients();
        other
            .recipients()
            .into_iter()
            .all(|wanted| own.iter().any(|to| is_same(to, wanted)))
    }

    /// The one spec, or what a batch's specs share.
    pub fn spec(&self) -> Option<&RequestSpec> {
        match self {
            Self::SendRequest { spec, .. } => Some(spec),
            Self::SendBatch(batch) => Some(&batch.shared),
            _ => None,
        }
    }

    /// Each request that it would create, with what it would ask.
    pub fn new_requests(&self) -> Vec<(RequestId, RequestSpec)> {
        match self {
            Self::SendRequest { request, spec } => vec![(*request, RequestSpec::clone(spec))],
            Self::SendBatch(batch) => batch
                .rows
                .iter()
                .map(|row| (row.request, batch.spec(row)))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Those that it holds. A reminder's is its request's.
    pub fn recipients(&self) -> Vec<&Recipient> {
        match self {
            Self::SendRequest { spec, .. } => spec.recipients().collect(),
            Self::SendBatch(batch) => batch.rows.iter().flat_map(Row::recipients).collect(),
            Self::SendMessage { message, .. } => vec![&message.to],
            Self::SendReminders { .. }
            | Self::Call { .. }
            | Self::Checkpoint { .. }
            | Self::Erased => Vec::new(),
        }
    }

    /// What a call would search for, or give Sheaf, under a label. Its arguments are in the order that the tool takes them.
    pub fn call_details(&self) -> Option<(&'static str, String)> {
        let Self::Call {
            tool, arguments, ..
        } = self
        else {
            return None;
        };
        let arguments: serde_json::Value = serde_json::from_str(arguments).ok()?;
        let text = |value: &serde_json::Value| {
            value
                .as_str()
                .filter(|text| !text.is_empty())
                .map(str::to_owned)
        };
        match tool {
            Tool::ListRequests => Some(text(&arguments[1]).map_or_else(
                || ("List", text(&arguments[0]).unwrap_or_default()),
                |words| ("Search", words),
            )),
            Tool::FindClients => Some((
                "Search",
                text(&arguments[0]).unwrap_or_else(|| "All clients".to_owned()),
            )),
            Tool::ListProposals => Some(("Search", text(&arguments[0])?)),
            Tool::UploadAttachment => Some(("File", text(&arguments[0])?)),
            Tool::RequestReplacement => Some(("Its note", text(&arguments[1])?)),
            Tool::SaveDraft => Some((
                "Client",
                text(&arguments["name"]).or_else(|| text(&arguments["email"]))?,
            )),
            _ => None,
        }
    }

    pub fn attachments(&self) -> &[Attachment] {
        self.spec().map_or(&[], |spec| &spec.attachments)
    }

    pub fn summary(&self) -> String {
        let heading = |spec: &RequestSpec| spec::heading(spec.title.as_deref(), spec.items.iter());
        match self {
            Self::SendRequest { spec, .. } => {
                format!(
                    "Ask {} for {}",
                    client::names(spec.recipients()),
                    heading(spec)
                )
            }
            Self::SendBatch(batch) => {
                format!(
                    "Ask {} for {}",
                    text::count(batch.rows.len(), "client"),
                    heading(&batch.shared)
                )
            }
            Self::SendMessage { message, .. } if let Some(about) = &message.about => {
                format!(
                    "Write to {} about {}",
                    message.to.display_name(),
                    about.title
                )
            }
            Self::SendMessage { message, .. } => format!("Write to {}", message.to.display_name()),
            Self::SendReminders { requests, .. } => {
                format!("Remind {}", text::count(requests.len(), "client"))
            }
            Self::Call { tool, .. } => tool.purpose().to_owned(),
            Self::Checkpoint { summary } => summary
                .lines()
                .next()
                .unwrap_or_default()
                .chars()
                .take(120)
                .collect(),
            Self::Erased => "A proposal about a client who has been erased".to_owned(),
        }
    }
}

/// The agent's own account. It is shown as such, and grants nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// `None` only where the agent's protocol has no way to give one.
    pub reason: Option<String>,
    pub evidence: Option<String>,
    /// What prompted it, such as a mail's id. One source leads to one send.
    pub source_ref: Option<String>,
    pub urgent: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ClaimForm {
    /// `None` where the agent's protocol has no way to give one. Otherwise it must not be empty.
    pub reason: Option<String>,
    pub evidence: String,
    pub source_ref: String,
    pub urgent: bool,
}

impl ClaimForm {
    pub fn parse(&self) -> Result<Claim, Invalid> {
        let mut invalid = Invalid::default();
        let prompt =
            "Say in a sentence why this should be sent. The member reads it before deciding.";
        let reason = self
            .reason
            .as_ref()
            .map(|typed| text::required(text::paragraphs(typed, text::MAX_REASON), prompt));
        let claim = Claim {
            reason: invalid.take("reason", reason.transpose()).flatten(),
            evidence: invalid
                .take("evidence", text::paragraphs(&self.evidence, MAX_EVIDENCE))
                .flatten(),
            source_ref: invalid
                .take("source_ref", text::line(&self.source_ref, MAX_SOURCE_REF))
                .flatten(),
            urgent: self.urgent,
        };
        if invalid.is_empty() {
            Ok(claim)
        } else {
            Err(invalid)
        }
    }
}
