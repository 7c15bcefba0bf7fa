//! Sheaf's use cases, and the ports that they need.
//!
//! Every write reads the same way: authorize, load, decide, commit. Authority is a value that the use
//! case takes: [`auth::SignedIn`] for a member, [`link::LinkHolder`] for a client.

pub mod agents;
pub mod api_keys;
pub mod approvals;
pub mod audit;
pub mod auth;
pub mod bulk;
pub mod clients;
pub mod erasure;
mod error;
pub mod exports;
pub mod files;
pub mod format;
pub mod jobs;
pub mod link;
pub mod mail;
pub mod oauth;
pub mod ports;
mod public_url;
pub mod requests;
mod secret;
pub mod settings;
mod store;
mod stored;
mod team;
pub mod templates;
pub mod uploads;
pub mod usage;
pub mod webhooks;
pub mod worker;

use std::sync::Arc;

use jiff::Timestamp;
use sheaf_domain::ids::{KeyId, PersonNo, RequestId};

pub use self::{
    error::{Denial, Error, Result},
    public_url::PublicUrl,
    secret::Secret,
    store::{Count, IdempotencyKey, Page},
};
use crate::{
    auth::Rates,
    exports::ArchiveDelivery,
    ports::{Clock, Fetcher, Files, IdentityProvider, KeptMail, Random, Store},
    store::Records,
    usage::Plan,
};

const KEY_CALLS_A_SECOND: i32 = 10;
const KEY_BURST: i32 = 200;
/// Enough to send all the files that a request can hold at once.
const LINK_CALLS_A_SECOND: i32 = 20;
const LINK_BURST: i32 = 1_500;

/// The ports and settings that every use case shares. It cannot send mail: only a [`jobs::Worker`] can.
#[derive(Clone)]
pub struct App {
    records: Records,
    files: Arc<dyn Files>,
    kept_mail: Option<Arc<dyn KeptMail>>,
    identity_provider: Option<Arc<dyn IdentityProvider>>,
    fetcher: Option<Arc<dyn Fetcher>>,
    secret: Secret,
    url: PublicUrl,
    /// Another address of the same server.
    twin: Option<PublicUrl>,
    archives: ArchiveDelivery,
    meters_keys: bool,
    plan: Plan,
    key_rates: Arc<Rates<KeyId>>,
    link_rates: Arc<Rates<(RequestId, PersonNo)>>,
}

impl App {
    pub fn new(
        store: Arc<dyn Store>,
        files: Arc<dyn Files>,
        secret: Secret,
        url: PublicUrl,
    ) -> Self {
        Self {
            records: Records::new(store, secret.clone()),
            files,
            kept_mail: None,
            identity_provider: None,
            fetcher: None,
            secret,
            url,
            twin: None,
            archives: ArchiveDelivery::Streamed,
            meters_keys: false,
            plan: Plan::default(),
            key_rates: Arc::new(Rates::new(KEY_CALLS_A_SECOND, KEY_BURST)),
            link_rates: Arc::new(Rates::new(LINK_CALLS_A_SECOND, LINK_BURST)),
        }
    }

    pub fn with_clock(mut self, clock: Arc<dyn Clock>) -> Self {
        self.records.clock = clock;
        self
    }

    pub fn with_random(mut self, random: Arc<dyn Random>) -> Self {
        self.records.random = random;
        self
    }

    /// For when mail is kept in a folder instead of delivered.
    pub fn with_kept_mail(self, kept_mail: Arc<dyn KeptMail>) -> Self {
        Self {
            kept_mail: Some(kept_mail),
            ..self
        }
    }

    /// So that a session ends when the provider disables its user.
    pub fn with_identity_provider(self, provider: Arc<dyn IdentityProvider>) -> Self {
        Self {
            identity_provider: Some(provider),
            ..self
        }
    }

    /// So that an assistant can name itself by the address of its metadata.
    pub fn with_fetcher(self, fetcher: Arc<dyn Fetcher>) -> Self {
        Self {
            fetcher: Some(fetcher),
            ..self
        }
    }

    pub fn with_archives(self, archives: ArchiveDelivery) -> Self {
        Self { archives, ..self }
    }

    pub fn with_plan(self, plan: Plan) -> Self {
        Self { plan, ..self }
    }

    /// For when a gateway must learn of each key before it lets it through. See [`ports::Metering`].
    pub fn with_metered_keys(self) -> Self {
        Self {
            meters_keys: true,
            ..self
        }
    }

    /// Gives this Sheaf, and the same one as it answers at a second address. `files` must sign links to that.
    pub fn also_at(self, url: PublicUrl, files: Arc<dyn Files>) -> (Self, Self) {
        let second = Self {
            files,
            url: url.clone(),
            twin: Some(self.url.clone()),
            ..self.clone()
        };
        (
            Self {
                twin: Some(url),
                ..self
            },
            second,
        )
    }

    /// [`App::url`], and any other address that the same server answers at.
    pub fn urls(&self) -> impl Iterator<Item = &PublicUrl> {
        std::iter::once(&self.url).chain(&self.twin)
    }

    pub fn url(&self) -> &PublicUrl {
        &self.url
    }

    pub fn now(&self) -> Timestamp {
        self.records.now()
    }

    pub fn delivers_mail(&self) -> bool {
        self.kept_mail.is_none()
    }

    /// Where browsers send and fetch files, if that is not Sheaf's own origin.
    pub fn storage_origin(&self) -> Option<String> {
        self.files.origin()
    }
}
