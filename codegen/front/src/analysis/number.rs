//! What is known about a number: a set that holds it, and its remainder.

use std::fmt;

use crate::congruence::Congruence;
use crate::ir::{BinaryOp, Interval, ValueSet};

/// A set with at most this many values is worked on value by value.
pub(super) const FEW: usize = 16;

/// The members of a set that have a congruence. Never empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Number {
    /// Both ends of each interval have the congruence.
    values: ValueSet,
    congruence: Congruence,
}

impl From<Interval> for Number {
    fn from(interval: Interval) -> Self {
        let congruence = if interval.min == interval.max {
            Congruence::exact(interval.min)
        } else {
            Congruence::ANY
        };
        Self {
            values: interval.into(),
            congruence,
        }
    }
}

impl Number {
    /// The values that have the congruence, unless there are none.
    pub(super) fn new(values: &ValueSet, congruence: Congruence) -> Option<Self> {
        let Congruence { modulus, remainder } = congruence;
        if modulus == 0 {
            return values.contains(remainder).then(|| Self::exact(remainder));
        }
        let tighten = |interval: &Interval| {
            let up = (remainder - interval.min.rem_euclid(modulus)).rem_euclid(modulus);
            let down = (interval.max.rem_euclid(modulus) - remainder).rem_euclid(modulus);
            let min = interval.min.checked_add(up)?;
            let max = interval.max.checked_sub(down)?;
            (min <= max).then_some(Interval::new(min, max))
        };
        let values: ValueSet = values.intervals().iter().filter_map(tighten).collect();
        let of_interval = |interval: &Interval| {
            if interval.min == interval.max {
                Congruence::exact(interval.min)
            } else {
                congruence
            }
        };
        let parts = values.intervals().iter().map(of_interval);
        let congruence = parts.reduce(Congruence::join)?;
        Some(Self { values, congruence })
    }

    pub(super) fn of_set(values: &ValueSet) -> Option<Self> {
        Self::new(values, Congruence::ANY)
    }

    /// Within the bounds, and with the congruence unless the two contradict each other, which they do
    /// only when computing the number overflows.
    fn bounded(bounds: Interval, congruence: Congruence) -> Self {
        Self::new(&bounds.into(), congruence).unwrap_or_else(|| bounds.into())
    }

    pub(super) fn exact(value: i128) -> Self {
        Interval::point(value).into()
    }

    pub(super) fn any() -> Self {
        Interval::ALL.into()
    }

    pub(super) fn at_least(min: i128) -> Self {
        Interval::new(min, i128::MAX).into()
    }

    pub(super) fn at_most(max: i128) -> Self {
        Interval::new(i128::MIN, max).into()
    }

    pub(super) fn congruent(congruence: Congruence) -> Self {
        Self::bounded(Interval::ALL, congruence)
    }

    pub(super) fn values(&self) -> &ValueSet {
        &self.values
    }

    pub(super) fn congruence(&self) -> Congruence {
        self.congruence
    }

    pub(super) fn bounds(&self) -> Interval {
        self.values.hull().unwrap_or(Interval::ALL)
    }

    pub(super) fn single(&self) -> Option<i128> {
        (self.congruence.modulus == 0).then_some(self.congruence.remainder)
    }

    pub(super) fn contains(&self, value: i128) -> bool {
        self.congruence.contains(value) && self.values.contains(value)
    }

    /// Whether it is in a set: 1, 0, or either.
    pub(super) fn is_in(&self, set: &ValueSet) -> Self {
        if let Some(value) = self.single() {
            return Self::exact(set.contains(value).into());
        }
        let is_possible = |values: ValueSet| Self::new(&values, self.congruence).is_some();
        let can_hold = is_possible(self.values.intersection(set));
        let can_fail = is_possible(self.values.difference(set));
        Interval::new((!can_fail).into(), can_hold.into()).into()
    }

    /// Its least value, as a number of bytes.
    pub(super) fn least_size(&self) -> u64 {
        u64::try_from(self.bounds().min.max(0)).unwrap_or(u64::MAX)
    }

