//! What all runs of one program have in common.

use std::ops::Range;
use std::sync::Arc;

use bytespec::prelude::*;
use bytespec_formats::profraw::Timestamp;
use foldhash::HashMap;

use super::counters::Counters;
use super::module::Module;
use crate::error::Error;
use crate::name::{ChunkCache, NameList};
use crate::profile::ValueKind;

/// A module's functions, and where their counts are.
pub(crate) struct Layout {
    pub(crate) records: Vec<Record>,
    lists: Vec<Arc<NameList>>,
    /// For each record, its name's list and its place there.
    names: Vec<(usize, usize)>,
}

/// One function. Its ranges lie inside the module's sections.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Record {
    pub(crate) name_md5: u64,
    pub(crate) hash: u64,
    /// The bytes of one counter or more, after the timestamp if there is one.
    pub(crate) counters: Range<usize>,
    pub(crate) bitmap: Range<usize>,
    pub(crate) sites: [u16; ValueKind::ALL.len()],
}

/// What a file says of a function, before it is checked. Offsets are in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    pub(crate) name_md5: u64,
    pub(crate) hash: u64,
    pub(crate) counter_offset: u64,
    pub(crate) num_counters: u64,
    pub(crate) bitmap_offset: u64,
    pub(crate) num_bitmap_bytes: u64,
    pub(crate) sites: [u16; ValueKind::ALL.len()],
}

impl Layout {
    /// Finds the names of a module's [records](Module::records).
    pub(crate) fn new(
        module: &Module,
        records: Vec<Record>,
        chunks: &ChunkCache,
    ) -> Result<Self, Error> {
        let lists = module.names(chunks)?;
        let all = || {
            lists.iter().enumerate().flat_map(|(list_index, list)| {
                list.hashes()
                    .enumerate()
                    .map(move |(index, md5)| (md5, (list_index, index)))
            })
        };
        // Names are often in the order of their records, and then need no index.
        let in_order = records
            .iter()
            .zip(all())
            .take_while(|(record, (md5, _))| record.name_md5 == *md5);
        let mut names = Vec::with_capacity(records.len());
        names.extend(in_order.map(|(_, (_, place))| place));
        let mut places = HashMap::default();
        if names.len() < records.len() {
            places.reserve(records.len());
            places.extend(all());
        }
        for (index, Record { name_md5, .. }) in records.iter().enumerate().skip(names.len()) {
            names.push(*places.get(name_md5).ok_or_else(|| {
                module.corrupt_record(
                    index,
                    format!("none of the names has the MD5 {name_md5:#018x}"),
                )
            })?);
        }
        Ok(Self {
            records,
            lists,
            names,
        })
    }

    pub(crate) fn name(&self, record: usize) -> &[u8] {
        let (list, index) = self.names[record];
        self.lists[list].name(index)
    }

    /// The bytes that it takes, apart from the names, which it shares.
    pub(crate) fn memory(&self) -> usize {
        size_of_val(&self.records[..]) + size_of_val(&self.names[..])
    }
}

impl Record {
    /// In a temporal profile, the bytes of its timestamp among those of the counters.
    pub(crate) fn timestamp(&self) -> Range<usize> {
        self.counters.start - Timestamp::ALLOCATED_SIZE..self.counters.start
    }

    pub(crate) fn has_sites(&self) -> bool {
        self.sites != [0; ValueKind::ALL.len()]
    }
}

impl Placement {
    /// Fails with a description of what lies outside its section.
    #[inline(always)]
    pub(crate) fn check(
        self,
        counters: Counters,
        bitmaps_size: usize,
        has_timestamp: bool,
    ) -> Result<Record, String> {
        let Self {
            counter_offset,
            num_counters,
            bitmap_offset,
            num_bitmap_bytes,
            ..
        } = self;
        let (size, section_size) = (
            num_counters.saturating_mul(counters.size() as u64),
            counters.bytes.len(),
        );
        let mut range = inside(counter_offset, size, section_size).ok_or_else(|| {
            format!(
                "its {num_counters} counters at offset {} of their section \
                     are not among its {section_size} bytes",
                counter_offset.cast_signed()
            )
        })?;
        if has_timestamp {
            range.start += Timestamp::ALLOCATED_SIZE;
        }
        if range.is_empty() {
            return Err("it has no counters".to_owned());
        }
        let bitmap = match num_bitmap_bytes {
            0 => 0..0,
            _ => inside(bitmap_offset, num_bitmap_bytes, bitmaps_size).ok_or_else(|| {
                format!(
                    "its {num_bitmap_bytes} bitmap bytes at offset {} of their section \
                     are not among its {bitmaps_size} bytes",
                    bitmap_offset.cast_signed()
                )
            })?,
        };
        Ok(Record {
            name_md5: self.name_md5,
            hash: self.hash,
            counters: range,
            bitmap,
            sites: self.sites,
        })
    }
}

pub(super) fn inside(start: u64, count: u64, limit: usize) -> Option<Range<usize>> {
    let end = usize::try_from(start.checked_add(count)?).ok()?;
    (end <= limit).then_some(start as usize..end)
}
