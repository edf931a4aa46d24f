use bytespec_formats::profdata::{
    self as stored, CallSite, FrameBucket, FrameEntry, FrameSlot, FrameTable, HeapArrays,
    HeapBucket, HeapEntry, HeapRecord, HeapSection, HeapSectionBody, HeapSlot, HeapTable,
    HeapTables, StackBucket, StackEntry, StackRef, StackRefBy, StackSlot, StackTable,
};

use super::slots;
use crate::error::{Error, ErrorKind};
use crate::heap::data::DataAccesses;
use crate::heap::model::{Frame, HeapProfile, Record};
use crate::heap::sets::IndexSet;

/// A hash table of the given types, from each key with its entry.
macro_rules! table {
    ($table:ty, $slot:ty, $bucket:ty, $entries:expr) => {{
        let entries = $entries;
        let count = entries.len() as u64;
        let slots = slots::fill(entries)
            .into_iter()
            .map(|entries| <$slot>::new((!entries.is_empty()).then(|| <$bucket>::new(entries))));
        <$table>::new(count, slots.collect())
    }};
}

impl HeapProfile {
    pub(crate) fn to_section(&self) -> Result<HeapSection, Error> {
        let least = if self.needs_version_4().is_some() {
            4
        } else {
            3
        };
        let version = self.version.unwrap_or(least);
        let numbers = Numbers::of(self);
        let body = match version {
            2 => HeapSectionBody::Tables(self.to_tables(&numbers)),
            _ => HeapSectionBody::Arrays(self.to_arrays(&numbers, version)?),
        };
        Ok(HeapSection::new(version.into(), body))
    }

    /// IDs only have to be distinct within a file, so they are the numbers.
    fn to_tables(&self, numbers: &Numbers) -> HeapTables {
        let frames = numbers.frames.iter().enumerate().map(|(id, &frame)| {
            let id = id as u64;
            (id, FrameEntry::new(id, frame.into()))
        });
        let stacks = numbers.paths.iter().enumerate().map(|(id, path)| {
            let (id, frames) = (id as u64, path.iter().rev().map(|&frame| frame as u64));
            (id, StackEntry::new(id, frames.collect()))
        });
        HeapTables::new(
            self.schema.iter().collect(),
            self.to_table(&|stack| StackRefBy::Id(numbers.of_stack(stack) as u64)),
            table!(FrameTable, FrameSlot, FrameBucket, frames),
            table!(StackTable, StackSlot, StackBucket, stacks),
        )
    }

    fn to_arrays(&self, numbers: &Numbers, version: u32) -> Result<HeapArrays, Error> {
        let (words, starts) = share_outer_frames(&numbers.paths)
            .ok_or_else(|| Error::new(ErrorKind::Limit, "the call stacks take over 2^31 words"))?;
        Ok(HeapArrays::new(
            (version >= 4).then(|| self.summary()),
            self.schema.iter().collect(),
            numbers.frames.iter().map(|&frame| frame.into()).collect(),
            words,
            self.to_table(&|stack| StackRefBy::Index(starts[numbers.of_stack(stack)])),
            self.data_accesses.as_ref().map(DataAccesses::to_stored),
        ))
    }

    fn to_table(&self, refer: &dyn Fn(&[Frame]) -> StackRefBy) -> HeapTable {
        let entries = self.records.iter().map(|(&function, record)| {
            let record = self.to_record(record, refer);
            (function, HeapEntry::new(function, record))
        });
        table!(HeapTable, HeapSlot, HeapBucket, entries)
    }

    fn to_record(&self, record: &Record, refer: &dyn Fn(&[Frame]) -> StackRefBy) -> HeapRecord {
        let allocations = record.allocations.iter().map(|allocation| {
            let values = self.schema.iter().map(|one| allocation.stats.get(one));
            stored::Allocation::new(StackRef::new(refer(&allocation.stack)), values.collect())
        });
        let calls = record
            .calls
            .iter()
            .map(|call| CallSite::new(StackRef::new(refer(&call.stack)), call.callees.clone()));
        HeapRecord::new(allocations.collect(), calls.collect())
    }
}

/// A number for each distinct frame and call stack.
struct Numbers<'a> {
    frames: IndexSet<Frame>,
    stacks: IndexSet<&'a [Frame]>,
    /// The numbers of each stack's frames, from the outermost.
    paths: Vec<Vec<usize>>,
}

impl<'a> Numbers<'a> {
    fn of(profile: &'a HeapProfile) -> Self {
        let calls = profile.records.values().flat_map(|record| &record.calls);
        let stacks = profile.allocations().map(|allocation| &*allocation.stack);
        let stacks: IndexSet<&[Frame]> = stacks.chain(calls.map(|call| &*call.stack)).collect();
        let mut frames = IndexSet::default();
        let mut number = |&frame| frames.insert_full(frame).0;
        let paths = stacks
            .iter()
            .map(|stack| stack.iter().rev().map(&mut number).collect());
        let paths = paths.collect();
        Self {
            frames,
            stacks,
            paths,
        }
    }

    fn of_stack(&self, stack: &[Frame]) -> usize {
        let number = self.stacks.get_index_of(stack);
        number.expect("every stack of the profile has a number")
    }
}

/// The array of stacks, and where each starts in it.
///
/// It is built backwards from the sorted paths, so each stack jumps to the longest run of outer
/// frames that is there already.
fn share_outer_frames(paths: &[Vec<usize>]) -> Option<(Vec<i32>, Vec<u32>)> {
    let mut order: Vec<usize> = (0..paths.len()).collect();
    order.sort_unstable_by_key(|&stack| &paths[stack]);
    let word = |number: usize| i32::try_from(number).ok();
    let (mut words, mut ends) = (Vec::new(), vec![0; paths.len()]);
    // The frames of the path before, with their places.
    let mut previous: Vec<(usize, usize)> = Vec::new();
    for stack in order {
        let path = &paths[stack];
        let pairs = previous.iter().zip(path);
        let shared = pairs.take_while(|((old, _), new)| old == *new).count();
        previous.truncate(shared);
        if let Some(&(_, place)) = previous.last() {
            words.push(-word(words.len() - place)?);
        }
        for &frame in &path[shared..] {
            previous.push((frame, words.len()));
            words.push(word(frame)?);
        }
        words.push(word(path.len())?);
        ends[stack] = words.len();
    }
    words.reverse();
    let starts = ends.iter().map(|end| u32::try_from(words.len() - end).ok());
    let starts = starts.collect::<Option<_>>()?;
    Some((words, starts))
}
