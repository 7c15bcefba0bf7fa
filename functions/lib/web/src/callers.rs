//! Turns a call's credentials into the value that a use case takes as authority.

use axum::{
    extract::{FromRequestParts, MatchedPath, Request, State},
    http::{HeaderMap, StatusCode, header, request::Parts},
    middleware::Next,
    response::Response,
};

use serde::Deserialize;
use sheaf_app::{
    Denial, Error, PublicUrl,
    auth::{Agent, Proof, Reader, SessionToken, SignedIn},
    link::{LinkHolder, LinkToken},
};
use sheaf_domain::key::KeyKind;

use crate::{
    Web,
    cookies::{self, MARK_COOKIE, PASS_COOKIE, SESSION_COOKIE},
    extract::Path,
    passkey,
    problem::{Answer, Problem},
};

const OPEN_TO_AGENTS: [&str; 8] = [
    "/agent/",
    "/health",
    "/openapi.json",
    "/.well-known/",
    "/oauth/keys",
    "/oauth/register",
    "/oauth/revoke",
    "/oauth/token",
];
const CROSS_SITE: &str = "cross-site-request";

/// A signed-in person. For anything but reading, the call must also come from one of Sheaf's own pages.
pub struct SessionCaller(pub SignedIn);

impl FromRequestParts<Web> for SessionCaller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Answer<Self> {
        // This does not rely on `confine_agent_keys`: no key of any kind gets past it.
        if presented_key(&parts.headers).is_some() {
            let KeyCaller(agent) = KeyCaller::from_request_parts(parts, web).await?;
            let route = attempted(parts);
            let is_judgement = ["/approvals", "/accept", "/refuse", "/undo"]
                .iter()
                .any(|part| route.contains(part));
            let denial = if is_judgement {
                Denial::ApprovalRequiresHuman
            } else {
                Denial::SessionRequired
            };
            return Err(web.app.turn_away(&agent, denial, &route).await.into());
        }
        let token = cookies::read(web.app.url(), &parts.headers, SESSION_COOKIE)
            .ok_or(Error::NotSignedIn)?;
        let who = web.app.signed_in(&SessionToken(token)).await?;
        if !parts.method.is_safe() && is_from_us(web, &parts.headers) != Some(true) {
            web.app
                .record_denial(&who, CROSS_SITE, &attempted(parts))
                .await?;
            return Err(cross_site(web.app.url()));
        }
        Ok(Self(who.presenting(passkey::proof(parts))))
    }
}

/// Anyone who may read the workspace.
pub struct ReadingCaller(pub Reader);

impl FromRequestParts<Web> for ReadingCaller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Answer<Self> {
        if presented_key(&parts.headers).is_none() {
            let SessionCaller(who) = SessionCaller::from_request_parts(parts, web).await?;
            return Ok(Self(Reader::clone(&who)));
        }
        let KeyCaller(agent) = KeyCaller::from_request_parts(parts, web).await?;
        match agent.member_api() {
            Ok(reader) => Ok(Self(reader)),
            Err(denial) => Err(web
                .app
                .turn_away(&agent, denial, &attempted(parts))
                .await
                .into()),
        }
    }
}

/// The holder of a live key. A session is no use here.
pub struct KeyCaller(pub Agent);

impl FromRequestParts<Web> for KeyCaller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Answer<Self> {
        if let Some(agent) = parts.extensions.remove::<Agent>() {
            return Ok(Self(agent));
        }
        let secret = presented_key(&parts.headers).ok_or(Error::InvalidKey)?;
        Ok(Self(web.app.agent(secret, &attempted(parts)).await?))
    }
}

/// Whoever may ask for a request to be sent: a member, who sends it, or a key, which proposes it.
pub enum SendingCaller {
    Member(Box<SignedIn>),
    Key(Box<Agent>),
}

impl FromRequestParts<Web> for SendingCaller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Answer<Self> {
        Ok(match presented_key(&parts.headers) {
            Some(_) => Self::Key(Box::new(KeyCaller::from_request_parts(parts, web).await?.0)),
            None => Self::Member(Box::new(
                SessionCaller::from_request_parts(parts, web).await?.0,
            )),
        })
    }
}

