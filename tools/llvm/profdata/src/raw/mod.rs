//! Raw profiles, `.profraw`.
//!
//! A file holds one module for each instrumented program or library. A module's [`Layout`] is the same
//! in every run, and its counters, bitmaps and [`Values`] are what one run found.

mod layout;
mod module;
mod values;

use std::borrow::Borrow;
use std::num::NonZeroU64;
use std::sync::Arc;

use bytespec::prelude::*;
use bytespec_formats::profraw::RawProfileView;
pub(crate) use layout::Layout;
pub(crate) use module::{Addressing, Module, has_timestamps};
pub(crate) use values::Values;

use crate::chunk::{ChunkCache, NameList};
use crate::correlate::Binary;
use crate::counters::Counters;
use crate::error::{Error, explain_version};
use crate::name::Name;
use crate::profile::{Flags, Format, Function, MAX_COUNT, Profile, Trace, ValueSites};
use crate::uniformity::Uniformity;

/// A file that was checked in full, and whose counts are still in its bytes.
pub(crate) struct RawInput<'a, L> {
    /// All but the functions and the names of virtual tables.
    pub(crate) outline: Profile,
    pub(crate) vtable_names: Vec<Arc<NameList>>,
    pub(crate) runs: Vec<Run<'a, L>>,
}

/// What one module counted.
pub(crate) struct Run<'a, L> {
    pub(crate) layout: L,
    pub(crate) counters: Counters<'a>,
    pub(crate) bitmaps: &'a [u8],
    pub(crate) values: Values,
    /// For each record that ran on a GPU.
    pub(crate) uniformity: Vec<(usize, Uniformity)>,
    /// The index of the binary that it is correlated with, and the raw version.
    pub(crate) binary: Option<(usize, u32)>,
}

impl<'a, L: Borrow<Layout>> RawInput<'a, L> {
    /// Checks a file. `layout_of` may know a module's layout already.
    pub(crate) fn read(
        bytes: &'a [u8],
        weight: NonZeroU64,
        binaries: &[Binary],
        chunks: &ChunkCache,
        layout_of: impl Fn(&Module) -> Result<L, Error>,
    ) -> Result<Self, Error> {
        let mut input = Self {
            outline: Profile::default(),
            vtable_names: Vec::new(),
            runs: Vec::new(),
        };
        let mut first_calls = Vec::new();
        for (index, view) in RawProfileView::each_in(bytes).enumerate() {
            let view = view.map_err(|error| explain_version(error.in_field("profiles")))?;
            let module = Module::new(view, index, binaries)?;
            let layout = layout_of(&module)?;
            let records = &layout.borrow().records;

            let outline = &mut input.outline;
            outline.sources.insert(Format::Raw(view.format().version()));
            let flags = Flags::from_word(view.format());
            outline.flags = outline.flags.union(flags);
            if !records.is_empty() && !outline.module_flags.contains(&flags) {
                outline.module_flags.push(flags);
            }
            outline
                .binary_ids
                .extend(module.binary_ids().map(<[u8]>::to_vec));
            if module.has_timestamps() {
                module.first_calls(records, &mut first_calls)?;
            }
            let vtable_names = chunks.read(view.vtable_names().iter());
            input
                .vtable_names
                .extend(vtable_names.map_err(module.locate("vtable_names"))?);
            input.runs.push(Run {
                counters: module.counters,
                bitmaps: view.bitmaps(),
                values: Values::read(&module, records)?,
                uniformity: module.uniformity(records)?,
                binary: module
                    .binary
                    .map(|(index, _)| (index, view.format().version())),
                layout,
            });
        }
        if input.outline.module_flags == [input.outline.flags] {
            input.outline.module_flags.clear();
        }
        if !first_calls.is_empty() {
            first_calls.sort_unstable();
            input.outline.traces.seen = 1;
            input.outline.traces.sample.push(Trace {
                weight: weight.get(),
                functions: first_calls.into_iter().map(|(_, md5)| md5).collect(),
            });
        }
        Ok(input)
    }
}

/// Reads a file into one function for each record.
pub(crate) fn read(bytes: &[u8], binaries: &[Binary]) -> Result<Profile, Error> {
    let chunks = ChunkCache::default();
    let layout_of = |module: &Module| Layout::new(module, module.records()?, &chunks);
    let input = RawInput::read(bytes, NonZeroU64::MIN, binaries, &chunks, layout_of)?;

    let mut profile = input.outline;
    profile.vtable_names = input
        .vtable_names
        .iter()
        .flat_map(|list| list.names())
        .collect();
    for run in input.runs {
        let first = profile.functions.len();
        profile
            .functions
            .extend((0..run.layout.records.len()).map(|index| run.function(index)));
        for site in &run.values.sites {
            let values = profile.functions[first + site.record].values.iter_mut();
            for values in values.filter(|values| values.kind == site.kind) {
                values.sites[site.index] = run.values.counts[site.counts.clone()].to_vec();
            }
        }
        for (record, uniformity) in run.uniformity {
            profile.functions[first + record].uniformity = uniformity;
        }
    }
    Ok(profile)
}

impl Run<'_, Layout> {
    /// A record's function, with its value sites still empty.
    fn function(&self, index: usize) -> Function {
        let record = &self.layout.records[index];
        let mut counters = self.counters.decode(record.counters.clone());
        // A program writes counts, never the markers above them.
        counters
            .iter_mut()
            .for_each(|count| *count = MAX_COUNT.min(*count));
        let name = Name::with_md5(self.layout.name(index), record.name_md5);
        let mut function = Function::new(name, record.hash, counters);
        function.bitmap = self.bitmaps[record.bitmap.clone()].to_vec();
        function.values = ValueSites::empty(record.sites.map(usize::from));
        function
    }
}
