use std::io::Write;
use std::path::PathBuf;

use bytespec_formats::BUNDLED;
use bytespec_front::diagnostic::Diagnostic;
use bytespec_front::ir::Spec;
use bytespec_output::Output;

use crate::failure::{Failure, Result};
use crate::select;

/// Report the mistakes in specs, and warn of fields that they can lose
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec check archive.bspec
  bytespec check specs/*.bspec
  bytespec check --explain E0405")]
pub(crate) struct Args {
    /// Spec files
    #[arg(value_name = "SPEC", required_unless_present = "explain")]
    specs: Vec<PathBuf>,

    /// Say what a code means, with a wrong and a right spec
    #[arg(long, value_name = "CODE", value_parser = explanation, conflicts_with = "specs")]
    explain: Option<String>,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        if let Some(text) = &self.explain {
            let mut out = Output::create("-")?;
            out.write_all(text.as_bytes())?;
            return Ok(out.commit()?);
        }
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

/// The section of the page of error codes for `E0405`, `e405` or `405`, as plain text.
fn explanation(code: &str) -> std::result::Result<String, &'static str> {
    let number: Option<u16> = code.trim_start_matches(['E', 'e', 'W', 'w']).parse().ok();
    let mut sections = include_str!("../../errors.md").split("\n## ").skip(1);
    let section = sections.find(|section| section[1..5].parse().ok() == number);
    let (mut text, mut indent) = (String::new(), "");
    for line in section.ok_or("there is no such code")?.lines() {
        match line {
            "```bspec,wrong" => (text, indent) = (text + "Wrong:\n\n", "    "),
            "```bspec" => (text, indent) = (text + "Right:\n\n", "    "),
            "```" => indent = "",
            _ => text.extend([indent, line, "\n"]),
        }
    }
    Ok(text)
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
