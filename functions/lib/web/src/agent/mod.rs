//! What keys call. REST, MCP and the DokuTrak layer are three ways to the same tools.

mod catalogue;
mod dokutrak;
mod mcp;
mod powers;
mod proposal;
mod tools;

use sheaf_domain::tool::Tool;

pub use self::{proposal::ProposalView, tools::create_request::create_request};
use crate::{api::Router, routes::Routes};

pub fn routes() -> Routes {
    Routes::from(rest_routes())
        .merge(mcp::routes())
        .merge(dokutrak::routes())
}

pub fn rest_routes() -> Router {
    Tool::all()
        .map(|tool| tools::of(tool).route())
        .fold(powers::route(), Router::merge)
}
