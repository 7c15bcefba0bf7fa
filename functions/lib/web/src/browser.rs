//! A browser in a few words, so that a member can tell their sessions and passkeys apart.

use axum::http::{HeaderMap, header};

/// Each also names some of those after it, so the first that fits counts.
const BROWSERS: [(&str, &str); 7] = [
    ("Edg", "Edge"),
    ("SamsungBrowser", "Samsung Internet"),
    ("Firefox", "Firefox"),
    ("FxiOS", "Firefox"),
    ("Chrom", "Chrome"),
    ("CriOS", "Chrome"),
    ("Safari", "Safari"),
];
const SYSTEMS: [(&str, &str); 7] = [
    ("iPhone", "iPhone"),
    ("iPad", "iPad"),
    ("Android", "Android"),
    ("Windows", "Windows"),
    ("Mac OS", "Mac"),
    ("CrOS", "Chromebook"),
    ("Linux", "Linux"),
];

/// Only Sheaf's own words, since the caller chooses the header.
pub fn name(headers: &HeaderMap) -> String {
    let agent = headers
        .get(header::USER_AGENT)
        .and_then(|it| it.to_str().ok())
        .unwrap_or_default();
    let first = |known: [(&str, &'static str); 7]| {
        known
            .into_iter()
            .find(|(mark, _)| agent.contains(mark))
            .map(|(_, name)| name)
    };
    match (first(BROWSERS), first(SYSTEMS)) {
        (Some(browser), Some(system)) => format!("{browser} on {system}"),
        (browser, _) => browser.unwrap_or("Another program").to_owned(),
    }
}
