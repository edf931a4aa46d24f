//! Which members a range covers.

use std::ops::Range;

use crate::ir::{Mark, Struct};

/// The positions of the members between two marks.
pub(crate) fn members_between(item: &Struct, from: Mark, to: Mark) -> Range<usize> {
    let position = |mark| match mark {
        Mark::Start => 0,
        Mark::Reached(member) | Mark::Before(member) => member.0,
        Mark::After(member) => member.0 + 1,
        Mark::End => item.members.len(),
    };
    position(from)..position(to)
}
