//! Where sessions, logins, invitations and the counts behind limits are stored.

use jiff::civil::Date;
use sheaf_domain::{
    event::Actor,
    ids::{InvitationId, KeyId, MemberId, SessionId, WorkspaceId},
};
use uuid::Uuid;

use super::{Counted, Invitation, Keyring, Listed, Login, Session, Tally, Window};
use crate::store::{RecordKey, RecordRange, Scope, tables};

tables! {
    SESSIONS: Session = "session";
    MEMBERS_SESSIONS: Listed = "sessions";
    KEYRINGS: Keyring = "passkeys";
    /// Leads from the member that a passkey names to their workspace.
    PASSKEY_HOLDERS: WorkspaceId = "holder";
    /// The challenges that have been answered, until they would have run out.
    SPENT_CHALLENGES: bool = "spent";
    LOGINS: Login = "login";
    IDENTITIES: Login = "identity";
    INVITATIONS: Invitation = "invitations";
    INVITED: (WorkspaceId, InvitationId) = "invited";
    THROTTLES: Window = "throttle";
    TALLIES: Tally = "tally";
    /// The hash of the link that creates the first owner.
    SETUP: String = "setup";
}

impl Scope {
    pub fn invitation(self, id: InvitationId) -> RecordKey<Invitation> {
        INVITATIONS.of(self).key(id)
    }

    pub fn invitations(self) -> RecordRange<Invitation> {
        INVITATIONS.of(self).all()
    }

    pub fn listed_session(self, member: MemberId, id: SessionId) -> RecordKey<Listed> {
        MEMBERS_SESSIONS.of(self).under(member).key(id)
    }

    pub fn listed_sessions(self, member: MemberId) -> RecordRange<Listed> {
        MEMBERS_SESSIONS.of(self).under(member).all()
    }

    pub fn keyring(self, member: MemberId) -> RecordKey<Keyring> {
        KEYRINGS.of(self).key(member)
    }

    pub fn keyrings(self) -> RecordRange<Keyring> {
        KEYRINGS.of(self).all()
    }

    pub fn tally(self, actor: Actor, counted: Counted, month: Date) -> RecordKey<Tally> {
        let who = match actor {
            Actor::Member(MemberId(id)) | Actor::Key(KeyId(id)) => id,
            Actor::Client | Actor::Person(_) | Actor::System | Actor::Anonymous => Uuid::nil(),
        };
        let what = match counted {
            Counted::Calls => "calls",
            Counted::Denials => "denials",
        };
        TALLIES
            .of(self)
            .under(who)
            .key(format_args!("{what}#{}", month.strftime("%Y-%m")))
    }
}

pub fn session(token_hash: &str) -> RecordKey<Session> {
    SESSIONS.shared().under(token_hash).key("session")
}

pub fn passkey_holder(member: MemberId) -> RecordKey<WorkspaceId> {
    PASSKEY_HOLDERS.shared().under(member).key("holder")
}

pub fn spent_challenge(id: Uuid) -> RecordKey<bool> {
    SPENT_CHALLENGES.shared().under(id).key("spent")
}

pub fn login(address_hash: &str) -> RecordKey<Login> {
    LOGINS.shared().under(address_hash).key("login")
}

pub fn identity(subject_hash: &str) -> RecordKey<Login> {
    IDENTITIES.shared().under(subject_hash).key("identity")
}

pub fn invitation_to(
    address_hash: &str,
    workspace: WorkspaceId,
) -> RecordKey<(WorkspaceId, InvitationId)> {
    INVITED.shared().under(address_hash).key(workspace)
}

pub fn invitations_to(address_hash: &str) -> RecordRange<(WorkspaceId, InvitationId)> {
    INVITED.shared().under(address_hash).all()
}

pub fn throttle(subject_hash: &str) -> RecordKey<Window> {
    THROTTLES.shared().under(subject_hash).key("throttle")
}

pub fn setup() -> RecordKey<String> {
    SETUP.shared().key("setup")
}
