//! What the demo's firm and its clients have done so far.

use anyhow::Context;
use jiff::{ToSpan, civil::Date};
use sheaf_app::{
    App, IdempotencyKey, api_keys::NewKey, approvals::ProposalTerms, auth::SignedIn,
    link::LinkHolder, requests::Acceptance, uploads::NewFile,
};
use sheaf_domain::{
    approval::ClaimForm,
    ids::{FileId, ItemId, PersonNo},
    key::{Controls, KeyKind},
    language::Language,
    request::{Request, Tell},
    spec::{ItemForm, PersonForm, RequestForm},
    starter,
};

use super::papers;

const APPLICANT: &str = "Alex Specimen";
const PARTNER: &str = "Robin Sample";

pub struct Firm<'a> {
    pub app: &'a App,
    pub who: SignedIn,
}

/// One of a request's people, who acts through their link as a client does, so that the real check runs.
struct Client<'a> {
    app: &'a App,
    request: &'a Request,
    no: PersonNo,
    link: String,
    holder: LinkHolder,
}

impl Firm<'_> {
    /// Gives a link that shows the client's side.
    pub async fn fill(&self) -> anyhow::Result<String> {
        let link = self.joint_application().await?;
        self.send(self.plain(
            "Hilltop Bakery",
            "Year-end accounts",
            &["Bank statement", "Stock count"],
        ))
        .await?;

        let done = self
            .send(self.plain("Northside Plumbing", "Address check", &["Proof of address"]))
            .await?;
        let bill = papers::bill("Northside Plumbing", self.months_ago(1));
        let bill = self
            .client(&done, 0)
            .await?
            .upload("Proof of address", "electricity.pdf", bill)
            .await?;
        self.accept(&done, bill).await?;

        let books = self
            .send(self.plain(
                "Harbour Cafe",
                "Monthly books",
                &["Supplier invoices", "Till summary"],
            ))
            .await?;
        let cafe = self.client(&books, 0).await?;
        for number in 1..=7 {
            let invoice = papers::invoice("Harbour Cafe", self.months_ago(1), number);
            cafe.upload(
                "Supplier invoices",
                &format!("invoice {number}.pdf"),
                invoice,
            )
            .await?;
        }
        self.app
            .say_unavailable(
                &cafe.holder,
                cafe.item("Till summary")?,
                "The till is being repaired.",
            )
            .await?;

        self.propose().await?;
        Ok(link)
    }

    /// A month is missing, one payslip is the partner's, and the partner has a question.
    async fn joint_application(&self) -> anyhow::Result<String> {
        let mut starters = starter::all(Language::English).into_iter();
        let mortgage = starters.find(|starter| starter.name == "Mortgage application");
        let partner = PersonForm {
            email: address_of(PARTNER),
            name: PARTNER.to_owned(),
            ..PersonForm::default()
        };
        let form = RequestForm {
            people: vec![partner],
            template: mortgage.map(|starter| starter.id),
            ..self.plain(APPLICANT, "", &[])
        };
        let request = self.send(form).await?;
        let (applicant, partner) = (
            self.client(&request, 0).await?,
            self.client(&request, 1).await?,
        );
        applicant
            .answer("Do you work for an employer?", "yes")
            .await?;
        applicant.answer("Are you self-employed?", "no").await?;
        applicant
            .answer("How many dependants do you have?", "2")
            .await?;
        for (ago, holder, gross) in [
            (3, APPLICANT, 342_500),
            (2, PARTNER, 271_000),
            (1, APPLICANT, 351_250),
        ] {
            let month = self.months_ago(ago);
            let name = month.strftime("payslip %B.pdf").to_string();
            applicant
                .upload("Payslips", &name, papers::payslip(holder, month, gross))
                .await?;
        }
        for month in [3, 2, 1].map(|ago| self.months_ago(ago)) {
            let name = month.strftime("statement %B.pdf").to_string();
            let file = applicant
                .upload(
                    "Bank statements",
                    &name,
                    papers::statement(APPLICANT, month, "00004821"),
                )
                .await?;
            self.accept(&request, file).await?;
        }
        partner
            .answer("Do you work for an employer?", "yes")
            .await?;
        partner.answer("Are you self-employed?", "yes").await?;
        partner
            .upload(
                "Proof of address",
                "electricity.pdf",
                papers::bill(PARTNER, self.months_ago(1)),
            )
            .await?;
        let question = "I only started last spring, so I have one return. Will that do?";
        self.app
            .ask_the_firm(&partner.holder, partner.item("Tax returns")?, question)
            .await?;
        self.app
            .add_note(
                &self.who,
                request.id,
                "The lender wants it all before the rate ends.",
            )
            .await?;
        Ok(applicant.link)
    }

    fn plain(&self, client: &str, title: &str, documents: &[&str]) -> RequestForm {
        RequestForm {
            email: address_of(client),
            name: client.to_owned(),
            title: title.to_owned(),
            deadline: self
                .app
                .today(&self.who)
                .saturating_add(14.days())
                .to_string(),
            items: documents.iter().copied().map(ItemForm::titled).collect(),
            ..RequestForm::default()
        }
    }

    fn months_ago(&self, months: i8) -> Date {
        self.app
            .today(&self.who)
            .first_of_month()
            .saturating_sub(months.months())
    }

    /// It waits for the mails, which would otherwise ask only for what is left.
    async fn send(&self, form: RequestForm) -> anyhow::Result<Request> {
        let id = self
            .app
            .send_request(&self.who, &form, &IdempotencyKey::default())
            .await?
            .id;
        loop {
            let request = self.app.request(&self.who, id).await?;
            if request.mails.iter().all(|mail| mail.due().is_none()) {
                return Ok(request);
            }
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    }

    async fn accept(&self, request: &Request, file: FileId) -> anyhow::Result<Request> {
        let how = Acceptance {
            more_needed: None,
            tell: Tell::Later,
        };
        Ok(self
            .app
            .accept_file(&self.who, request.id, file, how)
            .await?)
    }

    async fn client<'a>(&'a self, request: &'a Request, no: u8) -> anyhow::Result<Client<'a>> {
        let (app, no) = (self.app, PersonNo(no));
        let link = app.copy_link(&self.who, request.id, Some(no)).await?.url;
        let (_, token) = link.rsplit_once('/').context("the link has no token")?;
        let holder = app.link_holder(app.link(token)?, &[]).await?;
        Ok(Client {
            app,
            request,
            no,
            link,
            holder,
        })
    }

    async fn propose(&self) -> anyhow::Result<()> {
        let name = "Assistant".to_owned();
        let new = NewKey {
            name,
            kind: KeyKind::Agent,
            controls: Controls::default(),
            is_test: false,
            last_day: String::new(),
        };
        let secret = self
            .app
            .issue_key(&self.who, &new, &IdempotencyKey::default())
            .await?
            .secret
            .unwrap_or_default();
        let form = RequestForm {
            email: "harbor.cafe@example.com".to_owned(),
            ..self.plain("Harbour Cafe", "Identity check", &["Photo ID"])
        };
        let claim = ClaimForm {
            reason: Some("Their identity check is due for renewal.".to_owned()),
            evidence: "You wrote: \"Ask the cafe for ID within two weeks.\"".to_owned(),
            ..ClaimForm::default()
        };
        self.app
            .propose_request(
                &self.app.agent(&secret, "demo").await?,
                &form,
                ProposalTerms {
                    claim,
                    ..ProposalTerms::default()
                },
            )
            .await?;
        Ok(())
    }
}

