//! What went wrong, in the client's language.

use askama::Template;
use axum::{
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use sheaf_app::{Error, ports::Fault};
use sheaf_domain::{language::Language, objection::Objection};

use crate::{
    html::{Urls, accepts_html, page},
    problem::Problem,
};

/// The key of its words among the messages.
pub fn message_for(error: &Error) -> &'static str {
    let objection = match error {
        Error::Objection(objection) => objection,
        Error::NotFound => return "problem.changed",
        Error::Invalid(invalid) if invalid.about("reason").is_some() => return "problem.no_reason",
        Error::Fault(Fault::StorageFull) => return "problem.full",
        _ => return "problem.other",
    };
    match objection {
        Objection::Program => "problem.program",
        Objection::Bundle => "problem.bundle",
        Objection::WebPage => "problem.web_page",
        Objection::UnsupportedFile => "problem.unsupported",
        Objection::FileTooLarge => "problem.too_large",
        Objection::EmptyFile => "problem.empty",
        Objection::TooManyFiles => "problem.too_many",
        Objection::StorageLimit => "problem.full",
        Objection::AlreadyReviewed => "problem.stays",
        Objection::Undeliverable | Objection::TooManyMails => "problem.cannot_mail",
        Objection::Cancelled => "ended.cancelled",
        Objection::LinkExpired => "ended.expired",
        Objection::LinkReplaced => "ended.replaced",
        Objection::CodeRequired => "code.title",
        Objection::WrongCode => "code.wrong",
        Objection::NoSuchPart | Objection::NotOwed | Objection::FileWithdrawn | Objection::NotYourFile => {
            "problem.changed"
        }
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
    let accepted = headers.get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
    let language = accepted.and_then(|list| list.split(',').find_map(|tag| tag.parse::<Language>().ok()));
    if accepts_html(headers) {
        let mut languages = Language::ALL.to_vec();
        languages.sort_by_key(|other| Some(*other) != language);
        return page(problem.status(), &InEveryLanguage { urls, languages, message: problem.client_message });
    }
    match language {
        Some(language) => problem.in_language(language).into_response(),
        None => problem.into_response(),
    }
}
