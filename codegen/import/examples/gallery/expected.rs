//! The values that Kaitai's tests expect, and their forms in a dump.

use bytespec_front::{ir, upper_camel_case};
use serde_json::Value;

#[derive(Debug)]
pub(crate) enum Expected {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(String),
    Variant(String),
    List(Vec<Expected>),
}

impl Expected {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let text = text
            .strip_suffix('>')
            .and_then(|text| text.rsplit_once(".as<"))
            .map_or(text, |(value, _)| value);
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        Ok(if let Some(items) = between('[', ']') {
            let items = items.split(',').filter(|item| !item.trim().is_empty());
            Self::List(items.map(Self::parse).collect::<Result<_, _>>()?)
        } else if let Some(text) = between('\'', '\'') {
            Self::Text(text.into())
        } else if between('"', '"').is_some() {
            Self::Text(serde_json::from_str(text).map_err(|error| format!("{text}: {error}"))?)
        } else if let Some((_, variant)) = text.rsplit_once("::") {
            Self::Variant(upper_camel_case(variant))
        } else if let Some(sum) = text.split(" + ").map(integer).sum() {
            Self::Int(sum)
        } else if let Ok(flag) = text.parse() {
            Self::Bool(flag)
        } else if text == "null" {
            Self::Null
        } else {
            Self::Float(text.parse().map_err(|_| format!("`{text}` is no value"))?)
        })
    }

    pub(crate) fn is(&self, actual: &Value, spec: &ir::Spec) -> bool {
        let number = actual
            .as_i64()
            .map(i128::from)
            .or(actual.as_u64().map(i128::from));
        match (self, actual) {
            (_, Value::Object(_)) => inside(actual).is_some_and(|inner| self.is(inner, spec)),
            (Self::Null, _) => actual.is_null(),
            (Self::Bool(flag), _) => {
                actual.as_bool() == Some(*flag) || number == Some((*flag).into())
            }
            (Self::Int(value), Value::String(name)) => {
                let mut variants = spec.enums.iter().flat_map(|item| &item.variants);
                variants.any(|variant| variant.name.text == *name && variant.value == *value)
            }
            (Self::Int(value), _) => {
                number == Some(*value) || actual.is_f64() && actual.as_f64() == Some(*value as f64)
            }
            (Self::Float(value), _) => actual
                .as_f64()
                .is_some_and(|actual| (actual - value).abs() <= value.abs() * 1e-6),
            (Self::Text(text) | Self::Variant(text), _) => actual.as_str() == Some(text),
            (Self::List(items), Value::Array(actual)) => {
                items.len() == actual.len()
                    && items
                        .iter()
                        .zip(actual)
                        .all(|(item, actual)| item.is(actual, spec))
            }
            (Self::List(items), _) => {
                let byte = |item: &Self| {
                    if let Self::Int(byte) = item {
                        Some(format!("{byte:02x}"))
                    } else {
                        None
                    }
                };
                items
                    .iter()
                    .map(byte)
                    .collect::<Option<String>>()
                    .is_some_and(|hex| *actual == hex)
            }
        }
    }
}

fn integer(text: &str) -> Option<i128> {
    let text = text.trim().replace('_', "");
    let (sign, digits) = text
        .strip_prefix('-')
        .map_or((1, &*text), |digits| (-1, digits));
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ => (digits, 10),
    };
    Some(sign * i128::from_str_radix(digits, radix).ok()?)
}

/// What a `match` or a struct that was made up for one value holds.
pub(crate) fn inside(value: &Value) -> Option<&Value> {
    let fields = value.as_object()?.iter();
    let mut fields = fields
        .filter(|(name, _)| !name.starts_with('$') && *name != "padding" && *name != "padded");
    fields
        .next()
        .filter(|_| fields.next().is_none())
        .map(|(_, inner)| inner)
}
