//! Dry runs. What one proposes is remembered for a while, so that an agent can play its whole flow through.

use jiff::SignedDuration;
use sheaf_domain::{
    approval::{Action, Approval, Decision, MailOutcome, State},
    ids::RequestId,
    media::Media,
    request::{Content, Enrolment, Request, Tell, Upload, Uploader, VerdictTerms},
};
use uuid::{Builder, Uuid, Version};

use crate::{
    App, Error, Result,
    store::{Scope, Slot},
};

const REMEMBERED: SignedDuration = SignedDuration::from_hours(1);

/// Real requests and approvals have version 7 ids.
pub(crate) fn is_simulated(id: Uuid) -> bool {
    id.get_version() == Some(Version::Custom)
}

impl App {
    /// A simulated member always says yes.
    pub(crate) async fn dry_run(&self, scope: Scope, id: Uuid) -> Result<Approval> {
        let approval: Approval = self.records.fetch(scope.dry_run(id)).await?;
        let note = Some("Simulated. No member saw this, and nothing was sent.".to_owned());
        let decision = Decision {
            by: approval.member,
            at: approval.created_at,
            note,
            left_out: Vec::new(),
        };
        let outcomes = approval
            .action
            .mailed()
            .into_iter()
            .map(|id| (id, MailOutcome::Simulated))
            .collect();
        Ok(Approval {
            state: State::Approved(decision),
            outcomes,
            ..approval
        })
    }

    pub(crate) async fn request_or_dry_run(&self, scope: Scope, id: RequestId) -> Result<Request> {
        if is_simulated(id.0) {
            dry_run_request(self, scope, id).await
        } else {
            self.read_request(scope, id).await
        }
    }
}

/// One id serves for the approval and for its request.
pub(super) async fn record_dry_run(
    app: &App,
    scope: Scope,
    mut approval: Approval,
) -> Result<Approval> {
    let id = Builder::from_custom_bytes(app.records.random_bytes()).into_uuid();
    approval.id = id.into();
    if let Action::SendRequest { request, .. } = &mut approval.action {
        *request = id.into();
    }
    let mut change = app.records.change();
    change.write_until(
        &Slot::vacant(scope.dry_run(id)),
        &approval,
        change.now + REMEMBERED,
    );
    change.commit().await.map(|()| approval)
}

/// The request as if it had gone, and its first file had come and been refused.
async fn dry_run_request(app: &App, scope: Scope, id: RequestId) -> Result<Request> {
    let Approval {
        action: Action::SendRequest { spec, .. },
        member,
        created_at: at,
        ..
    } = app.dry_run(scope, id.0).await?
    else {
        return Err(Error::NotFound);
    };
    let mut ids = (0_u32..).map(|number| app.records.derived_id::<Uuid>(&(id, number)));
    let mut request = Request::send(
        id,
        *spec,
        |_| Enrolment {
            client: id.0.into(),
            nonce: 0,
        },
        || ids.next().unwrap_or_default().into(),
        at,
    );
    let file = id.0.into();
    let name = "simulated.pdf".to_owned();
    let start = b"%PDF-";
    let content = Content {
        size: 5,
        sha256: "0".repeat(64),
        version: None,
        media: Media::of(start, &name)?,
    };
    let Some(document) = request.documents().find(|item| request.applies(item)) else {
        return Ok(request);
    };
    let uploader = Uploader::Client(document.wanted.person.unwrap_or_default());
    request.announce(Upload {
        id: file,
        document: Some(document.id),
        origin: None,
        name,
        size: 5,
        uploader,
        announced_at: at,
        to_be_checked: false,
        known: None,
    })?;
    request.receive(file, content, at)?;
    let terms = VerdictTerms {
        tell: Tell::Later,
        ..VerdictTerms::default()
    };
    request.refuse(
        file,
        "Simulated: it is too blurry to read.".to_owned(),
        terms,
        member,
        at,
    )?;
    Ok(request)
}
