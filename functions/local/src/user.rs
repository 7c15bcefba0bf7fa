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
    /// Remove a member's passkeys, end their sessions, and print the one recovery code that lets them back in
    ResetPasskeys {
        #[command(flatten)]
        data: DataArg,
        #[arg(long, value_name = "ADDRESS")]
        email: String,
    },
}

impl UserCommand {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Add {
                data,
                workspace,
                email,
                ..
            } => add(&data, &workspace, &email).await,
            Self::ResetPasskeys { data, email } => {
                let code = Parts::offline(&data.open()?)?
                    .reset_passkeys(&email)
                    .await?;
                println!(
                    "{} has no passkeys now, and is signed out. Give them this recovery code, and not by mail:\n{code}",
                    email.trim()
                );
                Ok(())
            }
        }
    }
}

async fn add(data: &DataArg, workspace: &str, email: &str) -> anyhow::Result<()> {
    let password = std::io::stdin()
        .lines()
        .next()
        .transpose()?
        .context("no password on standard input")?;
    let app = Parts::offline(&data.open()?)?;
    let zone = Some(TimeZone::system())
        .filter(|zone| zone.iana_name().is_some())
        .unwrap_or(TimeZone::UTC);
    let member = app
        .add_user(
            &Argon2Passwords::default(),
            workspace,
            email,
            &password,
            zone,
        )
        .await?;
    println!("Added {} to {}.", member.email, workspace.trim());
    Ok(())
}
