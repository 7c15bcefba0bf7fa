//! Answers for the check, as it would through file storage.

use serde_json::{Value, json};
use sheaf_app::{
    files::{CHECK_INPUTS, FileAddress, ORDERS, Order, sha256},
    ports::{Files, ObjectKey},
};

use super::{Sent, World, but, text};

impl World {
    /// Makes each PDF that is ordered. Its text is the order, so that a test can see what went into it.
    pub async fn make_pdfs(&self) {
        self.settle().await;
        for key in self.files.list(ORDERS).await {
            let address = FileAddress::parse(ORDERS, &key.0).unwrap();
            let order = self.object(&key).await.unwrap();
            if matches!(serde_json::from_slice(&order).unwrap(), Order::Bind(_)) {
                let pdf = [b"%PDF-1.7 ", &order[..]].concat();
                let outcome =
                    json!({ "made": { "size": pdf.len(), "sha256": sha256(&pdf[..]).unwrap() } });
                self.files
                    .write_bytes(&address.product(), pdf)
                    .await
                    .unwrap();
                self.answer_order(address, outcome).await;
            }
        }
        self.settle().await;
    }

    pub async fn fail_pdfs(&self) {
        self.settle().await;
        for key in self.files.list(ORDERS).await {
            self.answer_order(FileAddress::parse(ORDERS, &key.0).unwrap(), json!("failed"))
                .await;
        }
    }

    pub async fn object(&self, key: &ObjectKey) -> Option<Vec<u8>> {
        let object = self.files.read(key, None).await.unwrap()?;
        Some(object.into_bytes().await.unwrap())
    }

    /// Of a file that the check has yet to answer for.
    pub async fn address_of(&self, file: &str) -> FileAddress {
        let keys = [
            self.files.list(CHECK_INPUTS).await,
            self.files.list(ORDERS).await,
        ]
        .concat();
        let key = keys
            .iter()
            .find(|key| key.0.ends_with(file))
            .expect("the check was asked");
        FileAddress::parse(key.0.split('/').next().unwrap(), &key.0).unwrap()
    }

    /// `more` is laid over an answer that finds nothing wrong with so many pages.
    pub async fn check(&self, file: &str, pages: u32, more: Value) {
        let address = self.address_of(file).await;
        let mut answer = but(
            json!({ "findings": {}, "previews": pages, "has_thumbnail": true }),
            more,
        );
        answer["findings"] = but(
            json!({ "flags": [], "pages": pages }),
            answer["findings"].take(),
        );
        self.files
            .write_bytes(&address.findings(), answer.to_string().into_bytes())
            .await
            .unwrap();
        self.worker.on_findings(address).await.unwrap();
    }

    async fn answer_order(&self, address: FileAddress, outcome: Value) {
        self.files
            .write_bytes(&address.outcome(), outcome.to_string().into_bytes())
            .await
            .unwrap();
        self.worker.on_outcome(address).await.unwrap();
    }
}

impl Sent<'_> {
    pub async fn upload_unsorted(&self, name: &str, bytes: &[u8]) -> String {
        let body = json!({ "name": name, "size": bytes.len() });
        let announced = self
            .client
            .post(&format!("{}/files", self.link), body)
            .await
            .is(201)
            .json();
        let url = text(&announced["upload"]["url"]);
        self.client
            .call(axum::http::Method::PUT, &url, bytes.to_vec())
            .await
            .is(200);
        let file = text(&announced["id"]);
        self.complete(&file).await.is(200);
        file
    }
}
