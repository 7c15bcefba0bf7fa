//! A request that has gone out, seen from both ends.

use axum::http::Method;
use serde_json::{Value, json};
use sheaf_app::ports::{Files, OutgoingMail};
use sheaf_domain::findings::Findings;

use super::{BASE, Caller, Reply, World, ask, but, text};

pub const PDF: &[u8] = b"%PDF-1.7 enough to be taken as one";

pub struct Sent<'a> {
    world: &'a World,
    pub id: String,
    pub path: String,
    pub link: String,
    pub documents: Vec<String>,
    pub client: Caller,
}

impl World {
    pub async fn send(&self, titles: &[&str]) -> Sent<'_> {
        self.send_json(ask(titles)).await
    }

    pub async fn send_json(&self, body: Value) -> Sent<'_> {
        let request = self
            .owner()
            .await
            .post("/v1/requests", body)
            .await
            .is(201)
            .json();
        self.sent(&text(&request["id"])).await
    }

    /// Follows up a request by its id, taking the link from the last mail to its client.
    pub async fn sent(&self, id: &str) -> Sent<'_> {
        self.settle().await;
        let path = format!("/v1/requests/{id}");
        let request = self.owner().await.get(&path).await.is(200).json();
        Sent {
            world: self,
            id: id.to_owned(),
            path,
            link: Sent::link_in(&self.outbox.last_to(&text(&request["recipient"]["email"]))),
            documents: request["documents"]
                .as_array()
                .unwrap()
                .iter()
                .map(|document| text(&document["id"]))
                .collect(),
            client: self.nobody(),
        }
    }
}

impl Sent<'_> {
    pub fn link_in(mail: &OutgoingMail) -> String {
        mail.text
            .lines()
            .find(|line| line.starts_with(&format!("{BASE}/u/")))
            .expect("a link")
            .to_owned()
    }

    /// The same request, through the link in the last mail to another of its people.
    pub fn through(&self, address: &str) -> Self {
        Self {
            world: self.world,
            id: self.id.clone(),
            path: self.path.clone(),
            link: Self::link_in(&self.world.outbox.last_to(address)),
            documents: self.documents.clone(),
            client: self.world.nobody(),
        }
    }

    pub async fn question(&self, key: &str) -> Value {
        let request = self.read().await;
        let mut questions = request["questions"].as_array().unwrap().iter();
        questions.find(|it| it["key"] == key).unwrap().clone()
    }

    pub async fn answer(&self, key: &str, value: impl Into<Value>) -> Reply {
        let body = json!({ "question_id": self.question(key).await["id"], "value": value.into() });
        self.client
            .post(&format!("{}/answers", self.link), body)
            .await
    }

    /// A form of the client's page.
    pub async fn press(&self, fields: &[(&str, &str)]) -> Reply {
        self.client.submit(&self.link, fields).await
    }

    /// Uploads a file that `content` tells from others, and answers for the check.
    pub async fn upload_checked(
        &self,
        document: usize,
        name: &str,
        content: &str,
        findings: Findings,
    ) -> String {
        let file = self
            .upload(document, name, format!("%PDF-1.4 {content}").as_bytes())
            .await;
        let address = std::iter::from_fn(|| self.world.next_arrival())
            .last()
            .unwrap();
        let answer =
            json!({ "findings": findings, "previews": 0, "has_thumbnail": true }).to_string();
        self.world
            .files
            .write_bytes(&address.findings(), answer.into_bytes())
            .await
            .unwrap();
        self.world.worker.on_findings(address).await.unwrap();
        file
    }

    pub async fn read(&self) -> Value {
        self.world
            .owner()
            .await
            .get(&self.path)
            .await
            .is(200)
            .json()
    }

    pub async fn statuses(&self) -> Vec<String> {
        self.read().await["documents"]
            .as_array()
            .unwrap()
            .iter()
            .map(|document| text(&document["status"]))
            .collect()
    }

    /// Posts to a route below the request, as its owner.
    pub async fn act(&self, action: &str, body: Value) -> Reply {
        self.world
            .owner()
            .await
            .post(&format!("{}/{action}", self.path), body)
            .await
    }

    pub async fn accept(&self, file: &str) -> Value {
        self.act(&format!("files/{file}/accept"), json!({}))
            .await
            .is(200)
            .json()
    }

    pub async fn refuse(&self, file: &str, reason: &str) -> Value {
        self.act(&format!("files/{file}/refuse"), json!({ "reason": reason }))
            .await
            .is(200)
            .json()
    }

    pub async fn page(&self) -> String {
        self.client.get(&self.link).await.is(200).text()
    }

    pub async fn announce(&self, document: usize, name: &str, size: usize) -> Reply {
        let body = json!({ "document_id": self.documents[document], "name": name, "size": size });
        self.client
            .post(&format!("{}/files", self.link), body)
            .await
    }

    /// Announces and PUTs, without saying that it is complete. Gives the file's id.
    pub async fn put(&self, document: usize, name: &str, bytes: &[u8]) -> String {
        let announced = self
            .announce(document, name, bytes.len())
            .await
            .is(201)
            .json();
        self.client
            .call(
                Method::PUT,
                &text(&announced["upload"]["url"]),
                bytes.to_vec(),
            )
            .await
            .is(200);
        text(&announced["id"])
    }

    pub async fn complete(&self, file: &str) -> Reply {
        self.client
            .post(&format!("{}/files/{file}/complete", self.link), json!({}))
            .await
    }

    pub async fn upload(&self, document: usize, name: &str, bytes: &[u8]) -> String {
        let file = self.put(document, name, bytes).await;
        self.complete(&file).await.is(200);
        file
    }

    /// Uploads for the first document, with more fields in the announcement.
    pub async fn upload_with(&self, fields: Value) -> String {
        let body =
            json!({ "document_id": self.documents[0], "name": "scan.pdf", "size": PDF.len() });
        let announced = self
            .client
            .post(&format!("{}/files", self.link), but(body, fields))
            .await
            .is(201)
            .json();
        self.client
            .call(Method::PUT, &text(&announced["upload"]["url"]), PDF)
            .await
            .is(200);
        let file = text(&announced["id"]);
        self.complete(&file).await.is(200);
        file
    }

    pub async fn upload_pdf(&self, document: usize) -> String {
        self.upload(document, "scan.pdf", PDF).await
    }
}
