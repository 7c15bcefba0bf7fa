//! Changing a member's role, and removing them.

use sheaf_domain::{
    event::{Actor, Event},
    ids::{MemberId, RequestId},
    key::ApiKey,
    passkey::Deed,
    violation::Violation,
    workspace::{Member, Role, Workspace},
};

use crate::{
    App, Error, Result,
    auth::{self, Intent, SignedIn},
    jobs::Job,
    store::{Scope, Slot},
};

impl App {
    /// `None` removes them. Their sessions, keys and invitations stop at once, and their work passes to whoever did this.
    pub async fn set_role(&self, who: &SignedIn, id: MemberId, role: Option<Role>) -> Result<()> {
        self.require_owner(who, "change a member").await?;
        if id == who.member().id {
            return Err(Violation::NotYourself.into());
        }
        let scope = who.scope();
        self.records
            .retrying(|| async {
                let (own, other): (Slot<Member>, Slot<Member>) = futures::try_join!(
                    self.records.get(scope.member(who.member().id)),
                    self.records.get(scope.member(id))
                )?;
                // Two owners who remove each other at once must not both succeed.
                own.value
                    .as_ref()
                    .filter(|own| own.role == Role::Owner)
                    .ok_or(Error::OwnersOnly)?;
                let email = &other.found()?.email;
                let words = match role {
                    Some(role) => format!("Make {email} {}", role.in_words()),
                    None => format!("Remove {email} from the team"),
                };
                self.confirm(who, Intent::new(Deed::ChangeRole, words, &role).about(id.0))
                    .await?;
                let (login, invitations) = futures::try_join!(
                    auth::login(self, email),
                    auth::invitations_to(self, scope, email)
                )?;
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
                        change.delete_keyring(scope, id);
                        for leftover in &invitations {
                            change.delete(scope.invitation(leftover.id));
                        }
                        change.enqueue(
                            scope,
                            Job::HandOver {
                                from: id,
                                to: who.member().id,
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
                change.audit(scope, who.actor(), None, vec![event]);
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
}
