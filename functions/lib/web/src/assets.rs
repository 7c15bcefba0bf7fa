//! Styles and scripts, compiled in.

use std::sync::LazyLock;

use axum::{extract::State, http::header, response::IntoResponse};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sheaf_app::Error;
use sheaf_domain::brand::Colour;

use crate::{
    Web,
    extract::{Json, Path},
    problem::Answer,
    routes::Routes,
};

macro_rules! assets {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("../assets/", $name)))),+] };
}

const ASSETS: &[(&str, &str)] = assets![
    "approvals.js",
    "attach.js",
    "base.css",
    "client.css",
    "client.js",
    "compose.css",
    "compose.js",
    "dashboard.css",
    "dashboard.js",
    "dom.js",
    "folds.js",
    "forms.js",
    "icon.svg",
    "import.js",
    "keep.js",
    "live.js",
    "menus.js",
    "network.js",
    "once.js",
    "outbox.js",
    "pages.js",
    "passkey.js",
    "picker.js",
    "push-worker.js",
    "queue.js",
    "recipient.js",
    "request.css",
    "review.css",
    "review.js",
    "sign.js",
    "strip.js",
    "upload.js",
];

/// Part of every asset's address, so that browsers may keep them for good and still see a new release.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let hash = ASSETS.iter().fold(Sha256::new(), |hash, (_, content)| {
        hash.chain_update(content)
    });
    hex::encode(&hash.finalize()[..5])
});

pub fn routes() -> Routes {
    Routes::default()
        .get("/assets/{version}/{name}", serve)
        // A service worker covers only the pages below its own address.
        .get("/push-worker.js", async || {
            serve(Path((String::new(), "push-worker.js".to_owned()))).await
        })
        .get("/assets/colours/{colour}", colours)
        .get("/manifest.json", manifest)
}

async fn serve(Path((version, name)): Path<(String, String)>) -> Answer<impl IntoResponse> {
    let &(_, content) = ASSETS
        .iter()
        .find(|(known, _)| *known == name)
        .ok_or(Error::NotFound)?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    let caching = if version == *VERSION {
        "public, max-age=31536000, immutable"
    } else {
        "no-store"
    };
    Ok((
        [
            (header::CONTENT_TYPE, media_type),
            (header::CACHE_CONTROL, caching),
        ],
        content,
    ))
}

/// An iPhone takes push messages only for a site that has been added to its home screen.
async fn manifest(State(web): State<Web>) -> Json<Value> {
    let icon =
        json!({ "src": web.urls().asset("icon.svg"), "sizes": "any", "type": "image/svg+xml" });
    Json(
        json!({ "name": "Sheaf", "start_url": web.app.url().to("/"), "display": "standalone", "icons": [icon] }),
    )
}

/// A firm's colour comes as a style sheet, since the content policy allows no inline style.
async fn colours(Path(digits): Path<String>) -> Answer<impl IntoResponse> {
    let colour: Colour = digits.parse().map_err(|_| Error::NotFound)?;
    let headers = [
        (header::CONTENT_TYPE, "text/css; charset=utf-8"),
        (header::CACHE_CONTROL, "public, max-age=86400"),
    ];
    Ok((
        headers,
        format!(
            ":root {{ --accent: {colour}; --on-accent: {}; }}",
            colour.ink()
        ),
    ))
}
