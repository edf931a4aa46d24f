//! JSON to a tape, led by the spec's shapes. Leaves are taken as text, so no number is rounded.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::fmt;

use bytespec::{ByteOrder, Compressed};
use bytespec_front::ir::{self, Scalar, StructId};
use serde::Deserialize;
use serde::de::{
    self, DeserializeSeed, Deserializer, Error as _, IgnoredAny, MapAccess, SeqAccess,
};
use serde_json::value::RawValue;

use super::error::Error;
use super::patch::Pin;
use super::pinned::Fingerprint;
use super::seeds::{Integer, Name, leaf};
use super::{key, leaves, mirrors};
use crate::bits::{check_unnamed, run_mask};
use crate::compiled::Compiled;
use crate::convert::Unpacker;
use crate::format::Format;
use crate::note::{Note, Topic};
use crate::path::Key;
use crate::shape::{Arm, Field, Kind, Number, Shape, Slot};
use crate::store::{At, Blob};
use crate::tape::Tape;
use crate::usage::{excerpt, hint};
use crate::value::{UNNAMED_BITS, Value};

/// The value of a format's own struct, and its pinned fields by path.
pub(super) struct Loaded<'a> {
    pub(super) tape: Tape<'a>,
    pub(super) pins: BTreeMap<String, Pin>,
    /// The numbers that have no key, under [`Missing::Noted`].
    pub(super) missing: HashSet<At>,
    /// How many of [`key::OPTIONS`] the outermost object has.
    pub(super) option_count: usize,
}

/// What becomes of a field that has no key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Missing {
    Refused,
    Noted,
}

pub(super) fn root<'a>(
    format: &'a Format,
    text: &'a str,
    missing: Missing,
) -> Result<Loaded<'a>, Error> {
    attempt(format, text, missing, true).or_else(|_| attempt(format, text, missing, false))
}

fn attempt<'a>(
    format: &'a Format,
    text: &'a str,
    missing: Missing,
    is_quick: bool,
) -> Result<Loaded<'a>, Error> {
    let mut loader = Loader {
        is_quick: is_quick && missing == Missing::Refused,
        option_count: 0,
        missing: (missing == Missing::Noted).then(HashSet::new),
        compiled: &format.spec.0,
        tape: Tape::blank(format),
        path: Vec::new(),
        seen: Vec::new(),
        depth: 0,
        open_pins: Vec::new(),
        pins: BTreeMap::new(),
    };
    let mut json = serde_json::Deserializer::from_str(text);
    // Only a recursive field can nest without end, and those count against the limit on depth.
    json.disable_recursion_limit();
    let root = loader.tape.root;
    match (loader.seed(root).deserialize(&mut json)).and_then(|()| json.end()) {
        Ok(()) => Ok(Loaded {
            tape: loader.tape,
            pins: loader.pins,
            missing: loader.missing.unwrap_or_default(),
            option_count: loader.option_count,
        }),
        Err(error) => Err(failure(&loader.path_text(), &error)),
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
    compiled: &'a Compiled,
    tape: Tape<'a>,
    missing: Option<HashSet<At>>,
    /// Integers are left to the parser, which keeps no text of them to quote in an error.
    is_quick: bool,
    option_count: usize,
    /// Where it is. A failure leaves it there.
    path: Vec<Step<'a>>,
    /// For each key that the open objects may have, whether it has come.
    seen: Vec<bool>,
    /// The recursive fields that are open.
    depth: u32,
    /// The open pinned fields, each with the length of its path's text.
    open_pins: Vec<(usize, Pin)>,
    pins: BTreeMap<String, Pin>,
}

/// What an object turned out to hold.
#[derive(PartialEq)]
enum Content {
    Read,
    /// The bytes of a part that did not read.
    Unread,
}

enum Step<'a> {
    Known(Key<'a>),
    Unknown(Box<str>),
}

/// A JSON value, and the slot that it is to fill.
struct Seed<'l, 'a> {
    loader: &'l mut Loader<'a>,
    slot: Slot<'a>,
}

