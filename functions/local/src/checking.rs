//! Receives each upload as it lands, and checks them one at a time. Receiving never waits for the check.

use std::{collections::VecDeque, sync::Arc};

use sheaf_app::{
    files::{CHECK_INPUTS, FileAddress, ORDERS, OUTCOMES, UPLOADS},
    jobs::Worker,
    ports::{Files, ObjectKey},
};
use sheaf_embedded::FileFolder;
use sheaf_inspection::{Answer, Inspector};
use tokio::sync::mpsc::{self, UnboundedReceiver};

pub async fn take_uploads(
    worker: Worker,
    inspector: Inspector,
    files: Arc<FileFolder>,
    mut arrived: UnboundedReceiver<ObjectKey>,
) {
    let (to_check, received) = mpsc::unbounded_channel();
    // It fails only once the checking below has ended.
    let queue = |task| to_check.send(task).unwrap_or_default();
    let receive = async |address| match worker.on_upload(address).await {
        Ok(Some(_)) => queue(Task::Upload(address)),
        Ok(None) => {}
        Err(error) => tracing::warn!(%error, "an upload is left to its job"),
    };
    let receiving = async {
        // A brief stays until its findings are recorded, so these are what the last run left undone.
        for key in files.list(CHECK_INPUTS).await {
            if let Some(address) = FileAddress::parse(CHECK_INPUTS, &key.0) {
                receive(address).await;
            }
        }
        let answered = files.list(OUTCOMES).await;
        for key in files.list(ORDERS).await {
            let address = FileAddress::parse(ORDERS, &key.0);
            if let Some(address) = address.filter(|it| !answered.contains(&it.outcome())) {
                queue(Task::Order(address));
            }
        }
        while let Some(key) = arrived.recv().await {
            if let Some(address) = FileAddress::parse(UPLOADS, &key.0) {
                receive(address).await;
            } else if let Some(address) = FileAddress::parse(ORDERS, &key.0) {
                queue(Task::Order(address));
            }
        }
    };
    let checking = async {
        let mut unchecked = Unchecked {
            received,
            by_request: VecDeque::new(),
            in_turn: VecDeque::new(),
        };
        while let Some(task) = unchecked.next().await {
            let checked = async {
                let answer = match task {
                    Task::Upload(address) => inspector.inspect(address).await?,
                    // It was ordered again while it waited its turn.
                    Task::Order(address)
                        if files.read(&address.outcome(), None).await?.is_some() =>
                    {
                        Answer::Outcome
                    }
                    Task::Order(address) => inspector.carry_out(address).await?,
                };
                match answer {
                    Answer::Outcome => worker.on_outcome(task.address()).await,
                    Answer::Findings => worker.on_findings(task.address()).await,
                    Answer::Nothing => Ok(()),
                }
            };
            if let Err(error) = checked.await {
                tracing::warn!(%error, "a file was not checked");
            }
        }
    };
    tokio::join!(receiving, checking);
}

#[derive(Clone, Copy)]
enum Task {
    Upload(FileAddress),
    Order(FileAddress),
}

impl Task {
    fn address(self) -> FileAddress {
        let (Self::Upload(address) | Self::Order(address)) = self;
        address
    }
}

/// Gives each request one file in turn, so that one client's hundred photos do not keep another waiting.
struct Unchecked {
    received: UnboundedReceiver<Task>,
    by_request: VecDeque<VecDeque<Task>>,
    /// What is left of the request whose turn it was. It goes behind those that have come meanwhile.
    in_turn: VecDeque<Task>,
}

impl Unchecked {
    async fn next(&mut self) -> Option<Task> {
        while let Ok(task) = self.received.try_recv() {
            self.add(task);
        }
        if !self.in_turn.is_empty() {
            self.by_request.push_back(std::mem::take(&mut self.in_turn));
        }
        self.in_turn = match self.by_request.pop_front() {
            Some(files) => files,
            None => return self.received.recv().await,
        };
        self.in_turn.pop_front()
    }

    fn add(&mut self, task: Task) {
        let is_its_own = |files: &VecDeque<Task>| {
            files
                .front()
                .is_some_and(|file| file.address().request == task.address().request)
        };
        if is_its_own(&self.in_turn) {
            self.in_turn.push_back(task);
        } else if let Some(files) = self.by_request.iter_mut().find(|files| is_its_own(files)) {
            files.push_back(task);
        } else {
            self.by_request.push_back([task].into());
        }
    }
}
