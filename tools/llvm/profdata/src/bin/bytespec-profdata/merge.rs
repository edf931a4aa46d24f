//! `merge`

use std::collections::HashSet;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::thread;

use anyhow::{Result, bail};
use bytespec::Encode;
use bytespec_profdata::{IndexVersion, Input, MergeOptions, Merger, Profile};
use indicatif::{ProgressBar, ProgressStyle};
use regex_lite::Regex;

use crate::files::{self, BinaryArgs};
use crate::inputs::InputArgs;
use crate::report;

/// Each thread holds one input, and more than this many only wait for the one that is adding.
const MAX_DEFAULT_THREADS: NonZeroUsize = NonZeroUsize::new(4).unwrap();

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    /// Where to write; it may be one of the inputs
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Write the text form
    #[arg(long, overrides_with = "binary")]
    text: bool,
    /// Write the indexed form, which is the default
    #[arg(long, alias = "extbinary")]
    binary: bool,
    /// The indexed version to write, 6 to 13, or `auto` for one that the inputs' compiler can use
    #[arg(
        long,
        value_name = "N",
        env = "BYTESPEC_PROFDATA_INDEX_VERSION",
        default_value = "auto"
    )]
    index_version: VersionChoice,
    /// The same as --index-version=11
    #[arg(long, hide = true)]
    write_prev_version: bool,
    /// Leave out the functions that never ran
    #[arg(long)]
    sparse: bool,
    /// Keep only the functions whose name matches
    #[arg(long, value_name = "REGEX")]
    function: Option<Regex>,
    /// Leave out the functions whose name matches
    #[arg(long, value_name = "REGEX")]
    no_function: Option<Regex>,
    /// Keep the names of C++ virtual tables
    #[arg(long)]
    keep_vtable_symbols: bool,
    /// When bad inputs make the merge fail
    #[arg(long, value_name = "MODE", default_value = "any")]
    failure_mode: FailureMode,
    /// How many threads to use; the output is the same for any number [default: by the cores]
    #[arg(short = 'j', long, value_name = "N")]
    num_threads: Option<usize>,
    #[command(flatten)]
    binaries: BinaryArgs,
    /// The version of the heap profile to write, 2 to 4 [default: 3, or 4 if the data needs it]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=4))]
    memprof_version: Option<u32>,
    /// Keep all statistics of raw heap profiles, not only those that the compiler uses
    #[arg(long)]
    memprof_full_schema: bool,
    /// How many temporal traces to keep
    #[arg(long, value_name = "N", default_value_t = MergeOptions::default().max_traces)]
    temporal_profile_trace_reservoir_size: usize,
    /// How many functions of a temporal trace to keep
    #[arg(long, value_name = "N", default_value_t = MergeOptions::default().max_trace_length)]
    temporal_profile_max_trace_length: usize,
    /// Print each input with its weight, and merge nothing
    #[arg(long)]
    dump_input_file_list: bool,
    /// The inputs are instrumentation profiles, which is the only choice
    #[arg(long, hide = true)]
    instr: bool,
}

#[derive(Clone, Copy)]
struct VersionChoice(Option<IndexVersion>);

impl FromStr for VersionChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // An environment variable that is empty counts as not set.
        if matches!(text, "" | "auto") {
            return Ok(Self(None));
        }
        let version = text.parse().ok().and_then(IndexVersion::new);
        version
            .map(|version| Self(Some(version)))
            .ok_or("expected 6 to 13, or `auto`")
    }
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

pub(crate) fn run(args: Args) -> Result<()> {
    let inputs = args.inputs.list()?;
    if args.dump_input_file_list {
        return files::write_text("-".as_ref(), |out| {
            let mut line =
                |input: &Input| writeln!(out, "{},{}", input.weight, input.path.display());
            inputs.iter().try_for_each(&mut line)
        });
    }

    let (profile, bad) = merge(&args, &inputs)?;
    let total = inputs.len();
    match args.failure_mode {
        FailureMode::Any | FailureMode::All if bad == total => bail!("no profile can be merged"),
        FailureMode::Any if bad > 0 => bail!(
            "{bad} of {total} inputs cannot be merged, so nothing was written; \
             --failure-mode=all skips them"
        ),
        _ => write(&args, profile)?,
    }
    if bad > 0 {
        report("warning", format_args!("skipped {bad} of {total} inputs"));
    }
    Ok(())
}

