//! The JSON API. Its OpenAPI document is built from the same handlers that serve it.

mod advice;
mod approvals;
pub mod attachments;
mod audit;
mod bulk;
mod chase;
pub mod clients;
mod conversation;
mod data;
mod devices;
pub mod drafts;
pub mod files;
mod import;
pub mod input;
mod items;
mod keys;
mod link;
pub mod new_item;
mod openapi;
pub mod output;
mod pack;
pub mod proposals;
pub mod requests;
mod review;
mod session;
mod settings;
mod sorting;
mod team;
pub mod templates;
pub mod webhooks;

use serde::{Deserialize, Serialize};
use sheaf_app::Page;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

pub(crate) use self::{files::archive_response, requests::category_named};
use crate::{Web, extract::Json, routes::Routes};

pub type Router = OpenApiRouter<Web>;

pub fn open() -> Routes {
    Routes::from(open_routes()).get("/openapi.json", openapi::serve)
}

pub fn clients() -> Routes {
    link::routes().into()
}

pub fn members() -> Routes {
    member_routes().into()
}

fn open_routes() -> Router {
    Router::new().routes(routes!(health))
}

fn member_routes() -> Router {
    [
        session::routes,
        requests::routes,
        drafts::routes,
        files::routes,
        sorting::routes,
        pack::routes,
        review::routes,
        chase::routes,
        conversation::routes,
        settings::routes,
        audit::routes,
        approvals::routes,
        keys::routes,
        attachments::routes,
        templates::routes,
        clients::routes,
        bulk::routes,
        data::routes,
        import::routes,
        devices::routes,
        webhooks::routes,
        team::routes,
    ]
    .into_iter()
    .fold(Router::new(), |all, routes| all.merge(routes()))
}

#[derive(Serialize, ToSchema)]
struct Health {
    status: &'static str,
    version: &'static str,
}

/// Whether the server is up
#[utoipa::path(get, path = "/health", tag = "open", responses((status = 200, body = Health)))]
async fn health() -> Json<Health> {
    Json(Health {
        status: "ok",
        version: env!("CARGO_PKG_VERSION"),
    })
}

#[derive(Serialize, ToSchema)]
pub struct List<T> {
    items: Vec<T>,
    /// Pass as `cursor` for more. A page may be short, or empty, and still have one.
    next_cursor: Option<String>,
}

impl<T> List<T> {
    pub fn whole<U: Into<T>>(items: impl IntoIterator<Item = U>) -> Json<Self> {
        Json(Self {
            items: items.into_iter().map(Into::into).collect(),
            next_cursor: None,
        })
    }

    pub fn of<U>(page: Page<U>, view: impl FnMut(U) -> T) -> Json<Self> {
        Json(Self {
            items: page.items.into_iter().map(view).collect(),
            next_cursor: page.next_cursor,
        })
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    pub cursor: Option<String>,
}
