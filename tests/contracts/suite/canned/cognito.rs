use std::{process::Command, sync::LazyLock};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::{hmac, rand::SystemRandom, rsa, signature::RSA_PKCS1_SHA256};
use serde_json::{Value, json};
use sheaf_app::ports::{Identity, IdentityProvider, PortError, SignInAttempt};
use sheaf_aws::{Cognito, UserPool};

use super::{Canned, Reply};
use crate::emulator::in_repository;

const ISSUER: &str = "https://issuer.example/pool";

static POOL_KEY: LazyLock<rsa::KeyPair> = LazyLock::new(new_key);

/// ring cannot make an RSA key, and the emulator's Python can.
fn new_key() -> rsa::KeyPair {
    let script = "import sys
from cryptography.hazmat.primitives import serialization as s
from cryptography.hazmat.primitives.asymmetric import rsa
key = rsa.generate_private_key(65537, 2048)
sys.stdout.buffer.write(key.private_bytes(s.Encoding.DER, s.PrivateFormat.PKCS8, s.NoEncryption()))";
    let made = Command::new(in_repository("target/tools/ministack/bin/python"))
        .args(["-c", script])
        .output();
    rsa::KeyPair::from_pkcs8(&made.expect("infra/tools has run").stdout).unwrap()
}

fn claims() -> Value {
    json!({
        "iss": ISSUER, "aud": "ours", "token_use": "id", "nonce": "nonce", "exp": 4_000_000_000_i64,
        "sub": "subject", "email": "Member@example.com", "email_verified": true,
    })
}

fn claims_with(name: &str, value: impl Into<Value>) -> Value {
    let mut claims = claims();
    claims[name] = value.into();
    claims
}

fn token(algorithm: &str, claims: &Value, sign: impl Fn(&[u8]) -> Vec<u8>) -> String {
    let parts = [&json!({"alg": algorithm, "kid": "one"}), claims];
    let signed = parts
        .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".");
    format!(
        "{signed}.{}",
        URL_SAFE_NO_PAD.encode(sign(signed.as_bytes()))
    )
}

fn by(key: &rsa::KeyPair) -> impl Fn(&[u8]) -> Vec<u8> {
    |message| {
        let mut signature = vec![0; key.public().modulus_len()];
        key.sign(
            &RSA_PKCS1_SHA256,
            &SystemRandom::new(),
            message,
            &mut signature,
        )
        .unwrap();
        signature
    }
}

fn cognito(canned: &Canned) -> Cognito {
    let pool = UserPool {
        id: "pool".to_owned(),
        login_url: canned.address.clone(),
        issuer: ISSUER.to_owned(),
        keys_url: format!("{}/keys", canned.address),
        client_id: "ours".to_owned(),
    };
    Cognito::new(&canned.account(), pool)
}

async fn redeem(exchange: Reply) -> Result<Option<Identity>, PortError> {
    let public = rsa::PublicKeyComponents::<Vec<u8>>::from(POOL_KEY.public());
    let [n, e] = [public.n, public.e].map(|number| URL_SAFE_NO_PAD.encode(number));
    let keys = Reply::With(
        200,
        json!({"keys": [{"kid": "one", "kty": "RSA", "alg": "RS256", "use": "sig", "n": n, "e": e}]})
            .to_string(),
    );
    let canned = Canned::new([
        ("code=a%26b&code_verifier=verifier", exchange),
        ("GET /keys", keys),
    ])
    .await;
    let [redirect_uri, state, nonce, verifier, challenge] = [
        "https://example.com/return",
        "state",
        "nonce",
        "verifier",
        "challenge",
    ]
    .map(str::to_owned);
    let attempt = SignInAttempt {
        redirect_uri,
        state,
        nonce,
        verifier,
        challenge,
        manages_account: false,
    };
    cognito(&canned).redeem("a&b", &attempt).await
}

async fn identity_in(token: String) -> Option<Identity> {
    redeem(Reply::With(200, json!({"id_token": token}).to_string()))
        .await
        .unwrap()
}

#[tokio::test]
async fn our_own_id_token_names_its_member() {
    let member = Identity {
        subject: "subject".to_owned(),
        email: "member@example.com".parse().unwrap(),
    };
    for claims in [claims(), claims_with("email_verified", "true")] {
        assert_eq!(
            identity_in(token("RS256", &claims, by(&POOL_KEY))).await,
            Some(member.clone())
        );
    }
}

#[tokio::test]
async fn a_genuine_token_for_anything_else_is_refused() {
    let machine = json!({
        "iss": ISSUER, "client_id": "ours", "sub": "ours", "token_use": "access", "exp": 4_000_000_000_i64,
    });
    for claims in [
        machine,
        claims_with("aud", "another client"),
        claims_with("iss", "https://issuer.example/another-pool"),
        claims_with("token_use", "access"),
        claims_with("nonce", "another sign-in"),
        claims_with("nonce", Value::Null),
        claims_with("exp", 1_000_000_000),
        claims_with("exp", "never"),
        claims_with("aud", Value::Null),
        claims_with("iss", Value::Null),
        claims_with("email_verified", false),
        claims_with("email_verified", "false"),
    ] {
        assert_eq!(
            identity_in(token("RS256", &claims, by(&POOL_KEY))).await,
            None,
            "{claims}"
        );
    }
}

#[tokio::test]
async fn a_token_that_the_pool_did_not_sign_with_rs256_is_refused() {
    let public_as_secret = hmac::Key::new(hmac::HMAC_SHA256, POOL_KEY.public().as_ref());
    for token in [
        token("none", &claims(), |_| Vec::new()),
        token("HS256", &claims(), |message| {
            hmac::sign(&public_as_secret, message).as_ref().to_vec()
        }),
        token("RS512", &claims(), by(&POOL_KEY)),
        token("RS256", &claims(), by(&new_key())),
        token("RS256", &claims(), |_| by(&POOL_KEY)(b"something else")),
        "not a token".to_owned(),
    ] {
        assert_eq!(identity_in(token).await, None);
    }
}

#[tokio::test]
async fn a_spent_code_or_an_answer_without_an_id_token_is_nobody() {
    for (status, body) in [
        (400, r#"{"error": "invalid_grant"}"#),
        (200, r#"{"access_token": "a.b.c"}"#),
    ] {
        assert_eq!(
            redeem(Reply::With(status, body.to_owned())).await.unwrap(),
            None
        );
    }
}

#[tokio::test]
async fn an_outage_is_a_fault_and_not_a_refusal() {
    for reply in [
        Reply::Dropped,
        Reply::With(429, String::new()),
        Reply::With(500, String::new()),
    ] {
        assert!(redeem(reply).await.is_err());
    }
}

#[tokio::test]
async fn a_disabled_or_deleted_user_is_told_from_a_pool_that_will_not_say() {
    for (status, body, expected) in [
        (
            200,
            json!({"Username": "subject", "Enabled": true}),
            Some(true),
        ),
        (
            200,
            json!({"Username": "subject", "Enabled": false}),
            Some(false),
        ),
        (400, json!({"__type": "UserNotFoundException"}), Some(false)),
        (400, json!({"__type": "TooManyRequestsException"}), None),
        (400, json!({"__type": "AccessDeniedException"}), None),
    ] {
        let canned = Canned::new([(
            r#""Username":"subject""#,
            Reply::With(status, body.to_string()),
        )])
        .await;
        assert_eq!(
            cognito(&canned).is_enabled("subject").await.ok(),
            expected,
            "{body}"
        );
    }
}
