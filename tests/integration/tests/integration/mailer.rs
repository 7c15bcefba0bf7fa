//! The sender's trouble pauses all mail and fails none. A dead address is a bounce.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jiff::Timestamp;
use serde_json::json;
use sheaf_app::{
    App,
    jobs::Worker,
    ports::{Mailer, OutgoingMail},
    usage::Plan,
};
use sheaf_domain::request::Delivery;

use crate::world::{
    CLIENT, Caller, DAY, HOUR, MINUTE, OWNER, Options, SECOND, World, ask, but, text,
};

/// A server that takes so many mails in any minute.
pub struct Provider {
    app: App,
    outbox: Arc<dyn Mailer>,
    pub a_minute: Mutex<usize>,
    taken: Mutex<Vec<(Timestamp, String)>>,
    refused: Mutex<usize>,
}

impl Provider {
    pub fn serve(world: &mut World, a_minute: usize) -> Arc<Self> {
        let provider = Arc::new(Self {
            app: world.app.clone(),
            outbox: world.outbox.clone(),
            a_minute: a_minute.into(),
            taken: Mutex::default(),
            refused: Mutex::default(),
        });
        world.worker = Worker::new(world.app.clone(), provider.clone());
        provider
    }

    pub fn recover(&self) {
        *self.a_minute.lock().unwrap() = usize::MAX;
    }

    pub fn recipients(&self) -> Vec<String> {
        self.taken
            .lock()
            .unwrap()
            .iter()
            .map(|(_, to)| to.clone())
            .collect()
    }

    fn refused(&self) -> usize {
        *self.refused.lock().unwrap()
    }

    fn takes(&self, mail: &OutgoingMail) -> bool {
        let now = self.app.now();
        let mut taken = self.taken.lock().unwrap();
        let recent = taken.iter().filter(|(at, _)| *at > now - MINUTE).count();
        let has_room =
            recent < *self.a_minute.lock().unwrap() && !mail.to.email.as_str().starts_with("never");
        if has_room {
            taken.push((now, mail.to.email.to_string()));
        }
        has_room
    }
}

#[async_trait]
impl Mailer for Provider {
    async fn send(&self, mail: &OutgoingMail) -> Delivery {
        if self.takes(mail) {
            return self.outbox.send(mail).await;
        }
        *self.refused.lock().unwrap() += 1;
        Delivery::Paused {
            reason: format!("451 4.7.1 <{}> Slow down", mail.to.email),
        }
    }
}

/// With no reminders. Gives the request's path.
pub async fn send_to(owner: &Caller, email: &str) -> String {
    let fields = json!({ "recipient": { "email": email }, "cadence": [] });
    let request = owner
        .post("/v1/requests", but(ask(&["Passport"]), fields))
        .await
        .is(201)
        .json();
    format!("/v1/requests/{}", text(&request["id"]))
}

async fn needing_attention(world: &World) -> Vec<String> {
    let rows = world
        .owner()
        .await
        .all("/v1/requests?status=attention")
        .await;
    rows.iter().map(|row| text(&row["attention"])).collect()
}

#[tokio::test]
async fn mail_keeps_to_the_pace_that_the_server_allows() {
    let mut world = World::new().await;
    let provider = Provider::serve(&mut world, 30);
    let owner = world.owner().await;
    for client in 0..120 {
        send_to(&owner, &format!("client{client}@example.test")).await;
    }
    world.pass(MINUTE * 4).await;
    assert_eq!(provider.recipients().len(), 120);
    assert!(provider.refused() <= 25, "{} refused", provider.refused());
    assert!(needing_attention(&world).await.is_empty());
}

#[tokio::test]
async fn four_days_of_trouble_fail_no_mail_to_clients_or_members_and_use_up_no_limit() {
    let plan = Plan {
        mails_a_day: Some(3),
        ..Plan::default()
    };
    let mut world = World::with(Options {
        plan,
        ..Options::default()
    })
    .await;
    let provider = Provider::serve(&mut world, 0);
    let owner = world.owner().await;
    owner
        .post("/v1/invitations", json!({ "email": "colleague@firm.test" }))
        .await
        .is(201);
    for client in ["a@example.test", "b@example.test", "c@example.test"] {
        send_to(&owner, client).await;
    }
    world
        .agent()
        .await
        .propose(but(ask(&["P60"]), json!({ "urgent": true })))
        .await;
    world.pass(HOUR).await;
    assert_eq!(needing_attention(&world).await, ["mail_waiting"; 3]);
    provider.recover();
    world.pass(MINUTE * 11).await;
    assert_eq!(provider.recipients().len(), 5);

    *provider.a_minute.lock().unwrap() = 0;
    owner
        .post("/v1/invitations", json!({ "email": "later@firm.test" }))
        .await
        .is(201);
    world.outage(DAY).await;
    send_to(&world.owner().await, "d@example.test").await;
    for _ in 0..96 {
        world.outage(HOUR).await;
        world.settle().await;
    }
    assert!(
        !world
            .audited()
            .await
            .iter()
            .any(|event| event.ends_with(".failed"))
    );
    provider.recover();
    world.pass(MINUTE * 11).await;
    assert_eq!(world.outbox.to("later@firm.test").len(), 1);
    assert_eq!(world.outbox.to("d@example.test").len(), 1);
}

#[tokio::test]
async fn a_mail_that_always_brings_a_pause_keeps_no_other_from_going() {
    let mut world = World::new().await;
    let provider = Provider::serve(&mut world, usize::MAX);
    let owner = world.owner().await;
    for client in ["never@example.test", "a@example.test", "b@example.test"] {
        send_to(&owner, client).await;
    }
    world.pass(MINUTE).await;
    assert_eq!(provider.recipients(), ["a@example.test", "b@example.test"]);
}

#[tokio::test]
async fn a_start_tries_the_server_at_once() {
    let mut world = World::new().await;
    let provider = Provider::serve(&mut world, 0);
    send_to(&world.owner().await, CLIENT).await;
    world.pass(HOUR).await;
    provider.recover();
    world.worker.release_claims().await.unwrap();
    world.outage(SECOND).await;
    assert_eq!(provider.recipients(), [CLIENT]);
}

#[tokio::test]
async fn a_dead_address_stops_its_reminders_and_the_member_hears_at_once() {
    let world = World::new().await;
    world.outbox.answer([Delivery::Bounced {
        reason: "550 5.1.1 No such user".to_owned(),
    }]);
    world
        .owner()
        .await
        .post("/v1/requests", ask(&["Passport"]))
        .await
        .is(201);
    world.settle().await;
    assert_eq!(
        world.outbox.last_to(OWNER).subject,
        "Mail to Test Client has stopped"
    );

    send_to(&world.owner().await, CLIENT).await;
    world.pass(DAY * 30).await;
    assert!(world.outbox.to(CLIENT).is_empty());
    assert_eq!(needing_attention(&world).await, ["undeliverable"; 2]);
}

#[tokio::test]
async fn a_members_own_address_is_not_shut_off_by_one_refusal() {
    let world = World::new().await;
    world.outbox.answer(vec![
        Delivery::Bounced {
            reason: "550 5.1.1 No such user".to_owned()
        };
        2
    ]);
    let path = send_to(&world.owner().await, CLIENT).await;
    world.settle().await;
    assert_eq!(
        world.owner().await.get(&path).await.json()["mails"][1]["state"],
        "failed"
    );

    send_to(&world.owner().await, CLIENT).await;
    world.settle().await;
    assert_eq!(world.outbox.to(OWNER).len(), 1);
}