impl<'a> DeserializeSeed<'a> for Seed<'_, 'a> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, json: D) -> Result<(), D::Error> {
        let Self { loader, slot } = self;
        match slot.0.kind {
            Kind::Array(..) if slot.0.is_sized => json.deserialize_any(loader.seed(slot)),
            Kind::Array(..) => json.deserialize_seq(loader.seed(slot)),
            Kind::Record { .. } | Kind::Choice(_) | Kind::Stream => {
                json.deserialize_map(loader.seed(slot))
            }
            Kind::Number(number) if matches!(number.scalar, Scalar::Bits(_)) => {
                json.deserialize_map(loader.seed(slot))
            }
            Kind::Unit | Kind::Number(_) | Kind::InlineBytes | Kind::Bytes | Kind::Text => {
                let text = <&RawValue>::deserialize(json)?.get();
                if slot.0.is_sized && text.starts_with('{') {
                    let mut inner = serde_json::Deserializer::from_str(text);
                    inner
                        .deserialize_map(loader.seed(slot))
                        .map_err(D::Error::custom)
                } else {
                    leaves::parse(loader.compiled, &mut loader.tape.store, slot, text)
                        .map_err(D::Error::custom)
                }
            }
        }?;
        if !loader.open_pins.is_empty() {
            loader.note_pinned(slot);
        }
        Ok(())
    }
}

