mod tree;

use std::io;
use std::path::PathBuf;

use bytespec_executor::json::Dump;
use bytespec_executor::{Error, Outcome, Path};
use bytespec_output::Output;

use crate::failure::{Failure, Result, warn};
use crate::style::Palette;
use crate::subject::{FormatArgs, Leniency, Subject, damage};
use tree::Tree;

/// Print a file's fields as a tree, or as JSON
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec dump default.profraw
  bytespec dump logo.png --path 'chunks[0]'
  bytespec dump --json save.bin --spec save.bspec --endian big -P version=2")]
pub(crate) struct Args {
    /// The file to read
    file: PathBuf,
    /// Print JSON, which `encode` turns back into the file
    #[arg(long)]
    json: bool,
    /// Print one part, such as entries[3].body
    #[arg(long)]
    path: Option<Path>,
    /// Print long byte arrays whole, as JSON always does
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    format: FormatArgs,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        self.format.limits.with_stack(|| self.dump())
    }

    fn dump(&self) -> Result {
        let subject = self.format.open(&self.file, self.leniency)?;
        let path = self.path.clone().unwrap_or_default();
        let mut out = Output::create("-")?;
        let mut flaws = Vec::new();
        let outcome = if self.json {
            json(&subject, path, &mut out, &mut flaws)?
        } else {
            let mut tree = Tree::new(&mut out, Palette::for_stdout(), self.full);
            let outcome = subject
                .format
                .inspect_path(subject.input.bytes(), &path, &mut tree);
            flaws = tree.finish()?;
            outcome
        };
        out.commit()?;
        flaws.iter().for_each(|flaw| warn(&self.file, flaw));
        match outcome {
            Err(error) => Err(damage(&subject.input, &error)),
            Ok(Outcome::Missing(reason)) => Err(Failure::in_file(&self.file, reason)),
            Ok(Outcome::Done | Outcome::Stopped) => subject.input.check_unchanged(),
        }
    }
}

/// The outer error is the output's, and the inner one the file's.
fn json(
    subject: &Subject<'_>,
    path: Path,
    out: &mut Output,
    flaws: &mut Vec<Error>,
) -> io::Result<std::result::Result<Outcome, Error>> {
    let mut dump = Dump::new(&subject.format).path(path);
    if let Some(bundled) = subject.bundled {
        dump = dump.spec_name(bundled.name);
    }
    let outcome = dump.write_reporting(subject.input.bytes(), out, |flaw| flaws.push(flaw.clone()));
    match outcome.as_ref().err().and_then(Error::io_error) {
        Some(cause) => Err(io::Error::new(cause.kind(), cause.to_string())),
        None => Ok(outcome),
    }
}
