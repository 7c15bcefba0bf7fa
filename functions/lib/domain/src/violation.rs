//! Why a rule does not allow something, worded for the person who tried.

use crate::{media::MAX_FILE_MEGABYTES, request, spec::BadAnswer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("That is not part of this request.")]
    NoSuchPart,
    #[error("This request was cancelled.")]
    Cancelled,
    #[error("This request is already open.")]
    AlreadyOpen,
    #[error("This link has expired.")]
    LinkExpired,
    #[error("This link was replaced. Use the one in the latest mail.")]
    LinkReplaced,
    #[error("This link still works.")]
    LinkStillWorks,
    #[error("This file has already been reviewed.")]
    AlreadyReviewed,
    #[error("The client removed this file.")]
    FileWithdrawn,
    #[error("Only whoever uploaded a file can remove it.")]
    NotYourFile,
    #[error("This file is not under a document. Sort it first.")]
    NotSorted,
    #[error("This file is still being opened. Try again in a moment.")]
    StillSorting,
    #[error("This file has been sorted or reviewed already, or cannot be sorted.")]
    AlreadySorted,
    #[error("Name each page once, and only pages that are there.")]
    NoSuchPages,
    #[error(
        "One file can be sorted into at most {} parts, or removed with as many.",
        request::MAX_PARTS
    )]
    TooManyParts,
    #[error("This document has no pages to make a PDF of.")]
    NoPages,
    #[error(
        "A page of this document could not be opened, so no PDF was made. Download its files instead."
    )]
    PdfFailed,
    #[error("This document is not waiting for a file.")]
    NotOwed,
    #[error("The client owes nothing on this request.")]
    NothingOwed,
    #[error(
        "The client has stopped the reminders, and was told that no more would come. Nothing was sent."
    )]
    RemindersStopped,
    #[error("Mail to this address has stopped. Correct the address first.")]
    Undeliverable,
    #[error(
        "Files or words have come through this link, and someone else must not see them. Cancel the request, and copy it for the right person."
    )]
    LinkWasUsed,
    #[error("This mail needs no decision.")]
    MailSettled,
    #[error(
        "A request can have at most {} mails for each person.",
        request::MAX_MAILS
    )]
    TooManyMails,
    #[error(
        "A request can have at most {} files, and 5 GB in all. Ask the firm for a new request.",
        request::MAX_FILES
    )]
    TooManyFiles,
    #[error("This file is empty. Choose it again, or save a new copy.")]
    EmptyFile,
    #[error(
        "This file is larger than {MAX_FILE_MEGABYTES} MB. Send a smaller copy, or split it into parts."
    )]
    FileTooLarge,
    #[error("Programs cannot be sent. Send a photo, a PDF, an office file or a CSV.")]
    Program,
    #[error(
        "A bundle cannot go under one document. Send the files inside, or send a zip without choosing a document."
    )]
    Bundle,
    #[error("This is a web page, which cannot be sent. Open it, print it to a PDF, and send that.")]
    WebPage,
    #[error("This kind of file cannot be sent. Send a photo, a PDF, an office file or a CSV.")]
    UnsupportedFile,
    #[error("The file has not arrived in full. Send it again.")]
    UploadIncomplete,
    #[error("This request is complete.")]
    Complete,
    #[error(
        "No file of this request has been refused, so there is nothing to replace. Only a member can refuse one."
    )]
    NothingRefused,
    #[error("This proposal has expired, which counts as a no. A member can reopen it.")]
    ApprovalExpired,
    #[error(
        "This proposal was replaced or withdrawn, or can no longer go as it was written. Nothing was sent."
    )]
    ApprovalSuperseded,
    #[error("This proposal has already been decided.")]
    AlreadyDecided,
    #[error("Only an expired proposal can be reopened.")]
    NotExpired,
    #[error("Only the key that made a proposal can change it.")]
    NotYourProposal,
    #[error("Its deadline has passed, so it cannot go as it is. Nothing was sent.")]
    DeadlinePassed,
    #[error("This source_ref belongs to a proposal about something else. Use another one.")]
    SourceTaken,
    #[error("Tick at least one client, or reject the batch.")]
    NoRowsChosen,
    #[error(
        "Nothing was sent, because the warnings have changed since you saw this. Look at it again."
    )]
    WarningsChanged,
    #[error("Nothing was proposed, because none of these requests can be reminded now.")]
    NobodyToRemind,
    #[error("A workspace can have at most 100 live keys. Revoke one first.")]
    TooManyKeys,
    #[error("A workspace can have at most 200 templates. Delete one first.")]
    TooManyTemplates,
    #[error(
        "A repeating send uses this template. Stop that first, under Bulk and repeating sends."
    )]
    TemplateInUse,
    #[error("A request can have at most 100 documents and questions.")]
    TooManyDocuments,
    #[error("{0}")]
    BadAnswer(BadAnswer),
    #[error("Another person has answered this meanwhile.")]
    AnsweredMeanwhile,
    #[error(
        "The client has answered or written about this, so it cannot be removed. Waive it instead."
    )]
    ItemHasWords,
    #[error("Other items depend on this question. Remove them, or their conditions, first.")]
    ItemIsDependedOn,
    #[error(
        "A request can have at most {} messages with each person.",
        request::MAX_MESSAGES
    )]
    TooManyMessages,
    #[error("Several people have written about this. Say which person it is for.")]
    WhichPerson,
    #[error("A request can have at most {} notes.", request::MAX_NOTES)]
    TooManyNotes,
    #[error("Only whoever wrote a note can delete it.")]
    NotYourNote,
    #[error("A file has been sent for this document, so it cannot be removed. Waive it instead.")]
    DocumentHasFiles,
    #[error("A request needs at least one document. Cancel it instead.")]
    LastDocument,
    #[error(
        "A member is correcting this, so it cannot go as it was proposed. Send that draft, or discard it first."
    )]
    BeingCorrected,
    #[error("Another owner must do this for you, so that the workspace is never left without one.")]
    NotYourself,
    #[error("This would pass the plan's limit of requests for the month.")]
    RequestLimit,
    #[error("The firm's storage is full. Tell the firm, and try again later.")]
    StorageLimit,
    #[error("A workspace can have at most 10 webhooks.")]
    TooManyWebhooks,
    #[error("Open the page, and enter the code that is mailed to you.")]
    CodeRequired,
    #[error("That code is wrong or has expired.")]
    WrongCode,
    #[error("There have been too many attempts. Ask for a new code, or use the latest one.")]
    TooManyCodes,
}

