//! Values that several suites need.

use sheaf_app::ports::{
    Expect, ItemKey, MailTag, OutgoingMail, Random, Revision, StoreItem, SystemRandom, Transaction,
    Write,
};
use sheaf_domain::client::Recipient;
use uuid::Uuid;

pub fn new_id<T: From<Uuid>>() -> T {
    let mut bytes = [0; 16];
    SystemRandom.fill(&mut bytes);
    uuid::Builder::from_random_bytes(bytes).into_uuid().into()
}

pub fn key(sort: &str) -> ItemKey {
    ItemKey {
        partition: "partition".to_owned(),
        sort: sort.to_owned(),
    }
}

pub fn item(sort: &str, revision: Revision) -> StoreItem {
    StoreItem {
        key: key(sort),
        revision,
        body: format!("written by {revision}"),
        expires_at: None,
    }
}

pub fn put(sort: &str, revision: Revision, expect: Expect) -> Write {
    Write::Put(item(sort, revision), expect)
}

pub fn transaction(writes: impl IntoIterator<Item = Write>) -> Transaction {
    Transaction::new(writes.into_iter().collect()).unwrap()
}

pub fn mail() -> OutgoingMail {
    OutgoingMail {
        tag: MailTag::of_request(new_id(), new_id(), 1),
        from_name: "Cabinet Exemple, comptabilité".to_owned(),
        reply_to: Some("member@example.com".parse().unwrap()),
        to: Recipient {
            email: format!("{}@example.org", new_id::<Uuid>()).parse().unwrap(),
            name: None,
        },
        subject: "Pièces à fournir: £5 & <more>".to_owned(),
        text: "Bonjour, voilà le lien: https://example.com/u/a?b=c&d".to_owned(),
        html: "<p>Bonjour</p>".to_owned(),
        pdf: None,
    }
}
