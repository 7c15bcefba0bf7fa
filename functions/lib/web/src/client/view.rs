//! A request as its client sees it.

use askama::Template;
use jiff::Timestamp;
use sheaf_domain::{
    findings::{Findings, FlagCode},
    language::Language,
    media::MAX_FILE_MEGABYTES,
    request::{Check, Document, DocumentStatus, File, FileStatus, Request, Status, Uploader},
    spec::Sender,
    text,
};

use crate::{
    html::{Tag, Urls},
    months::Months,
};

#[derive(Template)]
#[template(path = "client/upload.html")]
pub struct UploadPage<'a> {
    urls: Urls,
    link: &'a str,
    request: &'a Request,
    sender: &'a Sender,
    language: Language,
    headline: String,
    /// What is left to do, and by when.
    standing: String,
    sent: usize,
    needed: usize,
    documents: Vec<DocumentCard<'a>>,
    /// The key of a message on a form that was sent without the script.
    problem: Option<&'a str>,
}

struct DocumentCard<'a> {
    document: &'a Document,
    status: DocumentStatus,
    tag: Tag,
    is_owed: bool,
    notes: Vec<&'a str>,
    months: Option<Months>,
    /// The corrections on the card. A file picked beside them can answer them.
    shown: Vec<Timestamp>,
    files: Vec<FileRow<'a>>,
    removed: Vec<&'a File>,
}

struct FileRow<'a> {
    file: &'a File,
    state: String,
    refusal: Option<&'a str>,
    refusal_stands: bool,
    is_removable: bool,
    is_being_checked: bool,
    advice: Option<Advice<'a>>,
}

struct Advice<'a> {
    text: String,
    remedy: Remedy,
    fits: Option<&'a Document>,
}

#[derive(Clone, Copy, PartialEq)]
enum Remedy {
    Retake,
    Replace,
    AddPage,
    Remove,
}

impl Remedy {
    fn of(file: &File, findings: &Findings) -> Self {
        let is_only =
            |codes: &[FlagCode]| findings.flags.iter().all(|flag| codes.contains(&flag.code));
        let is_photo = file.content.media.media_type.starts_with("image/");
        // Removing what also serves another document would leave this one without.
        if is_only(&[FlagCode::Duplicate])
            && findings.flags.iter().all(|flag| flag.detail.is_none())
        {
            Self::Remove
        } else if is_only(&[FlagCode::MissingPages]) {
            Self::AddPage
        } else if is_photo
            && is_only(&[
                FlagCode::Unreadable,
                FlagCode::CutOff,
                FlagCode::MissingPages,
            ])
        {
            Self::Retake
        } else {
            Self::Replace
        }
    }

    /// The key of the sentence that offers it.
    fn offer(self) -> &'static str {
        match self {
            Self::Retake => "advice.retake_or_keep",
            Self::Replace => "advice.replace_or_keep",
            Self::AddPage => "advice.add_or_keep",
            Self::Remove => "advice.remove_or_keep",
        }
    }
}

impl<'a> UploadPage<'a> {
    pub fn new(
        urls: Urls,
        link: &'a str,
        request: &'a Request,
        now: Timestamp,
        problem: Option<&'a str>,
    ) -> Self {
        let sender = &request.sender;
        let language = request.language;
        let needed = request.needed().count();
        let owed = request.owed().count();
        let documents: Vec<_> = request
            .documents
            .iter()
            .map(|document| DocumentCard::new(request, document, now))
            .collect();
        let in_doubt = documents
            .iter()
            .filter(|card| card.has_advice() || card.shortfall().is_some())
            .filter(|card| request.is_needed(card.document) && !card.is_owed)
            .count();
        let (headline, standing) = match request.status() {
            _ if owed == 0 && !request.all_corrections().is_empty() => (
                language.say("page.refused").to_owned(),
                language.with("page.refused_detail", &sender.firm),
            ),
            Status::Complete => (
                language.say("page.done").to_owned(),
                language.with("page.done_detail", &sender.firm),
            ),
            _ if owed == 0 && documents.iter().any(DocumentCard::has_advice) => (
                language.say("page.flagged").to_owned(),
                language.with("page.flagged_detail", &sender.firm),
            ),
            _ if owed == 0 && documents.iter().any(|card| card.shortfall().is_some()) => (
                language.say("page.short").to_owned(),
                language.with("page.short_detail", &sender.firm),
            ),
            _ if owed == 0 => (
                language.say("page.sent").to_owned(),
                language.with("page.sent_detail", &sender.firm),
            ),
            _ => (
                language.counting(
                    if owed < needed { "page.more" } else { "needs" },
                    &sender.firm,
                    owed,
                ),
                language.due(request.deadline, request.hours.date_at(now)),
            ),
        };
        Self {
            urls,
            link,
            request,
            sender,
            language,
            headline,
            standing,
            sent: needed - owed - in_doubt,
            needed,
            documents,
            problem,
        }
    }
}

