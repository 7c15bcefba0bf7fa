//! Verdicts: what people do, what that leaves standing, and the rules on it.

mod case;
mod people;
mod rules;

pub use self::people::Demand;
