//! Inviting someone to a workspace, and their joining it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    email::Address,
    event::Event,
    ids::{InvitationId, MemberId, WorkspaceId},
    invalid::{InField, Invalid},
    passkey::Deed,
    text,
    workspace::{Member, Role},
};

use super::{
    Intent, SignedIn,
    accounts::{free_login, login},
    password,
    session::SessionToken,
    throttle::Limit,
};
use crate::{
    App, Error, IdempotencyKey, Result,
    jobs::Job,
    ports::Passwords,
    store::{Scope, Slot},
};

const PURPOSE: &str = "invitation";
const LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);
const INVITATIONS: Limit = Limit {
    name: "invitations",
    attempts: 50,
    window: SignedDuration::from_hours(24),
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invitation {
    pub id: InvitationId,
    pub email: Address,
    pub role: Role,
    pub inviter: String,
    pub expires_at: Timestamp,
    /// Release 0.1.0 did not record it.
    #[serde(default)]
    inviter_id: Option<MemberId>,
}

impl Invitation {
    /// It rests on its sender's say, so an owner who is leaving cannot keep a way back in.
    fn is_open(&self, members: &[Member], now: Timestamp) -> bool {
        let is_owner = |id| {
            members
                .iter()
                .any(|member| member.id == id && member.role == Role::Owner)
        };
        let has_joined = members.iter().any(|member| member.email == self.email);
        now < self.expires_at && !has_joined && self.inviter_id.is_none_or(is_owner)
    }
}

impl App {
    /// Inviting again mails the same link, with this role and a new week.
    /// It says nothing of whether the address is a member's elsewhere.
    pub async fn invite(
        &self,
        who: &SignedIn,
        email: &str,
        role: Role,
        key: &IdempotencyKey,
    ) -> Result<InvitationId> {
        self.require_owner(who, "invite a member").await?;
        let email: Address = email.parse().in_field("email")?;
        let scope = who.scope();
        self.records
            .retrying(|| async {
                let (once, login, allowance, earlier, members) = futures::try_join!(
                    self.records.once(scope, who.actor, key, (&email, role)),
                    login(self, &email),
                    self.window(INVITATIONS, scope.0),
                    invitations_to(self, scope, &email),
                    self.members(who),
                )?;
                if let Some(id) = once.created_before() {
                    return Ok(id);
                }
                if login
                    .value
                    .as_ref()
                    .is_some_and(|login| login.workspace == scope.0)
                {
                    return Err(Invalid::field("email", "They are already a member.").into());
                }
                let open = earlier
                    .iter()
                    .find(|earlier| earlier.is_open(&members, self.now()));
                let id = open.map_or_else(|| self.records.new_id(), |open| open.id);
                let slot: Slot<Invitation> = self.records.get(scope.invitation(id)).await?;
                if open.is_some() && slot.value.is_none() {
                    return Err(Error::Conflict);
                }
                let words = format!("Invite {email} as {}", role.in_words());
                self.confirm(who, Intent::new(Deed::Invite, words, &(&email, role)))
                    .await?;
                let mut change = self.records.change();
                for other in earlier.iter().filter(|earlier| earlier.id != id) {
                    change.delete(scope.invitation(other.id));
                }
                let invitation = Invitation {
                    id,
                    email: email.clone(),
                    role,
                    inviter: who.member.display_name().to_owned(),
                    expires_at: change.now + LIFE,
                    inviter_id: Some(who.member.id),
                };
                change.spend(INVITATIONS, &allowance)?;
                // Removing a member ends their invitations, so none may be made while they are one.
                change.rely_on(&login);
                change.remember(&once, id.0);
                change.write_until(&slot, &invitation, invitation.expires_at);
                change.list_invitation(scope, &invitation);
                change.enqueue(scope, Job::MailInvitation { invitation: id }, change.now);
                change.audit(
                    scope,
                    who.actor,
                    None,
                    vec![Event::MemberInvited { invitation_id: id }],
                );
                change.commit().await.map(|()| id)
            })
            .await
    }

    /// Each with its link, if [`App::invitation_link`] would give it without asking for a passkey.
    pub async fn invitations(&self, who: &SignedIn) -> Result<Vec<(Invitation, Option<String>)>> {
        let (all, members) = futures::try_join!(
            self.records.all(who.scope().invitations()),
            self.members(who)
        )?;
        let open = all
            .into_iter()
            .filter(|invitation| invitation.is_open(&members, self.now()));
        let shows_links =
            who.is_owner() && !self.delivers_mail() && !self.must_confirm(who).await?;
        let link = |id| shows_links.then(|| self.url.to(self.invitation_path(who.scope(), id)));
        Ok(open
            .map(|invitation| (invitation.clone(), link(invitation.id)))
            .collect())
    }

    /// For an owner to pass on, if mail is not being delivered. Whoever reads it can join.
    pub async fn invitation_link(&self, who: &SignedIn, id: InvitationId) -> Result<String> {
        self.require_owner(who, "invite a member").await?;
        if self.delivers_mail() {
            return Err(Error::NotFound);
        }
        let slot = self.open_invitation(who.scope(), id).await?;
        let Invitation { email, role, .. } = slot.found()?;
        let words = format!(
            "Show the link that lets {email} join as {}",
            role.in_words()
        );
        self.confirm(who, Intent::new(Deed::Invite, words, role).about(id.0))
            .await?;
        Ok(self.url.to(self.invitation_path(who.scope(), id)))
    }

    pub async fn withdraw_invitation(&self, who: &SignedIn, id: InvitationId) -> Result<()> {
        self.require_owner(who, "withdraw an invitation").await?;
        self.records.fetch(who.scope().invitation(id)).await?;
        let mut change = self.records.change();
        change.delete(who.scope().invitation(id));
        change.audit(
            who.scope(),
            who.actor,
            None,
            vec![Event::InvitationWithdrawn { invitation_id: id }],
        );
        change.commit().await
    }

    /// The firm's name, and the address that was invited.
    pub async fn view_invitation(&self, token: &str) -> Result<(String, Address)> {
        let (scope, slot) = invitation(self, token).await?;
        Ok((
            self.records.fetch(scope.workspace()).await?.settings.name,
            slot.found()?.email.clone(),
        ))
    }

    pub async fn join(
        &self,
        token: &str,
        passwords: &dyn Passwords,
        name: &str,
        password: &str,
    ) -> Result<SessionToken> {
        let (scope, slot) = invitation(self, token).await?;
        let Invitation { email, role, .. } = slot.found()?.clone();
        let name = text::line(name, text::MAX_NAME).in_field("name")?;
        password::acceptable(password).in_field("password")?;
        let login = free_login(self, &email).await?;
        let hash = passwords.hash(password).await?;
        let mut change = self.records.change();
        change.remove(&slot);
        let member = change.add_member(scope, &login, email, name, role, Some(hash));
        let session = change.begin_session(scope, member.id);
        change.commit().await.map(|()| session)
    }

    pub(crate) fn invitation_path(&self, scope: Scope, id: InvitationId) -> String {
        format!("/join/{}", self.secret.seal_value(PURPOSE, &(scope.0, id)))
    }

    /// One that no longer lets anyone in reads as absent.
    pub(crate) async fn open_invitation(
        &self,
        scope: Scope,
        id: InvitationId,
    ) -> Result<Slot<Invitation>> {
        let (mut slot, members) = futures::try_join!(
            self.records.get(scope.invitation(id)),
            self.records.all(scope.members())
        )?;
        slot.value
            .take_if(|invitation| !invitation.is_open(&members, self.now()));
        Ok(slot)
    }
}

pub(super) async fn invitation(app: &App, token: &str) -> Result<(Scope, Slot<Invitation>)> {
    let (workspace, id): (WorkspaceId, _) = app
        .secret
        .open_value(PURPOSE, token)
        .ok_or(Error::NotFound)?;
    Ok((
        Scope(workspace),
        app.open_invitation(Scope(workspace), id).await?,
    ))
}

pub(crate) async fn invitations_to(
    app: &App,
    scope: Scope,
    email: &Address,
) -> Result<Vec<Invitation>> {
    let mut invitations: Vec<Invitation> = app.records.all(scope.invitations()).await?;
    invitations.retain(|invitation| invitation.email == *email);
    Ok(invitations)
}
