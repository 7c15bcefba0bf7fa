//! Mail through SES.

mod pace;
pub(crate) mod report;

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use async_trait::async_trait;
use aws_sdk_ses::{
    Client,
    config::{Builder, retry::RetryConfig},
    error::ProvideErrorMetadata,
    operation::send_raw_email::{SendRawEmailError, builders::SendRawEmailFluentBuilder},
    types::{MessageTag, RawMessage},
};
use lettre::{
    Message,
    message::{Attachment, Mailbox, MultiPart, header::ContentType},
};
use sheaf_app::ports::{Mailer, OutgoingMail};
use sheaf_domain::{email::Address, request::Delivery};

pub use self::pace::Pace;
use crate::{
    Account,
    failure::{SdkFailure, fault, never_left, was_refused},
};

/// With the longest wait for a turn, this stays within a job's lease.
const PATIENCE: Duration = Duration::from_secs(20);
/// Mails a second in the sandbox, and so the least that any account may send.
const LEAST_RATE: f64 = 1.0;
const RATE_KEPT: Duration = Duration::from_secs(600);
/// The name of the tag by which SES's events find their mail.
const TAG: &str = "sheaf";

const TOO_FAST: &str = "There is more mail than SES takes in a second.";
const ACCOUNT_PAUSED: &str = "Sending is paused in SES.";

pub struct Ses {
    client: Client,
    from: Address,
    configuration_set: String,
    pace: Pace,
    rate: Mutex<Option<(f64, Instant)>>,
}

impl Ses {
    pub fn new(account: &Account, from: Address, configuration_set: String, pace: Pace) -> Self {
        // SES has no idempotency token, so the SDK's retry of a lost reply would be a second mail.
        let config = Builder::from(&account.with_fresh_connections().config(PATIENCE));
        let client = Client::from_conf(config.retry_config(RetryConfig::disabled()).build());
        Self {
            client,
            from,
            configuration_set,
            pace,
            rate: Mutex::default(),
        }
    }

    async fn mails_a_second(&self) -> f64 {
        let known = || self.rate.lock().unwrap_or_else(PoisonError::into_inner);
        let last = *known();
        if let Some((rate, _)) = last.filter(|(_, asked)| asked.elapsed() < RATE_KEPT) {
            return rate;
        }
        match self.client.get_send_quota().send().await {
            Ok(quota) => {
                known()
                    .insert((quota.max_send_rate.max(LEAST_RATE), Instant::now()))
                    .0
            }
            // SES answers this once a second at most, so workers that start together are turned away.
            Err(_) => last.map_or(LEAST_RATE, |(rate, _)| rate),
        }
    }

    fn call(&self, mail: &OutgoingMail) -> Result<SendRawEmailFluentBuilder, lambda_http::Error> {
        let mailbox = |name, address: &Address| {
            address
                .as_str()
                .parse()
                .map(|address| Mailbox::new(name, address))
        };
        let mut message = Message::builder()
            .from(mailbox(Some(mail.from_name.clone()), &self.from)?)
            .to(mailbox(mail.to.name.clone(), &mail.to.email)?)
            .subject(&mail.subject);
        if let Some(reply_to) = &mail.reply_to {
            message = message.reply_to(mailbox(None, reply_to)?);
        }
        let words = MultiPart::alternative_plain_html(mail.text.clone(), mail.html.clone());
        let body = match &mail.pdf {
            Some(pdf) => {
                let attached = Attachment::new(pdf.name.clone())
                    .body(pdf.bytes.clone(), ContentType::parse("application/pdf")?);
                MultiPart::mixed().multipart(words).singlepart(attached)
            }
            None => words,
        };
        let message = message.multipart(body)?;
        Ok(self
            .client
            .send_raw_email()
            .source(self.from.as_str())
            .destinations(mail.to.email.as_str())
            .raw_message(
                RawMessage::builder()
                    .data(message.formatted().into())
                    .build()?,
            )
            .configuration_set_name(&self.configuration_set)
            .tags(
                MessageTag::builder()
                    .name(TAG)
                    .value(mail.tag.to_string())
                    .build()?,
            ))
    }
}

#[async_trait]
impl Mailer for Ses {
    async fn send(&self, mail: &OutgoingMail) -> Delivery {
        let call = match self.call(mail) {
            Ok(call) => call,
            Err(error) => {
                return Delivery::Rejected {
                    reason: error.to_string(),
                };
            }
        };
        if !self
            .pace
            .take_turn(self.mails_a_second().await, mail.tag.id().as_u64_pair().1)
            .await
        {
            return paused(TOO_FAST);
        }
        match call.send().await {
            Ok(sent) => Delivery::Accepted {
                provider_id: Some(sent.message_id),
            },
            Err(failure) => undelivered(&failure),
        }
    }
}

/// Members read these reasons, so they are Sheaf's words: SES's name the operator's account.
fn undelivered(failure: &SdkFailure<SendRawEmailError>) -> Delivery {
    let error = fault("SendRawEmail", failure);
    let says = |words| {
        failure
            .message()
            .is_some_and(|message| message.to_lowercase().contains(words))
    };
    if failure.code() == Some("Throttling") {
        tracing::warn!(%error, "SES is over its rate or its daily quota");
        return paused(if says("daily") {
            "SES has sent its quota for 24 hours."
        } else {
            TOO_FAST
        });
    }
    tracing::error!(%error, "SES did not confirm a mail");
    let rejected = |reason: &str| Delivery::Rejected {
        reason: reason.to_owned(),
    };
    match failure.code() {
        // SES uses this one code for a bad mail and for trouble with the account.
        Some("MessageRejected") if says("not verified") => {
            paused("SES has not verified the sender or, while it is in its sandbox, a recipient.")
        }
        Some("MessageRejected") if says("paused") || says("suspended") => paused(ACCOUNT_PAUSED),
        Some("MessageRejected") => rejected("The mail service refused its content."),
        Some("InvalidParameterValue") => rejected("The mail service does not take this address."),
        Some(code) if code.contains("SendingPaused") => paused(ACCOUNT_PAUSED),
        _ if was_refused(failure) => paused("SES is not set up to send for Sheaf."),
        _ if never_left(failure) => paused("SES cannot be reached."),
        _ => Delivery::Unknown,
    }
}

fn paused(reason: &str) -> Delivery {
    Delivery::Paused {
        reason: reason.to_owned(),
    }
}
