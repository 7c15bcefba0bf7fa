//! What members, clients and agents do. Each acts on what it last saw, which may be out of date.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use sheaf_app::{
    Error, IdempotencyKey, Result,
    api_keys::StandingForm,
    approvals::{Addressee, ApproveInput, ProposalTerms},
    auth::Agent,
    files::FileAddress,
    link::LinkHolder,
    ports::Clock,
    requests::{Acceptance, Refusal},
    uploads::NewFile,
};
use sheaf_domain::request::MailDecision;
use sheaf_domain::{
    approval::{Action, ClaimForm},
    cadence::CadenceForm,
    ids::{ItemId, RequestId},
    request::{IfStopped, Request, Tell},
    spec::{ItemForm, RequestForm},
};

use crate::{events::Happening, fate::Role, ledger::Wish, run::Firm};

pub const HELD_A_DAY: u32 = 2;
const CLIENTS: usize = 4;
/// Sheaf waits a little longer than this for an announced upload.
const UPLOADS_AWAITED: SignedDuration = SignedDuration::from_hours(29);

impl Firm {
    pub async fn act(&self, role: Role) -> Result<()> {
        match (role, self.outside.fate.number(0..40)) {
            (Role::Member, 0..10) => self.send().await,
            (Role::Member, 10..18) => self.approve().await,
            (Role::Member, 18..21) => self.reject().await,
            (Role::Member, 21..30) => self.judge().await,
            (Role::Member, 30..36) => self.steer().await,
            (Role::Member, 36..38) => {
                self.app
                    .erase_request(&self.member, self.some_request().await?.id)
                    .await
            }
            (Role::Member, _) => self.change_key().await,
            (Role::Client, 0..34) => self.upload().await,
            (Role::Client, _) => self.withdraw().await,
            (_, 0..26) => self.propose().await,
            (_, 26..32) => self.propose_reminders().await,
            (_, 32..36) => self.propose_batch().await,
            (_, 36..38) => self.withdraw_proposal().await,
            (_, _) => self.ask_for_replacement().await,
        }
    }

    pub async fn grant_standing(&self) -> Result<()> {
        let limits = StandingForm {
            per_day: HELD_A_DAY,
            until: "2028-01-01".to_owned(),
            templates: BTreeSet::new(),
            tools: None,
        };
        self.app
            .set_standing(&self.member, self.keys[0].0, Some(limits))
            .await
            .map(drop)
    }

    pub async fn send(&self) -> Result<()> {
        let wish = self
            .wish_again(Role::Member)
            .unwrap_or_else(|| self.wish(Role::Member, None));
        let request = self
            .app
            .send_request(&self.member, &form(&wish), &IdempotencyKey(Some(wish.word)))
            .await?;
        self.outside
            .held()
            .ledger
            .promised_requests
            .insert(request.id);
        Ok(())
    }

    /// Of a batch, the first row is always unticked.
    async fn approve(&self) -> Result<()> {
        let seen = self.pick(&self.outside.held().ledger.proposals)?;
        let left_out = if let Action::SendBatch(batch) = &seen.action {
            vec![batch.rows[0].request]
        } else {
            Vec::new()
        };
        {
            let ledger = &mut self.outside.held().ledger;
            ledger.yes.entry(seen.id).or_insert(ledger.mails.len());
        }
        self.app
            .approve(
                &self.member,
                seen.id,
                ApproveInput {
                    digest: &seen.digest,
                    seen: None,
                    note: "",
                    left_out: &left_out,
                },
            )
            .await
            .map(drop)
    }

    async fn reject(&self) -> Result<()> {
        let id = self.pick(&self.outside.held().ledger.proposals)?.id;
        self.app.reject(&self.member, id, "No").await?;
        self.outside.held().ledger.no.insert(id);
        Ok(())
    }

    async fn judge(&self) -> Result<()> {
        let (FileAddress { request, file, .. }, _) =
            self.pick(&self.outside.held().ledger.promised_files)?;
        let app = &self.app;
        let who = &self.member;
        let tell = Tell::InAMoment;
        let reason = format!("Refused at {}", app.now());
        match self.outside.fate.number(0..5) {
            0 | 1 => {
                app.accept_file(
                    who,
                    request,
                    file,
                    Acceptance {
                        more_needed: None,
                        tell,
                    },
                )
                .await
            }
            2 | 3 => {
                app.refuse_file(
                    who,
                    request,
                    file,
                    Refusal {
                        reason: &reason,
                        more_needed: false,
                        tell,
                    },
                )
                .await
            }
            _ => app
                .undo_verdict(who, request, file)
                .await
                .map(|undone| undone.request),
        }
        .map(drop)
    }

