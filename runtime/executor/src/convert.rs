//! From a [`Value`] to a slot, and back.

use std::borrow::Cow;
use std::sync::Arc;

use bytespec::__v1::fit;
use bytespec::{ByteOrder, Error, Result};
use bytespec_front::ir::{self, Scalar};

use crate::cells::Cells;
use crate::shape::{Field, Kind, Number, Shape, Shapes};
use crate::slot::Slot;
use crate::store::{At, Blob, Store};
use crate::usage::excerpt;
use crate::value::{Record, Value};

/// Builds owned values.
pub(crate) struct Unpacker<'u, 'a> {
    pub(crate) shapes: &'u Shapes,
    pub(crate) store: &'u Store<'a>,
    /// The store's blobs, if they were taken out of it to be moved rather than copied.
    pub(crate) blobs: Vec<Blob<'a>>,
}

impl<'u, 'a> Unpacker<'u, 'a> {
    pub(crate) fn copying(shapes: &'u Shapes, store: &'u Store<'a>) -> Self {
        Self {
            shapes,
            store,
            blobs: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn value(&mut self, slot: Slot<'_>) -> Value {
        if slot.0.is_sized
            && let Some(bytes) = slot.unread(self.store)
        {
            return Value::Unread(bytes.to_vec());
        }
        match &slot.0.kind {
            Kind::Number(shape) => {
                let number = self.store.int(slot.1, slot.0.size, shape.is_signed);
                self.shapes.value(shape, number)
            }
            _ => self.compound(slot),
        }
    }

    fn compound(&mut self, slot: Slot<'_>) -> Value {
        let store = self.store;
        match slot.0.kind {
            Kind::Unit | Kind::Number(_) => Value::Absent,
            Kind::InlineBytes => Value::Bytes(store.slot(slot.1, slot.0.size).to_vec()),
            Kind::Bytes | Kind::Text | Kind::Stream => {
                let blob = match self.blobs.get_mut(store.word(slot.1)) {
                    Some(blob) => std::mem::replace(blob, Blob::Length(0)),
                    None => store.blob(slot.1).clone(),
                };
                match blob {
                    Blob::Bytes(bytes) => Value::Bytes(bytes.into_owned()),
                    Blob::Text(text) => Value::Text(text.into_owned()),
                    Blob::Stream(data) => Value::Compressed(data.into_owned().into()),
                    Blob::Packed(_) | Blob::Length(_) => Value::Absent,
                }
            }
            Kind::Array(ref element, _) => Value::Array(self.array(slot, element)),
            Kind::Record { id, .. } => Value::Record(self.record(id, slot.content(store))),
            Kind::Choice(_) => match slot.arm(store) {
                Some((_, name, data)) => Value::arm(Arc::clone(name), self.value(data)),
                None => Value::Absent,
            },
        }
    }

    fn array(&mut self, slot: Slot<'_>, element: &Shape) -> Vec<Value> {
        let (store, elements) = (self.store, slot.elements(self.store));
        if let Some(mut cell) = element.cell(0) {
            let bytes = store.tail(slot.content(store));
            let next = |index| {
                cell.offset = index * element.size;
                Value::Int(cell.get(bytes))
            };
            return (0..elements.len()).map(next).collect();
        }
        match element.kind {
            Kind::Record { id, .. } if !element.is_sized => elements
                .map(|slot| Value::Record(self.record(id, slot.content(store))))
                .collect(),
            _ => elements.map(|slot| self.value(slot)).collect(),
        }
    }

    /// Making integers in place is much quicker than returning each, so all values start as one.
    #[inline(always)]
    fn record(&mut self, id: ir::StructId, at: At) -> Record {
        let (shape, bytes) = (&self.shapes[id], self.store.tail(at));
        let Cells { all, others } = &shape.cells;
        let mut values: Box<[Value]> = all.iter().map(|cell| Value::Int(cell.get(bytes))).collect();
        for &(position, field) in others {
            values[position] = self.field(&shape.fields[field], at);
        }
        if let Some(order) = shape.selected_order(self.store, at) {
            values[all.len() - 1] = Value::Bool(order == ByteOrder::Big);
        }
        let ty = Arc::clone(&shape.ty);
        Record { ty, values }
    }

    #[inline]
    fn field(&mut self, field: &Field, record: At) -> Value {
        match field.get(self.store, record) {
            Some(slot) => self.value(slot),
            None => match (&field.shape.kind, field.default) {
                (Kind::Number(shape), Some(default)) => self.shapes.value(shape, default),
                _ => Value::Absent,
            },
        }
    }
}

/// Fills slots. It fails where a generated type could not even hold the value.
pub(crate) struct Packer<'p, 'v, 'a> {
    pub(crate) spec: &'p ir::Spec,
    pub(crate) shapes: &'p Shapes,
    pub(crate) store: &'p mut Store<'a>,
    /// Makes bytes and text live as long as the store.
    pub(crate) keep: fn(Blob<'v>) -> Blob<'a>,
    /// How many more recursive fields may be inside one another.
    pub(crate) depth: u32,
}

impl<'v> Packer<'_, 'v, '_> {
    #[inline]
    pub(crate) fn value(&mut self, slot: Slot<'_>, value: &'v Value) -> Result<()> {
        if slot.0.is_sized {
            if let Value::Unread(bytes) = value {
                slot.set_unread(self.store, Some(bytes.clone().into()));
                return Ok(());
            }
            slot.set_unread(self.store, None);
        }
        let blob = match (&slot.0.kind, value) {
            (Kind::Number(shape), _) => {
                let number = self.number(shape, slot.0.size, value)?;
                self.store.set_int(slot.1, slot.0.size, number);
                return Ok(());
            }
            (Kind::Unit, Value::Absent) => return Ok(()),
            (Kind::Bytes | Kind::InlineBytes, Value::Bytes(bytes)) => Blob::Bytes(bytes.into()),
            (Kind::Text, Value::Text(text)) => Blob::Text(text.into()),
            (Kind::Stream, Value::Compressed(data)) => Blob::Stream(Cow::Borrowed(&**data).into()),
            (Kind::Array(..), Value::Array(elements)) => return self.array(slot, elements),
            (&Kind::Record { id, .. }, Value::Record(record))
                if record.has_type(&self.shapes[id].ty) =>
            {
                return self.record(slot, id, record);
            }
            (Kind::Choice(arms), Value::Arm(taken)) => {
                let index = arms.iter().position(|(name, _)| *name == taken.name);
                let index =
                    index.ok_or_else(|| Error::invalid("one of its arms", excerpt(&taken.name)))?;
                let data = slot.take_arm(self.store, index);
                return (self.value(data, &taken.value))
                    .map_err(|error| error.in_field(&taken.name));
            }
            (Kind::Unit, _) => return Err(value.is_not("no data")),
            (Kind::Bytes | Kind::InlineBytes, _) => return Err(value.is_not("bytes")),
            (Kind::Text, _) => return Err(value.is_not("text")),
            (Kind::Stream, _) => return Err(value.is_not("compressed bytes")),
            (Kind::Array(..), _) => return Err(value.is_not("an array")),
            (&Kind::Record { id, .. }, _) => return Err(value.is_not(&self.spec[id].name.text)),
            (Kind::Choice(_), _) => return Err(value.is_not("an arm")),
        };
        slot.set_bytes(self.store, (self.keep)(blob))
    }

    fn array(&mut self, slot: Slot<'_>, elements: &'v [Value]) -> Result<()> {
        let first = slot.open(self.store, self.shapes);
        for (index, element) in elements.iter().enumerate() {
            let home = slot.push(self.store, first, index);
            self.value(home, element)
                .map_err(|error| error.in_element(index))?;
        }
        slot.close(self.store, elements.len())
    }

    fn record(&mut self, slot: Slot<'_>, id: ir::StructId, record: &'v Record) -> Result<()> {
        let (shape, at) = (&self.shapes[id], slot.open(self.store, self.shapes));
        for (field, value) in shape.owned().zip(&record.values) {
            if field.is_conditional && value.is_absent() {
                field.remove(self.store, at);
                continue;
            }
            // The writer stops at the limit on depth, and so never comes to what is left out here.
            let levels = u32::from(field.is_recursive);
            if let Some(home) = field.put(self.store, at).filter(|_| self.depth >= levels) {
                self.depth -= levels;
                let packed = self.value(Slot(&field.shape, home), value);
                packed.map_err(|error| error.in_field(&field.name))?;
                self.depth += levels;
            }
        }
        if let Some(offset) = shape.order {
            let is_big = record.endian() == Some(ByteOrder::Big);
            self.store.set_int(at.plus(offset), 1, is_big.into());
        }
        Ok(())
    }

    #[inline]
    fn number(&self, shape: &Number, size: usize, value: &Value) -> Result<i128> {
        let number = match (shape.scalar, value) {
            (Scalar::Int(_) | Scalar::Enum(_), &Value::Int(number)) => {
                let spare = 128 - 8 * size;
                let (min, max) = match shape.is_signed {
                    true => (i128::MIN >> spare, i128::MAX >> spare),
                    false => (0, i128::MAX >> spare.saturating_sub(1)),
                };
                fit(number, min, max)?
            }
            (Scalar::Int(_), Value::BigInt(number)) if size == 16 && !shape.is_signed => {
                number.cast_signed()
            }
            (Scalar::F32, Value::F32(number)) => number.to_bits().into(),
            (Scalar::F64, Value::F64(number)) => number.to_bits().into(),
            (Scalar::Bool, &Value::Bool(flag)) => flag.into(),
            (Scalar::Enum(_), Value::Enum(value)) => {
                self.number(shape, size, &Value::Int(value.number()))?
            }
            (Scalar::Bits(id), Value::Record(bits)) if bits.has_type(self.shapes.bits_type(id)) => {
                bits.bits()?.cast_signed()
            }
            (Scalar::Int(_), _) => return Err(value.is_not("an integer that fits")),
            (Scalar::F32, _) => return Err(value.is_not("an `f32`")),
            (Scalar::F64, _) => return Err(value.is_not("an `f64`")),
            (Scalar::Bool, _) => return Err(value.is_not("a `bool`")),
            (Scalar::Enum(id), _) => return Err(value.is_not(&self.spec[id].name.text)),
            (Scalar::Bits(id), _) => return Err(value.is_not(&self.spec[id].name.text)),
        };
        self.shapes.check(shape.scalar, number).map(|()| number)
    }
}
