//! Where bytes lie in file storage, and writing them as a zip.

pub mod objects;
pub(crate) mod zipping;

pub use self::objects::{CHECK_INPUTS, FINDINGS, FileAddress, Inspection, UPLOADS};
pub(crate) use self::{
    objects::{ARCHIVES, ATTACHMENTS, LINK_LIFE, TICKET_LIFE},
    zipping::ZipEntry,
};
