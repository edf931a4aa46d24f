//! A profile for people to read, in the words of `llvm-profdata show`.

mod function;
mod totals;

use std::io::{self, Write};

use crate::name_index::NameIndex;
use crate::profile::{Function, Profile};
use crate::summary::Summary;
use crate::text;

/// What [`Profile::show`] prints besides the totals. Each field is the flag of the same name.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct ShowOptions {
    /// List every function
    #[cfg_attr(feature = "cli", arg(long))]
    pub all_functions: bool,
    /// List the functions whose name contains this text
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub function: Option<String>,
    /// Give each listed function's counts
    #[cfg_attr(feature = "cli", arg(long))]
    pub counts: bool,
    /// Give each listed function's indirect call targets
    #[cfg_attr(feature = "cli", arg(long))]
    pub ic_targets: bool,
    /// Give the sizes that each listed function passed to memcpy and its like
    #[cfg_attr(feature = "cli", arg(long))]
    pub memop_sizes: bool,
    /// Give the virtual tables that each listed function met
    #[cfg_attr(feature = "cli", arg(long))]
    pub show_vtables: bool,
    /// Look at the context-sensitive records, not the ordinary ones
    #[cfg_attr(feature = "cli", arg(long))]
    pub showcs: bool,
    /// Print only the names of the functions that ran
    #[cfg_attr(feature = "cli", arg(long))]
    pub covered: bool,
    /// Print only the listed functions, in the text form
    #[cfg_attr(feature = "cli", arg(long))]
    pub text: bool,
    /// Name the N functions with the largest counts
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = 0))]
    pub topn: usize,
    /// Leave out the functions whose counts are all below N
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = 0))]
    pub value_cutoff: u64,
    /// Name the functions that --value-cutoff leaves out, and no others
    #[cfg_attr(feature = "cli", arg(long))]
    pub list_below_cutoff: bool,
    /// Say how few blocks account for each share of all counts
    #[cfg_attr(feature = "cli", arg(long))]
    pub detailed_summary: bool,
    /// The shares for --detailed-summary, in parts per million
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "N,...", value_delimiter = ','),
        arg(value_parser = clap::value_parser!(u32).range(..1_000_000))
    )]
    pub detailed_summary_cutoffs: Vec<u32>,
    /// Print the build IDs
    #[cfg_attr(feature = "cli", arg(long))]
    pub binary_ids: bool,
    /// Print the version of the file's format
    #[cfg_attr(feature = "cli", arg(long))]
    pub profile_version: bool,
    /// Print the orders in which functions first ran
    #[cfg_attr(feature = "cli", arg(long))]
    pub temporal_profile_traces: bool,
}

impl Profile {
    /// Describes the profile as `llvm-profdata show` of LLVM 22 does.
    pub fn show(&self, options: &ShowOptions, out: impl Write) -> io::Result<()> {
        let is_wanted = |function: &&Function| {
            !self.flags.ir_level || function.is_context_sensitive() == options.showcs
        };
        let functions: Vec<&Function> = self.functions.iter().filter(is_wanted).collect();
        let mut report = Report {
            profile: self,
            options,
            names: NameIndex::of(self),
            out,
        };
        if options.text {
            report.text_form(&functions)
        } else if options.covered {
            report.covered(&functions)
        } else {
            report.full(&functions)
        }
    }
}

struct Report<'a, W> {
    profile: &'a Profile,
    options: &'a ShowOptions,
    names: NameIndex<'a>,
    out: W,
}

impl<W: Write> Report<'_, W> {
    fn text_form(&mut self, functions: &[&Function]) -> io::Result<()> {
        if self.profile.flags.ir_level {
            writeln!(self.out, ":ir")?;
        }
        for function in functions.iter().filter(|f| self.options.lists(f)) {
            text::write_function(&mut self.out, function, &self.names)?;
        }
        Ok(())
    }

    fn covered(&mut self, functions: &[&Function]) -> io::Result<()> {
        for function in functions.iter().filter(|function| max_count(function) > 0) {
            self.named("", function.name.as_bytes(), "")?;
        }
        Ok(())
    }

    fn full(&mut self, functions: &[&Function]) -> io::Result<()> {
        let options = self.options;
        let (cold, mut kept): (Vec<&Function>, Vec<&Function>) = functions
            .iter()
            .partition(|function| max_count(function) < options.value_cutoff);
        if options.list_below_cutoff {
            self.cold_functions(&cold)?;
            kept.clear();
        }
        let listed: Vec<&Function> = kept.iter().copied().filter(|f| options.lists(f)).collect();
        self.functions(&listed)?;

        let summary = Summary::of(functions.iter().copied());
        self.totals(&summary, listed.len(), cold.len())?;
        self.hottest(kept)?;
        self.site_statistics(&listed)?;
        self.percentiles(&summary)?;
        self.binary_ids()?;
        self.version()?;
        self.traces()
    }

    /// Writes a line around a name, which keeps its exact bytes.
    fn named(&mut self, before: &str, name: &[u8], after: &str) -> io::Result<()> {
        [before.as_bytes(), name, after.as_bytes(), b"\n"]
            .into_iter()
            .try_for_each(|part| self.out.write_all(part))
    }
}

impl ShowOptions {
    fn lists(&self, function: &Function) -> bool {
        let contains = |part| String::from_utf8_lossy(function.name.as_bytes()).contains(part);
        self.all_functions || self.filter().is_some_and(contains)
    }

    fn filter(&self) -> Option<&str> {
        self.function.as_deref().filter(|part| !part.is_empty())
    }
}

fn max_count(function: &Function) -> u64 {
    function.counters.iter().copied().max().unwrap_or(0)
}

fn wrapping_sum(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(0, u64::wrapping_add)
}
