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

pub struct Erased {
    client: Recipient,
    /// The other clients at the same address, who stay.
    housemates: Vec<Recipient>,
    is_members_address: bool,
}

impl Erased {
    pub fn new(client: Recipient, housemates: Vec<Recipient>, members: &[Member]) -> Self {
        let is_members_address = members.iter().any(|member| member.email == client.email);
        Self {
            client,
            housemates,
            is_members_address,
        }
    }

    /// At their address, whoever is not plainly somebody else is taken to be them.
    pub fn is(&self, recipient: &Recipient) -> bool {
        let is_same =
            |other: &Recipient| other.distinguishing_name() == recipient.distinguishing_name();
        recipient.email == self.client.email && !self.housemates.iter().any(is_same)
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        self.own_address()
            .is_some_and(|address| address.is_in(text))
    }

    pub fn remove_from(&self, addresses: &mut BTreeSet<Address>) {
        addresses.retain(|address| Some(address) != self.own_address());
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
        matches!(&mail.purpose, Purpose::Copy { to } if Some(to) == self.own_address())
    }

    /// An address that somebody else goes on using is no trace of them.
    fn own_address(&self) -> Option<&Address> {
        (self.housemates.is_empty() && !self.is_members_address).then_some(&self.client.email)
    }
}
