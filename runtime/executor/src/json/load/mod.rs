//! JSON to a tape, led by the spec's shapes. No number goes through a float, so none is rounded.

mod objects;
mod records;
mod seeds;

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use bytespec_front::ir::Scalar;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess};
use serde_json::value::RawValue;

use self::seeds::Integer;
use super::error::Error;
use super::leaves;
use super::patch::Pin;
use crate::compiled::Compiled;
use crate::format::Format;
use crate::path::Key;
use crate::shape::{Kind, Number, Shape};
use crate::slot::Slot;
use crate::store::At;
use crate::tape::Tape;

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
        if let Kind::Record { id, .. } = slot.0.element().kind
            && loader.is_quick
            && loader.open_pins.is_empty()
        {
            return loader.records(json, id, slot, first);
        }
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
}
