//! What can be wrong with the right kind of document. Each rule needs clear evidence, and quotes it.

pub mod dates;
pub mod expiry;
pub mod numbering;
pub mod period;
pub mod ranges;
pub mod zone;

/// Property tests run from a fixed seed, so that a failure can be repeated.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

#[cfg(test)]
fn any_date() -> impl proptest::strategy::Strategy<Value = jiff::civil::Date> {
    use proptest::strategy::Strategy;
    (0..45 * 365).prop_map(|days| jiff::civil::date(2001, 1, 1) + jiff::Span::new().days(days))
}
