//! `sheaf demo`: a throwaway workspace with something on every page. No mail leaves it.

use anyhow::Context;
use jiff::{ToSpan, tz::TimeZone};
use sheaf_app::{
    App, IdempotencyKey, api_keys::NewKey, approvals::ProposalTerms, auth::SignedIn,
    link::LinkHolder, requests::Acceptance, uploads::NewFile,
};
use sheaf_domain::{
    approval::ClaimForm,
    ids::FileId,
    key::{Controls, KeyKind},
    request::{Request, Tell},
    spec::{DocumentForm, RequestForm},
};
use sheaf_embedded::Argon2Passwords;

use crate::serve::ServeArgs;

const EMAIL: &str = "you@example.com";

const STATEMENT: &str = "Example Bank plc|Current account statement|Account number 00000000   Sort code 00-00-00|\
    Opening balance 1,204.50|Date   Description   Paid out   Paid in   Balance|02   Card payment   12.20   1,192.30|\
    09   Direct debit   64.00   1,128.30|15   Deposit   900.00   2,028.30|Closing balance 2,028.30";
const PAYSLIP: &str = "Example Works Ltd|Payslip|Employee number 0000   Tax code 1257L|Basic pay   2,400.00|\
    Deductions|Income tax   315.40|National Insurance   126.16|Gross pay 2,400.00|Year to date 28,800.00|Net pay 1,958.44";
const BILL: &str = "Example Energy|Your electricity bill|Supply address: 1 Example Road|Meter reading 10450|\
    Electricity used 310 kWh|Standing charge 18.30|Unit rate 24.5p per kWh|Amount due 94.25";

#[derive(clap::Args)]
pub struct DemoArgs {
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
}

impl DemoArgs {
    pub async fn run(self) -> anyhow::Result<()> {
        let folder = tempfile::Builder::new().prefix("sheaf-demo-").tempdir()?;
        ServeArgs::throwaway(folder.path(), self.listen)
            .run_with(fill)
            .await
    }
}

async fn fill(app: &App) -> anyhow::Result<()> {
    let passwords = Argon2Passwords::default();
    let password = uuid::Uuid::new_v4().simple().to_string().split_off(20);
    let zone = Some(TimeZone::system())
        .filter(|zone| zone.iana_name().is_some())
        .unwrap_or(TimeZone::UTC);
    app.add_user(&passwords, "Example & Co", EMAIL, &password, zone)
        .await?;
    let who = app
        .signed_in(&app.sign_in(&passwords, EMAIL, &password, &[]).await?)
        .await?;
    let demo = Demo { app, who };

    demo.send(
        "Harbour Cafe",
        "Year-end accounts",
        &["Bank statement", "Supplier invoices"],
    )
    .await?;
    let done = demo
        .send(
            "Northside Plumbing",
            "Identity check",
            &["Proof of address"],
        )
        .await?;
    let bill = demo.upload(&done, 0, "electricity.pdf", BILL).await?;
    app.accept_file(
        &demo.who,
        done.id,
        bill,
        Acceptance {
            more_needed: None,
            tell: Tell::Later,
        },
    )
    .await?;
    let mixed = demo
        .send(
            "Hilltop Bakery",
            "Mortgage application",
            &["Bank statement", "Passport", "Payslip"],
        )
        .await?;
    demo.upload(&mixed, 0, "statement.pdf", STATEMENT).await?;
    demo.upload(&mixed, 1, "passport.pdf", PAYSLIP).await?;
    let blank = demo
        .send("Riverside Studio", "Tax return", &["P60", "Bank statement"])
        .await?;
    demo.upload(&blank, 0, "scan.pdf", "").await?;
    let statement = blank.documents[1].id;
    app.say_unavailable(
        &demo.link(&blank).await?,
        statement,
        "The bank is sending it by post.",
    )
    .await?;
    demo.propose().await?;
    println!(
        "\nSign in at {} as {EMAIL}, with the password {password}\nIt is all deleted when you stop it.\n",
        app.url()
    );
    Ok(())
}

struct Demo<'a> {
    app: &'a App,
    who: SignedIn,
}

impl Demo<'_> {
    fn form(&self, client: &str, title: &str, documents: &[&str]) -> RequestForm {
        let document = |title: &&str| DocumentForm {
            title: (*title).to_owned(),
            description: String::new(),
            required: true,
            covers: String::new(),
        };
        RequestForm {
            email: format!("{}@example.com", client.to_lowercase().replace(' ', ".")),
            name: client.to_owned(),
            title: title.to_owned(),
            deadline: self
                .app
                .today(&self.who)
                .saturating_add(14.days())
                .to_string(),
            documents: documents.iter().map(document).collect(),
            ..RequestForm::default()
        }
    }

    async fn send(&self, client: &str, title: &str, documents: &[&str]) -> anyhow::Result<Request> {
        Ok(self
            .app
            .send_request(
                &self.who,
                &self.form(client, title, documents),
                &IdempotencyKey::default(),
            )
            .await?)
    }

    async fn link(&self, request: &Request) -> anyhow::Result<LinkHolder> {
        let mail = loop {
            match self.app.kept_mail(&self.who, request.id, 1).await {
                Err(sheaf_app::Error::NotFound) => {
                    tokio::time::sleep(std::time::Duration::from_millis(20)).await
                }
                mail => break mail?,
            }
        };
        let token = mail
            .text
            .lines()
            .find_map(|line| line.split_once("/u/"))
            .context("the mail has no link")?
            .1;
        Ok(self.app.link_holder(self.app.link(token)?, &[]).await?)
    }

    /// As a client does it, through the link in their mail, so that the real check runs.
    async fn upload(
        &self,
        request: &Request,
        document: usize,
        name: &str,
        lines: &str,
    ) -> anyhow::Result<FileId> {
        let holder = self.link(request).await?;
        let bytes = pdf(lines);
        let new = NewFile {
            replaces: None,
            shown: Vec::new(),
            document: request.documents[document].id,
            name: name.to_owned(),
            size: bytes.len() as u64,
        };
        let announced = self
            .app
            .announce_file(&holder, &new, &IdempotencyKey::default())
            .await?;
        let own_server = sheaf_outbound::agent_config()
            .proxy(None)
            .build()
            .new_agent();
        tokio::task::spawn_blocking(move || own_server.put(&announced.ticket.url).send(bytes))
            .await??;
        self.app.complete_file(&holder, announced.id).await?;
        Ok(announced.id)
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
            ..self.form("Harbour Cafe", "Identity check", &["Photo ID"])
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

/// One A4 page of plain text. Lines are separated by `|`.
fn pdf(lines: &str) -> Vec<u8> {
    let text: String = lines
        .split_terminator('|')
        .map(|line| format!("({line}) Tj T* "))
        .collect();
    let content = format!("BT /F 15 Tf 30 TL 60 760 Td {text}ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".to_owned(),
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> >>".to_owned(),
        format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    let mut file = "%PDF-1.4\n".to_owned();
    let mut table = "xref\n0 6\n0000000000 65535 f \n".to_owned();
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!(
        "{file}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n",
        file.len()
    )
    .into_bytes()
}
