mod compare;
mod events;

use std::path::PathBuf;
use std::thread;

use bytespec_output::Output;

use crate::failure::{Failure, Result, input_name, note};
use crate::input::Input;
use crate::style::Palette;
use crate::subject::{FormatArgs, Leniency, Subject, damage};
use compare::Comparison;
use events::Events;

/// List the fields in which two files differ, and exit with 1 if any do
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec diff first.profraw second.profraw
  bytespec diff old.bin new.bin --spec save.bspec")]
pub(crate) struct Args {
    /// The old file
    a: PathBuf,
    /// The new file
    b: PathBuf,
    #[command(flatten)]
    leniency: Leniency,
    #[command(flatten)]
    format: FormatArgs,
}

impl Args {
    pub(super) fn run(&self) -> Result {
        self.format.check_inputs(&[&self.a, &self.b])?;
        match self.format.limits.with_stack(|| self.diff()) {
            // Only a difference is ever written.
            Err(Failure::ClosedPipe) => Err(Failure::Reported),
            result => result,
        }
    }

    fn diff(&self) -> Result {
        let old = self.format.open(&self.a, self.leniency)?;
        let new = self.open_like(&old)?;
        let (format, inputs) = (&old.format, [&old.input, &new]);
        let mut out = Output::create("-")?;
        let (differs, errors) = thread::scope(|scope| -> Result<_> {
            let read = |input| Events::start(scope, &self.format.limits, format, input);
            let sides = [read(inputs[0])?, read(inputs[1])?];
            Ok(Comparison::new(sides, &mut out, Palette::for_stdout()).run()?)
        })?;
        out.commit()?;

        let mut result = if differs {
            Err(Failure::Reported)
        } else {
            Ok(())
        };
        for (input, error) in inputs.into_iter().zip(errors) {
            if let Some(error) = error {
                damage(input, &error).report();
                result = Err(Failure::Reported);
            } else {
                input.check_unchanged()?;
            }
        }
        if result.is_ok() && old.input.bytes() != new.bytes() {
            let offset = compare::common_prefix(old.input.bytes(), new.bytes());
            note(format_args!(
                "no field differs, but padding, layout or encoding does, from offset {offset}"
            ));
        }
        result
    }

    fn open_like(&self, old: &Subject<'_>) -> Result<Input<'_>> {
        if self.format.spec.is_some() {
            return Input::open(&self.b);
        }
        let new = self.format.open(&self.b, self.leniency)?;
        match (old.bundled, new.bundled) {
            (Some(a), Some(b)) if a.name != b.name => Err(Failure::new(format_args!(
                "the formats differ: {} is {}, and {} is {}",
                input_name(&self.a),
                a.name,
                input_name(&self.b),
                b.name,
            ))),
            _ => Ok(new.input),
        }
    }
}
