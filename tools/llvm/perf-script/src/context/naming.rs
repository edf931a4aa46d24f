//! From the addresses of calls to contexts.

use std::ops::RangeInclusive;

use bytespec_sampleprof::{Location, Name};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::recursion::compress;
use crate::binary::Binary;
use crate::error::ProfileError;
use crate::source::{CopyId, Discriminators, Lines, Spot};

/// The index of a [`Frame`].
pub(super) type FrameId = u32;

/// The copy of a function that is running. There is none with pseudo probes, whose contexts have only the
/// calls, or where the debug information says nothing.
pub(super) type Leaf = Option<CopyId>;

/// One part of a context.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Frame {
    Call(Name, Location),
    Running(Name),
    Address(u64),
}

/// The frames that some calls stand for, outermost first; or none, if the place of one is not known.
pub(super) type Frames = Option<Vec<FrameId>>;

pub(super) struct Naming<'a> {
    binary: &'a Binary,
    /// Not with pseudo probes.
    lines: Option<Lines<'a>>,
    frames: IndexSet<Frame, RandomState>,
    calls: HashMap<u64, Frames>,
    /// The calls that were inlined to make each leaf, and then the leaf.
    leaves: HashMap<CopyId, (Vec<FrameId>, FrameId)>,
    contexts: IndexSet<Box<[FrameId]>, RandomState>,
    scratch: Vec<FrameId>,
}

impl<'a> Naming<'a> {
    pub(super) fn new(binary: &'a Binary) -> Result<Self, ProfileError> {
        let lines = binary
            .probes()
            .is_none()
            .then(|| Lines::new(binary, Discriminators::Whole));
        Ok(Self {
            binary,
            lines: lines.transpose()?,
            frames: IndexSet::default(),
            calls: HashMap::default(),
            leaves: HashMap::default(),
            contexts: IndexSet::default(),
            scratch: Vec::new(),
        })
    }

    pub(super) fn leaf(&mut self, address: u64) -> Result<Leaf, ProfileError> {
        self.lines
            .as_mut()
            .map_or(Ok(None), |lines| lines.copy(address))
    }

    /// Cuts a range where it enters or leaves inlined code. An instruction with no place is on its own.
    pub(super) fn pieces(
        &mut self,
        first: u64,
        last: u64,
    ) -> Result<Vec<(Leaf, RangeInclusive<u64>)>, ProfileError> {
        let Some(lines) = &mut self.lines else {
            return Ok(vec![(None, first..=last)]);
        };
        let mut pieces: Vec<(Leaf, RangeInclusive<u64>)> = Vec::new();
        for (address, _) in self
            .binary
            .code()
            .instructions(first..last.saturating_add(1))
        {
            let leaf = lines.copy(address)?;
            let call = |leaf: Leaf| leaf.map(|copy| lines.copies.call(copy));
            match pieces.last_mut() {
                Some((before, piece)) if leaf.is_some() && call(*before) == call(leaf) => {
                    *piece = *piece.start()..=address;
                }
                _ => pieces.push((leaf, address..=address)),
            }
        }
        Ok(pieces)
    }

    /// `calls` are innermost first.
    pub(super) fn callers(
        &mut self,
        calls: impl Iterator<Item = u64>,
    ) -> Result<Frames, ProfileError> {
        let mut callers = Vec::with_capacity(32);
        for call in calls {
            let frames = match self.calls.get(&call) {
                Some(frames) => frames,
                None => {
                    let frames = self.frames_at(call)?;
                    self.calls.entry(call).or_insert(frames)
                }
            };
            let Some(frames) = frames else {
                return Ok(None);
            };
            callers.extend(frames.iter().rev());
        }
        callers.reverse();
        Ok(Some(callers))
    }

    fn frames_at(&mut self, call: u64) -> Result<Frames, ProfileError> {
        let Some(lines) = &mut self.lines else {
            return Ok(Some(vec![intern(&mut self.frames, Frame::Address(call))]));
        };
        let spot = lines.spot(call)?;
        Ok(spot.map(|_| chain(&mut self.frames, self.binary, lines, spot)))
    }

    /// The index of the context in which `leaf` runs under `callers`.
    pub(super) fn context(&mut self, callers: &Frames, leaf: Leaf) -> u32 {
        let context = &mut self.scratch;
        context.clear();
        match (callers, &self.lines, leaf) {
            (Some(callers), None, _) => {
                context.extend(callers);
                compress(context);
            }
            (Some(callers), Some(lines), Some(copy)) => {
                let (inlined, running) = self.leaves.entry(copy).or_insert_with(|| {
                    let inlined = chain(
                        &mut self.frames,
                        self.binary,
                        lines,
                        lines.copies.call(copy),
                    );
                    let running = Frame::Running(lines.copies.name(copy).clone());
                    (inlined, intern(&mut self.frames, running))
                });
                context.extend(callers);
                context.extend(&*inlined);
                compress(context);
                context.push(*running);
            }
            _ => {}
        }
        let known = self.contexts.get_index_of(&context[..]);
        known.unwrap_or_else(|| self.contexts.insert_full(context[..].into()).0) as u32
    }

    /// The text of each frame, and the frames of each context. The frames are numbered again in the order of
    /// their texts, so contexts sort as their texts do.
    pub(super) fn finish(self) -> (Vec<String>, Vec<Box<[FrameId]>>) {
        let base = self.binary.preferred_base();
        let text = |frame: &Frame| match frame {
            Frame::Call(name, location) => format!("{name}:{location}"),
            Frame::Running(name) => name.to_string(),
            Frame::Address(address) => format!("{:#x}", address.wrapping_sub(base)),
        };
        let mut texts: Vec<(String, usize)> = self.frames.iter().map(text).zip(0..).collect();
        texts.sort_unstable();
        let mut ranks = vec![0; texts.len()];
        for (rank, &(_, frame)) in (0..).zip(&texts) {
            ranks[frame] = rank;
        }
        let mut contexts: Vec<_> = self.contexts.into_iter().collect();
        for frame in contexts.iter_mut().flatten() {
            *frame = ranks[*frame as usize];
        }
        (texts.into_iter().map(|(text, _)| text).collect(), contexts)
    }
}

fn intern(frames: &mut IndexSet<Frame, RandomState>, frame: Frame) -> FrameId {
    frames.insert_full(frame).0 as FrameId
}

/// The frames of the call at `spot` and of those that it was inlined at, outermost first.
fn chain(
    frames: &mut IndexSet<Frame, RandomState>,
    binary: &Binary,
    lines: &Lines<'_>,
    spot: Option<Spot>,
) -> Vec<FrameId> {
    let discriminators = Discriminators::new(binary.is_flow_sensitive());
    let frame = |Spot { copy, mut location }| {
        location.discriminator = discriminators.base(location.discriminator);
        intern(
            frames,
            Frame::Call(lines.copies.name(copy).clone(), location),
        )
    };
    let mut chain: Vec<_> = lines.copies.chain(spot).map(frame).collect();
    chain.reverse();
    chain
}
