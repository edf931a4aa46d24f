//! The `bytespec-profdata` command.

#![forbid(unsafe_code)]

mod convert;
mod files;
mod filter;
mod inputs;
mod instr;
mod merge;
mod report;
mod sample;
mod show;
mod spelling;
mod unsupported;

use std::process::ExitCode;

use bytespec_output::is_closed_pipe;
use clap::{CommandFactory, FromArgMatches, Parser};

/// Merges, shows and converts LLVM profiles of every version.
///
/// Flags are those of llvm-profdata, with one dash or two.
#[derive(Parser)]
#[command(name = "bytespec-profdata", version, args_override_self = true)]
enum Command {
    /// Add profiles together
    Merge(Box<merge::Args>),
    /// Describe a profile
    Show(show::Args),
    /// Rewrite a raw profile in another version or byte order
    Convert(convert::Args),
}

#[global_allocator]
static ALLOCATOR: bytespec_output::Allocator = bytespec_output::Allocator;

fn main() -> ExitCode {
    let matches = spelling::parse(Command::command(), std::env::args_os());
    let result = match Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()) {
        Command::Merge(args) => merge::run(*args),
        Command::Show(args) => show::run(args),
        Command::Convert(args) => convert::run(args),
    };
    match result {
        Err(error) if !is_closed_pipe(error.as_ref()) => {
            report::error(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
