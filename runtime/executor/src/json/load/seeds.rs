//! Taking keys and leaves from the JSON parser.

use std::borrow::Cow;
use std::fmt;

use bytespec_front::ir::Interval;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, MapAccess};
use serde_json::value::RawValue;

/// The next value, parsed from its text.
pub(super) fn leaf<'j, A: MapAccess<'j>, T>(
    json: &mut A,
    parse: impl FnOnce(&'j str) -> Result<T, String>,
) -> Result<T, A::Error> {
    parse(json.next_value::<&RawValue>()?.get()).map_err(A::Error::custom)
}

/// A key, which is borrowed unless it has an escape.
pub(super) struct Name;

impl<'j> DeserializeSeed<'j> for Name {
    type Value = Cow<'j, str>;

    #[inline]
    fn deserialize<D: Deserializer<'j>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_str(self)
    }
}

impl<'j> de::Visitor<'j> for Name {
    type Value = Cow<'j, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_borrowed_str<E>(self, key: &'j str) -> Result<Self::Value, E> {
        Ok(key.into())
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(key.to_owned().into())
    }
}

/// A key that most likely has this name. Its value says whether it does.
#[derive(Default)]
pub(super) struct Expected<'j> {
    pub(super) name: Option<&'j str>,
    /// The key, if it is another.
    pub(super) other: Option<Cow<'j, str>>,
}

impl<'j> DeserializeSeed<'j> for &mut Expected<'j> {
    type Value = bool;

    #[inline]
    fn deserialize<D: Deserializer<'j>>(self, json: D) -> Result<bool, D::Error> {
        json.deserialize_str(self)
    }
}

impl<'j> de::Visitor<'j> for &mut Expected<'j> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Name.expecting(f)
    }

    #[inline(always)]
    fn visit_borrowed_str<E>(self, key: &'j str) -> Result<bool, E> {
        // Names are so short that the call of `memcmp` behind `==` would cost more than it saves.
        let is_same = self
            .name
            .is_some_and(|name| name.len() == key.len() && name.bytes().eq(key.bytes()));
        if !is_same {
            self.other = Some(key.into());
        }
        Ok(is_same)
    }

    fn visit_str<E>(self, key: &str) -> Result<bool, E> {
        self.other = Some(key.to_owned().into());
        Ok(false)
    }
}

/// An integer of up to 64 bits, within these bounds.
#[derive(Clone, Copy)]
pub(super) struct Integer<'b>(pub(super) &'b Interval);

impl Integer<'_> {
    #[inline(always)]
    fn check<E: de::Error>(self, number: i128) -> Result<i128, E> {
        match (self.0.min..=self.0.max).contains(&number) {
            true => Ok(number),
            false => Err(E::custom("out of range")),
        }
    }
}

impl<'j> DeserializeSeed<'j> for Integer<'_> {
    type Value = i128;

    #[inline(always)]
    fn deserialize<D: Deserializer<'j>>(self, json: D) -> Result<i128, D::Error> {
        json.deserialize_u64(self)
    }
}

impl de::Visitor<'_> for Integer<'_> {
    type Value = i128;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an integer")
    }

    #[inline(always)]
    fn visit_u64<E: de::Error>(self, number: u64) -> Result<i128, E> {
        self.check(number.into())
    }

    #[inline(always)]
    fn visit_i64<E: de::Error>(self, number: i64) -> Result<i128, E> {
        self.check(number.into())
    }
}
