//! One MiniStack for the whole run, and fresh resources in it for each test.

use std::{
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::LazyLock,
    time::Duration,
};

use aws_credential_types::Credentials;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, KeySchemaElement, KeyType, ScalarAttributeType,
};
use aws_sdk_s3::types::{BucketVersioningStatus, VersioningConfiguration};
use aws_types::SdkConfig;
use sheaf_aws::{Account, Bucket, Table};
use uuid::Uuid;

use crate::samples::new_id;

/// It stops when this process ends, because that closes its standard input.
static EMULATOR: LazyLock<(String, Child)> = LazyLock::new(|| {
    let mut command = Command::new(in_repository("infra/emulator"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let address = BufReader::new(child.stdout.take().unwrap()).lines().next();
    (
        address
            .expect("the emulator starts once infra/tools has installed it")
            .unwrap(),
        child,
    )
});

pub fn in_repository(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../..", path].iter().collect()
}

pub fn address() -> &'static str {
    &EMULATOR.0
}

pub fn account_at(endpoint: Option<&str>) -> Account {
    let credentials = Credentials::new("test", "test", None, None, "tests");
    Account::new(
        "us-east-1".to_owned(),
        credentials,
        endpoint.map(str::to_owned),
    )
}

pub fn account() -> Account {
    account_at(Some(address()))
}

pub fn config() -> SdkConfig {
    account().config(Duration::from_secs(120))
}

pub fn new_name() -> String {
    format!("test-{}", new_id::<Uuid>())
}

pub async fn table() -> Table {
    let name = new_name();
    let client = aws_sdk_dynamodb::Client::new(&config());
    let mut call = client
        .create_table()
        .table_name(&name)
        .billing_mode(BillingMode::PayPerRequest);
    for (attribute, role) in [("pk", KeyType::Hash), ("sk", KeyType::Range)] {
        let definition = AttributeDefinition::builder().attribute_name(attribute);
        call = call
            .attribute_definitions(
                definition
                    .attribute_type(ScalarAttributeType::S)
                    .build()
                    .unwrap(),
            )
            .key_schema(
                KeySchemaElement::builder()
                    .attribute_name(attribute)
                    .key_type(role)
                    .build()
                    .unwrap(),
            );
    }
    call.send().await.unwrap();
    Table::new(&account(), name)
}

pub async fn bucket() -> Bucket {
    let name = new_name();
    let client = aws_sdk_s3::Client::new(&config());
    client.create_bucket().bucket(&name).send().await.unwrap();
    let versioned = VersioningConfiguration::builder()
        .status(BucketVersioningStatus::Enabled)
        .build();
    client
        .put_bucket_versioning()
        .bucket(&name)
        .versioning_configuration(versioned)
        .send()
        .await
        .unwrap();
    Bucket::new(&account(), name)
}
