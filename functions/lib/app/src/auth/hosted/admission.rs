//! Where someone whom the provider vouches for belongs: their workspace, the one that invited them, or a new one.

use futures::future::try_join_all;
use jiff::tz::TimeZone;
use sheaf_domain::{
    email::Address,
    event::{Actor, Event},
    invalid::Invalid,
    workspace::{Member, Role, Settings, Workspace},
};

use super::{
    super::{
        accounts::{Login, login},
        deny,
        invitations::{Invitation, invitation},
        session::{Entry, SessionToken},
    },
    Arrival,
};
use crate::{
    App, Error, Result,
    auth::tables,
    ports::{Identity, Range},
    store::{Change, Scope, Slot},
};

const WELCOME: &str = "/settings?done=welcome";

/// What Sheaf holds on someone who has just signed in.
struct Visitor<'a> {
    identity: &'a Identity,
    /// Found by their subject. It outlives a membership.
    known: Slot<Login>,
    /// Found by their address.
    login: Slot<Login>,
    membership: Option<(Scope, Slot<Member>)>,
}

pub(super) async fn admit(app: &App, identity: &Identity, next: &str) -> Result<Arrival> {
    let visitor = visitor(app, identity).await?;
    let invitation = match next.strip_prefix("/join/") {
        Some(token) => Some(invitation(app, token).await?),
        None => None,
    };
    match (invitation, &visitor.membership) {
        (Some((inviting, invitation)), Some((own, member)))
            if inviting == *own || invitation.value.is_none() =>
        {
            readmit(app, identity, *own, member.found()?, "/").await
        }
        (Some((inviting, invitation)), _) => {
            admit_invited(app, &visitor, inviting, &invitation).await
        }
        (None, Some((own, member))) => readmit(app, identity, *own, member.found()?, next).await,
        (None, None) => admit_as_founder(app, &visitor).await,
    }
}

async fn visitor<'a>(app: &App, identity: &'a Identity) -> Result<Visitor<'a>> {
    let key = tables::identity(&app.secret.keyed_hash("identity", &identity.subject));
    let (known, login): (Slot<Login>, _) =
        futures::try_join!(app.records.get(key), login(app, &identity.email))?;
    let mut membership = None;
    if let Some(Login {
        workspace, member, ..
    }) = known.value
    {
        let member: Slot<Member> = app.records.get(Scope(workspace).member(member)).await?;
        membership = member.value.is_some().then_some((Scope(workspace), member));
    }
    Ok(Visitor {
        identity,
        known,
        login,
        membership,
    })
}

async fn readmit(
    app: &App,
    identity: &Identity,
    scope: Scope,
    member: &Member,
    next: &str,
) -> Result<Arrival> {
    let mut change = app.records.change();
    let session = change.begin_session_by(scope, member.id, vouched_for(identity.subject.clone()));
    change.commit().await.map(|()| Arrival {
        session,
        next: next.to_owned(),
    })
}

async fn admit_invited(
    app: &App,
    visitor: &Visitor<'_>,
    scope: Scope,
    slot: &Slot<Invitation>,
) -> Result<Arrival> {
    ensure_own_address(app, visitor).await?;
    let invitation = slot
        .value
        .as_ref()
        .filter(|open| open.email == visitor.identity.email);
    let role = invitation.ok_or(Error::NotSignedIn)?.role;
    let mut change = match &visitor.membership {
        Some((own, member)) => leave_unused(app, *own, member, &visitor.login).await?,
        None => app.records.change(),
    };
    change.remove(slot);
    let session = change.add_visitor(visitor, scope, role);
    change.commit().await.map(|()| Arrival {
        session,
        next: "/".to_owned(),
    })
}

/// Any firm can invite any address, so an invitation is put before them, and not accepted for them.
async fn admit_as_founder(app: &App, visitor: &Visitor<'_>) -> Result<Arrival> {
    ensure_own_address(app, visitor).await?;
    // Someone who was removed comes back only by invitation.
    if visitor.known.value.is_some() {
        return Err(Error::NotSignedIn);
    }
    let email = &visitor.identity.email;
    let next = path_to_invitation_of(app, email)
        .await?
        .unwrap_or_else(|| WELCOME.to_owned());
    let mut change = app.records.change();
    let scope = change.found_workspace(Settings::starting(email.to_string(), TimeZone::UTC));
    let session = change.add_visitor(visitor, scope, Role::Owner);
    change.commit().await.map(|()| Arrival { session, next })
}

