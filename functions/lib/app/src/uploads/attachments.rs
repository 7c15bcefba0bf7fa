//! Files that the firm gives its clients.

use sha2::{Digest, Sha256};
use sheaf_domain::{
    attachment::{Attachment, MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS},
    event::{Actor, Event},
    ids::AttachmentId,
    invalid::Invalid,
    media::{self, Media, SNIFF_BYTES},
    request::Content,
};

use crate::{
    App, Result,
    auth::SignedIn,
    files::{LINK_LIFE, objects},
    ports::ServeAs,
    store::Scope,
};

impl App {
    pub(crate) fn logo_token(&self, scope: Scope, id: AttachmentId) -> String {
        self.secret.seal_value("logo", &(scope.0, id))
    }

    pub async fn add_attachment(
        &self,
        who: &SignedIn,
        name: &str,
        bytes: Vec<u8>,
    ) -> Result<Attachment> {
        self.store_attachment(who.scope(), who.actor(), name, bytes)
            .await
    }

    /// Those that exist, for showing a form whose faults are named elsewhere.
    pub async fn attachments_named(
        &self,
        who: &SignedIn,
        ids: &[AttachmentId],
    ) -> Result<Vec<Attachment>> {
        let look_up = |&id| self.records.get(who.scope().attachment(id));
        let slots =
            futures::future::try_join_all(ids.iter().take(MAX_ATTACHMENTS * 2).map(look_up))
                .await?;
        Ok(slots.into_iter().filter_map(|slot| slot.value).collect())
    }

    pub async fn download_attachment(&self, who: &SignedIn, id: AttachmentId) -> Result<String> {
        self.attachment_url(
            who.scope(),
            &self.records.fetch(who.scope().attachment(id)).await?,
        )
        .await
    }

    /// The same bytes under the same name are the same attachment, so a retried call changes no proposal.
    pub(crate) async fn store_attachment(
        &self,
        scope: Scope,
        actor: Actor,
        name: &str,
        bytes: Vec<u8>,
    ) -> Result<Attachment> {
        let attachment = self.describe_attachment(scope, name, &bytes)?;
        if let Some(stored) = self
            .records
            .get(scope.attachment(attachment.id))
            .await?
            .value
        {
            return Ok(stored);
        }
        self.files
            .write_bytes(&objects::attachment(scope.0, attachment.id), bytes)
            .await?;
        let added = Event::AttachmentAdded {
            attachment_id: attachment.id,
            sha256: attachment.content.sha256.clone(),
        };
        let mut change = self.records.change();
        change.put(scope.attachment(attachment.id), &attachment);
        change.audit(scope, actor, None, vec![added]);
        change.commit().await.map(|()| attachment)
    }

    pub(crate) fn describe_attachment(
        &self,
        scope: Scope,
        name: &str,
        bytes: &[u8],
    ) -> Result<Attachment> {
        let name = media::file_name(name);
        let size = bytes.len() as u64;
        media::admit(&name, size)?;
        let media = Media::of(&bytes[..bytes.len().min(SNIFF_BYTES)], &name)?;
        // Keys and passwords are plain text, and an agent can be talked into attaching one.
        if bytes.len() > MAX_ATTACHMENT_BYTES || media.media_type == "text/plain" {
            let rule = format!(
                "Attach a PDF, a picture, an office file or a CSV of at most {} MB.",
                MAX_ATTACHMENT_BYTES >> 20
            );
            return Err(Invalid::field("content_base64", rule).into());
        }
        let sha256 = hex::encode(Sha256::digest(bytes));
        let name = format!("{}.{}", media::split_extension(&name).0, media.extension);
        let id = self.records.derived_id(&(scope.0, &name, &sha256));
        Ok(Attachment {
            id,
            name,
            content: Content {
                size,
                sha256,
                version: None,
                media,
            },
        })
    }

    pub(crate) async fn attachment_url(
        &self,
        scope: Scope,
        attachment: &Attachment,
    ) -> Result<String> {
        let serve_as = ServeAs::attachment(&attachment.name, &attachment.content.media.media_type);
        Ok(self
            .files
            .download_url(
                &objects::attachment(scope.0, attachment.id),
                None,
                &serve_as,
                LINK_LIFE,
            )
            .await?)
    }
}
