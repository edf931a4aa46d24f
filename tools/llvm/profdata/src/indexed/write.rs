use bytespec::Compressed;
use bytespec::prelude::*;
use bytespec_formats::profdata::{
    self, BinaryIds, Cutoff, FunctionBucket, FunctionEntry, FunctionEntryData, FunctionRecord,
    FunctionSlot, FunctionTable, IndexedProfile, PackedBits, VTableNames,
};
use bytespec_formats::profraw::{
    self, BinaryId, NameChunk, NameChunkText, ValueBlock, ValueRecord,
};
use bytespec_sampleprof::DEFAULT_CUTOFFS;
use foldhash::HashSet;

use super::version::IndexVersion;
use crate::chunk::SEPARATOR;
use crate::error::{Error, ErrorKind};
use crate::heap::HeapProfile;
use crate::name::Name;
use crate::profile::{Function, Profile, Traces, ValueSites};
use crate::slots::{slot_of, slots_for};
use crate::summary::Summary;

impl Profile {
    /// The bytes of the indexed form. Versions before 9 leave out the binary IDs.
    ///
    /// # Errors
    ///
    /// If the version cannot hold anything else that the profile has, or if the profile repeats a name
    /// and hash, which the result of a [`Merger`](crate::Merger) never does.
    pub fn into_indexed(self, version: IndexVersion) -> Result<Vec<u8>, Error> {
        Ok(self.into_indexed_value(version)?.to_bytes()?)
    }

    /// As [`into_indexed`](Self::into_indexed), but as a value of the `profdata` spec, not yet written.
    pub fn into_indexed_value(self, version: IndexVersion) -> Result<IndexedProfile, Error> {
        version.check_holds(&self)?;
        let format = self.flags.to_word().with_heap(self.heap.is_some());
        let summary = |is_context_sensitive| {
            let functions = self.functions.iter();
            summarise(functions.filter(|f| f.is_context_sensitive() == is_context_sensitive))
        };
        Ok(IndexedProfile::new(
            format.with_version(version.get())?,
            0,
            0,
            Some(summary(false)),
            self.flags.context_sensitive.then(|| summary(true)),
            table(self.functions, version)?,
            self.heap
                .as_ref()
                .map(HeapProfile::to_section)
                .transpose()?,
            version
                .has_binary_ids()
                .then(|| binary_ids(self.binary_ids)),
            version
                .has_vtables()
                .then(|| vtable_names(&self.vtable_names)),
            self.flags.temporal.then(|| traces(self.traces)),
        ))
    }
}

fn summarise<'a>(functions: impl Iterator<Item = &'a Function>) -> profdata::Summary {
    let summary = Summary::of(functions);
    let cutoffs = summary.cutoffs(&DEFAULT_CUTOFFS).map(|cutoff| {
        Cutoff::new(
            cutoff.parts_per_million.into(),
            cutoff.min_count,
            cutoff.counts,
        )
    });
    profdata::Summary::new(
        summary.functions,
        summary.counters,
        summary.max_first_count,
        summary.max_first_count.max(summary.max_later_count),
        summary.max_later_count,
        summary.total,
        Vec::new(),
        cutoffs.collect(),
    )
}

/// Entries and records are kept sorted, so that the bytes do not depend on the order of the functions.
fn table(functions: Vec<Function>, version: IndexVersion) -> Result<FunctionTable, Error> {
    let names = functions.iter().map(|function| function.name.md5());
    let names = names.collect::<HashSet<u64>>().len();
    let size = slots_for(names);
    let mut slots = vec![FunctionSlot::default(); size];
    for function in functions {
        let bucket = &mut slots[slot_of(function.name.md5(), size)].bucket;
        insert(bucket.get_or_insert_default(), function, version)?;
    }
    Ok(FunctionTable::new(names as u64, slots))
}

fn insert(
    bucket: &mut FunctionBucket,
    function: Function,
    version: IndexVersion,
) -> Result<(), Error> {
    let Function {
        name,
        hash,
        counters,
        bitmap,
        values,
        uniformity,
    } = function;
    let kinds = values
        .into_iter()
        .map(value_record)
        .collect::<Result<_, _>>()?;
    let mut record = FunctionRecord::new(
        hash,
        counters,
        Vec::new(),
        None,
        None,
        Some(ValueBlock::new(kinds)),
    );
    if version.packs_bits() {
        record.packed_bitmap = Some(PackedBits::new(bitmap));
        record.uniformity = Some(PackedBits::new(uniformity.to_bits()));
    } else {
        record.bitmap = bitmap.into_iter().map(u64::from).collect();
    }
    match bucket
        .entries
        .binary_search_by_key(&name.md5(), |entry| entry.name_md5)
    {
        Ok(index) => {
            if let FunctionEntryData::Records(records) = &mut bucket.entries[index].data {
                let Err(place) = records.binary_search_by_key(&hash, |record| record.hash) else {
                    let message =
                        format!("`{name}` has two records of one hash; merge the profile first");
                    return Err(Error::new(ErrorKind::WouldLoseData, message));
                };
                records.insert(place, record);
            }
        }
        Err(place) => {
            let entry = FunctionEntry::new(
                name.md5(),
                name.into_bytes(),
                FunctionEntryData::Records(vec![record]),
            );
            // Most buckets have one entry, and a `Vec` would make room for four.
            bucket.entries.reserve_exact(1);
            bucket.entries.insert(place, entry);
        }
    }
    Ok(())
}

fn value_record(values: ValueSites) -> Result<ValueRecord, Error> {
    let sizes: Result<Vec<u8>, _> = values
        .sites
        .iter()
        .map(|site| u8::try_from(site.len()))
        .collect();
    let sizes = sizes.map_err(|_| {
        Error::new(
            ErrorKind::WouldLoseData,
            "a site has over 255 values; merge the profile first",
        )
    })?;
    let counts = values.sites.iter().flatten();
    let counts = counts.map(|seen| profraw::ValueCount::new(seen.value, seen.count));
    Ok(ValueRecord::new(
        values.kind.to_stored(),
        sizes,
        counts.collect(),
    ))
}

fn binary_ids(mut ids: Vec<Vec<u8>>) -> BinaryIds {
    ids.sort_unstable();
    ids.dedup();
    let ids = ids.into_iter().map(BinaryId::new);
    BinaryIds::new(ids.collect())
}

fn vtable_names(names: &[Name]) -> VTableNames {
    let names: Vec<&[u8]> = names.iter().map(Name::as_bytes).collect();
    let chunk = (!names.is_empty()).then(|| {
        NameChunk::new(
            NameChunkText::Packed(Compressed::new(names.join(&SEPARATOR))),
            0,
        )
    });
    VTableNames::new(Vec::from_iter(chunk))
}

fn traces(traces: Traces) -> profdata::Traces {
    let sample = traces.sample.into_iter();
    let sample = sample.map(|trace| profdata::Trace::new(trace.weight, trace.functions));
    profdata::Traces::new(traces.seen, sample.collect())
}
