//! The profile of one program or library, as its bytes have it.

use std::sync::Arc;

use bytespec::prelude::*;

use bytespec_formats::profraw::{FormatWord, RawMagic, RawProfileView, TimestampView};

use crate::chunk::{ChunkCache, NameList};
use crate::correlate::{self, Binary};
use crate::counters::{self, Counters};
use crate::error::{Error, ErrorKind, misfit};
use crate::record::{Placement, Record, inside};
use crate::uniformity::Uniformity;

/// Records share counters when a linker folds identical functions, but never this often.
const MAX_SHARING: usize = 64;
const FREE_SHARING: usize = 1 << 20;

/// One profile of a raw file, with the binary that holds its records if it is correlated.
pub(crate) struct Module<'a, 'b> {
    pub(crate) view: RawProfileView<'a>,
    pub(crate) counters: Counters<'a>,
    /// Its place in the file.
    index: usize,
    pub(crate) binary: Option<(usize, &'b Binary)>,
}

impl<'a, 'b> Module<'a, 'b> {
    pub(crate) fn new(
        view: RawProfileView<'a>,
        index: usize,
        binaries: &'b [Binary],
    ) -> Result<Self, Error> {
        let mut module = Self::alone(view, index)?;
        if module.is_correlated() {
            if !view.uniform_counters().is_empty() {
                let message = format!(
                    "`{}` in a correlated profile",
                    module.path("uniform_counters")
                );
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            module.binary = Some(correlate::find_binary(view, module.counters, binaries)?);
        }
        Ok(module)
    }

    /// With no binary, so that a correlated one has no records.
    pub(crate) fn alone(view: RawProfileView<'a>, index: usize) -> Result<Self, Error> {
        Ok(Self {
            view,
            counters: Counters::of(view)?,
            index,
            binary: None,
        })
    }

    pub(crate) fn is_correlated(&self) -> bool {
        self.view.records().is_empty() && self.view.num_counters() > 0
    }

    pub(crate) fn has_timestamps(&self) -> bool {
        has_timestamps(self.view.format())
    }

    pub(crate) fn binary_ids(&self) -> impl Iterator<Item = &'a [u8]> {
        self.view.binary_ids().iter().map(|id| id.bytes())
    }

