//! The team and its repeating sends: what people do, and the rules on each.

mod people;
mod rounds;
mod team;

pub use self::people::Office;
