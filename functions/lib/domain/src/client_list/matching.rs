//! Tells which rows of a list are clients that the firm already has.
//!
//! A row is a known client when two of their reference, address and name agree. One alone proves nothing: couples
//! share an address, strangers a name, and a "reference" may be a row number that shifts with each export.

use std::collections::{HashMap, HashSet};

use crate::{
    client::{Client, ClientDetails, Recipient},
    email::Address,
    ids::ClientId,
    search,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImportEffect {
    New,
    Unchanged,
    /// With the client as they are now.
    Changes(Client),
    /// It may be this client, or someone else. Only a member can say.
    LikelyDouble(Client),
}

impl ImportEffect {
    /// The client that it would change, or resembles.
    pub fn client(&self) -> Option<&Client> {
        match self {
            Self::Changes(client) | Self::LikelyDouble(client) => Some(client),
            Self::New | Self::Unchanged => None,
        }
    }
}

/// For each row, in order. No client is given to two rows.
pub fn effects(rows: &[&ClientDetails], known: &[Client]) -> Vec<ImportEffect> {
    let index = Index::of(known);
    let rows: Vec<_> = rows
        .iter()
        .map(|row| (*row, Marks::of(&row.recipient, row.reference.as_deref())))
        .collect();
    let mut effects = vec![ImportEffect::New; rows.len()];
    let mut taken = HashSet::<ClientId>::new();
    // Surest first, so that a weak likeness never takes the client that another row plainly is.
    for likeness in [
        Likeness::AddressAndName,
        Likeness::ReferenceAndOneMore,
        Likeness::OnlyOneThere,
        Likeness::One,
    ] {
        for ((row, marks), effect) in rows
            .iter()
            .zip(&mut effects)
            .filter(|(_, effect)| **effect == ImportEffect::New)
        {
            let mut candidates = index
                .sharing_any(marks)
                .filter(|(client, _)| !taken.contains(&client.id));
            let Some((client, _)) =
                candidates.find(|(_, theirs)| likeness.holds(marks, theirs, &index))
            else {
                continue;
            };
            taken.insert(client.id);
            *effect = match likeness {
                Likeness::One => ImportEffect::LikelyDouble((*client).clone()),
                _ if client.updated(row) == **client => ImportEffect::Unchanged,
                _ => ImportEffect::Changes((*client).clone()),
            };
        }
    }
    effects
}

#[derive(Clone, Copy)]
enum Likeness {
    AddressAndName,
    ReferenceAndOneMore,
    /// Nobody else has the address, and one of the two has no name to tell them apart by.
    OnlyOneThere,
    One,
}

impl Likeness {
    fn holds(self, row: &Marks, known: &Marks, index: &Index) -> bool {
        let address = row.address == known.address;
        let name = row.name.is_some() && row.name == known.name;
        let references = row.reference.as_ref().zip(known.reference.as_ref());
        let reference = references.is_some_and(|(one, other)| one == other);
        match self {
            Self::AddressAndName => address && row.name == known.name,
            Self::ReferenceAndOneMore => reference && (address || name),
            Self::OnlyOneThere => {
                address
                    && index.by_address[&row.address].len() == 1
                    && (row.name.is_none() || known.name.is_none())
            }
            Self::One => reference || (references.is_none() && (address || name)),
        }
    }
}

/// What is compared, without case, accents or the order of names.
struct Marks {
    address: Address,
    name: Option<String>,
    reference: Option<String>,
}

impl Marks {
    fn of(recipient: &Recipient, reference: Option<&str>) -> Self {
        let mut words = search::words(recipient.name.as_deref().unwrap_or_default());
        words.sort();
        Self {
            address: recipient.email.clone(),
            name: Some(words.join(" ")).filter(|name| !name.is_empty()),
            // Excel drops the zeros that a number starts with.
            reference: reference.map(|typed| typed.trim_start_matches('0').to_lowercase()),
        }
    }
}

#[derive(Default)]
struct Index<'a> {
    clients: Vec<(&'a Client, Marks)>,
    by_address: HashMap<Address, Vec<usize>>,
    by_name: HashMap<String, Vec<usize>>,
    by_reference: HashMap<String, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn of(clients: &'a [Client]) -> Self {
        let mut index = Self::default();
        for (position, client) in clients.iter().enumerate() {
            let marks = Marks::of(&client.recipient, client.reference.as_deref());
            index
                .by_address
                .entry(marks.address.clone())
                .or_default()
                .push(position);
            if let Some(name) = &marks.name {
                index
                    .by_name
                    .entry(name.clone())
                    .or_default()
                    .push(position);
            }
            if let Some(reference) = &marks.reference {
                index
                    .by_reference
                    .entry(reference.clone())
                    .or_default()
                    .push(position);
            }
            index.clients.push((client, marks));
        }
        index
    }

    fn sharing_any(&self, marks: &Marks) -> impl Iterator<Item = &(&'a Client, Marks)> {
        let positions = [
            self.by_address.get(&marks.address),
            marks.name.as_ref().and_then(|name| self.by_name.get(name)),
            marks
                .reference
                .as_ref()
                .and_then(|reference| self.by_reference.get(reference)),
        ];
        positions
            .into_iter()
            .flatten()
            .flatten()
            .map(|&position| &self.clients[position])
    }
}
