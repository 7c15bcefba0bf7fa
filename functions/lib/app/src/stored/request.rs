//! Loads and saves a request, with the list rows and jobs that follow from it.
//!
//! A request is a head record and one record for each file, upload, mail, answer, message, note and arrangement of pages. Every save
//! rewrites the head, so its revision guards them all.

use std::collections::{BTreeMap, HashMap};

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    event::Actor,
    ids::RequestId,
    request::{
        Arrangement, Category, File, GivenAnswer, InternalNote, ItemMessage, Mail, Request,
        Summary, Upload,
    },
};

use super::{
    request_jobs::caused_by,
    tables::requests::{
        ANSWERS, ARRANGEMENTS, FILES, HEADS, MAILS, MESSAGES, NOTES, REMOVED_FILES,
    },
    unsent::Unsent,
};
use crate::{
    App, Error, Result,
    ports::{Expect, ItemKey, Revision},
    store::{Change, RecordKey, Scope, Slot, decode},
};

#[derive(Serialize, Deserialize)]
pub struct Head {
    /// Without its parts.
    pub request: Request,
    /// A range is no snapshot. This sum of the parts' revisions shows whether they belong to this head.
    parts_sum: Revision,
}

/// A request as it was read.
pub struct Loaded {
    pub request: Request,
    head: Expect,
    parts: HashMap<ItemKey, Revision>,
}

impl App {
    /// For a commit that holds only while the request is there.
    pub(crate) async fn head(&self, scope: Scope, id: RequestId) -> Result<Slot<Head>> {
        let head: Slot<Head> = self.records.get(scope.request(id)).await?;
        head.found()?;
        Ok(head)
    }

    /// One attempt, for use within [`App::retrying`].
    pub(crate) async fn load(&self, scope: Scope, id: RequestId) -> Result<Loaded> {
        let items = self.records.all_items(scope.request_parts(id)).await?;
        let (head, parts) = items
            .split_first()
            .filter(|(head, _)| HEADS.holds(&head.key))
            .ok_or(Error::NotFound)?;
        let Head {
            mut request,
            parts_sum,
        } = decode(head)?;
        if sum(parts.iter().map(|part| part.revision)) != parts_sum {
            return Err(Error::Conflict);
        }
        for part in parts {
            match &part.key {
                key if FILES.holds(key) => request.files.push(decode(part)?),
                key if REMOVED_FILES.holds(key) => request.removed.push(decode(part)?),
                key if MAILS.holds(key) => request.mails.push(decode(part)?),
                key if ANSWERS.holds(key) => request.answers.push(decode(part)?),
                key if MESSAGES.holds(key) => request.messages.push(decode(part)?),
                key if NOTES.holds(key) => request.notes.push(decode(part)?),
                key if ARRANGEMENTS.holds(key) => request.arrangements.push(decode(part)?),
                _ => request.uploads.push(decode(part)?),
            }
        }
        let parts = parts
            .iter()
            .map(|part| (part.key.clone(), part.revision))
            .collect();
        Ok(Loaded {
            request,
            head: Expect::Revision(head.revision),
            parts,
        })
    }

    pub(crate) async fn read_request(&self, scope: Scope, id: RequestId) -> Result<Request> {
        Ok(self
            .records
            .retrying(|| self.load(scope, id))
            .await?
            .request)
    }

    /// Load, decide, commit: the whole of most use cases. Answers with the request as saved.
    pub(crate) async fn edit(
        &self,
        scope: Scope,
        id: RequestId,
        actor: Actor,
        decide: impl Fn(&mut Request, Timestamp) -> Result<()>,
    ) -> Result<Request> {
        self.records
            .retrying_in_turn(id, || async {
                let loaded = self.load(scope, id).await?;
                let mut request = loaded.request.clone();
                let mut change = self.records.change();
                decide(&mut request, change.now)?;
                change.save(scope, actor, Some(&loaded), &mut request);
                change.commit().await.map(|()| request)
            })
            .await
    }
}

impl Change<'_> {
    /// Removes the head and every list row, after which nothing finds the request.
    pub fn unlist(&mut self, scope: Scope, loaded: &Loaded) {
        let request = &loaded.request;
        self.remove(&Slot::<Head> {
            key: scope.request(request.id),
            value: None,
            seen: loaded.head,
        });
        ListRows::of(scope, request).replace(&ListRows::default(), self);
        // Its row stays, or the bulk send would count it as sent.
        if let Some((key, Unsent::Waiting | Unsent::Failed)) =
            unsent_row(scope, request).pop_first()
        {
            self.put(key, &Unsent::Dropped);
        }
        self.count(scope, 0, -bytes(request));
    }

    /// Adds all that differs between the request as it was loaded and as it is now.
    pub fn save(
        &mut self,
        scope: Scope,
        actor: Actor,
        loaded: Option<&Loaded>,
        request: &mut Request,
    ) {
        let before = loaded.map(|loaded| &loaded.request);
        let events = request.settle(before, self.now);
        // What a member changes is theirs, and no longer held to the approval.
        let is_rewritten = matches!(actor, Actor::Member(_))
            && request.approval_ref.is_some()
            && before.is_some_and(|before| before.spec() != request.spec());
        if is_rewritten && let Some(approval_ref) = &mut request.approval_ref {
            approval_ref.spec_digest = None;
        }
        if before == Some(request) && events.is_empty() {
            return;
        }
        self.audit(scope, actor, Some(request.id), events);

        let old = before
            .map(|before| Parts::of(scope, before))
            .unwrap_or_default();
        let new = Parts::of(scope, request);
        let parts_sum = sum([
            save_parts(self, loaded, &old.files, &new.files),
            save_parts(self, loaded, &old.mails, &new.mails),
            save_parts(self, loaded, &old.uploads, &new.uploads),
            save_parts(self, loaded, &old.answers, &new.answers),
            save_parts(self, loaded, &old.messages, &new.messages),
            save_parts(self, loaded, &old.notes, &new.notes),
            save_parts(self, loaded, &old.arrangements, &new.arrangements),
        ]);

        let head = Slot {
            key: scope.request(request.id),
            value: None,
            seen: loaded.map_or(Expect::Absent, |l| l.head),
        };
        self.write(
            &head,
            &Head {
                request: request.clone(),
                parts_sum,
            },
        );

        self.count(
            scope,
            u64::from(before.is_none()),
            bytes(request) - before.map_or(0, bytes),
        );
        let listed = before
            .map(|before| ListRows::of(scope, before))
            .unwrap_or_default();
        listed.replace(&ListRows::of(scope, request), self);

        let unsent = before
            .map(|before| unsent_row(scope, before))
            .unwrap_or_default();
        self.reconcile(&unsent, &unsent_row(scope, request));

        for (job, due) in caused_by(before, request, self.now) {
            self.enqueue(scope, job, due);
        }
    }
}

