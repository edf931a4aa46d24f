mod html;
mod outline;
mod terminal;
mod tiling;

use std::path::PathBuf;

use bytespec_output::Output;

use crate::failure::{Failure, Result, warn};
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
        if let Some(page) = &self.html {
            bytespec_output::check_output(page)?;
        }
        let outline = self.outline(&subject)?;
        if let Some(path) = &self.html {
            // Made whole first, so that an input that shrinks leaves nothing behind.
            let page = html::page(&subject, &outline).map_err(Failure::new)?;
            subject.input.check_unchanged()?;
            bytespec_output::write(path, page).map_err(|error| Failure::writing(path, error))?;
        } else {
            let mut out = Output::create("-")?;
            terminal::print(&mut out, Palette::for_stdout(), &outline, self.full)?;
            out.commit()?;
        }
        outline.flaws.iter().for_each(|flaw| warn(&self.file, flaw));
        match &outline.error {
            Some(error) => Err(damage(&subject.input, error)),
            None => subject.input.check_unchanged(),
        }
    }

    fn outline<'a>(&self, subject: &'a Subject<'_>) -> Result<Outline<'a>> {
        let bytes = subject.input.bytes();
        if self.html.is_some() && bytes.len() > MAX_PAGE_INPUT_MIB << 20 {
            let cause = format_args!("a page holds a file of {MAX_PAGE_INPUT_MIB} MiB at most");
            let help = "`explain` without --html, and `dump --path`, take any size";
            return Err(Failure::in_file(&self.file, cause).help(help));
        }
        let default = if self.full || self.html.is_some() {
            usize::MAX
        } else {
            TERMINAL_FOLD
        };
        Outline::new(&subject.format, bytes, self.fold.unwrap_or(default)).ok_or_else(|| {
            let cause = format_args!("it has more than {MAX_PARTS} parts to show");
            Failure::in_file(&self.file, cause).help("a lower --fold shows fewer of each array")
        })
    }
}
