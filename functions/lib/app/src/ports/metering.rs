use async_trait::async_trait;
use sheaf_domain::ids::KeyId;

use super::PortError;

/// A gateway in front of Sheaf that counts and limits each key's calls. It is not what authenticates them.
///
/// Where there is one, the process that issues keys uses [`crate::App::with_metered_keys`], and the
/// worker, which does the registering in a job, uses [`crate::jobs::Worker::with_metering`].
#[async_trait]
pub trait Metering: Send + Sync {
    /// Puts the key on the usage plan, and gives the gateway's id for it. Safe to repeat.
    ///
    /// The gateway shows what it holds to anyone who may read its settings, so it gets only a digest, in hexadecimal.
    async fn register(&self, key: KeyId, digest: &str) -> Result<String, PortError>;

    /// Safe to repeat.
    async fn remove(&self, gateway_id: &str) -> Result<(), PortError>;
}
