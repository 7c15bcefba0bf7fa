//! What the check is told about a file.

use jiff::Timestamp;
use sheaf_domain::{
    findings::{CheckInput, Destination},
    ids::ItemId,
    media,
    request::{Check, File, Item, Request, Upload, Uploader},
};

use crate::Result;

pub(super) struct Subject {
    document: Option<ItemId>,
    uploader: Uploader,
    is_checked: bool,
    is_bundle: bool,
    /// No person has said where its pages belong.
    may_hold_others: bool,
}

impl From<&Upload> for Subject {
    fn from(upload: &Upload) -> Self {
        let is_sent = upload.origin.is_none();
        Self {
            document: upload.document,
            uploader: upload.uploader,
            is_checked: upload.to_be_checked,
            is_bundle: is_sent && upload.document.is_none() && media::is_bundle(&upload.name),
            may_hold_others: is_sent || upload.document.is_none(),
        }
    }
}

impl From<&File> for Subject {
    fn from(file: &File) -> Self {
        Self {
            document: file.document,
            uploader: file.uploader,
            is_checked: file.check != Check::Off,
            is_bundle: false,
            may_hold_others: false,
        }
    }
}

pub(super) fn check_input(request: &Request, file: Subject, now: Timestamp) -> Result<CheckInput> {
    let wording = |document: &Item| document.wanted.wording();
    let asked_for = file.document.map(|id| request.item(id)).transpose()?;
    let others = asked_for
        .into_iter()
        .flat_map(|it| request.documents_besides(it.id, file.uploader));
    let destination = |item: &Item| Destination {
        key: item.id.to_string(),
        wording: wording(item),
        person: names_for(request, item),
        is_senders: file
            .uploader
            .person()
            .is_some_and(|no| item.wanted.is_for(no)),
    };
    // Another person's pages are told from the sender's own, though only a member is offered their place.
    let places = request.places_for_anyone().map(destination);
    Ok(CheckInput {
        expected: asked_for.filter(|_| file.is_checked).map(wording),
        others: others.map(wording).collect(),
        today: request.hours().date_at(now),
        person: asked_for.and_then(|item| names_for(request, item)),
        message: request.message.clone(),
        destinations: if file.is_checked && file.may_hold_others {
            places.collect()
        } else {
            Vec::new()
        },
        is_bundle: file.is_bundle,
    })
}

/// A shared document may be any of theirs, so with one name unknown nobody is a stranger.
fn names_for(request: &Request, item: &Item) -> Option<String> {
    let owners = request.people.iter().filter(|it| item.wanted.is_for(it.no));
    let names: Option<Vec<_>> = owners.map(|it| it.recipient.name.as_deref()).collect();
    Some(names?.join(" and "))
}
