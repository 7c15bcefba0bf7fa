//! Opens a data folder as an [`App`].

use std::{path::PathBuf, sync::Arc};

use anyhow::Context;
use sheaf_app::{App, PublicUrl, ports::SystemClock};
use sheaf_embedded::{DataFolder, FileFolder, Sqlite};

#[derive(clap::Args)]
pub struct DataArg {
    /// The folder that holds everything
    #[arg(
        long = "data",
        value_name = "DIR",
        env = "SHEAF_DATA",
        default_value = "sheaf-data"
    )]
    pub path: PathBuf,
}

impl DataArg {
    pub fn open(&self) -> anyhow::Result<DataFolder> {
        DataFolder::open(&self.path)
            .with_context(|| format!("cannot open the data folder {}", self.path.display()))
    }
}

pub struct Parts {
    pub app: App,
    pub store: Arc<Sqlite>,
    pub files: Arc<FileFolder>,
}

impl Parts {
    /// For a command that builds no link, so that any address will do.
    pub fn offline(data: &DataFolder) -> anyhow::Result<App> {
        let url = "http://localhost".parse().map_err(anyhow::Error::msg)?;
        Ok(Self::open(data, url)?.app)
    }

    pub fn open(data: &DataFolder, url: PublicUrl) -> anyhow::Result<Self> {
        let secret = data
            .secret()
            .with_context(|| format!("cannot open {}", data.path().display()))?;
        let store = Arc::new(Sqlite::open(&data.database()).context("cannot open the database")?);
        let files = Arc::new(FileFolder::new(
            data.clone(),
            secret.clone(),
            url.clone(),
            Arc::new(SystemClock),
        ));
        Ok(Self {
            app: App::new(store.clone(), files.clone(), secret, url),
            store,
            files,
        })
    }
}
