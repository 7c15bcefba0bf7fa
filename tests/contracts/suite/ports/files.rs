use std::{path::Path, sync::Arc};

use futures::{StreamExt, stream};
use jiff::SignedDuration;
use sheaf_app::{
    Secret,
    ports::{Body, Files, ObjectKey, PortError, ServeAs, SystemClock, UploadTicket},
};
use sheaf_aws::Bucket;
use sheaf_embedded::{DataFolder, FileFolder, transfer_routes};
use tokio::{net::TcpListener, sync::mpsc, task::block_in_place};
use ureq::{Agent, http::Response};

use crate::emulator;

const A_WHILE: SignedDuration = SignedDuration::from_mins(15);
const CHUNK_BYTES: usize = 1_000_003;

type Storage = Arc<dyn Files>;

on_both_adapters![
    a_write_replaces_what_was_there,
    a_large_body_is_stored_whole,
    a_body_that_breaks_off_stores_nothing,
    a_ticket_allows_one_put,
    a_ticket_fixes_the_length_and_the_key,
    a_download_is_served_as_asked,
    erasing_takes_a_folder_and_spares_its_neighbours,
];

async fn embedded(folder: &Path) -> Storage {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap())
        .parse()
        .unwrap();
    let data = DataFolder::open(folder).unwrap();
    let files = Arc::new(FileFolder::new(
        data,
        Secret::new(b"test"),
        url,
        Arc::new(SystemClock),
    ));
    tokio::spawn(
        axum::serve(
            listener,
            transfer_routes(files.clone(), mpsc::unbounded_channel().0),
        )
        .into_future(),
    );
    files
}

async fn aws() -> Storage {
    Arc::new(emulator::bucket().await)
}

async fn a_write_replaces_what_was_there(files: &Storage) {
    assert_eq!(read(files, "a/b").await, None);
    for bytes in [&b"first"[..], b"\xFF\0second", b""] {
        files
            .write_bytes(&key("a/b"), bytes.to_vec())
            .await
            .unwrap();
        assert_eq!(read(files, "a/b").await.as_deref(), Some(bytes));
    }
}

async fn a_large_body_is_stored_whole(files: &Storage) {
    // Nine chunks fill one part of a write to S3 with nothing left over; twenty fill two, and some of a third.
    for count in [9, 20] {
        files.write(&key("a/large"), chunks(count)).await.unwrap();
        let expected: Vec<u8> = (0..count)
            .flat_map(|number| vec![number; CHUNK_BYTES])
            .collect();
        assert!(read(files, "a/large").await == Some(expected));
    }
}

async fn a_body_that_breaks_off_stores_nothing(files: &Storage) {
    files
        .write_bytes(&key("a/kept"), b"earlier".to_vec())
        .await
        .unwrap();
    for count in [1, 12] {
        let body = chunks(count)
            .chain(stream::iter([Err(PortError::other("broken"))]))
            .boxed();
        assert!(files.write(&key("a/kept"), body).await.is_err());
        assert_eq!(read(files, "a/kept").await.unwrap(), b"earlier");
    }
}

async fn a_ticket_allows_one_put(files: &Storage) {
    let ticket = files
        .upload_ticket(&key("a/upload"), 5, A_WHILE)
        .await
        .unwrap();
    assert_eq!(put(&ticket, b"first"), 200);
    assert_eq!(put(&ticket, b"other"), 412);
    assert_eq!(read(files, "a/upload").await.unwrap(), b"first");
}

async fn a_ticket_fixes_the_length_and_the_key(files: &Storage) {
    let ticket = files
        .upload_ticket(&key("a/upload"), 5, A_WHILE)
        .await
        .unwrap();
    let altered = UploadTicket {
        url: ticket
            .url
            .replace("upload", "other")
            .replace("files/", "files/A"),
        ..ticket.clone()
    };
    for status in [
        put(&ticket, b"four"),
        put(&ticket, b"longer"),
        put(&altered, b"right"),
    ] {
        assert!(matches!(status, 400 | 403), "{status}");
    }
    assert_eq!(
        (read(files, "a/upload").await, read(files, "a/other").await),
        (None, None)
    );
    assert_eq!(put(&ticket, b"right"), 200);
}

