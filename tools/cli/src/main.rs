//! The `bytespec` command: inspect, edit and rebuild any file from its spec, with no compile step.

// Only the mapping of large inputs is exempt.
#![deny(unsafe_code)]

mod bundled;
mod commands;
mod detect;
mod failure;
mod input;
mod limits;
mod page;
mod select;
mod show;
mod style;
mod subject;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use commands::Command;

/// Describe a binary layout once, then inspect, edit and rebuild files from it.
#[derive(Parser)]
#[command(name = "bytespec", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  bytespec dump logo.png
  bytespec explore save.bin --spec save.bspec
  bytespec explain default.profraw --html profile.html
  bytespec dump --json save.bin --spec save.bspec > save.json
  bytespec encode save.json --spec save.bspec -o save.bin

`-` is standard input or output.
Exit status: 0 fine, 1 the input or the check failed, 2 wrong usage.";

#[global_allocator]
static ALLOCATOR: bytespec_output::Allocator = bytespec_output::Allocator;

fn main() -> ExitCode {
    match Cli::parse().command.run(Cli::command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
