//! Where requests, their parts and the lists that lead to them are stored.

use jiff::{Timestamp, civil::Date};
use sheaf_domain::{
    ids::{AttachmentId, BulkId, ClientId, FileId, ItemId, MailNo, MemberId, NoteId, RequestId},
    request::{
        Arrangement, Category, File, GivenAnswer, InternalNote, ItemMessage, Mail, Summary, Upload,
    },
};

use crate::store::{Partition, RecordKey, RecordRange, Scope, tables};
use crate::{
    ports::Range,
    stored::{Draft, Head, Unsent},
};

tables! {
    /// Sorts before the other parts, so that it is read first.
    HEADS: Head = "request", "part#0";
    FILES: File = "request", "part#file#";
    REMOVED_FILES: File = "request", "part#removed#";
    UPLOADS: Upload = "request", "part#upload#";
    MAILS: Mail = "request", "part#mail#";
    ANSWERS: GivenAnswer = "request", "part#answer#";
    MESSAGES: ItemMessage = "request", "part#message#";
    NOTES: InternalNote = "request", "part#note#";
    ARRANGEMENTS: Arrangement = "request", "part#pages#";
    SUCCESSORS: RequestId = "request", "successor";
    DRAFTS: Draft = "drafts";
    CATEGORIES: Summary = "shelf";
    REQUEST_WORDS: RequestId = "request-words";
    CLIENT_REQUESTS: RequestId = "client";
    ASSIGNMENTS: RequestId = "assigned";
    ATTACHMENT_USES: RequestId = "attachment";
    UNSENT: Unsent = "bulk-unsent";
}

impl Scope {
    pub fn draft(self, id: RequestId) -> RecordKey<Draft> {
        DRAFTS.of(self).key(id)
    }

    pub fn drafts(self) -> RecordRange<Draft> {
        DRAFTS.of(self).all().reversed()
    }

    pub fn request(self, id: RequestId) -> RecordKey<Head> {
        HEADS.of(self).under(id).key("")
    }

    pub fn file(self, request: RequestId, id: FileId) -> RecordKey<File> {
        FILES.of(self).under(request).key(id)
    }

    pub fn removed_file(self, request: RequestId, id: FileId) -> RecordKey<File> {
        REMOVED_FILES.of(self).under(request).key(id)
    }

    pub fn upload(self, request: RequestId, id: FileId) -> RecordKey<Upload> {
        UPLOADS.of(self).under(request).key(id)
    }

    pub fn mail(self, request: RequestId, no: MailNo) -> RecordKey<Mail> {
        MAILS.of(self).under(request).key(format_args!("{no:05}"))
    }

    pub fn answer(self, request: RequestId, question: ItemId) -> RecordKey<GivenAnswer> {
        ANSWERS.of(self).under(request).key(question)
    }

    pub fn message(self, request: RequestId, at: Timestamp) -> RecordKey<ItemMessage> {
        MESSAGES
            .of(self)
            .under(request)
            .key(format_args!("{:020}", at.as_nanosecond()))
    }

    pub fn note(self, request: RequestId, id: NoteId) -> RecordKey<InternalNote> {
        NOTES.of(self).under(request).key(id)
    }

    pub fn arrangement(self, request: RequestId, document: ItemId) -> RecordKey<Arrangement> {
        ARRANGEMENTS.of(self).under(request).key(document)
    }

    /// The request that asked for the same again, a year on.
    pub fn successor(self, id: RequestId) -> RecordKey<RequestId> {
        SUCCESSORS.of(self).under(id).key("")
    }

    pub fn request_parts(self, id: RequestId) -> Range {
        HEADS.of(self).under(id).rows_starting("part#")
    }

    /// Its parts, its timeline and whatever else is kept with it.
    pub fn all_of(self, id: RequestId) -> Range {
        HEADS.of(self).under(id).rows_starting("")
    }

    /// The one list row that every request has.
    pub fn summary(self, id: RequestId) -> RecordKey<Summary> {
        self.of_category(Category::All).key(id)
    }

    /// `None` for "late", which is read from "waiting" and so needs no write when a day passes.
    pub fn category_entry(
        self,
        category: Category,
        summary: &Summary,
    ) -> Option<RecordKey<Summary>> {
        let rows = self.of_category(category);
        match category {
            Category::Late => None,
            Category::Waiting => {
                Some(rows.key(format_args!("{}#{}", summary.deadline, summary.id)))
            }
            _ => Some(rows.key(summary.id)),
        }
    }

    /// Work comes oldest or soonest due first, and records newest first.
    pub fn category(self, category: Category, today: Date) -> RecordRange<Summary> {
        match category {
            Category::Late => self
                .of_category(Category::Waiting)
                .all()
                .until(today.to_string()),
            Category::Waiting | Category::Review | Category::Attention => {
                self.of_category(category).all()
            }
            _ => self.of_category(category).all().reversed(),
        }
    }

    /// Spread by first letter, since every request has several words.
    pub fn search_entry(self, word: &str, request: RequestId) -> RecordKey<RequestId> {
        REQUEST_WORDS
            .of(self)
            .under(format_args!("{word:.1}"))
            .key(format_args!("{word}#{request}"))
    }

    pub fn search(self, start: &str) -> RecordRange<RequestId> {
        REQUEST_WORDS
            .of(self)
            .under(format_args!("{start:.1}"))
            .starting(start)
            .reversed()
    }

    pub fn client_request(self, client: ClientId, request: RequestId) -> RecordKey<RequestId> {
        CLIENT_REQUESTS.of(self).under(client).key(request)
    }

    pub fn client_requests(self, client: ClientId) -> RecordRange<RequestId> {
        CLIENT_REQUESTS.of(self).under(client).all().reversed()
    }

    pub fn assignment(self, member: MemberId, request: RequestId) -> RecordKey<RequestId> {
        ASSIGNMENTS.of(self).under(member).key(request)
    }

    pub fn assigned(self, member: MemberId) -> RecordRange<RequestId> {
        ASSIGNMENTS.of(self).under(member).all().reversed()
    }

    pub fn attachment_use(self, id: AttachmentId, request: RequestId) -> RecordKey<RequestId> {
        ATTACHMENT_USES.of(self).under(id).key(request)
    }

    pub fn attachment_uses(self, id: AttachmentId) -> RecordRange<RequestId> {
        ATTACHMENT_USES.of(self).under(id).all()
    }

    pub fn unsent(self, bulk: BulkId, request: RequestId) -> RecordKey<Unsent> {
        UNSENT.of(self).under(bulk).key(request)
    }

    pub fn unsent_of(self, bulk: BulkId) -> RecordRange<Unsent> {
        UNSENT.of(self).under(bulk).all()
    }

    fn of_category(self, category: Category) -> Partition<Summary> {
        CATEGORIES.of(self).under(category.name())
    }
}
