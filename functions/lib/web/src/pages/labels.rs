//! The dashboard's wording for states.

use jiff::{SignedDuration, Timestamp, civil::Date};
use sheaf_domain::{
    approval::{Approval, State, Succession},
    ids::MemberId,
    key::KeyStatus,
    request::{
        Attention, Category, FileStatus, Hold, Item, ItemStatus, Mail, MailState, NoReminders,
        Purpose, Request, Status, Summary,
    },
    spec::AnswerKind,
    text::count,
    tier::Tier,
    workspace::Member,
};

use crate::html::Tag;

pub fn category(category: Category) -> &'static str {
    match category {
        Category::All => "All",
        Category::Open => "Open",
        Category::Review => "To review",
        Category::Attention => "Needs you",
        Category::Waiting => "Waiting",
        Category::Late => "Late",
        Category::Unopened => "Never opened",
        Category::Bounced => "Bounced",
        Category::Complete => "Complete",
        Category::Cancelled => "Cancelled",
    }
}

pub fn request_tags(summary: &Summary, today: Date) -> Vec<Tag> {
    let mut tags = Vec::new();
    if summary.is_on(Category::Review, today) {
        tags.push(Tag::new(
            format!("{} to review", count(summary.files_to_review, "file")),
            "info",
        ));
        tags.extend(
            (summary.files_flagged > 0)
                .then(|| Tag::new(format!("{} flagged", summary.files_flagged), "warn")),
        );
    }
    tags.extend(summary.attention.map(attention));
    match summary.status {
        Status::Cancelled => tags.push(Tag::new("Cancelled", "plain")),
        Status::Complete => tags.push(Tag::new("Complete", "good")),
        Status::Open if summary.is_on(Category::Late, today) => tags.push(Tag::new("Late", "bad")),
        Status::Open if !tags.is_empty() => {}
        Status::Open if summary.link_opened || summary.files > 0 => {
            tags.push(Tag::new("Waiting", "plain"))
        }
        Status::Open => tags.push(Tag::new("Not opened yet", "plain")),
    }
    tags
}

fn attention(attention: Attention) -> Tag {
    match attention {
        Attention::Undeliverable => Tag::new("Mail stopped", "bad"),
        Attention::MailInDoubt => Tag::new("Mail problem", "bad"),
        Attention::FilesToSort => Tag::new("Files to sort", "warn"),
        Attention::ClientQuestion => Tag::new("Client has a question", "warn"),
        Attention::MailWaiting => Tag::new("Mail waiting", "warn"),
        Attention::ClientNotTold => Tag::new("Client not told yet", "warn"),
        Attention::DocumentUnavailable => Tag::new("Client lacks a document", "warn"),
        Attention::StoppedByClient => Tag::new("Client stopped reminders", "warn"),
        Attention::RemindersRanOut => Tag::new("Reminders ran out", "warn"),
    }
}

pub fn item(request: &Request, item: &Item) -> Tag {
    match request.status_of(item) {
        ItemStatus::Missing if !item.wanted.is_document() => Tag::new("Not answered yet", "plain"),
        ItemStatus::MoreNeeded if !item.wanted.is_document() => Tag::new("Asked again", "warn"),
        ItemStatus::Answered => Tag::new("Answered", "good"),
        ItemStatus::Erased => Tag::new("Erased with its sender", "plain"),
        ItemStatus::NotApplicable => Tag::new("Not asked for now", "plain"),
        ItemStatus::Missing => Tag::new("Not sent yet", "plain"),
        ItemStatus::Refused => Tag::new("Refused", "bad"),
        ItemStatus::MoreNeeded => Tag::new("More needed", "warn"),
        ItemStatus::Pending => Tag::new("To review", "info"),
        ItemStatus::Unavailable => Tag::new("Client does not have it", "warn"),
        ItemStatus::Accepted => Tag::new("Accepted", "good"),
        ItemStatus::Waived => Tag::new("Waived", "plain"),
        ItemStatus::ReceivedElsewhere => Tag::new("Received elsewhere", "good"),
    }
}

pub fn file(status: FileStatus) -> Tag {
    match status {
        FileStatus::Pending => Tag::new("To review", "info"),
        FileStatus::Accepted => Tag::new("Accepted", "good"),
        FileStatus::Refused => Tag::new("Refused", "bad"),
        FileStatus::Withdrawn => Tag::new("Removed", "plain"),
    }
}

pub fn no_reminders(why: NoReminders) -> &'static str {
    match why {
        NoReminders::Cancelled => "None: the request is cancelled.",
        NoReminders::Complete => "None: the request is complete.",
        NoReminders::Undeliverable => "None: mail to this address has stopped.",
        NoReminders::StoppedByMember => "Stopped by your firm.",
        NoReminders::StoppedByClient => "Stopped by the client.",
        NoReminders::NothingOwed => "None while the client owes nothing.",
        NoReminders::CadenceUsedUp => "No more are planned.",
    }
}

pub fn mail(purpose: &Purpose) -> &'static str {
    match purpose {
        Purpose::Invitation => "The request",
        Purpose::Reminder { .. } => "A reminder",
        Purpose::Note { .. } => "A message",
        Purpose::ActionNeeded { .. } => "“Action needed”",
        Purpose::Reply { .. } => "A reply",
        Purpose::SignedCopy { .. } => "The signed copy",
        Purpose::NewLink => "A new link",
        Purpose::Code => "A code",
        Purpose::FollowUp { .. } => "An agent's follow-up",
        Purpose::Copy { .. } => "A copy",
        Purpose::News { .. } => "News for you",
        Purpose::RanOut | Purpose::Undeliverable => "A notice for you",
    }
}

