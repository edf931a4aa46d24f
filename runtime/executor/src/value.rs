//! Values whose types are known only at run time.

use std::fmt;
use std::sync::Arc;

use bytespec::__v1::fit;
use bytespec::{ByteOrder, Compressed, Error, Result};
use bytespec_front::ir;

use crate::bits::{check_unnamed, run_bounds, run_mask};
use crate::path::{Path, Segment};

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
    /// The bytes of a sized part that a lenient reader could not read. They are written as they are.
    Unread(Vec<u8>),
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
    pub(crate) fn is_not(&self, expected: impl fmt::Display) -> Error {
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
            Self::Unread(_) => "unread bytes",
        };
        Error::invalid(expected, found)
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
            (Self::Bytes(a), Self::Bytes(b)) | (Self::Unread(a), Self::Unread(b)) => a == b,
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

/// The name of the bits that no run covers.
pub(crate) const UNNAMED_BITS: &str = "$unnamed";

/// A struct or a `bits` value.
///
/// A struct has its stored fields: no constant, derived or pinned one. A `bits` value has its runs,
/// and `$unnamed` for the other bits, in their places, if its type has any.
#[derive(Clone)]
pub struct Record {
    pub(crate) ty: Arc<RecordType>,
    /// One for each of the type's slots, then whether a selected byte order is big-endian.
    pub(crate) values: Box<[Value]>,
}

/// What all records of one type share.
#[derive(Debug)]
pub(crate) struct RecordType {
    pub(crate) name: String,
    pub(crate) slots: Vec<Entry>,
    pub(crate) selects_order: bool,
    pub(crate) bits: Option<ir::Bits>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Entry {
    pub(crate) name: String,
    /// What the field counts as while it is absent.
    pub(crate) default: Value,
}

impl RecordType {
    /// The number of values in a record.
    pub(crate) fn len(&self) -> usize {
        self.slots.len() + usize::from(self.selects_order)
    }
}

impl Record {
    /// The name of its type.
    pub fn type_name(&self) -> &str {
        &self.ty.name
    }

    /// Its fields in the order of their declarations, absent ones too.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        let slots = self.ty.slots.iter().enumerate();
        slots.filter_map(|(index, slot)| Some((slot.name.as_str(), self.slot(index)?)))
    }

    /// The field of this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.slot(self.position(name)?)
    }

    /// [`get`](Self::get), to change it.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        let index = self.position(name)?;
        let value = &mut self.values[index];
        if value.is_absent() {
            value.clone_from(&self.ty.slots[index].default);
        }
        Some(value)
    }

    /// The byte order of a struct that has `selects endian`.
    pub fn endian(&self) -> Option<ByteOrder> {
        let is_big = self.values.get(self.ty.slots.len())?;
        Some(ByteOrder::big_if(*is_big == Value::Bool(true)))
    }

    /// Changes the byte order of a struct that has `selects endian`, and returns the old one.
    pub fn set_endian(&mut self, order: ByteOrder) -> Option<ByteOrder> {
        let old = self.endian()?;
        *self.values.last_mut()? = Value::Bool(order == ByteOrder::Big);
        Some(old)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.ty.slots.iter().position(|slot| slot.name == name)
    }

    pub(crate) fn slot(&self, index: usize) -> Option<&Value> {
        match self.values.get(index)? {
            Value::Absent => Some(&self.ty.slots.get(index)?.default),
            value => Some(value),
        }
    }

    /// Whether it has this type, or its like from another loading of the spec.
    pub(crate) fn has_type(&self, ty: &Arc<RecordType>) -> bool {
        let own = &self.ty;
        Arc::ptr_eq(own, ty)
            || (own.name == ty.name && own.slots == ty.slots && own.len() == ty.len())
    }

    /// The number of a `bits` value.
    pub(crate) fn bits(&self) -> Result<u128> {
        let Some(declaration) = &self.ty.bits else {
            return Err(Error::invalid("a `bits` value", self.type_name()));
        };
        let mut number = match self.values.get(declaration.runs.len()) {
            Some(value) => {
                unnamed_bits(declaration, value).map_err(|error| error.in_field(UNNAMED_BITS))?
            }
            None => 0,
        };
        for (run, value) in declaration.runs.iter().zip(&self.values) {
            let bounds = run_bounds(run);
            let part = value.number().ok_or_else(|| value.is_not("an integer"));
            let part = part.and_then(|part| fit::<i128>(part, bounds.min, bounds.max));
            let part = part.map_err(|error| error.in_field(&run.name.text))?;
            number |= (part.cast_unsigned() << run.shift) & run_mask(run);
        }
        Ok(number)
    }
}

fn unnamed_bits(declaration: &ir::Bits, value: &Value) -> Result<u128> {
    let bits = match *value {
        Value::Int(number) => u128::try_from(number).ok(),
        Value::BigInt(number) => Some(number),
        _ => return Err(value.is_not("an integer")),
    };
    check_unnamed(declaration, bits)
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = f.debug_struct(self.type_name());
        if let Some(order) = self.endian() {
            text.field("$endian", &order);
        }
        for (name, value) in self.fields() {
            text.field(name, value);
        }
        text.finish()
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.has_type(&other.ty)
            && self.endian() == other.endian()
            && self.fields().eq(other.fields())
    }
}

impl Eq for Record {}
