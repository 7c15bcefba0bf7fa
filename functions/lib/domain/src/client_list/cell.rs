//! The addresses in one cell, which may hold several, each with a name.

use crate::email::{self, Address};

/// Each with the name that is written beside it, which may be empty.
pub fn addresses_in(cell: &str) -> Vec<(Address, String)> {
    let read = |text: &str| Some((text.parse().ok()?, email::name_and_address(text).0));
    match cell.matches('@').count() {
        0 => Vec::new(),
        1 => read(cell).into_iter().collect(),
        _ if let Some(only) = read(cell) => vec![only],
        _ => {
            // Google joins a contact's addresses with three colons.
            let parts = cell
                .split(":::")
                .flat_map(|part| part.split([';', ',', '/', '|', '\n']));
            let in_part = |part: &str| match read(part) {
                Some(only) => vec![only],
                None => part.split_whitespace().filter_map(read).collect(),
            };
            parts.flat_map(in_part).collect()
        }
    }
}
