//! Who is asking to connect: an assistant that registered itself, or one that publishes its metadata.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use sheaf_domain::{invalid::Invalid, text};
use url::{Host, Url};

use super::OAuthError;
use crate::{
    App, Result,
    auth::{Limit, SignedIn},
};

const PURPOSE: &str = "oauth client";
/// Together, since they travel in the client's id, and that in a cookie while a member signs in.
const MAX_REDIRECT_BYTES: usize = 800;
const MAX_NAME: usize = 60;
const MAX_METADATA_BYTES: u64 = 16_000;
const FETCHES: Limit = Limit {
    name: "client metadata",
    attempts: 30,
    window: SignedDuration::from_mins(15),
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Registration {
    #[serde(default)]
    pub client_name: Option<String>,
    pub redirect_uris: Vec<String>,
}

#[derive(Deserialize)]
struct Metadata {
    client_id: String,
    #[serde(flatten)]
    registration: Registration,
}

pub(super) struct Assistant {
    /// Its own claim.
    pub name: String,
    /// The host that vouches for that name.
    pub publisher: Option<String>,
    redirects: Vec<Url>,
}

impl Assistant {
    fn new(registration: &Registration, publisher: Option<String>) -> Self {
        let redirects = registration.redirect_uris.iter();
        Self {
            name: name_in(registration),
            publisher,
            redirects: redirects.filter_map(|it| redirect(it)).collect(),
        }
    }

    /// A program on the member's computer listens on whatever port is free.
    pub fn return_address(&self, given: &str) -> Option<Url> {
        let without_port = |url: &Url| {
            let mut url = url.clone();
            if is_loopback(&url) {
                url.set_port(None).ok()?;
            }
            Some(url)
        };
        redirect(given).filter(|given| {
            self.redirects
                .iter()
                .any(|it| without_port(it) == without_port(given))
        })
    }
}

impl App {
    /// Gives the client's id, and what was registered.
    pub fn register_assistant(
        &self,
        given: &Registration,
    ) -> Result<(String, Registration), OAuthError> {
        // A client may list others too, such as a scheme of its own.
        let mut uris = given.redirect_uris.clone();
        uris.retain(|it| redirect(it).is_some());
        let is_short = uris.iter().map(String::len).sum::<usize>() <= MAX_REDIRECT_BYTES;
        if uris.is_empty() || !is_short {
            let rule = format!(
                "Give redirect_uris that are https or on loopback, of {MAX_REDIRECT_BYTES} bytes in all."
            );
            return Err(OAuthError::new("invalid_redirect_uri", rule));
        }
        let registration = Registration {
            client_name: Some(name_in(given)),
            redirect_uris: uris,
        };
        Ok((self.secret.seal_value(PURPOSE, &registration), registration))
    }
}

/// Only a member can make Sheaf fetch an address.
pub(super) async fn named(app: &App, who: &SignedIn, client_id: &str) -> Result<Assistant> {
    if let Some(registration) = app.secret.open_value(PURPOSE, client_id) {
        return Ok(Assistant::new(&registration, None));
    }
    let unknown = |why: &str| {
        Invalid::field(
            "client_id",
            format!(
                "Sheaf cannot tell which assistant is asking: {why}. Add Sheaf there afresh, or give it a key from the Agents page."
            ),
        )
    };
    let address = redirect(client_id).filter(|it| it.scheme() == "https" && it.path() != "/");
    let (address, fetcher) = address
        .zip(app.fetcher.as_ref())
        .ok_or_else(|| unknown("it is not registered"))?;
    app.spend(FETCHES, &who.member().id.to_string()).await?;
    let fetched = fetcher.fetch(client_id, MAX_METADATA_BYTES).await;
    let body =
        fetched.map_err(|why| unknown(&format!("its description could not be fetched ({why})")))?;
    let metadata = serde_json::from_slice::<Metadata>(&body)
        .ok()
        .filter(|it| it.client_id == client_id);
    let metadata = metadata.ok_or_else(|| unknown("its address does not describe it"))?;
    Ok(Assistant::new(
        &metadata.registration,
        address.host_str().map(str::to_owned),
    ))
}

fn name_in(registration: &Registration) -> String {
    let given = registration.client_name.as_deref().unwrap_or_default();
    let short: String = given.chars().take(MAX_NAME).collect();
    text::line(&short, MAX_NAME)
        .ok()
        .flatten()
        .unwrap_or_else(|| "An assistant".to_owned())
}

fn redirect(given: &str) -> Option<Url> {
    let url = Url::parse(given).ok()?;
    let is_safe = url.scheme() == "https" || url.scheme() == "http" && is_loopback(&url);
    (is_safe && url.fragment().is_none() && url.username().is_empty() && url.password().is_none())
        .then_some(url)
}

pub(super) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
