//! JSON that is to become a file.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, Deserializer as _};
use serde_json::value::RawValue;

use super::error::Error;
use super::{key, leaves, load, patch, rounded};
use crate::fitting::Written;
use crate::format::Format;
use crate::options::Options;
use crate::tape::Tape;
use crate::value::Value;
use crate::write::Care;

/// A JSON object, with the `$` keys that say how to write it.
#[derive(Clone, Debug)]
pub struct Document<'j> {
    text: &'j str,
    spec_name: Option<String>,
    options: Options,
    /// How many keys chose the format, if only those at the start were looked for.
    skimmed: Option<usize>,
}

type Object<'j> = BTreeMap<String, &'j RawValue>;

impl<'j> Document<'j> {
    /// Checks the syntax of UTF-8 JSON, with or without a byte-order mark, and reads its `$` keys.
    ///
    /// # Errors
    ///
    /// Fails if it is not a JSON object, or is the dump of a damaged file.
    pub fn parse(json: &'j [u8]) -> Result<Self, Error> {
        let text = text_of(json)?;
        Self::with_keys(text, &object_of(text)?)
    }

    /// Gives the result of `work` on what [`parse`](Self::parse) makes, in one pass over the text rather than two.
    ///
    /// It expects the keys that choose the format at the start, where a dump has them. If they are not, the
    /// document fails to give its value, and `work` is called a second time. So `work` must ask for the value or the file, and pass an error on.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse).
    pub fn process<T, E>(
        json: &'j [u8],
        mut work: impl FnMut(&Self) -> Result<T, E>,
    ) -> Result<Result<T, E>, Error> {
        let (text, mut leading) = (text_of(json)?, Object::new());
        // Stopping early is an error to the parser. A real one is met again later.
        let _ = serde_json::Deserializer::from_str(text).deserialize_map(Leading(&mut leading));
        let mut failure = None;
        if let Ok(mut document) = Self::with_keys(text, &leading) {
            document.skimmed = Some(leading.len());
            match work(&document) {
                Ok(done) => return Ok(Ok(done)),
                Err(error) => failure = Some(error),
            }
        }
        let object = object_of(text)?;
        let document = Self::with_keys(text, &object)?;
        let is_late = |key: &&str| object.contains_key(*key) && !leading.contains_key(*key);
        let failure = failure.filter(|_| !key::OPTIONS.iter().any(is_late));
        Ok(failure.map_or_else(|| work(&document), Err))
    }

    fn with_keys(text: &'j str, object: &Object<'j>) -> Result<Self, Error> {
        if object.contains_key(key::ERROR) {
            let message = "this is the dump of a damaged file, and lacks what came after the damage; remove this key to write it even so";
            return Err(Error::new(key::ERROR, message));
        }
        let name = |json: &str| leaves::string(json, "a string").map(String::from);
        let mut options = Options::new();
        if let Some(name) = entry(object, key::TYPE, name)? {
            options = options.type_name(name);
        }
        for key in [key::ENDIAN, key::OUTER_ENDIAN] {
            if let Some(order) = entry(object, key, leaves::order)? {
                options = options.endian(order);
            }
        }
        let params = |json| {
            serde_json::from_str::<Object<'_>>(json).map_err(|_| "expected an object".to_owned())
        };
        for (param, value) in entry(object, key::PARAMS, params)?.unwrap_or_default() {
            options = options.param(
                param,
                name(value.get()).unwrap_or_else(|_| value.get().to_owned()),
            );
        }
        Ok(Self {
            text,
            spec_name: entry(object, key::SPEC, name)?,
            options,
            skimmed: None,
        })
    }

    fn load<'a>(&'a self, format: &'a Format) -> Result<load::Loaded<'a>, Error> {
        let loaded = rounded::load(format, self.text)?;
        if self
            .skimmed
            .is_some_and(|count| count != loaded.option_count)
        {
            return Err(Error::new("", "a key that chooses the format comes late"));
        }
        Ok(loaded)
    }

    /// Its `$spec`.
    pub fn spec_name(&self) -> Option<&str> {
        self.spec_name.as_deref()
    }

    /// Its `$type`, `$endian` and `$params`, for [`Spec::format`](crate::Spec::format).
    pub fn options(&self) -> Options {
        self.options.clone()
    }