/// With whom it is for, where the request has several people.
pub fn mail_on(request: &Request, mail: &Mail) -> String {
    let what = self::mail(&mail.purpose);
    if request.people.are_several() && mail.purpose.is_for_client() {
        format!("{what} to {}", request.people[mail.person].name())
    } else {
        what.to_owned()
    }
}

pub fn answer_kind(kind: AnswerKind) -> &'static str {
    match kind {
        AnswerKind::YesNo => "Yes or no",
        AnswerKind::Choice => "Choice",
        AnswerKind::Text => "Text",
        AnswerKind::Number => "Number",
        AnswerKind::Date => "Date",
    }
}

pub fn member(members: &[Member], id: MemberId) -> &str {
    let member = members.iter().find(|member| member.id == id);
    member.map_or("A former member", Member::display_name)
}

pub fn initials(name: &str) -> String {
    let mut words = name.split('@').next().unwrap_or_default().split([' ', '.']);
    let letters = [words.next(), words.next_back()].into_iter().flatten();
    letters
        .filter_map(|word| word.chars().next())
        .flat_map(char::to_uppercase)
        .collect()
}

pub fn mail_state(state: &MailState) -> Tag {
    match state {
        MailState::Queued {
            hold: Some(Hold::Provider),
            ..
        } => Tag::new("Waiting for the mail server", "warn"),
        MailState::Queued {
            hold: Some(Hold::DailyLimit),
            ..
        } => Tag::new("Waiting: daily limit reached", "warn"),
        MailState::Queued {
            hold: Some(Hold::WorkingHours),
            ..
        } => Tag::new("Waiting for working hours", "plain"),
        MailState::Queued { hold: None, .. } | MailState::Sending => Tag::new("Sending", "plain"),
        MailState::Sent { .. } => Tag::new("Sent", "good"),
        MailState::Kept { .. } => Tag::new("Not delivered", "warn"),
        MailState::Unknown => Tag::new("Outcome unknown", "bad"),
        MailState::Failed { .. } => Tag::new("Failed", "bad"),
        MailState::Undeliverable(_) => Tag::new("Undeliverable", "bad"),
        MailState::Dropped => Tag::new("No longer needed", "plain"),
    }
}

pub fn approval(approval: &Approval, now: Timestamp) -> Tag {
    match approval.state {
        State::Pending => Tag::new(
            format!(
                "Expires in {}",
                duration(approval.expires_at.duration_since(now))
            ),
            "plain",
        ),
        State::Held { until } => Tag::new(
            format!("Goes in {}", duration(until.duration_since(now))),
            "info",
        ),
        State::Approved(_) => Tag::new("Approved", "good"),
        State::Released { .. } => Tag::new("Within limits", "good"),
        State::Rejected(_) => Tag::new("Rejected", "bad"),
        State::Expired => Tag::new("Expired", "warn"),
        State::Superseded(Succession::Revised(_)) => Tag::new("Revised", "plain"),
        State::Superseded(Succession::Corrected(_)) => Tag::new("Corrected", "plain"),
        State::Superseded(_) => Tag::new("Cancelled", "plain"),
    }
}

/// Whom a proposal is for, and what became of its mail.
pub fn reach(approval: &Approval) -> String {
    const NAMED: usize = 3;
    let action = approval
        .action
        .without(approval.left_out())
        .unwrap_or_else(|| approval.action.clone());
    let recipients = action.recipients();
    let mut named: Vec<_> = recipients
        .iter()
        .take(NAMED)
        .map(|to| to.email.to_string())
        .collect();
    named.extend(
        (recipients.len() > NAMED).then(|| format!("and {} more", recipients.len() - NAMED)),
    );
    let to = (!named.is_empty()).then(|| format!("To {}", named.join(", ")));
    let outcome = approval
        .outcomes
        .first()
        .map(|(_, outcome)| outcome.in_words().to_owned());
    let detail = action
        .call_details()
        .map(|(label, words)| format!("{label}: {words}"));
    [to, detail, outcome]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ")
}

pub fn key(status: KeyStatus) -> Tag {
    match status {
        KeyStatus::Activating => Tag::new("Activating", "info"),
        KeyStatus::Active => Tag::new("Active", "good"),
        KeyStatus::Expired => Tag::new("Expired", "plain"),
        KeyStatus::Revoked => Tag::new("Revoked", "plain"),
    }
}

pub fn tier(tier: &Tier) -> &'static str {
    match tier {
        Tier::Free => "Runs freely.",
        Tier::Held => "Can be held, then sent.",
        Tier::Ask(_) => "Waits for a yes.",
        Tier::Never => "Refused.",
    }
}

/// In one rough unit.
pub fn duration(span: SignedDuration) -> String {
    let minutes = usize::try_from(span.as_secs())
        .unwrap_or_default()
        .div_ceil(60)
        .max(1);
    match minutes {
        ..90 => count(minutes, "minute"),
        90..2_880 => count((minutes + 30) / 60, "hour"),
        _ => count((minutes + 720) / 1_440, "day"),
    }
}
