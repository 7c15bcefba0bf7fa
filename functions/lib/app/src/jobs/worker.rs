//! What jobs run on. Only a [`Worker`] holds the ports that reach the outside.

use std::sync::Arc;

use jiff::SignedDuration;

use crate::{
    App,
    ports::{Mailer, Metering, Outbound},
};

/// Between the turns of a long job. It paces a bulk send, and lets other jobs through.
pub(crate) const PAUSE: SignedDuration = SignedDuration::from_secs(1);

#[derive(Clone)]
pub struct Worker {
    pub(crate) app: App,
    pub(crate) mailer: Arc<dyn Mailer>,
    pub(crate) metering: Option<Arc<dyn Metering>>,
    pub(crate) outbound: Option<Arc<dyn Outbound>>,
    /// Mail that falls due is not sent, since it may have gone before.
    pub(crate) is_restoring: bool,
}

impl Worker {
    pub fn new(app: App, mailer: Arc<dyn Mailer>) -> Self {
        Self {
            app,
            mailer,
            metering: None,
            outbound: None,
            is_restoring: false,
        }
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    pub fn with_metering(self, metering: Arc<dyn Metering>) -> Self {
        Self {
            metering: Some(metering),
            ..self
        }
    }

    /// Without it, there are no push messages or webhooks.
    pub fn with_outbound(self, outbound: Arc<dyn Outbound>) -> Self {
        Self {
            outbound: Some(outbound),
            ..self
        }
    }
}
