//! Storage for bytes. Browsers reach it directly, through short-lived signed addresses.

use std::{collections::BTreeMap, fmt};

use async_trait::async_trait;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use jiff::SignedDuration;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::PortError;

pub type Body = BoxStream<'static, Result<Bytes, PortError>>;

#[async_trait]
pub trait Files: Send + Sync {
    /// Allows one PUT of exactly `size` bytes. Once the object exists, a PUT gets 412.
    async fn upload_ticket(
        &self,
        key: &ObjectKey,
        size: u64,
        valid: SignedDuration,
    ) -> Result<UploadTicket, PortError>;

    async fn download_url(
        &self,
        key: &ObjectKey,
        version: Option<&str>,
        serve_as: &ServeAs,
        valid: SignedDuration,
    ) -> Result<String, PortError>;

    async fn read(
        &self,
        key: &ObjectKey,
        version: Option<&str>,
    ) -> Result<Option<Object>, PortError>;

    /// Stores all of the body or nothing, in bounded memory, in place of any earlier object.
    async fn write(&self, key: &ObjectKey, body: Body) -> Result<(), PortError>;

    /// Destroys every version of the object, and of any object under `key/`.
    async fn erase(&self, key: &ObjectKey) -> Result<(), PortError>;

    /// The origin of the signed addresses, if it is not Sheaf's own.
    fn origin(&self) -> Option<String>;

    async fn write_bytes(&self, key: &ObjectKey, bytes: Vec<u8>) -> Result<(), PortError> {
        self.write(key, futures::stream::iter([Ok(bytes.into())]).boxed())
            .await
    }
}

/// Ids joined by slashes. It never holds a name that someone chose.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectKey(pub String);

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub struct Object {
    pub size: u64,
    pub version: Option<String>,
    pub body: Body,
}

impl Object {
    /// For objects whose size the caller has bounded.
    pub async fn into_bytes(self) -> Result<Vec<u8>, PortError> {
        self.body.map_ok(Vec::from).try_concat().await
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UploadTicket {
    pub url: String,
    /// Headers that the PUT must carry, besides those that a browser sets itself.
    pub headers: BTreeMap<String, String>,
}

/// The headers that a download is served with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServeAs {
    pub media_type: String,
    pub disposition: String,
}

impl ServeAs {
    /// Shown in the page. Only for pictures, which cannot carry script.
    pub fn picture(media_type: &str) -> Self {
        Self {
            media_type: media_type.to_owned(),
            disposition: "inline".to_owned(),
        }
    }

    pub fn attachment(name: &str, media_type: &str) -> Self {
        let plain = name.replace(
            |c: char| !c.is_ascii_alphanumeric() && !" .-()".contains(c),
            "_",
        );
        let exact = utf8_percent_encode(name, NON_ALPHANUMERIC);
        let disposition = format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}");
        Self {
            media_type: media_type.to_owned(),
            disposition,
        }
    }
}
