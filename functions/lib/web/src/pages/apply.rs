//! Carrying out what a form on a request's page asks for, and what to say about it.

use sheaf_app::{
    App, Error,
    auth::SignedIn,
    clients::AddressScope,
    requests::{Acceptance, Refusal, Undone, Viewed},
};
use sheaf_domain::{
    cadence::CadenceForm,
    ids::RequestId,
    request::{Closure, Direction, IfStopped, MailDecision, MailState, Request, RequestPart, Tell},
    spec::{ItemForm, QuestionForm},
};

use super::{
    actions::{PostedAction, RequestAction as Action, conversation_named, part_of},
    item_rows::condition_named,
};

pub(super) struct Applied {
    pub request: Request,
    /// The name of what to say about it, where the page would not show that by itself.
    pub notice: Option<&'static str>,
}

impl PostedAction {
    pub async fn apply(&self, app: &App, who: &SignedIn, id: RequestId) -> Result<Applied, Error> {
        let began = app.now();
        let viewed = Viewed {
            id,
            seen: part_of(self.action, &self.target).zip(self.seen.clone()),
        };
        let text = self.text.as_str();
        let tell = if self.later {
            Tell::Later
        } else {
            Tell::AfterReview
        };
        let accepting = |more_needed| Acceptance { more_needed, tell };
        let person = self.target().ok();
        let conversation = || conversation_named(&self.target).ok_or(Error::NotFound);
        let request = match self.action {
            Action::Accept => {
                app.accept_file(who, viewed, self.target()?, accepting(None))
                    .await
            }
            Action::AcceptMore => {
                app.accept_file(who, viewed, self.target()?, accepting(Some(text)))
                    .await
            }
            Action::Refuse => {
                let refusal = Refusal {
                    reason: text,
                    more_needed: self.more_needed,
                    tell,
                };
                app.refuse_file(who, viewed, self.target()?, refusal).await
            }
            Action::Undo => {
                let Undone {
                    request,
                    client_was_told,
                } = app.undo_verdict(who, viewed, self.target()?).await?;
                let notice = client_was_told.then_some("undone_late");
                return Ok(Applied { request, notice });
            }
            Action::Move => {
                let to = text.parse().map_err(|_| Error::NotFound)?;
                app.move_file(who, viewed, self.target()?, to).await
            }
            Action::AcceptDocument | Action::AcceptDocumentMore | Action::RefusePages => {
                let verdict = self.document_verdict(&app.request(who, id).await?)?;
                app.judge_document(who, id, self.target()?, &verdict).await
            }
            Action::UndoDocument => {
                let since = text.parse().map_err(|_| Error::NotFound)?;
                let Undone {
                    request,
                    client_was_told,
                } = app.undo_document(who, id, self.target()?, since).await?;
                let notice = client_was_told.then_some("undone_late");
                return Ok(Applied { request, notice });
            }
            Action::Arrange => {
                app.arrange_pages(who, id, self.target()?, &self.arrangement()?)
                    .await
            }
            Action::SetAside => app.set_file_aside(who, id, self.target()?).await,
            Action::Withdraw => app.withdraw_own_upload(who, id, self.target()?).await,
            Action::Waive => {
                app.close_item(who, viewed, self.target()?, Closure::Waived)
                    .await
            }
            Action::Elsewhere => {
                app.close_item(who, viewed, self.target()?, Closure::ReceivedElsewhere)
                    .await
            }
            Action::AskAgain => app.ask_again(who, viewed, self.target()?, text).await,
            Action::Reset => app.reset_item(who, viewed, self.target()?).await,
            Action::AddDocument | Action::AddQuestion => {
                app.add_item(who, viewed, &self.item()).await
            }
            Action::EditDocument => {
                app.edit_item(who, viewed, self.target()?, &self.item())
                    .await
            }
            Action::RemoveDocument => app.remove_item(who, viewed, self.target()?).await,
            Action::MoveUp => {
                app.move_item(who, viewed, self.target()?, Direction::Up)
                    .await
            }
            Action::MoveDown => {
                app.move_item(who, viewed, self.target()?, Direction::Down)
                    .await
            }
            Action::Reply => {
                let (item, to) = conversation()?;
                app.reply(who, viewed, item, Some(to), text).await
            }
            Action::NoReply => {
                let (item, whose) = conversation()?;
                app.dismiss_message(who, viewed, item, Some(whose)).await
            }
            Action::AddNote => app.add_note(who, id, text).await,
            Action::DeleteNote => app.delete_note(who, id, self.target()?).await,
            Action::Tell => app.tell_client(who, id).await,
            Action::Reopen => {
                app.reopen(who, id, self.target().ok().as_slice(), text)
                    .await
            }
            Action::Stop => app.stop_reminders(who, id, person).await,
            Action::Resume => app.resume_reminders(who, viewed, person).await,
            Action::Remind => app.remind_now(who, id, person, IfStopped::Refuse).await,
            Action::RemindAnyway => app.remind_now(who, id, person, IfStopped::SendAnyway).await,
            Action::DealtWith => app.mark_dealt_with(who, id, person).await,
            Action::Cadence => {
                let typed = CadenceForm {
                    after_sending: self.text.clone(),
                    before_deadline: self.before_deadline.clone(),
                };
                app.change_cadence(who, viewed, &typed).await
            }
            Action::Write => app.write_to_client(who, id, person, text).await,
            Action::Deadline => app.move_deadline(who, viewed, text).await,
            Action::Address => {
                let reach = if self.only_this_request {
                    AddressScope::OnlyThisRequest
                } else {
                    AddressScope::Client
                };
                app.correct_address(who, viewed, person, text, reach).await
            }
            Action::NewLink => app.replace_link(who, viewed, person).await,
            Action::Assign => {
                let member = text.parse().map_err(|_| Error::NotFound)?;
                app.assign(who, viewed, member).await
            }
            Action::Cancel => app.cancel(who, id).await,
            Action::Resend => {
                app.decide_mail(who, id, self.target()?, MailDecision::Resend)
                    .await
            }
            Action::Dismiss => {
                app.decide_mail(who, id, self.target()?, MailDecision::Leave)
                    .await
            }
            Action::CopyLink | Action::Erase | Action::None => Err(Error::NotFound),
        }?;
        let last = request.mails.last();
        let is_mailing =
            last.is_some_and(|mail| mail.queued_at >= began && mail.state != MailState::Dropped);
        let notice = self.notice(&request, is_mailing);
        Ok(Applied { request, notice })
    }

