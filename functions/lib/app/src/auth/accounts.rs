//! Creating workspaces and members: through the first start's link, or at the command line.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    email::Address,
    event::{Actor, Event},
    hours,
    ids::{MemberId, WorkspaceId},
    invalid::{InField, Invalid},
    text,
    workspace::{self, Member, Role, Settings, Workspace},
};

use super::{password, session::SessionToken, tables};
use crate::{
    App, Error, Result,
    ports::Passwords,
    store::{Change, Scope, Slot, directory},
};

/// Leads from an address to the one member who has it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Login {
    pub workspace: WorkspaceId,
    pub member: MemberId,
    pub password_hash: Option<String>,
}

/// The first owner's details, as typed.
pub struct NewOwner<'a> {
    pub firm: &'a str,
    pub name: &'a str,
    pub email: &'a str,
    pub password: &'a str,
    pub time_zone: &'a str,
}

impl App {
    /// While there is no workspace: a link that creates the owner. It ends any earlier such link.
    pub async fn setup_link(&self) -> Result<Option<String>> {
        if !self.records.is_empty(directory()).await? {
            return Ok(None);
        }
        let token = self.records.random_token();
        let mut change = self.records.change();
        change.put(tables::setup(), &self.secret.keyed_hash("setup", &token));
        change.commit().await?;
        Ok(Some(self.url.to(format_args!("/setup/{token}"))))
    }

    pub async fn check_setup_link(&self, token: &str) -> Result<()> {
        setup_slot(self, token).await.map(drop)
    }

    pub async fn set_up(
        &self,
        token: &str,
        passwords: &dyn Passwords,
        owner: &NewOwner<'_>,
    ) -> Result<SessionToken> {
        let setup = setup_slot(self, token).await?;
        let mut invalid = Invalid::default();
        let firm = invalid.take("firm", workspace::firm_name(owner.firm));
        let name = invalid.take("name", text::line(owner.name, text::MAX_NAME));
        let email = invalid.take("email", owner.email.parse::<Address>());
        let password = invalid.take("password", password::acceptable(owner.password));
        let zone = invalid.take("time_zone", hours::parse_zone(owner.time_zone));
        let (Some(firm), Some(name), Some(email), Some(()), Some(zone)) =
            (firm, name, email, password, zone)
        else {
            return Err(invalid.into());
        };
        let login = free_login(self, &email).await?;
        let hash = passwords.hash(owner.password).await?;

        let mut change = self.records.change();
        change.remove(&setup);
        let scope = change.found_workspace(Settings::starting(firm, zone));
        let member = change.add_member(scope, &login, email, name, Role::Owner, Some(hash));
        let session = change.begin_session(scope, member.id);
        change.commit().await.map(|()| session)
    }

    /// The operator's way in. A name that no workspace has creates one, with this member as its owner.
    pub async fn add_user(
        &self,
        passwords: &dyn Passwords,
        firm: &str,
        email: &str,
        password: &str,
        zone: TimeZone,
    ) -> Result<Member> {
        let firm = workspace::firm_name(firm).in_field("workspace")?;
        let email: Address = email.parse().in_field("email")?;
        password::acceptable(password).in_field("password")?;
        let login = free_login(self, &email).await?;
        let hash = passwords.hash(password).await?;
        let existing = workspace_named(self, &firm).await?;

        let mut change = self.records.change();
        change.delete(tables::setup());
        let (scope, role) = match existing {
            Some(scope) => (scope, Role::Member),
            None => (
                change.found_workspace(Settings::starting(firm, zone)),
                Role::Owner,
            ),
        };
        let member = change.add_member(scope, &login, email, None, role, Some(hash));
        change.commit().await.map(|()| member)
    }
}

pub(crate) async fn login(app: &App, email: &Address) -> Result<Slot<Login>> {
    app.records
        .get(tables::login(
            &app.secret.keyed_hash("login", email.as_str()),
        ))
        .await
}

pub(super) async fn free_login(app: &App, email: &Address) -> Result<Slot<Login>> {
    let slot = login(app, email).await?;
    if slot.value.is_some() {
        Err(Invalid::field("email", "A member already has this address.").into())
    } else {
        Ok(slot)
    }
}

async fn setup_slot(app: &App, token: &str) -> Result<Slot<String>> {
    let slot: Slot<String> = app.records.get(tables::setup()).await?;
    if slot.value == Some(app.secret.keyed_hash("setup", token)) {
        Ok(slot)
    } else {
        Err(Error::NotFound)
    }
}

async fn workspace_named(app: &App, name: &str) -> Result<Option<Scope>> {
    for id in app.records.all(directory()).await? {
        let workspace: Workspace = app.records.fetch(Scope(id).workspace()).await?;
        if workspace.settings.name.to_lowercase() == name.to_lowercase() {
            return Ok(Some(Scope(id)));
        }
    }
    Ok(None)
}

impl Change<'_> {
    pub(super) fn found_workspace(&mut self, settings: Settings) -> Scope {
        let scope = Scope(self.records.new_id());
        self.put(
            scope.workspace(),
            &Workspace {
                id: scope.0,
                settings,
                created_at: self.now,
                requires_passkeys: false,
            },
        );
        self.put(Scope(scope.0).directory_entry(), &scope.0);
        self.audit(scope, Actor::System, None, vec![Event::WorkspaceCreated]);
        scope
    }

    pub(super) fn add_member(
        &mut self,
        scope: Scope,
        login: &Slot<Login>,
        email: Address,
        name: Option<String>,
        role: Role,
        password_hash: Option<String>,
    ) -> Member {
        let member = Member {
            id: self.records.new_id(),
            email,
            name,
            role,
            sessions_from: self.now,
        };
        self.write(
            login,
            &Login {
                workspace: scope.0,
                member: member.id,
                password_hash,
            },
        );
        self.put(scope.member(member.id), &member);
        self.audit(
            scope,
            Actor::System,
            None,
            vec![Event::MemberAdded {
                member_id: member.id,
            }],
        );
        member
    }
}
