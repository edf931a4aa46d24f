//! A sample profile for people to read, in the words of `llvm-profdata show --sample`.

use std::io::{self, Write};

use bytespec_profdata::ShowOptions;
use bytespec_sampleprof::{
    Context, HOT_CUTOFF, Location, Name, ProfileFile, SampleProfile, Samples, SectionInfo, Summary,
};

use super::json;
use crate::report::warn;

#[derive(clap::Args)]
#[command(next_help_heading = "Sample profiles")]
#[group(requires = "sample", multiple = true)]
pub(crate) struct ShowArgs {
    /// List the hot functions
    #[arg(long)]
    hot_func_list: bool,
    /// Print the list of symbols
    #[arg(long)]
    show_prof_sym_list: bool,
    /// Print only the table of sections
    #[arg(long)]
    show_sec_info_only: bool,
}

impl ShowArgs {
    pub(crate) fn write(
        &self,
        file: &ProfileFile,
        options: &ShowOptions,
        is_json: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let profile = &file.profile;
        if self.show_sec_info_only {
            return sections(&file.sections, out);
        }
        match options.function.as_deref() {
            Some(name) if !name.is_empty() && !options.all_functions => {
                let mut named = profile.clone();
                let md5 = Context::of(Name::Md5(Name::new(name).md5()));
                named
                    .functions
                    .retain(|context, _| *context == md5 || context.spelling() == name.as_bytes());
                if named.functions.is_empty() {
                    warn(format_args!("the profile has no function `{name}`"));
                }
                functions(&named, is_json, out)?;
            }
            _ => functions(profile, is_json, out)?,
        }
        if self.show_prof_sym_list {
            writeln!(out, "======== Dump profile symbol list ========")?;
            for symbol in &profile.symbols {
                out.write_all(&[&symbol.spelling()[..], b"\n"].concat())?;
            }
        }
        if options.detailed_summary {
            summary(&file.summary(), out)?;
        }
        if self.hot_func_list || options.topn > 0 {
            let threshold = file.summary().threshold(HOT_CUTOFF).unwrap_or(0);
            hot_functions(profile, threshold, options.topn, out)?;
        }
        Ok(())
    }
}

fn sections(sections: &[SectionInfo], out: &mut dyn Write) -> io::Result<()> {
    let Some(first) = sections.first() else {
        warn(
            "--show-sec-info-only shows nothing, since only an extensible binary file has sections",
        );
        return Ok(());
    };
    for section in sections {
        writeln!(out, "{section}")?;
    }
    let total: u64 = sections.iter().map(|section| section.size).sum();
    let ends = sections.iter().map(|section| section.offset + section.size);
    writeln!(out, "Header Size: {}", first.offset)?;
    writeln!(out, "Total Sections Size: {total}")?;
    writeln!(out, "File Size: {}", ends.max().unwrap_or(0))
}

fn functions(profile: &SampleProfile, is_json: bool, out: &mut dyn Write) -> io::Result<()> {
    if is_json {
        return json::write(profile, out);
    }
    for (context, samples) in profile.hottest_first() {
        out.write_all(&[b"Function: ", &context.spelling()[..], b": "].concat())?;
        function(samples, "", out)?;
    }
    Ok(())
}

fn function(samples: &Samples, indent: &str, out: &mut dyn Write) -> io::Result<()> {
    if samples.checksum != 0 {
        writeln!(out, "CFG checksum {}", samples.checksum)?;
    }
    let (total, head, lines) = (samples.total, samples.head, samples.lines.len());
    writeln!(out, "{total}, {head}, {lines} sampled lines")?;
    if samples.lines.is_empty() {
        writeln!(out, "{indent}No samples collected in the function's body")?;
    } else {
        writeln!(out, "{indent}Samples collected in the function's body {{")?;
        for (location, line) in &samples.lines {
            let heading = if line.calls.is_empty() {
                ""
            } else {
                ", calls:"
            };
            write!(out, "{indent}  {location}: {}{heading}", line.count)?;
            targets(line.hottest_calls(), out)?;
            writeln!(out)?;
            vtables(samples, *location, indent, out)?;
        }
        writeln!(out, "{indent}}}")?;
    }
    if samples.inlinees.is_empty() {
        return writeln!(out, "{indent}No inlined callsites in this function");
    }
    writeln!(out, "{indent}Samples collected in inlined callsites {{")?;
    let mut inlinees = samples.inlinees.iter().peekable();
    while let Some(((location, name), inlinee)) = inlinees.next() {
        write!(out, "{indent}  {location}: inlined callee: ")?;
        out.write_all(&[&name.spelling()[..], b": "].concat())?;
        function(inlinee, &format!("{indent}    "), out)?;
        if inlinees
            .peek()
            .is_none_or(|((next, _), _)| next != location)
        {
            vtables(samples, *location, indent, out)?;
        }
    }
    writeln!(out, "{indent}}}")
}

