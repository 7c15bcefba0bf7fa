//! `sheaf user`

use anyhow::Context;
use jiff::tz::TimeZone;
use sheaf_embedded::Argon2Passwords;

use crate::parts::{DataArg, Parts};

#[derive(clap::Subcommand)]
pub enum UserCommand {
    /// Add a member. A new workspace name creates the workspace, with this member as its owner
    Add {
        #[command(flatten)]
        data: DataArg,
        /// The firm's name
        #[arg(long, value_name = "NAME")]
        workspace: String,
        #[arg(long, value_name = "ADDRESS")]
        email: String,
        /// Read the password from standard input, where no process list shows it
        #[arg(long, required = true)]
        password_stdin: bool,
    },
}

impl UserCommand {
    pub async fn run(self) -> anyhow::Result<()> {
        let Self::Add {
            data,
            workspace,
            email,
            ..
        } = self;
        let password = std::io::stdin()
            .lines()
            .next()
            .transpose()?
            .context("no password on standard input")?;
        // Adding a member builds no link, so any address will do.
        let Parts { app, .. } = Parts::open(
            &data.open()?,
            "http://localhost".parse().map_err(anyhow::Error::msg)?,
        )?;
        let zone = Some(TimeZone::system())
            .filter(|zone| zone.iana_name().is_some())
            .unwrap_or(TimeZone::UTC);
        let member = app
            .add_user(
                &Argon2Passwords::default(),
                &workspace,
                &email,
                &password,
                zone,
            )
            .await?;
        println!("Added {} to {}.", member.email, workspace.trim());
        Ok(())
    }
}
