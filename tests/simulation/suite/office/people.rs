//! Colleagues who invite, promote and remove one another, while they send requests and set up repeating sends.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
};

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use sheaf_app::{
    Error, IdempotencyKey, Result,
    auth::{SessionToken, SignedIn},
    bulk::{BulkForm, Every},
    requests::{Acceptance, Refusal},
};
use sheaf_domain::{
    cadence::CadenceForm,
    client::ClientForm,
    event::Event,
    ids::{ClientId, RecurrenceId, TemplateId},
    request::Tell,
    spec::{ItemForm, RequestForm},
    workspace::Role::{self, Member, Owner},
};

use crate::{
    fate,
    ledger::Deed,
    run::{Firm, OWNER, PASSWORD},
};

const PEOPLE: [&str; 4] = [
    OWNER,
    "ann@firm.example",
    "bob@firm.example",
    "cy@firm.example",
];
const SECOND_ROUND: &str = "2027-02-04T09:00:00Z";

/// What the firm's people keep in their browsers and their heads.
#[derive(Default)]
pub struct Office {
    sessions: BTreeMap<&'static str, String>,
    pub(super) clients: Vec<ClientId>,
    /// An owner set out to erase them.
    pub(super) doomed: BTreeSet<ClientId>,
    pub(super) repeats: Vec<Repeat>,
}

/// A repeating send that someone set out to begin. Its `word` is found in no other.
#[derive(Clone, Debug)]
pub(super) struct Repeat {
    pub id: RecurrenceId,
    pub template: TemplateId,
    pub word: String,
    pub clients: BTreeSet<ClientId>,
}

impl Firm {
    /// It ends shortly before a round is due, so that the round falls in the storm.
    pub async fn open_the_office(&self) -> Result<()> {
        for number in 0..2 {
            let form = ClientForm {
                email: format!("regular{number}@example.com"),
                ..ClientForm::default()
            };
            let client = self.app.add_client(&self.member, &form).await?;
            self.outside.held().ledger.office.clients.push(client.id);
        }
        for (email, role) in [(PEOPLE[1], Owner), (PEOPLE[2], Member)] {
            self.invite(&self.member, email, role).await?;
            self.work_for(SignedDuration::from_mins(1)).await;
            self.join(email).await?;
        }
        self.repeat(&self.sign_in(PEOPLE[self.outside.fate.number(0..3)]).await?)
            .await?;
        let lead = SignedDuration::from_mins(self.outside.fate.number(5..60) as i64);
        let start = SECOND_ROUND.parse::<Timestamp>().unwrap() - lead;
        self.work_for(start.duration_since(self.app.now())).await;
        // This invitation is still open in the storm, or was never needed.
        self.invite(&self.member, PEOPLE[3], Owner).await?;
        self.work_for(SignedDuration::from_mins(1)).await;
        if self.outside.fate.one_in(2) {
            self.app
                .add_user(
                    self.outside.as_ref(),
                    "Firm",
                    PEOPLE[3],
                    PASSWORD,
                    TimeZone::UTC,
                )
                .await?;
        }
        self.add_webhook(&self.member).await?;
        self.ask_someone(&self.member).await
    }

    pub async fn act_in_office(&self, role: fate::Role) -> Result<()> {
        let fate = &self.outside.fate;
        if role == fate::Role::Client {
            return self.upload().await;
        }
        if fate.one_in(5) {
            return self.join(self.mostly_an_outsider()).await;
        }
        let who = &self
            .sign_in(PEOPLE[fate.number(0..PEOPLE.len()).min(fate.number(0..6))])
            .await?;
        let some_role = if fate.one_in(2) { Owner } else { Member };
        match fate.number(0..40) {
            0..9 => self.invite(who, self.mostly_an_outsider(), some_role).await,
            9 => {
                self.app
                    .withdraw_invitation(who, self.pick(&self.app.invitations(who).await?)?.0.id)
                    .await
            }
            10..14 => self.change_a_colleague(who, Some(some_role)).await,
            14..19 => self.change_a_colleague(who, None).await,
            19 => self.fall_out(who).await,
            20..24 => self.ask_someone(who).await,
            24..28 => self.assign(who).await,
            28..32 => self.judge_as(who).await,
            32..34 => self.repeat(who).await,
            34 => self.app.end_recurrence(who, self.some_repeat()?.id).await,
            35 | 36 => {
                self.app
                    .delete_template(who, self.some_repeat()?.template, None)
                    .await
            }
            37 => self.erase_a_regular(who).await,
            38 => self.add_webhook(who).await,
            _ => {
                self.app
                    .remove_webhook(who, self.pick(&self.app.webhooks(who).await?)?.0.id)
                    .await
            }
        }
    }

    /// With the session that they have, or else with their password. Those who were removed try too.
    async fn sign_in(&self, email: &'static str) -> Result<SignedIn> {
        let known_before = self.outside.held().ledger.events.len();
        let kept = self
            .outside
            .held()
            .ledger
            .office
            .sessions
            .get(email)
            .cloned();
        let who = match self
            .app
            .signed_in(&SessionToken(kept.unwrap_or_default()))
            .await
        {
            Err(Error::NotSignedIn) => {
                let token = self
                    .app
                    .sign_in(self.outside.as_ref(), email, PASSWORD, &[])
                    .await?;
                self.outside
                    .held()
                    .ledger
                    .office
                    .sessions
                    .insert(email, token.0.clone());
                self.app.signed_in(&token).await?
            }
            who => who?,
        };
        let ledger = &mut self.outside.held().ledger;
        let removal = Event::MemberRemoved {
            member_id: who.member().id,
        };
        if ledger.events[..known_before]
            .iter()
            .any(|audited| audited.event == removal)
        {
            ledger
                .broken
                .push(format!("a removed member was let in: {email}"));
        }
        Ok(who)
    }