    fn notice(&self, request: &Request, is_mailing: bool) -> Option<&'static str> {
        let is_question = !self.kind.is_empty();
        Some(match self.action {
            Action::Tell
            | Action::Remind
            | Action::RemindAnyway
            | Action::Write
            | Action::Resend
                if is_mailing =>
            {
                "mailed"
            }
            Action::Tell | Action::Remind | Action::RemindAnyway | Action::Write => "mailed_before",
            Action::Reply if is_mailing => "replied",
            Action::Reply => "replied_on_page",
            Action::NoReply => "dismissed",
            Action::NewLink if is_mailing => "new_link",
            Action::Address if self.moves_client(request) => "client_moved",
            Action::Address if is_mailing => "address_mailed",
            Action::Address => "address_saved",
            Action::DealtWith => "dealt_with",
            Action::Cadence => "cadence_saved",
            Action::Deadline => "deadline_saved",
            Action::AddDocument => "document_added",
            Action::AddQuestion => "question_added",
            Action::EditDocument if is_question => "question_saved",
            Action::EditDocument => "document_saved",
            Action::RemoveDocument if is_question => "question_removed",
            Action::RemoveDocument => "document_removed",
            Action::Arrange => "arranged",
            Action::SetAside => "set_aside",
            Action::AddNote => "noted",
            Action::DeleteNote => "note_deleted",
            _ => return None,
        })
    }

    fn item(&self) -> ItemForm {
        let question = QuestionForm {
            key: String::new(),
            kind: self.kind.clone(),
            choices: self.choices.lines().map(str::to_owned).collect(),
        };
        ItemForm {
            title: self.text.clone(),
            description: self.description.clone(),
            required: !self.optional,
            covers: self.covers.clone(),
            question: (self.action == Action::AddQuestion).then_some(question),
            person: self.person.parse().ok(),
            only_if: condition_named(&self.only_if),
            section: self.section.clone(),
            to_sign: None,
        }
    }

    fn moves_client(&self, request: &Request) -> bool {
        let address = RequestPart::Address(self.target().unwrap_or_default());
        let is_another = self
            .seen
            .as_ref()
            .is_some_and(|seen| *seen != request.version(address));
        is_another && !self.only_this_request
    }

    /// Back to the item that was acted on.
    pub fn anchor(&self, request: &Request) -> String {
        let file = self.target().ok().and_then(|file| request.file(file).ok());
        let item = file.and_then(|file| file.document).or(self.target().ok());
        item.map(|item| format!("#document-{item}"))
            .unwrap_or_default()
    }
}
