//! File storage in a folder. Its signed addresses are served by [`crate::transfer_routes`].

use std::{
    collections::BTreeMap,
    io,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sheaf_app::{
    PublicUrl, Secret,
    ports::{Body, Clock, Files, Object, ObjectKey, PortError, ServeAs, UploadTicket},
};
use tempfile::NamedTempFile;
use tokio::{fs, io::AsyncWriteExt, sync::mpsc::UnboundedSender};
use tokio_util::io::ReaderStream;

use crate::{DataFolder, blocking, data, durable};

const PURPOSE: &str = "transfer";
const CHUNK_BYTES: usize = 256 << 10;

#[derive(Clone)]
pub struct FileFolder {
    data: DataFolder,
    secret: Secret,
    url: PublicUrl,
    clock: Arc<dyn Clock>,
    watcher: Arc<OnceLock<UnboundedSender<ObjectKey>>>,
}

/// What a signed address allows.
#[derive(Serialize, Deserialize)]
pub(crate) enum Grant {
    Put { key: ObjectKey, size: u64 },
    Get { key: ObjectKey, serve_as: ServeAs },
}

impl FileFolder {
    pub fn new(data: DataFolder, secret: Secret, url: PublicUrl, clock: Arc<dyn Clock>) -> Self {
        Self {
            data,
            secret,
            url,
            clock,
            watcher: Arc::default(),
        }
    }

    /// The same folder, with signed addresses under another URL.
    pub fn at(&self, url: PublicUrl) -> Self {
        Self {
            url,
            ..self.clone()
        }
    }

    /// Tells of each object that Sheaf itself writes, as a bucket's events do.
    pub fn tell(&self, watcher: UnboundedSender<ObjectKey>) {
        self.watcher.get_or_init(|| watcher);
    }

    /// Every object under a top folder, such as the briefs of checks that have not answered.
    pub async fn list(&self, folder: &str) -> Vec<ObjectKey> {
        let root = self.data.files();
        let folder = self.data.files().join(folder);
        blocking(move || {
            let files = walkdir::WalkDir::new(folder)
                .into_iter()
                .flatten()
                .filter(|entry| entry.file_type().is_file());
            files
                .filter_map(|file| {
                    Some(ObjectKey(
                        file.path().strip_prefix(&root).ok()?.to_str()?.to_owned(),
                    ))
                })
                .collect()
        })
        .await
    }

    pub(crate) fn grant(&self, token: &str) -> Option<Grant> {
        let (grant, ends_at): (_, Timestamp) = self.secret.open_value(PURPOSE, token)?;
        (self.clock.now() < ends_at).then_some(grant)
    }

    /// Writes a body to a scratch file, which is deleted unless it is placed.
    pub(crate) async fn spool(&self, mut body: Body) -> Result<NamedTempFile, PortError> {
        let spooled = NamedTempFile::new_in(self.data.scratch())?;
        let mut file = fs::File::from_std(spooled.as_file().try_clone()?);
        while let Some(chunk) = body.try_next().await? {
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(spooled)
    }

    pub(crate) fn path(&self, key: &ObjectKey) -> PathBuf {
        self.data.files().join(&key.0)
    }

    fn signed_url(&self, grant: &Grant, valid: SignedDuration) -> String {
        self.url.to(format_args!(
            "/files/{}",
            self.secret
                .seal_value(PURPOSE, &(grant, self.clock.now() + valid))
        ))
    }
}

#[async_trait]
impl Files for FileFolder {
    async fn upload_ticket(
        &self,
        key: &ObjectKey,
        size: u64,
        valid: SignedDuration,
    ) -> Result<UploadTicket, PortError> {
        let url = self.signed_url(
            &Grant::Put {
                key: key.clone(),
                size,
            },
            valid,
        );
        Ok(UploadTicket {
            url,
            headers: BTreeMap::new(),
        })
    }

    async fn download_url(
        &self,
        key: &ObjectKey,
        _version: Option<&str>,
        serve_as: &ServeAs,
        valid: SignedDuration,
    ) -> Result<String, PortError> {
        Ok(self.signed_url(
            &Grant::Get {
                key: key.clone(),
                serve_as: serve_as.clone(),
            },
            valid,
        ))
    }

    async fn read(
        &self,
        key: &ObjectKey,
        _version: Option<&str>,
    ) -> Result<Option<Object>, PortError> {
        let file = match fs::File::open(self.path(key)).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let size = file.metadata().await?.len();
        let body = ReaderStream::with_capacity(file, CHUNK_BYTES)
            .map_err(PortError::from)
            .boxed();
        Ok(Some(Object {
            size,
            version: None,
            body,
        }))
    }

    async fn write(&self, key: &ObjectKey, body: Body) -> Result<(), PortError> {
        let file = self.spool(body).await?;
        let path = self.path(key);
        blocking(move || durable::place(file, &path)).await?;
        if let Some(watcher) = self.watcher.get() {
            // It has gone only when the process is ending.
            let _ = watcher.send(key.clone());
        }
        Ok(())
    }

    async fn erase(&self, key: &ObjectKey) -> Result<(), PortError> {
        let path = self.path(key);
        match blocking(move || data::remove(&path)).await {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn origin(&self) -> Option<String> {
        None
    }
}
