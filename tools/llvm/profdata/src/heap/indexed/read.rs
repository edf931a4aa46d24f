use bytespec::prelude::*;
use bytespec_formats::memprof;
use bytespec_formats::profdata::{
    FrameTable, HeapSection, HeapSectionBody, HeapSectionBodyView, HeapSectionView, HeapTable,
    StackRef, StackRefBy, StackTable, Statistic,
};
use foldhash::HashMap;

use crate::error::{Error, ErrorKind, unknown_variant};
use crate::heap::data::DataAccesses;
use crate::heap::model::{Allocation, Call, Frame, HeapProfile, Record, Stack};
use crate::heap::stats::{Schema, Stats};

/// Stacks share their frames, so a small file could stand for any number. This many allows every
/// allocation a stack that is a thousand deep.
const FRAMES_PER_BYTE: usize = 32;

impl HeapProfile {
    pub(crate) fn from_section(view: HeapSectionView) -> Result<Self, Error> {
        let section: HeapSection = view.to_value().map_err(|error| error.in_field("heap"))?;
        let mut stacks = Stacks {
            start: view.byte_range().start,
            allowance: view.as_bytes().len().saturating_mul(FRAMES_PER_BYTE),
            ..Stacks::default()
        };
        let (schema, table) = match &section.body {
            HeapSectionBody::Unversioned(body) | HeapSectionBody::Lists(body) => {
                stacks.add_frames(&body.frames);
                (&body.schema, &body.records)
            }
            HeapSectionBody::Tables(body) => {
                stacks.add_frames(&body.frames);
                stacks.add_stacks(&body.stacks);
                (&body.schema, &body.records)
            }
            HeapSectionBody::Arrays(body) => {
                (stacks.frame_array, stacks.stack_array) = (&body.frames, &body.stacks);
                (&body.schema, &body.records)
            }
            _ => return Err(unknown_variant().into()),
        };
        let mut profile = read_table(table, schema, &mut stacks)?;
        if let HeapSectionBodyView::Arrays(body) = view.body() {
            profile.data_accesses = body.data_accesses().map(DataAccesses::read).transpose()?;
        }
        Ok(profile)
    }
}

/// Reads every record, and makes sure that a compiler would find each.
fn read_table(
    table: &HeapTable,
    schema: &[Statistic],
    stacks: &mut Stacks,
) -> Result<HeapProfile, Error> {
    let slots = table.slots.len();
    if !slots.is_power_of_two() {
        return Err(stacks.corrupt(format!("its {slots} slots are not a power of two")));
    }
    let mut profile = HeapProfile {
        schema: Schema::of(schema),
        ..HeapProfile::default()
    };
    for (index, slot) in table.slots.iter().enumerate() {
        for entry in slot.bucket.iter().flat_map(|bucket| &bucket.entries) {
            let (function, mut record) = (entry.function, Record::default());
            if function % slots as u64 != index as u64 || profile.records.contains_key(&function) {
                let problem = format!("the function {function:#x} is misplaced in slot {index}");
                return Err(stacks.corrupt(problem));
            }
            for allocation in &entry.record.allocations {
                record.allocations.push(Allocation {
                    stack: stacks.get(&allocation.stack)?,
                    stats: Stats::from_schema(schema, &allocation.values),
                });
            }
            for call in &entry.record.calls {
                record.calls.push(Call {
                    stack: stacks.get(&call.stack)?,
                    callees: call.callees.clone(),
                });
            }
            profile.records.insert(function, record);
        }
    }
    let (found, stated) = (profile.records.len(), table.num_entries);
    if found as u64 != stated {
        return Err(stacks.corrupt(format!("it has {found} functions, but says {stated}")));
    }
    Ok(profile)
}

/// What the records' call stacks refer to. Each version has only a part of it.
#[derive(Default)]
struct Stacks<'a> {
    frames_by_id: HashMap<u64, &'a memprof::Frame>,
    stacks_by_id: HashMap<u64, &'a [u64]>,
    frame_array: &'a [memprof::Frame],
    stack_array: &'a [i32],
    /// The offset of the section.
    start: usize,
    /// How many more frames the records may have.
    allowance: usize,
}

impl<'a> Stacks<'a> {
    fn add_frames(&mut self, table: &'a FrameTable) {
        let buckets = table.slots.iter().flat_map(|slot| &slot.bucket);
        let entries = buckets.flat_map(|bucket| &bucket.entries);
        self.frames_by_id = entries.map(|entry| (entry.id, &entry.frame)).collect();
    }

    fn add_stacks(&mut self, table: &'a StackTable) {
        let buckets = table.slots.iter().flat_map(|slot| &slot.bucket);
        let entries = buckets.flat_map(|bucket| &bucket.entries);
        self.stacks_by_id = entries.map(|entry| (entry.id, &entry.frames[..])).collect();
    }

    fn get(&mut self, stack: &StackRef) -> Result<Stack, Error> {
        let frames = match &stack.by {
            StackRefBy::Frames(list) => self.by_frame_ids(&list.ids),
            StackRefBy::Id(id) => match self.stacks_by_id.get(id) {
                Some(ids) => self.by_frame_ids(ids),
                None => Err(format!("no call stack has the ID {id:#x}")),
            },
            StackRefBy::Index(index) => self
                .by_index(*index as usize)
                .ok_or_else(|| format!("the call stack at index {index} leads out of its arrays")),
            _ => return Err(unknown_variant().into()),
        };
        let frames = frames.map_err(|problem| self.corrupt(problem))?;
        self.allowance = self.allowance.checked_sub(frames.len()).ok_or_else(|| {
            let message = format!(
                "`heap` at offset {}: its call stacks have over {FRAMES_PER_BYTE} frames for each byte",
                self.start
            );
            Error::new(ErrorKind::Limit, message)
        })?;
        Ok(frames)
    }

    fn by_frame_ids(&self, ids: &[u64]) -> Result<Stack, String> {
        let find = |id| match self.frames_by_id.get(id) {
            Some(&frame) => Ok(Frame::from(frame)),
            None => Err(format!("no frame has the ID {id:#x}")),
        };
        ids.iter().map(find).collect()
    }

    fn by_index(&self, index: usize) -> Option<Stack> {
        let (&depth, mut rest) = self.stack_array.get(index..)?.split_first()?;
        let next = |_| {
            if let Some(&jump @ ..0) = rest.first() {
                rest = rest.get(jump.unsigned_abs() as usize..)?;
            }
            let frame = usize::try_from(*rest.split_off_first()?).ok()?;
            self.frame_array.get(frame).map(Frame::from)
        };
        (0..u32::try_from(depth).ok()?).map(next).collect()
    }

    fn corrupt(&self, problem: String) -> Error {
        Error::corrupt("heap", self.start, problem)
    }
}
