//! What every page shares: addresses, plain wording for values, and problems shown as pages.

use askama::Template;
use axum::{
    extract::{Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    middleware::Next,
    response::{Html, IntoResponse, Redirect, Response},
};
use sheaf_app::{Error, PublicUrl, ports::PortError};
use sheaf_domain::{brand::Brand, invalid::Invalid, language::Language};

use crate::{Web, assets, client, problem::Problem};

/// Builds a page's links.
#[derive(Clone)]
pub struct Urls(pub PublicUrl);

impl Urls {
    pub fn colours(&self, brand: &Brand) -> String {
        self.0.to(format_args!(
            "/assets/colours/{}",
            brand.colour.to_string().trim_start_matches('#')
        ))
    }

    pub fn asset(&self, name: &str) -> String {
        self.0
            .to(format_args!("/assets/{}/{name}", *assets::VERSION))
    }
}

impl std::fmt::Display for Urls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl Web {
    pub fn urls(&self) -> Urls {
        Urls(self.app.url().clone())
    }

    pub fn redirect(&self, path: impl std::fmt::Display) -> Response {
        Redirect::to(&self.app.url().to(path)).into_response()
    }
}

pub fn page(status: StatusCode, template: &impl Template) -> Response {
    match template.render() {
        Ok(html) => (status, Html(html)).into_response(),
        Err(error) => Problem::from(PortError::other(error)).into_response(),
    }
}

pub fn form_status(invalid: &Invalid) -> StatusCode {
    if invalid.is_empty() {
        StatusCode::OK
    } else {
        StatusCode::UNPROCESSABLE_ENTITY
    }
}

/// What the member can put right, for a form to show. A violation to the whole of it goes beside one field.
pub fn beside(field: &str, error: Error) -> Result<Invalid, Error> {
    match error {
        Error::Invalid(invalid) => Ok(invalid),
        Error::Violation(violation) => Ok(Invalid::field(field, violation.to_string())),
        other => Err(other),
    }
}

/// A state in a word or two, and the colour that goes with it.
#[derive(Clone)]
pub struct Tag {
    pub text: String,
    pub tone: &'static str,
}

impl Tag {
    pub fn new(text: impl Into<String>, tone: &'static str) -> Self {
        Self {
            text: text.into(),
            tone,
        }
    }
}

pub fn file_size(bytes: u64) -> String {
    Language::English.file_size(bytes)
}

/// For the apps behind `sms:` and its like, which take a plus for a plus.
pub fn percent_encoded(text: &str) -> String {
    let encoded: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
    encoded.replace('+', "%20")
}

pub fn query(pairs: &[(&str, &str)]) -> String {
    let given = pairs.iter().filter(|(_, value)| !value.is_empty());
    url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(given)
        .finish()
}

#[derive(Template)]
#[template(path = "message.html")]
pub struct Message<'a> {
    pub urls: Urls,
    pub title: &'a str,
    pub text: &'a str,
    /// The words and path of a way onward.
    pub onward: Option<(&'a str, &'a str)>,
}

pub fn accepts_html(headers: &HeaderMap) -> bool {
    headers
        .get(header::ACCEPT)
        .is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"))
}

/// A browser gets a page in place of a problem, or is sent to sign in and then back.
pub async fn problems_as_pages(State(web): State<Web>, request: Request, next: Next) -> Response {
    let method = request.method().clone();
    let uri = request.uri().clone();
    let headers = request.headers().clone();
    let mut response = next.run(request).await;
    let is_for_client = uri.path().starts_with("/u/");
    if !is_for_client && !accepts_html(&headers) {
        return response;
    }
    let Some(problem) = response.extensions_mut().remove::<Problem>() else {
        return response;
    };
    if is_for_client {
        return client::for_client(web.urls(), &headers, problem);
    }
    if problem.code == "not-signed-in" {
        let back = if method == Method::GET {
            uri.path_and_query()
                .map(ToString::to_string)
                .unwrap_or_default()
        } else {
            back_to_form(&web, uri.path(), &headers)
        };
        return web.redirect(format_args!("/sign-in?{}", query(&[("next", &back)])));
    }
    let heading = if problem.status() == StatusCode::NOT_FOUND {
        "Page not found"
    } else {
        "That did not work"
    };
    let (heading, onward) = problem
        .dead_end
        .map_or((heading, ("Go to the overview", "/")), |end| {
            (end.heading, end.onward)
        });
    let status = problem.status();
    page(
        status,
        &Message {
            urls: web.urls(),
            title: heading,
            text: &problem.in_words(),
            onward: Some(onward),
        },
    )
}

/// The page that a form was on, with the notice that it was not done. The page's script puts back what was typed.
fn back_to_form(web: &Web, posted_to: &str, headers: &HeaderMap) -> String {
    let done = match posted_to {
        "/sign-out" => return "/".to_owned(),
        path if path.starts_with("/approvals/") => "done=signed_out_deciding",
        _ => "done=signed_out_acting",
    };
    referring_page(web, headers, Some(done))
}

/// The path of Sheaf's page that a call came from, with this notice in place of its own.
pub fn referring_page(web: &Web, headers: &HeaderMap, notice: Option<&str>) -> String {
    let referrer = headers
        .get(header::REFERER)
        .and_then(|address| address.to_str().ok());
    let own = referrer
        .and_then(|address| address.strip_prefix(&web.app.url().to("/")))
        .unwrap_or_default();
    let (path, pairs) = own.split_once('?').unwrap_or((own, ""));
    let others = pairs
        .split('&')
        .filter(|pair| !pair.is_empty() && !pair.starts_with("done="));
    let query = others.chain(notice).collect::<Vec<_>>().join("&");
    format!("/{path}?{query}").trim_end_matches('?').to_owned()
}
