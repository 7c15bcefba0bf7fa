//! The document check: bytes in, findings out.
//!
//! A file goes through [`Checker::check`] in this order:
//!
//! 1. `decode` turns it into pages or text, in a child process under limits.
//! 2. `vision` surveys each picture of a page: where its lines are, which way is up, what is lost.
//! 3. `legibility` decides whether the page should be taken again.
//! 4. `reading` reads lines into `text` until `kinds` is sure what the document is.
//! 5. `facts` finds its holder, period and account, and `details` an expiry date and missing pages.
//!
//! `examination` drives the first four over the pages, and `judgement` makes the findings. `paper` crops a
//! photo to its sheet, `sorting` says which pages belong to which document, and `binding` makes PDFs.

mod binding;
mod checker;
pub mod cli;
mod decode;
mod details;
mod examination;
mod facts;
mod judgement;
mod kinds;
mod legibility;
pub mod models;
mod networks;
mod paper;
mod pattern;
mod previews;
mod raster;
mod reading;
mod sorting;
mod text;
mod turn;
mod vision;

pub use binding::Binder;
pub use checker::{Checker, Report};
pub use decode::{sandbox_gap, serve_decoder_if_asked};
pub use previews::Previews;
