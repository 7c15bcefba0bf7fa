//! Sending a mail: record the attempt, send once, record the result.

use jiff::{Timestamp, ToSpan, tz::TimeZone};
use sheaf_domain::{
    email::Address,
    event::Actor,
    ids::{MailNo, RequestId, WorkspaceId},
    request::{Attempt, Delivery, MailState, Purpose, Request, Undeliverable},
};

use super::rendering::{self, Links};
use crate::{
    Error, Result,
    files::FileAddress,
    jobs::Worker,
    ports::{AttachedPdf, MailOrigin, MailTag, OutgoingMail},
    store::{RecordKey, Scope, utc_date},
};

/// In base64 it stays under the 10 MB that mail servers commonly take.
const MAX_ATTACHED_BYTES: u64 = 6 << 20;

/// What the provider reports afterwards. Events may come twice, and in any order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MailEvent {
    Accepted {
        provider_id: String,
    },
    Rejected {
        reason: String,
    },
    /// A lasting bounce, or a complaint.
    Undeliverable {
        address: Address,
        cause: Undeliverable,
    },
}

/// A mail that is marked as sending.
struct Begun {
    outgoing: OutgoingMail,
    is_for_client: bool,
    /// The row in which it counts towards the daily limit.
    counted_in: RecordKey<u32>,
}

#[derive(Clone, Copy)]
struct RequestMail {
    workspace: WorkspaceId,
    request: RequestId,
    mail: MailNo,
}

impl Worker {
    pub async fn on_mail_event(&self, tag: MailTag, event: MailEvent) -> Result<()> {
        // Nothing follows what becomes of a mail that belongs to no request.
        let MailOrigin::Request(request, mail) = tag.origin else {
            return Ok(());
        };
        let tag = RequestMail {
            workspace: tag.workspace,
            request,
            mail,
        };
        let outcome = match event {
            MailEvent::Accepted { provider_id } => {
                self.finish(
                    tag,
                    Delivery::Accepted {
                        provider_id: Some(provider_id),
                    },
                )
                .await
            }
            MailEvent::Rejected { reason } => self.finish(tag, Delivery::Rejected { reason }).await,
            MailEvent::Undeliverable { address, cause } => {
                self.app
                    .records
                    .retrying(|| self.suppress(tag, &address, cause))
                    .await
            }
        };
        // The request may have been erased since.
        if matches!(outcome, Err(Error::NotFound)) {
            Ok(())
        } else {
            outcome
        }
    }

    pub(crate) async fn send_mail(
        &self,
        scope: Scope,
        request: RequestId,
        mail: MailNo,
    ) -> Result<()> {
        let tag = RequestMail {
            workspace: scope.0,
            request,
            mail,
        };
        let Some(Begun {
            outgoing,
            is_for_client,
            counted_in,
        }) = self.app.records.retrying(|| self.begin(tag)).await?
        else {
            return Ok(());
        };
        let delivery = self.post(&outgoing).await;
        let may_have_gone = delivery.may_have_gone();
        if is_for_client && matches!(delivery, Delivery::Bounced { .. }) {
            self.app
                .records
                .retrying(|| self.suppress(tag, &outgoing.to.email, Undeliverable::Bounce))
                .await?;
        } else {
            self.finish(tag, delivery).await?;
        }
        if !may_have_gone {
            self.app.uncount_mail(&counted_in).await;
        }
        Ok(())
    }

