//! File storage, the mail provider and alarms, each as unreliable as the real one may be.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
};

use async_trait::async_trait;
use futures::{StreamExt, future::pending, stream};
use jiff::{SignedDuration, Timestamp};
use sheaf_app::{
    files::{FINDINGS, FileAddress},
    mail::MailEvent,
    ports::{
        Alarms, Body, Clock, Files, ItemKey, Mailer, Object, ObjectKey, OutgoingMail, Passwords,
        PortError, ServeAs, StoreItem, UploadTicket,
    },
};
use sheaf_domain::{
    ids::JobId,
    request::{Delivery, Undeliverable},
};

use crate::{events::Happening, fate::Fate, ledger::Ledger, slowness::Port};

pub const SENDERS_TROUBLE: &str = "Not from you, for now";
pub const NO_SUCH_ADDRESS: &str = "Nobody here";

/// Every port at once.
pub struct Outside {
    pub fate: Arc<Fate>,
    held: Mutex<Held>,
}

#[derive(Default)]
pub struct Held {
    pub items: BTreeMap<ItemKey, StoreItem>,
    pub objects: BTreeMap<ObjectKey, Vec<u8>>,
    /// Each with the time before which it does not come.
    pub coming: Vec<(Timestamp, Happening)>,
    pub ledger: Ledger,
    /// It takes calls and never answers.
    pub silent: Option<Port>,
    /// So many more mails are turned away, whoever they are to.
    refusals_to_come: usize,
}

impl Held {
    pub fn announce(&mut self, happening: Happening) {
        self.coming.push((Timestamp::MIN, happening));
    }
}

impl Outside {
    pub fn new(fate: Fate) -> Self {
        Self {
            fate: Arc::new(fate),
            held: Mutex::default(),
        }
    }

    pub fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap()
    }

    /// One way of a call: there or back. The task may crash on it, and the message may be lost.
    pub async fn travel(&self, loss: &'static str) -> Result<(), PortError> {
        self.fate.gate().await;
        if self.fate.strikes(loss) {
            Err(PortError::other(loss))
        } else {
            Ok(())
        }
    }

    async fn reach(&self, port: Port) {
        if self.held().silent == Some(port) {
            pending().await
        }
    }

    /// Mails are few beside calls to the store, so their faults get several chances.
    fn strikes_mail(&self, fault: &'static str) -> bool {
        (0..4).any(|_| self.fate.strikes(fault))
    }

    /// The sender's trouble comes in spells, which outlast the storm.
    fn turns_mail_away(&self) -> bool {
        if self.fate.strikes("a paused mailer") {
            self.held().refusals_to_come += self.fate.number(1..6);
        }
        let mut held = self.held();
        let left = held.refusals_to_come.checked_sub(1);
        held.refusals_to_come = left.unwrap_or_default();
        left.is_some()
    }

    async fn change_files(&self, change: impl FnOnce(&mut Held)) -> Result<(), PortError> {
        self.reach(Port::Files).await;
        self.travel("a lost call to file storage").await?;
        change(&mut self.held());
        self.travel("a lost reply from file storage").await
    }
}

#[async_trait]
impl Files for Outside {
    /// The address is just the time at which it ends.
    async fn upload_ticket(
        &self,
        _: &ObjectKey,
        _: u64,
        valid: SignedDuration,
    ) -> Result<UploadTicket, PortError> {
        Ok(UploadTicket {
            url: (self.fate.now() + valid).to_string(),
            headers: BTreeMap::new(),
        })
    }

    async fn download_url(
        &self,
        key: &ObjectKey,
        _: Option<&str>,
        _: &ServeAs,
        _: SignedDuration,
    ) -> Result<String, PortError> {
        Ok(key.to_string())
    }

    async fn read(&self, key: &ObjectKey, _: Option<&str>) -> Result<Option<Object>, PortError> {
        self.reach(Port::Files).await;
        self.travel("a lost call to file storage").await?;
        let object = |bytes: &Vec<u8>| Object {
            size: bytes.len() as u64,
            version: None,
            body: stream::iter([Ok(bytes.clone().into())]).boxed(),
        };
        Ok(self.held().objects.get(key).map(object))
    }

    async fn write(&self, key: &ObjectKey, body: Body) -> Result<(), PortError> {
        let bytes = Object {
            size: 0,
            version: None,
            body,
        }
        .into_bytes()
        .await?;
        self.change_files(|held| {
            held.objects.insert(key.clone(), bytes);
            if let Some(address) = FileAddress::parse(FINDINGS, &key.0) {
                held.announce(Happening::Checked(address));
            }
        })
        .await
    }

    async fn erase(&self, key: &ObjectKey) -> Result<(), PortError> {
        self.change_files(|held| held.objects.retain(|other, _| !other.0.starts_with(&key.0)))
            .await
    }

    fn origin(&self) -> Option<String> {
        None
    }
}

#[async_trait]
impl Mailer for Outside {
    async fn send(&self, mail: &OutgoingMail) -> Delivery {
        self.reach(Port::Mail).await;
        self.fate.gate().await;
        if self.strikes_mail("a lost mail") {
            return Delivery::Unknown;
        }
        if self.turns_mail_away() {
            return Delivery::Paused {
                reason: SENDERS_TROUBLE.into(),
            };
        }
        if self.fate.strikes("a dead address") {
            return Delivery::Bounced {
                reason: NO_SUCH_ADDRESS.into(),
            };
        }
        if self.strikes_mail("a deferred mail") {
            return Delivery::Deferred {
                reason: "Later".into(),
            };
        }
        if self.strikes_mail("a rejected mail") {
            return Delivery::Rejected {
                reason: "Never".into(),
            };
        }
        let provider_id = mail.tag.to_string();
        self.held()
            .ledger
            .mails
            .push((self.fate.now(), mail.clone()));
        self.held().announce(Happening::Mail(
            mail.tag,
            MailEvent::Accepted {
                provider_id: provider_id.clone(),
            },
        ));
        if self.fate.strikes("a bounce") {
            let bounce = MailEvent::Undeliverable {
                address: mail.to.email.clone(),
                cause: Undeliverable::Bounce,
            };
            self.held().announce(Happening::Mail(mail.tag, bounce));
        }
        let reply = self.travel("a lost reply to a mail").await;
        reply.map_or(Delivery::Unknown, |()| Delivery::Accepted {
            provider_id: Some(provider_id),
        })
    }
}

#[async_trait]
impl Alarms for Outside {
    async fn set(&self, _: JobId, row: &ItemKey, at: Timestamp) -> Result<(), PortError> {
        self.travel("a lost call to the scheduler").await?;
        self.held().coming.push((at, Happening::Wake(row.clone())));
        Ok(())
    }
}

/// Argon2 would take longer than all the rest of a run.
#[async_trait]
impl Passwords for Outside {
    async fn hash(&self, password: &str) -> Result<String, PortError> {
        Ok(password.to_owned())
    }

    async fn verify(&self, password: &str, hash: Option<&str>) -> Result<bool, PortError> {
        Ok(hash == Some(password))
    }
}