/// An address can pass to someone else, so it alone never opens a workspace.
async fn ensure_own_address(app: &App, visitor: &Visitor<'_>) -> Result<()> {
    let own = visitor.known.value.as_ref().map(|known| known.member);
    match &visitor.login.value {
        Some(taken) if Some(taken.member) != own => {
            deny(
                app,
                Scope(taken.workspace),
                Actor::Anonymous,
                "unknown-identity",
                "sign in",
            )
            .await?;
            Err(Error::NotSignedIn)
        }
        _ => Ok(()),
    }
}

async fn path_to_invitation_of(app: &App, email: &Address) -> Result<Option<String>> {
    let sent = tables::invitations_to(&app.secret.keyed_hash("invited", email.as_str()));
    for (workspace, id) in app.records.all(sent).await? {
        if app
            .open_invitation(Scope(workspace), id)
            .await?
            .value
            .is_some()
        {
            return Ok(Some(app.invitation_path(Scope(workspace), id)));
        }
    }
    Ok(None)
}

/// Begins a change in which they give up their workspace. Nobody could open it again, so it must hold nothing.
async fn leave_unused<'a>(
    app: &'a App,
    scope: Scope,
    member: &Slot<Member>,
    new_login: &Slot<Login>,
) -> Result<Change<'a>> {
    let Member { id, email, .. } = member.found()?;
    let (workspace, login): (Slot<Workspace>, _) =
        futures::try_join!(app.records.get(scope.workspace()), login(app, email))?;
    if let Some(remedy) = keeps_them_in(app, scope).await? {
        let firm = &workspace.found()?.settings.name;
        let words = format!(
            "You already belong to {firm}, and can be in only one workspace. {remedy}, then open the invitation again."
        );
        return Err(Invalid::field("email", words).into());
    }
    let mut change = app.records.change();
    // Its name may be their address, and nobody is left to change it.
    let settings = Settings::starting("Closed workspace".to_owned(), TimeZone::UTC);
    change.write(
        &workspace,
        &Workspace {
            settings,
            ..workspace.found()?.clone()
        },
    );
    change.remove(member);
    change.delete(scope.devices(*id));
    change.delete_keyring(scope, *id);
    if login.key != new_login.key {
        change.remove(&login);
    }
    change.audit(
        scope,
        Actor::Member(*id),
        None,
        vec![Event::MemberRemoved { member_id: *id }],
    );
    Ok(change)
}

/// What they must do before they can leave, if anything.
async fn keeps_them_in(app: &App, scope: Scope) -> Result<Option<&'static str>> {
    let work: [Range; 4] = [
        scope.clients_by_name().into(),
        scope.drafts().into(),
        scope.templates().into(),
        scope.open_approvals().into(),
    ];
    let (members, invitations, keys, are_empty) = futures::try_join!(
        app.records.all(scope.members()),
        app.records.all(scope.invitations()),
        app.records.all(scope.keys()),
        try_join_all(work.map(|range| app.records.is_empty(range))),
    )?;
    Ok(if members.len() > 1 {
        Some("Have another of its owners remove you")
    } else if invitations
        .iter()
        .any(|invitation| app.now() < invitation.expires_at)
    {
        Some("Withdraw the invitations to it")
    } else if keys.iter().any(|key| key.is_live(app.now())) {
        Some("Revoke its keys")
    } else if are_empty.contains(&false) {
        Some("Erase its clients, drafts and templates")
    } else {
        None
    })
}

fn vouched_for(subject: String) -> Entry {
    Entry {
        subject: Some(subject),
        ..Entry::default()
    }
}

impl Change<'_> {
    /// So that a first sign-in at the plain address finds it.
    pub(crate) fn list_invitation(&mut self, scope: Scope, invitation: &Invitation) {
        let address = self
            .records
            .secret
            .keyed_hash("invited", invitation.email.as_str());
        self.put_until(
            tables::invitation_to(&address, scope.0),
            &(scope.0, invitation.id),
            invitation.expires_at,
        );
    }

    fn add_visitor(&mut self, visitor: &Visitor<'_>, scope: Scope, role: Role) -> SessionToken {
        let Identity { subject, email } = visitor.identity.clone();
        let member = self.add_member(scope, &visitor.login, email, None, role, None);
        self.write(
            &visitor.known,
            &Login {
                workspace: scope.0,
                member: member.id,
                password_hash: None,
            },
        );
        self.begin_session_by(scope, member.id, vouched_for(subject))
    }
}
