//! The networks that look at pictures of pages.

mod lines;
pub mod orientation;
mod recogniser;
mod regions;
mod runtime;
mod surveyor;

pub use lines::TextLine;
pub use recogniser::{Reading, Recogniser};
pub use regions::{neighbours, regions};
pub use runtime::Runtime;
pub use surveyor::{Cell, Survey, Surveyor};
