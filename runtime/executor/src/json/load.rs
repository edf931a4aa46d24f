//! JSON to a value, led by the spec's types. Leaves are taken as text, so no number is rounded.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bytespec::{ByteOrder, Compressed};
use bytespec_front::ir::{self, Role, Scalar, Type};
use serde::Deserialize;
use serde::de::{
    self, DeserializeSeed, Deserializer, Error as _, IgnoredAny, MapAccess, SeqAccess,
};
use serde_json::value::RawValue;

use super::patch::Pin;
use super::pinned::Fingerprint;
use super::{Error, key, leaves};
use crate::eval::Item;
use crate::plan::{is_owned, is_pinned};
use crate::suggest::{excerpt, hint};
use crate::value::UNNAMED_BITS;
use crate::{Format, Key, Record, Value};

/// The value of a format's own struct, and its pinned fields by path.
pub(super) type Loaded = (Value, BTreeMap<String, Pin>);

/// What becomes of a field that has no key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Missing {
    Refused,
    Absent,
}

pub(super) fn root(format: &Format, text: &str, missing: Missing) -> Result<Loaded, Error> {
    let mut loader = Loader {
        format,
        missing,
        path: String::new(),
        depth: 0,
        open_pins: Vec::new(),
        pins: BTreeMap::new(),
    };
    let mut json = serde_json::Deserializer::from_str(text);
    // Only a recursive field can nest without end, and those count against the limit on depth.
    json.disable_recursion_limit();
    match loader
        .seed(Target::Struct(format.id))
        .deserialize(&mut json)
    {
        Ok(value) => Ok((value, loader.pins)),
        Err(error) => Err(failure(&loader.path, &error)),
    }
}

pub(super) fn failure(path: &str, error: &serde_json::Error) -> Error {
    const LONGEST: usize = 400;
    let mut message = error.to_string();
    // The parser quotes all of a string that stands in the wrong place.
    if let Some((cut, _)) = message.char_indices().nth(LONGEST) {
        let ending = message.rfind(", expected ").filter(|&ending| ending > cut);
        message.replace_range(cut..ending.unwrap_or(message.len()), "...");
    }
    Error::new(path, message)
}

struct Loader<'a> {
    format: &'a Format,
    missing: Missing,
    /// Where it is. A failure leaves it there.
    path: String,
    /// The recursive fields that are open.
    depth: u32,
    /// The open pinned fields, each with the length of its path.
    open_pins: Vec<(usize, Pin)>,
    pins: BTreeMap<String, Pin>,
}

/// What a JSON value is to become.
#[derive(Clone, Copy)]
enum Target<'a> {
    Struct(ir::StructId),
    Bits(ir::BitsId),
    Array(&'a Type),
    Match(&'a ir::Match),
    Compressed,
    Leaf(&'a Type),
    Unit,
}

impl<'a> From<&'a Type> for Target<'a> {
    fn from(ty: &'a Type) -> Self {
        match ty.content() {
            Type::Struct { id, .. } => Self::Struct(*id),
            Type::Number(ir::Number {
                value: Scalar::Bits(id),
                encoding: ir::NumberEncoding::Fixed,
            }) => Self::Bits(*id),
            Type::Array(array) => Self::Array(&array.element),
            Type::Match(choice) => Self::Match(choice),
            Type::Region(_) => Self::Compressed,
            leaf => Self::Leaf(leaf),
        }
    }
}

struct Seed<'l, 'a> {
    loader: &'l mut Loader<'a>,
    target: Target<'a>,
}

impl<'j> DeserializeSeed<'j> for Seed<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'j>>(self, json: D) -> Result<Value, D::Error> {
        let Self { loader, target } = self;
        let value = match target {
            Target::Leaf(ty) => {
                let text = <&RawValue>::deserialize(json)?.get();
                leaves::parse(&loader.format.spec.0, ty, text).map_err(D::Error::custom)
            }
            Target::Unit => {
                leaves::unit(<&RawValue>::deserialize(json)?.get()).map_err(D::Error::custom)
            }
            Target::Array(_) => json.deserialize_seq(loader.seed(target)),
            _ => json.deserialize_map(loader.seed(target)),
        }?;
        if let Some((start, pin)) = loader.open_pins.last_mut() {
            let is_group = matches!(
                target,
                Target::Struct(_) | Target::Array(_) | Target::Match(_)
            );
            let part = if is_group { Value::Absent } else { value };
            pin.parts.insert(loader.path[*start..].to_owned(), part);
            // A pinned field is no part of the owned value; this only says that it was there.
            return Ok(Value::Bool(true));
        }
        Ok(value)
    }
}

