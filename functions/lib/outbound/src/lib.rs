//! Calls to addresses that members supply. By default they go only over HTTPS, and only to the public internet.

mod public;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use sheaf_app::ports::{Fetcher, Outbound};
use ureq::{
    Agent,
    config::ConfigBuilder,
    tls::{RootCerts, TlsConfig},
    typestate::AgentScope,
    unversioned::{resolver::DefaultResolver, transport::DefaultConnector},
};

use self::public::PublicOnly;

const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Http(Agent);

impl Http {
    pub fn public_only() -> Self {
        // A proxy would resolve the name itself, out of the guard's sight.
        let config = agent_config().https_only(true).proxy(None).build();
        Self(Agent::with_parts(
            config,
            DefaultConnector::default(),
            PublicOnly(DefaultResolver::default()),
        ))
    }

    /// For an operator who trusts every member with the network that Sheaf runs in.
    pub fn anywhere() -> Self {
        Self(agent_config().proxy(None).build().new_agent())
    }
}

/// Uses the platform's certificates, follows no redirect, and takes any status as an answer.
pub fn agent_config() -> ConfigBuilder<AgentScope> {
    #[expect(
        deprecated,
        reason = "ring builds without CMake, and far faster than its successor"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .user_agent("Sheaf");
    config
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(PATIENCE))
}

#[async_trait]
impl Outbound for Http {
    async fn post(
        &self,
        url: &str,
        headers: Vec<(&'static str, String)>,
        body: Vec<u8>,
    ) -> Result<u16, String> {
        let request = headers
            .into_iter()
            .fold(self.0.post(url), |request, (name, value)| {
                request.header(name, value)
            });
        let sent = tokio::task::spawn_blocking(move || request.send(body))
            .await
            .map_err(|error| error.to_string())?;
        sent.map(|response| response.status().as_u16())
            .map_err(|error| match error {
                ureq::Error::RequireHttpsOnly(_) => "the address is not https".to_owned(),
                other => other.to_string(),
            })
    }
}

#[async_trait]
impl Fetcher for Http {
    async fn fetch(&self, url: &str, most_bytes: u64) -> Result<Vec<u8>, String> {
        let request = self.0.get(url).header("accept", "application/json");
        let read = move || match request.call()? {
            mut response if response.status() == 200 => response
                .body_mut()
                .with_config()
                .limit(most_bytes)
                .read_to_vec(),
            response => Err(ureq::Error::StatusCode(response.status().as_u16())),
        };
        let body = tokio::task::spawn_blocking(read)
            .await
            .map_err(|error| error.to_string())?;
        body.map_err(|error| error.to_string())
    }
}