/// An agent key reaches `/agent/` and what is open to all. A route that is added elsewhere is closed to it unasked.
pub async fn confine_agent_keys(
    State(web): State<Web>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let (mut parts, body) = request.into_parts();
    let is_allowed = OPEN_TO_AGENTS
        .iter()
        .any(|start| parts.uri.path().starts_with(start));
    if !is_allowed && presented_key(&parts.headers).is_some() {
        let KeyCaller(agent) = KeyCaller::from_request_parts(&mut parts, &web).await?;
        if agent.key().kind == KeyKind::Agent {
            return Err(web
                .app
                .turn_away(&agent, Denial::AgentEndpointNotAllowed, &attempted(&parts))
                .await
                .into());
        }
        parts.extensions.insert(agent);
    }
    Ok(next.run(Request::from_parts(parts, body)).await)
}

fn presented_key(headers: &HeaderMap) -> Option<&str> {
    let text = |name| headers.get(name)?.to_str().ok();
    let bearer = || {
        text("authorization")?
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
    };
    text("x-api-key")
        .or_else(|| Some(bearer()?.1))
        .map(str::trim)
}

/// Someone signing in. Another site's page may not do it for them; a program, which names no origin, may.
pub struct Visitor {
    /// From this browser's earlier sign-ins.
    pub marks: Vec<String>,
    pub proof: Option<Proof>,
}

impl FromRequestParts<Web> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Answer<Self> {
        if is_from_us(web, &parts.headers) == Some(false) {
            Err(cross_site(web.app.url()))
        } else {
            Ok(Self {
                marks: cookies::read_list(web.app.url(), &parts.headers, MARK_COOKIE),
                proof: passkey::proof(parts),
            })
        }
    }
}

/// Someone with a link, who may still have a code to enter.
pub struct AtLink {
    pub link: LinkToken,
    pub passes: Vec<String>,
    /// The link itself.
    pub url: String,
}

impl FromRequestParts<Web> for AtLink {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Answer<Self> {
        #[derive(Deserialize)]
        struct InPath {
            token: String,
        }
        let Path(InPath { token }) = Path::from_request_parts(parts, web).await?;
        // A link that was pasted into a sentence comes with that sentence's punctuation.
        let token = token.trim_end_matches(['.', ',', ';', ':', '!', ')', ']', '>', ' ']);
        let link = web.app.link(token).map_err(|error| match error {
            Error::NotFound => Problem::dead_client_link("ended.cut_off"),
            other => other.into(),
        })?;
        let passes = cookies::read_list(web.app.url(), &parts.headers, PASS_COOKIE);
        Ok(Self {
            link,
            passes,
            url: web.app.url().to(format_args!("/u/{token}")),
        })
    }
}

pub struct LinkCaller(pub LinkHolder);

impl FromRequestParts<Web> for LinkCaller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Answer<Self> {
        let AtLink { link, passes, .. } = AtLink::from_request_parts(parts, web).await?;
        Ok(Self(web.app.link_holder(link, &passes).await?))
    }
}

/// `None` when the caller does not say where it is from, as browsers always do on a write.
fn is_from_us(web: &Web, headers: &HeaderMap) -> Option<bool> {
    headers
        .get(header::ORIGIN)
        .map(|origin| web.app.urls().any(|url| origin == url.origin()))
}

fn cross_site(url: &PublicUrl) -> Problem {
    let detail = format!(
        "This call must come from Sheaf's own pages, with the header `Origin: {}`.",
        url.origin()
    );
    Problem::new(StatusCode::FORBIDDEN, CROSS_SITE, detail)
}

/// The route's pattern, which holds nothing that the caller typed.
fn attempted(parts: &Parts) -> String {
    format!(
        "{} {}",
        parts.method,
        parts
            .extensions
            .get::<MatchedPath>()
            .map_or("", MatchedPath::as_str)
    )
}
