//! What a heap profile holds.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use super::data::DataAccesses;
use super::sets::{IndexMap, extend_distinct};
use super::stats::{Schema, Stats};
use crate::error::{Error, ErrorKind};

/// The part that each function has in a program's allocations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeapProfile {
    /// By the MD5 of the function's name.
    pub(super) records: IndexMap<u64, Record>,
    pub(super) data_accesses: Option<DataAccesses>,
    /// The statistics to write.
    pub(super) schema: Schema,
    /// The version to write, if one was asked for.
    pub(super) version: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Record {
    pub(super) allocations: Vec<Allocation>,
    pub(super) calls: Vec<Call>,
}

/// What was allocated from one call stack.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Allocation {
    pub(super) stack: Stack,
    pub(super) stats: Stats,
}

/// A call that leads to an allocation.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Call {
    pub(super) stack: Stack,
    pub(super) callees: Vec<u64>,
}

/// From the innermost frame.
pub(super) type Stack = Arc<[Frame]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Frame {
    pub(super) function: u64,
    pub(super) line_offset: u32,
    pub(super) column: u32,
    pub(super) is_inline: bool,
}

impl HeapProfile {
    /// Makes an indexed profile keep every statistic that is known. Otherwise it keeps those that
    /// indexed inputs had, and of raw inputs the four that the compiler uses.
    pub fn keep_all_statistics(&mut self) {
        let known = self.allocations().map(|found| found.stats.known());
        self.schema = known.fold(self.schema, Schema::union);
    }

    /// Picks the version of an indexed profile's heap section. Otherwise it is 3, or 4 if the data
    /// needs that.
    ///
    /// # Errors
    ///
    /// If it is not 2, 3 or 4, or cannot hold all of the data.
    pub fn set_version(&mut self, version: u32) -> Result<(), Error> {
        if !(2..=4).contains(&version) {
            let message = "heap profile versions 2 to 4 can be written";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        if let Some(lost) = self.needs_version_4().filter(|_| version < 4) {
            let message =
                format!("heap profile version {version} cannot hold {lost} (from version 4)");
            return Err(Error::new(ErrorKind::WouldLoseData, message));
        }
        self.version = Some(version);
        Ok(())
    }

    pub(super) fn needs_version_4(&self) -> Option<&'static str> {
        let mut calls = self.records.values().flat_map(|record| &record.calls);
        if self.data_accesses.is_some() {
            Some("a data access profile")
        } else {
            let has_callees = calls.any(|call| !call.callees.is_empty());
            has_callees.then_some("the targets of calls")
        }
    }

    pub(super) fn allocations(&self) -> impl Iterator<Item = &Allocation> {
        self.records.values().flat_map(|record| &record.allocations)
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.schema = self.schema.union(other.schema);
        for (function, record) in other.records {
            let total = self.records.entry(function).or_default();
            pair_up(
                &mut total.allocations,
                record.allocations,
                |allocation| &allocation.stack,
                |total, allocation| total.stats.add(&allocation.stats),
            );
            pair_up(
                &mut total.calls,
                record.calls,
                |call| &call.stack,
                |total, call| extend_distinct(&mut total.callees, call.callees),
            );
        }
        if let Some(accesses) = other.data_accesses {
            self.data_accesses.get_or_insert_default().add(accesses);
        }
    }
}

/// Adds each item to the total of its stack, or makes it one. An input repeats a stack where one piece
/// of source became several of code, and those pair off in order.
fn pair_up<T>(totals: &mut Vec<T>, items: Vec<T>, stack: fn(&T) -> &Stack, add: fn(&mut T, T)) {
    let mut unpaired: HashMap<Stack, VecDeque<usize>> = HashMap::default();
    for (index, total) in totals.iter().enumerate() {
        let indexes = unpaired.entry(stack(total).clone()).or_default();
        indexes.push_back(index);
    }
    for item in items {
        match unpaired.get_mut(stack(&item)).and_then(VecDeque::pop_front) {
            Some(index) => add(&mut totals[index], item),
            None => totals.push(item),
        }
    }
}
