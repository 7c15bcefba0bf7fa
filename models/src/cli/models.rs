//! `sheaf models`.

use std::path::PathBuf;

use crate::models;

/// Manage the models that the check uses
#[derive(Debug, clap::Args)]
pub struct ModelsArgs {
    #[command(subcommand)]
    command: ModelsCommand,
}

#[derive(Debug, clap::Subcommand)]
enum ModelsCommand {
    /// Fill the model folder: SHEAF_MODELS, or else your cache folder
    Fetch {
        /// A folder, wheel or zip to look in before downloading
        #[arg(long, value_name = "PATH")]
        from: Option<PathBuf>,
    },
}

impl ModelsArgs {
    pub fn run(self) -> anyhow::Result<()> {
        let ModelsCommand::Fetch { from } = self.command;
        let folder = models::folder();
        models::fetch(&folder, from.as_deref())?;
        println!("The models are in {}.", folder.display());
        Ok(())
    }
}
