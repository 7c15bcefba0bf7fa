//! Verifies an ID token.

use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind, jwk::JwkSet};
use serde::Deserialize;
use serde_json::Value;
use sheaf_app::ports::Identity;

use super::{UserPool, rs256};

/// Why a token was refused. It is logged, so it quotes nothing.
type Refusal = &'static str;

#[derive(Deserialize)]
struct Claims {
    token_use: String,
    nonce: String,
    sub: String,
    email: String,
    /// Cognito writes this as a boolean for some users, and as a string for others.
    email_verified: Value,
}

pub fn verify(
    token: &str,
    keys: &JwkSet,
    pool: &UserPool,
    nonce: &str,
) -> Result<Identity, Refusal> {
    let claims = signed_claims(token, keys, pool).map_err(|error| match error.kind() {
        ErrorKind::InvalidIssuer => "another issuer",
        ErrorKind::InvalidAudience => "another client",
        ErrorKind::ExpiredSignature => "expired",
        ErrorKind::InvalidAlgorithm | ErrorKind::InvalidSignature => "not signed by the user pool",
        _ => "malformed",
    })?;
    require(claims.token_use == "id", "not an ID token")?;
    require(claims.nonce == nonce, "another sign-in")?;
    require(
        claims.email_verified == true || claims.email_verified == "true",
        "address not verified",
    )?;
    Ok(Identity {
        subject: claims.sub,
        email: claims.email.parse().map_err(|_| "unusable address")?,
    })
}

fn signed_claims(
    token: &str,
    keys: &JwkSet,
    pool: &UserPool,
) -> jsonwebtoken::errors::Result<Claims> {
    rs256::install();
    let key = jsonwebtoken::decode_header(token)?
        .kid
        .and_then(|id| keys.find(&id));
    let key = DecodingKey::from_jwk(key.ok_or(ErrorKind::InvalidSignature)?)?;
    let mut rules = Validation::new(Algorithm::RS256);
    rules.set_issuer(&[&pool.issuer]);
    rules.set_audience(&[&pool.client_id]);
    rules.set_required_spec_claims(&["aud", "exp", "iss"]);
    Ok(jsonwebtoken::decode(token, &key, &rules)?.claims)
}

fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(otherwise)
}
