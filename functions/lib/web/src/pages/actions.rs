//! The buttons and small forms on a request's page.

use std::{borrow::Borrow, str::FromStr};

use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::{
    App, Error,
    auth::SignedIn,
    clients::AddressScope,
    requests::{Acceptance, Refusal, Undone, Viewed},
};
use sheaf_domain::request::MailDecision;
use sheaf_domain::{
    cadence::CadenceForm,
    ids::RequestId,
    request::{Closure, IfStopped, MailState, Request, RequestPart, Tell},
    spec::DocumentForm,
    violation::Violation,
};
use strum::Display;

use super::{frame::Frame, request};
use crate::{
    Web,
    extract::{Form, Path},
    problem::{Answer, Problem},
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default().post("/requests/{id}", act)
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum RequestAction {
    Accept,
    AcceptMore,
    Refuse,
    Undo,
    Move,
    Withdraw,
    Waive,
    Elsewhere,
    AskAgain,
    Reset,
    AddDocument,
    EditDocument,
    RemoveDocument,
    Tell,
    Reopen,
    Stop,
    Resume,
    Remind,
    RemindAnyway,
    DealtWith,
    Cadence,
    Write,
    Deadline,
    Address,
    NewLink,
    Assign,
    Cancel,
    Resend,
    Dismiss,
    Erase,
    /// The page was only fetched, or the form named no action.
    #[default]
    None,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PostedAction {
    pub action: RequestAction,
    /// The file, document or mail that it is about.
    target: String,
    /// The version of that part which the page showed.
    seen: Option<String>,
    text: String,
    description: String,
    covers: String,
    before_deadline: String,
    optional: bool,
    later: bool,
    more_needed: bool,
    only_this_request: bool,
}

/// An action that was turned down, so that its form can open again with what was typed and why.
#[derive(Default)]
pub(super) struct TurnedBack {
    pub status: StatusCode,
    pub message: Option<String>,
    /// The part that was no longer as the page had shown it.
    pub stale: Option<RequestPart>,
    action: PostedAction,
}

/// The part of a request that an action decides on.
pub(super) fn part_of(action: RequestAction, target: &str) -> Option<RequestPart> {
    match action {
        RequestAction::Accept
        | RequestAction::AcceptMore
        | RequestAction::Refuse
        | RequestAction::Undo
        | RequestAction::Move => target.parse().ok().map(RequestPart::File),
        RequestAction::Waive
        | RequestAction::Elsewhere
        | RequestAction::AskAgain
        | RequestAction::Reset
        | RequestAction::EditDocument
        | RequestAction::RemoveDocument => target.parse().ok().map(RequestPart::Document),
        RequestAction::AddDocument => Some(RequestPart::Documents),
        RequestAction::NewLink => Some(RequestPart::Link),
        RequestAction::Deadline => Some(RequestPart::Deadline),
        RequestAction::Cadence => Some(RequestPart::Cadence),
        RequestAction::Resume => Some(RequestPart::Stop),
        RequestAction::Address => Some(RequestPart::Address),
        RequestAction::Assign => Some(RequestPart::Assignee),
        _ => None,
    }
}

impl TurnedBack {
    /// Only for an error that the member can do something about.
    pub fn of(action: PostedAction, error: Error) -> Result<Self, Error> {
        let stale = match error {
            Error::Stale | Error::Violation(Violation::NoSuchPart) => {
                part_of(action.action, &action.target)
            }
            Error::Invalid(_) | Error::Violation(_) => None,
            _ => return Err(error),
        };
        let problem = Problem::from(error);
        Ok(Self {
            status: problem.status(),
            message: Some(problem.in_words()),
            stale,
            action,
        })
    }

    /// Words that would otherwise be lost, since their form may have gone with the state that it was for.
    pub fn unsent_words(&self) -> Option<String> {
        let PostedAction {
            action,
            text,
            description,
            ..
        } = &self.action;
        let has_words = matches!(
            action,
            RequestAction::AcceptMore
                | RequestAction::Refuse
                | RequestAction::AskAgain
                | RequestAction::EditDocument
        );
        let is_overtaken = self.status == StatusCode::CONFLICT || self.stale.is_some();
        (has_words && is_overtaken && !text.is_empty())
            .then(|| format!("{text}\n{description}").trim().to_owned())
    }

    pub fn is(&self, action: impl Borrow<RequestAction>, target: impl ToString) -> bool {
        self.action.action == *action.borrow() && self.action.target == target.to_string()
    }

    pub fn typed_or(
        &self,
        action: impl Borrow<RequestAction>,
        target: impl ToString,
        otherwise: impl ToString,
    ) -> String {
        self.field_or(action, target, "text", otherwise)
    }

    pub fn field_or(
        &self,
        action: impl Borrow<RequestAction>,
        target: impl ToString,
        name: &str,
        otherwise: impl ToString,
    ) -> String {
        match name {
            _ if !self.is(action, target) => otherwise.to_string(),
            "description" => self.action.description.clone(),
            "covers" => self.action.covers.clone(),
            "before_deadline" => self.action.before_deadline.clone(),
            _ => self.action.text.clone(),
        }
    }

    pub fn has_ticked(&self, name: &str) -> bool {
        match name {
            "optional" => self.action.optional,
            "later" => self.action.later,
            "more_needed" => self.action.more_needed,
            _ => self.action.only_this_request,
        }
    }
}

async fn act(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<RequestId>,
    Form(action): Form<PostedAction>,
) -> Answer<Response> {
    if action.action == RequestAction::Erase {
        web.app
            .erase_request(&frame.who, id)
            .await
            .map_err(|error| Problem::or_gone(error, request::ERASED))?;
        return Ok(web.redirect("/requests?done=erased"));
    }
    match action.apply(&web.app, &frame.who, id).await {
        Ok(Applied {
            notice: Some(notice),
            ..
        }) => Ok(web.redirect(format_args!("/requests/{id}?done={notice}"))),
        Ok(Applied { request, .. }) => {
            Ok(web.redirect(format_args!("/requests/{id}{}", action.anchor(&request))))
        }
        Err(error) => request::render(&web, frame, id, TurnedBack::of(action, error)?).await,
    }
}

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
        let request = match self.action {
            RequestAction::Accept => {
                app.accept_file(
                    who,
                    viewed,
                    self.target()?,
                    Acceptance {
                        more_needed: None,
                        tell,
                    },
                )
                .await
            }
            RequestAction::AcceptMore => {
                app.accept_file(
                    who,
                    viewed,
                    self.target()?,
                    Acceptance {
                        more_needed: Some(text),
                        tell,
                    },
                )
                .await
            }
            RequestAction::Refuse => {
                let refusal = Refusal {
                    reason: text,
                    more_needed: self.more_needed,
                    tell,
                };
                app.refuse_file(who, viewed, self.target()?, refusal).await
            }
            RequestAction::Undo => {
                let Undone {
                    request,
                    client_was_told,
                } = app.undo_verdict(who, viewed, self.target()?).await?;
                return Ok(Applied {
                    request,
                    notice: client_was_told.then_some("undone_late"),
                });
            }
            RequestAction::Move => {
                app.move_file(
                    who,
                    viewed,
                    self.target()?,
                    text.parse().map_err(|_| Error::NotFound)?,
                )
                .await
            }
            RequestAction::Withdraw => app.withdraw_own_upload(who, id, self.target()?).await,
            RequestAction::Waive => {
                app.close_document(who, viewed, self.target()?, Closure::Waived)
                    .await
            }
            RequestAction::Elsewhere => {
                app.close_document(who, viewed, self.target()?, Closure::ReceivedElsewhere)
                    .await
            }
            RequestAction::AskAgain => app.ask_again(who, viewed, self.target()?, text).await,
            RequestAction::Reset => app.reset_document(who, viewed, self.target()?).await,
            RequestAction::AddDocument => app.add_document(who, viewed, &self.document()).await,
            RequestAction::EditDocument => {
                app.edit_document(who, viewed, self.target()?, &self.document())
                    .await
            }
            RequestAction::RemoveDocument => app.remove_document(who, viewed, self.target()?).await,
            RequestAction::Tell => app.tell_client(who, id).await,
            RequestAction::Reopen => {
                app.reopen(who, id, self.target().ok().as_slice(), text)
                    .await
            }
            RequestAction::Stop => app.stop_reminders(who, id).await,
            RequestAction::Resume => app.resume_reminders(who, viewed).await,
            RequestAction::Remind => app.remind_now(who, id, IfStopped::Refuse).await,
            RequestAction::RemindAnyway => app.remind_now(who, id, IfStopped::SendAnyway).await,
            RequestAction::DealtWith => app.mark_dealt_with(who, id).await,
            RequestAction::Cadence => {
                let typed = CadenceForm {
                    after_sending: self.text.clone(),
                    before_deadline: self.before_deadline.clone(),
                };
                app.change_cadence(who, viewed, &typed).await
            }
            RequestAction::Write => app.write_to_client(who, id, text).await,
            RequestAction::Deadline => app.move_deadline(who, viewed, text).await,
            RequestAction::Address => {
                let reach = if self.only_this_request {
                    AddressScope::OnlyThisRequest
                } else {
                    AddressScope::Client
                };
                app.correct_address(who, viewed, text, reach).await
            }
            RequestAction::NewLink => app.replace_link(who, viewed).await,
            RequestAction::Assign => {
                app.assign(who, viewed, text.parse().map_err(|_| Error::NotFound)?)
                    .await
            }
            RequestAction::Cancel => app.cancel(who, id).await,
            RequestAction::Resend => {
                app.decide_mail(who, id, self.target()?, MailDecision::Resend)
                    .await
            }
            RequestAction::Dismiss => {
                app.decide_mail(who, id, self.target()?, MailDecision::Leave)
                    .await
            }
            RequestAction::Erase | RequestAction::None => Err(Error::NotFound),
        }?;
        let is_mailing = request
            .mails
            .last()
            .is_some_and(|mail| mail.queued_at >= began && mail.state != MailState::Dropped);
        let notice = match (self.action, is_mailing) {
            (
                RequestAction::Tell
                | RequestAction::Remind
                | RequestAction::RemindAnyway
                | RequestAction::Write
                | RequestAction::Resend,
                true,
            ) => Some("mailed"),
            (
                RequestAction::Tell
                | RequestAction::Remind
                | RequestAction::RemindAnyway
                | RequestAction::Write,
                false,
            ) => Some("mailed_before"),
            (RequestAction::NewLink, true) => Some("new_link"),
            (RequestAction::Address, _) if self.moves_client(&request) => Some("client_moved"),
            (RequestAction::Address, true) => Some("address_mailed"),
            (RequestAction::Address, false) => Some("address_saved"),
            (RequestAction::DealtWith, _) => Some("dealt_with"),
            (RequestAction::Cadence, _) => Some("cadence_saved"),
            (RequestAction::Deadline, _) => Some("deadline_saved"),
            (RequestAction::AddDocument, _) => Some("document_added"),
            (RequestAction::EditDocument, _) => Some("document_saved"),
            (RequestAction::RemoveDocument, _) => Some("document_removed"),
            _ => None,
        };
        Ok(Applied { request, notice })
    }

    fn document(&self) -> DocumentForm {
        DocumentForm {
            title: self.text.clone(),
            description: self.description.clone(),
            required: !self.optional,
            covers: self.covers.clone(),
        }
    }

    fn moves_client(&self, request: &Request) -> bool {
        let is_another = self
            .seen
            .as_ref()
            .is_some_and(|seen| *seen != request.version(RequestPart::Address));
        is_another && !self.only_this_request
    }

    /// Back to the document that was acted on.
    fn anchor(&self, request: &Request) -> String {
        let of_file = self
            .target()
            .ok()
            .and_then(|file| request.file(file).ok())
            .map(|file| file.document);
        of_file
            .or(self.target().ok())
            .map(|document| format!("#document-{document}"))
            .unwrap_or_default()
    }

    pub fn target<T: FromStr>(&self) -> Result<T, Error> {
        self.target.parse().map_err(|_| Error::NotFound)
    }
}
