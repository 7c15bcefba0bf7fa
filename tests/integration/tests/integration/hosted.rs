//! The rules that only a hosted Sheaf meets: an identity provider, a gateway for keys, and exports built by a job.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use serde_json::json;
use sheaf_app::{
    Error, IdempotencyKey,
    api_keys::NewKey,
    auth::{Arrival, SessionToken, SignedIn},
    exports::ArchiveDelivery,
    ports::{
        CodeCheck, Identity, IdentityProvider, Metering, NewAuthenticator, PortError, SignInAttempt,
    },
};
use sheaf_domain::{
    ids::KeyId,
    key::{Controls, KeyKind, KeyStatus},
};

use crate::world::{
    BASE, CLIENT, Caller, HOUR, MINUTE, ORIGIN, OWNER, Options, PASSWORD, World, ask, text,
};

/// Takes a code for the address that it vouches for.
#[derive(Default)]
struct Provider {
    disabled: Mutex<Vec<&'static str>>,
}

#[async_trait]
impl IdentityProvider for Provider {
    fn authorize_url(&self, attempt: &SignInAttempt) -> String {
        attempt.state.clone()
    }

    async fn redeem(&self, code: &str, _: &SignInAttempt) -> Result<Option<Identity>, PortError> {
        Ok(Some(Identity {
            subject: format!("subject of {code}"),
            email: code.parse().unwrap(),
        }))
    }

    async fn begin_authenticator(
        &self,
        _: &str,
        _: &SignInAttempt,
    ) -> Result<Option<(Identity, NewAuthenticator)>, PortError> {
        Ok(None)
    }

    async fn confirm_authenticator(&self, _: &str, _: &str) -> Result<CodeCheck, PortError> {
        Ok(CodeCheck::TooLate)
    }

    async fn is_enabled(&self, user: &str) -> Result<bool, PortError> {
        Ok(!self.disabled.lock().unwrap().contains(&user))
    }

    fn sign_out_url(&self, then: &str) -> String {
        then.to_owned()
    }
}

/// The values that it holds. Each is its own id.
#[derive(Default)]
struct Gateway(Mutex<BTreeSet<String>>);

impl Gateway {
    fn holds(&self) -> Vec<String> {
        self.0.lock().unwrap().iter().cloned().collect()
    }
}

#[async_trait]
impl Metering for Gateway {
    async fn register(&self, _: KeyId, digest: &str) -> Result<String, PortError> {
        self.0.lock().unwrap().insert(digest.to_owned());
        Ok(digest.to_owned())
    }

    async fn remove(&self, gateway_id: &str) -> Result<(), PortError> {
        self.0.lock().unwrap().remove(gateway_id);
        Ok(())
    }
}

async fn metered_as(world: &World, secret: &str) -> String {
    world
        .app
        .authorize_key(secret)
        .await
        .unwrap()
        .unwrap()
        .metered_as
}

async fn come_back(world: &World, email: &str, next: &str) -> Result<Arrival, Error> {
    let provider = Provider::default();
    let departure = world.app.depart_to_provider(&provider, next);
    world
        .app
        .arrive_from_provider(&provider, &departure.ticket, &departure.url, email)
        .await
}

async fn arrive(world: &World, email: &str, next: &str) -> Result<SignedIn, Error> {
    world
        .app
        .signed_in(&come_back(world, email, next).await?.session)
        .await
}

/// Gives the path of the link in the mail.
async fn invite(world: &World, email: &str) -> String {
    world
        .owner()
        .await
        .post("/v1/invitations", json!({ "email": email }))
        .await
        .is(201);
    world.settle().await;
    world
        .outbox
        .last_to(email)
        .text
        .lines()
        .find_map(|line| line.strip_prefix(BASE))
        .unwrap()
        .to_owned()
}

fn browser(world: &World, session: &SessionToken) -> Caller {
    world
        .nobody()
        .with("cookie", format!("__Host-sheaf_session={}", session.0))
        .with("origin", ORIGIN)
}

