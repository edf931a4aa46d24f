mod outline;
mod terminal;
mod tiling;

use std::path::{Path, PathBuf};

use bytespec_output::Output;

use crate::failure::{Failure, Result, warn};
use crate::page::{self, Scope, Summary, Verdict};
use crate::style::Palette;
use crate::subject::{FormatArgs, Leniency, Subject, damage};
use outline::{MAX_PARTS, Outline};

/// The elements of an array that a terminal shows by default.
const TERMINAL_FOLD: usize = 16;

/// A page holds all of its file, and browsers have limits too.
const MAX_PAGE_INPUT_MIB: usize = 64;

/// Print a hex dump that says what each byte is, or write a page to explore it in
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec explain broken.png
  bytespec explain save.bin --spec save.bspec --full | less
  bytespec explain default.profraw --html profile.html")]
pub(crate) struct Args {
    /// The file to read
    file: PathBuf,
    /// Write one self-contained HTML page
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Fold each array after N elements [default: 16, and never in a page]
    #[arg(long, value_name = "N")]
    fold: Option<usize>,
    /// Show every element and every byte
    #[arg(long, conflicts_with = "fold")]
    full: bool,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    format: FormatArgs,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        self.format.limits.with_stack(|| self.explain())
    }

    fn explain(&self) -> Result {
        let subject = self.format.open(&self.file, self.leniency)?;
        let verdict = match &self.html {
            Some(path) => self.write_page(&subject, path)?,
            None => self.print(&subject)?,
        };
        verdict.flaws.iter().for_each(|flaw| warn(&self.file, flaw));
        match &verdict.error {
            Some(error) => Err(damage(&subject.input, error)),
            None => subject.input.check_unchanged(),
        }
    }

    fn print(&self, subject: &Subject<'_>) -> Result<Verdict> {
        let default = if self.full { usize::MAX } else { TERMINAL_FOLD };
        let outline = Outline::new(
            &subject.format,
            subject.input.bytes(),
            self.fold.unwrap_or(default),
        )
        .ok_or_else(|| self.too_many_parts())?;
        let mut out = Output::create("-")?;
        terminal::print(&mut out, Palette::for_stdout(), &outline, self.full)?;
        out.commit()?;
        Ok(Verdict {
            error: outline.error,
            flaws: outline.flaws,
        })
    }

    fn write_page(&self, subject: &Subject<'_>, path: &Path) -> Result<Verdict> {
        bytespec_output::check_output(path)?;
        let bytes = subject.input.bytes();
        if bytes.len() > MAX_PAGE_INPUT_MIB << 20 {
            let cause = format_args!("a page holds a file of {MAX_PAGE_INPUT_MIB} MiB at most");
            let help = "`explore`, `explain` without --html, and `dump --path` take any size";
            return Err(Failure::in_file(&self.file, cause).help(help));
        }
        let verdict = Verdict::of(&subject.format, bytes);
        let summary = Summary::new(&self.file, bytes, Some(&subject.format), Some(&verdict));
        let scope = Scope::All {
            fold: self.fold.unwrap_or(usize::MAX),
            unfolded: verdict.error.as_ref().map_or("", |error| error.path()),
            max_parts: MAX_PARTS,
        };
        let unwritable = |error| Failure::writing(path, error);
        let mut out = Output::create(path).map_err(unwritable)?;
        if !page::write_whole(&mut out, &summary, &subject.format, bytes, scope)
            .map_err(unwritable)?
        {
            return Err(self.too_many_parts());
        }
        subject.input.check_unchanged()?;
        out.commit().map_err(unwritable)?;
        Ok(verdict)
    }

    fn too_many_parts(&self) -> Failure {
        let cause = format_args!("it has more than {MAX_PARTS} parts to show");
        Failure::in_file(&self.file, cause)
            .help("a lower --fold shows fewer of each array, and `explore` takes any number")
    }
}
