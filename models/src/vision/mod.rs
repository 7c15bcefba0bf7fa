//! The networks that look at pictures of pages.

mod lines;
pub mod orientation;
mod reader;
mod recogniser;
mod regions;
mod runtime;
mod spelling;
mod strip;
mod surveyor;

pub use lines::TextLine;
pub use reader::{Reader, Sort};
pub use recogniser::Recogniser;
pub use regions::{neighbours, regions};
pub use runtime::Runtime;
pub use spelling::Reading;
pub use surveyor::{Cell, Survey, Surveyor};
