//! What the Lambda functions share: starting up, reading what invokes them, and taking turns.

mod event;
mod http;
mod rota;
mod stack;

pub use lambda_http::Error;

pub use self::{
    event::{Occurrence, Trigger, WorkerCall},
    http::serve,
    rota::{Rota, Shift},
    stack::{Stack, setting},
};
