//! One run: a storm of calls and faults, then calm until all work is done, then the rules.

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use futures::{
    executor::{LocalPool, block_on},
    future::{AbortHandle, FutureExt, abortable},
    task::LocalSpawnExt,
};
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use sheaf_app::{
    App, IdempotencyKey, Result, Secret,
    auth::SignedIn,
    members::NewKey,
    ports::{Clock, Item},
    worker::{JOB_PARTITIONS, Worker},
};
use sheaf_domain::{
    ids::KeyId,
    key::{Controls, KeyKind},
};

use crate::{
    events::Happening,
    fate::{Role, SKEW, Task},
    ledger::value,
    ports::Outside,
};

pub const OWNER: &str = "owner@firm.example";
const CALLS: usize = 40;
const FAULT_RATES: [f64; 5] = [0.0, 0.005, 0.02, 0.04, 0.1];
/// Far more than any run needs, unless some job never ends.
const MOST_SWEEPS: usize = 2_000;

pub struct Firm {
    pub outside: Arc<Outside>,
    pub app: App,
    pub worker: Worker,
    pub member: SignedIn,
    /// The first has a standing permission.
    pub keys: Vec<(KeyId, String)>,
}

pub struct Outcome {
    pub broken: Vec<String>,
    /// How often each fault and each audit event came up.
    pub seen: BTreeMap<String, u64>,
    pub store: Vec<Item>,
}

pub fn simulate(seed: u64) -> Outcome {
    let firm = Rc::new(block_on(Firm::found(seed)).unwrap());
    let fate = &firm.outside.fate;
    fate.set_fault_rate(Some(FAULT_RATES[fate.number(0..FAULT_RATES.len())]));
    Storm { firm: firm.clone(), pool: LocalPool::new(), tasks: Vec::new() }.blow();
    fate.set_fault_rate(None);
    // It costs as much as the storm, so only some runs have it.
    if fate.one_in(8) {
        block_on(firm.build_a_backlog());
        let held_up = firm.jobs_held_up();
        firm.outside.held().ledger.broken.extend(held_up);
    }
    let broken = block_on(async {
        firm.finish_all_work().await;
        firm.broken_rules().await
    });

    let held = firm.outside.held();
    let mut seen: BTreeMap<_, _> =
        fate.faults().into_iter().map(|(fault, count)| (fault.to_owned(), count)).collect();
    for event in &held.ledger.events {
        *seen.entry(serde_json::json!(event.event)["type"].as_str().unwrap().to_owned()).or_default() += 1;
    }
    Outcome { broken, seen, store: held.items.values().cloned().collect() }
}

impl Firm {
    async fn found(seed: u64) -> Result<Self> {
        let (outside, password) = (Arc::new(Outside::new(seed)), "a few plain words");
        let app = App::new(
            outside.clone(),
            outside.clone(),
            Secret::new(b"simulated"),
            "https://sheaf.example".parse().unwrap(),
        );
        let app = app.with_clock(outside.fate.clone()).with_random(outside.fate.clone());
        app.add_user(outside.as_ref(), "Firm", OWNER, password, TimeZone::UTC).await?;
        let member = app.signed_in(&app.sign_in(outside.as_ref(), OWNER, password, &[]).await?).await?;
        let mut keys = Vec::new();
        for name in ["Trusted", "Guided"].map(str::to_owned) {
            let new = NewKey {
                name,
                kind: KeyKind::Agent,
                controls: Controls::default(),
                is_test: false,
                last_day: String::new(),
            };
            let issued = app.issue_key(&member, &new, &IdempotencyKey::default()).await?;
            keys.push((issued.key.id, issued.secret.unwrap()));
        }
        let firm = Self { worker: Worker::new(app.clone(), outside.clone()), outside, app, member, keys };
        firm.grant_standing().await?;
        firm.send().await.map(|()| firm)
    }

    /// By sweeps alone: every event that is still on its way is lost.
    async fn finish_all_work(&self) {
        #[derive(serde::Deserialize)]
        struct Job {
            due: Timestamp,
        }
        let next_due = || {
            let held = self.outside.held();
            let jobs = held.items.values().filter(|item| item.key.partition.starts_with(JOB_PARTITIONS));
            jobs.min_by_key(|item| &item.key.sort).map(|item| value::<Job>(item).due)
        };
        self.outside.fate.set_running(Task { number: 0, role: Role::Worker });
        for _ in 0..MOST_SWEEPS {
            let Some(due) = next_due() else { break };
            self.outside.fate.move_clock_to(due.max(self.app.now()) + SignedDuration::from_mins(1));
            self.worker.sweep().await.unwrap();
        }
    }
}

struct Storm {
    firm: Rc<Firm>,
    pool: LocalPool,
    tasks: Vec<AbortHandle>,
}

impl Storm {
    fn blow(mut self) {
        let fate = self.firm.outside.fate.clone();
        for _ in 0..CALLS {
            let (firm, role) = (
                self.firm.clone(),
                [Role::Member, Role::Member, Role::Client, Role::Agent][fate.number(0..4)],
            );
            self.start(role, async move { firm.act(role).await });
            // Often none at all, so that calls overlap.
            for _ in 0..fate.number(0..3) * fate.number(0..60) {
                self.wake_a_worker();
                self.step();
            }
            if fate.one_in(5) {
                let minutes = [1, 3, 11, 11, 20, 300, 1_900][fate.number(0..7)];
                fate.move_clock_to(fate.now() + SignedDuration::from_mins(minutes));
            } else if fate.strikes("a clock set back") {
                fate.move_clock_to(fate.now() - SKEW);
            }
        }
        while !fate.is_idle() {
            self.step();
        }
    }

    fn wake_a_worker(&mut self) {
        let firm = self.firm.clone();
        let happening = match firm.outside.fate.number(0..400) {
            0 => Some(Happening::Sweep),
            1..80 => firm.next_happening(),
            _ => None,
        };
        if let Some(happening) = happening {
            self.start(Role::Worker, async move { firm.handle(happening).await });
        }
    }

    /// Runs it as far as its first port call. Its errors are its caller's, who may or may not try again.
    fn start(&mut self, role: Role, work: impl Future<Output = Result<()>> + 'static) {
        let (work, handle) = abortable(work);
        self.firm.outside.fate.set_running(Task { number: self.tasks.len(), role });
        self.tasks.push(handle);
        self.pool.spawner().spawn_local(work.map(drop)).unwrap();
        self.pool.run_until_stalled();
    }

    /// Lets one task through one port call, or crashes it there.
    fn step(&mut self) {
        let fate = &self.firm.outside.fate;
        match fate.next_gate() {
            Some(gate) if fate.strikes("a crash") => self.tasks[gate.task.number].abort(),
            Some(gate) => fate.open(gate),
            None => {}
        }
        self.pool.run_until_stalled();
    }
}