impl<'a> DocumentCard<'a> {
    fn has_advice(&self) -> bool {
        self.files.iter().any(|row| row.advice.is_some())
    }

    fn shortfall(&self) -> Option<&str> {
        self.months.as_ref()?.shortfall.as_deref()
    }

    fn new(request: &'a Request, document: &'a Document, now: Timestamp) -> Self {
        let is_owed = request.is_owed(document);
        // For the client, what they still owe matters more than what the firm has to review.
        let status = match request.status_of(document) {
            DocumentStatus::Pending if is_owed => DocumentStatus::MoreNeeded,
            status => status,
        };
        // Once a member has settled it, no month is theirs to worry about.
        let months =
            Months::of(request, document, request.language).filter(|_| !status.is_settled());
        let is_short = months
            .as_ref()
            .is_some_and(|months| months.shortfall.is_some());
        let (name, tone) = match status {
            DocumentStatus::Missing if !document.wanted.required => ("optional", "plain"),
            DocumentStatus::Missing => (status.name(), "warn"),
            DocumentStatus::Refused | DocumentStatus::MoreNeeded => (status.name(), "bad"),
            DocumentStatus::Pending if is_short => ("short", "warn"),
            DocumentStatus::Pending => (status.name(), "info"),
            DocumentStatus::Unavailable | DocumentStatus::Waived => (status.name(), "plain"),
            DocumentStatus::Accepted | DocumentStatus::ReceivedElsewhere => (status.name(), "good"),
        };
        let tag = Tag::new(request.language.say(&format!("status.{name}")), tone);
        let files = request.advised_files_of(document.id).into_iter();
        let files = files.filter(|(file, _)| file.status() != FileStatus::Withdrawn);
        Self {
            document,
            status,
            tag,
            is_owed,
            removed: request
                .restorable(now)
                .filter(|file| file.document == document.id)
                .collect(),
            notes: request.notes_on(document),
            months,
            shown: request
                .corrections(document)
                .iter()
                .map(|correction| correction.at)
                .collect(),
            files: files
                .map(|(file, advice)| FileRow::new(request, file, advice))
                .collect(),
        }
    }
}

impl<'a> FileRow<'a> {
    fn new(request: &'a Request, file: &'a File, findings: Option<Findings>) -> Self {
        let is_removable = file.can_be_taken_back();
        let state = match file.status() {
            FileStatus::Accepted => "status.accepted",
            FileStatus::Refused => "file.refused",
            _ if file.uploader == Uploader::Client => "status.pending",
            _ => "file.by_firm",
        };
        let advice = findings
            .filter(|findings| is_removable && !file.is_kept && !findings.flags.is_empty())
            .map(|findings| Advice {
                text: request.language.advice(&findings.flags),
                remedy: Remedy::of(file, &findings),
                fits: findings
                    .fits_other
                    .and(file.fits)
                    .and_then(|other| request.document(other).ok()),
            });
        Self {
            file,
            state: format!(
                "{} · {}",
                request.language.say(state),
                request.language.file_size(file.content.size)
            ),
            refusal: file.refusal_reason(),
            refusal_stands: request.refusal_stands(file),
            is_removable,
            is_being_checked: is_removable && file.check == Check::Waiting,
            advice,
        }
    }
}