    /// The owned value, which has no constant, derived or pinned field.
    ///
    /// # Errors
    ///
    /// Names the first key that is unknown, repeated or missing, or whose value does not fit its type.
    pub fn value(&self, format: &Format) -> Result<Value, Error> {
        self.tape(format).map(Tape::into_value)
    }

    /// [`value`](Self::value) as a [`Tape`].
    ///
    /// # Errors
    ///
    /// As [`value`](Self::value).
    pub fn tape<'a>(&'a self, format: &'a Format) -> Result<Tape<'a>, Error> {
        self.load(format).map(|loaded| loaded.tape)
    }

    /// The file: the bytes of the [`value`](Self::value) in the spelling that the `$spelling` keys give it,
    /// with each changed leaf of a pinned field put in its place.
    ///
    /// # Errors
    ///
    /// As [`value`](Self::value) and [`Format::write`]. Also refuses a change to a pinned field that
    /// adds or removes a part, resizes one that is not `movable`, or that conflicts with another change.
    pub fn encode(&self, format: &Format) -> Result<Vec<u8>, Error> {
        self.encode_reporting(format, |_| {})
    }

    /// [`encode`](Self::encode), which also says where an edit leaves no way to keep the spelling.
    ///
    /// # Errors
    ///
    /// As [`encode`](Self::encode).
    pub fn encode_reporting(
        &self,
        format: &Format,
        report: impl FnOnce(&str),
    ) -> Result<Vec<u8>, Error> {
        let load::Loaded { tape, pins, .. } = self.load(format)?;
        let (
            Written {
                mut bytes,
                warnings,
            },
            format,
        ) = (tape.write()?, tape.tolerant_format());
        drop(tape);
        patch::apply(&format, &mut bytes, pins)?;
        if !warnings.is_empty() {
            report(&warnings.join("; "));
        }
        Ok(bytes)
    }

    /// The file in its canonical form, whatever its spelling was. Checksums are then right.
    ///
    /// # Errors
    ///
    /// As [`encode`](Self::encode). Also fails if that form would change what a pinned field reads, or
    /// what the offsets in a part that is kept as bytes point to.
    pub fn encode_canonical(&self, format: &Format) -> Result<Vec<u8>, Error> {
        let load::Loaded { tape, pins, .. } = self.load(format)?;
        let (mut writing, format) = (tape.writing(), tape.tolerant_format());
        let mut bytes = writing.bytes(tape.root, Care::Plain)?;
        if writing.has_blind_offsets && bytes != tape.to_bytes()? {
            let message = "the canonical form would move or drop what the offsets inside a `$raw` part point to";
            return Err(Error::new("", message));
        }
        let has_pins = format
            .spec
            .ir()
            .structs
            .iter()
            .any(|item| item.fields().any(|(_, field)| field.is_pinned()));
        if has_pins && !tape.store.notes.is_empty() {
            patch::check_same_pins(&format, &tape.to_bytes()?, &bytes)?;
        }
        patch::apply(&format, &mut bytes, pins)?;
        Ok(bytes)
    }
}

fn text_of(json: &[u8]) -> Result<&str, Error> {
    let text = str::from_utf8(json)
        .map_err(|error| Error::new("", format_args!("JSON must be UTF-8: {error}")))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

fn object_of(text: &str) -> Result<Object<'_>, Error> {
    serde_json::from_str(text).map_err(|error| load::failure("", &error))
}

/// Collects the keys that choose the format, up to the first key of another kind.
struct Leading<'o, 'j>(&'o mut Object<'j>);

impl<'j> de::Visitor<'j> for Leading<'_, 'j> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: de::MapAccess<'j>>(self, mut json: A) -> Result<(), A::Error> {
        let is_option = |key: &String| key::OPTIONS.contains(&key.as_str());
        while let Some(key) = json.next_key()?.filter(is_option) {
            self.0.insert(key, json.next_value()?);
        }
        Ok(())
    }
}

fn entry<'j, T>(
    object: &Object<'j>,
    key: &str,
    parse: impl Fn(&'j str) -> Result<T, String>,
) -> Result<Option<T>, Error> {
    let parsed = object.get(key).map(|&json| parse(json.get()));
    parsed
        .transpose()
        .map_err(|message| Error::new(key, message))
}
