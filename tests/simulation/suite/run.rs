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
    api_keys::NewKey,
    auth::SignedIn,
    jobs::Worker,
    ports::{Clock, StoreItem},
    worker::JOB_PARTITIONS,
};
use sheaf_domain::{
    ids::KeyId,
    key::{Controls, KeyKind},
};

use crate::{
    events::Happening,
    fate::{Fate, Role, STEP_BACK, Task},
    ledger::{Deed, value},
    ports::{Held, Outside},
    scenario::Scenario,
};

pub const OWNER: &str = "owner@firm.example";
pub const PASSWORD: &str = "a few plain words";
/// It ends a lull even if jobs keep waking one another.
const WAKINGS_A_LULL: usize = 60;
const FAULT_RATES: [f64; 5] = [0.0, 0.005, 0.02, 0.04, 0.1];
/// Far more than any run needs, unless some job never ends.
const MOST_SWEEPS: usize = 2_000;

pub struct Firm {
    pub scenario: Scenario,
    pub outside: Arc<Outside>,
    pub app: App,
    pub worker: Worker,
    pub member: SignedIn,
    /// The first has a standing permission.
    pub keys: Vec<(KeyId, String)>,
}

pub struct Outcome {
    pub broken: Vec<String>,
    /// How often each fault, noted case and audit event came up.
    pub seen: BTreeMap<String, u64>,
    pub store: Vec<StoreItem>,
}

pub fn simulate(seed: u64) -> Outcome {
    let firm = Rc::new(block_on(Firm::found(seed)).unwrap());
    let fate = &firm.outside.fate;
    fate.set_fault_rate(Some(FAULT_RATES[fate.number(0..FAULT_RATES.len())]));
    Storm {
        firm: firm.clone(),
        pool: LocalPool::new(),
        tasks: Vec::new(),
    }
    .blow();
    fate.set_fault_rate(None);
    firm.after_the_storm();
    let broken = block_on(async {
        firm.work_until(Timestamp::MAX).await;
        firm.broken_rules().await
    });

    let held = firm.outside.held();
    let mut seen: BTreeMap<_, _> = fate
        .seen()
        .into_iter()
        .map(|(fault, count)| (fault.to_owned(), count))
        .collect();
    for event in &held.ledger.events {
        *seen
            .entry(
                serde_json::json!(event.event)["type"]
                    .as_str()
                    .unwrap()
                    .to_owned(),
            )
            .or_default() += 1;
    }
    Outcome {
        broken,
        seen,
        store: held.items.values().cloned().collect(),
    }
}

impl Firm {
    async fn found(seed: u64) -> Result<Self> {
        let scenario = Scenario::of(seed);
        let outside = Arc::new(Outside::new(Fate::new(seed, scenario.furthest_back())));
        let app = App::new(
            outside.clone(),
            outside.clone(),
            Secret::new(b"simulated"),
            "https://sheaf.example".parse().unwrap(),
        );
        let app = app
            .with_clock(outside.fate.clone())
            .with_random(outside.fate.clone());
        app.add_user(outside.as_ref(), "Firm", OWNER, PASSWORD, TimeZone::UTC)
            .await?;
        let member = app
            .signed_in(&app.sign_in(outside.as_ref(), OWNER, PASSWORD, &[]).await?)
            .await?;
        let worker = Worker::new(app.clone(), outside.clone()).with_outbound(outside.clone());
        let mut firm = Self {
            scenario,
            outside,
            app,
            worker,
            member,
            keys: Vec::new(),
        };
        firm.before_the_storm().await.map(|()| firm)
    }

    pub async fn take_on_agents(&mut self) -> Result<()> {
        for name in ["Trusted", "Guided"].map(str::to_owned) {
            let new = NewKey {
                name,
                kind: KeyKind::Agent,
                controls: Controls::default(),
                is_test: false,
                last_day: String::new(),
            };
            let issued = self
                .app
                .issue_key(&self.member, &new, &IdempotencyKey::default())
                .await?;
            self.keys.push((issued.key.id, issued.secret.unwrap()));
        }
        if self.outside.fate.one_in(8) {
            self.add_webhook(&self.member).await?;
        }
        self.grant_standing().await?;
        self.send().await
    }

    /// The commits of the running task are put down to this.
    pub fn set_out(&self, deed: Deed) {
        self.outside
            .held()
            .ledger
            .deeds
            .insert(self.outside.fate.running().number, deed);
    }

    /// A calm spell, after which it is a member's turn.
    pub async fn work_for(&self, time: SignedDuration) {
        let end = self.app.now() + time;
        self.work_until(end).await;
        self.outside.fate.move_clock_to(end.max(self.app.now()));
        self.outside.fate.set_running(Task {
            number: 0,
            role: Role::Member,
        });
        let Held { items, coming, .. } = &mut *self.outside.held();
        coming.retain(
            |(_, happening)| matches!(happening, Happening::Wake(row) if items.contains_key(row)),
        );
    }

    /// By sweeps alone: every event that is still on its way is lost.
    async fn work_until(&self, end: Timestamp) {
        #[derive(serde::Deserialize)]
        struct Job {
            due: Timestamp,
        }
        let next_due = || {
            let held = self.outside.held();
            let jobs = held
                .items
                .values()
                .filter(|item| item.key.partition.starts_with(JOB_PARTITIONS));
            jobs.min_by_key(|item| &item.key.sort)
                .map(|item| value::<Job>(item).due)
        };
        self.outside.fate.set_running(Task {
            number: 0,
            role: Role::Worker,
        });
        for _ in 0..MOST_SWEEPS {
            let Some(due) = next_due().filter(|&due| due <= end) else {
                break;
            };
            self.outside
                .fate
                .move_clock_to(due.max(self.app.now()) + SignedDuration::from_mins(1));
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
        for _ in 0..self.firm.scenario.calls() {
            let firm = self.firm.clone();
            let callers = firm.scenario.callers();
            let role = callers[fate.number(0..callers.len())];
            self.start(role, async move { firm.play(role).await });
            // Often none at all, so that calls overlap.
            for _ in 0..fate.number(0..3) * fate.number(0..60) {
                self.wake_a_worker();
                self.step();
            }
            if fate.one_in(5) {
                let minutes = [1, 3, 11, 11, 20, 300, 1_900][fate.number(0..7)];
                fate.move_clock_to(fate.now() + SignedDuration::from_mins(minutes));
                if self.firm.scenario.has_lulls() && fate.one_in(2) {
                    self.lull();
                }
            } else if fate.strikes("a clock set back") {
                fate.move_clock_to(fate.now() - STEP_BACK);
            }
        }
        while !fate.is_idle() {
            self.step();
        }
    }

    /// Nobody calls, and the workers take what is waiting, with the faults going on.
    fn lull(&mut self) {
        for _ in 0..WAKINGS_A_LULL {
            let firm = self.firm.clone();
            let Some(happening) = firm.next_happening() else {
                break;
            };
            self.start(Role::Worker, async move { firm.handle(happening).await });
            for _ in 0..20 {
                self.step();
            }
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
        self.firm.outside.fate.set_running(Task {
            number: self.tasks.len(),
            role,
        });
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
