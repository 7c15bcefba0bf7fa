//! Errors as RFC 9457 problems, each with a code that never changes.

use axum::{
    Extension,
    http::{StatusCode, header},
    response::{AppendHeaders, IntoResponse, Response},
};
use serde::{Serialize, Serializer};
use serde_json::json;
use sheaf_app::{Error, auth::Challenge, ports::PortError};
use sheaf_domain::{invalid::Invalid, language::Language, violation::Violation};
use utoipa::ToSchema;
use uuid::Uuid;

pub type Answer<T> = Result<T, Problem>;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    pub title: &'static str,
    pub status: u16,
    /// What went wrong, for programs.
    pub code: String,
    /// What went wrong and what to do, for people.
    pub detail: String,
    /// With the code `invalid`: each field that needs changing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<FieldError>,
    /// With the code `approval-required`: the approval to wait for.
    #[serde(skip_serializing_if = "Option::is_none")]
    approval_id: Option<Uuid>,
    /// With the code `passkey-required`: `ticket`, and `options` for `navigator.credentials.get` if a passkey can work here.
    #[serde(
        rename = "passkey",
        skip_serializing_if = "Option::is_none",
        serialize_with = "as_json"
    )]
    #[schema(value_type = Option<Object>)]
    pub challenge: Option<Box<Challenge>>,
    #[serde(skip)]
    retry_after_seconds: Option<u32>,
    /// The key of its words for a client, who may read another language.
    #[serde(skip)]
    pub client_message: &'static str,
    /// For when it is shown as a page.
    #[serde(skip)]
    pub dead_end: Option<&'static DeadEnd>,
}

/// A link that no longer leads anywhere: what to call that, why it is so, and where to go instead.
#[derive(Clone, Copy, Debug)]
pub struct DeadEnd {
    pub heading: &'static str,
    pub detail: &'static str,
    /// Words and a path.
    pub onward: (&'static str, &'static str),
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FieldError {
    pub field: String,
    pub message: String,
}

impl Problem {
    pub fn new(status: StatusCode, code: &str, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        let code = code.to_owned();
        let detail = detail.into();
        Self {
            title,
            status: status.as_u16(),
            code,
            detail,
            errors: Vec::new(),
            approval_id: None,
            challenge: None,
            retry_after_seconds: None,
            client_message: "problem.other",
            dead_end: None,
        }
    }

    /// Says why, where the error is that nothing was found.
    pub fn or_gone(error: Error, dead_end: &'static DeadEnd) -> Self {
        match error {
            Error::NotFound => Self {
                dead_end: Some(dead_end),
                ..Self::new(StatusCode::NOT_FOUND, "not-found", dead_end.detail)
            },
            other => other.into(),
        }
    }

    /// A client's link that leads to no request. `message` is the key of why.
    pub fn dead_client_link(message: &'static str) -> Self {
        let detail = format!(
            "{}. {}",
            Language::English.say(message),
            Language::English.say(&format!("{message}_detail"))
        );
        Self {
            client_message: message,
            ..Self::new(StatusCode::NOT_FOUND, "not-found", detail)
        }
    }

    pub fn in_language(self, language: Language) -> Self {
        Self {
            detail: language.say(self.client_message).to_owned(),
            ..self
        }
    }

    pub fn method_not_allowed() -> Self {
        Self::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "method-not-allowed",
            "This address does not take that method.",
        )
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    /// The detail without field names, for showing beside the field.
    pub fn in_words(self) -> String {
        self.errors
            .into_iter()
            .map(|error| error.message)
            .reduce(|all, next| all + " " + &next)
            .unwrap_or(self.detail)
    }

