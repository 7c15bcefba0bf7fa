//! The whole workspace as one zip. What is erased meanwhile is left out, and a damaged file is named in its place.

use futures::{StreamExt, TryStreamExt};
use jiff::civil::{Date, DateTime};
use serde::Serialize;
use serde_json::json;
use sheaf_domain::{
    archive::RefusedFiles,
    archive::{self, inert_cell},
    attachment::Attachment,
    request::{Category, Content, Request, Summary},
    workspace::Workspace,
};

use super::{archive::ArchivePlan, manifest::csv_for_excel};
use crate::{
    App, Result,
    error::IfFound,
    files::{ZipEntry, objects, zipping},
    ports::{Body, ObjectKey, PortError},
    store::Scope,
};

const MISSING: &str = "MISSING FILES.csv";

/// A file that is left out of the zip.
struct Missing {
    path: String,
    why: &'static str,
}

/// One request and one file at a time, so that memory does not grow with the workspace.
pub(super) fn everything(app: &App, scope: Scope) -> Body {
    let files = app.files.clone();
    let app = app.clone();
    let stream = async_stream::try_stream! {
        let mut missing = Vec::new();
        let workspace: Workspace = app.records.fetch(scope.workspace()).await?;
        yield document("workspace.json", &workspace);
        yield document("members.json", &app.records.all(scope.members()).await?);
        yield document("clients.json", &app.records.all(scope.clients_by_name()).await?);
        yield document("templates.json", &app.records.all(scope.templates()).await?);
        yield document("drafts.json", &app.records.all(scope.drafts()).await?);
        for Attachment { id, name, content } in app.records.all(scope.attachments()).await? {
            let path = format!("attachments/{id}.{}", content.media.extension);
            yield document(&format!("attachments/{id}.json"), &json!({ "name": name, "content": content }));
            let key = objects::attachment(scope.0, id);
            match in_hand(&app, ZipEntry::Stored { path, key, content, dated: DateTime::default() }).await? {
                Ok(entry) => yield entry,
                Err(file) => if app.records.exists(scope.attachment(id)).await? {
                    missing.push(file);
                }
            }
        }
        let mut rows = app.records.stream(scope.category(Category::All, Date::MIN));
        while let Some(Summary { id, .. }) = rows.try_next().await? {
            let Some(request) = app.read_request(scope, id).await.if_found()? else { continue };
            for entry in entries_of(scope, &request)? {
                match in_hand(&app, entry.clone()).await? {
                    Ok(entry) => yield entry,
                    Err(file) => {
                        let Some(request) = app.read_request(scope, id).await.if_found()? else { break };
                        if entries_of(scope, &request)?.iter().any(|kept| kept.key() == entry.key()) {
                            missing.push(file);
                        }
                    }
                }
            }
        }
        let mut stubs = app.records.stream(scope.approvals());
        while let Some(stub) = stubs.try_next().await? {
            let (_, approval) = app.load_approval(scope, stub.id).await?;
            yield document(&format!("approvals/{}.json", approval.id), &approval);
        }
        for (shard, range) in scope.audit().enumerate() {
            let mut pages = app.records.stream(range).chunks(5_000).enumerate();
            while let Some((page, commits)) = pages.next().await {
                let events: Vec<_> = commits.into_iter().collect::<Result<Vec<_>>>()?.concat();
                yield document(&format!("audit/{shard}-{page}.json"), &events);
            }
        }
        if !missing.is_empty() {
            tracing::error!(files = missing.len(), "stored files are missing or damaged");
            yield ZipEntry::undated(MISSING, listed(&missing).map_err(PortError::other)?);
        }
    };
    zipping::zip(files, stream.boxed())
}

/// A zip cannot take back what it has streamed, so each file is read and checked before any of it goes.
async fn in_hand(app: &App, entry: ZipEntry) -> Result<Result<ZipEntry, Missing>> {
    let ZipEntry::Stored {
        path,
        key,
        content,
        dated,
    } = entry
    else {
        return Ok(Ok(entry));
    };
    Ok(match intact_bytes(app, &key, &content).await? {
        Ok(bytes) => Ok(ZipEntry::InHand { path, bytes, dated }),
        Err(why) => Err(Missing { path, why }),
    })
}

async fn intact_bytes(
    app: &App,
    key: &ObjectKey,
    content: &Content,
) -> Result<Result<Vec<u8>, &'static str>, PortError> {
    let Some(object) = app.files.read(key, content.version.as_deref()).await? else {
        return Ok(Err("It is not in storage."));
    };
    let bytes = if object.size == content.size {
        object.into_bytes().await?
    } else {
        Vec::new()
    };
    let is_intact = objects::is_intact(content, bytes.as_slice())?;
    Ok(if is_intact {
        Ok(bytes)
    } else {
        Err("Its bytes are not those that were received.")
    })
}

fn entries_of(scope: Scope, request: &Request) -> Result<Vec<ZipEntry>, PortError> {
    let folder = format!(
        "requests/{} {}",
        archive::zip_name(request).trim_end_matches(".zip"),
        request.id
    );
    let record = json!({
        "summary": request.summary(),
        "ask": request.spec(),
        "documents": request.items,
        "files": request.files,
        "mails": request.mails,
        "answers": request.answers,
        "messages": request.messages,
        "notes": request.notes,
        "arrangements": request.arrangements,
    });
    let entries = [document("request.json", &record)]
        .into_iter()
        .chain(ArchivePlan::of(scope, request, RefusedFiles::Included)?.entries());
    Ok(entries.map(|entry| entry.within(&folder)).collect())
}

fn document(path: &str, value: &impl Serialize) -> ZipEntry {
    ZipEntry::undated(path, format!("{:#}\n", json!(value)).into_bytes())
}

fn listed(missing: &[Missing]) -> csv::Result<Vec<u8>> {
    let mut csv = csv_for_excel();
    csv.write_record(["path", "problem"])?;
    for file in missing {
        csv.write_record([inert_cell(&file.path).as_str(), file.why])?;
    }
    csv.into_inner().map_err(|error| error.into_error().into())
}