#[tokio::test]
async fn only_the_invited_address_joins_and_once_removed_it_stays_out() {
    let world = World::new().await;
    let owner = world.owner().await;
    let join = &invite(&world, "invited@firm.test").await;

    assert!(matches!(
        arrive(&world, "other@firm.test", join).await,
        Err(Error::NotSignedIn)
    ));
    assert!(matches!(
        arrive(&world, OWNER, "/").await,
        Err(Error::NotSignedIn)
    ));
    let joined = arrive(&world, "invited@firm.test", join).await.unwrap();
    assert_eq!(
        (joined.workspace().settings.name.as_str(), joined.is_owner()),
        ("Test Firm", false)
    );
    owner
        .delete(&format!("/v1/members/{}", joined.member().id))
        .await
        .is(204);
    assert!(matches!(
        arrive(&world, "invited@firm.test", "/").await,
        Err(Error::NotSignedIn)
    ));
}

#[tokio::test]
async fn an_invitee_who_signs_in_at_the_plain_address_is_led_to_the_invitation_and_joins() {
    let world = World::new().await;
    let join = invite(&world, "invited@firm.test").await;
    let first = come_back(&world, "invited@firm.test", "/").await.unwrap();
    assert_eq!(first.next, join);

    for next in [&join, &join, "/"] {
        let joined = arrive(&world, "invited@firm.test", next).await.unwrap();
        assert_eq!(joined.workspace().settings.name, "Test Firm");
        assert!(!joined.is_owner());
    }
    browser(&world, &first.session)
        .get("/v1/requests")
        .await
        .is(401);
}

#[tokio::test]
async fn a_workspace_with_work_in_it_is_not_given_up_for_an_invitation() {
    let world = World::new().await;
    let early = come_back(&world, "early@firm.test", "/").await.unwrap();
    assert_eq!(early.next, "/settings?done=welcome");
    let own = browser(&world, &early.session);
    own.post("/v1/requests", ask(&["Passport"])).await.is(201);
    let join = invite(&world, "early@firm.test").await;

    let Err(Error::Invalid(refusal)) = arrive(&world, "early@firm.test", &join).await else {
        panic!("they were not told what stands in the way")
    };
    assert!(
        refusal
            .about("email")
            .unwrap()
            .contains("Erase its clients")
    );
    let client = text(&own.all("/v1/clients").await[0]["id"]);
    assert!(own.delete(&format!("/v1/clients/{client}")).await.status < 300);
    world.pass(MINUTE).await;
    assert_eq!(
        arrive(&world, "early@firm.test", &join)
            .await
            .unwrap()
            .workspace()
            .settings
            .name,
        "Test Firm"
    );
}

#[tokio::test]
async fn the_session_of_a_disabled_user_ends_within_the_hour_and_stays_ended() {
    let world = World::new().await;
    let provider = Arc::new(Provider::default());
    let app = world.app.clone().with_identity_provider(provider.clone());
    let leaver = come_back(&world, "leaver@firm.test", "/")
        .await
        .unwrap()
        .session;
    let stayer = come_back(&world, "stayer@firm.test", "/")
        .await
        .unwrap()
        .session;
    // As those of 0.1.0, this one has no subject.
    let reply = world
        .nobody()
        .post(
            "/v1/session",
            json!({ "email": OWNER, "password": PASSWORD }),
        )
        .await;
    let older = SessionToken(reply.cookie().split_once('=').unwrap().1.to_owned());
    provider
        .disabled
        .lock()
        .unwrap()
        .extend(["subject of leaver@firm.test", OWNER]);

    for _ in 0..2 {
        world.pass(HOUR).await;
        assert!(matches!(
            app.signed_in(&leaver).await,
            Err(Error::NotSignedIn)
        ));
        assert!(matches!(
            app.signed_in(&older).await,
            Err(Error::NotSignedIn)
        ));
        app.signed_in(&stayer).await.unwrap();
        provider.disabled.lock().unwrap().clear();
    }
}

