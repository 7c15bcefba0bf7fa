//! A mail that was saved instead of delivered.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use sheaf_app::ports::KeptCopy;
use sheaf_domain::ids::{MailNo, RequestId};

use super::frame::Frame;
use crate::{Web, extract::Path, html::page, problem::Answer, routes::Routes};

pub fn routes() -> Routes {
    Routes::default().get("/requests/{id}/mails/{mail}", show)
}

#[derive(Template)]
#[template(path = "dashboard/kept_mail.html")]
struct KeptMail {
    frame: Frame,
    id: RequestId,
    mail: KeptCopy,
    /// What Sheaf's own links start with.
    roots: Vec<String>,
}

impl KeptMail {
    fn is_own_link(&self, line: &str) -> bool {
        self.roots.iter().any(|root| line.starts_with(root)) && !line.contains(' ')
    }
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Path((id, no)): Path<(RequestId, MailNo)>,
) -> Answer<Response> {
    let mail = web.app.kept_mail(&frame.who, id, no).await?;
    let roots = web.app.urls().map(|url| url.to("/")).collect();
    Ok(page(
        StatusCode::OK,
        &KeptMail {
            frame,
            id,
            mail,
            roots,
        },
    ))
}
