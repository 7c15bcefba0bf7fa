//! A request's documents, questions and files as the API shows them.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use sheaf_domain::{
    findings::Findings,
    request::{Author, File, FileStatus, Item, ItemMessage, Origin, Request},
};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    advice::{CheckView, CoverageView},
    new_item::{NewCovers, OnlyIf},
    pack::PageView,
    sorting::PartView,
};

#[derive(Serialize, ToSchema)]
struct ItemView {
    id: Uuid,
    title: String,
    description: Option<String>,
    required: bool,
    /// `missing`, `pending`, `refused`, `more_needed`, `unavailable`, `accepted`, `answered`, `waived`,
    /// `received_elsewhere`, `erased` or `not_applicable`.
    status: &'static str,
    /// The client has something to send for it. That can be so while it is `pending`.
    owed: bool,
    /// Whose it is. Null where it is shared.
    person: Option<u8>,
    only_if: Option<OnlyIf>,
    section: Option<String>,
    conversation: Vec<MessageView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ItemMessage)]
struct MessageView {
    /// Whom it is from or to.
    person: u8,
    /// `client`, `member` or `agent`.
    from: &'static str,
    text: String,
    at: Timestamp,
    awaits_reply: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Question)]
pub struct QuestionView {
    #[serde(flatten)]
    item: ItemView,
    key: String,
    #[serde(rename = "type")]
    kind: &'static str,
    choices: Vec<String>,
    /// True or false, a number, a date like 2027-01-31, or text. Null until there is one.
    answer: Option<Value>,
    answered_at: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Document)]
pub struct DocumentView {
    #[serde(flatten)]
    item: ItemView,
    /// The client's own words on why they do not have it.
    unavailable_reason: Option<String>,
    covers: Option<NewCovers>,
    /// Advice on the span in `covers`, or on one that the wording implies. Null where there is none.
    coverage: Option<CoverageView>,
    /// The attached form that is to be signed.
    sign_attachment_id: Option<Uuid>,
    files: Vec<FileView>,
    /// Those of its files that are pending or accepted, in the order of its PDF.
    pages: Vec<PageView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = File)]
pub struct FileView {
    id: Uuid,
    /// Chosen by whoever uploaded it.
    name: String,
    /// Who uploaded it. Null for a member.
    person: Option<u8>,
    size: u64,
    media_type: String,
    sha256: String,
    /// `pending`, `accepted` or `refused`.
    status: &'static str,
    /// It changes with each verdict or move. A verdict may name it as `seen`.
    version: String,
    /// Why it was refused.
    reason: Option<String>,
    received_at: Timestamp,
    /// How many pages have a preview.
    previews: usize,
    /// Null until the check has run, and where it is switched off.
    check: Option<CheckView>,
    /// The scan, zip or mail that Sheaf took it from.
    source: Option<SourceView>,
    /// Where the check would put its pages, if it plainly holds other documents.
    parts: Vec<PartView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Source)]
struct SourceView {
    file_id: Uuid,
    /// Empty unless it is some of a scan's pages.
    pages: Vec<u32>,
}

impl ItemView {
    fn new(request: &Request, item: &Item) -> Self {
        let message = |message: &ItemMessage| MessageView {
            person: message.person.0,
            from: match message.author {
                Author::Client => "client",
                Author::Member(_) => "member",
                Author::Agent(_) => "agent",
            },
            text: message.text.clone(),
            at: message.at,
            awaits_reply: request.unanswered().any(|it| it.at == message.at),
        };
        let wanted = item.wanted.clone();
        Self {
            id: item.id.0,
            title: wanted.title,
            description: wanted.description,
            required: wanted.required,
            status: request.status_of(item).name(),
            owed: request.is_owed(item),
            person: wanted.person.map(|no| no.0),
            only_if: wanted.only_if.map(Into::into),
            section: wanted.section,
            conversation: request
                .messages
                .iter()
                .filter(|it| it.item == item.id)
                .map(message)
                .collect(),
        }
    }
}

impl QuestionView {
    /// `None` for a document.
    pub fn of(request: &Request, item: &Item) -> Option<Self> {
        let question = item.wanted.question.as_ref()?;
        let answer = request.answer_to(item.id);
        Some(Self {
            item: ItemView::new(request, item),
            key: question.key.clone(),
            kind: question.kind.name(),
            choices: question.choices.clone(),
            answer: answer.map(|answer| question.to_json(&answer.value)),
            answered_at: answer.map(|answer| answer.at),
        })
    }
}

impl DocumentView {
    pub fn new(request: &Request, document: &Item) -> Self {
        let files = request.advised_files_of(document.id).into_iter();
        let files = files.filter(|(file, _)| file.status() != FileStatus::Withdrawn);
        Self {
            item: ItemView::new(request, document),
            sign_attachment_id: document.wanted.to_sign.map(|id| id.0),
            pages: PageView::each_of(request, document.id),
            covers: document.wanted.covers.map(Into::into),
            coverage: request.coverage_of(document).as_ref().map(Into::into),
            unavailable_reason: document.excuse.as_ref().map(|excuse| excuse.reason.clone()),
            files: files
                .map(|(file, advice)| FileView::new(request, file, advice))
                .collect(),
        }
    }
}

impl FileView {
    pub fn of(request: &Request, file: &File) -> Self {
        let advised = file
            .document
            .into_iter()
            .flat_map(|it| request.advised_files_of(it))
            .find(|(other, _)| other.id == file.id);
        Self::new(request, file, advised.and_then(|(_, advice)| advice))
    }

    fn new(request: &Request, file: &File, advice: Option<Findings>) -> Self {
        Self {
            id: file.id.0,
            name: file.name.clone(),
            person: file.uploader.person().map(|no| no.0),
            size: file.content.size,
            media_type: file.content.media.media_type.clone(),
            sha256: file.content.sha256.clone(),
            status: file.status().name(),
            version: file.version(),
            reason: file.refusal_reason().map(str::to_owned),
            received_at: file.received_at,
            previews: file.previews,
            source: file.source().map(|id| SourceView {
                file_id: id.0,
                pages: match &file.origin {
                    Some(Origin::Pages { pages, .. }) => pages.clone(),
                    _ => Vec::new(),
                },
            }),
            parts: if file.holds_others() {
                PartView::proposed(request, file)
            } else {
                Vec::new()
            },
            check: advice.map(|advice| CheckView::new(file, advice)),
        }
    }
}
