//! Loading and saving the records that several features share, with all that follows from a save.

mod address;
mod approval;
mod counts;
mod device;
mod draft;
mod events;
mod request;
mod request_jobs;
pub(crate) mod tables;
mod template;
mod unsent;

pub(crate) use self::{
    address::{AddressRecord, Addresses},
    counts::Counts,
    request::{Head, Loaded},
    unsent::Unsent,
};
pub use self::{device::Subscription, draft::Draft};
