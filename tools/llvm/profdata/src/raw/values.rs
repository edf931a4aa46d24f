//! The values that one run saw, with names in place of its addresses.

use std::ops::Range;

use bytespec::prelude::*;
use bytespec_formats::profraw::{self, RawProfileView};
use foldhash::HashMap;

use super::module::Module;
use crate::error::{Error, unknown_variant};
use crate::profile::{ValueCount, ValueKind};
use crate::record::Record;

/// The sites at which a run saw anything, in the order of their records.
#[derive(Default)]
pub(crate) struct Values {
    pub(crate) sites: Vec<Site>,
    pub(crate) counts: Vec<ValueCount>,
}

pub(crate) struct Site {
    pub(crate) record: usize,
    pub(crate) kind: ValueKind,
    /// Its place among the record's sites of that kind.
    pub(crate) index: usize,
    /// Its part of [`Values::counts`].
    pub(crate) counts: Range<usize>,
}

impl Values {
    pub(crate) fn read(module: &Module, records: &[Record]) -> Result<Self, Error> {
        let mut values = Self::default();
        let owners = records
            .iter()
            .enumerate()
            .filter(|(_, record)| record.has_sites());
        for (block_index, (block, (record, owner))) in
            module.view.values().iter().zip(owners).enumerate()
        {
            let mut sites = [0; ValueKind::ALL.len()];
            let mut is_regular = true;
            for part in block.kinds() {
                let kind = part
                    .kind()
                    .and_then(ValueKind::from_stored)
                    .map_err(module.locate("values"))?;
                is_regular &= std::mem::replace(&mut sites[kind as usize], part.num_sites()) == 0;
                let used = site_ranges(values.counts.len(), part.site_sizes()).enumerate();
                for (index, counts) in used.filter(|(_, counts)| !counts.is_empty()) {
                    values.sites.push(Site {
                        record,
                        kind,
                        index,
                        counts,
                    });
                }
                values
                    .counts
                    .extend(part.values().iter().map(|seen| ValueCount {
                        value: seen.value(),
                        count: seen.count(),
                    }));
            }
            if !is_regular || sites != owner.sites.map(u32::from) {
                let path = module.path(&format!("values[{block_index}]"));
                let problem = format_args!(
                    "its sites are not the {:?} of `records[{record}]`",
                    owner.sites
                );
                return Err(Error::corrupt(path, block.byte_range().start, problem));
            }
        }
        values.name_call_targets(module.view);
        values.name_vtables(module.view);
        Ok(values)
    }

    fn name_call_targets(&mut self, view: RawProfileView) {
        let mut names = HashMap::<u64, u64>::default();
        self.for_each_value(ValueKind::CallTarget, |address| {
            names.insert(*address, 0);
        });
        if names.is_empty() {
            return;
        }
        view.records().iter().for_each(|data| {
            // Of the functions that a linker has folded, the first gives the name.
            if data.function_ptr() != 0
                && let Some(name @ 0) = names.get_mut(&data.function_ptr())
            {
                *name = data.name_md5();
            }
        });
        self.for_each_value(ValueKind::CallTarget, |value| *value = names[value]);
    }

    fn name_vtables(&mut self, view: RawProfileView) {
        let spans = view.vtables().iter().map(|table| {
            let end = table.address().saturating_add(table.size().into());
            (table.address()..end, table.name_md5())
        });
        let mut tables: Vec<(Range<u64>, u64)> =
            spans.filter(|(span, _)| !span.is_empty()).collect();
        tables.sort_by_key(|(span, _)| span.end);
        self.for_each_value(ValueKind::VTable, |value| {
            let table = tables.get(tables.partition_point(|(span, _)| span.end <= *value));
            *value = table
                .filter(|(span, _)| span.contains(value))
                .map_or(0, |&(_, name)| name);
        });
    }

    fn for_each_value(&mut self, kind: ValueKind, mut visit: impl FnMut(&mut u64)) {
        for site in self.sites.iter().filter(|site| site.kind == kind) {
            self.counts[site.counts.clone()]
                .iter_mut()
                .for_each(|seen| visit(&mut seen.value));
        }
    }
}

/// The stretch of a value record's values that each site has, if the first is at `start`.
fn site_ranges(start: usize, sizes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    sizes.iter().scan(start, |end, &size| {
        let start = *end;
        *end += usize::from(size);
        Some(start..*end)
    })
}

impl ValueKind {
    pub(crate) fn from_stored(kind: profraw::ValueKind) -> bytespec::Result<Self> {
        Self::ALL
            .into_iter()
            .find(|known| known.to_stored() == kind)
            .ok_or_else(unknown_variant)
    }

    pub(crate) fn to_stored(self) -> profraw::ValueKind {
        match self {
            Self::CallTarget => profraw::ValueKind::CallTarget,
            Self::MemorySize => profraw::ValueKind::MemorySize,
            Self::VTable => profraw::ValueKind::VTable,
        }
    }
}
