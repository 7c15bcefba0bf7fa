//! `sheaf audit`

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::Context;
use encoding_rs_io::DecodeReaderBytesBuilder;
use sheaf_app::audit::{self, Checkpoint};

#[derive(clap::Subcommand)]
pub enum AuditCommand {
    /// Check an exported audit trail. It needs no server and no data folder
    Verify {
        /// From /v1/audit/export
        file: PathBuf,
        /// A checkpoint, or an earlier export, that was kept elsewhere
        #[arg(long, value_name = "FILE")]
        checkpoint: Option<PathBuf>,
    },
}

impl AuditCommand {
    pub fn run(self) -> anyhow::Result<()> {
        let Self::Verify { file, checkpoint } = self;
        let kept = checkpoint.as_deref().map(last_checkpoint).transpose()?;
        let last = audit::verify(text(&file)?, kept.as_ref())
            .with_context(|| format!("{} is not intact", file.display()))?;
        println!(
            "{} events are intact, as signed at {:.0} with the key {}.",
            last.tip.seq, last.at, last.public_key
        );
        match kept {
            Some(kept) => {
                println!(
                    "They agree with the kept checkpoint, which is for {} events.",
                    kept.tip.seq
                )
            }
            None => println!(
                "Only --checkpoint shows that this is the right key, and that no newer events are missing."
            ),
        }
        Ok(())
    }
}

fn last_checkpoint(path: &Path) -> anyhow::Result<Checkpoint> {
    let last = serde_json::Deserializer::from_reader(text(path)?)
        .into_iter::<serde_json::Value>()
        .last();
    let checkpoint = last.and_then(|value| serde_json::from_value(value.ok()?).ok());
    checkpoint.with_context(|| format!("{} does not end with a checkpoint", path.display()))
}

fn text(path: &Path) -> anyhow::Result<impl BufRead> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    Ok(BufReader::new(
        DecodeReaderBytesBuilder::new().strip_bom(true).build(file),
    ))
}
