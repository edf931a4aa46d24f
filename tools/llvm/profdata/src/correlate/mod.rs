//! Correlation: a program can leave its records and names out of its profiles, and keep them in its
//! ELF file.

mod dwarf;
mod gap;

use std::ops::Range;
use std::sync::Arc;

use bytespec::Options;
use bytespec::prelude::*;
use bytespec_formats::profraw::{DataRecordParams, DataRecordView, NameChunkView, RawProfileView};
use foldhash::HashSet;

use crate::chunk::{ChunkCache, NameList};
use crate::counters::Counters;
use crate::elf::Elf;
use crate::error::{Error, lacking, misfit};
use crate::name::{Hex, Name};
use crate::record::{Placement, Record};
pub(crate) use gap::Gap;

/// Where a program keeps what its profiles leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Correlation {
    /// In sections that are not loaded: `-profile-correlate=binary`.
    Sections,
    /// In DWARF: `-profile-correlate=debug-info`.
    DebugInfo,
}

/// What a program's file says about its counters.
#[derive(Debug)]
pub struct Binary {
    build_id: Option<Vec<u8>>,
    /// The addresses of the two sections that a profile copies.
    counters: Range<u64>,
    bitmaps: Range<u64>,
    names: Vec<Arc<NameList>>,
    records: Records,
    gaps: Vec<(Gap, Name)>,
}

/// Their offsets are addresses.
#[derive(Debug)]
enum Records {
    /// Only a profile says which version these bytes have.
    Stored {
        bytes: Vec<u8>,
        order: ByteOrder,
        word: u64,
    },
    Described(Vec<Placement>),
}

impl Binary {
    /// Reads an ELF file of any width and byte order.
    pub fn from_elf(bytes: &[u8], correlation: Correlation) -> Result<Self, Error> {
        let elf = Elf::read(bytes)?;
        let counters = elf.addresses("__llvm_prf_cnts")?.ok_or_else(|| {
            lacking("it has no section `__llvm_prf_cnts`, so it is not instrumented")
        })?;
        let mut gaps = Vec::new();
        let (records, names) = match correlation {
            Correlation::Sections => read_sections(&elf)?,
            Correlation::DebugInfo => {
                let found = dwarf::read(&elf)?;
                gaps = found.gaps;
                (
                    Records::Described(found.placements),
                    vec![Arc::new(found.names)],
                )
            }
        };
        Ok(Self {
            build_id: elf.view.build_id()?.map(Vec::from),
            counters,
            bitmaps: elf.addresses("__llvm_prf_bits")?.unwrap_or_default(),
            names,
            records,
            gaps,
        })
    }

    pub(crate) fn names(&self) -> Vec<Arc<NameList>> {
        self.names.clone()
    }

    /// The functions that it does not describe in full, for a profile of a raw version.
    pub(crate) fn gaps(&self, version: u32) -> Vec<(Gap, Name)> {
        let placements = self.placements(version).unwrap_or_default();
        let is_placed = |placement: &&Placement| self.counters.contains(&placement.counter_offset);
        let (placed, lost): (Vec<&Placement>, Vec<&Placement>) =
            placements.iter().partition(is_placed);
        let mut lost: HashSet<u64> = lost.iter().map(|placement| placement.name_md5).collect();
        // Where the linker kept one of several copies, nothing is lost.
        for placement in placed {
            lost.remove(&placement.name_md5);
        }
        let names = self.names.iter().flat_map(|list| list.names());
        let lost = names.filter(|name| lost.remove(&name.md5()));
        lost.map(|name| (Gap::Counters, name))
            .chain(self.gaps.iter().cloned())
            .collect()
    }

    /// The records of a profile that this program wrote.
    pub(crate) fn records(
        &self,
        view: RawProfileView,
        counters: Counters,
        has_timestamps: bool,
    ) -> Result<Vec<Record>, Error> {
        let mut placements = self.placements(view.format().version())?;
        // A linker that drops a function's counters, or keeps one copy of them, leaves its description.
        let mut seen = HashSet::default();
        placements.retain(|placement| {
            self.counters.contains(&placement.counter_offset)
                && seen.insert(placement.counter_offset)
        });
        if placements.is_empty() {
            return Err(misfit(
                "no function's counters are in `__llvm_prf_cnts`".to_owned(),
            ));
        }
        let check = |mut placement: Placement| {
            placement.counter_offset -= self.counters.start;
            placement.bitmap_offset = placement.bitmap_offset.wrapping_sub(self.bitmaps.start);
            placement.check(counters, view.bitmaps().len(), has_timestamps)
        };
        placements
            .into_iter()
            .map(check)
            .collect::<Result<_, _>>()
            .map_err(misfit)
    }