    async fn invite(&self, who: &SignedIn, email: &'static str, role: Role) -> Result<()> {
        self.set_out(Deed::Invite { email, role });
        self.app
            .invite(who, email, role, &IdempotencyKey::default())
            .await
            .map(drop)
    }

    /// By any link that they were ever mailed.
    async fn join(&self, email: &'static str) -> Result<()> {
        let (tokens, began) = {
            let ledger = &self.outside.held().ledger;
            let own = ledger
                .mails
                .iter()
                .filter(|(_, mail)| mail.to.email.as_str() == email);
            let links = own
                .flat_map(|(_, mail)| mail.text.lines())
                .filter_map(|line| line.split_once("/join/"));
            (
                links.map(|(_, token)| token.to_owned()).collect::<Vec<_>>(),
                ledger.commits.len(),
            )
        };
        self.set_out(Deed::Join { began });
        let token = self
            .app
            .join(&self.pick(&tokens)?, self.outside.as_ref(), "", PASSWORD)
            .await?;
        self.outside
            .held()
            .ledger
            .office
            .sessions
            .insert(email, token.0);
        Ok(())
    }

    async fn change_a_colleague(&self, who: &SignedIn, role: Option<Role>) -> Result<()> {
        let mut others = self.app.members(who).await?;
        others.retain(|other| other.id != who.member().id);
        self.app.set_role(who, self.pick(&others)?.id, role).await
    }

    /// Two of them remove each other at once.
    async fn fall_out(&self, who: &SignedIn) -> Result<()> {
        let other = self.sign_in(PEOPLE[self.outside.fate.number(0..2)]).await?;
        let (one, two) = futures::join!(
            self.app.set_role(who, other.member().id, None),
            self.app.set_role(&other, who.member().id, None)
        );
        one.and(two)
    }

    async fn ask_someone(&self, who: &SignedIn) -> Result<()> {
        let form = RequestForm {
            email: format!("client{}@example.com", self.outside.fate.number(0..3)),
            deadline: "2028-01-01".to_owned(),
            ..asking_for("Passport")
        };
        self.app
            .send_request(who, &form, &IdempotencyKey::default())
            .await
            .map(drop)
    }

    async fn assign(&self, who: &SignedIn) -> Result<()> {
        let colleague = self.pick(&self.app.members(who).await?)?.id;
        let request = self.pick(&self.outside.held().ledger.requests)?;
        self.app.assign(who, request, colleague).await.map(drop)
    }

    async fn judge_as(&self, who: &SignedIn) -> Result<()> {
        let (at, _) = self.pick(&self.outside.held().ledger.promised_files)?;
        let tell = Tell::InAMoment;
        let judged = if self.outside.fate.one_in(3) {
            let refusal = Refusal {
                reason: "Refused as blurry",
                more_needed: false,
                tell,
            };
            self.app
                .refuse_file(who, at.request, at.file, refusal)
                .await
        } else {
            self.app
                .accept_file(
                    who,
                    at.request,
                    at.file,
                    Acceptance {
                        more_needed: None,
                        tell,
                    },
                )
                .await
        };
        judged.map(drop)
    }

    async fn repeat(&self, who: &SignedIn) -> Result<()> {
        let word = self.outside.fate.word("Books");
        let wording = asking_for(&format!("{word} {{month}}"));
        let template = self
            .app
            .create_template(who, &word, &wording, &IdempotencyKey::default())
            .await?
            .id;
        let mut clients = self.outside.held().ledger.office.clients.clone();
        clients.truncate(self.outside.fate.number(1..3));
        let form = BulkForm {
            template,
            clients: clients.into_iter().collect(),
            deadline: "2028-01-01".to_owned(),
            repeat: Some(Every::Month),
        };
        let preview = self.app.preview_bulk(who, &form).await?;
        let repeat = Repeat {
            id: preview.id.0.into(),
            template,
            word,
            clients: form.clients.clone(),
        };
        self.outside.held().ledger.office.repeats.push(repeat);
        match self
            .app
            .send_bulk(who, &form, preview.id, &preview.digest)
            .await
        {
            // They press again.
            Err(Error::PortError(_)) => self
                .app
                .send_bulk(who, &form, preview.id, &preview.digest)
                .await
                .map(drop),
            sent => sent.map(drop),
        }
    }

    async fn erase_a_regular(&self, who: &SignedIn) -> Result<()> {
        let client = self.pick(&self.outside.held().ledger.office.clients)?;
        if who.is_owner() {
            self.outside.held().ledger.office.doomed.insert(client);
        }
        self.app.erase_client(who, client).await
    }

    fn mostly_an_outsider(&self) -> &'static str {
        let ledger = &self.outside.held().ledger;
        let is_member = |email: &str| {
            let mut own = ledger
                .joined
                .values()
                .filter(|member| member.email.as_str() == email);
            own.any(|member| {
                !ledger.has(&Event::MemberRemoved {
                    member_id: member.id,
                })
            })
        };
        let anyone = || PEOPLE[self.outside.fate.number(0..PEOPLE.len())];
        iter::repeat_with(anyone)
            .take(4)
            .find(|email| !is_member(email))
            .unwrap_or_else(anyone)
    }

    fn some_repeat(&self) -> Result<Repeat> {
        self.pick(&self.outside.held().ledger.office.repeats)
    }
}

fn asking_for(title: &str) -> RequestForm {
    RequestForm {
        items: vec![ItemForm::titled(title)],
        cadence: Some(CadenceForm::of(&[], &[])),
        ..RequestForm::default()
    }
}
