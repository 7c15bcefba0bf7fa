//! With no mail server set, each mail is an `.eml` file. Nothing is delivered.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use async_trait::async_trait;
use mail_parser::MessageParser;
use sheaf_app::ports::{KeptCopy, KeptMail, MailOrigin, MailTag, Mailer, OutgoingMail, PortError};
use sheaf_domain::{
    ids::{MailNo, RequestId, WorkspaceId},
    request::Delivery,
};
use tempfile::NamedTempFile;

use crate::{DataFolder, blocking, durable, message};

pub struct MailFolder(DataFolder);

impl MailFolder {
    pub fn new(data: DataFolder) -> Self {
        Self(data)
    }

    async fn keep(&self, mail: &OutgoingMail) -> Result<(), PortError> {
        let from = lettre::Address::new("sheaf", "localhost").map_err(PortError::other)?;
        let mut file = NamedTempFile::new_in(self.0.scratch())?;
        file.write_all(&message::compose(mail, &from)?.formatted())?;
        let path = self.path(mail.tag);
        Ok(blocking(move || durable::place(file, &path)).await?)
    }

    fn path(&self, tag: MailTag) -> PathBuf {
        self.0.mail().join(format!("{tag}.eml"))
    }
}

#[async_trait]
impl Mailer for MailFolder {
    async fn send(&self, mail: &OutgoingMail) -> Delivery {
        self.keep(mail).await.map_or_else(
            |fault| Delivery::Paused {
                reason: fault.to_string(),
            },
            |()| Delivery::Kept,
        )
    }
}

#[async_trait]
impl KeptMail for MailFolder {
    async fn erase(
        &self,
        workspace: WorkspaceId,
        request: RequestId,
        only: Option<Vec<MailNo>>,
    ) -> Result<(), PortError> {
        let is_concerned = move |tag: MailTag| {
            let is_named = match tag.origin {
                MailOrigin::Request(own, no) => {
                    own == request && only.as_ref().is_none_or(|only| only.contains(&no))
                }
                MailOrigin::Job(_) => true,
            };
            tag.workspace == workspace && is_named
        };
        let folder = self.0.mail();
        let erase = move || {
            let files = walkdir::WalkDir::new(folder)
                .into_iter()
                .flatten()
                .map(walkdir::DirEntry::into_path);
            let tag_of = |path: &PathBuf| path.file_stem()?.to_str()?.parse().ok();
            files
                .filter(|path| tag_of(path).is_some_and(&is_concerned))
                .try_for_each(std::fs::remove_file)
        };
        Ok(blocking(erase).await?)
    }

    async fn read(&self, tag: MailTag) -> Result<Option<KeptCopy>, PortError> {
        let bytes = match tokio::fs::read(self.path(tag)).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read?,
        };
        Ok(MessageParser::new().parse(&bytes).map(|message| KeptCopy {
            to: message
                .to()
                .and_then(|to| to.first()?.address())
                .unwrap_or_default()
                .to_owned(),
            subject: message.subject().unwrap_or_default().to_owned(),
            text: message.body_text(0).unwrap_or_default().into_owned(),
        }))
    }
}
