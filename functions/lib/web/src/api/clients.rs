use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use sheaf_app::audit::version;
use sheaf_domain::{
    client::{Client, ClientDetails, ClientForm},
    ids::ClientId,
};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::{List, Paging, Router, drafts::Seen, output::SummaryView};
use crate::{
    Web,
    callers::{ReadingCaller, SessionCaller},
    extract::{Json, Path, Query},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(list_clients, add_client))
        .routes(routes!(get_client, edit_client))
        .routes(routes!(merge_client))
        .routes(routes!(client_requests))
}

#[derive(Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ClientSearch {
    /// The starts of words in a name, address or reference.
    pub search: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewClient {
    #[serde(default)]
    pub email: String,
    pub name: Option<String>,
    /// `en`, `fr`, `de` or `es`. The workspace's, if null.
    pub language: Option<String>,
    /// Reminders follow it. The workspace's, if null.
    pub time_zone: Option<String>,
    /// The firm's own number or code, by which an import knows them. Null leaves it as it is, and "" removes it.
    pub reference: Option<String>,
}

impl From<NewClient> for ClientForm {
    fn from(new: NewClient) -> Self {
        let [name, language, time_zone] =
            [new.name, new.language, new.time_zone].map(Option::unwrap_or_default);
        Self {
            email: new.email,
            name,
            language,
            time_zone,
            reference: new.reference,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Client)]
pub struct ClientView {
    id: Uuid,
    version: String,
    #[serde(flatten)]
    details: NewClient,
}

impl From<ClientDetails> for NewClient {
    fn from(
        ClientDetails {
            recipient,
            language,
            zone,
            reference,
        }: ClientDetails,
    ) -> Self {
        Self {
            email: recipient.email.to_string(),
            name: recipient.name,
            language: language.map(|language| language.code().to_owned()),
            time_zone: zone.and_then(|zone| zone.iana_name().map(str::to_owned)),
            reference,
        }
    }
}

impl From<Client> for ClientView {
    fn from(client: Client) -> Self {
        Self {
            id: client.id.0,
            version: version(&client),
            details: client.details().into(),
        }
    }
}

/// List or search clients
#[utoipa::path(get, path = "/v1/clients", tag = "clients", params(ClientSearch), responses((status = 200, body = List<ClientView>)))]
async fn list_clients(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Query(wanted): Query<ClientSearch>,
) -> Answer<Json<List<ClientView>>> {
    let search = wanted.search.as_deref().unwrap_or_default();
    Ok(List::of(
        web.app
            .clients(&reader, search, wanted.cursor.as_deref())
            .await?,
        Into::into,
    ))
}

/// Add a client, or update the one with that name and address
#[utoipa::path(post, path = "/v1/clients", tag = "clients", request_body = NewClient, responses((status = 201, body = ClientView)))]
async fn add_client(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Json(new): Json<NewClient>,
) -> Answer<(StatusCode, Json<ClientView>)> {
    Ok((
        StatusCode::CREATED,
        Json(web.app.add_client(&who, &new.into()).await?.into()),
    ))
}

/// Read a client
#[utoipa::path(get, path = "/v1/clients/{id}", tag = "clients", responses((status = 200, body = ClientView)))]
async fn get_client(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path(id): Path<ClientId>,
) -> Answer<Json<ClientView>> {
    Ok(Json(web.app.client(&reader, id).await?.into()))
}

/// Replace a client's name, language and time zone, and their address if one is given. Only a new address reaches the requests already sent
#[utoipa::path(put, path = "/v1/clients/{id}", tag = "clients", params(Seen), request_body = NewClient, responses((status = 200, body = ClientView)))]
async fn edit_client(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<ClientId>,
    Query(seen): Query<Seen>,
    Json(new): Json<NewClient>,
) -> Answer<Json<ClientView>> {
    Ok(Json(
        web.app
            .edit_client(&who, id, &new.into(), seen.version.as_deref())
            .await?
            .into(),
    ))
}

#[derive(Deserialize, ToSchema)]
struct Merge {
    /// The client who stays.
    into: Uuid,
}

/// Merge a client into another, who gets their requests. If the two addresses differ, open requests ask at the one that stays
#[utoipa::path(post, path = "/v1/clients/{id}/merge", tag = "clients", request_body = Merge, responses((status = 200, body = ClientView)))]
async fn merge_client(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<ClientId>,
    Json(merge): Json<Merge>,
) -> Answer<Json<ClientView>> {
    Ok(Json(
        web.app
            .merge_clients(&who, id, merge.into.into())
            .await?
            .into(),
    ))
}

/// A client's requests, newest first
#[utoipa::path(get, path = "/v1/clients/{id}/requests", tag = "clients", params(Paging), responses((status = 200, body = List<SummaryView>)))]
async fn client_requests(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path(id): Path<ClientId>,
    Query(at): Query<Paging>,
) -> Answer<Json<List<SummaryView>>> {
    let (_, history) = futures::try_join!(
        web.app.client(&reader, id),
        web.app.client_history(&reader, id, at.cursor.as_deref())
    )?;
    Ok(List::of(history, |summary| {
        SummaryView::new(summary, web.app.today(&reader))
    }))
}
