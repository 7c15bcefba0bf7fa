use std::{fmt, str::FromStr};

use async_trait::async_trait;
use sheaf_domain::{
    client::Recipient,
    email::Address,
    ids::{JobId, MailNo, RequestId, WorkspaceId},
    request::Delivery,
};
use uuid::Uuid;

use super::PortError;

#[async_trait]
pub trait Mailer: Send + Sync {
    /// Hands the mail over once, and never retries: with the reply lost, a retry would be a second mail.
    async fn send(&self, mail: &OutgoingMail) -> Delivery;
}

/// The adapter supplies the From address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutgoingMail {
    pub tag: MailTag,
    pub from_name: String,
    pub reply_to: Option<Address>,
    pub to: Recipient,
    pub subject: String,
    pub text: String,
    pub html: String,
    pub pdf: Option<AttachedPdf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AttachedPdf {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Names a mail to its provider, whose events bring the name back. Written in letters, digits, `-` and `_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MailTag {
    pub workspace: WorkspaceId,
    pub origin: MailOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MailOrigin {
    Request(RequestId, MailNo),
    /// A mail to a member that belongs to no request. It is written as number 0, which no request's mail has.
    Job(JobId),
}

impl MailTag {
    pub fn of_request(workspace: WorkspaceId, request: RequestId, mail: MailNo) -> Self {
        Self {
            workspace,
            origin: MailOrigin::Request(request, mail),
        }
    }

    pub fn request(self) -> Option<RequestId> {
        match self.origin {
            MailOrigin::Request(request, _) => Some(request),
            MailOrigin::Job(_) => None,
        }
    }

    /// The request's or the job's.
    pub fn id(self) -> Uuid {
        match self.origin {
            MailOrigin::Request(request, _) => request.0,
            MailOrigin::Job(job) => job.0,
        }
    }

    pub fn number(self) -> MailNo {
        match self.origin {
            MailOrigin::Request(_, mail) => mail,
            MailOrigin::Job(_) => 0,
        }
    }
}

impl fmt::Display for MailTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{:03}", self.workspace, self.id(), self.number())
    }
}

impl FromStr for MailTag {
    type Err = Box<dyn std::error::Error + Send + Sync>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split('_').collect::<Vec<_>>()[..] {
            [workspace, id, number] => {
                let origin = match number.parse()? {
                    0 => MailOrigin::Job(id.parse()?),
                    mail => MailOrigin::Request(id.parse()?, mail),
                };
                Ok(Self {
                    workspace: workspace.parse()?,
                    origin,
                })
            }
            _ => Err("a mail tag has three parts".into()),
        }
    }
}

/// Mail that was written to a folder, because no mail server is set.
#[async_trait]
pub trait KeptMail: Send + Sync {
    async fn read(&self, tag: MailTag) -> Result<Option<KeptCopy>, PortError>;

    /// Deletes a request's mail, or `only` some of it, and the workspace's notices to members, which may name its client.
    async fn erase(
        &self,
        workspace: WorkspaceId,
        request: RequestId,
        only: Option<Vec<MailNo>>,
    ) -> Result<(), PortError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptCopy {
    pub to: String,
    pub subject: String,
    pub text: String,
}
