//! Looking up a workspace's members.

use sheaf_domain::{
    ids::MemberId,
    workspace::{Member, Role},
};

use super::Reader;
use crate::{App, Error, Result, store::Scope};

impl App {
    pub async fn members(&self, reader: &Reader) -> Result<Vec<Member>> {
        self.records.all(reader.scope().members()).await
    }

    /// For work that must go on even if its member has left.
    pub(crate) async fn member_or_an_owner(&self, scope: Scope, id: MemberId) -> Result<Member> {
        let members: Vec<Member> = self.records.all(scope.members()).await?;
        members
            .into_iter()
            .max_by_key(|member| (member.id == id, member.role == Role::Owner))
            .ok_or(Error::NotFound)
    }
}
