//! Values with named fields.

use std::fmt;
use std::sync::Arc;

use bytespec::__v1::fit;
use bytespec::{ByteOrder, Error, Result};
use bytespec_front::ir;

use super::Value;
use crate::lowering::{named_bits, run_bounds, run_mask};

/// The name of the bits that no run covers.
pub(crate) const UNNAMED_BITS: &str = "$unnamed";

/// A struct or a `bits` value.
///
/// A struct has its stored fields: no constant, derived or pinned one. A `bits` value has its runs,
/// and `$unnamed` for the other bits, in their places, if its type has any.
#[derive(Clone)]
pub struct Record {
    pub(crate) shape: Arc<Shape>,
    /// One for each of the shape's slots, then whether a selected byte order is big-endian.
    pub(crate) values: Box<[Value]>,
}

/// What all records of one type share.
#[derive(Debug)]
pub(crate) struct Shape {
    pub(crate) name: String,
    pub(crate) slots: Vec<Slot>,
    pub(crate) selects_order: bool,
    pub(crate) bits: Option<ir::Bits>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Slot {
    pub(crate) name: String,
    /// What the field counts as while it is absent.
    pub(crate) default: Value,
}

impl Shape {
    /// The number of values in a record.
    pub(crate) fn len(&self) -> usize {
        self.slots.len() + usize::from(self.selects_order)
    }
}

impl Record {
    /// The name of its type.
    pub fn type_name(&self) -> &str {
        &self.shape.name
    }

    /// Its fields in the order of their declarations, absent ones too.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        let slots = self.shape.slots.iter().enumerate();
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
            value.clone_from(&self.shape.slots[index].default);
        }
        Some(value)
    }

    /// The byte order of a struct that has `selects endian`.
    pub fn endian(&self) -> Option<ByteOrder> {
        let is_big = self.values.get(self.shape.slots.len())?;
        Some(ByteOrder::big_if(*is_big == Value::Bool(true)))
    }

    /// Changes the byte order of a struct that has `selects endian`, and returns the old one.
    pub fn set_endian(&mut self, order: ByteOrder) -> Option<ByteOrder> {
        let old = self.endian()?;
        *self.values.last_mut()? = Value::Bool(order == ByteOrder::Big);
        Some(old)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.shape.slots.iter().position(|slot| slot.name == name)
    }

    pub(crate) fn slot(&self, index: usize) -> Option<&Value> {
        match self.values.get(index)? {
            Value::Absent => Some(&self.shape.slots.get(index)?.default),
            value => Some(value),
        }
    }

    /// Whether it has this shape, or its like from another loading of the spec.
    pub(crate) fn has_shape(&self, shape: &Arc<Shape>) -> bool {
        let own = &self.shape;
        Arc::ptr_eq(own, shape)
            || (own.name == shape.name && own.slots == shape.slots && own.len() == shape.len())
    }

    /// The number of a `bits` value.
    pub(crate) fn bits(&self) -> Result<u128> {
        let Some(declaration) = &self.shape.bits else {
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
    let all = u128::MAX >> (128 - 8 * u32::from(declaration.repr.bytes));
    let free = all & !named_bits(declaration);
    let bits = match *value {
        Value::Int(number) => u128::try_from(number).ok(),
        Value::BigInt(number) => Some(number),
        _ => return Err(value.is_not("an integer")),
    };
    bits.filter(|bits| bits & !free == 0)
        .ok_or_else(|| Error::invalid(format_args!("no bits outside {free:#x}"), "others"))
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
        self.has_shape(&other.shape)
            && self.endian() == other.endian()
            && self.fields().eq(other.fields())
    }
}

impl Eq for Record {}
