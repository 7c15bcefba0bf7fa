//! A slow job delays no other: one port falls silent under a backlog, and all that does not need it must still run.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{
    executor::{LocalPool, block_on},
    future::pending,
    task::LocalSpawnExt,
};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::{Map, Value};
use sheaf_app::{
    jobs::Worker,
    ports::{Outbound, StoreItem},
    worker::JOB_PARTITIONS,
};

use crate::{fate::Role, ledger::value, run::Firm};

/// More than any lane runs at once.
const BACKLOG: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Store,
    Mail,
    Files,
    Webhook,
}

struct SilentReceiver;

#[async_trait]
impl Outbound for SilentReceiver {
    async fn post(
        &self,
        _: &str,
        _: Vec<(&'static str, String)>,
        _: Vec<u8>,
    ) -> Result<u16, String> {
        pending().await
    }
}

#[derive(Deserialize)]
struct Job {
    due: Timestamp,
    job: Map<String, Value>,
}

impl Job {
    /// Written down apart from the lanes, which are what is being tested.
    fn waits_for(&self) -> Option<Port> {
        Some(match self.job.keys().next()?.as_str() {
            "announce" | "continue_bulk" | "lapse" | "release" | "resume_mail" | "tend" => {
                Port::Store
            }
            "notify" | "send_mail" => Port::Mail,
            "await_findings" | "destroy" | "receive_upload" => Port::Files,
            "deliver" => Port::Webhook,
            _ => return None,
        })
    }
}

impl Firm {
    /// It costs as much as the storm, so only some runs have it.
    pub fn fall_silent_at_times(&self) {
        if self.outside.fate.one_in(8) {
            block_on(self.build_a_backlog());
            let held_up = self.jobs_held_up();
            self.outside.held().ledger.broken.extend(held_up);
        }
    }

    /// A member or client may be turned away, which leaves only a shorter backlog.
    async fn build_a_backlog(&self) {
        self.app
            .add_webhook(&self.member, "https://slow.example/in")
            .await
            .map(drop)
            .unwrap_or_default();
        for _ in 0..BACKLOG {
            self.send().await.unwrap_or_default();
            self.act(Role::Client).await.unwrap_or_default();
        }
    }

    fn jobs_held_up(&self) -> Vec<String> {
        let fate = &self.outside.fate;
        let silent = [Port::Mail, Port::Files, Port::Webhook][fate.number(0..3)];
        let worker = match silent {
            Port::Webhook => self.worker.clone().with_outbound(Arc::new(SilentReceiver)),
            _ => self.worker.clone(),
        };
        self.outside.held().silent = Some(silent);
        let mut held_up = Vec::new();
        // By the second sweep the backlog is older than the reminders, and so ahead of them.
        for hours in [1, 72] {
            fate.move_clock_to(self.app.now() + SignedDuration::from_hours(hours));
            let due = self.due_without(silent);
            sweep_until_stuck(worker.clone());
            let held = self.outside.held();
            let untouched = due
                .iter()
                .filter(|row| held.items.get(&row.key) == Some(row));
            held_up.extend(
                untouched.map(|row| format!("a slow job ({silent:?}) delayed {}", row.body)),
            );
        }
        self.outside.held().silent = None;
        held_up
    }

    fn due_without(&self, silent: Port) -> Vec<StoreItem> {
        let now = self.app.now();
        let held = self.outside.held();
        let rows = held
            .items
            .values()
            .filter(|item| item.key.partition.starts_with(JOB_PARTITIONS));
        let is_free =
            |job: Job| job.due <= now && job.waits_for().is_some_and(|port| port != silent);
        rows.filter(|row| is_free(value(row))).cloned().collect()
    }
}

/// The worker then dies, with whatever it was waiting for.
fn sweep_until_stuck(worker: Worker) {
    let mut pool = LocalPool::new();
    pool.spawner()
        .spawn_local(async move { worker.sweep().await.map(drop).unwrap() })
        .unwrap();
    pool.run_until_stalled();
}