impl<'j> de::Visitor<'j> for Seed<'_, '_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spec = self.loader.format.spec.ir();
        match self.target {
            Target::Struct(id) => write!(f, "an object for `{}`", spec[id].name.text),
            Target::Bits(id) => write!(f, "an object for `{}`", spec[id].name.text),
            Target::Match(_) => f.write_str("an object whose one key is an arm"),
            Target::Compressed => f.write_str("an object with the key `plain`"),
            _ => f.write_str("an array"),
        }
    }

    fn visit_seq<A: SeqAccess<'j>>(self, mut json: A) -> Result<Value, A::Error> {
        let Target::Array(ty) = self.target else {
            return Err(A::Error::invalid_type(de::Unexpected::Seq, &self));
        };
        let mut elements = Vec::new();
        loop {
            let outer = self.loader.enter(Key::Index(elements.len()));
            let element = json.next_element_seed(self.loader.seed(ty.into()))?;
            self.loader.path.truncate(outer);
            match element {
                Some(element) => elements.push(element),
                None => return Ok(Value::Array(elements)),
            }
        }
    }

    fn visit_map<A: MapAccess<'j>>(self, json: A) -> Result<Value, A::Error> {
        match self.target {
            Target::Struct(id) => self
                .loader
                .record(json, Item::new(&self.loader.format.spec.0, id)),
            Target::Bits(id) => self.loader.bits(json, id),
            Target::Match(choice) => self.loader.arm(json, choice),
            Target::Compressed => self.loader.compressed(json),
            _ => Err(A::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}

/// The next value, parsed from its text.
fn leaf<'j, A: MapAccess<'j>, T>(
    json: &mut A,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, A::Error> {
    parse(json.next_value::<&RawValue>()?.get()).map_err(A::Error::custom)
}

impl<'a> Loader<'a> {
    fn seed<'l>(&'l mut self, target: Target<'a>) -> Seed<'l, 'a> {
        Seed {
            loader: self,
            target,
        }
    }

    /// Adds a step to the path, and returns its length before.
    fn enter(&mut self, key: Key<'_>) -> usize {
        let outer = self.path.len();
        key.append_to(&mut self.path);
        outer
    }

    /// Calls `entry` with the position in `keys` of each key of an object. Says which were there.
    fn object<'j, A: MapAccess<'j>>(
        &mut self,
        json: &mut A,
        keys: &[&str],
        mut entry: impl FnMut(&mut Self, &mut A, usize) -> Result<(), A::Error>,
    ) -> Result<Vec<bool>, A::Error> {
        let (mut seen, mut next) = (vec![false; keys.len()], 0);
        while let Some(key) = json.next_key::<String>()? {
            // Keys mostly come in the order of the spec.
            let found = (next..keys.len())
                .chain(0..next)
                .find(|&index| keys[index] == key);
            let Some(index) = found else {
                return Err(self.unknown_key(&key, keys));
            };
            let outer = self.enter(Key::Field(&key));
            if std::mem::replace(&mut seen[index], true) {
                return Err(A::Error::custom("this key appears twice"));
            }
            entry(self, json, index)?;
            self.path.truncate(outer);
            next = index + 1;
        }
        Ok(seen)
    }

    fn unknown_key<E: de::Error>(&mut self, key: &str, keys: &[&str]) -> E {
        self.enter(Key::Field(&excerpt(key)));
        let alike = keys
            .iter()
            .copied()
            .filter(|known| key.starts_with('$') || !known.starts_with('$'));
        E::custom(format_args!("unknown key ({})", hint(key, alike)))
    }

    fn missing<E: de::Error>(&mut self, key: &str) -> E {
        self.enter(Key::Field(key));
        E::custom("this key is missing from the object that ends")
    }

    fn record<'j, A: MapAccess<'j>>(
        &mut self,
        mut json: A,
        item: Item<'a>,
    ) -> Result<Value, A::Error> {
        let shape = &item.plan.shape;
        let fields: Vec<_> = item
            .ir
            .fields()
            .filter(|&(id, _)| item.label(id) != "_")
            .collect();
        let mut keys: Vec<&str> = fields.iter().map(|&(id, _)| item.label(id)).collect();
        if self.path.is_empty() {
            keys.extend([key::SPEC, key::TYPE, key::PARAMS, key::OUTER_ENDIAN]);
        }
        keys.extend((shape.selects_order || self.path.is_empty()).then_some(key::ENDIAN));
        keys.extend(
            fields
                .iter()
                .any(|(_, field)| is_pinned(field))
                .then_some(key::PINNED),
        );

        let mut values = vec![Value::Absent; shape.len()];
        let (mut order, mut dumped) = (self.format.order, BTreeMap::new());
        let seen = self.object(&mut json, &keys, |this, json, index| {
            match (fields.get(index), keys[index]) {
                (Some((_, field)), _) if matches!(field.role, Role::Stored) || is_pinned(field) => {
                    let value = this.field(json, field)?;
                    if let Some(slot) = item.plan.vars[field.var.0].slot.filter(|_| is_owned(field))
                    {
                        values[slot] = value;
                    }
                }
                (None, key::ENDIAN) => order = Some(leaf(json, leaves::order)?),
                (None, key::PINNED) => dumped = json.next_value()?,
                _ => drop(json.next_value::<IgnoredAny>()?),
            }
            Ok(())
        })?;
        for (&(id, field), is_there) in fields.iter().zip(seen) {
            let is_needed = is_owned(field) && item.ir[id].condition.is_none();
            if !is_there && is_needed && self.missing == Missing::Refused {
                return Err(self.missing(item.label(id)));
            }
        }
        if let Some(is_big) = values.get_mut(shape.slots.len()) {
            *is_big =
                Value::Bool(order.ok_or_else(|| self.missing(key::ENDIAN))? == ByteOrder::Big);
        }
        self.note_fingerprints(dumped)?;
        Ok(Value::Record(Record {
            shape: Arc::clone(shape),
            values: values.into(),
        }))
    }

    fn field<'j, A: MapAccess<'j>>(
        &mut self,
        json: &mut A,
        field: &'a ir::Field,
    ) -> Result<Value, A::Error> {
        self.depth += u32::from(field.is_recursive);
        if self.depth > self.format.limits.max_depth() {
            return Err(A::Error::custom("more depth than the limit allows"));
        }
        if is_pinned(field) {
            self.open_pins.push((self.path.len(), Pin::default()));
        }
        let value = json.next_value_seed(self.seed((&field.ty).into()))?;
        if let Some((_, pin)) = self.open_pins.pop_if(|_| is_pinned(field)) {
            self.pins.insert(self.path.clone(), pin);
        }
        self.depth -= u32::from(field.is_recursive);
        Ok(value)
    }

    fn note_fingerprints<E: de::Error>(
        &mut self,
        dumped: BTreeMap<String, String>,
    ) -> Result<(), E> {
        for (name, fingerprint) in dumped {
            let outer = self.enter(Key::Field(&excerpt(&name)));
            let pin = self.pins.get_mut(&self.path).ok_or_else(|| {
                E::custom("a pinned field cannot be removed; to leave its bytes alone, take it out of `$pinned` too")
            })?;
            pin.dumped = Fingerprint::parse(&fingerprint);
            self.path.truncate(outer);
        }
        Ok(())
    }

    fn bits<'j, A: MapAccess<'j>>(
        &mut self,
        mut json: A,
        id: ir::BitsId,
    ) -> Result<Value, A::Error> {
        let program = &*self.format.spec.0;
        let (shape, runs) = (&program.bits[id.0], &program.ir[id].runs);
        let keys: Vec<&str> = shape.slots.iter().map(|slot| slot.name.as_str()).collect();
        let mut values = vec![Value::Int(0); keys.len()];
        let seen = self.object(&mut json, &keys, |_, json, index| {
            values[index] = match runs.get(index) {
                Some(run) => leaf(json, |text| leaves::parse_run(run, text))?,
                None => leaf(json, leaves::wide)?.into(),
            };
            Ok(())
        })?;
        if let Some((name, _)) = keys
            .iter()
            .zip(seen)
            .find(|&(&name, is_there)| !is_there && name != UNNAMED_BITS)
        {
            return Err(self.missing(name));
        }
        let record = Record {
            shape: Arc::clone(shape),
            values: values.into(),
        };
        record.bits().map_err(|error| {
            self.enter(Key::Field(UNNAMED_BITS));
            A::Error::custom(Error::from(error).message)
        })?;
        Ok(Value::Record(record))
    }

    fn arm<'j, A: MapAccess<'j>>(
        &mut self,
        mut json: A,
        choice: &'a ir::Match,
    ) -> Result<Value, A::Error> {
        let keys: Vec<&str> = choice
            .arms
            .iter()
            .map(|arm| arm.name.text.as_str())
            .collect();
        let mut taken = None;
        self.object(&mut json, &keys, |this, json, index| {
            if taken.is_some() {
                return Err(A::Error::custom(
                    "a `match` takes one arm, and this is a second",
                ));
            }
            let target = choice.arms[index]
                .ty
                .as_ref()
                .map_or(Target::Unit, Target::from);
            taken = Some(Value::arm(
                keys[index],
                json.next_value_seed(this.seed(target))?,
            ));
            Ok(())
        })?;
        taken.ok_or_else(|| {
            A::Error::custom(format_args!(
                "expected one of the arms `{}`, found none",
                keys.join("`, `")
            ))
        })
    }

    fn compressed<'j, A: MapAccess<'j>>(&mut self, mut json: A) -> Result<Value, A::Error> {
        let mut parts = [None, None];
        self.object(&mut json, &[key::PLAIN, key::STORED], |_, json, index| {
            leaf(json, leaves::bytes).map(|bytes| parts[index] = Some(bytes))
        })?;
        let [plain, stored] = parts;
        let mut data = Compressed::new(plain.ok_or_else(|| self.missing(key::PLAIN))?);
        data.stored = stored;
        Ok(Value::Compressed(data.into()))
    }
}
