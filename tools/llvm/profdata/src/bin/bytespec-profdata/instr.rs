//! Adding up instrumentation profiles, and writing the sum.

use std::collections::HashSet;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::thread;

use anyhow::{Context, Result};
use bytespec::Encode;
use bytespec_profdata::{
    IndexVersion, Input, MergeOptions, Merger, Profile, SupplementOptions, VersionDoubt,
    WarningKind,
};
use indicatif::{ProgressBar, ProgressStyle};

use crate::files::{self, BinaryArgs};
use crate::filter::{FilterArgs, report_filtered};
use crate::inputs::Faults;
use crate::report::{note, warn, warn_of_each};
use crate::sample::ReadArgs;

/// Each thread holds one input, and more than this many only wait for the one that is adding.
const MAX_DEFAULT_THREADS: NonZeroUsize = NonZeroUsize::new(4).unwrap();

#[derive(clap::Args)]
#[command(next_help_heading = "Instrumentation profiles")]
pub(crate) struct InstrArgs {
    /// The indexed version to write, 6 to 13, 14 for LLVM 23, or `auto` for one that the inputs' compiler can use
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
    /// Keep the names of C++ virtual tables
    #[arg(long)]
    keep_vtable_symbols: bool,
    /// How many threads to use; the output is the same for any number [default: by the cores]
    #[arg(short = 'j', long, value_name = "N")]
    num_threads: Option<usize>,
    #[command(flatten)]
    binaries: BinaryArgs,
    /// How many functions of each correlated program to warn of by name; 0 for all
    #[arg(long, value_name = "N", default_value_t = MergeOptions::default().max_correlation_warnings)]
    max_debug_info_correlation_warnings: usize,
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
    /// Raise the cold functions that this sample profile finds warm or hot
    #[arg(long, value_name = "FILE", conflicts_with = "sample")]
    supplement_instr_with_sample: Option<PathBuf>,
    /// Raise no function with fewer counters
    #[arg(long, value_name = "N", default_value_t = SupplementOptions::default().min_counters)]
    suppl_min_size_threshold: usize,
    /// Mark a function as warm or hot, and do not scale it, if a larger share of its counters is zero
    #[arg(long, value_name = "SHARE", default_value_t = SupplementOptions::default().max_zero_share)]
    zero_counter_threshold: f32,
    /// Raise no function with a larger count [default: by the profile's summary]
    #[arg(long, value_name = "N")]
    instr_prof_cold_threshold: Option<u64>,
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
            .ok_or("expected 6 to 13, 14 for LLVM 23, or `auto`")
    }
}

impl InstrArgs {
    /// Returns the sum of the inputs that can be merged.
    pub(crate) fn add_up(&self, inputs: &[Input]) -> Result<(Profile, Faults)> {
        keep_freed_memory();
        let mut options = MergeOptions::default();
        options.binaries = self.binaries.load()?;
        options.profiled_binaries = self.binaries.load_profiled()?;
        options.keep_vtable_names = self.keep_vtable_symbols;
        options.max_traces = self.temporal_profile_trace_reservoir_size;
        options.max_trace_length = self.temporal_profile_max_trace_length;
        options.max_correlation_warnings = match self.max_debug_info_correlation_warnings {
            0 => usize::MAX,
            limit => limit,
        };
        let threads = self
            .num_threads
            .and_then(NonZeroUsize::new)
            .unwrap_or_else(|| {
                thread::available_parallelism()
                    .map_or(NonZeroUsize::MIN, |n| n.min(MAX_DEFAULT_THREADS))
            });

        // It only draws on a terminal.
        let progress = ProgressBar::new(inputs.len() as u64).with_style(
            ProgressStyle::with_template("merging {wide_bar} {pos}/{len} ({eta})")?,
        );
        let mut faults = Faults::default();
        let mut merger = Merger::new(options);
        merger.add_files(inputs, threads, |input, outcome| {
            let report = |message: &dyn std::fmt::Display| {
                progress.suspend(|| warn(format_args!("{}: {message}", input.path.display())));
            };
            match outcome {
                Ok(warnings) => {
                    warnings.iter().for_each(|warning| report(warning));
                    let mut kinds = warnings.iter().map(|warning| warning.kind);
                    faults.suspect +=
                        usize::from(kinds.any(|kind| kind == WarningKind::HugeCounter));
                }
                Err(error) => {
                    report(&error);
                    faults.skipped += 1;
                }
            }
            progress.inc(1);
        });
        progress.finish_and_clear();
        Ok((merger.finish(), faults))
    }

