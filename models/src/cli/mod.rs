//! The commands that need only the check.

mod check;
#[cfg(feature = "fetch")]
mod models;
mod sort;

pub use self::check::CheckArgs;
#[cfg(feature = "fetch")]
pub use self::models::ModelsArgs;
pub use self::sort::SortArgs;
use crate::Checker;

fn checker() -> Checker {
    let folder = crate::models::folder();
    for model in crate::models::missing(&folder) {
        eprintln!("Missing {model}. Run `sheaf models fetch`.");
    }
    Checker::new(&folder).without_previews()
}
