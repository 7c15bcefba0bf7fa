//! All that the seed decides: time, randomness, faults, and whose turn it is.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Mutex, MutexGuard},
};

use async_trait::async_trait;
use futures::channel::oneshot;
use jiff::{SignedDuration, Timestamp};
use sheaf_app::ports::{Clock, Random};

/// The furthest that the clock is set back while agents' sends are held, since a hold is judged by it.
pub const SKEW: SignedDuration = SignedDuration::from_secs(3);
/// The furthest otherwise.
pub const STEP_BACK: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Member,
    Client,
    Agent,
    Worker,
}

/// One call to Sheaf, or one waking of a worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    pub number: usize,
    pub role: Role,
}

/// A task that is stopped at a port.
pub struct Gate {
    pub task: Task,
    /// A stalled task lets this many steps go by first.
    stalled_until: u64,
    sleeps_until: Timestamp,
    opener: oneshot::Sender<()>,
}

pub struct Fate(Mutex<State>);

struct State {
    rng: fastrand::Rng,
    now: Timestamp,
    latest: Timestamp,
    furthest_back: SignedDuration,
    step: u64,
    /// `None` while all is calm: then no task stops at a port, and nothing goes wrong.
    fault_rate: Option<f64>,
    running: Task,
    gates: Vec<Gate>,
    seen: BTreeMap<&'static str, u64>,
}

impl Fate {
    pub fn new(seed: u64, furthest_back: SignedDuration) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        let now = "2027-01-04T10:00:00Z".parse().unwrap();
        let running = Task {
            number: 0,
            role: Role::Member,
        };
        let (gates, seen) = Default::default();
        Self(
            State {
                rng,
                now,
                latest: now,
                furthest_back,
                step: 0,
                fault_rate: None,
                running,
                gates,
                seen,
            }
            .into(),
        )
    }

    pub fn set_fault_rate(&self, rate: Option<f64>) {
        self.state().fault_rate = rate;
    }

    pub fn number(&self, range: Range<usize>) -> usize {
        self.state().rng.usize(range)
    }

    pub fn one_in(&self, odds: usize) -> bool {
        self.number(0..odds) == 0
    }

    /// One that is found nowhere else, and so can be followed into mail.
    pub fn word(&self, start: &str) -> String {
        start
            .chars()
            .chain((0..8).map(|_| self.state().rng.lowercase()))
            .collect()
    }

    /// Recent items come up more often, so that people meet on the same thing.
    pub fn pick<T: Clone>(&self, items: &[T]) -> Option<T> {
        let from = if self.one_in(2) {
            items.len().saturating_sub(2)
        } else {
            0
        };
        items.get(self.number(from..items.len().max(1))).cloned()
    }

    /// Whether this fault happens now.
    pub fn strikes(&self, fault: &'static str) -> bool {
        let mut state = self.state();
        let strikes = state.fault_rate.is_some_and(|rate| state.rng.f64() < rate);
        if strikes {
            *state.seen.entry(fault).or_default() += 1;
        }
        strikes
    }

    /// Counts a case that a rule is there to judge, to show that it comes up.
    pub fn note(&self, case: &'static str) {
        *self.state().seen.entry(case).or_default() += 1;
    }

    /// How often each fault struck, and each noted case came up.
    pub fn seen(&self) -> BTreeMap<&'static str, u64> {
        self.state().seen.clone()
    }

    pub fn running(&self) -> Task {
        self.state().running
    }

    pub fn set_running(&self, task: Task) {
        self.state().running = task;
    }

    pub fn move_clock_to(&self, time: Timestamp) {
        let mut state = self.state();
        state.latest = state.latest.max(time).max(state.now);
        state.now = time.max(state.latest - state.furthest_back);
    }

    /// Stops the running task until it is given another turn.
    pub async fn gate(&self) {
        self.wait(Timestamp::MIN).await;
    }

    /// Chooses who goes next. `None` if all are stalled, or none waits.
    pub fn next_gate(&self) -> Option<Gate> {
        let state = &mut *self.state();
        state.step += 1;
        state.gates.retain(|gate| !gate.opener.is_canceled());
        let ready: Vec<_> = (0..state.gates.len())
            .filter(|&at| state.gates[at].stalled_until <= state.step)
            .collect();
        state
            .rng
            .choice(ready)
            .map(|at| state.gates.swap_remove(at))
    }

    pub fn is_idle(&self) -> bool {
        self.state().gates.is_empty()
    }

    pub fn open(&self, gate: Gate) {
        let elapsed = SignedDuration::from_millis(self.number(0..20) as i64);
        self.move_clock_to(gate.sleeps_until.max(self.now() + elapsed));
        self.set_running(gate.task);
        gate.opener.send(()).unwrap();
    }

    async fn wait(&self, sleeps_until: Timestamp) {
        if self.state().fault_rate.is_none() {
            return self.move_clock_to(sleeps_until.max(self.now()));
        }
        let stall = if self.strikes("a stall") {
            self.number(0..400) as u64
        } else {
            0
        };
        let (opener, opened) = oneshot::channel();
        {
            let state = &mut *self.state();
            state.gates.push(Gate {
                task: state.running,
                stalled_until: state.step + stall,
                sleeps_until,
                opener,
            });
        }
        // A crash drops the opener, and the task with it.
        opened.await.unwrap_or_default();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }
}

#[async_trait]
impl Clock for Fate {
    fn now(&self) -> Timestamp {
        let mut state = self.state();
        state.now += SignedDuration::from_micros(1);
        state.now
    }

    async fn sleep(&self, duration: SignedDuration) {
        self.wait(self.now() + duration).await;
    }
}

impl Random for Fate {
    fn fill(&self, bytes: &mut [u8]) {
        self.state().rng.fill(bytes);
    }
}