    /// Its only value, as a number of bytes.
    pub(super) fn exact_size(&self) -> Option<u64> {
        self.single()?.try_into().ok()
    }

    /// "4 or 8 bytes", "a multiple of 4 bytes" and the like.
    pub(super) fn describe_bytes(&self) -> String {
        let Congruence { modulus, remainder } = self.congruence;
        match (modulus, remainder) {
            (0, 1) => "1 byte".to_owned(),
            _ if modulus == 1 || self.list().is_some_and(|sizes| sizes.len() <= 2) => {
                format!("{self} bytes")
            }
            (_, 0) => format!("a multiple of {modulus} bytes"),
            _ => format!("{remainder} bytes more than a multiple of {modulus}"),
        }
    }

    /// Its values in ascending order, if there are [`FEW`].
    pub(super) fn list(&self) -> Option<Vec<i128>> {
        let step = self.congruence.modulus.max(1);
        let mut values = Vec::new();
        for interval in self.values.intervals() {
            let steps = interval.max.checked_sub(interval.min)? / step;
            if usize::try_from(steps).ok()? >= FEW - values.len() {
                return None;
            }
            values.extend((0..=steps).map(|index| interval.min + index * step));
        }
        Some(values)
    }

    /// Covers the values that are in both, unless there are none.
    pub(super) fn meet(&self, other: &Self) -> Option<Self> {
        if self == other {
            return Some(self.clone());
        }
        for (one, rest) in [(self, other), (other, self)] {
            if let Some(value) = one.single() {
                return rest.contains(value).then(|| one.clone());
            }
        }
        let congruence = self.congruence.meet(other.congruence)?;
        Self::new(&self.values.intersection(&other.values), congruence)
    }

    /// Covers the values of both.
    pub(super) fn join(&self, other: &Self) -> Self {
        if self == other {
            return self.clone();
        }
        Self {
            values: self.values.union(&other.values),
            congruence: self.congruence.join(other.congruence),
        }
    }

    /// Makes `known` cover this number too.
    pub(super) fn join_into(&self, known: &mut Option<Self>) {
        *known = Some(match known {
            Some(known) => known.join(self),
            None => self.clone(),
        });
    }

    /// The numbers from `min` up that have its congruence.
    pub(super) fn unbounded_from(&self, min: i128) -> Self {
        Self::bounded(Interval::new(min, i128::MAX), self.congruence)
    }

    /// Covers `self op other`, wherever that does not fail.
    pub(super) fn apply(&self, op: BinaryOp, other: &Self) -> Self {
        self.apply_to_each(op, other).unwrap_or_else(|| {
            let bounds = result_bounds(op, self.bounds(), other.bounds());
            Self::bounded(bounds, self.result_congruence(op, other))
        })
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        self.apply(BinaryOp::Add, other)
    }

    /// Covers the sum of `count` numbers, each of which is one of these. Neither is negative.
    pub(super) fn repeated(&self, count: &Self) -> Self {
        let Congruence { modulus, remainder } = self.congruence;
        if modulus == 0 || count.single() == Some(0) {
            return self.apply(BinaryOp::Mul, count);
        }
        let congruence = count.congruence.scaled(remainder);
        Self::bounded(
            result_bounds(BinaryOp::Mul, self.bounds(), count.bounds()),
            congruence.plus(Congruence::multiple_of(modulus)),
        )
    }

    fn apply_to_each(&self, op: BinaryOp, other: &Self) -> Option<Self> {
        if let Some((a, b)) = self.single().zip(other.single()) {
            return op.apply(a, b).map(Self::exact);
        }
        let (left, right) = (self.list()?, other.list()?);
        let pairs = left
            .iter()
            .flat_map(|&a| right.iter().map(move |&b| (a, b)));
        let results = pairs.filter_map(|(a, b)| op.apply(a, b));
        Self::of_set(&results.map(Interval::point).collect())
    }

