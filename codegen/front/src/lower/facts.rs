//! What expressions know of a variable or a parameter.

use crate::ir::{Int, Interval, Type, ValueSet, ValueType};

/// What expressions know of a variable besides its type. For an array, this is about its elements.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    pub(super) bounds: Interval,
    /// The number of bytes in a byte array, if it is a constant.
    pub(super) byte_count: Option<i128>,
    /// It is text whose length in memory is its length in the data.
    pub(super) has_plain_length: bool,
}

impl Facts {
    pub(super) const UNKNOWN: Self = Self::within(Interval::ALL);

    pub(super) const fn within(bounds: Interval) -> Self {
        Self {
            bounds,
            byte_count: None,
            has_plain_length: false,
        }
    }
}

/// What a parameter accepts.
#[derive(Clone)]
pub(super) struct ParamType {
    pub(super) ty: ValueType,
    /// Empty unless it is a number, an enum or a `bool`.
    pub(super) values: ValueSet,
    pub(super) repr: Int,
    /// For text, bytes or an array: what expressions know of it, and the element unless that is a byte.
    pub(super) lent: Option<Box<(Facts, Option<Type>)>>,
}

impl ParamType {
    /// An integer parameter with these values, held in 64 bits.
    pub(super) fn of_values(values: &ValueSet) -> Self {
        let is_signed = values.hull().is_some_and(|hull| hull.min < 0);
        let repr = if is_signed { Int::I64 } else { Int::U64 };
        Self {
            ty: ValueType::Int,
            values: values.intersection(&repr.bounds().into()),
            repr,
            lent: None,
        }
    }

    /// Whether it is a `range`.
    pub(super) fn is_range(&self) -> bool {
        self.ty == ValueType::Opaque
    }

    pub(super) fn bounds(&self) -> Interval {
        self.values.hull().unwrap_or(self.repr.bounds())
    }
}
