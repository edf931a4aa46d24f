//! Rewriting a raw profile in another version or byte order.

use bytespec::Options;
use bytespec::prelude::*;
use bytespec_formats::profraw::{
    Counts, DataRecord, DataRecordParams, RawFile, RawFileView, RawMagic, RawProfile,
    RawProfileCounters, RawProfileView, ShiftedCounts, ShiftedCountsParams, Timestamp,
};

use crate::chunk::ChunkCache;
use crate::error::{Error, ErrorKind, explain_version};
use crate::form::Form;
use crate::raw::{Addressing, Layout, Module, Values, has_timestamps};
use crate::record::Record;

/// What [`convert`] changes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConvertOptions {
    /// The raw version to write: 5, or 7 to 11.
    pub version: Option<u32>,
    /// The byte order to write.
    pub endian: Option<ByteOrder>,
    /// Whether to leave out the build IDs, for which version 5 has no place.
    pub drop_binary_ids: bool,
}

/// Rewrites a raw profile, so that the tools of another LLVM release can read it.
///
/// # Errors
///
/// If the file is damaged, or the version cannot hold all of it. The message names what would be lost.
pub fn convert(bytes: &[u8], options: &ConvertOptions) -> Result<Vec<u8>, Error> {
    if Form::of(bytes)? != Form::Raw {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "only a raw profile can be converted",
        ));
    }
    let view = RawFileView::from_bytes(bytes).map_err(explain_version)?;
    let mut file: RawFile = view.to_value()?;
    let count = file.profiles.len();
    for (index, (view, profile)) in view.profiles().iter().zip(&mut file.profiles).enumerate() {
        let records = checked_records(view, index)?;
        if options.drop_binary_ids {
            profile.binary_ids.clear();
        }
        if let Some(order) = options.endian.filter(|&order| order != profile.endian) {
            reorder(profile, records.as_deref(), order)?;
        }
        if let Some(version) = options
            .version
            .filter(|&version| version != profile.format.version())
        {
            check_holds(profile, records.is_none(), version)?;
            set_version(profile, version)?;
        }
        if index + 1 < count {
            // LLVM only finds the next header at a multiple of 8.
            let size = profile.encoded_size()? as u64;
            profile.gap += size.next_multiple_of(8) - size;
        }
    }
    Ok(file.to_bytes()?)
}

/// Checks what a merge would, so that damage is not passed on. A correlated profile has no records.
fn checked_records(view: RawProfileView, index: usize) -> Result<Option<Vec<Record>>, Error> {
    let module = Module::alone(view, index)?;
    if module.is_correlated() {
        return Ok(None);
    }
    let layout = Layout::new(&module, module.records()?, &ChunkCache::default())?;
    Values::read(&module, &layout.records)?;
    Ok(Some(layout.records))
}

fn reorder(
    profile: &mut RawProfile,
    records: Option<&[Record]>,
    order: ByteOrder,
) -> Result<(), Error> {
    if let (RawProfileCounters::Words(words), Some(records)) = (&mut profile.counters, records) {
        *words = reordered_words(std::mem::take(words), records, profile.endian, order)?;
    }
    // The spec cannot place timestamps among one-byte counters.
    if let RawProfileCounters::Bytes(bytes) = &mut profile.counters
        && has_timestamps(profile.format)
    {
        let records = records.ok_or_else(|| {
            refusal("another byte order would lose the timestamps, which only the binary can place")
        })?;
        if overlap_in_part(records) {
            return Err(refusal(
                "another byte order would lose counters that lie in another function's timestamp",
            ));
        }
        let old = bytes.clone();
        for range in records.iter().map(Record::timestamp) {
            let timestamp = Timestamp::from_bytes_as(&old[range.clone()], profile.endian)?;
            bytes[range].copy_from_slice(&timestamp.to_bytes_as(order)?);
        }
    }
    profile.endian = order;
    Ok(())
}

/// On Windows, counters start some bytes into their section, and so straddle its words.
fn reordered_words(
    words: Vec<u64>,
    records: &[Record],
    old: ByteOrder,
    new: ByteOrder,
) -> Result<Vec<u64>, Error> {
    const WORD: usize = size_of::<u64>();
    let mut shifts = records.iter().map(|record| record.counters.start % WORD);
    let shift = shifts.next().unwrap_or(0);
    if shifts.any(|other| other != shift) {
        return Err(refusal(
            "another byte order would lose counters that are not aligned with the others",
        ));
    }
    if shift == 0 {
        return Ok(words);
    }
    let options = Options::new().params(ShiftedCountsParams::new(
        shift as u64,
        words.len() as u64 - 1,
    ));
    let bytes = Counts::new(words).to_bytes_as(old)?;
    let section = ShiftedCounts::from_bytes_with(&bytes, options.endian(old))?;
    Ok(Counts::from_bytes_as(&section.to_bytes_with(options.endian(new))?, new)?.counts)
}

