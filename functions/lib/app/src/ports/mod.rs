//! What the use cases need from outside. The embedded and AWS adapters each supply all of it.

mod alarms;
mod files;
mod identity;
mod mail;
mod metering;
mod outbound;
mod passwords;
mod store;
mod system;

use std::error::Error;

pub(crate) use self::system::NotBefore;
pub use self::{
    alarms::Alarms,
    files::{Body, Files, Object, ObjectKey, ServeAs, UploadTicket},
    identity::{CodeCheck, Identity, IdentityProvider, NewAuthenticator, SignInAttempt},
    mail::{AttachedPdf, KeptCopy, KeptMail, MailOrigin, MailTag, Mailer, OutgoingMail},
    metering::Metering,
    outbound::{Fetcher, Outbound},
    passwords::Passwords,
    store::{
        CommitError, Direction, Expect, ItemKey, Range, RangePage, Revision, Store, StoreItem,
        Transaction, Write,
    },
    system::{Clock, Random, SystemClock, SystemRandom},
};

/// A port could not do its work. This is logged, so it must hold no address, token or content.
#[derive(Debug, thiserror::Error)]
pub enum PortError {
    #[error("the disk is full")]
    StorageFull,
    #[error(transparent)]
    Other(Box<dyn Error + Send + Sync>),
}

impl PortError {
    pub fn other(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }
}

impl From<std::io::Error> for PortError {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{QuotaExceeded, StorageFull};
        if matches!(error.kind(), StorageFull | QuotaExceeded) {
            Self::StorageFull
        } else {
            Self::other(error)
        }
    }
}
