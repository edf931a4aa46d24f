//! Adding up sample profiles, reshaping the sum and writing it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bytespec_profdata::Input;
use bytespec_sampleprof::{
    Attributes, COLD_CUTOFF, CUTOFF_SCALE, Format, MergeOutcome, Name, SampleProfile, WriteOptions,
};

use super::read::ReadArgs;
use crate::files;
use crate::filter::{FilterArgs, report_filtered};
use crate::report::{note, warn, warn_of_each};

#[derive(clap::Args)]
#[command(next_help_heading = "Sample profiles")]
#[group(requires = "sample", multiple = true)]
pub(crate) struct MergeArgs {
    /// Compress each section
    #[arg(long)]
    compress_all_sections: bool,
    /// Keep only the MD5 of each name
    #[arg(long)]
    use_md5: bool,
    /// Say that a function with no samples need not be cold
    #[arg(long)]
    gen_partial_profile: bool,
    /// Set apart the functions into which nothing is inlined
    #[arg(long)]
    split_layout: bool,
    /// Keep the counts of virtual tables, which only LLVM 22 and later can read
    #[arg(long)]
    extbinary_write_vtable_type_prof: bool,
    /// A file with a function of the profiled program on each line, to add to the list of symbols
    #[arg(long, value_name = "FILE")]
    prof_sym_list: Option<PathBuf>,
    /// Leave out the inputs' lists of symbols
    #[arg(long)]
    drop_profile_symbol_list: bool,
    /// Leave out the coldest functions until the output has at most this size
    #[arg(long, value_name = "BYTES")]
    output_size_limit: Option<usize>,
    /// Move the counts into another layout
    #[arg(long, value_name = "LAYOUT")]
    convert_sample_profile_layout: Option<Layout>,
    /// When nesting, also add each inlined copy to its function's own entry
    #[arg(long)]
    generate_merged_base_profiles: bool,
    /// Cut cold contexts short, and add up those that are then one
    #[arg(long)]
    sample_merge_cold_context: bool,
    /// Leave out cold contexts
    #[arg(long)]
    sample_trim_cold_context: bool,
    /// How many frames of a cold context to keep [default: 1]
    #[arg(long, value_name = "N")]
    sample_frame_depth_for_cold_context: Option<usize>,
    /// A context is cold if its total is below this [default: by --profile-summary-cutoff-cold]
    #[arg(long, value_name = "N")]
    profile_summary_cold_count: Option<u64>,
    /// The share of all counts, in parts per million, that is not cold [default: 999999]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(..i64::from(CUTOFF_SCALE)))]
    profile_summary_cutoff_cold: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Layout {
    /// Each context becomes an inlined copy in its caller
    Nest,
    /// Each function has one entry, with nothing inlined
    Flat,
}

/// Returns the sum of the good inputs, and the number of bad ones.
pub(crate) fn add_up(inputs: &[Input], reading: &ReadArgs) -> (SampleProfile, usize) {
    let (mut sum, mut bad) = (SampleProfile::default(), 0);
    for input in inputs {
        let path = input.path.display();
        let mut add = || -> Result<_> {
            let file = reading.read(&files::read_replaceable(&input.path)?)?;
            Ok(sum.merge(file.profile, input.weight.get())?)
        };
        let amiss = add().unwrap_or_else(|error| {
            warn(format_args!("{path}: {error}"));
            bad += 1;
            Vec::new()
        });
        let report = |happened: fn(&MergeOutcome) -> bool, problem: &str| {
            let functions = amiss.iter().filter(|(_, outcome)| happened(outcome));
            warn_of_each(functions.map(|(function, _)| format!("{path}: {function}: {problem}")));
        };
        report(
            |outcome| outcome.overflowed,
            "Counter overflow: the count stays at the largest value",
        );
        report(
            |outcome| outcome.mismatched,
            "Function hash mismatch: an earlier input has another checksum, so these counts are left out",
        );
    }
    (sum, bad)
}

impl MergeArgs {
    pub(crate) fn write(
        &self,
        mut profile: SampleProfile,
        filter: &FilterArgs,
        format: Format,
        output: &Path,
    ) -> Result<()> {
        self.reshape(&mut profile);
        if filter.is_set() {
            let before = profile.functions.len();
            profile
                .functions
                .retain(|context, _| filter.keeps(&context.spelling()));
            report_filtered(before, profile.functions.len());
        }
        if self.drop_profile_symbol_list {
            profile.symbols.clear();
        }
        if let Some(path) = &self.prof_sym_list {
            let text = files::read(path)?;
            let symbols = files::lines(&text).map(<[u8]>::trim_ascii);
            profile
                .symbols
                .extend(symbols.filter(|name| !name.is_empty()).map(Name::new));
        }
        self.report_losses(&profile, format);
        profile.flags.partial = self.gen_partial_profile;

        let mut options = WriteOptions::new(format);
        options.compress = self.compress_all_sections;
        options.md5_names = self.use_md5;
        options.split = self.split_layout;
        options.vtables = self.extbinary_write_vtable_type_prof;
        let limit = self.output_size_limit.filter(|&limit| limit > 0);
        let bytes = bytes_within(profile, &options, limit.unwrap_or(usize::MAX))?;
        match format {
            Format::Text => files::write_text(output, |out| out.write_all(&bytes)),
            _ => files::write_binary(output, &bytes),
        }
    }

