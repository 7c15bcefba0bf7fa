//! What a client can do with the link in their mail.

mod code;
mod token;

use futures::TryStreamExt;
use jiff::Timestamp;
use sheaf_domain::{
    event::{Actor, AuditEvent, Event},
    ids::{AttachmentId, DocumentId, FileId},
    invalid::InField,
    language::Language,
    request::{Request, StoppedBy, Uploader},
    spec::Sender,
    text,
    violation::Violation,
};

pub use self::{
    code::{LinkHolder, PASS_LIFE},
    token::LinkToken,
};
use crate::{
    App, Error, IdempotencyKey, Result,
    files::{FileAddress, LINK_LIFE},
    ports::ServeAs,
    uploads::{Announced, NewFile},
};

/// What a link shows.
pub enum LinkView {
    Live(Box<Request>),
    /// It tells who to ask, and nothing about the client.
    Closed {
        why: Violation,
        sender: Box<Sender>,
        language: Language,
        is_code_out: bool,
    },
}

impl App {
    pub async fn view_link(&self, link: &LinkToken, passes: &[String]) -> Result<LinkView> {
        let (request, holder) = futures::join!(
            self.read_request(link.scope, link.request),
            self.link_holder(link.clone(), passes)
        );
        let request = request?;
        match request
            .admit(link.nonce, self.now())
            .map_err(Error::from)
            .and(holder)
        {
            Ok(_) => Ok(LinkView::Live(Box::new(request))),
            Err(Error::Violation(why)) => {
                let language = request.language;
                let is_code_out = request.link.code_issued_at(self.now()).is_some();
                Ok(LinkView::Closed {
                    why,
                    sender: Box::new(request.sender),
                    language,
                    is_code_out,
                })
            }
            Err(error) => Err(error),
        }
    }

    /// Only what the firm attached. The link never serves back what was uploaded.
    pub async fn download_for_client(
        &self,
        holder: &LinkHolder,
        id: AttachmentId,
    ) -> Result<String> {
        let request = self.read_request(holder.scope, holder.request).await?;
        request.admit(holder.nonce, self.now())?;
        let attachment = request
            .attachments
            .iter()
            .find(|attachment| attachment.id == id);
        self.attachment_url(holder.scope, attachment.ok_or(Violation::NoSuchPart)?)
            .await
    }

    /// Of the client's own file, so that they can tell one `image.jpg` from another.
    pub async fn thumbnail_for_client(&self, holder: &LinkHolder, id: FileId) -> Result<String> {
        let (head, file) = futures::try_join!(
            self.head(holder.scope, holder.request),
            self.records.fetch(holder.scope.file(holder.request, id))
        )?;
        head.found()?.request.admit(holder.nonce, self.now())?;
        if !file.has_thumbnail || file.uploader != Uploader::Client {
            return Err(Error::NotFound);
        }
        let address = FileAddress {
            workspace: holder.scope.0,
            request: holder.request,
            file: id,
        };
        Ok(self
            .files
            .download_url(
                &address.thumbnail(),
                None,
                &ServeAs::picture("image/jpeg"),
                LINK_LIFE,
            )
            .await?)
    }

    pub async fn keep_file(&self, holder: &LinkHolder, file: FileId) -> Result<()> {
        as_client(self, holder, |request, _| request.keep_despite_advice(file)).await
    }

    pub async fn note_visit(&self, holder: &LinkHolder) -> Result<()> {
        as_client(self, holder, |request, now| {
            request.note_visit(now);
            Ok(())
        })
        .await
    }

    pub async fn announce_file(
        &self,
        holder: &LinkHolder,
        new: &NewFile,
        key: &IdempotencyKey,
    ) -> Result<Announced> {
        let admit = |request: &Request, now| Ok(request.admit(holder.nonce, now)?);
        self.announce(
            holder.scope,
            holder.request,
            Uploader::Client,
            admit,
            new,
            key,
        )
        .await
    }

    pub async fn complete_file(&self, holder: &LinkHolder, file: FileId) -> Result<Request> {
        let request = self.read_request(holder.scope, holder.request).await?;
        request.admit(holder.nonce, self.now())?;
        self.complete(
            FileAddress {
                workspace: holder.scope.0,
                request: holder.request,
                file,
            },
            request,
        )
        .await
    }

    pub async fn remove_file(&self, holder: &LinkHolder, file: FileId) -> Result<()> {
        if was_judged_in_format_1(self, holder, file).await? {
            return Err(Violation::AlreadyReviewed.into());
        }
        as_client(self, holder, |request, now| request.take_back(file, now)).await
    }

    pub async fn put_file_back(&self, holder: &LinkHolder, file: FileId) -> Result<()> {
        as_client(self, holder, |request, now| request.put_back(file, now)).await
    }

    pub async fn move_own_file(
        &self,
        holder: &LinkHolder,
        file: FileId,
        to: DocumentId,
    ) -> Result<()> {
        as_client(self, holder, |request, now| {
            match request.file(file)?.uploader {
                Uploader::Client => request.move_file(file, to, Uploader::Client, now),
                Uploader::Member(_) => Err(Violation::NotYourFile),
            }
        })
        .await
    }

    pub async fn say_unavailable(
        &self,
        holder: &LinkHolder,
        document: DocumentId,
        reason: &str,
    ) -> Result<()> {
        let reason = text::paragraphs(reason, text::MAX_REASON);
        let reason = text::required(reason, "Say why you do not have it.").in_field("reason")?;
        as_client(self, holder, |request, now| {
            request.excuse(document, reason.clone(), now)
        })
        .await
    }

    pub async fn stop_own_reminders(&self, holder: &LinkHolder) -> Result<()> {
        as_client(self, holder, |request, now| {
            request.stop_reminders(StoppedBy::Client, now);
            Ok(())
        })
        .await
    }

    pub async fn resume_own_reminders(&self, holder: &LinkHolder) -> Result<()> {
        as_client(self, holder, |request, _| {
            request.lift_clients_stop();
            Ok(())
        })
        .await
    }

    pub async fn renew_link(&self, holder: &LinkToken) -> Result<()> {
        let nonce = self.records.random_number();
        let renew =
            |request: &mut Request, now| Ok(request.renew_link(holder.nonce, nonce, now)?);
        self.edit(holder.scope, holder.request, Actor::Client, renew)
            .await
            .map(drop)
    }
}

/// Format 1 kept no mark of an undone verdict on the file, but its timeline has one.
async fn was_judged_in_format_1(app: &App, holder: &LinkHolder, id: FileId) -> Result<bool> {
    let file = app
        .records
        .get(holder.scope.file(holder.request, id))
        .await?
        .value;
    if file.is_none_or(|file| file.has_had_verdict.is_some()) {
        return Ok(false);
    }
    let events: Vec<AuditEvent> = app
        .records
        .stream(holder.scope.timeline(holder.request))
        .try_concat()
        .await?;
    Ok(events
        .iter()
        .any(|it| matches!(it.event, Event::VerdictUndone { file_id, .. } if file_id == id)))
}

/// The link is checked against the same version of the request that is changed.
async fn as_client(
    app: &App,
    holder: &LinkHolder,
    decide: impl Fn(&mut Request, Timestamp) -> Result<(), Violation>,
) -> Result<()> {
    let admitted = |request: &mut Request, now| {
        request.admit(holder.nonce, now)?;
        Ok(decide(request, now)?)
    };
    app.edit(holder.scope, holder.request, Actor::Client, admitted)
        .await
        .map(drop)
}