/// Records of a function that the linker kept once start at the same place, which does not count.
fn overlap_in_part(records: &[Record]) -> bool {
    let span = |record: &Record| (record.timestamp().start, record.counters.end);
    let mut spans: Vec<(usize, usize)> = records.iter().map(span).collect();
    spans.sort_unstable();
    spans
        .windows(2)
        .any(|pair| pair[0].0 != pair[1].0 && pair[0].1 > pair[1].0)
}

fn check_holds(profile: &RawProfile, is_correlated: bool, version: u32) -> Result<(), Error> {
    let format = profile.format;
    let any = |test: fn(&DataRecord) -> bool| profile.records.iter().any(test);
    let has_vtables = !profile.vtables.is_empty() || !profile.vtable_names.is_empty();
    let features = [
        (
            !profile.binary_ids.is_empty(),
            7,
            "binary IDs (see --drop-binary-ids)",
        ),
        (format.byte_counters(), 8, "one-byte counters"),
        (format.entries_only(), 8, "the function-entry-only flag"),
        (format.temporal(), 8, "temporal timestamps"),
        (is_correlated, 8, "correlation"),
        (!profile.bitmaps.is_empty(), 9, "MC/DC bitmaps"),
        (
            has_vtables || any(|record| record.vtable_sites > 0),
            10,
            "vtable profiles",
        ),
        (format.loop_entries(), 10, "the loop-entries flag"),
        (!profile.uniform_counters.is_empty(), 11, "uniform counters"),
        (any(|record| record.wave_size > 0), 11, "GPU wave sizes"),
    ];
    let lost = features
        .into_iter()
        .filter(|&(is_present, since, _)| is_present && since > version);
    let lost: Vec<&str> = lost.map(|(.., feature)| feature).collect();
    if !lost.is_empty() {
        return Err(refusal(format!(
            "raw version {version} would lose {}",
            lost.join(" and ")
        )));
    }
    if is_correlated && !format.debug_info_correlated() {
        return Err(refusal(
            "another version would lose the correlation with the binary, whose records stay in this one",
        ));
    }
    Ok(())
}

fn refusal(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::WouldLoseData, message)
}

fn set_version(profile: &mut RawProfile, version: u32) -> Result<(), Error> {
    move_pointers(profile, version)?;
    profile.format = profile.format.with_version(version)?;
    profile.last_value_kind = if version >= 10 { 2 } else { 1 };
    if version < 9 {
        (profile.padding_after_bitmaps, profile.bitmaps_delta) = (0, 0);
    }
    (
        profile.padding_after_uniform_counters,
        profile.uniform_counters_delta,
    ) = (0, 0);
    Ok(())
}

/// Pointers depend on the size of a record, and are relative only from version 8. The new ones are
/// those of a program whose sections follow its records, so that no reader's arithmetic has to wrap.
fn move_pointers(profile: &mut RawProfile, version: u32) -> Result<(), Error> {
    let old_version = profile.format.version();
    let (old_stride, stride) = (
        stride(profile.magic, old_version)?,
        stride(profile.magic, version)?,
    );
    let old = Addressing::new(profile.magic, old_version, old_stride);
    let new = Addressing::new(profile.magic, version, stride);
    let delta = (profile.records.len() * stride) as u64;
    for (index, record) in profile.records.iter_mut().enumerate() {
        let moved =
            |pointer, old_delta| new.pointer(index, old.offset(index, pointer, old_delta), delta);
        record.counter_ptr = moved(record.counter_ptr, profile.counters_delta);
        record.bitmap_ptr = match record.num_bitmap_bytes {
            0 => 0,
            _ => moved(record.bitmap_ptr, profile.bitmaps_delta),
        };
        record.uniform_counter_ptr = 0;
    }
    (profile.counters_delta, profile.bitmaps_delta) = (delta, delta);
    Ok(())
}

fn stride(magic: RawMagic, version: u32) -> Result<usize, Error> {
    let word = if magic == RawMagic::Pointers64 { 8 } else { 4 };
    Ok(DataRecordParams::new(version.into(), word).stride()? as usize)
}
