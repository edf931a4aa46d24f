//! The subcommands, each in a module with its arguments.

mod check;
mod completions;

use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Check(check::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(&self) -> Result {
        match self {
            Self::Check(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}
