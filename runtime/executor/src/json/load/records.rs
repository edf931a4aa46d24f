//! The object of a struct: its fields, and its `$` keys.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use bytespec::ByteOrder;
use bytespec_front::ir::StructId;
use serde::de::{
    self, DeserializeSeed, Deserializer, Error as _, IgnoredAny, MapAccess, SeqAccess,
};

use super::seeds::{Expected, Name, leaf};
use super::{Content, Loader, Step, refusal};
use crate::convert::Unpacker;
use crate::json::patch::Pin;
use crate::json::pinned::Fingerprint;
use crate::json::{key, leaves, mirrors};
use crate::note::{Note, Topic};
use crate::path::Key;
use crate::shape::{Field, Kind};
use crate::slot::Slot;
use crate::store::At;
use crate::usage::excerpt;
use crate::value::Value;

/// The keys that a struct may have besides its fields.
const OWN_KEYS: [&str; 8] = [
    key::ENDIAN,
    key::PINNED,
    key::SPELLING,
    key::MIRRORED,
    key::SPEC,
    key::TYPE,
    key::PARAMS,
    key::OUTER_ENDIAN,
];

/// The structs of an array, for a quick loader. Most of a large document is these.
struct Records<'l, 'a> {
    loader: &'l mut Loader<'a>,
    id: StructId,
    array: Slot<'a>,
    first: At,
    /// The number of those that have been read.
    len: usize,
}

impl<'a> DeserializeSeed<'a> for &mut Records<'_, 'a> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_map(self)
    }
}

impl<'a> de::Visitor<'a> for &mut Records<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    #[inline]
    fn visit_map<A: MapAccess<'a>>(self, json: A) -> Result<(), A::Error> {
        let loader = &mut *self.loader;
        let slot = self
            .array
            .push(&mut loader.tape.store, self.first, self.len);
        loader.path.push(Step::Known(Key::Index(self.len)));
        loader.record(json, self.id, slot)?;
        loader.path.pop();
        self.len += 1;
        Ok(())
    }
}

