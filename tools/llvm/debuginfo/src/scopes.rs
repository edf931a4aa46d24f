//! The functions of a unit, and the calls that were inlined in them.

use std::ops::Range;

use gimli::{
    DW_AT_GNU_discriminator, DW_AT_call_column, DW_AT_call_line, DW_AT_low_pc, DW_AT_ranges,
    DW_TAG_inlined_subroutine, DW_TAG_subprogram, DebuggingInformationEntry, UnitOffset, UnitRef,
};

use crate::lines::Position;
use crate::ranges::RangeMap;
use crate::slice::Slice;

pub(crate) type Entry<'a> = DebuggingInformationEntry<Slice<'a>>;

/// A function's own code, or one inlined copy of it.
#[derive(Debug)]
pub(crate) struct Body {
    pub(crate) entry: UnitOffset,
    /// The earlier body that it was inlined in, and where.
    pub(crate) caller: Option<(usize, Position)>,
}

#[derive(Debug)]
pub(crate) struct Scopes {
    pub(crate) bodies: Vec<Body>,
    pub(crate) by_address: RangeMap,
}

impl Scopes {
    pub(crate) fn read(unit: UnitRef<'_, Slice<'_>>) -> gimli::Result<Self> {
        let (mut bodies, mut ranges) = (Vec::new(), Vec::new());
        let tags = [DW_TAG_subprogram, DW_TAG_inlined_subroutine];
        visit_code(unit, &tags, |entry, around| {
            let number = |name| entry.attr_value(name).and_then(|value| value.udata_value());
            let [line, column, discriminator] =
                [DW_AT_call_line, DW_AT_call_column, DW_AT_GNU_discriminator]
                    .map(|name| number(name).unwrap_or(0) as u32);
            let call = Position {
                line,
                column,
                discriminator,
            };
            let caller = around.filter(|_| entry.tag() != DW_TAG_subprogram);
            let index = bodies.len();
            bodies.push(Body {
                entry: entry.offset(),
                caller: caller.map(|caller| (caller, call)),
            });
            visit_ranges(unit.die_ranges(entry)?, |range| ranges.push((range, index)))
        })?;
        Ok(Self {
            bodies,
            by_address: RangeMap::innermost(ranges),
        })
    }
}

/// Visits the entries with one of `tags` that have code, each with the number of the visit to the one
/// around it. Skipping the rest unread is most of the speed.
pub(crate) fn visit_code<'a>(
    unit: UnitRef<'_, Slice<'a>>,
    tags: &[gimli::DwTag],
    mut visit: impl FnMut(&Entry<'a>, Option<usize>) -> gimli::Result<()>,
) -> gimli::Result<()> {
    let (mut entries, mut entry) = (unit.entries_raw(None)?, Entry::null());
    let (mut visits, mut around) = (0, Vec::new());
    while !entries.is_empty() {
        let depth = entries.next_depth();
        while around.pop_if(|(outer, _)| *outer >= depth).is_some() {}
        let mut before = entries.clone();
        let Some(abbreviation) = entries.read_abbreviation()? else {
            continue;
        };
        let mut names = abbreviation.attributes().iter().map(|spec| spec.name());
        if tags.contains(&abbreviation.tag())
            && names.any(|name| name == DW_AT_low_pc || name == DW_AT_ranges)
        {
            before.read_entry(&mut entry)?;
            entries = before;
            visit(&entry, around.last().map(|&(_, visit)| visit))?;
            around.push((depth, visits));
            visits += 1;
        } else {
            entries.skip_attributes(abbreviation.attributes())?;
        }
    }
    Ok(())
}

pub(crate) fn visit_ranges(
    mut ranges: gimli::RangeIter<Slice<'_>>,
    mut visit: impl FnMut(Range<u64>),
) -> gimli::Result<()> {
    while let Some(range) = ranges.next()? {
        visit(range.begin..range.end);
    }
    Ok(())
}
