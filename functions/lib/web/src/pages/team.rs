//! The workspace's members and open invitations.

use askama::Template;
use axum::{extract::State, response::Response};
use serde::Deserialize;
use sheaf_app::{Error, IdempotencyKey, auth::Invitation};
use sheaf_domain::{
    invalid::Invalid,
    workspace::{Member as Colleague, Role},
};
use uuid::Uuid;

use super::frame::Frame;
use crate::{
    Web,
    extract::Form,
    html::{form_status, page},
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/settings/team", async |State(web), frame| {
            team(&web, frame, Change::default(), Invalid::default()).await
        })
        .post("/settings/team", change_team)
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TeamAction {
    Invite,
    ShowLink,
    Withdraw,
    Role,
    SignOut,
    Remove,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change {
    action: Option<TeamAction>,
    id: Uuid,
    email: String,
    as_owner: bool,
    /// Names the page that it was sent from, so that sending it twice mails once.
    once: Option<String>,
}

#[derive(Template)]
#[template(path = "dashboard/team.html")]
struct Team {
    frame: Frame,
    members: Vec<Colleague>,
    invitations: Vec<(Invitation, Option<String>)>,
    typed: Change,
    invalid: Invalid,
}

async fn team(web: &Web, frame: Frame, typed: Change, invalid: Invalid) -> Answer<Response> {
    let (members, mut invitations) =
        futures::try_join!(web.app.members(&frame.who), web.app.invitations(&frame.who))?;
    if let Some(TeamAction::ShowLink) = typed.action
        && let Some((asked, link)) = invitations.iter_mut().find(|(it, _)| it.id.0 == typed.id)
    {
        *link = Some(web.app.invitation_link(&frame.who, asked.id).await?);
    }
    Ok(page(
        form_status(&invalid),
        &Team {
            frame,
            members,
            invitations,
            typed,
            invalid,
        },
    ))
}

async fn change_team(
    State(web): State<Web>,
    frame: Frame,
    Form(given): Form<Change>,
) -> Answer<Response> {
    let app = &web.app;
    let who = &frame.who;
    let role = if given.as_owner {
        Role::Owner
    } else {
        Role::Member
    };
    let key = IdempotencyKey(
        given
            .once
            .as_ref()
            .map(|once| format!("{once} {} {role:?}", given.email)),
    );
    let invited = if app.delivers_mail() {
        "invited"
    } else {
        "invited_by_link"
    };
    let (changed, done) = match given.action {
        Some(TeamAction::Invite) => (
            app.invite(who, &given.email, role, &key).await.map(drop),
            invited,
        ),
        Some(TeamAction::ShowLink) => {
            let asked = Change {
                action: given.action,
                id: given.id,
                ..Change::default()
            };
            return team(&web, frame, asked, Invalid::default()).await;
        }
        Some(TeamAction::Withdraw) => (
            app.withdraw_invitation(who, given.id.into()).await,
            "uninvited",
        ),
        Some(TeamAction::Role) => (app.set_role(who, given.id.into(), Some(role)).await, "role"),
        Some(TeamAction::SignOut) => (
            app.end_all_sessions(who, given.id.into()).await,
            "signed_out",
        ),
        Some(TeamAction::Remove) => (
            app.set_role(who, given.id.into(), None).await,
            "member_removed",
        ),
        None => return Err(Error::NotFound.into()),
    };
    match changed {
        Ok(()) => Ok(web.redirect(format_args!("/settings/team?done={done}"))),
        // It is a second press, or a colleague was first.
        Err(Error::NotFound)
            if matches!(
                given.action,
                Some(TeamAction::Withdraw) | Some(TeamAction::Remove)
            ) =>
        {
            Ok(web.redirect("/settings/team"))
        }
        Err(Error::Invalid(invalid)) => team(&web, frame, given, invalid).await,
        Err(error) => Err(error.into()),
    }
}
