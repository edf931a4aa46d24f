//! The subcommands, each in a module with its arguments.

mod check;
mod compat;
mod completions;
mod diff;
mod dump;
mod encode;
mod explain;
mod explore;
mod fmt;
mod generate;
mod import;
mod layout;
mod lsp;
mod specs;

use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Check(check::Args),
    Dump(dump::Args),
    Explain(explain::Args),
    Explore(explore::Args),
    Encode(encode::Args),
    Diff(diff::Args),
    Gen(generate::Args),
    Import(import::Args),
    Specs(specs::Args),
    Layout(layout::Args),
    Fmt(fmt::Args),
    Lsp(lsp::Args),
    Compat(compat::Args),
    Completions(completions::Args),
}

impl Command {
    /// `whole` describes the command with all of its subcommands.
    pub(crate) fn run(&self, whole: fn() -> clap::Command) -> Result {
        match self {
            Self::Check(args) => args.run(),
            Self::Dump(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Explore(args) => args.run(),
            Self::Encode(args) => args.run(),
            Self::Diff(args) => args.run(),
            Self::Gen(args) => args.run(),
            Self::Import(args) => args.run(),
            Self::Specs(args) => args.run(),
            Self::Layout(args) => args.run(),
            Self::Fmt(args) => args.run(),
            Self::Lsp(args) => args.run(),
            Self::Compat(args) => args.run(),
            Self::Completions(args) => args.run(whole()),
        }
    }
}
