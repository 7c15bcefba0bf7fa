//! A browser that gets a member's push notifications.

use serde::{Deserialize, Serialize};

/// As a browser gives it. The keys are in base64url.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subscription {
    pub endpoint: String,
    pub p256dh: String,
    pub auth: String,
}
