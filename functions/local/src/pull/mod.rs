//! `sheaf pull`: copies what has been accepted into a folder.

mod folder;
mod server;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use sheaf_app::PublicUrl;

use self::{
    folder::{Filed, Folder},
    server::{Pack, Server},
};

#[derive(clap::Args)]
pub struct PullArgs {
    /// Each request gets a folder of its own in it
    folder: PathBuf,
    /// Where Sheaf is served
    #[arg(long, env = "SHEAF_URL")]
    url: PublicUrl,
}

impl PullArgs {
    pub fn run(self) -> anyhow::Result<()> {
        // Not a flag, which any process list would show.
        let key = std::env::var("SHEAF_API_KEY")
            .context("set SHEAF_API_KEY to an integration key from the dashboard")?;
        let server = Server::new(self.url, key.trim());
        let requests = server.requests_with_files()?;
        let mut folder = Folder::open(&self.folder)
            .with_context(|| format!("cannot use {}", self.folder.display()))?;
        let mut tally = Tally::default();
        for request in &requests {
            match server.pack(request) {
                Ok(Some(pack)) => tally.pull(&server, &mut folder, request, &pack),
                // It has been erased meanwhile.
                Ok(None) => {}
                Err(error) => tally.fail(request, &error),
            }
        }
        println!(
            "Copied {}, and {} there already.",
            tally.copied, tally.current
        );
        ensure!(
            tally.failed == 0,
            "{} could not be copied; run this again once the cause is mended",
            tally.failed
        );
        Ok(())
    }
}

#[derive(Default)]
struct Tally {
    copied: usize,
    current: usize,
    failed: usize,
}

impl Tally {
    /// One file that fails holds up no other.
    fn pull(&mut self, server: &Server, folder: &mut Folder, request: &str, pack: &Pack) {
        for file in &pack.files {
            match folder.file(request, &pack.folder, file, || {
                server.download(request, file)
            }) {
                Ok(Filed::Already) => self.current += 1,
                Ok(Filed::At(path)) => {
                    println!("{}", path.display());
                    self.copied += 1;
                }
                Err(error) => self.fail(&format!("{}/{}", pack.folder, file.name), &error),
            }
        }
        for path in folder.outdated(request, &pack.files) {
            println!("Out of date, and left where it is: {}", path.display());
        }
    }

    fn fail(&mut self, what: &str, error: &anyhow::Error) {
        eprintln!("{}: {error:#}", what.escape_debug());
        self.failed += 1;
    }
}
