//! The address that people reach Sheaf at. Every link is built from it.

use std::{fmt, str::FromStr};

use url::{Host, Url};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicUrl {
    origin: String,
    prefix: String,
}

impl PublicUrl {
    /// The full address of a path that starts with a slash.
    pub fn to(&self, path: impl fmt::Display) -> String {
        format!("{self}{path}")
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Empty, or a path such as `/live`.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn is_https(&self) -> bool {
        self.origin.starts_with("https:")
    }

    /// The name that passkeys are tied to. Browsers give none to an IP address, or over plain HTTP but to `localhost`.
    pub fn passkey_host(&self) -> Option<String> {
        match Url::parse(&self.origin).ok()?.host()? {
            Host::Domain(name) if self.is_https() || name == "localhost" => Some(name.to_owned()),
            _ => None,
        }
    }
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.query().is_none()
                && url.fragment().is_none()
        };
        let url = Url::parse(text)
            .ok()
            .filter(is_plain)
            .ok_or("expected an address like https://docs.example.com")?;
        Ok(Self {
            origin: url.origin().ascii_serialization(),
            prefix: url.path().trim_end_matches('/').to_owned(),
        })
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin, self.prefix)
    }
}
