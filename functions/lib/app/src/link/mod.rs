//! What a client can do with the link in their mail.

mod code;
mod signing;
mod token;

use futures::TryStreamExt;
use jiff::Timestamp;
use sheaf_domain::{
    event::{AuditEvent, Event},
    ids::{AttachmentId, FileId, ItemId, PersonNo, RequestId},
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
    auth::SignedIn,
    files::{FileAddress, LINK_LIFE},
    ports::ServeAs,
    uploads::{Announced, FileSorting, NewFile, sort},
};

/// What a link shows.
pub enum LinkView {
    Live(Box<Request>, PersonNo),
    /// It tells who to ask, and nothing about the client.
    Closed {
        why: Violation,
        sender: Box<Sender>,
        language: Language,
        is_code_out: bool,
    },
}

pub struct CopiedLink {
    pub person: PersonNo,
    pub url: String,
    /// A short message with the link in it, in the person's language.
    pub text: String,
}

impl App {
    pub async fn view_link(&self, link: &LinkToken, passes: &[String]) -> Result<LinkView> {
        let (request, holder) = futures::join!(
            self.read_request(link.scope, link.request),
            self.link_holder(link.clone(), passes)
        );
        let request = request?;
        match link.admit(&request, self.now()).and(holder) {
            Ok(_) => Ok(LinkView::Live(Box::new(request), link.person)),
            Err(Error::Violation(why)) => {
                let person = &request.people[link.person];
                let language = person.language;
                let is_code_out = person.link.code_issued_at(self.now()).is_some();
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
        holder.admit(&request, self.now())?;
        self.attachment_url(holder.scope, request.attachment_for(holder.person, id)?)
            .await
    }

    /// Of the client's own file, so that they can tell one `image.jpg` from another.
    pub async fn thumbnail_for_client(
        &self,
        holder: &LinkHolder,
        id: FileId,
        page: usize,
    ) -> Result<String> {
        let (head, file) = futures::try_join!(
            self.head(holder.scope, holder.request),
            self.records.fetch(holder.scope.file(holder.request, id))
        )?;
        holder.admit(&head.found()?.request, self.now())?;
        if !file.has_thumbnail_of(page) || file.uploader != Uploader::Client(holder.person) {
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
                &address.thumbnail(page),
                None,
                &ServeAs::picture("image/jpeg"),
                LINK_LIFE,
            )
            .await?)
    }

    pub async fn keep_file(&self, holder: &LinkHolder, file: FileId) -> Result<()> {
        as_client(self, holder, |request, _| {
            request.keep_despite_advice(holder.person, file)
        })
        .await
    }

    pub async fn note_visit(&self, holder: &LinkHolder) -> Result<()> {
        as_client(self, holder, |request, now| {
            request.note_visit(holder.person, now);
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
        let admit = |request: &Request, now| holder.admit(request, now).map(drop);
        self.announce(
            holder.scope,
            holder.request,
            Uploader::Client(holder.person),
            admit,
            new,
            key,
        )
        .await
    }

    pub async fn complete_file(&self, holder: &LinkHolder, file: FileId) -> Result<Request> {
        let request = self.read_request(holder.scope, holder.request).await?;
        holder.admit(&request, self.now())?;
        let sender = request.upload(file).map(|upload| upload.uploader);
        if sender.or(request.held_file(file).ok().map(|it| it.uploader))
            != Some(Uploader::Client(holder.person))
        {
            return Err(Violation::NoSuchPart.into());
        }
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
        as_client(self, holder, |request, now| {
            request.take_back(holder.person, file, now)
        })
        .await
    }

    pub async fn put_file_back(&self, holder: &LinkHolder, file: FileId) -> Result<()> {
        as_client(self, holder, |request, now| {
            request.put_back(holder.person, file, now)
        })
        .await
    }

    pub async fn move_own_file(&self, holder: &LinkHolder, file: FileId, to: ItemId) -> Result<()> {
        as_client(self, holder, |request, now| {
            request.move_file(file, to, Uploader::Client(holder.person), now)
        })
        .await
    }

    pub async fn sort_own_files(
        &self,
        holder: &LinkHolder,
        files: &[FileSorting],
    ) -> Result<Request> {
        let admit = |request: &Request, now| holder.admit(request, now).map(drop);
        sort(
            self,
            holder.scope,
            holder.request,
            Uploader::Client(holder.person),
            admit,
            files,
        )
        .await
    }

    pub async fn say_unavailable(
        &self,
        holder: &LinkHolder,
        document: ItemId,
        reason: &str,
    ) -> Result<()> {
        let reason = text::paragraphs(reason, text::MAX_REASON);
        let reason = text::required(reason, "Say why you do not have it.").in_field("reason")?;
        as_client(self, holder, |request, now| {
            request.excuse(holder.person, document, reason.clone(), now)
        })
        .await
    }

    pub async fn say_all_sent(&self, holder: &LinkHolder, document: ItemId) -> Result<()> {
        as_client(self, holder, |request, now| {
            request.say_all_sent(holder.person, document, now)
        })
        .await
    }

    pub async fn say_more_to_come(&self, holder: &LinkHolder, document: ItemId) -> Result<()> {
        as_client(self, holder, |request, now| {
            request.say_more_to_come(holder.person, document, now)
        })
        .await
    }

    /// Gives the request as it then is. `language` is that of `typed`, if not the person's own.
    pub async fn answer(
        &self,
        holder: &LinkHolder,
        question: ItemId,
        typed: &str,
        language: Option<Language>,
    ) -> Result<Request> {
        self.edit(
            holder.scope,
            holder.request,
            holder.actor(),
            |request, now| {
                let own = holder.admit(request, now)?.language;
                Ok(request.answer(holder.person, question, typed, language.unwrap_or(own), now)?)
            },
        )
        .await
    }

    /// As [`Self::answer`], from a page that showed the answer given at `seen`, or none.
    pub async fn answer_on_page(
        &self,
        holder: &LinkHolder,
        question: ItemId,
        typed: &str,
        seen: Option<Timestamp>,
    ) -> Result<()> {
        as_client(self, holder, |request, now| {
            let person = request.people.get(holder.person)?;
            request.item_for(person.no, question)?;
            request.ensure_answer_seen(person.no, question, seen)?;
            request.answer(person.no, question, typed, person.language, now)
        })
        .await
    }

    pub async fn ask_the_firm(&self, holder: &LinkHolder, item: ItemId, typed: &str) -> Result<()> {
        let words = text::message(typed).in_field("message")?;
        as_client(self, holder, |request, now| {
            request.ask_the_firm(holder.person, item, words.clone(), now)
        })
        .await
    }

    /// A person's link, for a member to pass on by hand. No key can have it, and the trail keeps who took it.
    pub async fn copy_link(
        &self,
        who: &SignedIn,
        id: RequestId,
        whose: Option<PersonNo>,
    ) -> Result<CopiedLink> {
        let nonce = self.records.random_number();
        let hand_out = |request: &mut Request, now| {
            Ok(request.hand_out_link(request.people.one(whose)?.no, nonce, now)?)
        };
        let request = self.edit(who.scope(), id, who.actor(), hand_out).await?;
        let person = request.people.one(whose)?;
        let url = self.link_to(who.scope(), id, person);
        let words = [("firm", request.sender.firm.as_str()), ("link", &url)];
        Ok(CopiedLink {
            person: person.no,
            text: person.language.fill("mail.link_text", &words),
            url,
        })
    }

    pub async fn stop_own_reminders(&self, holder: &LinkHolder) -> Result<()> {
        as_client(self, holder, |request, now| {
            request.stop_reminders(Some(holder.person), StoppedBy::Client, now)
        })
        .await
    }

    pub async fn resume_own_reminders(&self, holder: &LinkHolder) -> Result<()> {
        as_client(self, holder, |request, _| {
            request.lift_clients_stop(holder.person);
            Ok(())
        })
        .await
    }

    pub async fn renew_link(&self, holder: &LinkToken) -> Result<()> {
        let nonce = self.records.random_number();
        let renew = |request: &mut Request, now| {
            Ok(request.renew_link(holder.person, holder.nonce, nonce, now)?)
        };
        self.edit(holder.scope, holder.request, holder.actor(), renew)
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
        holder.admit(request, now)?;
        Ok(decide(request, now)?)
    };
    app.edit(holder.scope, holder.request, holder.actor(), admitted)
        .await
        .map(drop)
}
