//! Where Sheaf is when it is given no public URL.
//!
//! On loopback it answers both at its IP address and as `localhost`, since only a name can have passkeys.
//! To a browser those are two sites, so each gets pages and links of its own.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use axum::{Router, extract::Request, http::header};
use sheaf_app::PublicUrl;
use tower::ServiceExt;

/// Its IP address, and `localhost` if that leads there too.
pub fn own_urls(mut address: SocketAddr) -> anyhow::Result<(PublicUrl, Option<PublicUrl>)> {
    if address.ip().is_unspecified() {
        eprintln!(
            "Links will only work on this machine. Set --public-url to the address that clients reach."
        );
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let parse = |url: String| url.parse().map_err(anyhow::Error::msg);
    let is_localhost = address.ip() == Ipv4Addr::LOCALHOST || address.ip() == Ipv6Addr::LOCALHOST;
    let named = is_localhost.then(|| parse(format!("http://localhost:{}", address.port())));
    Ok((parse(format!("http://{address}"))?, named.transpose()?))
}

pub fn by_host(usual: Router, at_localhost: Router) -> Router {
    Router::new().fallback(async move |request: Request| {
        let host = request
            .headers()
            .get(header::HOST)
            .and_then(|host| host.to_str().ok());
        match host.and_then(|host| host.split(':').next()) {
            Some("localhost") => at_localhost.oneshot(request).await,
            _ => usual.oneshot(request).await,
        }
    })
}
