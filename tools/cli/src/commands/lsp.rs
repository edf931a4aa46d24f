use crate::bundled::BundledFiles;
use crate::failure::{Failure, Result};

/// Serve an editor, by the Language Server Protocol on standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec lsp")]
pub(crate) struct Args {
    /// Changes nothing; some editors pass it to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        bytespec_editor::serve(&BundledFiles).map_err(Failure::new)
    }
}
