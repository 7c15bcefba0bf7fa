//! Audit events as sentences. An event holds only ids, so names come from the request as it is now.

use sheaf_domain::{
    date,
    event::{Actor, AuditEvent, Event},
    ids::{FileId, ItemId, KeyId, MailNo, PersonNo},
    key::ApiKey,
    request::{Person, Request, Undeliverable},
    text::count,
    workspace::Member,
};

use super::{attempts, labels};

pub struct Narrator<'a> {
    pub members: &'a [Member],
    pub keys: &'a [ApiKey],
    pub request: Option<&'a Request>,
}

impl Narrator<'_> {
    /// Steps that are in the audit trail, and would only crowd a page.
    pub fn is_routine(event: &Event) -> bool {
        matches!(
            event,
            Event::UploadStarted { .. }
                | Event::FileChecked { flags: 0, .. }
                | Event::MailQueued { .. }
                | Event::MailAttempted { .. }
                | Event::MailDropped { .. }
                | Event::MailHeld { .. }
                | Event::DraftSaved
        )
    }

    pub fn tell(&self, audited: &AuditEvent) -> String {
        let who = self.who(audited.actor);
        match &audited.event {
            Event::WorkspaceCreated => "The workspace was created".to_owned(),
            Event::Restored => "The workspace was restored from a backup".to_owned(),
            Event::SettingsChanged => format!("{who} changed the settings"),
            Event::MemberAdded { member_id } => {
                format!("{} joined", self.who(Actor::Member(*member_id)))
            }
            Event::MemberRenamed => format!("{who} changed their name"),
            Event::PasswordChanged { .. } => format!("{who} changed their password"),
            Event::SignedIn => format!("{who} signed in"),
            Event::SignedOut => format!("{who} signed out"),
            Event::SessionsEnded { member_id } => {
                format!(
                    "{who} signed {} out everywhere",
                    self.who(Actor::Member(*member_id))
                )
            }
            Event::SessionEnded => format!("{who} ended one of their sessions"),
            Event::AuthenticatorAdded => format!("{who} set up an authenticator app"),
            Event::PasskeyAdded { .. } => format!("{who} added a passkey"),
            Event::PasskeyRemoved { .. } => format!("{who} removed a passkey"),
            Event::PasskeyUsed { action, .. } => {
                format!("{who} used a passkey to {}", action.in_words())
            }
            Event::RecoveryCodeUsed { action } => {
                format!("{who} used a recovery code to {}", action.in_words())
            }
            Event::RecoveryCodesReplaced => format!("{who} replaced their recovery codes"),
            Event::PasskeysReset { member_id } => format!(
                "The operator reset the passkeys of {}",
                self.who(Actor::Member(*member_id))
            ),
            Event::PasskeyRuleChanged { required: true } => {
                format!("{who} required a passkey of every member")
            }
            Event::PasskeyRuleChanged { required: false } => {
                format!("{who} made passkeys optional")
            }
            Event::AuthFailure { code, attempted } => {
                format!(
                    "{who} tried to {}. {}",
                    attempts::in_words(attempted),
                    attempts::why_not(code)
                )
            }

            Event::DraftSaved => format!("{who} saved a draft"),
            Event::DraftDiscarded => format!("{who} discarded a draft"),
            Event::RequestSent => format!("{who} sent the request"),
            Event::RequestCompleted => "The request is complete".to_owned(),
            Event::RequestReopened => "The request is open again".to_owned(),
            Event::RequestCancelled => format!("{who} cancelled the request"),
            Event::DeadlineMoved { deadline } => {
                format!("{who} moved the deadline to {}", date::in_words(*deadline))
            }
            Event::AddressCorrected { person } => {
                format!("{who} corrected the address{}", self.of(*person))
            }
            Event::ArchiveDownloaded { files } => {
                format!("{who} downloaded {} as a zip", count(*files, "file"))
            }

            Event::LinkOpened => format!("{who} opened the link"),
            Event::LinkReplaced { person } => {
                format!("{who} replaced the link{}", self.of(*person))
            }
            Event::LinkCopied { person } => format!("{who} copied the link{}", self.of(*person)),
            Event::LinkRenewed => format!("{who} asked for a new link"),

            Event::UploadStarted { .. } => format!("{who} began an upload"),
            Event::UploadDiscarded { code, .. } if code == "upload-incomplete" => {
                "An upload never finished".to_owned()
            }
            Event::UploadDiscarded { .. } => "An upload was turned away for its type".to_owned(),
            Event::FileReceived {
                file_id,
                document_id,
                ..
            } => {
                let place = document_id.map_or("to be sorted".to_owned(), |id| {
                    format!("for {}", self.document(id))
                });
                let verb = if audited.actor == Actor::System {
                    "made"
                } else {
                    "uploaded"
                };
                format!("{who} {verb} {} {place}", self.file(*file_id))
            }
            Event::PagesSorted {
                source_id,
                document_id,
                pages,
                ..
            } => {
                let pages = format!(
                    "page {} of {}",
                    sheaf_domain::text::ranges(pages),
                    self.file(*source_id)
                );
                match document_id {
                    Some(id) => format!("{who} put {pages} under {}", self.document(*id)),
                    None => format!("{who} left {pages} unsorted"),
                }
            }
            Event::FileSetAside { file_id } => format!("{who} set {} aside", self.file(*file_id)),
            Event::FormSigned { document_id, .. } => {
                format!("{who} signed {}", self.document(*document_id))
            }
            Event::PagesArranged { document_id } => format!(
                "{who} arranged the pages of {}",
                self.document(*document_id)
            ),
            Event::DocumentDownloaded { document_id } => format!(
                "{who} downloaded the PDF of {}",
                self.document(*document_id)
            ),
            Event::FileChecked { file_id, flags: 0 } => {
                format!("The check looked at {}", self.file(*file_id))
            }
            Event::FileChecked { file_id, .. } => {
                format!("The check flagged {}", self.file(*file_id))
            }
            Event::FileKept { file_id } => {
                format!(
                    "{who} saw the advice on {}, and kept it",
                    self.file(*file_id)
                )
            }
            Event::FileWithdrawn { file_id } => format!("{who} removed {}", self.file(*file_id)),
            Event::FilePutBack { file_id } => format!("{who} put {} back", self.file(*file_id)),
            Event::FileDestroyed { .. } => {
                "A file that the client had removed was destroyed".to_owned()
            }
            Event::FileMoved {
                file_id,
                document_id,
            } => {
                format!(
                    "{who} moved {} to {}",
                    self.file(*file_id),
                    self.document(*document_id)
                )
            }
            Event::FileAccepted { file_id, .. } => {
                format!("{who} accepted {}", self.file(*file_id))
            }
            Event::FileRefused { file_id, .. } => format!("{who} refused {}", self.file(*file_id)),
            Event::VerdictUndone {
                file_id,
                client_was_told: true,
            } => {
                format!(
                    "{who} took back the verdict on {}, after the client was told",
                    self.file(*file_id)
                )
            }
            Event::VerdictUndone { file_id, .. } => {
                format!("{who} took back the verdict on {}", self.file(*file_id))
            }
            Event::FileDownloaded { file_id } => {
                format!("{who} downloaded {}", self.file(*file_id))
            }

            Event::DocumentUnavailable { document_id } => {
                format!("{who} does not have {}", self.document(*document_id))
            }
            Event::DocumentWaived { document_id } => {
                format!("{who} waived {}", self.document(*document_id))
            }
            Event::DocumentReceivedElsewhere { document_id } => {
                format!(
                    "{who} marked {} as received elsewhere",
                    self.document(*document_id)
                )
            }
            Event::DocumentsAskedAgain { document_ids } => match document_ids[..] {
                [only] => format!("{who} asked again for {}", self.document(only)),
                _ => format!(
                    "{who} asked again for {}",
                    count(document_ids.len(), "document")
                ),
            },
            Event::DocumentReset { document_id } => {
                format!(
                    "{who} took back their word on {}",
                    self.document(*document_id)
                )
            }

            Event::RemindersStopped { person } => {
                format!("{who} stopped the reminders{}", self.of(*person))
            }
            Event::RemindersResumed { person } => {
                format!("{who} resumed the reminders{}", self.of(*person))
            }
            Event::RemindersRestarted { person } => {
                format!("The reminders{} start again from today", self.of(*person))
            }
            Event::CadenceChanged => format!("{who} changed the reminder days"),
            Event::RemindersDealtWith => {
                format!("{who} marked the end of the reminders as dealt with")
            }
            Event::RemindersRanOut { person } => {
                format!("The reminders{} ran out", self.of(*person))
            }

            Event::MailQueued { mail } => format!("{} was queued", self.mail(*mail)),
            Event::MailAttempted { mail } => {
                format!("{} was handed to the mail server", self.mail(*mail))
            }
            Event::MailSent { mail, .. } => format!("{} was mailed", self.mail(*mail)),
            Event::MailKept { mail } => format!("{} was saved, not delivered", self.mail(*mail)),
            Event::MailHeld { mail, .. } => format!("{} had to wait", self.mail(*mail)),
            Event::MailDropped { mail } => format!("{} was no longer needed", self.mail(*mail)),
            Event::MailFailed { mail } => format!("{} could not be mailed", self.mail(*mail)),
            Event::MailUnknown { mail } => format!("{} may or may not have gone", self.mail(*mail)),
            Event::MailUndeliverable {
                mail,
                cause: Undeliverable::Bounce,
            } => {
                format!("{} bounced", self.mail(*mail))
            }
            Event::MailUndeliverable { mail, .. } => {
                format!("{} was reported as spam", self.mail(*mail))
            }
            Event::MailDismissed { .. } => format!("{who} dealt with a mail problem"),

            Event::NoticeMailed { went: true } => "Sheaf mailed a member".to_owned(),
            Event::NoticeMailed { went: false } => {
                "A mail to a member may not have gone".to_owned()
            }

            Event::KeyIssued { key_id } => format!("{who} issued the key “{}”", self.key(*key_id)),
            Event::KeyActivated { key_id } => {
                format!("The key “{}” became active", self.key(*key_id))
            }
            Event::KeyChanged { key_id } => {
                format!("{who} changed what “{}” may do", self.key(*key_id))
            }
            Event::KeyRevoked { key_id } => {
                format!("{who} revoked the key “{}”", self.key(*key_id))
            }
            Event::StandingGranted {
                key_id,
                per_day,
                until,
            } => {
                format!(
                    "{who} let “{}” send {per_day} a day until {}",
                    self.key(*key_id),
                    date::in_words(*until)
                )
            }
            Event::StandingWithdrawn { key_id } => {
                format!(
                    "{who} ended the standing permission of “{}”",
                    self.key(*key_id)
                )
            }
            Event::ToolUsed { tool, .. } => format!("{who} used “{}”", tool.purpose()),
            Event::ReplacementRequested { .. } => match &audited.message {
                Some(message) => {
                    format!("{who} asked for reminders to restart, noting (not sent): “{message}”")
                }
                None => format!("{who} asked for reminders to restart"),
            },

            Event::Proposed { tool, .. } => format!("{who} asked for approval: {}", tool.purpose()),
            Event::Held { tool, .. } => {
                format!("{who} used its standing permission: {}", tool.purpose())
            }
            Event::Promoted { .. } => "A held mail now needs a yes".to_owned(),
            Event::Released { .. } => "A held mail was released".to_owned(),
            Event::Approved { .. } => format!("{who} approved a proposal"),
            Event::Rejected { .. } => format!("{who} rejected a proposal"),
            Event::ApprovalExpired { .. } => "A proposal expired".to_owned(),
            Event::ApprovalReopened { .. } => format!("{who} reopened a proposal"),
            Event::Superseded { .. } => "A proposal was replaced or cancelled".to_owned(),

            Event::AttachmentAdded { .. } => format!("{who} stored an attachment"),
            Event::ClientSaved { .. } => format!("{who} saved a client"),
            Event::ClientsMerged { .. } => format!("{who} merged two clients"),
            Event::TemplateSaved { .. } => format!("{who} saved a template"),
            Event::TemplateDeleted { .. } => format!("{who} deleted a template"),
            Event::BulkBegun { requests, .. } => {
                format!("{who} began sending {}", count(*requests, "request"))
            }
            Event::DevicesChanged => format!("{who} changed which devices are notified"),
            Event::DocumentAdded { document_id } => {
                format!("{who} added {}", self.document(*document_id))
            }
            Event::DocumentEdited { document_id } => {
                format!("{who} edited {}", self.document(*document_id))
            }
            Event::DocumentRemoved { .. } => format!("{who} removed a document"),

            Event::DocumentAllSent { document_id } => format!(
                "{who} said that {} is all there",
                self.document(*document_id)
            ),
            Event::DocumentMoreToCome { document_id } => format!(
                "{who} said that more is to come for {}",
                self.document(*document_id)
            ),
            Event::ItemsReordered => format!("{who} changed the order"),
            Event::QuestionAnswered { question_id } => {
                format!("{who} answered {}", self.document(*question_id))
            }
            Event::AnswerCleared { question_id } => format!(
                "{who} cleared the answer to {}",
                self.document(*question_id)
            ),
            Event::MessageReceived { item_id } => {
                format!("{who} asked about {}", self.document(*item_id))
            }
            Event::MessageWritten { item_id, .. } => {
                format!("{who} wrote about {}", self.document(*item_id))
            }
            Event::MessageDismissed { item_id, .. } => format!(
                "{who} left a message about {} unanswered",
                self.document(*item_id)
            ),
            Event::NoteAdded { .. } => format!("{who} added a note"),
            Event::NoteDeleted { .. } => format!("{who} deleted a note"),
            Event::PersonErased { .. } => {
                "One of the request's people was erased, with all that was theirs".to_owned()
            }
            Event::CodeAccepted => format!("{who} entered their code"),
            Event::RequestAssigned { member_id } => {
                format!(
                    "{who} assigned the request to {}",
                    self.who(Actor::Member(*member_id))
                )
            }
            Event::RequestErased => format!("{who} erased a request"),
            Event::ClientErased { .. } => format!("{who} erased a client"),
            Event::ImportBegun { clients, .. } => {
                format!("{who} began importing {}", count(*clients, "client"))
            }
            Event::BulkStopped { .. } => format!("{who} stopped a bulk send or import"),
            Event::RecurrenceSaved { .. } => {
                format!("{who} planned the next round of a repeating send")
            }
            Event::RecurrenceEnded { .. } => format!("{who} ended a repeating send"),

            Event::MemberInvited { .. } => format!("{who} invited someone"),
            Event::InvitationWithdrawn { .. } => format!("{who} withdrew an invitation"),
            Event::RoleChanged { member_id, .. } => {
                format!(
                    "{who} changed the role of {}",
                    self.who(Actor::Member(*member_id))
                )
            }
            Event::MemberRemoved { .. } => format!("{who} removed a member"),
            Event::ResetRequested { member_id } => {
                format!(
                    "{who} asked to reset the password of {}",
                    self.who(Actor::Member(*member_id))
                )
            }
            Event::Exported => format!("{who} exported the workspace"),
            Event::WebhookAdded { .. } => format!("{who} added a webhook"),
            Event::WebhookRemoved { .. } => format!("{who} removed a webhook"),

            Event::TooManyToRecord { .. } => {
                format!("{who} made too many such calls for each to be recorded this hour")
            }
            Event::JobFailed { job } => {
                format!("A background task failed ({})", job.replace('_', " "))
            }
        }
    }

    pub fn who(&self, actor: Actor) -> &str {
        match actor {
            Actor::Member(id) => self
                .members
                .iter()
                .find(|member| member.id == id)
                .map_or("A former member", Member::display_name),
            Actor::Key(id) => self.key(id),
            Actor::Client => self.name_of(PersonNo::FIRST).unwrap_or("The client"),
            Actor::Person(no) => self.name_of(no).unwrap_or("A client"),
            Actor::System => "Sheaf",
            Actor::Anonymous => "Someone",
        }
    }

    /// Only where the request has several people to tell apart.
    fn name_of(&self, no: PersonNo) -> Option<&str> {
        let people = &self.request?.people;
        people
            .get(no)
            .ok()
            .filter(|_| people.are_several())
            .map(Person::name)
    }

    fn of(&self, no: PersonNo) -> String {
        self.name_of(no)
            .map(|name| format!(" for {name}"))
            .unwrap_or_default()
    }

    fn key(&self, id: KeyId) -> &str {
        self.keys
            .iter()
            .find(|key| key.id == id)
            .map_or("An agent", |key| &key.name)
    }

    fn file(&self, id: FileId) -> String {
        let file = self.request.and_then(|request| request.file(id).ok());
        file.map_or_else(|| "a file".to_owned(), |file| format!("“{}”", file.name))
    }

    fn document(&self, id: ItemId) -> String {
        let document = self.request.and_then(|request| request.item(id).ok());
        document.map_or_else(
            || "a document".to_owned(),
            |document| format!("“{}”", document.wanted.title),
        )
    }

    fn mail(&self, no: MailNo) -> String {
        let mail = self
            .request
            .and_then(|request| Some(labels::mail_on(request, request.mail(no).ok()?)));
        mail.unwrap_or_else(|| "A mail".to_owned())
    }
}
