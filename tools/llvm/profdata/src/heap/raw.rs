//! Raw heap profiles, `.memprofraw`, whose call stacks are addresses.

use bytespec::prelude::*;
use bytespec_formats::memprof::{
    CodeSegment, CodeSegmentView, RawHeapFileView, RawHeapProfileView,
};
use foldhash::HashMap;
use indexmap::map::Entry;

use super::model::{Allocation, Call, HeapProfile, Stack};
use super::sets::{IndexMap, IndexSet};
use super::stats::{Schema, Stats};
use super::symbols::{ProfiledBinary, Symbolizer};
use crate::error::{Error, ErrorKind, explain_version};

/// What one process allocated.
#[derive(Default)]
pub(super) struct Process {
    pub(super) version: u64,
    pub(super) segments: Vec<CodeSegment>,
    /// By the ID of the stack, which `stacks` is sure to have.
    pub(super) contexts: IndexMap<u64, Stats>,
    pub(super) stacks: HashMap<u64, Vec<u64>>,
}

/// A process whose addresses were looked up.
pub(super) struct Symbolized {
    pub(super) profile: HeapProfile,
    /// The name of each function.
    pub(super) names: HashMap<u64, String>,
    /// How many stacks have a frame left.
    pub(super) stacks: usize,
}

/// Adds up the profiles of a file, and looks up their addresses.
pub(crate) fn read(bytes: &[u8], binaries: &[ProfiledBinary]) -> Result<HeapProfile, Error> {
    Ok(Process::read(bytes)?.symbolize(binaries)?.profile)
}

impl Process {
    /// The sum of a file's profiles, which one process wrote at different times.
    pub(super) fn read(bytes: &[u8]) -> Result<Self, Error> {
        let mut total = Self::default();
        let profiles = RawHeapFileView::from_bytes(bytes)
            .map_err(explain_version)?
            .profiles();
        for (index, view) in profiles.iter().enumerate() {
            total.add(view, index)?;
        }
        Ok(total)
    }

    /// Each profile of a file on its own.
    pub(super) fn read_each(bytes: &[u8]) -> Result<Vec<Self>, Error> {
        let read = |(index, view)| {
            let mut process = Self::default();
            process.add(view, index).map(|()| process)
        };
        let profiles = RawHeapFileView::from_bytes(bytes)
            .map_err(explain_version)?
            .profiles();
        profiles.iter().enumerate().map(read).collect()
    }

    fn add(&mut self, view: RawHeapProfileView, index: usize) -> Result<(), Error> {
        let segments = segments(view, index)?;
        if !self.segments.is_empty() && segments != self.segments {
            let (offset, kind) = (view.byte_range().start, ErrorKind::Incompatible);
            let message = format!(
                "`profiles[{index}]` at offset {offset} has different segment information than the \
                 first, so another process wrote it; keep each run's profile in a file of its own"
            );
            return Err(Error::new(kind, message));
        }
        (self.version, self.segments) = (view.version(), segments);
        for (place, stack) in view.stacks().iter().enumerate() {
            let addresses: Vec<u64> = stack.addresses().iter().collect();
            let known = self.stacks.entry(stack.id());
            if *known.or_insert_with(|| addresses.clone()) != addresses {
                return Err(Error::corrupt(
                    format_args!("profiles[{index}].stacks[{place}]"),
                    stack.byte_range().start,
                    format_args!("another call stack has the ID {}", stack.id()),
                ));
            }
        }
        for (place, context) in view.contexts().iter().enumerate() {
            let id = context.stack_id();
            if !self.stacks.contains_key(&id) {
                return Err(Error::corrupt(
                    format_args!("profiles[{index}].contexts[{place}]"),
                    context.byte_range().start,
                    format_args!("no call stack has the ID {id}"),
                ));
            }
            let stats = Stats::from_raw(&context.to_value()?)?;
            match self.contexts.entry(id) {
                Entry::Occupied(total) => total.into_mut().add(&stats),
                Entry::Vacant(place) => drop(place.insert(stats)),
            }
        }
        Ok(())
    }

    /// Drops the frames that the binaries do not describe, and the stacks that have no others.
    pub(super) fn symbolize(&self, binaries: &[ProfiledBinary]) -> Result<Symbolized, Error> {
        let mut symbolizer = Symbolizer::new(binaries, self.version, &self.segments)?;
        let mut frames: HashMap<u64, Stack> = HashMap::default();
        let addresses: IndexSet<u64> = self.stacks.values().flatten().copied().collect();
        for address in addresses {
            frames.extend(symbolizer.frames(address)?.map(|found| (address, found)));
        }
        let is_known = |stack: &&Vec<u64>| stack.iter().any(|at| frames.contains_key(at));
        let stacks = self.stacks.values().filter(is_known).count();
        if stacks == 0 && !self.stacks.is_empty() {
            let message = "the binary's debug info describes no frame of any call stack";
            return Err(Error::new(ErrorKind::Correlation, message));
        }
        Ok(Symbolized {
            profile: self.records(&frames),
            names: symbolizer.into_names(),
            stacks,
        })
    }

    /// `frames` has those of each known address: the inlined ones, and then the one that holds them.
    fn records(&self, frames: &HashMap<u64, Stack>) -> HeapProfile {
        let mut profile = HeapProfile {
            schema: Schema::for_compiler(),
            ..HeapProfile::default()
        };
        let mut calls: IndexMap<u64, IndexSet<u64>> = IndexMap::default();
        for (id, stats) in &self.contexts {
            let known = self.stacks[id].iter();
            let known = known.filter_map(|address| Some((*address, frames.get(address)?)));
            let each_frame = known
                .clone()
                .flat_map(|(address, frames)| frames.iter().map(move |frame| (address, *frame)));
            // The innermost frame is the allocation itself.
            for (address, frame) in each_frame.clone().skip(1) {
                calls.entry(frame.function).or_default().insert(address);
            }
            let stack: Stack = each_frame.map(|(_, frame)| frame).collect();
            for frame in known.take(1).flat_map(|(_, frames)| frames.iter()) {
                let record = profile.records.entry(frame.function).or_default();
                record.allocations.push(Allocation {
                    stack: stack.clone(),
                    stats: stats.clone(),
                });
            }
        }
        for (function, addresses) in calls {
            let calls = addresses.iter().map(|address| Call {
                stack: frames[address].clone(),
                callees: Vec::new(),
            });
            profile.records.entry(function).or_default().calls = calls.collect();
        }
        profile
    }
}

/// The bytes after a build ID are cleared, since they mean nothing.
fn segments(view: RawHeapProfileView, index: usize) -> Result<Vec<CodeSegment>, Error> {
    let read = |(place, segment): (usize, CodeSegmentView)| {
        let mut segment: CodeSegment = segment.to_value().map_err(|error| {
            let error = error.in_element(place).in_field("segments");
            error.in_element(index).in_field("profiles")
        })?;
        segment.build_id[segment.build_id_size as usize..].fill(0);
        Ok(segment)
    };
    view.segments().iter().enumerate().map(read).collect()
}
