//! Runs the check on an upload, and makes PDFs. It handles untrusted bytes, so it is given file storage and no store.

mod binding;
mod findings;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::{StreamExt, TryStreamExt};
use serde::{Serialize, de::DeserializeOwned};
use sheaf_app::{
    files::{FileAddress, Order},
    ports::{Files, ObjectKey, PortError},
};
use sheaf_check::Checker;
use tempfile::NamedTempFile;
use tokio::{io::AsyncWriteExt, sync::Mutex};
use tokio_util::io::ReaderStream;

const CHUNK_BYTES: usize = 256 << 10;

pub struct Inspector {
    files: Arc<dyn Files>,
    checker: Arc<Mutex<Checker>>,
    scratch: PathBuf,
}

/// What the check has written for the worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Findings,
    Outcome,
    /// There was nothing to do, as on a repeat.
    Nothing,
}

impl Inspector {
    pub fn new(files: Arc<dyn Files>, models: &Path, scratch: PathBuf) -> Self {
        Self {
            files,
            checker: Arc::new(Checker::new(models).into()),
            scratch,
        }
    }

    pub async fn inspect(&self, address: FileAddress) -> Result<Answer, PortError> {
        match self.read_json(&address.check_input()).await? {
            Some(input) => self.check(address, input).await,
            None => Ok(Answer::Nothing),
        }
    }

    pub async fn carry_out(&self, address: FileAddress) -> Result<Answer, PortError> {
        match self.read_json(&address.order()).await? {
            Some(Order::Check(input)) => self.check(address, input).await,
            Some(Order::Bind(binding)) => self.bind(address, binding).await,
            None => Ok(Answer::Nothing),
        }
    }

    async fn with_checker<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Checker) -> T + Send + 'static,
    ) -> Result<T, PortError> {
        let mut checker = self.checker.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || work(&mut checker));
        done.await.map_err(PortError::other)
    }

    async fn read_json<T: DeserializeOwned>(
        &self,
        key: &ObjectKey,
    ) -> Result<Option<T>, PortError> {
        let Some(object) = self.files.read(key, None).await? else {
            return Ok(None);
        };
        serde_json::from_slice(&object.into_bytes().await?).map_err(PortError::other)
    }

    async fn write_json(&self, key: &ObjectKey, value: &impl Serialize) -> Result<(), PortError> {
        let json = serde_json::to_vec(value).map_err(PortError::other)?;
        self.files.write_bytes(key, json).await
    }

    /// `None` if it has been erased.
    async fn fetch(&self, key: &ObjectKey) -> Result<Option<NamedTempFile>, PortError> {
        let Some(mut object) = self.files.read(key, None).await? else {
            return Ok(None);
        };
        let copy = NamedTempFile::new_in(&self.scratch)?;
        let mut file = tokio::fs::File::from_std(copy.reopen()?);
        while let Some(chunk) = object.body.try_next().await? {
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(Some(copy))
    }

    async fn store(&self, key: &ObjectKey, file: &NamedTempFile) -> Result<(), PortError> {
        let chunks =
            ReaderStream::with_capacity(tokio::fs::File::from_std(file.reopen()?), CHUNK_BYTES);
        self.files
            .write(key, chunks.map_err(PortError::from).boxed())
            .await
    }
}
