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
