//! Parts of keys that are made from times and ids.

use jiff::Timestamp;
use uuid::Uuid;

/// An id begins with its time, in hexadecimal milliseconds.
pub fn earliest_id(time: Timestamp) -> String {
    Uuid::from_u128(u128::from(time.as_millisecond().unsigned_abs()) << 80).to_string()
}

pub fn shard(id: Uuid, shards: u8) -> u8 {
    id.as_bytes()[15] % shards
}

/// Of fixed width, so that text order is time order.
pub fn instant(time: Timestamp) -> String {
    format!("{:017}", time.as_microsecond())
}
