//! Someone making calls, with the credentials that they hold.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
};

use axum::{
    Router,
    body::{Body, BodyDataStream, Bytes},
    http::{HeaderMap, Method, Request, Response},
};
use serde_json::Value;
use tower::ServiceExt;

use super::{BASE, text};

#[derive(Clone)]
pub struct Caller {
    router: Router,
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Caller {
    pub(super) fn new(router: Router) -> Self {
        Self {
            router,
            headers: Vec::new(),
        }
    }

    pub fn with(&self, name: &'static str, value: impl Into<String>) -> Self {
        let mut caller = self.without(name);
        caller.headers.push((name, value.into()));
        caller
    }

    pub fn without(&self, name: &str) -> Self {
        let headers = self
            .headers
            .iter()
            .filter(|(given, _)| *given != name)
            .cloned()
            .collect();
        Self {
            router: self.router.clone(),
            headers,
        }
    }

    /// Takes a path, or a full address from an answer or a mail.
    pub async fn call(&self, method: Method, address: &str, body: impl Into<Body>) -> Reply {
        let (head, body) = self.answer(method, address, body.into()).await.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX)
            .await
            .unwrap_or_else(|_| Bytes::from_static(b"broken off"));
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body,
        }
    }

    /// A download that goes only as far as it is read.
    pub async fn stream(&self, address: &str) -> BodyDataStream {
        self.answer(Method::GET, address, Body::empty())
            .await
            .into_body()
            .into_data_stream()
    }

    async fn answer(&self, method: Method, address: &str, body: Body) -> Response<Body> {
        let address = if address.starts_with('/') {
            format!("{BASE}{address}")
        } else {
            address.to_owned()
        };
        assert!(
            address.starts_with(BASE),
            "{address} is not under the public URL"
        );
        let request = Request::builder()
            .method(method)
            .uri(address)
            .header("host", "sheaf.test");
        let request = self.headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, value)
        });
        self.router
            .clone()
            .oneshot(request.body(body).unwrap())
            .await
            .unwrap()
    }

    pub async fn get(&self, address: &str) -> Reply {
        self.call(Method::GET, address, ()).await
    }

    pub async fn post(&self, address: &str, body: Value) -> Reply {
        self.with("content-type", "application/json")
            .call(Method::POST, address, body.to_string())
            .await
    }

    pub async fn put(&self, address: &str, body: Value) -> Reply {
        self.call(Method::PUT, address, body.to_string()).await
    }

    pub async fn delete(&self, address: &str) -> Reply {
        self.call(Method::DELETE, address, ()).await
    }

    pub async fn submit(&self, address: &str, fields: &[(&str, &str)]) -> Reply {
        let body = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .finish();
        self.call(Method::POST, address, body).await
    }

    /// Every item of a list, page after page.
    pub async fn all(&self, address: &str) -> Vec<Value> {
        let mut items = Vec::new();
        let mut cursor = String::new();
        loop {
            let joint = if address.contains('?') { '&' } else { '?' };
            let page = self
                .get(&format!("{address}{joint}cursor={cursor}"))
                .await
                .is(200)
                .json();
            items.extend(page["items"].as_array().unwrap().clone());
            if page["next_cursor"].is_null() {
                return items;
            }
            cursor = text(&page["next_cursor"]);
        }
    }
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn fails_with(self, status: u16, code: &str) -> Self {
        assert_eq!(
            (self.status, self.json()["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.text()
        );
        assert_eq!(self.header("content-type"), "application/problem+json");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body)
            .unwrap_or_else(|_| panic!("{} is not JSON: {}", self.status, self.text()))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub fn unzipped(&self) -> BTreeMap<String, Vec<u8>> {
        let mut zip = zip::ZipArchive::new(Cursor::new(&self.body)).unwrap();
        let indices = 0..zip.len();
        let read = |index| {
            let mut entry = zip.by_index(index).unwrap();
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).unwrap();
            (String::from_utf8(entry.name_raw().to_vec()).unwrap(), bytes)
        };
        indices.map(read).collect()
    }

    pub fn cookie(&self) -> String {
        self.header("set-cookie")
            .split(';')
            .next()
            .unwrap()
            .to_owned()
    }
}
