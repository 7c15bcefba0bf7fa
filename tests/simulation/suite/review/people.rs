//! Members who judge files and change their minds, and clients who answer or do not.

use jiff::SignedDuration;
use sheaf_app::{
    IdempotencyKey, Result,
    requests::{Acceptance, Refusal},
};
use sheaf_domain::{
    cadence::CadenceForm,
    ids::{FileId, RequestId},
    request::{Closure, File, FileStatus, Request, Tell},
    spec::{ItemForm, RequestForm},
};

use crate::{fate::Role, ledger::Deed, run::Firm};

/// In days after sending.
pub const CADENCE: [u16; 2] = [1, 3];

/// What a verdict asks of the client. Its `word` is found in no other.
#[derive(Clone, Debug)]
pub struct Demand {
    pub word: String,
    pub is_refusal: bool,
    pub more_needed: bool,
    pub tell: Tell,
}

impl Firm {
    pub async fn gather_files(&self) -> Result<()> {
        let fate = &self.outside.fate;
        for client in 0..fate.number(1..3) {
            let wanted = |title: &str, required| ItemForm {
                title: title.into(),
                description: String::new(),
                required,
                ..ItemForm::titled("")
            };
            let form = RequestForm {
                email: format!("client{client}@example.com"),
                deadline: "2028-01-01".to_owned(),
                items: vec![wanted("Passport", true), wanted("Payslip", fate.one_in(2))],
                cadence: Some(CadenceForm::of(&CADENCE, &[])),
                ..RequestForm::default()
            };
            self.app
                .send_request(&self.member, &form, &IdempotencyKey::default())
                .await?;
        }
        // After three days the cadence is used up, and any further reminder is a verdict's doing.
        self.work_for(SignedDuration::from_hours(
            [1, 3 * 24 + 1][fate.number(0..2)],
        ))
        .await;
        for _ in 0..2 {
            self.answer().await?;
        }
        Ok(())
    }

    pub async fn act_in_review(&self, role: Role) -> Result<()> {
        match (role, self.outside.fate.number(0..40)) {
            (Role::Member, 0..27) => self.give_verdict().await,
            (Role::Member, 27..32) => self.undo().await,
            (Role::Member, 32..37) => self.say_of_a_document().await,
            (Role::Member, 37) => self
                .app
                .tell_client(&self.member, self.some_request().await?.id)
                .await
                .map(drop),
            (Role::Member, _) => self.steer().await,
            (Role::Client, 0..28) => self.answer().await,
            (Role::Client, 28..33) => self.withdraw().await,
            (Role::Client, 33..36) => {
                self.app
                    .stop_own_reminders(&self.open_link().await?.0)
                    .await
            }
            (Role::Client, 36..39) => {
                self.app
                    .resume_own_reminders(&self.open_link().await?.0)
                    .await
            }
            (_, _) => self.excuse().await,
        }
    }

    /// Often everything is then accepted, or undone, which shows what the storm has left behind.
    pub async fn finish_reviewing(&self) {
        let fate = &self.outside.fate;
        self.work_for(SignedDuration::from_hours([0, 30][fate.number(0..2)]))
            .await;
        for request in self
            .all_requests()
            .await
            .values()
            .filter(|request| request.cancelled_at.is_none())
        {
            let undoes = fate.one_in(2);
            let accepts = fate.one_in(2);
            for file in &request.files {
                if undoes {
                    self.app
                        .undo_verdict(&self.member, request.id, file.id)
                        .await
                        .unwrap();
                }
                if accepts && (undoes || file.status() == FileStatus::Pending) {
                    self.accept(request.id, file.id).await.unwrap();
                }
            }
        }
    }

    async fn give_verdict(&self) -> Result<()> {
        let fate = &self.outside.fate;
        let (request, file) = self
            .some_file(|file| file.status() == FileStatus::Pending)
            .await?;
        if fate.number(0..5) < 2 {
            return self.accept(request, file).await;
        }
        let is_refusal = !fate.one_in(3);
        let demand = Demand {
            word: fate.word("Remark"),
            is_refusal,
            more_needed: !is_refusal || fate.one_in(2),
            tell: [
                Tell::InAMoment,
                Tell::InAMoment,
                Tell::AfterReview,
                Tell::Later,
            ][fate.number(0..4)],
        };
        self.set_out(Deed::Verdict(Some(demand.clone())));
        let Demand {
            word,
            more_needed,
            tell,
            ..
        } = demand;
        let judged = if is_refusal {
            self.app
                .refuse_file(
                    &self.member,
                    request,
                    file,
                    Refusal {
                        reason: &word,
                        more_needed,
                        tell,
                    },
                )
                .await
        } else {
            self.app
                .accept_file(
                    &self.member,
                    request,
                    file,
                    Acceptance {
                        more_needed: Some(&word),
                        tell,
                    },
                )
                .await
        };
        judged.map(drop)
    }

    async fn accept(&self, request: RequestId, file: FileId) -> Result<()> {
        self.set_out(Deed::Verdict(None));
        let plainly = Acceptance {
            more_needed: None,
            tell: Tell::InAMoment,
        };
        self.app
            .accept_file(&self.member, request, file, plainly)
            .await
            .map(drop)
    }

    async fn undo(&self) -> Result<()> {
        let (request, file) = self
            .some_file(|file| file.status() != FileStatus::Pending)
            .await?;
        self.app
            .undo_verdict(&self.member, request, file)
            .await
            .map(drop)
    }

    async fn say_of_a_document(&self) -> Result<()> {
        let Request { id, items, .. } = self.some_request().await?;
        let document = self.pick(&items)?.id;
        let said = if self.outside.fate.one_in(2) {
            self.app
                .close_item(&self.member, id, document, Closure::Waived)
                .await
        } else {
            self.app.reset_item(&self.member, id, document).await
        };
        said.map(drop)
    }

    /// From a page that has just been loaded, or from one so old that it shows no verdict.
    async fn answer(&self) -> Result<()> {
        let (holder, request) = self.open_link().await?;
        let document = &request.items[usize::from(self.outside.fate.one_in(3))];
        let shown = if self.outside.fate.one_in(2) {
            request.corrections(document)
        } else {
            Vec::new()
        };
        self.set_out(Deed::Upload {
            read: shown.iter().filter_map(|it| it.words).collect(),
        });
        self.send_file(
            &holder,
            request.id,
            document.id,
            shown.iter().map(|it| it.at).collect(),
        )
        .await
    }

    async fn excuse(&self) -> Result<()> {
        let (holder, request) = self.open_link().await?;
        self.app
            .say_unavailable(&holder, self.pick(&request.items)?.id, "I lost it")
            .await
    }

    /// Mostly one that suits, and at times any.
    async fn some_file(&self, suits: fn(&File) -> bool) -> Result<(RequestId, FileId)> {
        let Request { id, mut files, .. } = self.some_request().await?;
        if !self.outside.fate.one_in(6) {
            files.retain(suits);
        }
        Ok((id, self.pick(&files)?.id))
    }
}
