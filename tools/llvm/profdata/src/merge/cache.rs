//! Recognising further runs of a program.
//!
//! A build ID could be missing, or be the same for different code, so only equal bytes or equal
//! records count as proof.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bytespec::ByteOrder;
use bytespec_formats::profraw::{FormatWord, RawMagic};
use foldhash::HashSet;

use super::plan::SharedLayout;
use crate::chunk::ChunkCache;
use crate::error::Error;
use crate::raw::{Layout, Module};
use crate::record::Record;

/// Each is looked at for each input.
const MAX_LAYOUTS: usize = 256;

/// Beyond this many bytes, a layout is only kept once it has come twice, so that a merge in which
/// none recurs does not fill the cache.
const FIRST_SIGHT_BUDGET: usize = 8 << 20;
const MAX_FINGERPRINTS: usize = 1 << 16;

#[derive(Default)]
pub(super) struct LayoutCache(Mutex<State>);

#[derive(Default)]
struct State {
    /// The one that was used last is first.
    entries: VecDeque<Arc<Entry>>,
    memory: usize,
    /// Of the layouts that were not kept. They only decide what to keep, never what is equal.
    fingerprints: HashSet<u64>,
}

struct Entry {
    outline: Outline,
    records: Box<[u8]>,
    names: Box<[u8]>,
    counters_delta: u64,
    /// With no bitmaps it means nothing, and changes from run to run.
    bitmaps_delta: Option<u64>,
    layout: SharedLayout,
}

/// What decides how the bytes of the records are understood, and what they are checked against.
#[derive(Clone, Copy, PartialEq)]
struct Outline {
    magic: RawMagic,
    order: ByteOrder,
    format: FormatWord,
    binary: Option<usize>,
    sizes: [u64; 4],
}

impl Outline {
    fn of(module: &Module) -> Result<Self, Error> {
        let view = module.view;
        Ok(Self {
            magic: view.magic()?,
            order: view.endian(),
            format: view.format(),
            binary: module.binary.map(|(index, _)| index),
            sizes: [
                view.num_records(),
                view.num_counters(),
                view.num_bitmap_bytes(),
                view.names_size(),
            ],
        })
    }
}

impl LayoutCache {
    pub(super) fn layout_of(
        &self,
        module: &Module,
        chunks: &ChunkCache,
        may_recur: bool,
    ) -> Result<SharedLayout, Error> {
        let (view, outline) = (module.view, Outline::of(module)?);
        let mut candidates: Vec<Arc<Entry>> = {
            let state = self.lock();
            state
                .entries
                .iter()
                .filter(|entry| entry.outline == outline)
                .cloned()
                .collect()
        };
        candidates.retain(|entry| *entry.names == *view.names().as_bytes());
        let has_same_bytes = |entry: &&Arc<Entry>| {
            entry.counters_delta == view.counters_delta()
                && entry
                    .bitmaps_delta
                    .is_none_or(|delta| delta == view.bitmaps_delta())
                && *entry.records == *view.records().as_bytes()
        };
        if let Some(entry) = candidates.iter().find(has_same_bytes) {
            return Ok(self.reuse(entry));
        }

        // Records can hold addresses, which differ between runs and do not matter to the layout.
        let records = module.records()?;
        if let Some(entry) = candidates
            .iter()
            .find(|entry| entry.layout.0.0.records == records)
        {
            return Ok(self.reuse(entry));
        }

        let is_worth_keeping = may_recur && self.is_worth_keeping(module, &records);
        let has_bitmaps = records.iter().any(|record| !record.bitmap.is_empty());
        let layout = SharedLayout(Arc::new((
            Layout::new(module, records, chunks)?,
            OnceLock::new(),
        )));
        if is_worth_keeping {
            self.keep(Entry {
                outline,
                records: view.records().as_bytes().into(),
                names: view.names().as_bytes().into(),
                counters_delta: view.counters_delta(),
                bitmaps_delta: has_bitmaps.then(|| view.bitmaps_delta()),
                layout: layout.clone(),
            });
        }
        Ok(layout)
    }

    /// Drops the layouts that were used longest ago, but never the last one.
    pub(super) fn trim(&self, budget: usize) {
        let mut state = self.lock();
        while (state.entries.len() > MAX_LAYOUTS
            || state.entries.len() > 1 && state.memory > budget)
            && let Some(entry) = state.entries.pop_back()
        {
            state.memory -= entry.memory();
        }
        if state.fingerprints.len() > MAX_FINGERPRINTS {
            state.fingerprints.clear();
        }
    }

    fn reuse(&self, entry: &Arc<Entry>) -> SharedLayout {
        let entries = &mut self.lock().entries;
        if let Some(index) = entries.iter().position(|other| Arc::ptr_eq(other, entry)) {
            entries.remove(index);
            entries.push_front(entry.clone());
        }
        entry.layout.clone()
    }

    fn is_worth_keeping(&self, module: &Module, records: &[Record]) -> bool {
        let memory = module.view.records().as_bytes().len() + size_of_val(records);
        if self.lock().memory + memory <= FIRST_SIGHT_BUDGET {
            return true;
        }
        let fingerprint = foldhash::fast::FixedState::default().hash_one(records);
        !self.lock().fingerprints.insert(fingerprint)
    }

    fn keep(&self, entry: Entry) {
        let mut state = self.lock();
        state.memory += entry.memory();
        state.entries.push_front(Arc::new(entry));
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entry {
    fn memory(&self) -> usize {
        self.records.len() + self.names.len() + self.layout.0.0.memory()
    }
}