impl Client<'_> {
    fn item(&self, title: &str) -> anyhow::Result<ItemId> {
        let mut items = self.request.items.iter();
        let item = items.find(|item| item.wanted.title == title && item.wanted.is_for(self.no));
        Ok(item
            .with_context(|| format!("the request has no “{title}”"))?
            .id)
    }

    async fn answer(&self, question: &str, answer: &str) -> anyhow::Result<Request> {
        Ok(self
            .app
            .answer(&self.holder, self.item(question)?, answer, None)
            .await?)
    }

    async fn upload(&self, document: &str, name: &str, bytes: Vec<u8>) -> anyhow::Result<FileId> {
        let new = NewFile {
            replaces: None,
            shown: Vec::new(),
            document: Some(self.item(document)?),
            name: name.to_owned(),
            size: bytes.len() as u64,
        };
        let announced = self
            .app
            .announce_file(&self.holder, &new, &IdempotencyKey::default())
            .await?;
        let own_server = sheaf_outbound::agent_config()
            .proxy(None)
            .build()
            .new_agent();
        tokio::task::spawn_blocking(move || own_server.put(&announced.ticket.url).send(bytes))
            .await??;
        self.app.complete_file(&self.holder, announced.id).await?;
        Ok(announced.id)
    }
}

fn address_of(client: &str) -> String {
    format!("{}@example.com", client.to_lowercase().replace(' ', "."))
}
