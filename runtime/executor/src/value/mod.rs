//! Values whose types are known only at run time.

mod record;

use std::fmt;
use std::sync::Arc;

use bytespec::Compressed;
use bytespec_front::ir;

pub use record::Record;
pub(crate) use record::{Shape, Slot, UNNAMED_BITS};

use crate::{Path, Segment};

/// An owned value. It can be changed freely: the writer checks it against the spec.
///
/// Floats are equal when their bits are.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Value {
    /// An optional field that is not there, or the data of an arm that has none.
    #[default]
    Absent,
    /// A `bool`, or one unsigned bit.
    Bool(bool),
    /// An integer, or the length of a `zeros(..)`. The writer takes it for an enum too.
    Int(i128),
    /// A `u128` above `i128::MAX`.
    BigInt(u128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// An enum.
    Enum(EnumValue),
    /// An array of bytes.
    Bytes(Vec<u8>),
    /// A string.
    Text(String),
    /// Any other array.
    Array(Vec<Value>),
    /// A struct or a `bits` value.
    Record(Record),
    /// A `match`.
    Arm(Box<Arm>),
    /// Compressed bytes.
    Compressed(Box<Compressed>),
}

/// The arm that a `match` has taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arm {
    /// Its name.
    pub name: Arc<str>,
    /// Its data, or [`Value::Absent`].
    pub value: Value,
}

/// A value of an enum. Two are equal when their numbers are.
#[derive(Clone)]
pub struct EnumValue {
    declaration: Arc<ir::Enum>,
    /// The low half of the number, which keeps [`Value`] small.
    bits: u64,
}

impl EnumValue {
    pub(crate) fn new(declaration: &Arc<ir::Enum>, number: i128) -> Self {
        Self {
            declaration: Arc::clone(declaration),
            bits: number as u64,
        }
    }

    /// Its number.
    pub fn number(&self) -> i128 {
        if self.declaration.repr.is_signed {
            self.bits.cast_signed().into()
        } else {
            self.bits.into()
        }
    }

    /// The name of its variant, unless an open enum has none for it.
    pub fn name(&self) -> Option<&str> {
        let mut variants = self.declaration.variants.iter();
        Some(
            &variants
                .find(|variant| variant.value == self.number())?
                .name
                .text,
        )
    }

    /// Another variant of the same enum.
    pub fn sibling(&self, name: &str) -> Option<Self> {
        let mut variants = self.declaration.variants.iter();
        let variant = variants.find(|variant| variant.name.text == name)?;
        Some(Self::new(&self.declaration, variant.value))
    }
}

impl fmt::Debug for EnumValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => self.number().fmt(f),
        }
    }
}

impl PartialEq for EnumValue {
    fn eq(&self, other: &Self) -> bool {
        self.number() == other.number()
    }
}

impl Eq for EnumValue {}

impl Value {
    /// A `match` that has taken the arm `name`.
    pub fn arm(name: impl Into<Arc<str>>, value: Self) -> Self {
        let name = name.into();
        Self::Arm(Box::new(Arm { name, value }))
    }

    /// The number of an integer, a `bool`, an enum or a `bits` value.
    #[inline]
    pub fn number(&self) -> Option<i128> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Bool(flag) => Some((*flag).into()),
            Self::Enum(value) => Some(value.number()),
            Self::Record(record) => record.bits().ok().map(u128::cast_signed),
            _ => None,
        }
    }

    /// The field, run of bits or taken arm of this name.
    pub fn get(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Record(record) => record.get(name),
            Self::Arm(arm) => (*arm.name == *name).then_some(&arm.value),
            _ => None,
        }
    }

    /// [`get`](Self::get), to change it.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Self> {
        match self {
            Self::Record(record) => record.get_mut(name),
            Self::Arm(arm) => (*arm.name == *name).then_some(&mut arm.value),
            _ => None,
        }
    }

    /// The part at a [`Path`] such as `entries[3].body`.
    pub fn at(&self, path: &str) -> Option<&Self> {
        let path: Path = path.parse().ok()?;
        path.segments()
            .iter()
            .try_fold(self, |value, segment| match (value, segment) {
                (_, Segment::Name(name)) => value.get(name),
                (Self::Array(elements), Segment::Index(index)) => elements.get(*index),
                _ => None,
            })
    }

    /// [`at`](Self::at), to change it.
    pub fn at_mut(&mut self, path: &str) -> Option<&mut Self> {
        let path: Path = path.parse().ok()?;
        path.segments()
            .iter()
            .try_fold(self, |value, segment| match (value, segment) {
                (value, Segment::Name(name)) => value.get_mut(name),
                (Self::Array(elements), Segment::Index(index)) => elements.get_mut(*index),
                _ => None,
            })
    }

    pub(crate) fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// The error for this value where the spec has something else.
    #[cold]
    pub(crate) fn is_not(&self, expected: impl fmt::Display) -> bytespec::Error {
        let found = match self {
            Self::Absent => "no value",
            Self::Bool(_) => "a `bool`",
            Self::Int(_) | Self::BigInt(_) => "an integer",
            Self::F32(_) => "an `f32`",
            Self::F64(_) => "an `f64`",
            Self::Enum(value) => &value.declaration.name.text,
            Self::Bytes(_) => "bytes",
            Self::Text(_) => "text",
            Self::Array(_) => "an array",
            Self::Record(record) => record.type_name(),
            Self::Arm(_) => "an arm",
            Self::Compressed(_) => "compressed bytes",
        };
        bytespec::Error::invalid(expected, found)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::BigInt(a), Self::BigInt(b)) => a == b,
            (Self::F32(a), Self::F32(b)) => a.to_bits() == b.to_bits(),
            (Self::F64(a), Self::F64(b)) => a.to_bits() == b.to_bits(),
            (Self::Enum(a), Self::Enum(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Record(a), Self::Record(b)) => a == b,
            (Self::Arm(a), Self::Arm(b)) => a == b,
            (Self::Compressed(a), Self::Compressed(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl From<u128> for Value {
    fn from(number: u128) -> Self {
        i128::try_from(number).map_or(Self::BigInt(number), Self::Int)
    }
}
