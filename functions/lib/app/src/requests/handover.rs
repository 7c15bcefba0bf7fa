//! Passing on the request of a member who has left.

use sheaf_domain::{
    event::Actor,
    ids::{MemberId, RequestId},
    workspace::Member,
};

use crate::{
    App, Error, Result,
    store::{Scope, Slot},
};

impl App {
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
}
