//! The keys of requests, their parts, and the lists that lead to them.

use jiff::civil::Date;
use sheaf_domain::{
    ids::{ApprovalId, AttachmentId, EventId, FileId, MailNo, MemberId, RequestId},
    request::{Category, Summary},
};

use super::{
    APPROVAL, EVENT, FILE, HEAD, MAIL, REMOVED, REQUEST_PARTS, Scope, UPLOAD, key, starting, whole,
};
use crate::ports::{ItemKey, Range};

impl Scope {
    pub fn draft(self, id: RequestId) -> ItemKey {
        key(self.at("drafts"), id)
    }

    pub fn drafts(self) -> Range {
        whole(self.at("drafts")).reversed()
    }

    pub fn request(self, id: RequestId) -> ItemKey {
        key(self.of_request(id), HEAD)
    }

    pub fn file(self, request: RequestId, id: FileId) -> ItemKey {
        key(self.of_request(request), format!("{FILE}{id}"))
    }

    pub fn removed_file(self, request: RequestId, id: FileId) -> ItemKey {
        key(self.of_request(request), format!("{REMOVED}{id}"))
    }

    pub fn upload(self, request: RequestId, id: FileId) -> ItemKey {
        key(self.of_request(request), format!("{UPLOAD}{id}"))
    }

    pub fn mail(self, request: RequestId, no: MailNo) -> ItemKey {
        key(self.of_request(request), format!("{MAIL}{no:05}"))
    }

    pub fn request_parts(self, id: RequestId) -> Range {
        starting(self.of_request(id), REQUEST_PARTS)
    }

    pub fn timeline_entry(self, request: RequestId, id: EventId) -> ItemKey {
        key(self.of_request(request), format!("{EVENT}{id}"))
    }

    pub fn timeline(self, request: RequestId) -> Range {
        starting(self.of_request(request), EVENT).reversed()
    }

    /// The one list row that every request has.
    pub fn summary(self, id: RequestId) -> ItemKey {
        key(self.of_category(Category::All), id)
    }

    /// `None` for "late", which is read from "waiting" and so needs no write when a day passes.
    pub fn category_entry(self, category: Category, summary: &Summary) -> Option<ItemKey> {
        match category {
            Category::Late => None,
            Category::Waiting => Some(key(
                self.of_category(category),
                format!("{}#{}", summary.deadline, summary.id),
            )),
            _ => Some(key(self.of_category(category), summary.id)),
        }
    }

    /// Work comes oldest or soonest due first, and records newest first.
    pub fn category(self, category: Category, today: Date) -> Range {
        match category {
            Category::Late => Range {
                last: today.to_string(),
                ..whole(self.of_category(Category::Waiting))
            },
            Category::Waiting | Category::Review | Category::Attention => {
                whole(self.of_category(category))
            }
            _ => whole(self.of_category(category)).reversed(),
        }
    }

    /// The member who has a file in front of them in the review queue.
    pub fn reviewer(self, file: FileId) -> ItemKey {
        key(self.at("reviewers"), file)
    }

    pub fn search_entry(self, word: &str, request: RequestId) -> ItemKey {
        key(self.of_word("request", word), format!("{word}#{request}"))
    }

    pub fn search(self, start_of_word: &str) -> Range {
        starting(self.of_word("request", start_of_word), start_of_word).reversed()
    }

    pub fn all_of(self, id: RequestId) -> Range {
        whole(self.of_request(id))
    }

    pub fn approval_of(self, request: RequestId, id: ApprovalId) -> ItemKey {
        key(self.of_request(request), format!("{APPROVAL}{id}"))
    }

    pub fn assignment(self, member: MemberId, request: RequestId) -> ItemKey {
        key(self.at(format_args!("assigned#{member}")), request)
    }

    pub fn assigned(self, member: MemberId) -> Range {
        whole(self.at(format_args!("assigned#{member}"))).reversed()
    }

    pub fn remark(self, request: RequestId, digest: &str) -> ItemKey {
        key(self.of_request(request), format!("remark#{digest}"))
    }

    /// Leads from the id that an agent was given to the latest proposal under it.
    pub fn proposed_request(self, request: RequestId) -> ItemKey {
        key(self.of_request(request), "proposal")
    }

    pub fn attachment_use(self, id: AttachmentId, request: RequestId) -> ItemKey {
        key(self.at(format_args!("attachment#{id}")), request)
    }

    pub fn attachment_uses(self, id: AttachmentId) -> Range {
        whole(self.at(format_args!("attachment#{id}")))
    }

    fn of_request(self, id: RequestId) -> String {
        self.at(format_args!("request#{id}"))
    }

    fn of_category(self, category: Category) -> String {
        self.at(format_args!("shelf#{}", category.name()))
    }
}
