//! What takes a passkey, and the codes that stand in for a lost one.

use serde::{Deserialize, Serialize};

/// Crockford's: it has no letter that is read as a digit.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// What a session alone cannot do, once its member has a passkey.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    SignIn,
    Approve,
    SendCorrection,
    IssueKey,
    Connect,
    WidenKey,
    Invite,
    ChangeRole,
    Export,
    Erase,
    ShortenRetention,
    AddPasskey,
    RemovePasskey,
    ReplaceCodes,
    ChangeRule,
    AddAuthenticator,
}

impl Deed {
    /// A recovery code only leads back to a working passkey. It gives no yes of its own.
    pub fn takes_recovery_code(self) -> bool {
        matches!(self, Self::SignIn | Self::AddPasskey | Self::RemovePasskey)
    }

    /// To follow "to".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::SignIn => "sign in",
            Self::Approve => "approve a proposal",
            Self::SendCorrection => "send a corrected proposal",
            Self::IssueKey => "issue a key",
            Self::Connect => "connect an assistant",
            Self::WidenKey => "let a key do more",
            Self::Invite => "invite a colleague",
            Self::ChangeRole => "change the team",
            Self::Export => "export the workspace",
            Self::Erase => "erase data",
            Self::ShortenRetention => "shorten how long requests are kept",
            Self::AddPasskey => "add a passkey",
            Self::RemovePasskey => "remove a passkey",
            Self::ReplaceCodes => "get new recovery codes",
            Self::ChangeRule => "change who needs a passkey",
            Self::AddAuthenticator => "set up an authenticator app",
        }
    }
}

/// What a member is mailed about, in case it was not their doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PasskeyNews {
    Added,
    Removed,
    CodeUsed,
    Reset,
}

/// Takes five bits of each byte. Eighty cannot be guessed, so guesses need no limit.
pub fn recovery_code(random: [u8; 16]) -> String {
    let symbol = |byte: &u8| char::from(ALPHABET[usize::from(byte % 32)]);
    let groups = random
        .chunks(4)
        .map(|four| four.iter().map(symbol).collect());
    groups.collect::<Vec<String>>().join("-")
}

/// The same for every way of typing one code.
pub fn plain_code(typed: &str) -> String {
    let symbols = typed.chars().filter(char::is_ascii_alphanumeric);
    symbols
        .map(|symbol| match symbol.to_ascii_uppercase() {
            'O' => '0',
            'I' | 'L' => '1',
            other => other,
        })
        .collect()
}
