use async_trait::async_trait;

/// Calls to addresses that members supply: push services and webhooks.
#[async_trait]
pub trait Outbound: Send + Sync {
    /// POSTs once and follows no redirect. Gives the status, or in a few words why there is none.
    async fn post(
        &self,
        url: &str,
        headers: Vec<(&'static str, String)>,
        body: Vec<u8>,
    ) -> Result<u16, String>;
}

/// Reads a document from an address that an assistant supplies.
#[async_trait]
pub trait Fetcher: Send + Sync {
    /// GETs once and follows no redirect. Gives the body of a 200, or in a few words why there is none.
    async fn fetch(&self, url: &str, most_bytes: u64) -> Result<Vec<u8>, String>;
}
