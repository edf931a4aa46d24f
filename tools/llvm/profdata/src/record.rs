//! Where a function's counts are in a raw profile.

use std::ops::Range;

use bytespec::prelude::*;
use bytespec_formats::profraw::Timestamp;

use crate::counters::Counters;
use crate::profile::ValueKind;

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

pub(crate) fn inside(start: u64, count: u64, limit: usize) -> Option<Range<usize>> {
    let end = usize::try_from(start.checked_add(count)?).ok()?;
    (end <= limit).then_some(start as usize..end)
}
