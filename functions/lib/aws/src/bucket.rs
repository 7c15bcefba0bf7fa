//! File storage on S3, in one versioned bucket.

use std::time::Duration;

use async_trait::async_trait;
use aws_sdk_s3::{
    Client,
    config::{Builder, RequestChecksumCalculation},
    error::ProvideErrorMetadata,
    presigning::PresigningConfig,
    primitives::ByteStream,
    types::{CompletedMultipartUpload, CompletedPart},
};
use bytes::{Bytes, BytesMut};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;
use sheaf_app::ports::{Body, Files, Object, ObjectKey, PortError, ServeAs, UploadTicket};

use crate::{Account, failure::fault};

const PATIENCE: Duration = Duration::from_secs(20);
/// Bounds the memory of a write. S3 takes 10,000 parts, so an object can reach 80 GB.
const PART_BYTES: usize = 8 << 20;
const DELETES_AT_ONCE: usize = 16;

pub struct Bucket {
    client: Client,
    name: String,
    origin: String,
    may_list: bool,
}

impl Bucket {
    pub fn new(account: &Account, name: String) -> Self {
        // Every body is in memory, so its SHA-256 is signed, and a second checksum would add nothing.
        let config = Builder::from(&account.config(PATIENCE))
            .request_checksum_calculation(RequestChecksumCalculation::WhenRequired)
            .force_path_style(account.endpoint.is_some());
        let at_aws = || format!("https://{name}.s3.{}.amazonaws.com", account.region);
        let origin = account.endpoint.clone().unwrap_or_else(at_aws);
        Self {
            client: Client::from_conf(config.build()),
            name,
            origin,
            may_list: true,
        }
    }

    /// For a role that may not list the bucket. S3 tells such a role that a missing object is forbidden.
    pub fn unlisted(self) -> Self {
        Self {
            may_list: false,
            ..self
        }
    }

    async fn write_in_parts(
        &self,
        key: &ObjectKey,
        first: Bytes,
        rest: Body,
    ) -> Result<(), PortError> {
        let call = self
            .client
            .create_multipart_upload()
            .bucket(&self.name)
            .key(&key.0);
        let created = call
            .send()
            .await
            .map_err(|failure| fault("CreateMultipartUpload", &failure))?;
        let upload = created.upload_id().unwrap_or_default();
        let written = self.send_parts(key, upload, first, rest).await;
        if written.is_err() {
            // Should this fail as well, the bucket's lifecycle rule drops the parts.
            let call = self
                .client
                .abort_multipart_upload()
                .bucket(&self.name)
                .key(&key.0);
            let _ = call.upload_id(upload).send().await;
        }
        written
    }

    async fn send_parts(
        &self,
        key: &ObjectKey,
        upload: &str,
        first: Bytes,
        mut rest: Body,
    ) -> Result<(), PortError> {
        let mut parts = CompletedMultipartUpload::builder();
        let mut bytes = first;
        let mut number = 1;
        while !bytes.is_empty() {
            let call = self
                .client
                .upload_part()
                .bucket(&self.name)
                .key(&key.0)
                .upload_id(upload);
            let sent = call.part_number(number).body(bytes.into()).send().await;
            let tag = sent.map_err(|failure| fault("UploadPart", &failure))?.e_tag;
            parts = parts.parts(
                CompletedPart::builder()
                    .part_number(number)
                    .set_e_tag(tag)
                    .build(),
            );
            (bytes, number) = (next_part(&mut rest).await?, number + 1);
        }
        let call = self
            .client
            .complete_multipart_upload()
            .bucket(&self.name)
            .key(&key.0)
            .upload_id(upload);
        let completed = call.multipart_upload(parts.build()).send().await;
        completed
            .map(drop)
            .map_err(|failure| fault("CompleteMultipartUpload", &failure))
    }

    /// The key and version of everything whose key starts with `prefix`, delete markers included.
    async fn versions(&self, prefix: &str) -> Result<Vec<(String, String)>, PortError> {
        let mut found = Vec::new();
        let mut call = self
            .client
            .list_object_versions()
            .bucket(&self.name)
            .prefix(prefix);
        loop {
            let page = call
                .clone()
                .send()
                .await
                .map_err(|failure| fault("ListObjectVersions", &failure))?;
            let objects = page
                .versions
                .into_iter()
                .flatten()
                .map(|object| object.key.zip(object.version_id));
            let markers = page
                .delete_markers
                .into_iter()
                .flatten()
                .map(|mark| mark.key.zip(mark.version_id));
            found.extend(objects.chain(markers).flatten());
            if page.is_truncated != Some(true) {
                return Ok(found);
            }
            call = call
                .set_key_marker(page.next_key_marker)
                .set_version_id_marker(page.next_version_id_marker);
        }
    }
}

