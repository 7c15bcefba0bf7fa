//! The sheet of paper in a photo: where it is, and how it looks from straight above.

mod outline;
mod projection;

pub use outline::find;
pub use projection::Projection;
