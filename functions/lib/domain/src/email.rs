//! Mail addresses, in the one spelling that Sheaf compares and sends to.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{invalid::Reason, text};

/// Lower case, with an ASCII local part and a Punycode domain, as every provider accepts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Address(String);

impl Address {
    /// Whether a text names this address, and not a longer one that ends or starts with it.
    pub fn is_in(&self, text: &str) -> bool {
        let lower = text.to_lowercase();
        let goes_on = |c: char| c.is_alphanumeric() || "+-_".contains(c);
        lower.match_indices(&self.0).any(|(at, found)| {
            !lower[..at].trim_end_matches(['.', '\'']).ends_with(goes_on)
                && !lower[at + found.len()..]
                    .trim_start_matches('.')
                    .starts_with(goes_on)
        })
    }

    /// Stands where an erased address was. No mail can reach it.
    pub fn erased() -> Self {
        Self("erased@erased.invalid".to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Address {
    type Err = Reason;

    /// Takes an address as people paste it: padded, quoted, in any case, as a `mailto:` link, or after a name.
    fn from_str(typed: &str) -> Result<Self, Reason> {
        let bare = name_and_address(typed).1.to_lowercase();
        let bare = bare.strip_prefix("mailto:").unwrap_or(&bare);
        let malformed = || "Enter an email address like name@example.com.".to_owned();
        if bare.matches('@').count() > 1 {
            return Err("Enter one email address only.".to_owned());
        }
        let (local, domain) = bare.split_once('@').ok_or_else(malformed)?;
        if !local.is_ascii() {
            return Err(
                "The part before the @ cannot have accents or other non-English letters."
                    .to_owned(),
            );
        }
        let domain = idna::domain_to_ascii_strict(domain).map_err(|_| malformed())?;
        let address = format!("{local}@{domain}");
        let plain = domain.contains('.') && !local.contains('"') && address.len() <= 254;
        if plain && email_address::EmailAddress::is_valid(&address) {
            Ok(Self(address))
        } else {
            Err(malformed())
        }
    }
}

/// Parts `Name <address>`, and the other ways in which mail programs write that. The name may be empty.
pub fn name_and_address(typed: &str) -> (String, String) {
    let typed = text::single_spaced(typed).replace(['‘', '’'], "'");
    let typed = typed.trim_end_matches([',', ';', '.', ' ']);
    // A leading apostrophe is legal, but is far more often half of a pair, or Excel's mark for text.
    let unquoted = |text: &str| text.trim_matches([' ', '"', '\'', '“', '”']).to_owned();
    let bracketed = [('<', '>'), ('(', ')'), ('[', ']')]
        .into_iter()
        .find_map(|(opening, closing)| typed.strip_suffix(closing)?.rsplit_once(opening));
    match bracketed.map(|(before, inside)| (unquoted(before), unquoted(inside))) {
        Some((name, address)) if address.contains('@') && !name.contains('@') => (name, address),
        Some((address, name)) if address.contains('@') && !name.contains('@') => (name, address),
        Some((repeated, address)) if address.to_lowercase().ends_with(&repeated.to_lowercase()) => {
            (String::new(), address)
        }
        _ => (String::new(), unquoted(typed)),
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
