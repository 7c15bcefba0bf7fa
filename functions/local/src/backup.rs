//! `sheaf backup` and `sheaf restore`

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use sheaf_domain::text::count;
use sheaf_embedded::{Copied, DataFolder, GoOn};

use crate::{parts::DataArg, serve::stop_on_signal};

#[derive(clap::Args)]
pub struct BackupArgs {
    #[command(flatten)]
    data: DataArg,
    /// A folder that does not exist yet
    #[arg(value_name = "FOLDER")]
    to: PathBuf,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A folder that `sheaf backup` made. It is only read
    backup: PathBuf,
    #[command(flatten)]
    data: DataArg,
    /// Restore even though some of the backup's files are missing or damaged
    #[arg(long)]
    with_damaged_files: bool,
}

impl BackupArgs {
    pub fn run(self) -> anyhow::Result<()> {
        let data = existing(&self.data.path, "a data folder")?;
        let to = self.to.display();
        let copied = until_signalled(|go_on| data.back_up(&self.to, go_on))?
            .with_context(|| format!("cannot back up to {to}"))?;
        println!("Copied {} to {to}.", amounts(&copied));
        println!(
            "It holds clients' files and Sheaf's secret, unencrypted. Keep it as safe as the original."
        );
        ensure!(
            copied.damaged.is_empty(),
            "the backup is not whole. {}\nPut each back from an earlier backup, or erase its request.",
            damage(&copied)
        );
        Ok(())
    }
}

impl RestoreArgs {
    pub fn run(self) -> anyhow::Result<()> {
        let backup = existing(&self.backup, "a backup")?;
        let data = self.data.open()?;
        let failure = || format!("cannot restore to {}", data.path().display());
        let restore =
            until_signalled(|go_on| data.prepare_restore(&backup, go_on))?.with_context(failure)?;
        match (restore.copied.damaged.as_slice(), self.with_damaged_files) {
            ([], _) => {}
            (_, true) => eprintln!("{}", damage(&restore.copied)),
            (_, false) => bail!(
                "nothing was restored. {}\nTake another backup, or add --with-damaged-files to have the rest.",
                damage(&restore.copied)
            ),
        }
        let earlier = restore
            .put_in_place(Timestamp::now())
            .with_context(failure)?;
        println!(
            "Restored {} to {}. It is ready to serve.",
            amounts(&restore.copied),
            data.path().display()
        );
        if let Some(earlier) = earlier {
            println!("What was there before is in {}", earlier.display());
            println!("No erasure reaches that folder, so delete it once you no longer need it.");
        }
        println!(
            "Repeat any erasures, removals of members and revocations of keys made since the backup."
        );
        Ok(())
    }
}

fn existing(path: &Path, what: &str) -> anyhow::Result<DataFolder> {
    let folder = DataFolder::at(path)?;
    ensure!(
        folder.database().exists(),
        "{} is not {what}",
        path.display()
    );
    Ok(folder)
}

/// A signal ends the copying by an error, so that it clears up after itself.
fn until_signalled<T>(copy: impl FnOnce(GoOn) -> T) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let stop = runtime.block_on(async { stop_on_signal() })?;
    let mut go_on = || {
        if stop.is_cancelled() {
            Err(io::Error::other("it was interrupted"))
        } else {
            Ok(())
        }
    };
    Ok(copy(&mut go_on))
}

fn amounts(copied: &Copied) -> String {
    format!(
        "{} and {}",
        count(copied.records, "record"),
        count(copied.files, "file")
    )
}

fn damage(copied: &Copied) -> String {
    let paths: Vec<_> = copied
        .damaged
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    format!("Missing, or not as received:\n  {}", paths.join("\n  "))
}