    /// Where each record's counts are, checked against the sections.
    pub(crate) fn records(&self) -> Result<Vec<Record>, Error> {
        let records = match self.binary {
            Some((_, binary)) => binary.records(self.view, self.counters, self.has_timestamps())?,
            None => self.own_records()?,
        };
        let claimed = records.iter().fold(0_usize, |sum, record| {
            sum.saturating_add(record.counters.len() + record.bitmap.len())
        });
        let stored = self.counters.bytes.len() + self.view.bitmaps().len();
        if claimed.saturating_sub(FREE_SHARING) / MAX_SHARING > stored {
            let path = self.path("records");
            let message =
                format!("`{path}` claim {claimed} bytes of counters, but share only {stored}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(records)
    }

    fn own_records(&self) -> Result<Vec<Record>, Error> {
        let (view, counters) = (self.view, self.counters);
        let addressing = self.addressing()?;
        let (counters_delta, bitmaps_delta) = (view.counters_delta(), view.bitmaps_delta());
        let (bitmaps_size, has_timestamps) = (view.bitmaps().len(), self.has_timestamps());
        let mut records = Vec::with_capacity(view.records().len());
        for (index, data) in view.records().iter().enumerate() {
            let placement = Placement {
                name_md5: data.name_md5(),
                hash: data.hash(),
                counter_offset: addressing.offset(index, data.counter_ptr(), counters_delta),
                num_counters: data.num_counters().into(),
                bitmap_offset: addressing.offset(index, data.bitmap_ptr(), bitmaps_delta),
                num_bitmap_bytes: data.num_bitmap_bytes().into(),
                sites: [data.call_sites(), data.size_sites(), data.vtable_sites()],
            };
            let record = placement.check(counters, bitmaps_size, has_timestamps);
            records.push(record.map_err(|problem| self.corrupt_record(index, problem))?);
        }
        Ok(records)
    }

    fn addressing(&self) -> Result<Addressing, Error> {
        let (version, stride) = (self.view.format().version(), self.view.records().stride());
        Ok(Addressing::new(self.view.magic()?, version, stride))
    }

    /// The records that ran on a GPU, by their index.
    pub(super) fn uniformity(&self, records: &[Record]) -> Result<Vec<(usize, Uniformity)>, Error> {
        let (view, mut found) = (self.view, Vec::new());
        let section = view.uniform_counters().as_bytes();
        if section.is_empty() {
            return Ok(found);
        }
        let addressing = self.addressing()?;
        for (index, (data, record)) in view.records().iter().zip(records).enumerate() {
            let pointer @ 1.. = data.uniform_counter_ptr() else {
                continue;
            };
            let counts = self.counters.decode(record.counters.clone());
            let offset = addressing.offset(index, pointer, view.uniform_counters_delta());
            let range = inside(offset, size_of_val(&counts[..]) as u64, section.len()).ok_or_else(
                || {
                    self.corrupt_record(
                        index,
                        "its uniform counters are outside their section".to_owned(),
                    )
                },
            )?;
            let uniform = counters::words(&section[range], view.endian());
            found.push((
                index,
                Uniformity::from_counts(counts.into_iter().zip(uniform)),
            ));
        }
        Ok(found)
    }

    pub(super) fn names(&self, chunks: &ChunkCache) -> Result<Vec<Arc<NameList>>, Error> {
        match self.binary {
            Some((_, binary)) => Ok(binary.names()),
            None => chunks
                .read(self.view.names().iter())
                .map_err(self.locate("names")),
        }
    }

    /// Adds the time and the name of each function that ran.
    pub(super) fn first_calls(
        &self,
        records: &[Record],
        calls: &mut Vec<(u64, u64)>,
    ) -> Result<(), Error> {
        for record in records {
            let bytes = &self.counters.bytes[record.timestamp()];
            let ticks = TimestampView::from_bytes_as(bytes, self.view.endian())?.ticks();
            if ticks != 0 && ticks != u64::MAX {
                calls.push((ticks, record.name_md5));
            }
        }
        Ok(())
    }

    pub(super) fn path(&self, section: &str) -> String {
        format!("profiles[{}].{section}", self.index)
    }

    /// Completes the path of an error from inside a section.
    pub(super) fn locate(&self, section: &'static str) -> impl FnOnce(bytespec::Error) -> Error {
        let index = self.index;
        move |error| {
            error
                .in_field(section)
                .in_element(index)
                .in_field("profiles")
                .into()
        }
    }

    pub(super) fn corrupt_record(&self, index: usize, problem: String) -> Error {
        match self.view.records().get(index) {
            Some(data) => {
                let path = self.path(&format!("records[{index}]"));
                Error::corrupt(path, data.byte_range().start, problem)
            }
            None => misfit(problem),
        }
    }
}

/// With function-entry coverage, clang sets the temporal flag if asked to, but adds no timestamps.
pub(crate) fn has_timestamps(format: FormatWord) -> bool {
    format.temporal() && !format.entries_only()
}

/// How a record's pointers lead to offsets in a section.
#[derive(Clone, Copy)]
pub(crate) struct Addressing {
    /// A 32-bit program's deltas are zero-extended, so 64-bit arithmetic would not wrap as its did.
    pointer_mask: u64,
    /// How much further on each record's pointers count from.
    step: u64,
}

impl Addressing {
    pub(crate) fn new(magic: RawMagic, version: u32, stride: usize) -> Self {
        Self {
            pointer_mask: match magic {
                RawMagic::Pointers32 => u32::MAX.into(),
                _ => u64::MAX,
            },
            step: if version >= 8 { stride as u64 } else { 0 },
        }
    }

    /// The offset that a pointer of the record at `index` leads to.
    #[inline]
    pub(crate) fn offset(self, index: usize, pointer: u64, delta: u64) -> u64 {
        pointer
            .wrapping_sub(delta)
            .wrapping_add(index as u64 * self.step)
            & self.pointer_mask
    }

    /// The inverse of [`offset`](Self::offset).
    pub(crate) fn pointer(self, index: usize, offset: u64, delta: u64) -> u64 {
        offset
            .wrapping_add(delta)
            .wrapping_sub(index as u64 * self.step)
            & self.pointer_mask
    }
}
