//! A router that can list its routes, so that a test can call every one as every caller.

use axum::{
    Router,
    handler::Handler,
    http::Method,
    routing::{get, post},
};
use utoipa_axum::router::OpenApiRouter;

use crate::Web;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub method: Method,
    pub path: String,
}

#[derive(Default)]
pub(crate) struct Routes {
    router: Router<Web>,
    list: Vec<Route>,
}

impl Routes {
    pub fn get<T: 'static>(mut self, path: &str, handler: impl Handler<T, Web>) -> Self {
        self.list.push(Route {
            method: Method::GET,
            path: path.to_owned(),
        });
        Self {
            router: self.router.route(path, get(handler)),
            ..self
        }
    }

    pub fn post<T: 'static>(mut self, path: &str, handler: impl Handler<T, Web>) -> Self {
        self.list.push(Route {
            method: Method::POST,
            path: path.to_owned(),
        });
        Self {
            router: self.router.route(path, post(handler)),
            ..self
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.list.extend(other.list);
        Self {
            router: self.router.merge(other.router),
            ..self
        }
    }

    pub fn list(&self) -> &[Route] {
        &self.list
    }

    pub fn into_router(self) -> Router<Web> {
        self.router
    }
}

impl From<OpenApiRouter<Web>> for Routes {
    fn from(documented: OpenApiRouter<Web>) -> Self {
        let (router, document) = documented.split_for_parts();
        let list = document.paths.paths.into_iter().flat_map(|(path, item)| {
            let operations = [
                (Method::GET, item.get),
                (Method::POST, item.post),
                (Method::PUT, item.put),
                (Method::DELETE, item.delete),
            ];
            operations
                .into_iter()
                .filter_map(move |(method, operation)| {
                    operation.map(|_| Route {
                        method,
                        path: path.clone(),
                    })
                })
        });
        Self {
            router,
            list: list.collect(),
        }
    }
}
