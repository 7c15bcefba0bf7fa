//! What each job does.

use jiff::Timestamp;
use sheaf_domain::{
    event::Actor,
    ids::{InvitationId, JobId, MemberId, RequestId},
    letter::Letter,
    request::Request,
    workspace::{Member, Workspace},
};

use crate::{
    Result,
    auth::Invitation,
    files::{FileAddress, objects},
    jobs::{Job, JobRecord, PAUSE, Worker},
    store::Scope,
};

impl Worker {
    /// Gives the time at which to run it again, if it is not done.
    pub(super) async fn perform(&self, record: &JobRecord) -> Result<Option<Timestamp>> {
        let app = &self.app;
        let scope = Scope(record.workspace);
        let address = |request, file| FileAddress {
            workspace: scope.0,
            request,
            file,
        };
        let again_if = |is_more: bool| Ok(is_more.then(|| app.now() + PAUSE));
        match record.job {
            Job::Advance { request } | Job::SendMail { request, .. } if self.is_restoring => {
                self.advance(scope, request, Request::doubt_outstanding_mail)
                    .await?;
            }
            Job::Advance { request } => self.advance(scope, request, Request::advance).await?,
            Job::SendMail { request, mail, .. } => self.send_mail(scope, request, mail).await?,
            Job::Gather { request, mail } => {
                app.records
                    .retrying(|| self.gather(scope, request, mail))
                    .await?
            }
            Job::EndGathering { bulk, topic } => {
                return self.end_gathering(scope, bulk, topic).await;
            }
            Job::MailGathered {
                topic,
                ref requests,
            } => {
                self.mail_gathered(scope, record.id, topic, requests.clone())
                    .await?
            }
            Job::ResumeMail {} => return self.resume_mail(scope).await,
            Job::ReceiveUpload { request, file } => {
                return self.receive_late(address(request, file)).await;
            }
            Job::AwaitFindings { request, file } => {
                self.stop_waiting_for_check(address(request, file)).await?
            }
            Job::DestroyRemoved { request, file } => {
                app.destroy_removed(address(request, file)).await?
            }
            Job::Derive { request, file } => return app.derive(address(request, file)).await,
            Job::Unpack { request, file } => {
                return again_if(app.unpack(address(request, file)).await?);
            }
            Job::CheckSorted { request, file } => app.check_sorted(address(request, file)).await?,

            Job::OrderPdf { request, document } => app.order_pdf(scope, request, document).await?,
            Job::DropPdf { request, pdf } => app.erase_made(address(request, pdf)).await?,
            Job::CopyFile { request, file } => app.copy_file(address(request, file)).await?,
            Job::BuildPack { request } => app.build_pack(scope, request).await?,
            Job::BuildArchive { request, refused } => {
                app.build_archive(scope, request, refused).await?
            }
            Job::BuildArchives { ref requests } => app.build_archives(scope, requests).await?,
            Job::IndexClients { ref clients } => self.index_clients(scope, clients).await?,
            Job::BuildExport { ref key } => app.build_export(scope, key).await?,
            Job::BuildTrail { through } => {
                app.build(
                    scope,
                    &objects::trail(scope.0, through),
                    app.trail(scope, through),
                )
                .await?
            }
            Job::DropObject { ref key } => app.files.erase(key).await?,

            Job::ContinueBulk { bulk } => return again_if(app.continue_bulk(scope, bulk).await?),
            Job::Recur { recurrence, round } => app.recur(scope, recurrence, round).await?,
            Job::HandOver { from, to } => return again_if(app.hand_over(scope, from, to).await?),
            Job::FollowClient(moved) => app.follow_client(scope, moved).await?,
            Job::Reindex(ref from) => self.reindex(scope, from).await?,
            Job::FoldUsage {} => app.records.retrying(|| app.fold_usage(scope)).await?,

            Job::Destroy(ref remains) => app.destroy(scope, remains).await?,
            Job::DropAttachment { attachment } => app.drop_if_unused(scope, attachment).await?,
            Job::EraseClient { client } => {
                return app.continue_erasing(scope, client).await;
            }
            Job::ApplyRetention {} => {
                let next = app.apply_retention(scope).await?;
                let mut change = app.records.change();
                // As a new row, which falls together with any that a change of settings has planned.
                next.into_iter()
                    .for_each(|due| change.enqueue_once(scope, Job::ApplyRetention {}, due));
                change.commit().await?;
            }

            Job::Release { approval } => self.release(scope, approval).await?,
            Job::Remind { approval } => {
                return again_if(app.continue_reminding(scope, approval).await?);
            }
            Job::Lapse { approval } => self.lapse(scope, approval).await?,
            Job::RegisterKey { key, .. } => return self.register_key(scope, key).await,
            Job::RetireKey { key } => self.retire_key(scope, key).await?,

            Job::Notify { member, notice } => self.notify(scope, record.id, member, notice).await?,
            Job::MailInvitation { invitation } => {
                self.mail_invitation(scope, record.id, invitation).await?
            }
            Job::MailReset { member } => self.mail_reset(scope, record.id, member).await?,
            Job::MailPasskeyNews { member, news } => {
                let letter =
                    Letter::about_passkeys(&app.records.fetch(scope.member(member)).await?, news);
                self.send_once(scope, record.id, letter, "/settings/security")
                    .await?;
            }
            Job::MailMissedRound { recurrence } => {
                if let Some(letter) = app.letter_about_missed_round(scope, recurrence).await? {
                    self.send_once(scope, record.id, letter, "/bulk").await?;
                }
            }

            Job::Announce(ref event) => app.fan_out(scope, event).await?,
            Job::Deliver { webhook, event } if let Some(outbound) = &self.outbound => {
                return app.deliver(outbound.as_ref(), scope, webhook, event).await;
            }
            Job::Push { member, approval } if let Some(outbound) = &self.outbound => {
                app.push(outbound.as_ref(), scope, member, approval).await?;
            }
            Job::Deliver { .. } | Job::Push { .. } => {}
        }
        Ok(None)
    }

    pub(super) async fn advance(
        &self,
        scope: Scope,
        id: RequestId,
        how: fn(&mut Request, Timestamp),
    ) -> Result<()> {
        let advance = |request: &mut Request, now| {
            how(request, now);
            Ok(())
        };
        self.app
            .edit(scope, id, Actor::System, advance)
            .await
            .map(drop)
    }

    async fn mail_invitation(&self, scope: Scope, job: JobId, id: InvitationId) -> Result<()> {
        let (workspace, invitation): (Workspace, Invitation) = futures::try_join!(
            self.app.records.fetch(scope.workspace()),
            self.app.records.fetch(scope.invitation(id))
        )?;
        let letter = Letter::invitation_to_join(
            invitation.email,
            &workspace.settings.name,
            &invitation.inviter,
        );
        self.send_once(scope, job, letter, &self.app.invitation_path(scope, id))
            .await
    }

    async fn mail_reset(&self, scope: Scope, job: JobId, id: MemberId) -> Result<()> {
        let member: Member = self.app.records.fetch(scope.member(id)).await?;
        self.send_once(
            scope,
            job,
            Letter::password_reset(&member),
            &self.app.reset_path(scope, &member).await?,
        )
        .await
    }
}
