//! A file with the format to read it in, as `dump`, `explain` and `diff` need it.

use std::path::{Path, PathBuf};

use bytespec_executor::{Error, ErrorKind, Format, Options, Spec};
use bytespec_front::ir;

use crate::bundled::Bundled;
use crate::detect::{Fit, Signature};
use crate::failure::{Failure, Result, is_standard_stream};
use crate::input::Input;
use crate::limits::LimitArgs;
use crate::select::{self, TypeArgs};

/// `--spec`, the flags that choose a type in it, and the limits.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Format")]
pub(crate) struct FormatArgs {
    /// A spec file, or a bundled spec [default: the bundled spec that fits the input]
    #[arg(long, value_name = "FILE|NAME")]
    pub(crate) spec: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) ty: TypeArgs,
    #[command(flatten)]
    pub(crate) limits: LimitArgs,
}

/// The flag of the commands that read a file which may be broken.
#[derive(clap::Args, Clone, Copy, Default)]
pub(crate) struct Leniency {
    /// Go on after a wrong checksum or a failed check, and show a sized part that does not read as bytes
    #[arg(long)]
    lenient: bool,
}

impl FormatArgs {
    /// Refuses a command line that reads standard input twice.
    pub(crate) fn check_inputs(&self, files: &[&Path]) -> Result {
        let inputs = files.iter().copied().chain(self.spec.as_deref());
        if inputs.filter(|path| is_standard_stream(path)).count() > 1 {
            return Err(Failure::Usage("only one input can be `-`".into()));
        }
        Ok(())
    }

    pub(crate) fn open<'a>(&self, file: &'a Path, leniency: Leniency) -> Result<Subject<'a>> {
        self.check_inputs(&[file])?;
        if let Some(spec) = &self.spec {
            // Mistakes on the command line come before the wait for any input.
            let format = self.format(select::compile(spec)?, leniency)?;
            return Ok(Subject {
                input: Input::open(file)?,
                format,
                bundled: select::as_bundled(spec),
            });
        }
        let input = Input::open(file)?;
        let (bundled, spec) = detect(&input)?;
        Ok(Subject {
            input,
            format: self.format(spec, leniency)?,
            bundled: Some(bundled),
        })
    }

    pub(crate) fn format(&self, spec: ir::Spec, Leniency { lenient }: Leniency) -> Result<Format> {
        let options = Options::new().limits(self.limits.limits()).lenient(lenient);
        Ok(Spec::new(spec).format(&self.ty.apply(options))?)
    }
}

pub(crate) struct Subject<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) format: Format,
    /// The spec, if it is a bundled one.
    pub(crate) bundled: Option<Bundled>,
}

/// The failure for an input that does not fit its format.
pub(crate) fn damage(input: &Input<'_>, error: &Error) -> Failure {
    if let Err(changed) = input.check_unchanged() {
        return changed;
    }
    let failure = Failure::in_file(input.path, error);
    match error.kind() {
        ErrorKind::Limit => failure.help("--max-work, --max-memory and --max-depth set the limits"),
        _ => failure,
    }
}

/// The bundled spec that fits an input.
pub(crate) fn detect(input: &Input<'_>) -> Result<(Bundled, ir::Spec)> {
    let mut fitting = Vec::new();
    // The file's name decides nothing, but a good first guess saves compiling the other specs.
    if let Some(bundled) = Bundled::marking(input.bytes()) {
        return Ok((bundled, bundled.compile()?));
    }
    let mut candidates: Vec<Bundled> = Bundled::all()
        .filter(|spec| spec.marks.is_empty())
        .collect();
    candidates.sort_by_key(|bundled| input.path.extension() != Some(bundled.name.as_ref()));
    for bundled in candidates {
        let spec = bundled.compile()?;
        match Signature::of(&spec).fit(input.bytes()) {
            Some(Fit::Start) => return Ok((bundled, spec)),
            Some(fit) => fitting.push((fit, bundled, spec)),
            None => {}
        }
    }
    let best = fitting.iter().map(|&(fit, ..)| fit).max();
    fitting.retain(|&(fit, ..)| Some(fit) == best);
    let alike: Vec<&str> = fitting.iter().map(|(_, bundled, _)| bundled.name).collect();
    match fitting.pop() {
        Some((fit, bundled, spec)) if fit > Fit::Faint && fitting.is_empty() => Ok((bundled, spec)),
        _ => Err(unknown_format(input, &alike)),
    }
}

fn unknown_format(input: &Input<'_>, alike: &[&str]) -> Failure {
    let start = &input.bytes()[..input.bytes().len().min(8)];
    let cause = if start.is_empty() {
        "it is empty, so no magic tells its format".to_owned()
    } else {
        let start = crate::show::Hex(start);
        format!("no bundled spec's magic matches its first bytes, {start}")
    };
    let resemblance = match alike {
        [] => String::new(),
        names => format!("it resembles {}; ", names.join(" and ")),
    };
    Failure::in_file(input.path, cause).help(resemblance + &Bundled::advice())
}
