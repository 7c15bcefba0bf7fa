//! Reading a call's parts, with problems in place of axum's plain-text rejections.

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use serde::{Serialize, de::DeserializeOwned};
use sheaf_app::{Error, IdempotencyKey};
use sheaf_domain::invalid::Invalid;
use utoipa::ToSchema;

use crate::{
    html::accepts_html,
    problem::{Answer, Problem},
    schema,
};

const MAX_IDEMPOTENCY_KEY: usize = 255;

pub struct Json<T>(pub T);

impl<T: DeserializeOwned + ToSchema, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Answer<Self> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        let value = serde_json::from_slice::<serde_json::Value>(if bytes.is_empty() {
            b"{}"
        } else {
            &bytes
        })
        .map_err(|error| {
            Problem::new(
                StatusCode::BAD_REQUEST,
                "malformed-json",
                format!("The body is not JSON: {error}."),
            )
        })?;
        Ok(Self(from_json(&value)?))
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

pub struct Form<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Form<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Answer<Self> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        form_from(&bytes).map(Self)
    }
}

pub fn form_from<T: DeserializeOwned>(bytes: &[u8]) -> Answer<T> {
    // What people type is taken as text, so only an outdated or altered page fails here.
    serde_html_form::from_bytes(bytes).map_err(|_| {
        let detail = "That was not done, because the form could not be read. Go back, reload the page and try again.";
        Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", detail)
    })
}

pub struct RawBody(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Answer<Self> {
        Bytes::from_request(request, state)
            .await
            .map(Self)
            .map_err(|rejection| match rejection.status() {
                StatusCode::PAYLOAD_TOO_LARGE => {
                    Problem::new(rejection.status(), "too-large", "The body is too large.")
                }
                status => Problem::new(
                    status,
                    "unreadable-body",
                    "The body did not arrive in full.",
                ),
            })
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        let query = parts.uri.query().unwrap_or_default();
        match named_errors(serde_html_form::Deserializer::from_bytes(query.as_bytes())) {
            Ok(given) => Ok(Self(given)),
            Err(_) if accepts_html(&parts.headers) => Err(Error::NotFound.into()),
            Err(invalid) => Err(invalid.into()),
        }
    }
}

/// A malformed id names nothing, like an unknown one.
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state)
            .await
            .map_err(|_| Error::NotFound)?;
        Ok(Self(path.0))
    }
}

pub struct Idempotent(pub IdempotencyKey);

impl<S: Sync> FromRequestParts<S> for Idempotent {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        let key = parts
            .headers
            .get("idempotency-key")
            .filter(|key| !key.is_empty());
        if key.is_some_and(|key| key.len() > MAX_IDEMPOTENCY_KEY) {
            return Err(Invalid::field(
                "Idempotency-Key",
                format!("Use at most {MAX_IDEMPOTENCY_KEY} characters."),
            )
            .into());
        }
        Ok(Self(IdempotencyKey(
            key.map(|key| hex::encode(key.as_bytes())),
        )))
    }
}

pub fn from_json<T: DeserializeOwned + ToSchema>(body: &serde_json::Value) -> Result<T, Invalid> {
    named_errors(body).map_err(|in_serdes_words| {
        let mismatches = schema::mismatches(&schema::of::<T>(), body);
        if mismatches.is_empty() {
            in_serdes_words
        } else {
            mismatches
        }
    })
}

fn named_errors<'de, T: DeserializeOwned>(
    input: impl serde::Deserializer<'de>,
) -> Result<T, Invalid> {
    serde_path_to_error::deserialize(input).map_err(|error| {
        let path = error.path().to_string();
        Invalid::field(
            if path == "." { "body" } else { &path },
            format!("{}.", error.inner()),
        )
    })
}