#[tokio::test]
async fn a_key_is_activating_until_the_gateway_has_it_and_leaves_when_revoked() {
    let world = World::new().await;
    let gateway = Arc::new(Gateway::default());
    let app = world.app.clone().with_metered_keys();
    let worker = world.worker.clone().with_metering(gateway.clone());
    let who = arrive(&world, "new@firm.test", "/").await.unwrap();
    let name = "Assistant".to_owned();
    let controls = Controls::default();
    let new = NewKey {
        name,
        kind: KeyKind::Agent,
        controls,
        is_test: false,
        last_day: String::new(),
    };
    let issued = app
        .issue_key(&who, &new, &IdempotencyKey::default())
        .await
        .unwrap();
    assert_eq!(issued.key.status(world.now()), KeyStatus::Activating);

    worker.sweep().await.unwrap();
    assert_eq!(
        app.key(&who, issued.key.id)
            .await
            .unwrap()
            .status(world.now()),
        KeyStatus::Active
    );
    let secret = issued.secret.unwrap();
    assert_eq!(gateway.holds(), [metered_as(&world, &secret).await]);
    assert_eq!(hex::decode(&gateway.holds()[0]).unwrap().len(), 32);
    app.revoke_key(&who, issued.key.id).await.unwrap();
    worker.sweep().await.unwrap();
    assert!(gateway.holds().is_empty());
}

#[tokio::test]
async fn keys_that_the_gateway_holds_readably_are_replaced_and_work_throughout() {
    let mut world = World::new().await;
    let gateway = Arc::new(Gateway::default());
    world.worker = world.worker.clone().with_metering(gateway.clone());
    let owner = world.owner().await;
    let mut keys = Vec::new();
    for name in ["Kept", "Revoked meanwhile"] {
        let key = owner
            .post("/v1/keys", json!({ "name": name }))
            .await
            .is(201)
            .json();
        let id = text(&key["id"]);
        let secret = text(&key["key"]);
        let as_0_1_0_left_it =
            format!(r#""gateway":{}"#, json!({ "registered": { "id": secret } }));
        world
            .store
            .alter_last(&id, r#""gateway":"none""#, &as_0_1_0_left_it)
            .await;
        gateway.0.lock().unwrap().insert(secret.clone());
        keys.push((id, secret));
    }
    let [(_, kept), (revoked, _)] = &keys[..] else {
        unreachable!()
    };

    world.worker.replace_readable_keys().await.unwrap();
    world.pass(MINUTE * 10).await;
    assert_eq!(gateway.holds().len(), 4);
    assert_eq!(metered_as(&world, kept).await, *kept);
    owner.delete(&format!("/v1/keys/{revoked}")).await.is(204);

    world.pass(MINUTE * 10).await;
    assert_eq!(gateway.holds(), [metered_as(&world, kept).await]);
    assert_ne!(gateway.holds()[0], *kept);
}

#[tokio::test]
async fn a_store_that_is_younger_than_its_workspaces_is_taken_up_once() {
    let world = World::new().await;
    assert!(
        !world
            .worker
            .is_newly_restored(world.now() - HOUR)
            .await
            .unwrap()
    );
    world
        .owner()
        .await
        .post("/v1/requests", ask(&["Passport"]))
        .await
        .is(201);

    let made_at = world.now();
    assert!(world.worker.is_newly_restored(made_at).await.unwrap());
    world.worker.take_up_restored_store(made_at).await.unwrap();
    world.pass(HOUR).await;
    assert!(world.outbox.to(CLIENT).is_empty());
    assert!(!world.worker.is_newly_restored(made_at).await.unwrap());
    assert!(world.worker.is_newly_restored(world.now()).await.unwrap());
}

#[tokio::test]
async fn the_export_is_waited_for() {
    let world = World::with(Options {
        archives: ArchiveDelivery::Stored,
        ..Options::default()
    })
    .await;
    let owner = world.owner().await;
    owner.get("/v1/export").await.is(202);
    world.settle().await;
    let zip = world
        .nobody()
        .get(owner.get("/v1/export").await.is(303).header("location"))
        .await
        .is(200);
    assert!(zip.unzipped().contains_key("members.json"));
}
