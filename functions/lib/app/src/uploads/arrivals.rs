//! Things that turn up in file storage: uploads, and the check's findings.

use jiff::{SignedDuration, Timestamp};
use sheaf_domain::{
    event::Actor,
    request::{Check, Request},
    violation::Violation,
};

use super::findings::validated;
use crate::{
    Error, Result,
    files::{FileAddress, Inspection},
    jobs::Worker,
    store::Scope,
};

/// Longer than the slowest PUT, and than a ticket can be renewed for.
const ABANDONED_AFTER: SignedDuration = SignedDuration::from_hours(30);
const MAX_FINDINGS_BYTES: u64 = 128 << 10;

impl Worker {
    /// Receives an upload whether or not its sender says that it is complete. `None` if it is not a file.
    pub async fn on_upload(&self, address: FileAddress) -> Result<Option<Request>> {
        let request = self
            .app
            .read_request(Scope(address.workspace), address.request)
            .await;
        let received = match request {
            Ok(request) => self.app.receive(address, request).await,
            Err(error) => Err(error),
        };
        match received {
            Ok(request) => Ok(Some(request)),
            // A ticket outlives a refusal, so bytes can arrive that nothing refers to.
            Err(Error::NotFound | Error::Violation(Violation::NoSuchPart)) => {
                self.app.erase_objects(address).await.map(|()| None)
            }
            // It is left for its sender to be told why, or else for its job.
            Err(Error::Violation(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub async fn on_findings(&self, address: FileAddress) -> Result<()> {
        if self.on_upload(address).await?.is_none() {
            return Ok(());
        }
        let files = &self.app.files;
        let Some(object) = files.read(&address.findings(), None).await? else {
            return Ok(());
        };
        let bytes = if object.size <= MAX_FINDINGS_BYTES {
            object.into_bytes().await?
        } else {
            Vec::new()
        };
        let inspection = validated(&bytes);
        let record =
            |request: &mut Request, _| Ok(request.record_check(address.file, inspection.clone())?);
        self.app
            .edit(
                Scope(address.workspace),
                address.request,
                Actor::System,
                record,
            )
            .await?;
        files.erase(&address.check_input()).await?;
        files.erase(&address.order()).await?;
        Ok(files.erase(&address.findings()).await?)
    }

    pub(crate) async fn receive_late(&self, address: FileAddress) -> Result<Option<Timestamp>> {
        let request = self
            .app
            .read_request(Scope(address.workspace), address.request)
            .await?;
        let Some(abandoned_at) = request
            .upload(address.file)
            .map(|upload| upload.announced_at + ABANDONED_AFTER)
        else {
            return Ok(None);
        };
        match self.app.receive(address, request).await {
            Err(Error::Violation(Violation::UploadIncomplete)) if self.app.now() < abandoned_at => {
                Ok(Some(abandoned_at))
            }
            Err(Error::Violation(why)) => self.app.discard(address, why).await.map(|()| None),
            received => received.map(|_| None),
        }
    }

    /// Findings that come later still replace "not checked".
    pub(crate) async fn stop_waiting_for_check(&self, address: FileAddress) -> Result<()> {
        self.on_findings(address).await?;
        let give_up = |request: &mut Request, _| {
            if request.held_file(address.file).is_ok_and(|file| {
                file.check == Check::Waiting || file.is_unsorted() && file.sorting.is_none()
            }) {
                request.record_check(
                    address.file,
                    Inspection::failed("The check did not finish."),
                )?;
            }
            Ok(())
        };
        self.app
            .edit(
                Scope(address.workspace),
                address.request,
                Actor::System,
                give_up,
            )
            .await
            .map(drop)
    }
}
