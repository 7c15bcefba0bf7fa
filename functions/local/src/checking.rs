//! Receives each upload as it lands, and checks them one at a time. Receiving never waits for the check.

use std::{collections::VecDeque, sync::Arc};

use sheaf_app::{
    files::{CHECK_INPUTS, FileAddress, UPLOADS},
    jobs::Worker,
    ports::ObjectKey,
};
use sheaf_embedded::FileFolder;
use sheaf_inspection::Inspector;
use tokio::sync::mpsc::{self, UnboundedReceiver};

pub async fn take_uploads(
    worker: Worker,
    inspector: Inspector,
    files: Arc<FileFolder>,
    mut arrived: UnboundedReceiver<ObjectKey>,
) {
    let (to_check, received) = mpsc::unbounded_channel();
    let receive = async |address| match worker.on_upload(address).await {
        Ok(Some(_)) => drop(to_check.send(address)),
        Ok(None) => {}
        Err(error) => tracing::warn!(%error, "an upload is left to its job"),
    };
    let receiving = async {
        // A brief stays until its findings are recorded, so these are what the last run left undone.
        for address in files
            .list(CHECK_INPUTS)
            .await
            .iter()
            .filter_map(|key| FileAddress::parse(CHECK_INPUTS, &key.0))
        {
            receive(address).await;
        }
        while let Some(key) = arrived.recv().await {
            if let Some(address) = FileAddress::parse(UPLOADS, &key.0) {
                receive(address).await;
            }
        }
    };
    let checking = async {
        let mut unchecked = Unchecked {
            received,
            by_request: VecDeque::new(),
            in_turn: VecDeque::new(),
        };
        while let Some(address) = unchecked.next().await {
            let checked = async {
                inspector.inspect(address).await?;
                worker.on_findings(address).await
            };
            if let Err(error) = checked.await {
                tracing::warn!(%error, "a file was not checked");
            }
        }
    };
    tokio::join!(receiving, checking);
}

/// Gives each request one file in turn, so that one client's hundred photos do not keep another waiting.
struct Unchecked {
    received: UnboundedReceiver<FileAddress>,
    by_request: VecDeque<VecDeque<FileAddress>>,
    /// What is left of the request whose turn it was. It goes behind those that have come meanwhile.
    in_turn: VecDeque<FileAddress>,
}

impl Unchecked {
    async fn next(&mut self) -> Option<FileAddress> {
        while let Ok(address) = self.received.try_recv() {
            self.add(address);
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

    fn add(&mut self, address: FileAddress) {
        let is_its_own = |files: &VecDeque<FileAddress>| {
            files
                .front()
                .is_some_and(|file| file.request == address.request)
        };
        if is_its_own(&self.in_turn) {
            self.in_turn.push_back(address);
        } else if let Some(files) = self.by_request.iter_mut().find(|files| is_its_own(files)) {
            files.push_back(address);
        } else {
            self.by_request.push_back([address].into());
        }
    }
}
