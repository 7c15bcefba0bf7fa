//! The type of each record that Sheaf stores, for checking a whole store.

mod inventory;

use serde::{Serialize, de::DeserializeOwned};
use sheaf_domain::{
    approval::{Approval, Stub},
    attachment::Attachment,
    client::Client,
    event::AuditEvent,
    key::ApiKey,
    request::{File, Mail, Summary, Upload},
    template::Template,
    workspace::{Member, Workspace},
};
use uuid::Uuid;

pub use self::inventory::Inventory;
pub use crate::store::{FORMAT, admit, keys::kind};
use crate::{
    approvals::Subscription,
    audit::SealedBlock,
    auth::{Invitation, Login, Session, Tally, Window},
    bulk::{Bulk, Gathering, Recurrence, Rows},
    erasure::{ErasureProgress, Watch},
    exports::ExportOrder,
    jobs::JobRecord,
    mail::MailPause,
    ports::{Item, PortError},
    requests::{AddressRecord, Draft, Head, Unsent},
    store::{Remembered, decode, encode, keys},
    usage::Counts,
    webhooks::{Webhook, WebhookDelivery},
};

/// Opens a record as its type, and gives it as this release would write it.
pub fn reopen(item: &Item) -> Result<String, PortError> {
    let sort = item.key.sort.as_str();
    let reopen = match kind(&item.key) {
        "address" => as_a::<AddressRecord>,
        "approval" | "rehearsals" => as_a::<Approval>,
        "approvals" | "open-approvals" => as_a::<Stub>,
        "assigned" | "attachment" | "client" | "repeat" | "request-words" | "source"
        | "workspaces" => as_a::<Uuid>,
        "attachments" => as_a::<Attachment>,
        "audit" | "key" | "unsealed" => as_a::<Vec<AuditEvent>>,
        "bulk-rows" => as_a::<Rows>,
        "bulk-unsent" => as_a::<Unsent>,
        "bulks" => as_a::<Bulk>,
        "client-names" | "client-words" | "clients" => as_a::<Client>,
        "clock" => as_a::<jiff::Timestamp>,
        "devices" => as_a::<Vec<Subscription>>,
        "drafts" => as_a::<Draft>,
        "erasures" => as_a::<ErasureProgress>,
        "exports" => as_a::<ExportOrder>,
        "failed-jobs" | "jobs" | "mail-line" => as_a::<JobRecord>,
        "firm" => as_a::<Workspace>,
        "gatherings" => as_a::<Gathering>,
        "held" | "mail-count" => as_a::<u32>,
        "identity" | "login" => as_a::<Login>,
        "invitations" => as_a::<Invitation>,
        "invited" => as_a::<(Uuid, Uuid)>,
        "keys" => as_a::<ApiKey>,
        "mailer" => as_a::<MailPause>,
        "members" => as_a::<Member>,
        "notice" | "order" => as_a::<bool>,
        "once" => as_a::<Remembered>,
        "recurrences" => as_a::<Recurrence>,
        "request" if sort == keys::HEAD => as_a::<Head>,
        "request" if sort.starts_with(keys::FILE) || sort.starts_with(keys::REMOVED) => {
            as_a::<File>
        }
        "request" if sort.starts_with(keys::MAIL) => as_a::<Mail>,
        "request" if sort.starts_with(keys::UPLOAD) => as_a::<Upload>,
        "request" if sort.starts_with(keys::EVENT) => as_a::<Vec<AuditEvent>>,
        "request" | "setup" => as_a::<String>,
        "reviewers" => as_a::<Uuid>,
        "retention" => as_a::<Watch>,
        "sealed" => as_a::<SealedBlock>,
        "session" => as_a::<Session>,
        "shelf" => as_a::<Summary>,
        "tally" => as_a::<Tally>,
        "templates" => as_a::<Template>,
        "throttle" => as_a::<Window>,
        "upkeep" => as_a::<jiff::Timestamp>,
        "usage" => as_a::<Counts>,
        "webhook" => as_a::<WebhookDelivery>,
        "webhooks" => as_a::<Webhook>,
        unknown => {
            return Err(PortError::other(format!(
                "no record is of the kind {unknown}"
            )));
        }
    };
    reopen(item)
}

fn as_a<T: Serialize + DeserializeOwned>(item: &Item) -> Result<String, PortError> {
    decode::<T>(item).map(|value| encode(&value))
}