    pub(crate) fn supplement(&self, profile: &mut Profile, reading: &ReadArgs) -> Result<()> {
        let Some(path) = &self.supplement_instr_with_sample else {
            return Ok(());
        };
        let samples = reading.read(&files::read(path)?);
        let samples = samples.with_context(|| path.display().to_string())?;
        let mut options = SupplementOptions::default();
        options.min_counters = self.suppl_min_size_threshold;
        options.max_zero_share = self.zero_counter_threshold;
        options.cold_count = self.instr_prof_cold_threshold.filter(|&count| count > 0);
        let (all, raised) = (
            profile.functions.len(),
            profile.supplement(&samples, &options),
        );
        note(format_args!(
            "the sample profile raises {raised} of {all} functions"
        ));
        Ok(())
    }

    pub(crate) fn write_text(
        &self,
        mut profile: Profile,
        filter: &FilterArgs,
        output: &Path,
    ) -> Result<()> {
        self.select(&mut profile, filter);
        report_what_text_leaves_out(&profile);
        files::write_text(output, |out| profile.write_text(out))
    }

    pub(crate) fn write_indexed(
        &self,
        mut profile: Profile,
        filter: &FilterArgs,
        output: &Path,
    ) -> Result<()> {
        // Before any function is dropped, since each hash is evidence of the compiler.
        let version = self.version(&profile);
        self.select(&mut profile, filter);
        if let Some(heap) = &mut profile.heap {
            if self.memprof_full_schema {
                heap.keep_all_statistics();
            }
            if let Some(version) = self.memprof_version {
                heap.set_version(version)?;
            }
        } else if profile.functions.is_empty() {
            warn("the profile has no functions");
        }
        // The program is about to end, and freeing each function would take a tenth of a small merge.
        let file = ManuallyDrop::new(profile.into_indexed_value(version)?);
        files::write_binary(output, &file.to_bytes()?)
    }

    /// Settles the indexed version, and says what speaks against it.
    fn version(&self, profile: &Profile) -> IndexVersion {
        let previous = IndexVersion::new(11).filter(|_| self.write_prev_version);
        let (asked_for, default) = (
            previous.or(self.index_version.0),
            IndexVersion::for_profile(profile),
        );
        let version = asked_for.unwrap_or(default);
        for doubt in version.doubts(profile, asked_for.is_some()) {
            match doubt {
                VersionDoubt::Guessed => note(doubt),
                _ => warn(doubt),
            }
        }
        if default.has_binary_ids() && !version.has_binary_ids() && !profile.binary_ids.is_empty() {
            warn(format_args!(
                "indexed version {version} leaves out the binary IDs"
            ));
        }
        version
    }

    /// Keeps the functions that are to be written, and says which of those are amiss.
    fn select(&self, profile: &mut Profile, filter: &FilterArgs) {
        if filter.is_set() {
            let count_names = |profile: &Profile| {
                let names = profile.functions.iter().map(|function| function.name.md5());
                names.collect::<HashSet<u64>>().len()
            };
            let before = count_names(profile);
            profile
                .functions
                .retain(|function| filter.keeps(function.name.as_bytes()));
            report_filtered(before, count_names(profile));
        }
        if self.sparse {
            profile.drop_unused_functions();
        }
        let repeating = profile
            .functions
            .iter()
            .filter(|function| function.has_repeated_value());
        warn_of_each(repeating.map(|function| {
            format!(
                "invalid profile created: {} has one value twice in a site",
                function.name
            )
        }));
    }
}

/// glibc gives large blocks back to the kernel, and each step of a merge would fault them in again.
/// Once it has freed a block of some size, up to 32 MiB, it keeps smaller ones. This one is never touched.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
}

fn report_what_text_leaves_out(profile: &Profile) {
    if profile.heap.is_some() {
        warn("the text form leaves out the heap profile");
    }
    if profile
        .functions
        .iter()
        .any(|function| function.uniform_blocks().next().is_some())
    {
        warn("the text form leaves out the uniformity of GPU code");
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
        warn(format_args!(
            "the text form leaves out {} of the traced functions, since they have no record",
            nameless.len()
        ));
    }
}