impl<'a> Loader<'a> {
    /// Reads the structs of an `array` that was opened at `first`, with nothing to quote in an error.
    #[inline]
    pub(super) fn records<A: SeqAccess<'a>>(
        &mut self,
        mut json: A,
        id: StructId,
        array: Slot<'a>,
        first: At,
    ) -> Result<(), A::Error> {
        let mut records = Records {
            loader: self,
            id,
            array,
            first,
            len: 0,
        };
        while json.next_element_seed(&mut records)?.is_some() {}
        let len = records.len;
        array.close(&mut self.tape.store, len).map_err(refusal)
    }

    /// Reads the fields while they come in the spec's order, as in a dump. That needs no list of those that came.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn record<A: MapAccess<'a>>(
        &mut self,
        mut json: A,
        id: StructId,
        slot: Slot<'a>,
    ) -> Result<(), A::Error> {
        let shape = &self.compiled.shapes[id];
        let at = slot.open(&mut self.tape.store, &self.compiled.shapes);
        let mut expected = Expected::default();
        for (index, field) in shape.fields.iter().enumerate() {
            expected.name = Some(field.name.as_str()).filter(|&name| self.is_quick && name != "_");
            if json.next_key_seed(&mut expected)? != Some(true) {
                return self.rest_of_record(json, id, (slot, at), (index, expected.other));
            }
            if let Some(integer) = self.quick_integer(&field.shape)
                && let Some(home) = field.put(&mut self.tape.store, at)
            {
                let number = json.next_value_seed(integer)?;
                self.tape.store.set_int(home, field.shape.size, number);
            } else {
                self.path.push(Step::Known(Key::Field(&field.name)));
                self.field(&mut json, field, at)?;
                self.path.pop();
            }
        }
        match json.next_key_seed(Name)? {
            None if shape.order.is_none() => Ok(()),
            key => self.rest_of_record(json, id, (slot, at), (shape.fields.len(), key)),
        }
    }

    #[inline(never)]
    fn rest_of_record<A: MapAccess<'a>>(
        &mut self,
        mut json: A,
        id: StructId,
        (slot, at): (Slot<'a>, At),
        start: (usize, Option<Cow<'a, str>>),
    ) -> Result<(), A::Error> {
        let (shape, is_root) = (&self.compiled.shapes[id], self.path.is_empty());
        let fields = &shape.fields;
        let is_strict = self.missing.is_none();
        if let Some(missing) = &mut self.missing {
            let numbers = fields
                .iter()
                .filter(|field| matches!(field.shape.kind, Kind::Number(_)));
            missing.extend(numbers.filter_map(|field| Some(at.plus(field.offset?))));
        }
        let (item, own) = (&self.compiled.ir[id], fields.len() + OWN_KEYS.len());
        let is_anchor = |field: &Field| {
            let code = || item[field.member].as_field()?.ty.as_code();
            field.is_anchored && code().is_some_and(|code| code.is_anchor())
        };
        let keys = |index: usize| match fields.get(index) {
            Some(field) if field.name == "_" => None,
            Some(field) => Some((
                field.name.as_str(),
                field.offset.is_some() && !field.is_conditional && is_strict && !is_anchor(field),
            )),
            None if index >= own => Some((
                item[item.shown.get(index - own)?.var].name.text.as_str(),
                false,
            )),
            None => Some((*OWN_KEYS.get(index - fields.len())?, false)).filter(|_| {
                match index - fields.len() {
                    0 => is_root || shape.order.is_some(),
                    1 => shape.has_pinned,
                    2 => true,
                    3 => shape.has_mirrors,
                    _ => is_root,
                }
            }),
        };
        let (mut order, mut dumped) = (self.tape.format.order, None);
        let mut mirrored: Option<BTreeMap<String, String>> = None;
        let entry = |this: &mut Self, json: &mut A, index: usize| {
            if let Some(field) = fields.get(index) {
                return this.field(json, field, at);
            }
            let own_key = OWN_KEYS.get(index - fields.len()).copied();
            this.option_count +=
                usize::from(is_root && own_key.is_some_and(|own| key::OPTIONS.contains(&own)));
            match own_key {
                Some(key::ENDIAN) => order = Some(leaf(json, leaves::order)?),
                Some(key::PINNED) => dumped = Some(json.next_value()?),
                Some(key::SPELLING) => this.spelling(json, id, at)?,
                Some(key::MIRRORED) => mirrored = Some(json.next_value()?),
                _ => _ = json.next_value::<IgnoredAny>()?,
            }
            Ok(())
        };
        let count = own + item.shown.len();
        let content = self.rest_of_object(&mut json, slot, start, count, keys, entry)?;
        if let Some(offset) = shape.order.filter(|_| content == Content::Read) {
            let is_big = order.ok_or_else(|| self.missing(key::ENDIAN))? == ByteOrder::Big;
            self.tape.store.set_int(at.plus(offset), 1, is_big.into());
        }
        for (name, fingerprint) in mirrored.into_iter().flatten() {
            self.path.push(Step::Unknown(excerpt(&name).into()));
            mirrors::follow(
                self.compiled,
                &mut self.tape.store,
                (id, at),
                &name,
                &fingerprint,
            )
            .map_err(A::Error::custom)?;
            self.path.pop();
        }
        dumped.map_or(Ok(()), |dumped| self.note_fingerprints(dumped))
    }

    #[inline]
    fn field<A: MapAccess<'a>>(
        &mut self,
        json: &mut A,
        field: &'a Field,
        record: At,
    ) -> Result<(), A::Error> {
        if field.offset.is_none() && !field.is_pinned {
            return json.next_value::<IgnoredAny>().map(drop);
        }
        self.depth += u32::from(field.is_recursive);
        if self.depth > self.tape.format.limits.max_depth() {
            return Err(A::Error::custom("more depth than the limit allows"));
        }
        if let Some(at) = field.put(&mut self.tape.store, record) {
            if let Some(missing) = &mut self.missing {
                missing.remove(&at);
            }
            json.next_value_seed(self.seed(Slot(&field.shape, at)))?;
        } else {
            let (path, level) = (self.path_text(), self.tape.store.level());
            self.open_pins.push((path.len(), Pin::default()));
            let at = self.tape.store.add(field.shape.size);
            json.next_value_seed(self.seed(Slot(&field.shape, at)))?;
            self.pins
                .extend(self.open_pins.pop().map(|(_, pin)| (path, pin)));
            self.tape.store.release(level);
        }
        self.depth -= u32::from(field.is_recursive);
        Ok(())
    }

    fn spelling<A: MapAccess<'a>>(
        &mut self,
        json: &mut A,
        id: StructId,
        record: At,
    ) -> Result<(), A::Error> {
        let (item, mut notes) = (&self.compiled.ir[id], Vec::new());
        for (key, note) in json.next_value::<BTreeMap<String, Note>>()? {
            match Topic::all(item).find(|topic| topic.key(item) == key) {
                Some(topic) if note.is_sound() => notes.push((topic, note)),
                _ => {
                    self.path.push(Step::Unknown(excerpt(&key).into()));
                    return Err(A::Error::custom(
                        "this is no spelling that a dump of this struct has",
                    ));
                }
            }
        }
        self.tape.store.notes.insert((record, id), notes.into());
        Ok(())
    }

    /// Adds a part to the innermost pinned field.
    pub(super) fn note_pinned(&mut self, slot: Slot<'a>) {
        let part = match slot.0.kind {
            Kind::Record { .. } | Kind::Array(..) | Kind::Choice(_)
                if slot.unread(&self.tape.store).is_none() =>
            {
                Value::Absent
            }
            _ => Unpacker::copying(&self.compiled.shapes, &self.tape.store).value(slot),
        };
        slot.set_unread(&mut self.tape.store, None);
        let path = self.path_text();
        if let Some((start, pin)) = self.open_pins.last_mut() {
            pin.parts.insert(path[*start..].to_owned(), part);
        }
    }

    fn note_fingerprints<E: de::Error>(
        &mut self,
        dumped: BTreeMap<String, String>,
    ) -> Result<(), E> {
        for (name, fingerprint) in dumped {
            self.path.push(Step::Unknown(excerpt(&name).into()));
            let path = self.path_text();
            let pin = self.pins.get_mut(&path).ok_or_else(|| {
                E::custom("a pinned field cannot be removed; to leave its bytes alone, take it out of `$pinned` too")
            })?;
            pin.dumped = Fingerprint::parse(&fingerprint);
            self.path.pop();
        }
        Ok(())
    }
}
