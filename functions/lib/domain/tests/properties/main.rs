//! Seeded property tests of the parsers and state machines.
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod answers;
mod controls;
mod coverage;
mod parsers;
mod request;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
