use std::io::Write;
use std::path::{Path, PathBuf};

use bytespec_front::source::SourceFile;
use bytespec_output::Output;

use crate::failure::{self, Failure, Result};
use crate::input;

/// Lay out specs in the standard way
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec fmt archive.bspec
  bytespec fmt specs/*.bspec --check")]
pub(crate) struct Args {
    /// Spec files, which are changed in place; `-` goes to standard output
    #[arg(value_name = "SPEC", required = true)]
    specs: Vec<PathBuf>,
    /// Change nothing, and fail if anything would change
    #[arg(long)]
    check: bool,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        let mut result = Ok(());
        for spec in &self.specs {
            match self.format(spec) {
                Ok(()) | Err(Failure::ClosedPipe) => {}
                Err(failure) => {
                    failure.report();
                    result = Err(Failure::Reported);
                }
            }
        }
        result
    }

    fn format(&self, path: &Path) -> Result {
        let file = SourceFile::new(&failure::input_name(path), None, &input::read_text(path)?);
        let formatted = bytespec_editor::format(&file)?;
        let same_lines = file
            .text
            .lines()
            .zip(formatted.lines())
            .take_while(|(old, new)| old == new)
            .count();
        match (self.check, formatted == file.text) {
            (true, true) => Ok(()),
            (true, false) => {
                let cause = format_args!("is not formatted, from line {}", same_lines + 1);
                Err(Failure::in_file(path, cause).help("run `bytespec fmt` on it"))
            }
            (false, true) if !failure::is_standard_stream(path) => Ok(()),
            (false, _) => Output::in_place(path)
                .and_then(|mut output| {
                    output.write_all(formatted.as_bytes())?;
                    output.commit()
                })
                .map_err(|error| Failure::writing(path, error)),
        }
    }
}
