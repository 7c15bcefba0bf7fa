use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use sheaf_app::audit::version;
use sheaf_domain::{
    ids::TemplateId,
    spec::{PersonForm, RequestForm},
    starter::is_starter,
    template::Template,
};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    List, Router,
    drafts::Seen,
    input::{NewCadence, NewRequest},
    new_item::{NewDocument, NewQuestion},
};
use crate::{
    Web,
    callers::{ReadingCaller, SessionCaller},
    extract::{Idempotent, Json, Path, Query},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(list_templates, create_template))
        .routes(routes!(get_template, update_template, delete_template))
}

/// In its wording, `{month}`, `{quarter}`, `{year}`, `{last month}` and so on are filled in when a request is sent.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewTemplate {
    name: String,
    title: Option<String>,
    message: Option<String>,
    /// What each person is called, from the recipient on. A role that a request names nobody for is left out, with its items.
    #[serde(default)]
    roles: Vec<String>,
    #[serde(default)]
    documents: Vec<NewDocument>,
    #[serde(default)]
    questions: Vec<NewQuestion>,
    /// The workspace's, if left out.
    cadence: Option<NewCadence>,
    #[serde(default)]
    attachment_ids: Vec<Uuid>,
}

impl NewTemplate {
    fn parts(self) -> (String, RequestForm) {
        let mut form = RequestForm::from(NewRequest {
            title: self.title,
            message: self.message,
            documents: self.documents,
            questions: self.questions,
            cadence: self.cadence,
            attachment_ids: self.attachment_ids,
            ..NewRequest::default()
        });
        let mut roles = self.roles.into_iter();
        form.role = roles.next().unwrap_or_default();
        form.people.extend(roles.map(|role| PersonForm {
            role,
            ..PersonForm::default()
        }));
        (self.name, form)
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Template)]
pub struct TemplateView {
    id: Uuid,
    /// It comes with Sheaf, and can be copied but not changed.
    is_starter: bool,
    version: String,
    #[serde(flatten)]
    template: NewTemplate,
}

impl From<Template> for TemplateView {
    fn from(template: Template) -> Self {
        let version = version(&template);
        let NewRequest {
            title,
            message,
            documents,
            questions,
            cadence,
            attachment_ids,
            ..
        } = template.fill(RequestForm::default()).into();
        let content = NewTemplate {
            name: template.name,
            roles: template.roles,
            title,
            message,
            documents,
            questions,
            cadence,
            attachment_ids,
        };
        Self {
            id: template.id.0,
            is_starter: is_starter(template.id),
            version,
            template: content,
        }
    }
}

/// List the firm's templates and the starters
#[utoipa::path(get, path = "/v1/templates", tag = "templates", responses((status = 200, body = List<TemplateView>)))]
async fn list_templates(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
) -> Answer<Json<List<TemplateView>>> {
    Ok(List::whole(web.app.templates(&reader).await?))
}

/// Create a template
#[utoipa::path(post, path = "/v1/templates", tag = "templates", request_body = NewTemplate, responses((status = 201, body = TemplateView)))]
async fn create_template(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Idempotent(key): Idempotent,
    Json(new): Json<NewTemplate>,
) -> Answer<(StatusCode, Json<TemplateView>)> {
    let (name, form) = new.parts();
    Ok((
        StatusCode::CREATED,
        Json(
            web.app
                .create_template(&who, &name, &form, &key)
                .await?
                .into(),
        ),
    ))
}

/// Read a template
#[utoipa::path(get, path = "/v1/templates/{id}", tag = "templates", responses((status = 200, body = TemplateView)))]
async fn get_template(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path(id): Path<TemplateId>,
) -> Answer<Json<TemplateView>> {
    Ok(Json(web.app.template(&reader, id).await?.into()))
}

/// Replace a template. Requests already sent or proposed stay as they are
#[utoipa::path(put, path = "/v1/templates/{id}", tag = "templates", params(Seen), request_body = NewTemplate, responses((status = 200, body = TemplateView)))]
async fn update_template(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<TemplateId>,
    Query(seen): Query<Seen>,
    Json(new): Json<NewTemplate>,
) -> Answer<Json<TemplateView>> {
    let (name, form) = new.parts();
    Ok(Json(
        web.app
            .update_template(&who, id, &name, &form, seen.version.as_deref())
            .await?
            .into(),
    ))
}

/// Delete a template, unless a repeating send uses it
#[utoipa::path(delete, path = "/v1/templates/{id}", tag = "templates", params(Seen), responses((status = 204)))]
async fn delete_template(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<TemplateId>,
    Query(seen): Query<Seen>,
) -> Answer<StatusCode> {
    web.app
        .delete_template(&who, id, seen.version.as_deref())
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
