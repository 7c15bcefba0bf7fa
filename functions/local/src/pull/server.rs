//! The calls that `sheaf pull` makes, on either back end.

use std::{io::Read, thread, time::Duration};

use anyhow::{Context, bail};
use serde::{Deserialize, de::DeserializeOwned};
use sheaf_app::PublicUrl;
use ureq::{Body, http::Response};

const PATIENCE: Duration = Duration::from_secs(30 * 60);
/// A PDF that is being built answers within half a minute, so this waits about a quarter of an hour.
const ATTEMPTS: usize = 40;

pub struct Server {
    url: PublicUrl,
    key: String,
    http: ureq::Agent,
}

#[derive(Deserialize)]
pub struct Pack {
    pub folder: String,
    pub files: Vec<PackedFile>,
}

#[derive(Deserialize)]
pub struct PackedFile {
    pub name: String,
    document_id: String,
    file_id: Option<String>,
    pub version: String,
}

impl PackedFile {
    pub fn id(&self) -> &str {
        self.file_id.as_ref().unwrap_or(&self.document_id)
    }
}

#[derive(Deserialize)]
struct Listing {
    items: Vec<Row>,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct Row {
    id: String,
    files: usize,
}

#[derive(Deserialize)]
struct Problem {
    detail: String,
}

impl Server {
    pub fn new(url: PublicUrl, key: &str) -> Self {
        Self {
            url,
            key: key.to_owned(),
            http: sheaf_outbound::agent_config()
                .timeout_global(Some(PATIENCE))
                .build()
                .new_agent(),
        }
    }

    /// Oldest first, so that of two with one name the earlier keeps it.
    pub fn requests_with_files(&self) -> anyhow::Result<Vec<String>> {
        let mut ids = Vec::new();
        let mut query = Some(String::new());
        while let Some(after) = query {
            let page: Listing = self
                .json(&format!("/v1/requests?{after}"))?
                .context("there is no Sheaf at that address")?;
            ids.extend(
                page.items
                    .into_iter()
                    .filter(|row| row.files > 0)
                    .map(|row| row.id),
            );
            query = page.next_cursor.map(|cursor| {
                url::form_urlencoded::Serializer::new(String::new())
                    .append_pair("cursor", &cursor)
                    .finish()
            });
        }
        ids.sort();
        Ok(ids)
    }

    pub fn pack(&self, request: &str) -> anyhow::Result<Option<Pack>> {
        self.json(&format!("/v1/requests/{request}/pack/files"))
    }

    pub fn download(&self, request: &str, file: &PackedFile) -> anyhow::Result<impl Read + use<>> {
        let answer = self.get(&match &file.file_id {
            Some(id) => format!("/v1/requests/{request}/files/{id}"),
            None => format!("/v1/requests/{request}/documents/{}/pdf", file.document_id),
        })?;
        let address = answer.as_ref().and_then(|it| it.headers().get("location"));
        // The address is signed, and storage has no business with the key.
        let stored = self
            .http
            .get(address.context("it is no longer there")?.to_str()?)
            .call()?;
        if !stored.status().is_success() {
            bail!("storage answered {}", stored.status());
        }
        Ok(stored.into_body().into_reader())
    }

    fn json<T: DeserializeOwned>(&self, path: &str) -> anyhow::Result<Option<T>> {
        let read =
            |answer: Response<Body>| serde_json::from_reader(answer.into_body().into_reader());
        self.get(path)?
            .map(read)
            .transpose()
            .context("the answer is not Sheaf's")
    }

    /// `None` for what is not there.
    fn get(&self, path: &str) -> anyhow::Result<Option<Response<Body>>> {
        for _ in 0..ATTEMPTS {
            let call = self
                .http
                .get(self.url.to(path))
                .header("X-API-Key", &self.key)
                .call();
            let answer = call.with_context(|| format!("cannot reach {}", self.url.to("")))?;
            match answer.status().as_u16() {
                200 | 303 => return Ok(Some(answer)),
                404 => return Ok(None),
                202 | 429 => {
                    let seconds = answer
                        .headers()
                        .get("retry-after")
                        .and_then(|it| it.to_str().ok()?.parse().ok());
                    thread::sleep(Duration::from_secs(seconds.unwrap_or(3).min(60)));
                }
                status => match serde_json::from_reader(answer.into_body().into_reader()) {
                    Ok(Problem { detail }) => bail!("{detail}"),
                    Err(_) => bail!("Sheaf answered {status}"),
                },
            }
        }
        bail!("Sheaf is still busy with it")
    }
}
