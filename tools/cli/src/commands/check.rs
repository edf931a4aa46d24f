use std::path::PathBuf;

use bytespec_formats::BUNDLED;
use bytespec_front::diagnostic::Diagnostic;
use bytespec_front::ir::Spec;

use crate::failure::{Failure, Result};
use crate::select;

/// Report the mistakes in specs, and warn of fields that they can lose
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
            match select::compile(spec) {
                Ok(spec) => warn(&spec),
                Err(failure) => {
                    failure.report();
                    result = Err(Failure::Reported);
                }
            }
        }
        result
    }
}

/// Prints a spec's warnings, apart from those on a bundled file, which is not the user's to change.
fn warn(spec: &Spec) {
    let Some(mut report) = bytespec_front::warnings(spec) else {
        return;
    };
    let is_bundled = |text: &str| {
        BUNDLED
            .iter()
            .flat_map(|spec| spec.files)
            .any(|file| file.1 == text)
    };
    let is_own = |warning: &Diagnostic| {
        warning
            .labels
            .iter()
            .any(|label| !is_bundled(&spec.sources[label.span.file].text))
    };
    report.diagnostics.retain(is_own);
    if !report.diagnostics.is_empty() {
        // They are printed as mistakes are, but the status is left alone.
        Failure::Spec(report).report();
    }
}