/// What is stored beside a request's head.
#[derive(Default)]
struct Parts<'a> {
    files: BTreeMap<RecordKey<File>, &'a File>,
    uploads: BTreeMap<RecordKey<Upload>, &'a Upload>,
    mails: BTreeMap<RecordKey<Mail>, &'a Mail>,
    answers: BTreeMap<RecordKey<GivenAnswer>, &'a GivenAnswer>,
    messages: BTreeMap<RecordKey<ItemMessage>, &'a ItemMessage>,
    notes: BTreeMap<RecordKey<InternalNote>, &'a InternalNote>,
    arrangements: BTreeMap<RecordKey<Arrangement>, &'a Arrangement>,
}

impl<'a> Parts<'a> {
    fn of(scope: Scope, request: &'a Request) -> Self {
        let id = request.id;
        let kept = request
            .files
            .iter()
            .map(|file| (scope.file(id, file.id), file));
        let removed = request
            .removed
            .iter()
            .map(|file| (scope.removed_file(id, file.id), file));
        let uploads = request
            .uploads
            .iter()
            .map(|upload| (scope.upload(id, upload.id), upload));
        let mails = request
            .mails
            .iter()
            .map(|mail| (scope.mail(id, mail.no), mail));
        Self {
            files: kept.chain(removed).collect(),
            uploads: uploads.collect(),
            mails: mails.collect(),
            answers: request
                .answers
                .iter()
                .map(|it| (scope.answer(id, it.question), it))
                .collect(),
            messages: request
                .messages
                .iter()
                .map(|it| (scope.message(id, it.at), it))
                .collect(),
            arrangements: request
                .arrangements
                .iter()
                .map(|it| (scope.arrangement(id, it.document), it))
                .collect(),
            notes: request
                .notes
                .iter()
                .map(|it| (scope.note(id, it.id), it))
                .collect(),
        }
    }
}

/// Saves the parts of one type, and gives the sum of the revisions that they then have.
fn save_parts<T: Serialize + PartialEq>(
    change: &mut Change,
    loaded: Option<&Loaded>,
    old: &BTreeMap<RecordKey<T>, &T>,
    new: &BTreeMap<RecordKey<T>, &T>,
) -> Revision {
    change.reconcile(old, new);
    sum(new.iter().map(|(key, part)| match loaded {
        Some(loaded) if old.get(key) == Some(part) => loaded.parts[key],
        _ => change.revision,
    }))
}

/// The rows by which a request is found.
#[derive(Default)]
struct ListRows {
    categories: BTreeMap<RecordKey<Summary>, Summary>,
    /// These only point at the request, so that most saves leave them alone.
    pointers: BTreeMap<RecordKey<RequestId>, RequestId>,
}

impl ListRows {
    fn of(scope: Scope, request: &Request) -> Self {
        let summary = request.summary();
        let categories = Category::ALL
            .into_iter()
            .filter(|&category| summary.is_on(category, Date::MIN))
            .filter_map(|category| scope.category_entry(category, &summary));
        let terms = summary.terms();
        let words = terms
            .indexed()
            .map(|word| scope.search_entry(word, summary.id));
        let attachments = request
            .attachments
            .iter()
            .map(|attachment| scope.attachment_use(attachment.id, summary.id));
        let clients = request
            .people
            .iter()
            .map(|it| scope.client_request(it.client, summary.id));
        let assignment = scope.assignment(summary.member, summary.id);
        let pointers = words.chain(attachments).chain(clients).chain([assignment]);
        Self {
            categories: categories.map(|key| (key, summary.clone())).collect(),
            pointers: pointers.map(|key| (key, summary.id)).collect(),
        }
    }

    fn replace(&self, with: &Self, change: &mut Change) {
        change.reconcile(&self.categories, &with.categories);
        change.reconcile(&self.pointers, &with.pointers);
    }
}

/// One row at most.
fn unsent_row(scope: Scope, request: &Request) -> BTreeMap<RecordKey<Unsent>, Unsent> {
    request
        .bulk
        .map(|bulk| scope.unsent(bulk, request.id))
        .zip(Unsent::of(request))
        .into_iter()
        .collect()
}

fn bytes(request: &Request) -> i64 {
    request
        .files
        .iter()
        .chain(&request.removed)
        .map(|file| file.content.size.cast_signed())
        .sum()
}

fn sum(revisions: impl IntoIterator<Item = Revision>) -> Revision {
    revisions.into_iter().fold(0, Revision::wrapping_add)
}
