//! All that a merge has taken in so far.

use std::collections::BTreeSet;
use std::num::NonZeroU64;

use foldhash::HashMap;

use super::load::Loaded;
use super::table::Table;
use super::warning::{Warning, WarningKind, Warnings};
use super::{MergeOptions, plan, traces};
use crate::error::{Error, ErrorKind};
use crate::name::Name;
use crate::profile::Profile;

#[derive(Default)]
pub(super) struct Totals {
    /// The sources, flags, traces and heap profile.
    outline: Profile,
    table: Table,
    binary_ids: BTreeSet<Vec<u8>>,
    vtable_names: HashMap<u64, Name>,
    /// Whether an input with functions was of the front end's level, and whether one was of the IR's.
    levels: [bool; 2],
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
        let mut warnings = Warnings::default();
        match input {
            Loaded::Raw(input) => {
                let has_functions = input.runs.iter().any(|run| !run.counters.bytes.is_empty());
                self.add_outline(input.outline, has_functions, options, &mut warnings)?;
                self.add_vtable_names(
                    input.vtable_names.iter().flat_map(|list| list.names()),
                    options,
                );
                for run in input.runs {
                    plan::add_run(&mut self.table, run, weight.get(), &mut warnings);
                }
            }
            Loaded::Decoded(mut profile) => {
                if profile.heap.is_some() && weight != NonZeroU64::MIN {
                    warnings.add_for_input(WarningKind::HeapNotWeighted);
                }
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
        self.outline.flags = flags;
        let level = usize::from(input.flags.ir_level);
        if has_functions
            && !std::mem::replace(&mut self.levels[level], true)
            && self.levels == [true; 2]
        {
            warnings.add_for_input(WarningKind::MixedLevels);
        }
        self.outline.sources.extend(input.sources);
        self.binary_ids.extend(input.binary_ids);
        if let Some(heap) = input.heap {
            self.outline.heap.get_or_insert_default().add(heap);
        }
        traces::add(&mut self.outline.traces, input.traces, options);
        Ok(())
    }

    fn add_vtable_names(&mut self, names: impl Iterator<Item = Name>, options: &MergeOptions) {
        if options.keep_vtable_names {
            self.vtable_names
                .extend(names.map(|name| (name.md5(), name)));
        }
    }

    pub(super) fn into_profile(self) -> Profile {
        let mut vtable_names: Vec<Name> = self.vtable_names.into_values().collect();
        vtable_names.sort_unstable();
        Profile {
            functions: self.table.into_functions(),
            binary_ids: self.binary_ids.into_iter().collect(),
            vtable_names,
            ..self.outline
        }
    }
}
