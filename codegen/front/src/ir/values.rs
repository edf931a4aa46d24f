//! Sets of integers.

use std::fmt;
use std::sync::Arc;

/// The integers from `min` to `max`, both included. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Interval {
    /// The least.
    pub min: i128,
    /// The greatest.
    pub max: i128,
}

impl Interval {
    /// Every value that an expression can have.
    pub const ALL: Self = Self::new(i128::MIN, i128::MAX);
    /// `false` and `true`.
    pub const BOOL: Self = Self::new(0, 1);
    /// Every length and position.
    pub const LENGTH: Self = Self::new(0, i64::MAX as i128);

    /// From `min` to `max`.
    pub const fn new(min: i128, max: i128) -> Self {
        Self { min, max }
    }

    /// One value.
    pub const fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    /// Whether `value` is inside.
    pub fn contains(self, value: i128) -> bool {
        self.min <= value && value <= self.max
    }

    /// Whether all of `other` is inside.
    pub fn covers(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// The least interval that covers both.
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }
}

/// A set of integers, such as `5 | 7..=11`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueSet {
    /// Sorted, with a gap between neighbours. Shared, as an enum's can be many.
    intervals: Arc<[Interval]>,
}

impl ValueSet {
    /// Its intervals in ascending order, with a gap between neighbours.
    pub fn intervals(&self) -> &[Interval] {
        &self.intervals
    }

    /// Whether it has no value.
    pub fn is_empty(&self) -> bool {
        self.intervals.is_empty()
    }

    /// Whether `value` is in it.
    pub fn contains(&self, value: i128) -> bool {
        !self.meeting(Interval::point(value)).is_empty()
    }

    /// Whether a value is in both sets.
    pub fn meets(&self, other: &Self) -> bool {
        self.overlaps(other).next().is_some()
    }

    /// Whether it has every value of `other`.
    pub fn covers(&self, other: &Self) -> bool {
        if (2..other.intervals.len()).contains(&self.intervals.len()) {
            return !self.complement().meets(other);
        }
        let covers = |part: Interval| matches!(self.meeting(part), [own] if own.covers(part));
        match self.intervals.len() {
            0 | 1 => other.hull().is_none_or(covers),
            _ => self == other || other.intervals.iter().copied().all(covers),
        }
    }

    /// Its intervals that have a value in `range`.
    fn meeting(&self, range: Interval) -> &[Interval] {
        let rest = &self.intervals[self.intervals.partition_point(|own| own.max < range.min)..];
        &rest[..rest.partition_point(|own| own.min <= range.max)]
    }

    /// What two sets share, in ascending order. The work goes by the shorter one and by the result.
    fn overlaps<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Interval> {
        let is_shorter = self.intervals.len() <= other.intervals.len();
        let (short, long) = if is_shorter {
            (self, other)
        } else {
            (other, self)
        };
        short.intervals.iter().flat_map(|&a| {
            let shared = move |b: &Interval| Interval::new(a.min.max(b.min), a.max.min(b.max));
            long.meeting(a).iter().map(shared)
        })
    }

    /// The least interval that covers it, unless it is empty.
    pub fn hull(&self) -> Option<Interval> {
        Some(Interval::new(
            self.intervals.first()?.min,
            self.intervals.last()?.max,
        ))
    }

    /// Its value, if it has exactly one.
    pub fn single(&self) -> Option<i128> {
        self.hull()
            .filter(|hull| hull.min == hull.max)
            .map(|hull| hull.min)
    }

    /// Its values in ascending order, unless there are more than `limit`.
    pub fn list(&self, limit: usize) -> Option<Vec<i128>> {
        let all = self
            .intervals
            .iter()
            .flat_map(|interval| interval.min..=interval.max);
        let values: Vec<i128> = all.take(limit + 1).collect();
        (values.len() <= limit).then_some(values)
    }

    /// The values in either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.intervals
            .iter()
            .chain(other.intervals())
            .copied()
            .collect()
    }

    /// The values in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        if self.covers(other) {
            return other.clone();
        }
        if other.covers(self) {
            return self.clone();
        }
        Self {
            intervals: self.overlaps(other).collect(),
        }
    }

    /// The values that are not in `other`.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        let Some(hull) = self.hull() else {
            return Self::default();
        };
        let near = Self {
            intervals: other.meeting(hull).into(),
        };
        self.intersection(&near.complement())
    }

    /// The values that are not in it.
    #[must_use]
    pub fn complement(&self) -> Self {
        let mut intervals = Vec::new();
        let mut next = Some(i128::MIN);
        for interval in self.intervals() {
            if let Some(min) = next.filter(|&min| min < interval.min) {
                intervals.push(Interval::new(min, interval.min - 1));
            }
            next = interval.max.checked_add(1);
        }
        intervals.extend(next.map(|min| Interval::new(min, i128::MAX)));
        Self {
            intervals: intervals.into(),
        }
    }
}

impl From<Interval> for ValueSet {
    fn from(interval: Interval) -> Self {
        Self {
            intervals: Arc::new([interval]),
        }
    }
}

impl FromIterator<Interval> for ValueSet {
    fn from_iter<I: IntoIterator<Item = Interval>>(unsorted: I) -> Self {
        let mut intervals: Vec<Interval> = unsorted.into_iter().collect();
        // This sort merges runs that are in order already, as those of a union are.
        intervals.sort_by_key(|interval| interval.min);
        intervals.dedup_by(|next, kept| {
            let touches = next.min <= kept.max.saturating_add(1);
            if touches {
                kept.max = kept.max.max(next.max);
            }
            touches
        });
        Self {
            intervals: intervals.into(),
        }
    }
}

/// In the spec's syntax.
impl fmt::Display for ValueSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Interval { min, max }) in self.intervals.iter().enumerate() {
            write!(f, "{}{min}", if index == 0 { "" } else { " | " })?;
            if min != max {
                write!(f, "..={max}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ends of `i128`, and four values between them.
    const PIECES: [Interval; 6] = [
        Interval::new(i128::MIN, -1),
        Interval::new(0, 0),
        Interval::new(1, 1),
        Interval::new(2, 2),
        Interval::new(3, 3),
        Interval::new(4, i128::MAX),
    ];

    fn set(mask: u8) -> ValueSet {
        let chosen = (0..PIECES.len()).filter(|bit| mask >> bit & 1 == 1);
        chosen.rev().map(|bit| PIECES[bit]).collect()
    }

    #[test]
    fn sets_combine_as_masks_do() {
        for (a, b) in (0..64).flat_map(|a| (0..64).map(move |b| (a, b))) {
            let (left, right) = (set(a), set(b));
            assert_eq!(left.union(&right), set(a | b));
            assert_eq!(left.intersection(&right), set(a & b));
            assert_eq!(left.difference(&right), set(a & !b));
            assert_eq!(left.meets(&right), a & b != 0);
            assert_eq!(left.covers(&right), a & b == b);
            assert_eq!(left.contains(2), a & 8 != 0);
        }
    }
}
