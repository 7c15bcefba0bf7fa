//! The check's commands without the rest of Sheaf, for tests, scoring and benchmarks.

use clap::Parser;
use sheaf_check::cli::{CheckArgs, ModelsArgs, SortArgs};

#[derive(Parser)]
enum Command {
    Check(CheckArgs),
    Sort(SortArgs),
    Models(ModelsArgs),
}

fn main() -> anyhow::Result<()> {
    sheaf_check::serve_decoder_if_asked();
    match Command::parse() {
        Command::Check(args) => args.run(),
        Command::Sort(args) => args.run(),
        Command::Models(args) => args.run(),
    }
}