#[async_trait]
impl Files for Bucket {
    async fn upload_ticket(
        &self,
        key: &ObjectKey,
        size: u64,
        valid: SignedDuration,
    ) -> Result<UploadTicket, PortError> {
        let size = size.try_into().map_err(PortError::other)?;
        let call = self
            .client
            .put_object()
            .bucket(&self.name)
            .key(&key.0)
            .content_length(size);
        let signed = call.if_none_match("*").presigned(signing(valid)?).await;
        let signed = signed.map_err(|failure| fault("signing PutObject", &failure))?;
        let headers = signed
            .headers()
            .filter(|(name, _)| *name != "content-length");
        let headers = headers
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        Ok(UploadTicket {
            url: signed.uri().to_owned(),
            headers,
        })
    }

    async fn download_url(
        &self,
        key: &ObjectKey,
        version: Option<&str>,
        serve_as: &ServeAs,
        valid: SignedDuration,
    ) -> Result<String, PortError> {
        let call = self
            .client
            .get_object()
            .bucket(&self.name)
            .key(&key.0)
            .set_version_id(version.map(str::to_owned))
            .response_content_type(&serve_as.media_type)
            .response_content_disposition(&serve_as.disposition)
            .response_cache_control("no-store");
        let signed = call.presigned(signing(valid)?).await;
        Ok(signed
            .map_err(|failure| fault("signing GetObject", &failure))?
            .uri()
            .to_owned())
    }

    async fn read(
        &self,
        key: &ObjectKey,
        version: Option<&str>,
    ) -> Result<Option<Object>, PortError> {
        let call = self.client.get_object().bucket(&self.name).key(&key.0);
        let object = match call.set_version_id(version.map(str::to_owned)).send().await {
            Ok(object) => object,
            Err(failure) => {
                return match failure.code() {
                    Some("NoSuchKey" | "NoSuchVersion") => Ok(None),
                    Some("AccessDenied") if !self.may_list => Ok(None),
                    _ => Err(fault("GetObject", &failure)),
                };
            }
        };
        let next = |mut body: ByteStream| async move {
            Ok(body
                .try_next()
                .await
                .map_err(PortError::other)?
                .map(|chunk| (chunk, body)))
        };
        Ok(Some(Object {
            size: object.content_length.unwrap_or_default().unsigned_abs(),
            version: object.version_id,
            body: stream::try_unfold(object.body, next).boxed(),
        }))
    }

    async fn write(&self, key: &ObjectKey, body: Body) -> Result<(), PortError> {
        let mut body = body.fuse().boxed();
        let first = next_part(&mut body).await?;
        if first.len() >= PART_BYTES {
            return self.write_in_parts(key, first, body).await;
        }
        let call = self
            .client
            .put_object()
            .bucket(&self.name)
            .key(&key.0)
            .body(first.into());
        call.send()
            .await
            .map(drop)
            .map_err(|failure| fault("PutObject", &failure))
    }

    async fn erase(&self, key: &ObjectKey) -> Result<(), PortError> {
        let mut versions = self.versions(&key.0).await?;
        let folder = format!("{key}/");
        versions.retain(|(found, _)| *found == key.0 || found.starts_with(&folder));
        let delete = |(key, version): (String, String)| async move {
            let call = self
                .client
                .delete_object()
                .bucket(&self.name)
                .key(key)
                .version_id(version);
            call.send()
                .await
                .map(drop)
                .map_err(|failure| fault("DeleteObject", &failure))
        };
        stream::iter(versions)
            .map(delete)
            .buffer_unordered(DELETES_AT_ONCE)
            .try_collect()
            .await
    }

    fn origin(&self) -> Option<String> {
        Some(self.origin.clone())
    }
}

/// Shorter than a full part only at the end of the body.
async fn next_part(body: &mut Body) -> Result<Bytes, PortError> {
    let mut part = BytesMut::new();
    while part.len() < PART_BYTES
        && let Some(chunk) = body.try_next().await?
    {
        part.extend_from_slice(&chunk);
    }
    Ok(part.freeze())
}

fn signing(valid: SignedDuration) -> Result<PresigningConfig, PortError> {
    PresigningConfig::expires_in(valid.unsigned_abs()).map_err(PortError::other)
}
