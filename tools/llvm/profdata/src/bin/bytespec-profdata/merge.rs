//! `merge`

use std::path::PathBuf;

use anyhow::{Result, bail};
use bytespec_profdata::Input;
use bytespec_sampleprof::Format;

use crate::files;
use crate::filter::FilterArgs;
use crate::inputs::{Faults, InputArgs};
use crate::instr::InstrArgs;
use crate::report::warn;
use crate::sample;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    /// Where to write; it may be one of the inputs
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The inputs are sample profiles
    #[arg(long, overrides_with = "instr")]
    sample: bool,
    /// The inputs are instrumentation profiles, which is the default
    #[arg(long)]
    instr: bool,
    /// Write the text form
    #[arg(long, overrides_with_all = ["binary", "extbinary"])]
    text: bool,
    /// Write the indexed form, or the older binary form of sample profiles
    #[arg(long, overrides_with = "extbinary")]
    binary: bool,
    /// Write the indexed form, or the extensible binary form of sample profiles; this is the default
    #[arg(long)]
    extbinary: bool,
    #[command(flatten)]
    filter: FilterArgs,
    /// When bad inputs make the merge fail
    #[arg(long, value_name = "MODE", default_value = "any")]
    failure_mode: FailureMode,
    /// Print each input with its weight, and merge nothing
    #[arg(long)]
    dump_input_file_list: bool,
    #[command(flatten)]
    instrumented: InstrArgs,
    #[command(flatten)]
    sampled: sample::MergeArgs,
    #[command(flatten)]
    reading: sample::ReadArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailureMode {
    /// If any input is bad
    Any,
    /// If all inputs are bad
    All,
    /// Never
    Warn,
}

impl FailureMode {
    fn check(self, faults: Faults, total: usize) -> Result<()> {
        let bad = faults.skipped + faults.suspect;
        let remedy = if faults.suspect == 0 {
            "skips them"
        } else {
            "goes on all the same"
        };
        match self {
            Self::Any | Self::All if bad == total => bail!("no profile can be merged"),
            Self::Any if bad > 0 => bail!(
                "{bad} of {total} inputs cannot be merged, so nothing was written; \
                 --failure-mode=all {remedy}"
            ),
            _ => Ok(()),
        }
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let inputs = args.inputs.list()?;
    if args.dump_input_file_list {
        return files::write_text("-".as_ref(), |out| {
            let mut line =
                |input: &Input| writeln!(out, "{},{}", input.weight, input.path.display());
            inputs.iter().try_for_each(&mut line)
        });
    }
    let faults = match args.sample {
        true => merge_sampled(&args, &inputs)?,
        false => merge_instrumented(&args, &inputs)?,
    };
    if faults.skipped > 0 {
        warn(format_args!(
            "skipped {} of {} inputs",
            faults.skipped,
            inputs.len()
        ));
    }
    Ok(())
}

fn merge_instrumented(args: &Args, inputs: &[Input]) -> Result<Faults> {
    let instr = &args.instrumented;
    let (mut profile, faults) = instr.add_up(inputs)?;
    args.failure_mode.check(faults, inputs.len())?;
    instr.supplement(&mut profile, &args.reading)?;
    match args.text {
        true => instr.write_text(profile, &args.filter, &args.output)?,
        false => instr.write_indexed(profile, &args.filter, &args.output)?,
    }
    Ok(faults)
}

fn merge_sampled(args: &Args, inputs: &[Input]) -> Result<Faults> {
    let (profile, skipped) = sample::add_up(inputs, &args.reading);
    let faults = Faults {
        skipped,
        suspect: 0,
    };
    args.failure_mode.check(faults, inputs.len())?;
    let format = match (args.text, args.binary) {
        (true, _) => Format::Text,
        (_, true) => Format::Binary,
        _ => Format::Extensible,
    };
    args.sampled
        .write(profile, &args.filter, format, &args.output)?;
    Ok(faults)
}
