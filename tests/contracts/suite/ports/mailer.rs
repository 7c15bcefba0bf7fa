use std::{path::Path, sync::Arc};

use aws_sdk_ses::types::ConfigurationSet;
use futures::future::join_all;
use serde_json::Value;
use sheaf_app::ports::{KeptMail, Mailer, OutgoingMail, SystemClock};
use sheaf_aws::{Pace, Ses};
use sheaf_domain::request::Delivery;
use sheaf_embedded::{DataFolder, MailFolder};

use super::files::get;
use crate::{emulator, samples::mail};

on_both_adapters![
    a_mail_arrives_once_as_it_was_written,
    mails_sent_together_all_arrive
];

/// A mailer, and a way to see the subject and text of each copy that it handed over.
trait Post: Mailer {
    async fn copies(&self, mail: &OutgoingMail) -> Vec<(String, String)>;
}

impl Post for MailFolder {
    async fn copies(&self, mail: &OutgoingMail) -> Vec<(String, String)> {
        let copy = self
            .read(mail.tag)
            .await
            .unwrap()
            .filter(|copy| copy.to == mail.to.email.as_str());
        copy.map(|copy| (copy.subject, copy.text.trim_end().to_owned()))
            .into_iter()
            .collect()
    }
}

impl Post for Ses {
    async fn copies(&self, mail: &OutgoingMail) -> Vec<(String, String)> {
        let sent = get(&format!("{}/_ministack/ses/messages", emulator::address()));
        let sent: Value = serde_json::from_slice(sent.body()).unwrap();
        let sent = sent["messages"]
            .as_object()
            .unwrap()
            .values()
            .flat_map(|mails| mails.as_array().unwrap());
        let field = |copy: &Value, name| copy[name].as_str().unwrap().trim_end().to_owned();
        sent.filter(|copy| copy["To"][0] == mail.to.email.as_str())
            .map(|copy| (field(copy, "Subject"), field(copy, "BodyText")))
            .collect()
    }
}

async fn embedded(folder: &Path) -> MailFolder {
    MailFolder::new(DataFolder::open(folder).unwrap())
}

async fn aws() -> Ses {
    let client = aws_sdk_ses::Client::new(&emulator::config());
    let set = emulator::new_name();
    client
        .verify_domain_identity()
        .domain("example.com")
        .send()
        .await
        .unwrap();
    let named = ConfigurationSet::builder().name(&set).build().unwrap();
    client
        .create_configuration_set()
        .configuration_set(named)
        .send()
        .await
        .unwrap();
    let pace = Pace::new(Arc::new(emulator::table().await), Arc::new(SystemClock));
    Ses::new(
        &emulator::account(),
        "documents@example.com".parse().unwrap(),
        set,
        pace,
    )
}

async fn a_mail_arrives_once_as_it_was_written(post: &impl Post) {
    let mail = mail();
    let delivery = post.send(&mail).await;
    assert!(
        matches!(
            delivery,
            Delivery::Kept
                | Delivery::Accepted {
                    provider_id: Some(_)
                }
        ),
        "{delivery:?}"
    );
    assert_eq!(post.copies(&mail).await, [(mail.subject, mail.text)]);
}

async fn mails_sent_together_all_arrive(post: &impl Post) {
    let mails: Vec<_> = (0..8).map(|_| mail()).collect();
    join_all(mails.iter().map(|mail| post.send(mail))).await;
    for mail in &mails {
        assert_eq!(post.copies(mail).await.len(), 1);
    }
}
