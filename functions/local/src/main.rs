//! The `sheaf` command.

mod addresses;
mod audit;
mod background;
mod backup;
mod checking;
mod demo;
mod mcp;
mod parts;
mod pull;
mod serve;
mod unread;
mod user;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

/// Collects documents from clients. With no command, it serves.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::ServeArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Run the dashboard, the clients' pages, the check and the reminders
    Serve(serve::ServeArgs),
    /// Try Sheaf on a throwaway workspace with made-up clients. No mail is sent
    Demo(demo::DemoArgs),
    /// Manage members
    #[command(subcommand)]
    User(user::UserCommand),
    /// Copy the data folder. It is safe while Sheaf is serving
    Backup(backup::BackupArgs),
    /// Put a backup in place of what the data folder holds. Stop Sheaf first
    Restore(backup::RestoreArgs),
    /// Work with the audit trail
    #[command(subcommand)]
    Audit(audit::AuditCommand),
    /// Check files against what was asked for
    Check(sheaf_check::cli::CheckArgs),
    /// Say which pages of a scan, a zip or a saved mail belong to which document
    Sort(sheaf_check::cli::SortArgs),
    /// Copy what has been accepted into a folder, from the Sheaf at SHEAF_URL, with the key in SHEAF_API_KEY
    Pull(pull::PullArgs),
    /// Manage the check's models
    Models(sheaf_check::cli::ModelsArgs),
    /// Speak MCP over stdio, to the Sheaf at SHEAF_URL, with the key in SHEAF_API_KEY
    Mcp(mcp::McpArgs),
}

fn main() -> ExitCode {
    sheaf_check::serve_decoder_if_asked();
    let cli = Cli::parse();
    let levels = EnvFilter::try_from_env("SHEAF_LOG").unwrap_or_else(|_| "warn".into());
    tracing_subscriber::fmt()
        .with_env_filter(levels)
        .with_writer(std::io::stderr)
        .init();
    match run(cli.command.unwrap_or(Command::Serve(cli.serve))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sheaf: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Runtime::new;
    match command {
        Command::Serve(args) => runtime()?.block_on(args.run()),
        Command::Demo(args) => runtime()?.block_on(args.run()),
        Command::User(command) => runtime()?.block_on(command.run()),
        Command::Backup(args) => args.run(),
        Command::Restore(args) => args.run(),
        Command::Audit(command) => command.run(),
        Command::Check(args) => args.run(),
        Command::Sort(args) => args.run(),
        Command::Pull(args) => args.run(),
        Command::Models(args) => args.run(),
        Command::Mcp(args) => args.run(),
    }
}
