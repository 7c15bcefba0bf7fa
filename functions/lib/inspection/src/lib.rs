//! Runs the check on an upload. It handles untrusted bytes, so it is given file storage and no store.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::{TryStreamExt, future::try_join_all};
use sheaf_app::{
    files::{FileAddress, Inspection},
    ports::{Files, Object, PortError},
};
use sheaf_check::{Checker, Previews};
use tempfile::NamedTempFile;
use tokio::{io::AsyncWriteExt, sync::Mutex};

pub struct Inspector {
    files: Arc<dyn Files>,
    checker: Arc<Mutex<Checker>>,
    scratch: PathBuf,
}

impl Inspector {
    pub fn new(files: Arc<dyn Files>, models: &Path, scratch: PathBuf) -> Self {
        Self {
            files,
            checker: Arc::new(Checker::new(models).into()),
            scratch,
        }
    }

    /// Writes previews and then findings. Says whether there was anything to check, as there is not on a repeat.
    pub async fn inspect(&self, address: FileAddress) -> Result<bool, PortError> {
        let Some(check_input) = self.files.read(&address.check_input(), None).await? else {
            return Ok(false);
        };
        let check_input =
            serde_json::from_slice(&check_input.into_bytes().await?).map_err(PortError::other)?;
        let Some(original) = self.files.read(&address.original(), None).await? else {
            return Ok(false);
        };
        let copy = self.copy(original).await?;

        let mut checker = self.checker.clone().lock_owned().await;
        let report = tokio::task::spawn_blocking(move || checker.check(copy.path(), &check_input))
            .await
            .map_err(PortError::other)?;

        let Previews {
            pages,
            thumbnail,
            sheets,
        } = report.previews;
        let inspection = Inspection {
            findings: report.findings,
            previews: pages.len(),
            has_thumbnail: thumbnail.is_some(),
            has_table: !sheets.is_empty(),
        };
        let mut objects: Vec<_> = (1..).map(|page| address.preview(page)).zip(pages).collect();
        objects.extend(thumbnail.map(|jpeg| (address.thumbnail(), jpeg)));
        if inspection.has_table {
            objects.push((
                address.table(),
                serde_json::to_vec(&sheets).map_err(PortError::other)?,
            ));
        }
        let write = |(key, bytes)| async move { self.files.write_bytes(&key, bytes).await };
        try_join_all(objects.into_iter().map(write)).await?;
        self.files
            .write_bytes(
                &address.findings(),
                serde_json::to_vec(&inspection).map_err(PortError::other)?,
            )
            .await?;
        Ok(true)
    }

    async fn copy(&self, mut object: Object) -> Result<NamedTempFile, PortError> {
        let copy = NamedTempFile::new_in(&self.scratch)?;
        let mut file = tokio::fs::File::from_std(copy.as_file().try_clone()?);
        while let Some(chunk) = object.body.try_next().await? {
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(copy)
    }
}