impl<'a> de::Visitor<'a> for Seed<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spec = &self.loader.compiled.ir;
        match self.slot.0.kind {
            Kind::Record { id, .. } => write!(f, "an object for `{}`", spec[id].name.text),
            Kind::Choice(_) => f.write_str("an object whose one key is an arm"),
            Kind::Stream => f.write_str("an object with the key `plain`"),
            Kind::Number(Number {
                scalar: Scalar::Bits(id),
                ..
            }) => write!(f, "an object for `{}`", spec[id].name.text),
            Kind::Array(..) => f.write_str("an array"),
            _ => f.write_str("a value, or an object with the key `$raw`"),
        }
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut json: A) -> Result<(), A::Error> {
        let (Self { loader, slot }, mut len) = (self, 0);
        let first = slot.open(&mut loader.tape.store, &loader.compiled.shapes);
        let integer = loader.quick_integer(slot.0.element());
        loop {
            let element = slot.push(&mut loader.tape.store, first, len);
            let is_there = if let Some(integer) = integer {
                let number = json.next_element_seed(integer)?;
                let store = &mut loader.tape.store;
                number.map(|number| store.set_int(element.1, element.0.size, number))
            } else {
                loader.path.push(Step::Known(Key::Index(len)));
                let read = json.next_element_seed(loader.seed(element))?;
                loader.path.pop();
                read
            }
            .is_some();
            if !is_there {
                // The parts of a pinned field are compared with the file's later.
                let closed = slot.close(&mut loader.tape.store, len);
                return closed.or_else(|error| {
                    if loader.open_pins.is_empty() {
                        Err(refusal(error))
                    } else {
                        Ok(())
                    }
                });
            }
            len += 1;
        }
    }

    fn visit_map<A: MapAccess<'a>>(self, mut json: A) -> Result<(), A::Error> {
        match self.slot.0.kind {
            Kind::Record { id, .. } => self.loader.record(json, id, self.slot),
            Kind::Number(Number {
                scalar: Scalar::Bits(id),
                ..
            }) => self.loader.bits(json, id, self.slot),
            Kind::Choice(ref arms) => self.loader.arm(json, arms, self.slot),
            Kind::Stream => self.loader.compressed(json, self.slot),
            _ if self.slot.0.is_sized
                && self
                    .loader
                    .object(&mut json, self.slot, 0, |_| None, |_, _, _| Ok(()))?
                    == Content::Unread =>
            {
                Ok(())
            }
            _ => Err(A::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}

fn refusal<E: de::Error>(error: bytespec::Error) -> E {
    E::custom(Error::from(error).message)
}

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

impl<'a> Loader<'a> {
    fn seed<'l>(&'l mut self, slot: Slot<'a>) -> Seed<'l, 'a> {
        Seed { loader: self, slot }
    }

    /// How to read a value of this shape with no path and no text, if that will do.
    #[inline(always)]
    fn quick_integer(&self, shape: &'a Shape) -> Option<Integer<'a>> {
        let number = shape.plain_integer()?;
        (self.is_quick && self.open_pins.is_empty()).then_some(Integer(&number.bounds))
    }

    fn path_text(&self) -> String {
        let mut text = String::new();
        for step in &self.path {
            match step {
                Step::Known(key) => key.append_to(&mut text),
                Step::Unknown(name) => Key::Field(name).append_to(&mut text),
            }
        }
        text
    }

    /// Calls `entry` with the position of each key of an object. `keys` has the name at each of `count`
    /// positions, and whether it must be there, unless this object cannot have it. The keys before `next` have
    /// been read, and `first` is the one after them.
    #[inline]
    fn rest_of_object<A: MapAccess<'a>>(
        &mut self,
        json: &mut A,
        slot: Slot<'a>,
        (mut next, first): (usize, Option<Cow<'a, str>>),
        count: usize,
        keys: impl Fn(usize) -> Option<(&'a str, bool)>,
        mut entry: impl FnMut(&mut Self, &mut A, usize) -> Result<(), A::Error>,
    ) -> Result<Content, A::Error> {
        let (outer, mut pending) = (self.seen.len(), first);
        self.seen.resize(outer + next, true);
        self.seen.resize(outer + count, false);
        while let Some(key) = pending {
            // Keys mostly come in the order of the spec.
            let named = |index| Some((index, keys(index)?.0)).filter(|(_, name)| *name == key);
            let Some((index, name)) =
                named(next).or_else(|| (next..count).chain(0..next).find_map(named))
            else {
                if key == key::RAW && next == 0 && slot.0.is_sized {
                    self.seen.truncate(outer);
                    return self.unread(json, slot);
                }
                return Err(
                    self.unknown_key(&key, (0..count).filter_map(|index| Some(keys(index)?.0)))
                );
            };
            self.path.push(Step::Known(Key::Field(name)));
            if std::mem::replace(&mut self.seen[outer + index], true) {
                return Err(A::Error::custom("this key appears twice"));
            }
            entry(self, json, index)?;
            self.path.pop();
            (next, pending) = (index + 1, json.next_key_seed(Name)?);
        }
        let unseen = (0..count).filter(|index| !self.seen[outer + index]);
        if let Some((name, _)) = unseen.filter_map(keys).find(|(_, is_needed)| *is_needed) {
            return Err(self.missing(name));
        }
        self.seen.truncate(outer);
        Ok(Content::Read)
    }

    /// [`rest_of_object`](Self::rest_of_object), from its first key.
    fn object<A: MapAccess<'a>>(
        &mut self,
        json: &mut A,
        slot: Slot<'a>,
        count: usize,
        keys: impl Fn(usize) -> Option<(&'a str, bool)>,
        entry: impl FnMut(&mut Self, &mut A, usize) -> Result<(), A::Error>,
    ) -> Result<Content, A::Error> {
        let start = (0, json.next_key_seed(Name)?);
        self.rest_of_object(json, slot, start, count, keys, entry)
    }

    fn unread<A: MapAccess<'a>>(
        &mut self,
        json: &mut A,
        slot: Slot<'a>,
    ) -> Result<Content, A::Error> {
        let bytes = leaf(json, leaves::bytes)?;
        slot.set_unread(&mut self.tape.store, Some(bytes.into()));
        match json.next_key_seed(Name)? {
            Some(_) => Err(A::Error::custom(
                "`$raw` stands for the whole part, and can have no other key beside it",
            )),
            None => Ok(Content::Unread),
        }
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

    fn unknown_key<E: de::Error>(&mut self, key: &str, keys: impl Iterator<Item = &'a str>) -> E {
        self.path.push(Step::Unknown(excerpt(key).into()));
        let alike = keys.filter(|known| key.starts_with('$') || !known.starts_with('$'));
        E::custom(format_args!("unknown key ({})", hint(key, alike)))
    }

    fn missing<E: de::Error>(&mut self, key: &'a str) -> E {
        self.path.push(Step::Known(Key::Field(key)));
        E::custom("this key is missing from the object that ends")
    }

    /// Reads the fields while they come in the spec's order, as in a dump. That needs no list of those that came.
    #[inline]
    fn record<A: MapAccess<'a>>(
        &mut self,
        mut json: A,
        id: StructId,
        slot: Slot<'a>,
    ) -> Result<(), A::Error> {
        let shape = &self.compiled.shapes[id];
        let at = slot.open(&mut self.tape.store, &self.compiled.shapes);
        for (index, field) in shape.fields.iter().enumerate() {
            let key = json.next_key_seed(Name)?;
            if !self.is_quick || key.as_deref() != Some(&field.name) || field.name == "_" {
                return self.rest_of_record(json, id, (slot, at), (index, key));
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
        let keys = |index: usize| match fields.get(index) {
            Some(field) if field.name == "_" => None,
            Some(field) => Some((
                field.name.as_str(),
                field.offset.is_some() && !field.is_conditional && is_strict,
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

    /// Adds a part to the innermost pinned field.
    fn note_pinned(&mut self, slot: Slot<'a>) {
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

    fn bits<A: MapAccess<'a>>(
        &mut self,
        mut json: A,
        id: ir::BitsId,
        slot: Slot<'a>,
    ) -> Result<(), A::Error> {
        let (declaration, names) = (
            &self.compiled.ir[id],
            &self.compiled.shapes.bits_type(id).slots,
        );
        let keys = |index: usize| {
            names
                .get(index)
                .map(|entry| (entry.name.as_str(), entry.name != UNNAMED_BITS))
        };
        let mut number = 0;
        self.object(&mut json, slot, names.len(), keys, |_, json, index| {
            number |= match declaration.runs.get(index) {
                Some(run) => {
                    leaf(json, |text| leaves::parse_run(run, text))?.cast_unsigned() << run.shift
                        & run_mask(run)
                }
                None => {
                    check_unnamed(declaration, Some(leaf(json, leaves::wide)?)).map_err(refusal)?
                }
            };
            Ok(())
        })?;
        self.tape
            .store
            .set_int(slot.1, slot.0.size, number.cast_signed());
        Ok(())
    }

    fn arm<A: MapAccess<'a>>(
        &mut self,
        mut json: A,
        arms: &'a [Arm],
        slot: Slot<'a>,
    ) -> Result<(), A::Error> {
        let (keys, mut is_taken) = (
            |index: usize| arms.get(index).map(|(name, _)| (&**name, false)),
            false,
        );
        let content = self.object(&mut json, slot, arms.len(), keys, |this, json, index| {
            if std::mem::replace(&mut is_taken, true) {
                return Err(A::Error::custom(
                    "a `match` takes one arm, and this is a second",
                ));
            }
            let data = slot.take_arm(&mut this.tape.store, index);
            json.next_value_seed(this.seed(data))
        })?;
        if is_taken || content == Content::Unread {
            return Ok(());
        }
        let names: Vec<&str> = arms.iter().map(|(name, _)| &**name).collect();
        Err(A::Error::custom(format_args!(
            "expected one of the arms `{}`, found none",
            names.join("`, `")
        )))
    }

    fn compressed<A: MapAccess<'a>>(
        &mut self,
        mut json: A,
        slot: Slot<'a>,
    ) -> Result<(), A::Error> {
        let (keys, mut data) = (
            [(key::PLAIN, true), (key::STORED, false)],
            Compressed::default(),
        );
        self.object(
            &mut json,
            slot,
            2,
            |index| keys.get(index).copied(),
            |_, json, index| {
                match (index, leaf(json, leaves::bytes)?) {
                    (0, plain) => data.plain = plain,
                    (_, stored) => data.stored = Some(stored),
                }
                Ok(())
            },
        )?;
        self.tape
            .store
            .set_blob(slot.1, Blob::Stream(Box::new(Cow::Owned(data))));
        Ok(())
    }
}