    fn retry_after(self, seconds: i64) -> Self {
        Self {
            retry_after_seconds: seconds.try_into().ok(),
            ..self
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let detail = error.to_string();
        let problem = |status, code| Self::new(status, code, &detail);
        let client_message = crate::client::message_for(&error);
        let problem = match error {
            Error::NotFound => problem(StatusCode::NOT_FOUND, "not-found"),
            Error::NotSignedIn => problem(StatusCode::UNAUTHORIZED, "not-signed-in"),
            Error::WrongPassword => problem(StatusCode::UNAUTHORIZED, "wrong-password"),
            Error::InvalidKey => problem(StatusCode::UNAUTHORIZED, "invalid-key"),
            Error::Denied(denial) => problem(StatusCode::FORBIDDEN, denial.code()),
            Error::AwaitsApproval { approval, .. } => Self {
                detail: format!("{detail} The approval's id is {approval}."),
                approval_id: Some(approval.0),
                ..problem(StatusCode::FORBIDDEN, "approval-required")
            },
            Error::OwnersOnly => problem(StatusCode::FORBIDDEN, "owners-only"),
            Error::PasskeyRequired(challenge) => Self {
                challenge: Some(challenge),
                ..problem(StatusCode::FORBIDDEN, "passkey-required")
            },
            Error::PasskeyMissing => problem(StatusCode::FORBIDDEN, "passkey-missing"),
            Error::SignedInTooLongAgo => problem(StatusCode::FORBIDDEN, "signed-in-too-long-ago"),
            Error::Throttled { retry_after } => {
                problem(StatusCode::TOO_MANY_REQUESTS, "rate-limited")
                    .retry_after(retry_after.as_secs() + 1)
            }
            Error::Invalid(invalid) => invalid.into(),
            Error::Violation(violation) | Error::Explained { violation, .. } => {
                problem(status_of(violation), violation.code())
            }
            Error::Stale | Error::Overtaken(_) => problem(StatusCode::CONFLICT, "stale"),
            Error::IdempotencyKeyReused => {
                problem(StatusCode::UNPROCESSABLE_ENTITY, "idempotency-key-reused")
            }
            Error::TooLarge => problem(StatusCode::PAYLOAD_TOO_LARGE, "too-large"),
            Error::Conflict => problem(StatusCode::SERVICE_UNAVAILABLE, "busy").retry_after(1),
            Error::PortError(fault) => fault.into(),
        };
        Self {
            client_message,
            ..problem
        }
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Self {
        let problem = Self::new(
            StatusCode::UNPROCESSABLE_ENTITY,
            "invalid",
            invalid.to_string(),
        );
        let errors = invalid
            .0
            .into_iter()
            .map(|p| FieldError {
                field: p.field,
                message: p.message,
            })
            .collect();
        Self { errors, ..problem }
    }
}

impl From<PortError> for Problem {
    fn from(fault: PortError) -> Self {
        tracing::error!(error = %fault, "a call failed");
        match fault {
            PortError::StorageFull => Self::new(
                StatusCode::INSUFFICIENT_STORAGE,
                "storage-full",
                "The server's disk is full, so this was not saved. Nothing saved earlier is lost.",
            ),
            PortError::Other(_) => Self::new(
                StatusCode::INTERNAL_SERVER_ERROR,
                "internal",
                "Something went wrong on our side. Try again.",
            ),
        }
    }
}

fn as_json<S: Serializer>(challenge: &Option<Box<Challenge>>, out: S) -> Result<S::Ok, S::Error> {
    let shown =
        |it: &Challenge| json!({ "ticket": it.ticket, "options": it.options.as_ref().ok() });
    challenge.as_deref().map(shown).serialize(out)
}

fn status_of(violation: Violation) -> StatusCode {
    match violation {
        Violation::NoSuchPart => StatusCode::NOT_FOUND,
        Violation::LinkExpired | Violation::LinkReplaced => StatusCode::GONE,
        Violation::FileTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        _ if violation.is_about_type() => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        Violation::CodeRequired | Violation::WrongCode => StatusCode::FORBIDDEN,
        Violation::EmptyFile | Violation::BadAnswer(_) => StatusCode::UNPROCESSABLE_ENTITY,
        _ => StatusCode::CONFLICT,
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let retry = AppendHeaders(
            self.retry_after_seconds
                .map(|seconds| (header::RETRY_AFTER, seconds)),
        );
        let media_type = [(header::CONTENT_TYPE, "application/problem+json")];
        // The extension lets a browser be shown the same problem as a page.
        (
            self.status(),
            retry,
            media_type,
            Extension(self.clone()),
            axum::Json(self),
        )
            .into_response()
    }
}
