//! Samples of accesses to static data, which version 4 keeps beside the heap profile.

use std::collections::BTreeSet;

use bytespec::Compressed;
use bytespec_formats::profdata::{self as stored, DataAccessesView};
use bytespec_formats::profraw::{NameChunk, NameChunkText};

use super::sets::{IndexMap, IndexSet, extend_distinct};
use crate::chunk::{ChunkCache, SEPARATOR};
use crate::error::Error;
use crate::name::Name;

/// Many records name one file.
type Text = std::sync::Arc<[u8]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct DataAccesses {
    pub(super) sampled: IndexMap<Datum, Samples>,
    pub(super) cold_symbols: BTreeSet<Text>,
    pub(super) cold_literals: BTreeSet<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Datum {
    Symbol(Text),
    /// The hash of a string literal.
    Literal(u64),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Samples {
    pub(super) count: u64,
    /// The file and line of each definition.
    pub(super) locations: Vec<(Text, u32)>,
}

impl DataAccesses {
    pub(super) fn read(view: DataAccessesView) -> Result<Self, Error> {
        let lists = ChunkCache::default().read(view.names().iter());
        let lists = lists.map_err(|error| error.in_field("heap.data_accesses.names"))?;
        let names = lists.iter().flat_map(|list| list.names());
        let mut names = names.map(Name::into_bytes).map(Text::from);
        let count = usize::try_from(view.num_names()).unwrap_or(usize::MAX);
        let indexed: Vec<Text> = names.by_ref().take(count).collect();
        let mut accesses = Self {
            sampled: IndexMap::default(),
            cold_symbols: names.collect(),
            cold_literals: view.cold_literals().iter().collect(),
        };
        for (index, record) in view.records().iter().enumerate() {
            let name = |number: u64| {
                let name = usize::try_from(number).ok().and_then(|at| indexed.get(at));
                name.cloned().ok_or_else(|| {
                    Error::corrupt(
                        format_args!("heap.data_accesses.records[{index}]"),
                        bytespec::View::byte_range(&record).start,
                        format_args!("there is no name {number}"),
                    )
                })
            };
            let datum = match record.is_literal()? {
                true => Datum::Literal(record.id()),
                false => Datum::Symbol(name(record.id())?),
            };
            let locations = record.locations().iter();
            let locations = locations.map(|place| Ok((name(place.file())?, place.line())));
            let samples = Samples {
                count: record.count(),
                locations: locations.collect::<Result<_, Error>>()?,
            };
            accesses.add_samples(datum, samples);
        }
        Ok(accesses)
    }

    pub(super) fn add(&mut self, other: Self) {
        for (datum, samples) in other.sampled {
            self.add_samples(datum, samples);
        }
        self.cold_symbols.extend(other.cold_symbols);
        self.cold_literals.extend(other.cold_literals);
    }

    fn add_samples(&mut self, datum: Datum, samples: Samples) {
        let total = self.sampled.entry(datum).or_default();
        total.count = total.count.saturating_add(samples.count);
        extend_distinct(&mut total.locations, samples.locations);
    }

    pub(super) fn to_stored(&self) -> stored::DataAccesses {
        let mut names: IndexSet<Text> = IndexSet::default();
        let mut number = |name: &Text| names.insert_full(name.clone()).0 as u64;
        let records = self.sampled.iter().map(|(datum, samples)| {
            let id = match datum {
                Datum::Symbol(name) => number(name),
                Datum::Literal(hash) => *hash,
            };
            let locations = samples
                .locations
                .iter()
                .map(|(file, line)| stored::DataLocation::new(number(file), *line));
            stored::DataAccess::new(
                id,
                matches!(datum, Datum::Literal(_)),
                samples.count,
                locations.collect(),
            )
        });
        let records = records.collect();
        let all: Vec<Text> = names.iter().chain(&self.cold_symbols).cloned().collect();
        let chunk = (!all.is_empty()).then(|| {
            NameChunk::new(
                NameChunkText::Packed(Compressed::new(all.join(&SEPARATOR))),
                0,
            )
        });
        stored::DataAccesses::new(
            names.len() as u64,
            self.cold_symbols.len() as u64,
            Vec::from_iter(chunk),
            self.cold_literals.iter().copied().collect(),
            records,
        )
    }
}
