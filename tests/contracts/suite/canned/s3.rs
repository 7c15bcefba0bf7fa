use futures::{StreamExt, stream};
use sheaf_app::ports::{Files, ObjectKey};
use sheaf_aws::Bucket;

use super::{Canned, Reply};

fn error(status: u16, code: &str) -> Reply {
    Reply::With(status, format!("<Error><Code>{code}</Code></Error>"))
}

fn ok(body: &str) -> Reply {
    Reply::With(200, body.to_owned())
}

fn bucket(canned: &Canned) -> Bucket {
    Bucket::new(&canned.account(), "bucket".to_owned())
}

fn key() -> ObjectKey {
    ObjectKey("a/b".to_owned())
}

#[tokio::test]
async fn a_read_outlasts_throttling_and_a_dropped_reply() {
    let canned = Canned::new(
        [error(503, "SlowDown"), Reply::Dropped, ok("bytes")].map(|reply| ("GET", reply)),
    )
    .await;
    let object = bucket(&canned).read(&key(), None).await.unwrap().unwrap();
    assert_eq!(object.into_bytes().await.unwrap(), b"bytes");
}

#[tokio::test]
async fn forbidden_means_missing_only_to_a_role_that_cannot_list() {
    let canned = Canned::new(vec![("GET", error(403, "AccessDenied")); 2]).await;
    assert!(bucket(&canned).read(&key(), None).await.is_err());
    assert!(
        bucket(&canned)
            .unlisted()
            .read(&key(), None)
            .await
            .unwrap()
            .is_none()
    );
}

#[tokio::test]
async fn a_write_that_fails_part_way_drops_its_parts() {
    let created =
        "<InitiateMultipartUploadResult><UploadId>one</UploadId></InitiateMultipartUploadResult>";
    let script = [
        ("POST /", ok(created)),
        ("PUT /", error(403, "AccessDenied")),
        ("DELETE /", ok("")),
    ];
    let canned = Canned::new(script).await;
    let body = stream::iter([Ok(vec![0; 9 << 20].into())]).boxed();
    assert!(bucket(&canned).write(&key(), body).await.is_err());
    assert!(canned.calls_with("DELETE /")[0].contains("uploadId=one"));
}

#[tokio::test]
async fn erasing_follows_the_listing_to_its_end() {
    let first = "<ListVersionsResult><IsTruncated>true</IsTruncated><NextKeyMarker>a/b</NextKeyMarker>\
        <NextVersionIdMarker>v1</NextVersionIdMarker>\
        <Version><Key>a/b</Key><VersionId>v1</VersionId></Version></ListVersionsResult>";
    let last = "<ListVersionsResult><IsTruncated>false</IsTruncated>\
        <DeleteMarker><Key>a/b</Key><VersionId>v2</VersionId></DeleteMarker></ListVersionsResult>";
    let script = [
        ("version-id-marker=v1", ok(last)),
        ("GET", ok(first)),
        ("DELETE", ok("")),
        ("DELETE", ok("")),
    ];
    let canned = Canned::new(script).await;
    bucket(&canned).erase(&key()).await.unwrap();
    assert_eq!(
        ["versionId=v1", "versionId=v2"].map(|version| canned.calls_with(version).len()),
        [1, 1]
    );
}
