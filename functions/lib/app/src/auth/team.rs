//! A workspace's people: inviting them, their roles, and removing them.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    email::Address,
    event::{Actor, Event},
    ids::{InvitationId, MemberId, RequestId, WorkspaceId},
    invalid::{InField, Invalid},
    key::ApiKey,
    text,
    violation::Violation,
    workspace::{Member, Role, Workspace},
};

use super::{
    SignedIn,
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

    /// Each with its link, for an owner to pass on, if mail is not being delivered.
    pub async fn invitations(&self, who: &SignedIn) -> Result<Vec<(Invitation, Option<String>)>> {
        let (all, members) = futures::try_join!(
            self.records.all::<Invitation>(who.scope().invitations()),
            self.members(who)
        )?;
        let open = all
            .into_iter()
            .filter(|invitation| invitation.is_open(&members, self.now()));
        let link = |id| {
            (who.is_owner() && !self.delivers_mail())
                .then(|| self.url.to(self.invitation_path(who.scope(), id)))
        };
        Ok(open
            .map(|invitation| (invitation.clone(), link(invitation.id)))
            .collect())
    }

    pub async fn withdraw_invitation(&self, who: &SignedIn, id: InvitationId) -> Result<()> {
        self.require_owner(who, "withdraw an invitation").await?;
        self.records
            .fetch::<Invitation>(who.scope().invitation(id))
            .await?;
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
            self.records
                .fetch::<Workspace>(scope.workspace())
                .await?
                .settings
                .name,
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

    /// `None` removes them. Their sessions, keys and invitations stop at once, and their work passes to whoever did this.
    pub async fn set_role(&self, who: &SignedIn, id: MemberId, role: Option<Role>) -> Result<()> {
        self.require_owner(who, "change a member").await?;
        if id == who.member.id {
            return Err(Violation::NotYourself.into());
        }
        let scope = who.scope();
        self.records
            .retrying(|| async {
                let (own, other): (Slot<Member>, Slot<Member>) = futures::try_join!(
                    self.records.get(scope.member(who.member.id)),
                    self.records.get(scope.member(id))
                )?;
                // Two owners who remove each other at once must not both succeed.
                own.value
                    .as_ref()
                    .filter(|own| own.role == Role::Owner)
                    .ok_or(Error::OwnersOnly)?;
                let email = &other.found()?.email;
                let (login, invitations) =
                    futures::try_join!(login(self, email), invitations_to(self, scope, email))?;
                let mut change = self.records.change();
                change.rely_on(&own);
                match role {
                    Some(role) => change.write(
                        &other,
                        &Member {
                            role,
                            ..other.found()?.clone()
                        },
                    ),
                    None => {
                        change.remove(&other);
                        change.remove(&login);
                        change.delete(scope.devices(id));
                        for leftover in &invitations {
                            change.delete(scope.invitation(leftover.id));
                        }
                        change.enqueue(
                            scope,
                            Job::HandOver {
                                from: id,
                                to: who.member.id,
                            },
                            change.now,
                        );
                    }
                }
                let event = role.map_or(Event::MemberRemoved { member_id: id }, |role| {
                    Event::RoleChanged {
                        member_id: id,
                        role,
                    }
                });
                change.audit(scope, who.actor, None, vec![event]);
                change.commit().await
            })
            .await
    }

    /// Does a page of a removed member's requests, and says whether any are left.
    pub(crate) async fn hand_over(
        &self,
        scope: Scope,
        from: MemberId,
        to: MemberId,
    ) -> Result<bool> {
        let (workspace, keys, heir): (Workspace, Vec<ApiKey>, _) = futures::try_join!(
            self.records.fetch(scope.workspace()),
            self.records.all(scope.keys()),
            self.member_or_an_owner(scope, to)
        )?;
        for key in keys
            .iter()
            .filter(|key| key.member == from && key.revoked_at.is_none())
        {
            self.end_key(&workspace, Actor::System, key.id).await?;
        }
        self.hand_over_recurrences(scope, from, heir.id).await?;
        let page = self
            .records
            .page::<RequestId>(scope.assigned(from).page(None, 100)?)
            .await?;
        for &id in &page.items {
            match self.pass_on(scope, id, from, heir.id).await {
                // It has been erased since the page was read.
                Ok(()) | Err(Error::NotFound) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(page.next_cursor.is_some())
    }

    /// Gives a removed member's request to `to` or, if they have left too, to an owner.
    pub(crate) async fn pass_on(
        &self,
        scope: Scope,
        id: RequestId,
        from: MemberId,
        to: MemberId,
    ) -> Result<()> {
        self.records
            .retrying(|| async {
                let (loaded, heir) =
                    futures::try_join!(self.load(scope, id), self.member_or_an_owner(scope, to))?;
                let mut request = loaded.request.clone();
                if request.sender.member != from {
                    return Ok(());
                }
                let slot: Slot<Member> = self.records.get(scope.member(heir.id)).await?;
                request.assign(slot.value.as_ref().ok_or(Error::Conflict)?);
                let mut change = self.records.change();
                // The heir's own removal may have handed over all that they had by then.
                change.rely_on(&slot);
                change.save(scope, Actor::Member(heir.id), Some(&loaded), &mut request);
                change.commit().await
            })
            .await
    }

    /// For work that must go on even if its member has left.
    pub(crate) async fn member_or_an_owner(&self, scope: Scope, id: MemberId) -> Result<Member> {
        let members: Vec<Member> = self.records.all(scope.members()).await?;
        members
            .into_iter()
            .max_by_key(|member| (member.id == id, member.role == Role::Owner))
            .ok_or(Error::NotFound)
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
            self.records.get::<Invitation>(scope.invitation(id)),
            self.records.all::<Member>(scope.members())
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

async fn invitations_to(app: &App, scope: Scope, email: &Address) -> Result<Vec<Invitation>> {
    let mut invitations: Vec<Invitation> = app.records.all(scope.invitations()).await?;
    invitations.retain(|invitation| invitation.email == *email);
    Ok(invitations)
}
