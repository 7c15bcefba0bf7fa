//! What SES publishes about a mail, through its configuration set.

use std::collections::HashMap;

use serde::Deserialize;
use sheaf_app::{mail::MailEvent, ports::MailTag};
use sheaf_domain::{email::Address, request::Undeliverable};

use super::TAG;

/// The statuses of RFC 3463 and RFC 7505 for a mailbox or a domain that does not exist, or takes no mail.
const NO_SUCH_ADDRESS: [&str; 6] = ["5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10", "5.4.4"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    event_type: String,
    mail: Mail,
    bounce: Option<Bounce>,
    complaint: Option<Complaint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mail {
    message_id: String,
    destination: Vec<String>,
    tags: HashMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bounce {
    bounce_type: String,
    #[serde(default)]
    bounced_recipients: Vec<Recipient>,
}

/// Both are missing from an out-of-office reply, which SES reports as a bounce too.
#[derive(Deserialize)]
struct Recipient {
    action: Option<String>,
    status: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Complaint {
    complaint_feedback_type: Option<String>,
}

impl Bounce {
    /// SES calls any bounce transient that it does not hold against the account. None of them is tried again.
    fn event(&self, address: Address) -> Option<MailEvent> {
        let dead = MailEvent::Undeliverable {
            address,
            cause: Undeliverable::Bounce,
        };
        if self.bounce_type == "Permanent" {
            return Some(dead);
        }
        let failed = self
            .bounced_recipients
            .iter()
            .find(|to| to.action.as_deref() == Some("failed"))?;
        let status = failed.status.as_deref().unwrap_or_default();
        if NO_SUCH_ADDRESS.contains(&status) {
            return Some(dead);
        }
        let reason = "The recipient's mail server did not take it. Their mailbox may be full.";
        Some(MailEvent::Rejected {
            reason: reason.to_owned(),
        })
    }
}

/// `None` for what Sheaf has no use for, such as the note that SES sends to try out the topic.
pub fn read(message: &str) -> Option<(MailTag, MailEvent)> {
    let Report {
        event_type,
        mail,
        bounce,
        complaint,
    } = serde_json::from_str(message).ok()?;
    // A bounce may name an address that the mail was forwarded to. The one to stop is the one written to.
    let address = || mail.destination.first()?.parse().ok();
    let feedback = complaint.and_then(|complaint| complaint.complaint_feedback_type);
    let event = match event_type.as_str() {
        "Bounce" => bounce?.event(address()?)?,
        "Complaint" if feedback.as_deref() != Some("not-spam") => MailEvent::Undeliverable {
            address: address()?,
            cause: Undeliverable::Complaint,
        },
        "Reject" => MailEvent::Rejected {
            reason: "The mail service refused its content.".to_owned(),
        },
        "Send" | "Delivery" => MailEvent::Accepted {
            provider_id: mail.message_id,
        },
        _ => return None,
    };
    Some((mail.tags.get(TAG)?.first()?.parse().ok()?, event))
}