impl Violation {
    pub fn is_about_type(self) -> bool {
        matches!(
            self,
            Self::Program | Self::Bundle | Self::WebPage | Self::UnsupportedFile
        )
    }

    pub fn is_about_link(self) -> bool {
        use Violation::{Cancelled, CodeRequired, LinkExpired, LinkReplaced, LinkStillWorks};
        matches!(
            self,
            Cancelled | CodeRequired | LinkExpired | LinkReplaced | LinkStillWorks
        )
    }

    /// The name that programs see. It never changes.
    pub fn code(self) -> &'static str {
        match self {
            Self::NoSuchPart => "not-found",
            Self::Cancelled => "request-cancelled",
            Self::AlreadyOpen => "request-open",
            Self::LinkExpired => "link-expired",
            Self::LinkReplaced => "link-replaced",
            Self::LinkStillWorks => "link-still-works",
            Self::AlreadyReviewed => "file-reviewed",
            Self::FileWithdrawn => "file-withdrawn",
            Self::NotYourFile => "file-not-yours",
            Self::NotSorted => "file-not-sorted",
            Self::StillSorting => "file-being-sorted",
            Self::AlreadySorted => "file-sorted",
            Self::NoSuchPages => "no-such-pages",
            Self::TooManyParts => "too-many-parts",
            Self::NoPages => "no-pages",
            Self::PdfFailed => "pdf-failed",
            Self::NotOwed => "document-not-owed",
            Self::NothingOwed => "nothing-owed",
            Self::RemindersStopped => "reminders-stopped",
            Self::Undeliverable => "address-undeliverable",
            Self::LinkWasUsed => "link-was-used",
            Self::MailSettled => "mail-settled",
            Self::TooManyMails => "too-many-mails",
            Self::TooManyFiles => "too-many-files",
            Self::EmptyFile => "file-empty",
            Self::FileTooLarge => "file-too-large",
            Self::Program | Self::Bundle | Self::WebPage | Self::UnsupportedFile => {
                "file-type-refused"
            }
            Self::UploadIncomplete => "upload-incomplete",
            Self::Complete => "request-complete",
            Self::NothingRefused => "nothing-refused",
            Self::ApprovalExpired => "approval-expired",
            Self::ApprovalSuperseded => "approval-superseded",
            Self::AlreadyDecided => "approval-decided",
            Self::NotExpired => "approval-not-expired",
            Self::NotYourProposal => "proposal-not-yours",
            Self::DeadlinePassed => "deadline-passed",
            Self::SourceTaken => "source-taken",
            Self::NoRowsChosen => "no-rows-chosen",
            Self::WarningsChanged | Self::AnsweredMeanwhile => "stale",
            Self::NobodyToRemind => "nobody-to-remind",
            Self::TooManyKeys => "too-many-keys",
            Self::TooManyTemplates => "too-many-templates",
            Self::TemplateInUse => "template-in-use",
            Self::TooManyDocuments => "too-many-documents",
            Self::BadAnswer(_) => "answer-invalid",
            Self::ItemHasWords => "item-has-answers",
            Self::ItemIsDependedOn => "item-depended-on",
            Self::TooManyMessages => "too-many-messages",
            Self::WhichPerson => "person-required",
            Self::TooManyNotes => "too-many-notes",
            Self::NotYourNote => "note-not-yours",
            Self::DocumentHasFiles => "document-has-files",
            Self::LastDocument => "last-document",
            Self::BeingCorrected => "being-corrected",
            Self::NotYourself => "not-yourself",
            Self::RequestLimit | Self::StorageLimit => "plan-limit",
            Self::TooManyWebhooks => "too-many-webhooks",
            Self::CodeRequired => "code-required",
            Self::TooManyCodes => "too-many-codes",
            Self::WrongCode => "wrong-code",
        }
    }
}
