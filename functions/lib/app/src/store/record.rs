//! The envelope that every stored value has.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::ports::{PortError, StoreItem};

pub const FORMAT: u32 = 2;

pub fn admit(format: u32) -> Result<(), PortError> {
    if format <= FORMAT {
        return Ok(());
    }
    Err(PortError::other(format!(
        "the data is in format {format}, and this Sheaf reads up to format {FORMAT}: run a newer release"
    )))
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: u32,
    value: T,
}

pub fn encode(value: &impl Serialize) -> String {
    serde_json::to_string(&Envelope {
        format: FORMAT,
        value,
    })
    .expect("Sheaf's own types serialize")
}

pub fn decode<T: DeserializeOwned>(item: &StoreItem) -> Result<T, PortError> {
    // serde's own message would quote the record, and so put personal data in a log.
    let unreadable = |error: serde_json::Error| {
        PortError::other(format!(
            "a record in {} is unreadable at byte {}",
            item.key.partition,
            error.column()
        ))
    };
    let Envelope::<&RawValue> { format, value } =
        serde_json::from_str(&item.body).map_err(unreadable)?;
    admit(format)?;
    serde_json::from_str(value.get()).map_err(unreadable)
}