    fn reshape(&self, profile: &mut SampleProfile) {
        let (merges, trims) = (
            self.sample_merge_cold_context,
            self.sample_trim_cold_context,
        );
        if profile.flags.contexts && (merges || trims) {
            let share = self.profile_summary_cutoff_cold.unwrap_or(COLD_CUTOFF);
            let threshold = self.profile_summary_cold_count;
            let threshold = threshold
                .or_else(|| profile.summary().threshold(share))
                .unwrap_or(0);
            if merges {
                let frames = self.sample_frame_depth_for_cold_context.unwrap_or(1);
                profile.merge_cold_contexts(threshold, frames, trims);
            } else {
                profile
                    .functions
                    .retain(|_, samples| samples.total >= threshold);
            }
        }
        match self.convert_sample_profile_layout {
            Some(Layout::Nest) => profile.nest(self.generate_merged_base_profiles),
            Some(Layout::Flat) => profile.flatten(),
            None => {}
        }
    }

    /// Says what the output will lack, and which flags do nothing.
    fn report_losses(&self, profile: &SampleProfile, format: Format) {
        let flags = profile.flags;
        let (is_extensible, is_binary) = (format == Format::Extensible, format == Format::Binary);
        let has_vtables = profile
            .all_samples()
            .any(|samples| !samples.vtables.is_empty());
        let keeps_vtables =
            format == Format::Text || is_extensible && self.extbinary_write_vtable_type_prof;
        let has_attributes = profile
            .all_samples()
            .any(|samples| samples.attributes != Attributes(0));
        let keeps_attributes =
            format == Format::Text || is_extensible && (flags.contexts || flags.pre_inlined);
        for (is_ignored, flag) in [
            (self.compress_all_sections, "--compress-all-sections"),
            (self.use_md5, "--use-md5"),
            (self.gen_partial_profile, "--gen-partial-profile"),
            (self.split_layout && is_binary, "--split-layout"),
        ] {
            if is_ignored && !is_extensible {
                warn(format_args!("{flag} is ignored without --extbinary"));
            }
        }
        for (is_lost, warning) in [
            (profile.functions.is_empty(), "the profile has no functions"),
            (
                !is_extensible && profile.has_md5_names(),
                "the inputs know functions only by their MD5, which a compiler will not recognise \
                 without --extbinary",
            ),
            (
                !is_extensible && !profile.symbols.is_empty(),
                "the list of symbols is left out without --extbinary",
            ),
            (
                !is_extensible && flags.flow_sensitive,
                "without --extbinary, the profile does not say that it is flow-sensitive",
            ),
            (
                flags.partial && !self.gen_partial_profile,
                "an input is partial, but the output is not without --gen-partial-profile",
            ),
            (
                has_vtables && !keeps_vtables,
                "the counts of virtual tables are left out without --text or \
                 --extbinary-write-vtable-type-prof",
            ),
            (
                has_attributes && !keeps_attributes,
                "the attributes of functions are left out without --text",
            ),
        ] {
            if is_lost {
                warn(warning);
            }
        }
    }
}

/// Leaves out the coldest functions until the file fits.
fn bytes_within(
    mut profile: SampleProfile,
    options: &WriteOptions,
    limit: usize,
) -> Result<Vec<u8>> {
    let before = profile.functions.len();
    let mut bytes = profile.to_bytes(options)?;
    while bytes.len() > limit {
        // LLVM's guess, which takes hot functions to be the large ones.
        let (count, ratio) = (profile.functions.len(), limit as f64 / bytes.len() as f64);
        let kept = ((count as f64 * ratio * ratio).round() as usize).min(count.saturating_sub(1));
        ensure!(
            kept > 0,
            "no function fits in the {limit} bytes of --output-size-limit"
        );
        let coldest = profile.hottest_first().into_iter().skip(kept);
        for context in Vec::from_iter(coldest.map(|(context, _)| context.clone())) {
            profile.functions.remove(&context);
        }
        bytes = profile.to_bytes(options)?;
    }
    if let dropped @ 1.. = before - profile.functions.len() {
        note(format_args!(
            "--output-size-limit leaves out {dropped} of {before} functions"
        ));
    }
    Ok(bytes)
}
