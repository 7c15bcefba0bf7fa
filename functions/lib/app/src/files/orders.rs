//! Work for the check that no upload sets off. It reaches the check through file storage, as all else does.

use serde::{Deserialize, Serialize};
use sheaf_domain::{
    findings::{CheckInput, Finish, Leaf, SignaturePage},
    request::Content,
};

use super::FileAddress;
use crate::{
    App, Result,
    ports::{ObjectKey, PortError},
};

const MAX_OUTCOME_BYTES: u64 = 1 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// For a file that has been sorted since it came. It is answered with findings.
    Check(CheckInput),
    Bind(Binding),
}

/// All that decides a PDF.
#[derive(Serialize, Deserialize)]
pub struct Binding {
    pub title: String,
    pub finish: Finish,
    pub excerpts: Vec<Excerpt>,
    pub signature: Option<SignaturePage>,
}

#[derive(Serialize, Deserialize)]
pub struct Excerpt {
    pub key: ObjectKey,
    pub content: Content,
    /// With none, it is the whole file.
    pub leaves: Vec<Leaf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Made { size: u64, sha256: String },
    Failed,
}

impl App {
    pub(crate) async fn place_order(&self, address: FileAddress, order: &Order) -> Result<()> {
        let order = serde_json::to_vec(order).map_err(PortError::other)?;
        Ok(self.files.write_bytes(&address.order(), order).await?)
    }

    /// `None` until the check has answered. It read untrusted bytes, so an answer that makes no sense is a failure.
    pub(crate) async fn outcome(&self, address: FileAddress) -> Result<Option<Outcome>> {
        Ok(match self.files.read(&address.outcome(), None).await? {
            None => None,
            Some(object) if object.size > MAX_OUTCOME_BYTES => Some(Outcome::Failed),
            Some(object) => {
                Some(serde_json::from_slice(&object.into_bytes().await?).unwrap_or(Outcome::Failed))
            }
        })
    }

    pub(crate) async fn erase_made(&self, address: FileAddress) -> Result<()> {
        // The outcome goes first, so that none speaks of a product that has gone.
        for key in address.made().iter().rev() {
            self.files.erase(key).await?;
        }
        Ok(())
    }
}