async fn a_download_is_served_as_asked(files: &Storage) {
    files
        .write_bytes(&key("a/file"), b"%PDF".to_vec())
        .await
        .unwrap();
    let version = files
        .read(&key("a/file"), None)
        .await
        .unwrap()
        .unwrap()
        .version;
    let serve_as = ServeAs::attachment("Relevé (mai) \"1\".pdf", "application/pdf");
    let url = files
        .download_url(&key("a/file"), version.as_deref(), &serve_as, A_WHILE)
        .await
        .unwrap();
    assert_eq!(get(&url).body(), b"%PDF");
    // The emulator sets these only when no version is named.
    let response = get(&files
        .download_url(&key("a/file"), None, &serve_as, A_WHILE)
        .await
        .unwrap());
    assert_eq!(response.headers()["content-type"], serve_as.media_type);
    assert_eq!(
        response.headers()["content-disposition"],
        serve_as.disposition
    );
    assert_eq!(response.headers()["cache-control"], "no-store");
}

async fn erasing_takes_a_folder_and_spares_its_neighbours(files: &Storage) {
    for name in ["a/1/x", "a/1/y/z", "a/10", "a/2"] {
        files
            .write_bytes(&key(name), b"old".to_vec())
            .await
            .unwrap();
    }
    let old = files
        .read(&key("a/2"), None)
        .await
        .unwrap()
        .unwrap()
        .version;
    files
        .write_bytes(&key("a/2"), b"new".to_vec())
        .await
        .unwrap();
    for name in ["a/1", "a/2", "a/never"] {
        files.erase(&key(name)).await.unwrap();
    }
    for name in ["a/1/x", "a/1/y/z", "a/2"] {
        assert_eq!(read(files, name).await, None);
    }
    assert!(
        files
            .read(&key("a/2"), old.as_deref())
            .await
            .unwrap()
            .is_none()
    );
    assert!(read(files, "a/10").await.is_some());
}

#[tokio::test]
async fn on_s3_a_version_keeps_its_bytes() {
    let files = emulator::bucket().await;
    files
        .write_bytes(&key("a/file"), b"judged".to_vec())
        .await
        .unwrap();
    let version = files
        .read(&key("a/file"), None)
        .await
        .unwrap()
        .unwrap()
        .version
        .unwrap();
    files
        .write_bytes(&key("a/file"), b"later".to_vec())
        .await
        .unwrap();
    let judged = files
        .read(&key("a/file"), Some(&version))
        .await
        .unwrap()
        .unwrap();
    assert_eq!(judged.into_bytes().await.unwrap(), b"judged");
}

/// Signing calls nobody, so this can use AWS's own addresses. The pages' content security policy relies on it.
#[tokio::test]
async fn at_aws_a_ticket_is_for_the_stated_origin_and_signs_its_conditions() {
    let files = Bucket::new(&emulator::account_at(None), "sheaf-files".to_owned());
    let ticket = files
        .upload_ticket(&key("a/file"), 5, A_WHILE)
        .await
        .unwrap();
    assert!(
        ticket
            .url
            .starts_with(&format!("{}/a/file?", files.origin().unwrap()))
    );
    assert!(
        ticket
            .url
            .contains("X-Amz-SignedHeaders=content-length%3Bhost%3Bif-none-match&")
    );
    assert!(ticket.url.contains("X-Amz-Expires=900&"));
    assert_eq!(
        ticket.headers,
        [("if-none-match".to_owned(), "*".to_owned())].into()
    );
}

fn key(name: &str) -> ObjectKey {
    ObjectKey(name.to_owned())
}

fn chunks(count: u8) -> Body {
    stream::iter(0..count)
        .map(|number| Ok(vec![number; CHUNK_BYTES].into()))
        .boxed()
}

async fn read(files: &Storage, name: &str) -> Option<Vec<u8>> {
    let object = files.read(&key(name), None).await.unwrap()?;
    let size = object.size;
    let bytes = object.into_bytes().await.unwrap();
    assert_eq!(size, bytes.len() as u64);
    Some(bytes)
}

fn browser() -> Agent {
    Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None)
        .build()
        .into()
}

fn put(ticket: &UploadTicket, bytes: &[u8]) -> u16 {
    let call = ticket
        .headers
        .iter()
        .fold(browser().put(&ticket.url), |call, (name, value)| {
            call.header(name, value)
        });
    block_in_place(|| call.send(bytes))
        .unwrap()
        .status()
        .as_u16()
}

pub fn get(url: &str) -> Response<Vec<u8>> {
    block_in_place(|| {
        browser()
            .get(url)
            .call()
            .unwrap()
            .map(|mut body| body.read_to_vec().unwrap())
    })
}
