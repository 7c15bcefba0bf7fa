//! A key, and the member's side of deciding on what it proposes.

use serde_json::{Value, json};

use super::{Caller, Reply, World, ask, but, text};

pub struct Key {
    pub id: String,
    pub caller: Caller,
}

/// A request as an agent proposes it.
pub fn proposal(request: Value) -> Value {
    but(
        request,
        json!({ "reason": "The member asked me to.", "evidence": "\"Please ask for it\"" }),
    )
}

impl World {
    pub async fn key(&self, options: Value) -> Key {
        let issued = self
            .owner()
            .await
            .post(
                "/v1/keys",
                but(json!({ "name": "Assistant", "kind": "agent" }), options),
            )
            .await
            .is(201)
            .json();
        Key {
            id: text(&issued["id"]),
            caller: self.nobody().with("x-api-key", text(&issued["key"])),
        }
    }

    pub async fn agent(&self) -> Key {
        self.key(json!({})).await
    }

    pub async fn trusted_agent(&self, per_day: u32) -> Key {
        let key = self.agent().await;
        let limits = json!({ "per_day": per_day, "until": "2027-02-01" });
        self.owner()
            .await
            .put(&format!("/v1/keys/{}/standing", key.id), limits)
            .await
            .is(200);
        key
    }

    /// A request that follows a new template, which asks for one document, as it stands.
    pub async fn templated(&self, document: &str) -> Value {
        let template = json!({ "name": document, "documents": [{ "title": document }] });
        let template = self
            .owner()
            .await
            .post("/v1/templates", template)
            .await
            .is(201)
            .json();
        but(ask(&[]), json!({ "template_id": template["id"] }))
    }

    pub async fn approval(&self, id: &str) -> Value {
        self.owner()
            .await
            .get(&format!("/v1/approvals/{id}"))
            .await
            .is(200)
            .json()
    }

    pub async fn approve(&self, id: &str) -> Reply {
        let digest = self.approval(id).await["digest"].clone();
        self.owner()
            .await
            .post(
                &format!("/v1/approvals/{id}/approve"),
                json!({ "digest": digest }),
            )
            .await
    }

    pub async fn reject(&self, id: &str, reason: &str) -> Reply {
        self.owner()
            .await
            .post(
                &format!("/v1/approvals/{id}/reject"),
                json!({ "reason": reason }),
            )
            .await
    }
}

impl Key {
    /// Posts to a route under `/agent/v1/` that proposes.
    pub async fn submit(&self, route: &str, body: Value) -> Value {
        self.caller
            .post(&format!("/agent/v1/{route}"), proposal(body))
            .await
            .is(202)
            .json()
    }

    /// Gives the approval's id.
    pub async fn propose(&self, request: Value) -> String {
        text(&self.submit("requests", request).await["approval"]["id"])
    }

    pub async fn follow_up(&self, request: &str, message: &str) -> Value {
        self.submit(
            &format!("requests/{request}/message"),
            json!({ "message": message }),
        )
        .await
    }

    pub async fn remind(&self, requests: &[&str]) -> Value {
        self.submit("reminders", json!({ "request_ids": requests }))
            .await
    }

    pub async fn next_step(&self, approval: &str) -> String {
        text(&self.get(&format!("approvals/{approval}")).await["next_step"])
    }

    pub async fn get(&self, route: &str) -> Value {
        self.caller
            .get(&format!("/agent/v1/{route}"))
            .await
            .is(200)
            .json()
    }

    pub async fn attach(&self, name: &str, content_base64: &str) -> String {
        let body = json!({ "name": name, "content_base64": content_base64 });
        text(
            &self
                .caller
                .post("/agent/v1/attachments", body)
                .await
                .is(201)
                .json()["id"],
        )
    }
}
