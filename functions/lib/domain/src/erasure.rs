//! What counts as a trace of a client who is being erased, and what retention is about to erase.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::workspace::Member;
use crate::{
    client::Recipient,
    email::Address,
    request::{Mail, MailState, Purpose, Request},
};

/// What a new or shorter retention period erases on its first night.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FirstErasure {
    pub after: Timestamp,
    pub requests: usize,
}

/// The addresses that they have had.
pub struct Erased(Vec<Home>);

struct Home {
    address: Address,
    /// The other clients at it, who stay.
    housemates: Vec<Recipient>,
    is_a_members: bool,
}

impl Erased {
    /// Takes each address with the other clients who are at it now.
    pub fn new(homes: Vec<(Address, Vec<Recipient>)>, members: &[Member]) -> Self {
        let home = |(address, housemates)| Home {
            is_a_members: members.iter().any(|member| member.email == address),
            address,
            housemates,
        };
        Self(homes.into_iter().map(home).collect())
    }

    /// At their address, whoever is not plainly somebody else is taken to be them.
    pub fn is(&self, recipient: &Recipient) -> bool {
        let is_same =
            |other: &Recipient| other.distinguishing_name() == recipient.distinguishing_name();
        self.0
            .iter()
            .any(|home| recipient.email == home.address && !home.housemates.iter().any(is_same))
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        self.own_addresses().any(|address| address.is_in(text))
    }

    pub fn remove_from(&self, addresses: &mut BTreeSet<Address>) {
        addresses.retain(|address| !self.own_addresses().any(|own| own == address));
    }

    pub fn is_being_copied(&self, request: &Request) -> bool {
        request
            .mails
            .iter()
            .any(|mail| self.is_copy(mail) && mail.state == MailState::Sending)
    }

    /// Takes them off another client's request. That a copy went stays, but not to whom, and none goes again.
    pub fn remove_copies(&self, request: &mut Request) {
        self.remove_from(&mut request.cc);
        self.remove_from(&mut request.bcc);
        for mail in request.mails.iter_mut().filter(|mail| self.is_copy(mail)) {
            mail.purpose = Purpose::Copy {
                to: Address::erased(),
            };
            mail.dismissed = true;
            if mail.due().is_some() {
                mail.state = MailState::Dropped;
            }
        }
        for mail in &mut request.mails {
            if let MailState::Failed { reason } = &mut mail.state
                && self.is_named_in(reason)
            {
                *reason = "The reason named a client who has been erased.".to_owned();
            }
        }
    }

    fn is_copy(&self, mail: &Mail) -> bool {
        matches!(&mail.purpose, Purpose::Copy { to } if self.own_addresses().any(|own| own == to))
    }

    /// An address that somebody else goes on using is no trace of them.
    fn own_addresses(&self) -> impl Iterator<Item = &Address> {
        let own = self
            .0
            .iter()
            .filter(|home| home.housemates.is_empty() && !home.is_a_members);
        own.map(|home| &home.address)
    }
}
