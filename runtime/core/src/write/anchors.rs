//! From the targets of offsets to their numbers, once the anchors are written.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::error::{Bytes, Error, Result};
use crate::target::Target;

/// An anchor that was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Anchor {
    pub(super) name: u64,
    pub(super) position: u64,
}

impl Anchor {
    /// The same in bytes that have moved from the position `from` to `to`.
    pub(super) fn shifted(self, from: usize, to: usize) -> Self {
        let position = (self.position as usize).wrapping_sub(from).wrapping_add(to) as u64;
        Self { position, ..self }
    }
}

/// An offset that was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offset {
    pub(super) target: Target,
    pub(super) base: u64,
    pub(super) is_back: bool,
    pub(super) is_signed: bool,
}

impl Offset {
    /// How far its target is from its base, if its owner starts at this position.
    fn distance(self, start: u64) -> i128 {
        let distance = i128::from(start) + i128::from(self.target.offset) - i128::from(self.base);
        if self.is_back { -distance } else { distance }
    }

    /// The same as its number. A position that nothing owns may be before the file, and is kept modulo 2^64.
    pub(super) fn number(self, start: u64) -> i128 {
        match (self.target.owner, self.is_signed, self.distance(start)) {
            (0, true, distance) => (distance as i64).into(),
            (0, false, distance) => (distance as u64).into(),
            (.., distance) => distance,
        }
    }
}

/// The offsets of one pass.
#[derive(Debug, Default)]
pub(super) struct Following {
    pub(super) offsets: Vec<Offset>,
    /// The number of each. Those that the pass before has found are there from the start.
    pub(super) numbers: Vec<i128>,
    /// Why the pass before found none for the next.
    pub(super) refusal: Option<Error>,
    /// It is not the first pass, so a number that is not known is zero.
    pub(super) is_repeated: bool,
}

/// What a pass starts with.
pub(super) type Known = Option<Box<Following>>;

/// Where everything was in one pass.
pub(super) struct Map {
    anchors: Vec<Anchor>,
    starts: Vec<u64>,
    /// The positions that offsets count forwards from.
    bases: Vec<u64>,
    /// The position of the first anchor that has a name.
    first: Option<u64>,
    end: u64,
}

/// The first of these positions, which are in order, that is after `position`.
fn next(positions: &[u64], position: u64) -> Option<u64> {
    let index = positions.partition_point(|&other| other <= position);
    positions.get(index).copied()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

impl Map {
    pub(super) fn new(anchors: Vec<Anchor>, offsets: &[Offset], end: usize) -> Self {
        let forwards = offsets.iter().filter(|offset| !offset.is_back);
        let named = anchors.iter().filter(|anchor| anchor.name != 0);
        Self {
            first: named.map(|anchor| anchor.position).min(),
            starts: sorted(anchors.iter().map(|anchor| anchor.position).collect()),
            bases: sorted(forwards.map(|offset| offset.base).collect()),
            anchors: sorted(anchors),
            end: end as u64,
        }
    }

    /// The anchors with this name, from one position up to another.
    fn named(&self, name: u64, from: u64, to: u64) -> &[Anchor] {
        let index =
            |position| (self.anchors).partition_point(|&own| own < Anchor { name, position });
        &self.anchors[index(from)..index(to)]
    }

    /// The number that an offset must have.
    pub(super) fn number(&self, offset: Offset) -> Result<i128> {
        let Offset { target, base, .. } = offset;
        if target.owner == 0 {
            let is_owned =
                (self.first).is_some_and(|first| (first..=self.end).contains(&target.offset));
            return match offset.number(0) {
                number if is_owned && number == offset.distance(0) => {
                    let expected = format_args!(
                        "an owner for the position {}, which is after an anchor",
                        target.offset
                    );
                    Err(Error::invalid(expected, "the owner 0"))
                }
                number => Ok(number),
            };
        }
        let all = self.named(target.owner, 0, u64::MAX);
        let owners = match all {
            // Copies of a whole message have the same names, and each counts from its own start.
            [_, _, ..] if base > 0 && !offset.is_back => {
                let end = next(&self.bases, base).unwrap_or(u64::MAX);
                self.named(target.owner, base, end)
            }
            _ => all,
        };
        let &[Anchor { position, name }] = owners else {
            let expected = format_args!("one anchor with the value {}", target.owner);
            return Err(match all.len() {
                0 => Error::invalid(expected, "none"),
                count => Error::invalid(expected, count),
            });
        };
        let size = next(&self.starts, position).map(|next| next - position);
        let rest = self.end.saturating_sub(position);
        if size.map_or(target.offset > rest, |size| target.offset >= size) {
            let size = Bytes(size.unwrap_or(rest));
            let expected = format_args!("an offset inside the {size} of the owner {name}");
            return Err(Error::invalid(expected, target.offset));
        }
        Ok(offset.number(position))
    }
}
