use std::path::PathBuf;

use crate::failure::{Failure, Result};
use crate::select;

/// Report the mistakes in specs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec check archive.bspec
  bytespec check specs/*.bspec")]
pub(crate) struct Args {
    /// Spec files
    #[arg(value_name = "SPEC", required = true)]
    specs: Vec<PathBuf>,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        let mut result = Ok(());
        for spec in &self.specs {
            if let Err(failure) = select::compile(spec) {
                failure.report();
                result = Err(Failure::Reported);
            }
        }
        result
    }
}
