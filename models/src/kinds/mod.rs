//! What a document is, and whether it is what was asked for.

mod asked;
mod catalogue;
mod evidence;
mod meaning;
mod phrases;
mod verdict;

pub use asked::Asked;
pub use catalogue::{Kind, KindList, vocabulary};
pub use evidence::Evidence;
pub use meaning::Embedder;
pub use phrases::fold;
pub use verdict::{Verdict, by_catalogue, by_catalogue_of_file, by_meaning, fit, leaning};
