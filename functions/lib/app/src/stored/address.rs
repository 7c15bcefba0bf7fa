//! Clients, kept by address: who uses it, and whether mail may go there.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    client::{Client, ClientDetails, Recipient},
    email::Address,
    event::{Actor, Event},
    ids::{ClientId, MemberId},
    invalid::Invalid,
    request::Undeliverable,
    spec::RequestSpec,
};

use crate::{
    App, Result,
    jobs::{ClientMove, Job},
    store::{Change, RecordKey, Scope, Slot},
};

/// The truth about an address's clients. Their rows in lists are copies, which this record guards.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AddressRecord {
    pub clients: Vec<Client>,
    /// A member has sent or approved a request to it.
    pub written_to: bool,
    pub suppressed: Option<Undeliverable>,
}

impl AddressRecord {
    /// Whether a member has written to this very client, and not just to their address.
    pub fn knows(&self, recipient: &Recipient) -> bool {
        self.written_to && self.client(recipient).is_some()
    }

    pub fn recipients(&self) -> Vec<Recipient> {
        self.clients
            .iter()
            .map(|client| client.recipient.clone())
            .collect()
    }

    /// An address with no client left is a stranger's again.
    pub fn take(&mut self, id: ClientId) -> Option<Client> {
        let taken = self.clients.extract_if(.., |client| client.id == id).next();
        self.written_to &= !self.clients.is_empty();
        taken
    }

    /// Takes in a client from another address, unless they are here already. Gives the id that they have here.
    pub fn adopt(&mut self, earlier: &Client, email: &Address) -> ClientId {
        let mut client = earlier.clone();
        client.recipient.email = email.clone();
        let id = self
            .client(&client.recipient)
            .map_or(client.id, |known| known.id);
        if id == client.id {
            self.clients.push(client);
        }
        for client in self.clients.iter_mut().filter(|client| client.id == id) {
            client.succeed(earlier);
        }
        id
    }

    /// Naming an address that bounced is a member's word that it works now. A complaint is never lifted.
    pub fn vouch_for(&mut self) -> Result<(), Invalid> {
        if self.suppressed == Some(Undeliverable::Complaint) {
            return Err(Invalid::field(
                "email",
                "This address reported your mail as spam. Use another.",
            ));
        }
        self.suppressed = None;
        Ok(())
    }

    pub fn client(&self, recipient: &Recipient) -> Option<&Client> {
        match self.clients.as_slice() {
            // With no name given, an address that only one client uses means that client.
            [only] if recipient.name.is_none() => Some(only),
            clients => clients.iter().find(|known| {
                known.recipient.distinguishing_name() == recipient.distinguishing_name()
            }),
        }
    }
}

impl Slot<AddressRecord> {
    pub fn record(&self) -> AddressRecord {
        self.value.clone().unwrap_or_default()
    }
}

/// The records of the addresses that one request goes to, each once.
#[derive(Clone, Default)]
pub struct Addresses(BTreeMap<Address, Slot<AddressRecord>>);

impl Addresses {
    pub fn record(&self, email: &Address) -> AddressRecord {
        self.0.get(email).map(Slot::record).unwrap_or_default()
    }

    pub fn client(&self, recipient: &Recipient) -> Option<Client> {
        self.record(&recipient.email).client(recipient).cloned()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Address, &Slot<AddressRecord>)> {
        self.0.iter()
    }
}

impl App {
    pub(crate) async fn addresses(
        &self,
        scope: Scope,
        emails: BTreeSet<Address>,
    ) -> Result<Addresses> {
        let slots = try_join_all(emails.iter().map(|email| self.address(scope, email))).await?;
        Ok(Addresses(emails.into_iter().zip(slots).collect()))
    }

    pub(crate) async fn addresses_in(&self, scope: Scope, spec: &RequestSpec) -> Result<Addresses> {
        let emails = spec.recipients().map(|to| to.email.clone()).collect();
        self.addresses(scope, emails).await
    }

    pub(crate) async fn address(
        &self,
        scope: Scope,
        email: &Address,
    ) -> Result<Slot<AddressRecord>> {
        self.records
            .get(
                scope.address(
                    &self
                        .secret
                        .keyed_hash("address", &format!("{} {email}", scope.0)),
                ),
            )
            .await
    }
}

