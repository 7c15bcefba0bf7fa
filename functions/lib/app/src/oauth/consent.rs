//! A member's yes or no to an assistant.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    ids::{KeyId, MemberId, WorkspaceId},
    invalid::Invalid,
    passkey::Deed,
    tool::Preset,
};
use url::Url;

use super::{OAuthError, assistant, issuer_of};
use crate::{
    App, Result,
    auth::{Intent, SignedIn},
};

const ASKING: &str = "oauth consent";
pub(super) const CODE: &str = "oauth code";
const CODE_LIFE: SignedDuration = SignedDuration::from_mins(5);
/// A SHA-256 in base64.
const CHALLENGE_LENGTH: usize = 43;

/// What an assistant sends the member's browser with.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Authorization {
    response_type: String,
    client_id: String,
    redirect_uri: String,
    state: Option<String>,
    code_challenge: String,
    code_challenge_method: String,
    resource: String,
}

/// What the member is shown.
pub struct Consent {
    pub name: String,
    pub publisher: Option<String>,
    /// The host that they will be sent back to, unless that is their own computer.
    pub returns_to: Option<String>,
    /// Goes back with their answer, which is so for exactly what they saw.
    pub ticket: String,
    /// A gateway must learn of it first.
    pub starts_late: bool,
    /// Why it cannot be allowed, and the address that tells the assistant.
    pub fault: Option<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Asking {
    pub workspace: WorkspaceId,
    pub member: MemberId,
    /// The key that it will be. There can be only one, so a code works once.
    pub key: KeyId,
    pub name: String,
    /// A digest of the client's id.
    pub client: String,
    pub redirect: String,
    pub challenge: String,
    state: Option<String>,
    /// Where the assistant began. The member may have gone on to `localhost` for their passkey.
    issuer: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Code {
    pub asking: Asking,
    pub preset: Preset,
    pub ends_at: Timestamp,
}

impl App {
    /// Sends nobody anywhere, since anyone can register an address.
    pub async fn consent(&self, who: &SignedIn, given: Authorization) -> Result<Consent> {
        let assistant = assistant::named(self, who, &given.client_id).await?;
        let redirect = assistant.return_address(&given.redirect_uri).ok_or_else(|| {
            Invalid::field("redirect_uri", "The assistant asks to send you to an address that is not its own, so it was not connected.")
        })?;
        let fault = check(self, &given).err();
        let asking = Asking {
            workspace: who.workspace().id,
            member: who.member().id,
            key: self.records.new_id(),
            name: assistant.name.clone(),
            client: self.secret.digest(&given.client_id),
            redirect: redirect.to_string(),
            challenge: given.code_challenge,
            state: given.state,
            issuer: issuer_of(self, &given.resource)
                .unwrap_or(&self.url)
                .to_string(),
        };
        let told = |error: OAuthError| {
            let answer = [
                ("error", error.code),
                ("error_description", &error.description),
            ];
            let address = asking.address_with(&answer);
            (error.description, address)
        };
        Ok(Consent {
            name: assistant.name,
            publisher: assistant.publisher,
            returns_to: redirect
                .host_str()
                .filter(|_| !assistant::is_loopback(&redirect))
                .map(str::to_owned),
            ticket: match fault {
                Some(_) => String::new(),
                None => self.secret.seal_value(ASKING, &asking),
            },
            starts_late: self.meters_keys,
            fault: fault.map(told),
        })
    }

    /// `None` is a no. Gives the address to send the member to.
    pub async fn answer_assistant(
        &self,
        who: &SignedIn,
        ticket: &str,
        preset: Option<Preset>,
    ) -> Result<String> {
        let asking = self.secret.open_value::<Asking>(ASKING, ticket);
        let mut asking = asking
            .filter(|it| it.member == who.member().id)
            .ok_or_else(|| {
                Invalid::field(
                    "ticket",
                    "That page was not yours. Connect again from your assistant.",
                )
            })?;
        let Some(preset) = preset else {
            return Ok(asking.address_with(&[("error", "access_denied")]));
        };
        self.ensure_room_for_key(who).await?;
        let words = format!(
            "Connect “{}” as {}, and return to {}",
            asking.name,
            preset.label(),
            asking.redirect().host_str().unwrap_or("its app")
        );
        self.confirm(
            who,
            Intent::new(Deed::Connect, words, &(ticket, preset)).about(asking.key.0),
        )
        .await?;
        let state = asking.state.take();
        let code = Code {
            asking,
            preset,
            ends_at: self.now() + CODE_LIFE,
        };
        let sealed = self.secret.seal_value(CODE, &code);
        Ok(Asking {
            state,
            ..code.asking
        }
        .address_with(&[("code", &sealed)]))
    }
}

impl Asking {
    pub fn redirect(&self) -> Url {
        self.redirect
            .parse()
            .expect("it was parsed before it was sealed")
    }

    fn address_with(&self, answer: &[(&str, &str)]) -> String {
        let mut address = self.redirect();
        address
            .query_pairs_mut()
            .extend_pairs(answer)
            .extend_pairs(self.state.iter().map(|state| ("state", state)))
            .append_pair("iss", &self.issuer);
        address.into()
    }
}

fn check(app: &App, given: &Authorization) -> Result<(), OAuthError> {
    if given.response_type != "code" {
        return Err(OAuthError::new(
            "unsupported_response_type",
            "The response_type must be code.",
        ));
    }
    if given.code_challenge_method != "S256" || given.code_challenge.len() != CHALLENGE_LENGTH {
        return Err(OAuthError::new(
            "invalid_request",
            "PKCE with S256 is required.",
        ));
    }
    issuer_of(app, &given.resource).map(drop)
}
