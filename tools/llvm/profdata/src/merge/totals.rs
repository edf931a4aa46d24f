//! All that a merge has taken in so far.

use std::collections::BTreeSet;
use std::num::NonZeroU64;

use foldhash::HashMap;

use super::load::Loaded;
use super::options::MergeOptions;
use super::table::{HUGE_COUNT, Table};
use super::warning::{Warning, WarningKind, Warnings};
use super::{plan, traces};
use crate::correlate::Gap;
use crate::error::{Error, ErrorKind};
use crate::hashes::{self, Signs};
use crate::name::Name;
use crate::profile::{Flags, Format, Profile};

#[derive(Default)]
pub(super) struct Totals {
    /// The sources, flags, traces and heap profile.
    outline: Profile,
    table: Table,
    binary_ids: BTreeSet<Vec<u8>>,
    vtable_names: HashMap<u64, Name>,
    /// The flags of the inputs that had functions: of the front end's level, and of the IR's.
    counted: [Option<Flags>; 2],
    /// The correlated programs whose gaps have been reported.
    known_binaries: BTreeSet<usize>,
}

impl Totals {
    pub(super) fn functions(&self) -> usize {
        self.table.len()
    }

    pub(super) fn add(
        &mut self,
        input: Loaded,
        weight: NonZeroU64,
        options: &MergeOptions,
    ) -> Result<Vec<Warning>, Error> {
        let (mut warnings, mut signs) = (Warnings::default(), Signs::default());
        match input {
            Loaded::Raw(input) => {
                let has_functions = input.runs.iter().any(|run| !run.counters.bytes.is_empty());
                let is_front_end = !input.outline.flags.ir_level;
                self.add_outline(input.outline, has_functions, options, &mut warnings)?;
                self.add_vtable_names(
                    input.vtable_names.iter().flat_map(|list| list.names()),
                    options,
                );
                for run in input.runs {
                    if let Some((binary, version)) = run.binary {
                        self.add_gaps(binary, version, options, &mut warnings);
                    }
                    let found = plan::add_run(&mut self.table, run, weight.get(), &mut warnings);
                    if is_front_end {
                        signs.extend(found);
                    }
                }
            }
            Loaded::Decoded(mut profile) => {
                if profile.heap.is_some() && weight != NonZeroU64::MIN {
                    warnings.add_for_input(WarningKind::HeapNotWeighted);
                }
                hashes::signs(&profile).for_each(|(sign, _)| signs.add(sign));
                warn_of_huge_counters(&profile, &mut warnings);
                let functions = std::mem::take(&mut profile.functions);
                let vtable_names = std::mem::take(&mut profile.vtable_names);
                self.add_outline(profile, !functions.is_empty(), options, &mut warnings)?;
                self.add_vtable_names(vtable_names.into_iter(), options);
                self.table.expect(functions.len());
                for function in functions {
                    self.table.add(function, weight.get(), &mut warnings);
                }
            }
        }
        self.outline.has_input_with_short_hashes |= signs.are_only_short();
        Ok(warnings.into_sorted())
    }

    /// The only step that can fail, and so the first.
    fn add_outline(
        &mut self,
        input: Profile,
        has_functions: bool,
        options: &MergeOptions,
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        let flags = self.outline.flags.union(input.flags);
        if flags.front_end_only && flags.ir_level {
            let message = "a front-end profile marked `:fe` cannot be merged with an IR-level one";
            return Err(Error::new(ErrorKind::Incompatible, message));
        }
        if has_functions {
            match &input.module_flags[..] {
                [] => self.add_counted(&[input.flags], warnings)?,
                modules => self.add_counted(modules, warnings)?,
            }
        }
        self.outline.flags = flags;
        self.outline.has_input_with_short_hashes |= input.has_input_with_short_hashes;
        self.outline.sources.extend(input.sources);
        self.binary_ids.extend(input.binary_ids);
        if let Some(heap) = input.heap {
            self.outline.heap.get_or_insert_default().add(heap);
        }
        traces::add(&mut self.outline.traces, input.traces, options);
        Ok(())
    }

    /// One set of flags describes all counters, so inputs that differ cannot all be read as they were meant.
    fn add_counted(&mut self, modules: &[Flags], warnings: &mut Warnings) -> Result<(), Error> {
        let all = self.counted.iter().flatten().chain(modules);
        if all.clone().any(|flags| flags.byte_counters)
            && all.clone().any(|flags| !flags.byte_counters)
        {
            let message = "one-byte coverage cannot be merged with counts: a compiler would take \
                           them all for coverage";
            return Err(Error::new(ErrorKind::Incompatible, message));
        }
        let placement = |flags: Flags| (flags.entry_first, flags.loop_entries, flags.entries_only);
        for &flags in modules {
            let level = usize::from(flags.ir_level);
            match self.counted[level] {
                None if self.counted[1 - level].is_some() => {
                    warnings.add_for_input(WarningKind::MixedLevels);
                }
                Some(earlier) if flags.ir_level && placement(earlier) != placement(flags) => {
                    warnings.add_for_input(WarningKind::MixedPlacement);
                }
                _ => {}
            }
            self.counted[level] = Some(self.counted[level].unwrap_or(flags).union(flags));
        }
        Ok(())
    }

    fn add_gaps(
        &mut self,
        binary: usize,
        version: u32,
        options: &MergeOptions,
        warnings: &mut Warnings,
    ) {
        if self.known_binaries.insert(binary) {
            let gaps = options.binaries[binary].gaps(version).into_iter();
            let gaps = gaps.map(|(gap, function)| match gap {
                Gap::Code => (WarningKind::NoFunctionAddress, function),
                Gap::Counters => (WarningKind::NoCounterAddress, function),
            });
            warnings.add_each(gaps, options.max_correlation_warnings);
        }
    }

    /// An input with no functions has no say in how those of the others are read.
    fn flags(&self) -> Flags {
        let all = self.outline.flags;
        let counted = self.counted.into_iter().flatten().reduce(Flags::union);
        counted.map_or(all, |counted| Flags {
            front_end_only: all.front_end_only,
            context_sensitive: counted.ir_level && all.context_sensitive
                || counted.context_sensitive,
            temporal: all.temporal,
            ..counted
        })
    }

    fn add_vtable_names(&mut self, names: impl Iterator<Item = Name>, options: &MergeOptions) {
        if options.keep_vtable_names {
            self.vtable_names
                .extend(names.map(|name| (name.md5(), name)));
        }
    }

    pub(super) fn into_profile(self) -> Profile {
        let flags = self.flags();
        let mut vtable_names: Vec<Name> = self.vtable_names.into_values().collect();
        vtable_names.sort_unstable();
        Profile {
            flags,
            functions: self.table.into_functions(),
            binary_ids: self.binary_ids.into_iter().collect(),
            vtable_names,
            ..self.outline
        }
    }
}

/// Only a raw profile is suspect: weights can make the counts of the others as large.
fn warn_of_huge_counters(profile: &Profile, warnings: &mut Warnings) {
    if profile
        .sources
        .iter()
        .any(|source| matches!(source, Format::Raw(_)))
    {
        for function in &profile.functions {
            if function.counters.iter().any(|&count| count >= HUGE_COUNT) {
                warnings.add(WarningKind::HugeCounter, function.name.clone());
            }
        }
    }
}
