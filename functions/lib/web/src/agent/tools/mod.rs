//! One file for each tool: what it tells a model, its arguments and answer, and its REST route.

pub(crate) mod create_request;
mod create_requests;
mod download_documents;
mod find_clients;
mod get_approval;
mod get_request;
mod list_proposals;
mod list_requests;
mod list_templates;
mod request_human_approval;
pub(crate) mod request_replacement;
mod save_draft;
mod send_message;
mod send_reminders;
mod upload_attachment;
mod withdraw_proposal;

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sheaf_app::auth::Agent;
use sheaf_domain::{invalid::Invalid, tool::Tool};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Web, api::Router, extract::from_json, problem::Answer};

#[async_trait]
pub trait AgentTool: Sync {
    /// What a model reads to decide when and how to call it.
    fn description<'a>(&self, agent: &'a Agent) -> &'a str;

    fn schemas(&self) -> Schemas;

    /// The same tool over REST.
    fn route(&self) -> Router;

    /// Answers a call over MCP.
    async fn call(&self, call: Call<'_>) -> Answer<Value>;
}

pub fn of(tool: Tool) -> &'static dyn AgentTool {
    match tool {
        Tool::CreateRequest => &create_request::CreateRequestTool,
        Tool::CreateRequests => &create_requests::CreateRequestsTool,
        Tool::SendMessage => &send_message::SendMessageTool,
        Tool::SendReminders => &send_reminders::SendRemindersTool,
        Tool::GetRequest => &get_request::GetRequestTool,
        Tool::ListRequests => &list_requests::ListRequestsTool,
        Tool::DownloadDocuments => &download_documents::DownloadDocumentsTool,
        Tool::RequestReplacement => &request_replacement::RequestReplacementTool,
        Tool::FindClients => &find_clients::FindClientsTool,
        Tool::ListTemplates => &list_templates::ListTemplatesTool,
        Tool::UploadAttachment => &upload_attachment::UploadAttachmentTool,
        Tool::SaveDraft => &save_draft::SaveDraftTool,
        Tool::GetApproval => &get_approval::GetApprovalTool,
        Tool::ListProposals => &list_proposals::ListProposalsTool,
        Tool::WithdrawProposal => &withdraw_proposal::WithdrawProposalTool,
        Tool::RequestHumanApproval => &request_human_approval::RequestHumanApprovalTool,
    }
}

/// The JSON Schemas of a tool's arguments and its answer.
pub struct Schemas {
    pub input: Value,
    pub output: Value,
}

/// One call over MCP.
pub struct Call<'a> {
    pub web: &'a Web,
    pub agent: &'a Agent,
    pub arguments: Value,
}

impl Call<'_> {
    fn arguments<T: DeserializeOwned + ToSchema>(&self) -> Result<T, Invalid> {
        from_json(&self.arguments)
    }

    /// An id that REST takes in the path.
    fn id(&self, name: &str) -> Result<Uuid, Invalid> {
        let id = self.arguments[name]
            .as_str()
            .and_then(|id| id.trim().parse().ok());
        id.ok_or_else(|| Invalid::field(name, "Give an id exactly as another tool returned it."))
    }
}
