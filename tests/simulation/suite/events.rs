//! What wakes a worker. Any of it may come late, twice or never.

use sheaf_app::{
    Result,
    files::{FileAddress, Inspection},
    mail::MailEvent,
    ports::{Clock, Files, ItemKey, MailTag, Transaction},
};

use crate::{fate::Task, run::Firm};

#[derive(Clone)]
pub enum Happening {
    Wake(ItemKey),
    Sweep,
    Uploaded(FileAddress),
    Check(FileAddress),
    Checked(FileAddress),
    Mail(MailTag, MailEvent),
    LateCommit(Transaction, Task),
}

impl Firm {
    pub fn next_happening(&self) -> Option<Happening> {
        let fate = &self.outside.fate;
        let coming = &mut self.outside.held().coming;
        let now = fate.now();
        let due: Vec<_> = (0..coming.len())
            .filter(|&at| coming[at].0 <= now)
            .collect();
        let at = *due.get(fate.number(0..due.len().max(1)))?;
        let is_repeated =
            !matches!(coming[at].1, Happening::LateCommit(..)) && fate.strikes("a duplicate event");
        let (_, happening) = if is_repeated {
            coming[at].clone()
        } else {
            coming.swap_remove(at)
        };
        (!fate.strikes("a dropped event")).then_some(happening)
    }

    pub async fn handle(&self, happening: Happening) -> Result<()> {
        let worker = &self.worker;
        match happening {
            Happening::Wake(row) => worker.wake(row, self.outside.as_ref()).await?,
            Happening::Sweep if self.outside.fate.one_in(4) => worker.seal_trails().await?,
            Happening::Sweep => drop(worker.sweep().await?),
            Happening::Uploaded(address) => drop(worker.on_upload(address).await?),
            Happening::Check(address) => self.check(address).await?,
            Happening::Checked(address) => worker.on_findings(address).await?,
            Happening::Mail(tag, event) => worker.on_mail_event(tag, event).await?,
            Happening::LateCommit(transaction, task) => {
                drop(self.outside.held().apply(&transaction, task))
            }
        }
        Ok(())
    }

    /// Reads and writes what the real check does, and finds nothing wrong.
    async fn check(&self, address: FileAddress) -> Result<()> {
        let files = &self.outside;
        if files.read(&address.check_input(), None).await?.is_some()
            && files.read(&address.original(), None).await?.is_some()
        {
            files
                .write_bytes(&address.preview(1), b"a picture".to_vec())
                .await?;
            let inspection = Inspection {
                previews: 1,
                ..Inspection::default()
            };
            files
                .write_bytes(
                    &address.findings(),
                    serde_json::to_vec(&inspection).unwrap(),
                )
                .await?;
        }
        Ok(())
    }
}
