//! The text of a page with its layout, whether it was typeset or read from a picture.

mod line;
mod page;
mod skim;

pub use line::{Frame, Line};
pub use page::PageText;
pub use skim::Skim;
