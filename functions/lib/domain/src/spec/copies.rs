//! The addresses in Cc and Bcc.

use std::collections::BTreeSet;

use crate::{email::Address, invalid::Reason};

const MAX_COPIES: usize = 5;

pub(crate) fn listed(addresses: &BTreeSet<Address>) -> String {
    addresses
        .iter()
        .map(Address::as_str)
        .collect::<Vec<_>>()
        .join(", ")
}

pub(super) fn parse(typed: &str) -> Result<BTreeSet<Address>, Reason> {
    let mut addresses = BTreeSet::new();
    for group in typed.split([';', '\n']) {
        let mut parts = group
            .split(',')
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .peekable();
        while let Some(part) = parts.next() {
            // Outlook writes "Smith, Jo <jo@example.com>", where the comma is part of a name.
            let has_domain = part
                .split('.')
                .skip(1)
                .any(|rest| rest.starts_with(char::is_lowercase));
            let is_surname = !part.contains(['@', '<']) && !has_domain;
            if is_surname
                && parts
                    .peek()
                    .is_some_and(|next| next.contains('<') && !next.starts_with('<'))
            {
                continue;
            }
            addresses.insert(
                part.parse::<Address>()
                    .map_err(|why| format!("“{part:.60}” is not an address. {why}"))?,
            );
        }
    }
    if addresses.len() <= MAX_COPIES {
        Ok(addresses)
    } else {
        Err(format!("Name at most {MAX_COPIES} addresses."))
    }
}
