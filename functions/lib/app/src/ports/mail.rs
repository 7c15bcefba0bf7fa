use std::{fmt, str::FromStr};

use async_trait::async_trait;
use sheaf_domain::{
    client::Recipient,
    email::Address,
    ids::{MailNo, RequestId, WorkspaceId},
    request::Delivery,
};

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
}

/// Names a mail to its provider, whose events bring the name back. Written in letters, digits, `-` and `_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MailTag {
    pub workspace: WorkspaceId,
    /// For a mail that belongs to no request, this is its job's id, and `mail` is 0.
    pub request: RequestId,
    pub mail: MailNo,
}

impl fmt::Display for MailTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{:03}", self.workspace, self.request, self.mail)
    }
}

impl FromStr for MailTag {
    type Err = Box<dyn std::error::Error + Send + Sync>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split('_').collect::<Vec<_>>()[..] {
            [workspace, request, mail] => {
                Ok(Self { workspace: workspace.parse()?, request: request.parse()?, mail: mail.parse()? })
            }
            _ => Err("a mail tag has three parts".into()),
        }
    }
}

/// Mail that was written to a folder, because no mail server is set.
#[async_trait]
pub trait KeptMail: Send + Sync {
    async fn read(&self, tag: MailTag) -> Result<Option<KeptCopy>, PortError>;

    /// Deletes a request's mail, and the workspace's notices to members, which may name its client.
    async fn erase(&self, workspace: WorkspaceId, request: RequestId) -> Result<(), PortError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptCopy {
    pub to: String,
    pub subject: String,
    pub text: String,
}