/// Returns the sum of the good inputs, and the number of bad ones.
fn merge(args: &Args, inputs: &[Input]) -> Result<(Profile, usize)> {
    keep_freed_memory();
    let mut options = MergeOptions::default();
    options.binaries = args.binaries.load()?;
    options.profiled_binaries = args.binaries.load_profiled()?;
    options.keep_vtable_names = args.keep_vtable_symbols;
    options.max_traces = args.temporal_profile_trace_reservoir_size;
    options.max_trace_length = args.temporal_profile_max_trace_length;
    let threads = args
        .num_threads
        .and_then(NonZeroUsize::new)
        .unwrap_or_else(|| {
            thread::available_parallelism()
                .map_or(NonZeroUsize::MIN, |n| n.min(MAX_DEFAULT_THREADS))
        });

    // It only draws on a terminal.
    let progress = ProgressBar::new(inputs.len() as u64).with_style(ProgressStyle::with_template(
        "merging {wide_bar} {pos}/{len} ({eta})",
    )?);
    let mut bad = 0;
    let mut merger = Merger::new(options);
    merger.add_files(inputs, threads, |input, outcome| {
        let warn = |message: &dyn std::fmt::Display| {
            progress.suspend(|| {
                report(
                    "warning",
                    format_args!("{}: {message}", input.path.display()),
                )
            });
        };
        match outcome {
            Ok(warnings) => warnings.iter().for_each(|warning| warn(warning)),
            Err(error) => {
                warn(&error);
                bad += 1;
            }
        }
        progress.inc(1);
    });
    progress.finish_and_clear();
    Ok((merger.finish(), bad))
}

/// glibc gives large blocks back to the kernel, and each step of a merge would fault them in again.
/// Once it has freed a block of some size, up to 32 MiB, it keeps smaller ones. This one is never touched.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
}

fn write(args: &Args, mut profile: Profile) -> Result<()> {
    // Before any function is dropped, since each hash is evidence of the compiler.
    let default_version = IndexVersion::for_profile(&profile);
    filter(args, &mut profile);
    if args.sparse {
        profile.drop_unused_functions();
    }
    if args.text {
        report_what_text_leaves_out(&profile);
        return files::write_text(&args.output, |out| profile.write_text(out));
    }

    if let Some(heap) = &mut profile.heap {
        if args.memprof_full_schema {
            heap.keep_all_statistics();
        }
        if let Some(version) = args.memprof_version {
            heap.set_version(version)?;
        }
    }
    let previous = IndexVersion::new(11).filter(|_| args.write_prev_version);
    let version = previous.or(args.index_version.0).unwrap_or(default_version);
    if default_version.has_binary_ids()
        && !version.has_binary_ids()
        && !profile.binary_ids.is_empty()
    {
        report(
            "warning",
            format_args!("indexed version {version} leaves out the binary IDs"),
        );
    }
    // The program is about to end, and freeing each function would take a tenth of a small merge.
    let file = ManuallyDrop::new(profile.into_indexed_value(version)?);
    files::write_binary(&args.output, &file.to_bytes()?)
}

fn report_what_text_leaves_out(profile: &Profile) {
    if profile.heap.is_some() {
        report("warning", "the text form leaves out the heap profile");
    }
    let traced = profile
        .traces
        .sample
        .iter()
        .flat_map(|trace| &trace.functions);
    let mut nameless: HashSet<u64> = traced.copied().collect();
    for function in &profile.functions {
        nameless.remove(&function.name.md5());
    }
    if !nameless.is_empty() {
        report(
            "warning",
            format_args!(
                "the text form leaves out {} of the traced functions, since they have no record",
                nameless.len()
            ),
        );
    }
}

fn filter(args: &Args, profile: &mut Profile) {
    let wanted = args
        .function
        .as_ref()
        .filter(|regex| !regex.as_str().is_empty());
    let unwanted = args
        .no_function
        .as_ref()
        .filter(|regex| !regex.as_str().is_empty());
    if wanted.is_none() && unwanted.is_none() {
        return;
    }
    let count_names = |profile: &Profile| {
        let names = profile.functions.iter().map(|function| function.name.md5());
        names.collect::<HashSet<u64>>().len()
    };
    let before = count_names(profile);
    profile.functions.retain(|function| {
        let name = String::from_utf8_lossy(function.name.as_bytes());
        wanted.is_none_or(|regex| regex.is_match(&name))
            && !unwanted.is_some_and(|regex| regex.is_match(&name))
    });
    let dropped = before - count_names(profile);
    report(
        "note",
        format_args!("{dropped} of {before} functions in the original profile are filtered."),
    );
}
