//! A member's access to bytes: seeing files, and uploading papers that came by post.

use sheaf_domain::{
    archive,
    event::Event,
    findings::{MAX_TABLE_BYTES, Sheet},
    ids::{FileId, RequestId},
    request::{File, Request, Uploader},
};

use super::{Announced, NewFile};
use crate::{
    App, Error, IdempotencyKey, Result,
    auth::{Reader, SignedIn},
    files::{FileAddress, LINK_LIFE},
    ports::ServeAs,
};

impl App {
    pub async fn download_file(
        &self,
        reader: &Reader,
        id: RequestId,
        file: FileId,
    ) -> Result<String> {
        let (address, file) = stored_file(self, reader, id, file).await?;
        let serve_as =
            ServeAs::attachment(&archive::saved_name(&file), &file.content.media.media_type);
        self.record(
            reader.scope(),
            reader.actor(),
            Some(id),
            Event::FileDownloaded { file_id: file.id },
        )
        .await?;
        Ok(self
            .files
            .download_url(
                &address.original(),
                file.content.version.as_deref(),
                &serve_as,
                LINK_LIFE,
            )
            .await?)
    }

    /// The address of one page as a picture, counted from 1.
    pub async fn preview_file(
        &self,
        reader: &Reader,
        id: RequestId,
        file: FileId,
        page: usize,
    ) -> Result<String> {
        let (address, file) = stored_file(self, reader, id, file).await?;
        if !(1..=file.previews).contains(&page) {
            return Err(Error::NotFound);
        }
        Ok(self
            .files
            .download_url(
                &address.preview(page),
                None,
                &ServeAs::picture("image/jpeg"),
                LINK_LIFE,
            )
            .await?)
    }

    /// The start of each sheet of a spreadsheet or a text file. Empty for any other file.
    pub async fn preview_table(
        &self,
        reader: &Reader,
        id: RequestId,
        file: FileId,
    ) -> Result<Vec<Sheet>> {
        let (address, file) = stored_file(self, reader, id, file).await?;
        if !file.has_table {
            return Ok(Vec::new());
        }
        // The check wrote it, having read untrusted bytes.
        match self.files.read(&address.table(), None).await? {
            Some(object) if object.size <= MAX_TABLE_BYTES => {
                Ok(serde_json::from_slice(&object.into_bytes().await?).unwrap_or_default())
            }
            _ => Ok(Vec::new()),
        }
    }

    pub async fn announce_for_client(
        &self,
        who: &SignedIn,
        id: RequestId,
        new: &NewFile,
        key: &IdempotencyKey,
    ) -> Result<Announced> {
        self.announce(
            who.scope(),
            id,
            Uploader::Member(who.member().id),
            |_, _| Ok(()),
            new,
            key,
        )
        .await
    }

    pub async fn complete_for_client(
        &self,
        who: &SignedIn,
        id: RequestId,
        file: FileId,
    ) -> Result<Request> {
        let request = self.request(who, id).await?;
        self.complete(
            FileAddress {
                workspace: who.scope().0,
                request: id,
                file,
            },
            request,
        )
        .await
    }

    pub async fn withdraw_own_upload(
        &self,
        who: &SignedIn,
        id: RequestId,
        file: FileId,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| request.withdraw(file, now))
            .await
    }
}

async fn stored_file(
    app: &App,
    reader: &Reader,
    request: RequestId,
    file: FileId,
) -> Result<(FileAddress, File)> {
    let address = FileAddress {
        workspace: reader.scope().0,
        request,
        file,
    };
    Ok((
        address,
        app.records
            .fetch(reader.scope().file(request, file))
            .await?,
    ))
}
