use std::path::PathBuf;

use bytespec_compat::{Change, Impact, Report, Verdict, Witness};
use bytespec_executor::{ByteOrder, Spec};
use bytespec_output::printable;

use crate::failure::{Failure, Result, is_standard_stream};
use crate::select;
use crate::style::{self, Palette};

/// A longer witness is only written to a file.
const MAX_SHOWN_BYTES: usize = 256;

/// Tell whether a new spec reads every file that an old one writes, with the same values
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec compat released/archive.bspec archive.bspec
  bytespec compat profraw spec/profraw.bspec --witness broken.profraw

The exit status is 0 only if that is proved.")]
pub(crate) struct Args {
    /// The spec that files were written with: a file, or the name of a bundled spec
    old: PathBuf,
    /// The spec that is to read them
    new: PathBuf,
    /// The old struct that files are values of [default: the first, and each that no other holds]
    #[arg(long = "type", value_name = "T")]
    type_name: Option<String>,
    /// Also fail on changes that break only Rust callers or JSON
    #[arg(long)]
    strict: bool,
    /// Write a file that the two specs read differently, if one is found
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        if is_standard_stream(&self.old) && is_standard_stream(&self.new) {
            return Err(Failure::Usage(
                "only one spec can come from standard input".into(),
            ));
        }
        if self.witness.as_deref().is_some_and(is_standard_stream) {
            return Err(Failure::Usage(
                "`--witness` needs a file, since the report goes to standard output".into(),
            ));
        }
        let (old, new) = (
            Spec::new(select::compile(&self.old)?),
            Spec::new(select::compile(&self.new)?),
        );
        if let Some(path) = &self.witness {
            bytespec_output::check_output(path)?;
        }
        let report = self.compare(&old, &new)?;
        let breaks_callers = report
            .changes
            .iter()
            .any(|change| change.impact == Impact::Callers);
        let passes = report.verdict() == Verdict::Compatible && !(self.strict && breaks_callers);
        let printed =
            bytespec_output::write("-", self.render(&report, passes)).map_err(Failure::from);
        if let Some((path, witness)) = self.witness.as_deref().zip(report.witness.as_ref()) {
            bytespec_output::write(path, &witness.bytes)
                .map_err(|error| Failure::writing(path, error))?;
        }
        match printed {
            // The verdict stands even if nobody reads it.
            Ok(()) | Err(Failure::ClosedPipe) if !passes => Err(Failure::Reported),
            printed => printed,
        }
    }

    fn compare(&self, old: &Spec, new: &Spec) -> Result<Report> {
        let outcome = bytespec_compat::compare(old, new, self.type_name.as_deref());
        outcome.map_err(|error| match self.type_name {
            Some(_) => Failure::Usage(error.to_string()),
            None => Failure::new(error),
        })
    }

    fn render(&self, report: &Report, passes: bool) -> String {
        let (palette, mut text) = (Palette::for_stdout(), String::new());
        for (impact, style, title) in [
            (Impact::Break, style::ERROR, "Breaks old files:"),
            (Impact::Undecided, style::ERROR, "Not proved harmless:"),
            (
                Impact::Callers,
                style::HELP,
                "Breaks only Rust callers or JSON:",
            ),
            (Impact::None, style::HELP, "Harmless:"),
        ] {
            let changes = report
                .changes
                .iter()
                .filter(|change| change.impact == impact);
            let lines: String = changes.map(change_lines).collect();
            if !lines.is_empty() {
                text += &format!("{}\n{lines}\n", palette.paint(style, title));
            }
        }
        if let Some(witness) = &report.witness {
            text += &format!(
                "{} {}\n",
                palette.paint(style::ERROR, "Witness:"),
                witness_lines(witness)
            );
        }
        let types = report.types.join(", ");
        let (label, meaning) = match report.verdict() {
            Verdict::Compatible if passes => (
                "compatible",
                format!("every old file of {types} reads the same"),
            ),
            Verdict::Compatible => (
                "failed",
                "old files read the same, but `--strict` allows no change for callers".into(),
            ),
            Verdict::Incompatible if report.witness.is_some() => (
                "incompatible",
                "some old files fail or read differently".into(),
            ),
            Verdict::Incompatible => (
                "incompatible",
                "the changes above affect old files; no witness was found".into(),
            ),
            Verdict::Undecided => (
                "cannot decide",
                "there is no proof of compatibility, and no witness was found".into(),
            ),
        };
        let style = if passes { style::HELP } else { style::ERROR };
        text + &format!("{}: {meaning}\n", palette.paint(style, label))
    }
}

fn change_lines(change: &Change) -> String {
    let mut what = format!("{}: {}", change.path, change.message);
    if !change.case.is_empty() {
        what += &format!(" (when {})", change.case);
    }
    let places = [("old", &change.old), ("new", &change.new)].into_iter();
    let places = places.filter_map(|(side, place)| Some(format!("{side} {}", place.as_ref()?)));
    format!(
        "  {}\n    {}\n",
        printable(&what),
        printable(&places.collect::<Vec<_>>().join(", "))
    )
}

fn witness_lines(witness: &Witness) -> String {
    let mut flags = format!("--type {}", witness.type_name);
    flags += match witness.endian {
        Some(ByteOrder::Big) => " --endian big",
        Some(ByteOrder::Little) => " --endian little",
        None => "",
    };
    flags.extend(
        witness
            .params
            .iter()
            .map(|(name, value)| format!(" -P {name}={value}")),
    );
    let mut text = format!("{} bytes, for `{flags}`\n", witness.bytes.len());
    if witness.bytes.len() <= MAX_SHOWN_BYTES {
        text.extend(
            witness
                .bytes
                .chunks(32)
                .map(|line| format!("  {}\n", hex::encode(line))),
        );
    } else {
        text += "  (write it with `--witness FILE`)\n";
    }
    text + &format!("  {}\n", printable(&witness.difference))
}