    pub async fn steer(&self) -> Result<()> {
        let app = &self.app;
        let who = &self.member;
        let Request { id, mails, .. } = self.some_request().await?;
        let one_more = || self.outside.held().ledger.extra_mails.push(id);
        match (
            mails.iter().find(|mail| mail.needs_decision()),
            self.outside.fate.number(0..5),
        ) {
            (Some(mail), _) => {
                one_more();
                app.decide_mail(who, id, mail.no, MailDecision::Resend)
                    .await
            }
            (_, 0) => {
                one_more();
                app.remind_now(who, id, None, IfStopped::Refuse).await
            }
            (_, 1) => app.cancel(who, id).await,
            (_, 2) => app.stop_reminders(who, id, None).await,
            (_, 3) => app.move_deadline(who, id, "2028-02-01").await,
            (_, _) => app.resume_reminders(who, id, None).await,
        }
        .map(drop)
    }

    async fn change_key(&self) -> Result<()> {
        match self.outside.fate.number(0..4) {
            0 => {
                self.app
                    .revoke_key(&self.member, self.pick(&self.keys)?.0)
                    .await
            }
            1 => self.grant_standing().await,
            _ => self
                .app
                .set_standing(&self.member, self.keys[0].0, None)
                .await
                .map(drop),
        }
    }

    pub async fn upload(&self) -> Result<()> {
        let (holder, request) = self.open_link().await?;
        self.send_file(&holder, request.id, request.items[0].id, Vec::new())
            .await
    }

    pub async fn send_file(
        &self,
        holder: &LinkHolder,
        request: RequestId,
        document: ItemId,
        shown: Vec<Timestamp>,
    ) -> Result<()> {
        let began = self.app.now();
        let bytes = format!("%PDF-1.7 {began}").into_bytes();
        let new = NewFile {
            replaces: None,
            document: Some(document),
            name: "image.pdf".to_owned(),
            size: bytes.len() as u64,
            shown,
        };
        let announced = self
            .app
            .announce_file(holder, &new, &IdempotencyKey::default())
            .await?;
        let address = FileAddress {
            workspace: self.member.workspace().id,
            request,
            file: announced.id,
        };

        self.outside.travel("a lost upload").await?;
        let now = self.outside.fate.now();
        if now < announced.ticket.url.parse::<Timestamp>().unwrap() {
            let mut held = self.outside.held();
            held.objects.insert(address.original(), bytes.clone());
            held.announce(Happening::Uploaded(address));
            held.announce(Happening::Check(address));
            held.ledger
                .promised_files
                .extend((now < began + UPLOADS_AWAITED).then(|| (address, bytes.clone())));
        }
        self.app.complete_file(holder, announced.id).await?;
        self.outside
            .held()
            .ledger
            .promised_files
            .push((address, bytes));
        Ok(())
    }

    pub async fn withdraw(&self) -> Result<()> {
        let (holder, request) = self.open_link().await?;
        if let Ok(removed) = self.pick(&request.removed) {
            return self.app.put_file_back(&holder, removed.id).await;
        }
        self.app
            .remove_file(&holder, self.pick(&request.files)?.id)
            .await
    }

    async fn propose(&self) -> Result<()> {
        let wish = match self.wish_again(Role::Agent) {
            Some(earlier) => earlier,
            None if self.outside.fate.one_in(3) => {
                self.wish(Role::Agent, Some(&self.some_request().await?))
            }
            None => self.wish(Role::Agent, None),
        };
        let revised = self
            .pick(&self.outside.held().ledger.proposals)
            .ok()
            .filter(|_| self.outside.fate.one_in(8));
        let agent = self.agent().await?;
        let terms = ProposalTerms {
            replaces: revised.map(|old| old.id),
            ..self.terms()
        };
        match wish.about {
            Some(request) => self
                .app
                .propose_message(&agent, request, &wish.word, Addressee::default(), terms)
                .await
                .map(drop),
            None => self
                .app
                .propose_request(&agent, &self.agents_form(&wish).await?, terms)
                .await
                .map(drop),
        }
    }