fn vtables(
    samples: &Samples,
    location: Location,
    indent: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Some(vtables) = samples.vtables.get(&location).filter(|all| !all.is_empty()) else {
        return Ok(());
    };
    write!(out, "{indent}  {location}: vtables:")?;
    targets(vtables.iter().map(|(name, &count)| (name, count)), out)?;
    writeln!(out, " ")
}

fn targets<'a>(
    all: impl IntoIterator<Item = (&'a Name, u64)>,
    out: &mut dyn Write,
) -> io::Result<()> {
    for (name, count) in all {
        out.write_all(&[b" ", &name.spelling()[..]].concat())?;
        write!(out, ":{count}")?;
    }
    Ok(())
}

fn summary(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "Total functions: {}", summary.functions)?;
    writeln!(out, "Maximum function count: {}", summary.max_head)?;
    // Only instrumentation tells a function's entry from its other blocks.
    writeln!(out, "Maximum internal block count: 0")?;
    writeln!(out, "Total number of blocks: {}", summary.lines)?;
    writeln!(out, "Total count: {}", summary.total)?;
    writeln!(out, "Detailed summary:")?;
    let mut cutoffs = summary.cutoffs.iter();
    cutoffs.try_for_each(|cutoff| writeln!(out, "{}", cutoff.describe(summary.lines)))
}

/// Lists the `limit` hottest functions that have a line of `threshold` or more, or all for 0.
fn hot_functions(
    profile: &SampleProfile,
    threshold: u64,
    limit: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let total = |functions: &[(&Context, &Samples)]| {
        functions
            .iter()
            .fold(0u64, |sum, (_, samples)| sum.wrapping_add(samples.total))
    };
    let percent =
        |part: u64, whole: u64| format!("{:.2}%", part as f64 * 100.0 / whole.max(1) as f64);
    let mut hot = profile.hottest_first();
    let (all, all_total) = (hot.len() as u64, total(&hot));
    hot.retain(|(_, samples)| samples.max_count() >= threshold);
    let (count, hot_total) = (hot.len() as u64, total(&hot));
    writeln!(
        out,
        "{count} out of {all} functions with profile ({}) are considered hot functions (max sample >= {threshold}).",
        percent(count, all)
    )?;
    writeln!(
        out,
        "{hot_total} out of {all_total} profile counts ({}) are from hot functions.",
        percent(hot_total, all_total)
    )?;
    row(
        ["Total sample (%)", "Max sample", "Entry sample"],
        b"Function name",
        out,
    )?;
    for (context, samples) in hot
        .into_iter()
        .take(if limit == 0 { usize::MAX } else { limit })
    {
        let entries = match samples.head {
            head @ 1.. if profile.flags.contexts => head,
            _ => samples.entry_estimate(),
        };
        let total = format!("{} ({})", samples.total, percent(samples.total, all_total));
        let (max, entries) = (samples.max_count().to_string(), entries.to_string());
        row([&total, &max, &entries], &context.spelling(), out)?;
    }
    Ok(())
}

/// A cell that is too wide pushes the next one along, but not those after it.
fn row([total, max, entries]: [&str; 3], name: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let line = format!(" {total:22} {max}");
    let line = format!("{line:41} {entries}");
    write!(out, "{line:57} ")?;
    out.write_all(&[name, b"\n"].concat())
}