    fn result_congruence(&self, op: BinaryOp, other: &Self) -> Congruence {
        let (a, b) = (self.congruence, other.congruence);
        let power = || BinaryOp::Shl.apply(1, other.single()?);
        let quotient = |divisor: i128| {
            let is_exact = a.remainder_by(divisor)? == 0;
            is_exact.then(|| Congruence::new(a.remainder / divisor, &[a.modulus / divisor]))
        };
        let known = match op {
            BinaryOp::Add => Some(a.plus(b)),
            BinaryOp::Sub => Some(a.plus(b.scaled(-1))),
            BinaryOp::Mul => Some(a.times(b)),
            BinaryOp::Shl => Some(power().map_or(a.multiples(), |power| a.scaled(power))),
            BinaryOp::Div => other.single().and_then(quotient),
            BinaryOp::Shr => power().and_then(quotient),
            BinaryOp::Rem => Some(a.plus(b.multiples())),
            BinaryOp::BitAnd => match other.single().and_then(mask_modulus) {
                Some(modulus) => Some(a.plus(Congruence::multiple_of(modulus))),
                None => Some(Congruence::multiple_of(
                    1 << a.zero_bits().max(b.zero_bits()),
                )),
            },
            BinaryOp::BitOr | BinaryOp::BitXor => Some(Congruence::multiple_of(
                1 << a.zero_bits().min(b.zero_bits()),
            )),
            BinaryOp::RoundUp => Some(b.multiples()),
            BinaryOp::Min | BinaryOp::Max => Some(a.join(b)),
            _ => None,
        };
        known.unwrap_or(Congruence::ANY)
    }
}

/// The modulus that `& mask` reduces by, if the mask is all ones.
pub(super) fn mask_modulus(mask: i128) -> Option<i128> {
    let modulus = mask.checked_add(1)?;
    (mask >= 0 && mask & modulus == 0).then_some(modulus)
}

/// Unlike [`BinaryOp::bounds`], this leaves out the operands for which the operator fails.
fn result_bounds(op: BinaryOp, a: Interval, b: Interval) -> Interval {
    let corners = |apply: fn(i128, i128) -> i128| {
        let others = [(a.min, b.max), (a.max, b.min), (a.max, b.max)];
        let first = Interval::point(apply(a.min, b.min));
        let points = others.map(|(a, b)| Interval::point(apply(a, b)));
        points.into_iter().fold(first, Interval::hull)
    };
    let decided = |is_true: bool, is_false: bool| match (is_true, is_false) {
        (true, _) => Interval::point(1),
        (_, true) => Interval::point(0),
        _ => Interval::BOOL,
    };
    match op {
        BinaryOp::Add => corners(i128::saturating_add),
        BinaryOp::Sub => corners(i128::saturating_sub),
        BinaryOp::Mul => corners(i128::saturating_mul),
        BinaryOp::Lt => decided(a.max < b.min, a.min >= b.max),
        BinaryOp::Eq => decided(false, a.max < b.min || b.max < a.min),
        BinaryOp::RoundUp if a.max >= 0 && b.max >= 1 => {
            Interval::new(a.min.max(0), a.max.saturating_add(b.max - 1))
        }
        _ => op.bounds(a, b).unwrap_or(Interval::ALL),
    }
}

/// As the end of a sentence such as "this is ...".
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Interval { min, max } = self.bounds();
        let Congruence { modulus, remainder } = self.congruence;
        match self.list().as_deref() {
            Some([value]) => return write!(f, "{value}"),
            Some([first, second]) => return write!(f, "{first} or {second}"),
            _ if max >= i128::from(i64::MAX) => write!(f, "{min} or more")?,
            _ => write!(f, "{min} to {max}")?,
        }
        match (modulus, remainder) {
            (1, _) => Ok(()),
            (_, 0) => write!(f, " (a multiple of {modulus})"),
            _ => write!(f, " ({remainder} modulo {modulus})"),
        }
    }
}
