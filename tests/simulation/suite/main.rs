//! The real use cases and worker over simulated ports. A seed decides who runs at each port call, and what goes wrong.
//!
//! `SEEDS=17..18` replays one seed, and `SEEDS=0..50000` runs many.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod events;
mod fate;
mod joint;
mod ledger;
mod office;
mod people;
mod ports;
mod review;
mod rules;
mod run;
mod scenario;
mod slowness;
mod store;
mod webhooks;

use std::{
    collections::BTreeMap,
    ops::Range,
    panic,
    sync::Mutex,
    thread::{self, available_parallelism},
};

const MOST_FAILURES: usize = 10;
/// Rules hold trivially where nothing happens, so a run of any length must have each of these.
const TELLING: &[&str] = &[
    "a clock set back",
    "a completion after a correction",
    "a delivery that was given up",
    "a delivery to a webhook",
    "a repeating send that cannot go",
    "a round of a repeating send",
    "a removed member invited back",
    "a verdict's words in a mail",
    "an undo after its mail",
    "approval.approved",
    "approval.released",
    "document.reset",
    "document.unavailable",
    "document.waived",
    "file.accepted",
    "mail.held",
    "mail.undeliverable",
    "mail.unknown",
    "member.removed",
    "member.role_changed",
    "message.written",
    "question.answered",
    "reminders.restarted",
    "reminders.resumed",
    "request.assigned",
    "request.erased",
    "request.person_erased",
];

fn seeds() -> Range<u64> {
    let given = std::env::var("SEEDS").unwrap_or_else(|_| "0..1000".to_owned());
    let (first, end) = given
        .split_once("..")
        .expect("SEEDS is a range, like 0..1000");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn the_rules_hold_under_faults() {
    let seeds = Mutex::new(seeds());
    let failures = Mutex::new(Vec::new());
    let seen = Mutex::new(BTreeMap::new());
    let next = || {
        seeds
            .lock()
            .unwrap()
            .next()
            .filter(|_| failures.lock().unwrap().len() < MOST_FAILURES)
    };
    let work = || {
        while let Some(seed) = next() {
            let Ok(outcome) = panic::catch_unwind(|| run::simulate(seed)) else {
                failures
                    .lock()
                    .unwrap()
                    .push(format!("seed {seed}: it panicked"));
                continue;
            };
            failures.lock().unwrap().extend(
                outcome
                    .broken
                    .first()
                    .map(|rule| format!("seed {seed}: {rule}")),
            );
            for (what, count) in outcome.seen {
                *seen.lock().unwrap().entry(what).or_insert(0) += count;
            }
        }
    };
    thread::scope(|threads| {
        (0..available_parallelism().unwrap().get()).for_each(|_| drop(threads.spawn(work)))
    });

    let failures = failures.into_inner().unwrap();
    let seen = seen.into_inner().unwrap();
    println!("{seen:#?}");
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    if self::seeds().count() >= 500 {
        let unseen: Vec<_> = TELLING
            .iter()
            .filter(|what| !seen.contains_key(**what))
            .collect();
        assert!(unseen.is_empty(), "these never came up: {unseen:?}");
    }
}

#[test]
fn a_seed_replays_exactly() {
    let stores: Vec<_> = [1, 2, 3, 1, 2, 3]
        .map(|seed| run::simulate(seed).store)
        .into();
    assert!(stores[..3] == stores[3..]);
    assert!(stores[0] != stores[1]);
}

/// Too rare for the usual run: the clock steps back between a job's attempts, a correction stands again,
/// a person is erased while their mail is paused, or a worker dies as it discards an upload.
#[test]
fn the_rules_hold_in_rare_cases() {
    for seed in [
        3539, 6064, 9695, 13345, 17600, 18659, 1192, 4012, 8035, 10933, 17367, 3217,
    ] {
        assert_eq!(run::simulate(seed).broken, [""; 0], "seed {seed}");
    }
}
