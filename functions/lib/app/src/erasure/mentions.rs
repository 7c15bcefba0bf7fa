//! What names a client outside their own requests: proposals, drafts, unsent rows, and the copies of other requests.

use futures::{StreamExt, TryStreamExt, stream};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sheaf_domain::{
    approval::{Approval, Stub},
    client::Recipient,
    erasure::Erased,
    event::Actor,
    ids::{ApprovalId, RequestId},
    request::{Category, Request, Summary},
    spec::PersonForm,
    workspace::Workspace,
};

use super::{erase_kept_mail, person::keeping_approval};
use crate::{
    App, Error, Result,
    error::IfFound,
    ports::{Range, StoreItem},
    requests::Draft,
    store::{Scope, decode},
};

const ROWS_A_TURN: usize = 200;
const ROWS_AT_ONCE: usize = 8;

/// In the order that they are searched. Each can become one of the later ones meanwhile, but none of the earlier.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Place {
    #[default]
    DryRuns,
    Proposals,
    Drafts,
    Requests,
}

/// How far the search for one client has got.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ErasureProgress {
    place: Place,
    /// The sort key of the last row that is done.
    after: Option<String>,
}

/// Does one turn, and gives where the next is to begin.
pub(super) async fn forget_mentions(
    app: &App,
    workspace: &Workspace,
    erased: &Erased,
    mut from: ErasureProgress,
) -> Result<Option<ErasureProgress>> {
    let scope = Scope(workspace.id);
    let requests = scope.category(Category::All, Date::MIN).ascending();
    let places: [(Place, Range); 4] = [
        (Place::DryRuns, scope.dry_runs().into()),
        (Place::Proposals, scope.approvals().into()),
        (Place::Drafts, scope.drafts().into()),
        (Place::Requests, requests.into()),
    ];
    for (place, range) in places {
        if place < from.place {
            continue;
        }
        // Unsent rows become requests, so they go just before those. Only running bulk jobs have any.
        if place == Place::Requests && from.after.is_none() {
            app.forget_in_bulks(scope, erased).await?;
        }
        let page = app
            .records
            .items(Range {
                after: from.after.take(),
                limit: ROWS_A_TURN,
                ..range
            })
            .await?;
        let forget = |row| forget_in(app, workspace, erased, place, row);
        stream::iter(page.items)
            .map(forget)
            .buffer_unordered(ROWS_AT_ONCE)
            .try_collect::<()>()
            .await?;
        if page.resume_after.is_some() {
            return Ok(Some(ErasureProgress {
                place,
                after: page.resume_after,
            }));
        }
    }
    Ok(None)
}

async fn forget_in(
    app: &App,
    workspace: &Workspace,
    erased: &Erased,
    place: Place,
    row: StoreItem,
) -> Result<()> {
    let scope = Scope(workspace.id);
    match place {
        // They are simulations that last an hour, so none is worth keeping.
        Place::DryRuns => app.records.delete_all(&[row]).await,
        Place::Proposals => {
            let erase = |approval: &mut Approval| {
                approval.erase_client(erased);
                if names(erased, &json!(approval)) {
                    approval.erase_details();
                }
            };
            redact(app, workspace, decode::<Stub>(&row)?.id, erase).await
        }
        Place::Drafts => forget_draft(app, scope, erased, &row).await,
        Place::Requests => forget_copies(app, scope, erased, decode::<Summary>(&row)?.id).await,
    }
}

pub(super) async fn redact(
    app: &App,
    workspace: &Workspace,
    id: ApprovalId,
    erase: impl Fn(&mut Approval),
) -> Result<()> {
    let scope = Scope(workspace.id);
    app.records
        .retrying(|| async {
            let Some((slot, mut approval)) = app.load_approval(scope, id).await.if_found()? else {
                return Ok(());
            };
            let mut change = app.records.change();
            erase(&mut approval);
            change.save_approval(workspace, Actor::System, &slot, &approval);
            if approval.action.attachments().is_empty() {
                change.let_go_of(
                    scope,
                    slot.found()?
                        .action
                        .attachments()
                        .iter()
                        .map(|file| file.id),
                );
            }
            change.commit().await
        })
        .await
}

async fn forget_draft(app: &App, scope: Scope, erased: &Erased, row: &StoreItem) -> Result<()> {
    let Draft { form, .. } = decode(row)?;
    let is_theirs = |person: PersonForm| {
        let name = Some(person.name);
        person
            .email
            .parse()
            .is_ok_and(|email| erased.is(&Recipient { email, name }))
    };
    let mut change = app.records.change();
    if form.everyone().into_iter().any(is_theirs) || names(erased, &json!(form)) {
        change.remove_row(row);
        change.let_go_of(scope, form.attachments_and_forms().into_iter());
    }
    change.commit().await
}

async fn forget_copies(app: &App, scope: Scope, erased: &Erased, id: RequestId) -> Result<()> {
    // The head has the Cc and Bcc, so only the few requests that name them are read whole.
    let head = app.records.get(scope.request(id)).await?;
    if !head.value.is_some_and(|head| names(erased, &json!(head))) {
        return Ok(());
    }
    // First, since nothing would lead back here afterwards. They name who has a copy.
    erase_kept_mail(app, scope, id).await?;
    let forget = |request: &mut Request, _| {
        // The provider's answer may quote the address, so the job waits for it.
        if erased.is_being_copied(request) {
            return Err(Error::Conflict);
        }
        keeping_approval(app, request, |request| erased.remove_copies(request));
        Ok(())
    };
    app.edit(scope, id, Actor::System, forget)
        .await
        .if_found()
        .map(drop)
}

/// Looks at every text that a record stores, wherever a field may be added later.
fn names(erased: &Erased, stored: &Value) -> bool {
    match stored {
        // A tool's arguments are kept as JSON within a text.
        Value::String(text) => {
            erased.is_named_in(text)
                || serde_json::from_str(text).is_ok_and(|inner| names(erased, &inner))
        }
        Value::Array(items) => items.iter().any(|item| names(erased, item)),
        Value::Object(fields) => fields.values().any(|field| names(erased, field)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}
