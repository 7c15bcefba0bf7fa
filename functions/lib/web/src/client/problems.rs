//! What went wrong, in the client's language.

use askama::Template;
use axum::{
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use sheaf_app::{Error, ports::PortError};
use sheaf_domain::{language::Language, spec::BadAnswer, violation::Violation};

use crate::{
    html::{Urls, accepts_html, page},
    problem::Problem,
};

/// The key of its words among the messages.
pub fn message_for(error: &Error) -> &'static str {
    let violation = match error {
        Error::Violation(violation) => violation,
        Error::Invalid(invalid) if invalid.about("signer").is_some() => return "sign.no_name",
        Error::NotFound | Error::Stale => return "problem.changed",
        Error::Invalid(invalid) if invalid.about("reason").is_some() => return "problem.no_reason",
        Error::Invalid(invalid) if invalid.about("message").is_some() => return "talk.empty",
        Error::PortError(PortError::StorageFull) => return "problem.full",
        _ => return "problem.other",
    };
    match violation {
        Violation::BadAnswer(BadAnswer::NotYesOrNo | BadAnswer::NotAChoice) => {
            "answer.not_an_option"
        }
        Violation::BadAnswer(BadAnswer::TooLong) => "answer.too_long",
        Violation::BadAnswer(BadAnswer::NotANumber) => "answer.not_a_number",
        Violation::BadAnswer(BadAnswer::AmbiguousNumber) => "answer.ambiguous_number",
        Violation::BadAnswer(BadAnswer::NotADate) => "answer.not_a_date",
        Violation::BadAnswer(BadAnswer::AmbiguousDate) => "answer.ambiguous_date",
        Violation::AnsweredMeanwhile => "answer.meanwhile",
        Violation::TooManyMessages => "talk.full",
        Violation::Program => "problem.program",
        Violation::Bundle => "problem.bundle",
        Violation::WebPage => "problem.web_page",
        Violation::UnsupportedFile => "problem.unsupported",
        Violation::FileTooLarge => "problem.too_large",
        Violation::EmptyFile => "problem.empty",
        Violation::TooManyFiles => "problem.too_many",
        Violation::StorageLimit => "problem.full",
        Violation::AlreadyReviewed => "problem.stays",
        Violation::Undeliverable | Violation::TooManyMails => "problem.cannot_mail",
        Violation::Cancelled => "ended.cancelled",
        Violation::LinkExpired => "ended.expired",
        Violation::LinkReplaced => "ended.replaced",
        Violation::CodeRequired => "code.title",
        Violation::WrongCode => "code.wrong",
        Violation::TooManyCodes => "code.wait",
        Violation::StillSorting => "heap.wait",
        Violation::TooManyParts => "heap.too_many_parts",
        Violation::NoSuchPart
        | Violation::AlreadySorted
        | Violation::NoSuchPages
        | Violation::NotOwed
        | Violation::FileWithdrawn
        | Violation::NotYourFile => "problem.changed",
        _ => "problem.other",
    }
}

/// For when there is no request to take the language from.
#[derive(Template)]
#[template(path = "client/problem.html")]
struct InEveryLanguage {
    urls: Urls,
    /// The browser's own comes first.
    languages: Vec<Language>,
    message: &'static str,
}

/// The page's script names the page's language. A program that names none gets the problem as it is.
pub fn for_client(urls: Urls, headers: &HeaderMap, problem: Problem) -> Response {
    let accepted = headers
        .get(header::ACCEPT_LANGUAGE)
        .and_then(|value| value.to_str().ok());
    let language =
        accepted.and_then(|list| list.split(',').find_map(|tag| tag.parse::<Language>().ok()));
    if accepts_html(headers) {
        let mut languages = Language::ALL.to_vec();
        languages.sort_by_key(|other| Some(*other) != language);
        return page(
            problem.status(),
            &InEveryLanguage {
                urls,
                languages,
                message: problem.client_message,
            },
        );
    }
    match language {
        Some(language) => problem.in_language(language).into_response(),
        None => problem.into_response(),
    }
}
