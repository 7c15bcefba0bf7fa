//! The one big record that holds the rows of an import or a bulk send.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use async_trait::async_trait;
use axum::http::Method;
use jiff::{SignedDuration, Timestamp};
use sheaf_app::{
    App,
    jobs::Worker,
    ports::{
        Clock, CommitError, ItemKey, PortError, Range, RangePage, Store, StoreItem, Transaction,
    },
};
use sheaf_embedded::DataFolder;

use crate::world::{BASE, Caller, MINUTE, World, text};

/// Counts the bytes of each item that a commit touches. DynamoDB bills them all, even for a mere condition.
struct Billed {
    store: Arc<dyn Store>,
    bytes: AtomicUsize,
}

#[async_trait]
impl Store for Billed {
    async fn get(&self, key: &ItemKey) -> Result<Option<StoreItem>, PortError> {
        self.store.get(key).await
    }

    async fn range(&self, range: &Range) -> Result<RangePage, PortError> {
        self.store.range(range).await
    }

    async fn commit(&self, transaction: &Transaction) -> Result<(), CommitError> {
        for write in transaction.writes() {
            let bytes = self
                .get(write.key())
                .await
                .unwrap()
                .map_or(0, |item| item.body.len());
            self.bytes.fetch_add(bytes, Ordering::Relaxed);
        }
        self.store.commit(transaction).await
    }
}

struct ClockOf(App);

#[async_trait]
impl Clock for ClockOf {
    fn now(&self) -> Timestamp {
        self.0.now()
    }

    async fn sleep(&self, _: SignedDuration) {}
}

/// Gives the id of the import.
async fn import(owner: &Caller, clients: usize) -> String {
    let rows: String = (0..clients)
        .map(|row| format!("Client {row},client{row}@example.test\n"))
        .collect();
    let begun = owner
        .call(
            Method::POST,
            "/v1/clients/import?save=true",
            format!("Name,Email\n{rows}"),
        )
        .await;
    text(&begun.is(200).json()["progress"]["id"])
}

#[tokio::test]
async fn a_row_is_not_billed_for_all_the_others() {
    const CLIENTS: usize = 100;
    let world = World::new().await;
    let owner = world.owner().await;
    import(&owner, CLIENTS).await;

    let store = Arc::new(Billed {
        store: world.store.clone(),
        bytes: AtomicUsize::default(),
    });
    let secret = DataFolder::open(world.folder.path())
        .unwrap()
        .secret()
        .unwrap();
    let app = App::new(
        store.clone(),
        world.files.clone(),
        secret,
        BASE.parse().unwrap(),
    );
    let worker = Worker::new(
        app.with_clock(Arc::new(ClockOf(world.app.clone()))),
        world.outbox.clone(),
    );
    worker.sweep().await.unwrap();
    assert_eq!(owner.all("/v1/clients").await.len(), CLIENTS);
    let bytes_a_row = store.bytes.load(Ordering::Relaxed) / CLIENTS;
    assert!(bytes_a_row < 1_000, "{bytes_a_row}");
}

#[tokio::test]
async fn a_client_who_is_erased_in_the_middle_of_a_turn_is_not_imported_again() {
    let world = World::new().await;
    let owner = world.owner().await;
    let known = serde_json::json!({ "name": "Client 2", "email": "client2@example.test" });
    let known = text(&owner.post("/v1/clients", known).await.is(201).json()["id"]);
    let id = import(&owner, 3).await;

    let erase = async {
        owner.delete(&format!("/v1/clients/{known}")).await;
        world.pass(MINUTE).await;
    };
    tokio::join!(biased; world.store.overtake(id.leak(), erase), world.settle());
    world.pass(MINUTE).await;
    let names: Vec<_> = owner
        .all("/v1/clients")
        .await
        .iter()
        .map(|client| text(&client["name"]))
        .collect();
    assert_eq!(names, ["Client 0", "Client 1"]);
}