    fn placements(&self, version: u32) -> Result<Vec<Placement>, Error> {
        let (bytes, options) = match &self.records {
            Records::Described(placements) => return Ok(placements.clone()),
            Records::Stored { bytes, order, word } => (
                bytes,
                Options::new()
                    .endian(*order)
                    .params(DataRecordParams::new(version.into(), *word)),
            ),
        };
        let place = |data: DataRecordView<ByteOrder>| Placement {
            name_md5: data.name_md5(),
            hash: data.hash(),
            counter_offset: data.counter_ptr(),
            num_counters: data.num_counters().into(),
            bitmap_offset: data.bitmap_ptr(),
            num_bitmap_bytes: data.num_bitmap_bytes().into(),
            ..Placement::default()
        };
        DataRecordView::each_in_with(bytes, options)
            .map(|data| data.map(place).map_err(|error| misfit(error.to_string())))
            .collect()
    }

    fn counters_size(&self) -> u64 {
        self.counters.end - self.counters.start
    }
}

fn read_sections(elf: &Elf) -> Result<(Records, Vec<Arc<NameList>>), Error> {
    let section = |name| {
        elf.content(name)?.ok_or_else(|| {
            lacking(format!(
                "it has no section `{name}`: it is stripped, or was not built with -profile-correlate=binary"
            ))
        })
    };
    let records = Records::Stored {
        bytes: section("__llvm_covdata")?.into_owned(),
        order: elf.order,
        word: elf.word,
    };
    let names = section("__llvm_covnames")?;
    let names = NameChunkView::each_in(&names)
        .collect::<Result<Vec<_>, _>>()
        .and_then(|chunks| ChunkCache::default().read(chunks.into_iter()))
        .map_err(|error| error.in_field("__llvm_covnames"))?;
    Ok((records, names))
}

/// The binary that wrote a correlated profile, and its index.
pub(crate) fn find_binary<'b>(
    view: RawProfileView,
    counters: Counters,
    binaries: &'b [Binary],
) -> Result<(usize, &'b Binary), Error> {
    if binaries.is_empty() {
        let flag = match view.format().debug_info_correlated() {
            true => "--debug-info",
            false => "--binary-file",
        };
        return Err(lacking(format!(
            "the profile is correlated: it has only counters, and needs its ELF file, given with {flag}"
        )));
    }
    let ids = || view.binary_ids().iter().map(|id| id.bytes());
    let mut candidates: Vec<(usize, &Binary)> = binaries.iter().enumerate().collect();
    if let Some(first) = ids().next() {
        candidates.retain(|(_, binary)| ids().any(|id| binary.build_id.as_deref() == Some(id)));
        if candidates.is_empty() {
            let describe = |binary: &Binary| {
                binary
                    .build_id
                    .as_ref()
                    .map_or("none".to_owned(), |id| Hex(id).to_string())
            };
            let given: Vec<String> = binaries.iter().map(describe).collect();
            return Err(lacking(format!(
                "the build ID differs: the profile has {}, and the ELF file has {}",
                Hex(first),
                given.join(" or ")
            )));
        }
    }
    // Without a build ID, this is all the evidence that there is.
    let size = counters.bytes.len() as u64;
    candidates.retain(|(_, binary)| {
        binary.counters_size().div_ceil(counters.size() as u64) == view.num_counters()
    });
    match candidates[..] {
        [] => Err(misfit(format!(
            "`__llvm_prf_cnts` does not have the profile's {size} bytes"
        ))),
        [_, _, ..] if ids().next().is_none() => Err(lacking(
            "the profile has no build ID, and several of the ELF files could be its own",
        )),
        [found, ..] => Ok(found),
    }
}