impl Change<'_> {
    /// Finds the client of that name in the record, or adds one.
    pub fn enrol(&self, record: &mut AddressRecord, recipient: &Recipient) -> ClientId {
        if let Some(known) = record.client(recipient) {
            return known.id;
        }
        // Someone known only by their address has now been given a name.
        if let [only] = &mut record.clients[..]
            && only.recipient.name.is_none()
        {
            only.recipient = recipient.clone();
            return only.id;
        }
        let id = self.records.new_id();
        record.clients.push(Client {
            id,
            recipient: recipient.clone(),
            language: None,
            zone: None,
            created_at: self.now,
            reference: None,
            former_addresses: BTreeSet::new(),
        });
        id
    }

    /// What the details leave out stays as it is.
    pub fn upsert_client(
        &mut self,
        scope: Scope,
        slot: &Slot<AddressRecord>,
        details: &ClientDetails,
    ) -> ClientId {
        let mut record = slot.record();
        let id = self.enrol(&mut record, &details.recipient);
        for client in record.clients.iter_mut().filter(|client| client.id == id) {
            client.language = details.language.or(client.language);
            client.zone = details.zone.clone().or(client.zone.take());
            client.reference = details.reference.clone().or(client.reference.take());
        }
        self.save_address(scope, slot, &record);
        id
    }

    /// Saves a client who is at `from`. If `to` is another address, their requests follow them there.
    pub(crate) fn replace_client(
        &mut self,
        scope: Scope,
        by: MemberId,
        from: &Slot<AddressRecord>,
        (to, mut record): (&Slot<AddressRecord>, AddressRecord),
        mut client: Client,
    ) -> Result<Option<ClientMove>> {
        let id = client.id;
        record.clients.retain(|other| other.id != id);
        let name = client.recipient.distinguishing_name();
        if record
            .clients
            .iter()
            .any(|other| other.recipient.distinguishing_name() == name)
        {
            let why = "Another client at this address has that name. If they are one person, merge the two.";
            return Err(Invalid::field("name", why).into());
        }
        let mut left = from.record();
        if let Some(earlier) = left.take(id) {
            client.succeed(&earlier);
        }
        record.clients.push(client);
        self.save_move(scope, (from, &left), (to, &record));
        self.audit(
            scope,
            Actor::Member(by),
            None,
            vec![Event::ClientSaved { client_id: id }],
        );
        Ok((from.key != to.key).then(|| self.move_requests(scope, by, id, id)))
    }

    pub(crate) fn move_requests(
        &mut self,
        scope: Scope,
        by: MemberId,
        from: ClientId,
        to: ClientId,
    ) -> ClientMove {
        let moved = ClientMove { from, to, by };
        self.enqueue(scope, Job::FollowClient(moved), self.now);
        moved
    }

    pub fn save_address(
        &mut self,
        scope: Scope,
        slot: &Slot<AddressRecord>,
        record: &AddressRecord,
    ) {
        self.save_move(scope, (slot, record), (slot, record));
    }

    /// For a commit that has no room for the rows that list and find so many clients. A job writes those.
    pub fn save_addresses(&mut self, scope: Scope, edits: &[Edit]) {
        let mut clients = BTreeSet::new();
        for &(slot, record) in edits {
            self.write(slot, record);
            let old = slot.record();
            let rows = list_rows(scope, record);
            for key in list_rows(scope, &old)
                .into_keys()
                .filter(|key| !rows.contains_key(key))
            {
                self.delete(key);
            }
            for client in record
                .clients
                .iter()
                .filter(|client| !old.clients.contains(client))
            {
                self.put(scope.client(client.id), client);
                clients.insert(client.id);
            }
        }
        if !clients.is_empty() {
            self.enqueue(scope, Job::IndexClients { clients }, self.now);
        }
    }

    /// Saves two addresses together, since a client who moves keeps some of their rows. If both are one, `to` counts.
    pub fn save_move(&mut self, scope: Scope, from: Edit, to: Edit) {
        let mut before = BTreeMap::new();
        let mut after = BTreeMap::new();
        for (slot, record) in [from]
            .into_iter()
            .filter(|from| from.0.key != to.0.key)
            .chain([to])
        {
            // Written even when unchanged, so that erasing a client fails if a request was sent to them meanwhile.
            self.write(slot, record);
            before.extend(slot.value.iter().flat_map(|old| list_rows(scope, old)));
            after.extend(list_rows(scope, record));
        }
        self.reconcile(&before, &after);
    }
}

/// An address as it was read, and as it is to be.
type Edit<'a> = (&'a Slot<AddressRecord>, &'a AddressRecord);

fn list_rows(scope: Scope, record: &AddressRecord) -> BTreeMap<RecordKey<Client>, &Client> {
    let keys = |client: &Client| {
        let words: Vec<_> = client
            .terms()
            .indexed()
            .map(|word| scope.client_search_entry(word, client.id))
            .collect();
        words
            .into_iter()
            .chain([scope.client(client.id), scope.client_by_name(client)])
    };
    record
        .clients
        .iter()
        .flat_map(|client| keys(client).map(move |key| (key, client)))
        .collect()
}