    /// Two in three follow a member's template, which is what a standing permission can cover.
    async fn agents_form(&self, wish: &Wish) -> Result<RequestForm> {
        if self.outside.fate.one_in(3) {
            return Ok(form(wish));
        }
        let once = IdempotencyKey(Some(wish.word.clone()));
        let template = self
            .app
            .create_template(&self.member, &wish.word, &form(wish), &once)
            .await?;
        Ok(RequestForm {
            template: Some(template.id),
            items: Vec::new(),
            cadence: None,
            ..form(wish)
        })
    }

    async fn propose_reminders(&self) -> Result<()> {
        let requests = self.outside.held().ledger.requests.clone();
        let ids = BTreeSet::from([self.pick(&requests)?, self.pick(&requests)?]);
        self.app
            .propose_reminders(&self.agent().await?, &ids, self.terms())
            .await
            .map(drop)
    }

    async fn propose_batch(&self) -> Result<()> {
        let forms = [(); 3].map(|()| form(&self.wish(Role::Agent, None)));
        self.app
            .propose_batch(&self.agent().await?, &forms, self.terms())
            .await
            .map(drop)
    }

    async fn withdraw_proposal(&self) -> Result<()> {
        let id = self.pick(&self.outside.held().ledger.proposals)?.id;
        self.app.withdraw_proposal(&self.agent().await?, id).await?;
        self.outside.held().ledger.no.insert(id);
        Ok(())
    }

    async fn ask_for_replacement(&self) -> Result<()> {
        self.app
            .request_replacement(
                &self.agent().await?,
                self.some_request().await?.id,
                "Please",
            )
            .await
            .map(drop)
    }

    fn terms(&self) -> ProposalTerms {
        let reason = Some("It is due.".to_owned());
        let evidence = "They said so.".to_owned();
        ProposalTerms {
            claim: ClaimForm {
                reason,
                evidence,
                urgent: self.outside.fate.one_in(8),
                ..ClaimForm::default()
            },
            ..ProposalTerms::default()
        }
    }

    fn wish(&self, by: Role, about: Option<&Request>) -> Wish {
        let fate = &self.outside.fate;
        let to = about.map_or_else(
            || format!("client{}@example.com", fate.number(0..CLIENTS)),
            |it| it.people.first().recipient.email.to_string(),
        );
        let wish = Wish {
            word: fate.word("Paper"),
            to,
            by,
            about: about.map(|it| it.id),
            at: fate.now(),
        };
        self.outside.held().ledger.wishes.push(wish.clone());
        wish
    }

    /// As after a call that gave no answer.
    fn wish_again(&self, by: Role) -> Option<Wish> {
        let own: Vec<_> = self
            .outside
            .held()
            .ledger
            .wishes
            .iter()
            .filter(|wish| wish.by == by)
            .cloned()
            .collect();
        self.pick(&own).ok().filter(|_| self.outside.fate.one_in(4))
    }

    async fn agent(&self) -> Result<Agent> {
        self.app
            .agent(
                &self.keys[usize::from(self.outside.fate.one_in(4))].1,
                "a tool",
            )
            .await
    }

    pub async fn some_request(&self) -> Result<Request> {
        let id: RequestId = self.pick(&self.outside.held().ledger.requests)?;
        self.app.request(&self.member, id).await
    }

    /// From a mail that really went.
    pub async fn open_link(&self) -> Result<(LinkHolder, Request)> {
        let (_, mail) = self.pick(&self.outside.held().ledger.mails)?;
        let (_, token) = mail
            .text
            .lines()
            .find_map(|line| line.split_once("/u/"))
            .ok_or(Error::NotFound)?;
        let holder = self.app.link_holder(self.app.link(token)?, &[]).await?;
        Ok((
            holder,
            self.app
                .request(&self.member, mail.tag.request().ok_or(Error::NotFound)?)
                .await?,
        ))
    }

    pub fn pick<T: Clone>(&self, items: &[T]) -> Result<T> {
        self.outside.fate.pick(items).ok_or(Error::NotFound)
    }
}

fn form(wish: &Wish) -> RequestForm {
    RequestForm {
        email: wish.to.clone(),
        deadline: "2028-01-01".to_owned(),
        items: vec![ItemForm::titled(&wish.word)],
        cadence: Some(CadenceForm::of(&[1, 3], &[])),
        ..RequestForm::default()
    }
}
