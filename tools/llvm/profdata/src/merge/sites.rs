//! Adding up the values seen at one site.

use std::cmp::Reverse;

use crate::profile::ValueCount;

/// A file gives a site's number of values in one byte.
const MAX_VALUES: usize = u8::MAX as usize;

/// How many inputs a function's sites of one kind hold, which decides how equal counts are ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Inputs {
    #[default]
    None,
    One,
    Several,
}

impl Inputs {
    pub(super) fn and_another(self) -> Self {
        match self {
            Self::None => Self::One,
            Self::One | Self::Several => Self::Several,
        }
    }

    /// Adds the newest of these inputs to a site, and says whether a count overflowed.
    ///
    /// A value can repeat, as the 0 of unknown targets does. Repeats are not pooled: the input's are
    /// paired, in order, with the site's largest.
    pub(super) fn add(
        self,
        site: &mut Vec<ValueCount>,
        input: &mut [ValueCount],
        weight: u64,
    ) -> bool {
        if self == Self::Several {
            site.sort_unstable_by_key(|seen| (seen.value, Reverse(seen.count)));
            input.sort_by_key(|seen| seen.value);
        }
        let mut has_overflowed = false;
        let mut unpaired = 0..site.len();
        for &ValueCount { value, count } in &*input {
            unpaired.start += site[unpaired.clone()].partition_point(|seen| seen.value < value);
            let index = if !unpaired.is_empty() && site[unpaired.start].value == value {
                unpaired.start += 1;
                unpaired.start - 1
            } else {
                site.push(ValueCount { value, count: 0 });
                site.len() - 1
            };
            let sum = u128::from(site[index].count) + u128::from(count) * u128::from(weight);
            site[index].count = u64::try_from(sum).unwrap_or_else(|_| {
                has_overflowed = true;
                u64::MAX
            });
        }
        if site.len() > MAX_VALUES {
            self.rank(site);
            site.truncate(MAX_VALUES);
        }
        has_overflowed
    }

    /// Puts the largest count first. Ties keep a single input's order, and otherwise go by value.
    pub(super) fn rank(self, site: &mut [ValueCount]) {
        match self {
            Self::Several => site.sort_unstable_by_key(|seen| (Reverse(seen.count), seen.value)),
            Self::None | Self::One => site.sort_by_key(|seen| Reverse(seen.count)),
        }
    }
}
