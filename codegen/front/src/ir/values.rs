//! Sets of integers.

use std::fmt;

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
    /// Sorted, with a gap between neighbours.
    intervals: Vec<Interval>,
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
        self.intervals
            .iter()
            .any(|interval| interval.contains(value))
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
            .chain(&other.intervals)
            .copied()
            .collect()
    }

    /// The values in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        self.complement().union(&other.complement()).complement()
    }

    /// The values that are not in `other`.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        self.complement().union(other).complement()
    }

    /// The values that are not in it.
    #[must_use]
    pub fn complement(&self) -> Self {
        let mut intervals = Vec::new();
        let mut next = Some(i128::MIN);
        for interval in &self.intervals {
            if let Some(min) = next.filter(|&min| min < interval.min) {
                intervals.push(Interval::new(min, interval.min - 1));
            }
            next = interval.max.checked_add(1);
        }
        intervals.extend(next.map(|min| Interval::new(min, i128::MAX)));
        Self { intervals }
    }
}

impl From<Interval> for ValueSet {
    fn from(interval: Interval) -> Self {
        Self {
            intervals: vec![interval],
        }
    }
}

impl FromIterator<Interval> for ValueSet {
    fn from_iter<I: IntoIterator<Item = Interval>>(unsorted: I) -> Self {
        let mut intervals: Vec<Interval> = unsorted.into_iter().collect();
        intervals.sort_unstable();
        intervals.dedup_by(|next, kept| {
            let touches = next.min <= kept.max.saturating_add(1);
            if touches {
                kept.max = kept.max.max(next.max);
            }
            touches
        });
        Self { intervals }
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
