//! Sheaf's routes and pages. Handlers parse, call one use case and answer; no adapter is known here.

mod agent;
mod api;
mod assets;
mod browser;
mod callers;
mod client;
mod cookies;
mod extract;
mod heap;
mod html;
mod icon;
mod middleware;
mod months;
mod oauth;
mod pages;
mod passkey;
mod problem;
mod routes;
mod schema;

use std::sync::Arc;

use axum::{Router, extract::DefaultBodyLimit, middleware::from_fn_with_state};
use sheaf_app::{
    App, Error,
    ports::{IdentityProvider, Passwords},
};
use tower::ServiceExt;
use tower_http::compression::{
    CompressionLayer, Predicate,
    predicate::{DefaultPredicate, NotForContentType},
};

pub use self::routes::Route;
use self::{problem::Problem, routes::Routes};

const MAX_BODY_BYTES: usize = 1 << 20;
/// For the few routes that take a file in their body.
const MAX_UPLOAD_BODY_BYTES: usize = 4_400_000;

/// How members show who they are.
#[derive(Clone)]
pub enum SignIn {
    Password(Arc<dyn Passwords>),
    Hosted(Arc<dyn IdentityProvider>),
}

/// What handlers share.
#[derive(Clone)]
struct Web {
    app: App,
    /// `None` where members are not served.
    sign_in: Option<SignIn>,
}

impl Web {
    /// Password routes do not exist where an identity provider signs people in.
    fn passwords(&self) -> Result<&dyn Passwords, Error> {
        match &self.sign_in {
            Some(SignIn::Password(passwords)) => Ok(passwords.as_ref()),
            _ => Err(Error::NotFound),
        }
    }

    fn provider(&self) -> Result<&dyn IdentityProvider, Error> {
        match &self.sign_in {
            Some(SignIn::Hosted(provider)) => Ok(provider.as_ref()),
            _ => Err(Error::NotFound),
        }
    }
}

/// Picks the parts of Sheaf that one process serves.
pub struct Site {
    web: Web,
    routes: Routes,
    storage: Router,
}

impl Site {
    pub fn new(app: App) -> Self {
        Self {
            web: Web { app, sign_in: None },
            routes: api::open().merge(assets::routes()),
            storage: Router::new(),
        }
    }

    /// Everything under `/u/`.
    pub fn clients(mut self) -> Self {
        self.routes = self.routes.merge(api::clients()).merge(client::routes());
        self
    }

    /// The dashboard, and everything under `/v1/`.
    pub fn members(mut self, sign_in: SignIn) -> Self {
        self.routes = self
            .routes
            .merge(api::members())
            .merge(pages::routes())
            .merge(oauth::routes());
        if let SignIn::Hosted(provider) = &sign_in {
            self.web.app = self.web.app.with_identity_provider(provider.clone());
        }
        self.web.sign_in = Some(sign_in);
        self
    }

    /// Everything under `/agent/`.
    pub fn agents(mut self) -> Self {
        self.routes = self.routes.merge(agent::routes());
        self
    }

    /// Routes that file storage needs served from the same origin.
    pub fn with_storage(self, storage: Router) -> Self {
        Self { storage, ..self }
    }

    /// Every route that [`Site::router`] will serve, apart from storage's.
    pub fn routes(&self) -> &[Route] {
        self.routes.list()
    }

    pub fn router(self) -> Router {
        let web = self.web;
        let compressible =
            DefaultPredicate::new().and(NotForContentType::const_new("application/zip"));
        let router = (self
            .routes
            .into_router()
            .fallback(async || Problem::from(Error::NotFound)))
        .method_not_allowed_fallback(async || Problem::method_not_allowed())
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn_with_state(web.clone(), callers::confine_agent_keys))
        .layer(from_fn_with_state(web.clone(), oauth::challenge))
        .layer(from_fn_with_state(web.clone(), passkey::ask_on_a_page))
        .layer(from_fn_with_state(web.clone(), cookies::follow_sign_in))
        .layer(from_fn_with_state(web.clone(), html::problems_as_pages))
        .layer(CompressionLayer::new().compress_when(compressible))
        .with_state(web.clone())
        .merge(self.storage)
        .layer(from_fn_with_state(web.clone(), middleware::protect))
        .layer(axum::middleware::from_fn(middleware::log));
        let prefix = web.app.url().prefix().to_owned();
        Router::new().fallback_service(
            router.map_request(move |request| middleware::without_prefix(&prefix, request)),
        )
    }
}
