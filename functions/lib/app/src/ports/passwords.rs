use async_trait::async_trait;

use super::PortError;

#[async_trait]
pub trait Passwords: Send + Sync {
    async fn hash(&self, password: &str) -> Result<String, PortError>;

    /// Takes as long without a hash as with one, so that timing does not tell who has an account.
    async fn verify(&self, password: &str, hash: Option<&str>) -> Result<bool, PortError>;
}
