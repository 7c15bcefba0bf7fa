//! Which AWS to call, as whom, and over which connections.

use std::time::Duration;

use aws_credential_types::{Credentials, provider::SharedCredentialsProvider};
use aws_smithy_http_client::{
    Connector,
    tls::{Provider, rustls_provider::CryptoMode},
};
use aws_smithy_runtime_api::client::{
    behavior_version::BehaviorVersion,
    http::{HttpConnectorSettings, SharedHttpClient, SharedHttpConnector, http_client_fn},
};
use aws_smithy_types::{retry::RetryConfig, timeout::TimeoutConfig};
use aws_types::{SdkConfig, region::Region};

const CONNECTING: Duration = Duration::from_secs(3);

/// Lambda hands a function its credentials, so there is no provider chain, and nothing looks for a metadata service.
#[derive(Clone)]
pub struct Account {
    pub(crate) region: String,
    pub(crate) endpoint: Option<String>,
    pub(crate) connector: SharedHttpConnector,
    pub(crate) credentials: Credentials,
}

impl Account {
    /// With an `endpoint`, every service is called there instead of at AWS.
    pub fn new(region: String, credentials: Credentials, endpoint: Option<String>) -> Self {
        Self {
            region,
            endpoint,
            connector: connector(usize::MAX),
            credentials,
        }
    }

    /// A kept connection may have closed while the function was frozen, which looks just like a lost reply.
    pub(crate) fn with_fresh_connections(&self) -> Self {
        Self {
            connector: connector(0),
            ..self.clone()
        }
    }

    /// For a client that waits this long for each attempt.
    pub fn config(&self, patience: Duration) -> SdkConfig {
        let connector = self.connector.clone();
        let client: SharedHttpClient = http_client_fn(move |_, _| connector.clone());
        let mut config = SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::new(self.region.clone()))
            .credentials_provider(SharedCredentialsProvider::new(self.credentials.clone()))
            .http_client(client)
            .retry_config(RetryConfig::standard().with_initial_backoff(Duration::from_millis(50)))
            .timeout_config(
                TimeoutConfig::builder()
                    .operation_attempt_timeout(patience)
                    .build(),
            );
        config.set_endpoint_url(self.endpoint.clone());
        config.set_sleep_impl(aws_smithy_async::rt::sleep::default_async_sleep());
        config.set_time_source(Some(Default::default()));
        config.build()
    }
}

fn connector(kept_per_host: usize) -> SharedHttpConnector {
    let connector = Connector::builder()
        .connector_settings(
            HttpConnectorSettings::builder()
                .connect_timeout(CONNECTING)
                .build(),
        )
        .pool_max_idle_per_host(kept_per_host)
        .tls_provider(Provider::Rustls(CryptoMode::Ring));
    SharedHttpConnector::new(connector.build())
}
