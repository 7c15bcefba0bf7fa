//! Where bytes lie in file storage, and writing them as a zip.

pub mod objects;
pub(crate) mod zipping;

mod orders;
pub(crate) use self::{
    objects::{ARCHIVES, ATTACHMENTS, LINK_LIFE, PRODUCTS, TICKET_LIFE},
    zipping::ZipEntry,
};
pub use self::{
    objects::{
        CHECK_INPUTS, FINDINGS, FileAddress, Inspection, ORDERS, OUTCOMES, UPLOADS, is_intact,
        sha256,
    },
    orders::{Binding, Excerpt, Order, Outcome},
};
