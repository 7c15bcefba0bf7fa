//! The buttons and small forms on a request's page.

use std::{borrow::Borrow, str::FromStr};

use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::Error;
use sheaf_domain::{
    ids::{FileId, ItemId, PersonNo, RequestId},
    request::RequestPart,
    violation::Violation,
};
use strum::Display;

use super::{apply::Applied, frame::Frame, request};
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
    SetAside,
    AcceptDocument,
    AcceptDocumentMore,
    RefusePages,
    UndoDocument,
    Arrange,
    Waive,
    Elsewhere,
    AskAgain,
    Reset,
    AddDocument,
    AddQuestion,
    EditDocument,
    RemoveDocument,
    MoveUp,
    MoveDown,
    Reply,
    NoReply,
    AddNote,
    DeleteNote,
    CopyLink,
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
    /// The file, item, mail, note or person that it is about. A conversation is its item, a dot and its person.
    pub target: String,
    /// The version of that part which the page showed.
    pub seen: Option<String>,
    pub text: String,
    /// The files that a verdict on a document is on, with spaces between them.
    pub files: String,
    /// Each as `file.number.turns.fate`, where the fate is `kept`, `left_out` or `refused`.
    pub pages: String,
    pub description: String,
    pub covers: String,
    pub section: String,
    pub only_if: String,
    pub person: String,
    pub kind: String,
    pub choices: String,
    pub before_deadline: String,
    pub optional: bool,
    pub later: bool,
    pub more_needed: bool,
    pub only_this_request: bool,
}

impl PostedAction {
    pub fn target<T: FromStr>(&self) -> Result<T, Error> {
        self.target.parse().map_err(|_| Error::NotFound)
    }
}

pub(super) fn conversation_named(target: &str) -> Option<(ItemId, PersonNo)> {
    let (item, person) = target.split_once('.')?;
    item.parse().ok().zip(person.parse().ok())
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
    let person = target.parse().unwrap_or_default();
    match action {
        RequestAction::Accept
        | RequestAction::AcceptMore
        | RequestAction::Refuse
        | RequestAction::Undo
        | RequestAction::Move => target.parse().ok().map(RequestPart::File),
        RequestAction::AcceptDocument
        | RequestAction::AcceptDocumentMore
        | RequestAction::RefusePages
        | RequestAction::UndoDocument
        | RequestAction::Waive
        | RequestAction::Elsewhere
        | RequestAction::AskAgain
        | RequestAction::Reset
        | RequestAction::EditDocument
        | RequestAction::RemoveDocument => target.parse().ok().map(RequestPart::Item),
        RequestAction::AddDocument
        | RequestAction::AddQuestion
        | RequestAction::MoveUp
        | RequestAction::MoveDown => Some(RequestPart::Items),
        RequestAction::Reply | RequestAction::NoReply => {
            conversation_named(target).map(|(item, person)| RequestPart::Conversation(item, person))
        }
        RequestAction::NewLink => Some(RequestPart::Link(person)),
        RequestAction::Deadline => Some(RequestPart::Deadline),
        RequestAction::Cadence => Some(RequestPart::Cadence),
        RequestAction::Resume => Some(RequestPart::Stop(person)),
        RequestAction::Address => Some(RequestPart::Address(person)),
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
                | RequestAction::AcceptDocumentMore
                | RequestAction::RefusePages
                | RequestAction::Refuse
                | RequestAction::AskAgain
                | RequestAction::EditDocument
        );
        let is_overtaken = self.status == StatusCode::CONFLICT || self.stale.is_some();
        (has_words && is_overtaken && !text.is_empty())
            .then(|| format!("{text}\n{description}").trim().to_owned())
    }

    pub fn file(&self) -> Option<FileId> {
        self.action.target().ok()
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
            "section" => self.action.section.clone(),
            "only_if" => self.action.only_if.clone(),
            "person" => self.action.person.clone(),
            "kind" => self.action.kind.clone(),
            "choices" => self.action.choices.clone(),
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
    // It answers with the page itself, since no address may hold the link.
    if action.action == RequestAction::CopyLink {
        return match web
            .app
            .copy_link(&frame.who, id, action.target().ok())
            .await
        {
            Ok(link) => {
                request::render_with(&web, frame, id, TurnedBack::default(), Some(link)).await
            }
            Err(error) => request::render(&web, frame, id, TurnedBack::of(action, error)?).await,
        };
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