    /// One commit rechecks cancellation, suppression and the daily limit, and marks the mail as sending.
    async fn begin(&self, tag: RequestMail) -> Result<Option<Begun>> {
        let app = &self.app;
        let scope = Scope(tag.workspace);
        let loaded = app.load(scope, tag.request).await?;
        let mut request = loaded.request.clone();
        // It may have been erased with its person.
        let Ok(mail) = loaded.request.mail(tag.mail) else {
            return Ok(None);
        };
        let to = loaded.request.addressee(mail);
        let is_for_client = mail.purpose.is_for_client();
        let today = utc_date(app.now());
        let sender = request.sender.member;
        let (address, room, member) = futures::try_join!(
            app.address(scope, to),
            app.room_for_mail(scope, today),
            app.records.get(scope.member(sender))
        )?;
        // A bulk send, or a call under way, can make a request after its member's others were handed over.
        if member.value.is_none() {
            app.pass_on(scope, tag.request, sender, sender).await?;
            return Err(Error::Conflict);
        }
        let tomorrow = TimeZone::UTC
            .to_timestamp(today.saturating_add(1.day()).into())
            .unwrap_or(Timestamp::MAX);
        let attempt = Attempt {
            is_altered: !self.is_as_approved(&request, &mail.purpose),
            suppressed: address.record().suppressed,
            over_limit_until: room.is_none().then_some(tomorrow),
        };

        let pdf = self.attached(tag, &request, &mail.purpose).await?;

        let mut change = app.records.change();
        let letter = request.begin_attempt(tag.mail, attempt, change.now)?;
        if let (Some(_), Some(lane)) = (&letter, &room) {
            change.rely_on(&address);
            change.count_mail(lane);
        }
        change.save(scope, Actor::System, Some(&loaded), &mut request);
        let page = format!("/requests/{}", request.id);
        let own_page = match &letter {
            Some(letter) => app.page_for(&letter.to.email, &page).await?,
            None => String::new(),
        };
        change.commit().await?;

        let person = &request.people[mail.person];
        let links = Links {
            upload_page: app.link_to(scope, request.id, person),
            own_page,
            code: app.code_for(request.id, person).unwrap_or_default(),
            ..Links::placeholders(&app.url)
        };
        Ok(letter.zip(room).map(|(letter, count)| Begun {
            outgoing: OutgoingMail {
                pdf,
                ..rendering::outgoing(
                    MailTag::of_request(tag.workspace, tag.request, tag.mail),
                    letter,
                    &links,
                )
            },
            is_for_client,
            counted_in: count.key,
        }))
    }

    /// A signed form that is too large for mail is only on its signer's page.
    async fn attached(
        &self,
        tag: RequestMail,
        request: &Request,
        purpose: &Purpose,
    ) -> Result<Option<AttachedPdf>> {
        let &Purpose::SignedCopy { file } = purpose else {
            return Ok(None);
        };
        let Some(signed) = request
            .file(file)
            .ok()
            .filter(|it| it.content.size <= MAX_ATTACHED_BYTES)
        else {
            return Ok(None);
        };
        let RequestMail {
            workspace, request, ..
        } = tag;
        let key = FileAddress {
            workspace,
            request,
            file,
        }
        .original();
        let Some(object) = self
            .app
            .files
            .read(&key, signed.content.version.as_deref())
            .await?
        else {
            return Ok(None);
        };
        Ok(Some(AttachedPdf {
            name: signed.name.clone(),
            bytes: object.into_bytes().await?,
        }))
    }

    fn is_as_approved(&self, request: &Request, purpose: &Purpose) -> bool {
        let approved_spec = request
            .approval_ref
            .as_ref()
            .and_then(|approval_ref| approval_ref.spec_digest.as_ref());
        match purpose {
            Purpose::FollowUp {
                message, digest, ..
            } => self.app.secret.digest(message) == *digest,
            _ if request.approval_for(purpose).is_some() => approved_spec
                .is_none_or(|digest| self.app.secret.digest(&request.spec()) == *digest),
            _ => true,
        }
    }

    async fn finish(&self, tag: RequestMail, delivery: Delivery) -> Result<()> {
        let finish = |request: &mut Request, now| match request.mail(tag.mail) {
            Ok(_) => Ok(request.finish_attempt(tag.mail, delivery.clone(), now)?),
            Err(_) => Ok(()),
        };
        self.app
            .edit(Scope(tag.workspace), tag.request, Actor::System, finish)
            .await
            .map(drop)
    }

    async fn suppress(
        &self,
        tag: RequestMail,
        email: &Address,
        cause: Undeliverable,
    ) -> Result<()> {
        let app = &self.app;
        let scope = Scope(tag.workspace);
        let (loaded, address) =
            futures::try_join!(app.load(scope, tag.request), app.address(scope, email))?;
        let mut request = loaded.request.clone();
        let mut change = app.records.change();
        // A repeated event must not stop an address that a member has since said works.
        let mail = request.mail(tag.mail).ok();
        if mail.is_none_or(|mail| matches!(mail.state, MailState::Undeliverable(_))) {
            return Ok(());
        }
        let mut record = address.record();
        if record.suppressed != Some(Undeliverable::Complaint) {
            record.suppressed = Some(cause);
        }
        change.save_address(scope, &address, &record);
        request.mark_undeliverable(tag.mail, cause, change.now)?;
        change.save(scope, Actor::System, Some(&loaded), &mut request);
        change.commit().await
    }
}
