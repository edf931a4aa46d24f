//! The JSON form of each kind of leaf, in both directions.

use std::borrow::Cow;
use std::fmt::Debug;
use std::str::FromStr;

use bytespec::Limits;
use bytespec_front::ir::{self, Interval, Scalar};

use super::error::Error;
use super::key;
use super::printer::Printer;
use crate::bits::run_bounds;
use crate::compiled::Compiled;
use crate::inspect::Leaf;
use crate::shape::{Kind, Number, Slot};
use crate::store::{Blob, Store};
use crate::usage::{excerpt, hint};
use crate::value::UNNAMED_BITS;

/// What a float's JSON form needs to know of its type.
trait Float: Copy + Debug + FromStr + Into<f64> {
    /// The bits of the one NaN that is spelt `"NaN"`.
    const PLAIN_NAN: u64;

    fn bits(self) -> u64;
    fn with_bits(bits: u64) -> Option<Self>;
}

impl Float for f32 {
    const PLAIN_NAN: u64 = 0x7fc0_0000;

    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    fn with_bits(bits: u64) -> Option<Self> {
        bits.try_into().ok().map(Self::from_bits)
    }
}

impl Float for f64 {
    const PLAIN_NAN: u64 = 0x7ff8 << 48;

    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn with_bits(bits: u64) -> Option<Self> {
        Some(Self::from_bits(bits))
    }
}

pub(super) fn print(out: &mut Printer<'_>, leaf: &Leaf<'_>) {
    match leaf {
        Leaf::Unit => out.raw("null"),
        Leaf::Bool(flag) => out.raw(if *flag { "true" } else { "false" }),
        Leaf::Enum {
            variant: Some(variant),
            ..
        } => out.string(&variant.name.text),
        Leaf::Int(number) | Leaf::Enum { number, .. } => out.int(*number),
        Leaf::BigInt(number) => out.literal(number),
        Leaf::F32(number) => print_float(out, *number),
        Leaf::F64(number) => print_float(out, *number),
        Leaf::Bytes(bytes) => out.hex(bytes),
        Leaf::Text(text) => out.string(text),
        Leaf::Bits { .. } => {
            out.open_object();
            for (run, value) in leaf.runs() {
                out.key(&run.name.text);
                print(out, &value);
            }
            if leaf.unnamed_bits() != 0 {
                out.key(UNNAMED_BITS);
                out.literal(leaf.unnamed_bits());
            }
            out.close();
        }
        Leaf::Compressed(data) => {
            out.open_object();
            out.key(key::PLAIN);
            out.raw("\"");
            // The inspection has inflated these bytes once, and paid for them.
            let _ =
                data.inflate_pieces(Limits::new().work(u64::MAX), |piece| out.hex_digits(piece));
            out.raw("\"");
            out.key(key::STORED);
            out.hex(data.stored());
            out.close();
        }
    }
}

fn print_float<F: Float>(out: &mut Printer<'_>, number: F) {
    match number.into() {
        f64::INFINITY => out.string("Infinity"),
        f64::NEG_INFINITY => out.string("-Infinity"),
        // The shortest digits that read back as the same bits.
        wide if wide.is_finite() => out.literal(format_args!("{number:?}")),
        _ if number.bits() == F::PLAIN_NAN => out.string("NaN"),
        _ => out.string(&format!("NaN:{:#x}", number.bits())),
    }
}

#[cold]
fn mismatch(expected: impl std::fmt::Display, json: &str) -> String {
    match json.as_bytes().first() {
        Some(b'{') => format!("expected {expected}, found an object"),
        Some(b'[') => format!("expected {expected}, found an array"),
        _ => format!("expected {expected}, found {}", excerpt(json)),
    }
}

/// Fills a slot that has no parts from the text of one JSON value.
#[inline]
pub(super) fn parse<'a>(
    compiled: &Compiled,
    store: &mut Store<'a>,
    slot: Slot<'_>,
    json: &'a str,
) -> Result<(), String> {
    let blob = match &slot.0.kind {
        Kind::Number(shape) => {
            store.set_int(
                slot.1,
                slot.0.size,
                number(compiled, shape, slot.0.size, json)?,
            );
            return Ok(());
        }
        Kind::Bytes | Kind::InlineBytes => Blob::Bytes(bytes(json)?.into()),
        Kind::Text => Blob::Text(string(json, "a string")?),
        _ if json == "null" => return Ok(()),
        _ => return Err(mismatch("null, since this arm has no data", json)),
    };
    slot.set_bytes(store, blob)
        .map_err(|error| Error::from(error).message)
}

#[inline]
fn number(compiled: &Compiled, shape: &Number, size: usize, json: &str) -> Result<i128, String> {
    match shape.scalar {
        Scalar::Int(_) if size == 16 && !shape.is_signed => wide(json).map(u128::cast_signed),
        Scalar::Int(_) | Scalar::Bits(_) => integer(json, shape.bounds),
        Scalar::Bool => flag(json),
        Scalar::F32 => float::<f32>(json).map(|number| {
            // The writer names a number that is too large.
            let nearest = shape
                .mapping
                .filter(|_| number.is_finite())
                .and_then(|half| half.nearest(number));
            nearest.unwrap_or(number).bits().into()
        }),
        Scalar::F64 => float::<f64>(json).map(|number| number.bits().into()),
        Scalar::Enum(id) => {
            let number = variant(&compiled.ir[id], json)?;
            let checked = compiled.shapes.check(shape.scalar, number);
            checked
                .map(|()| number)
                .map_err(|error| mismatch(error.expected(), json))
        }
    }
}

pub(super) fn parse_run(run: &ir::BitRun, json: &str) -> Result<i128, String> {
    if let Some(declaration) = &run.declaration {
        let (number, Interval { min, max }) = (variant(declaration, json)?, run_bounds(run));
        let fits = (min..=max).contains(&number).then_some(number);
        return fits.ok_or_else(|| mismatch(format_args!("a value from {min} to {max}"), json));
    }
    if run.width == 1 && !run.is_signed {
        return flag(json);
    }
    integer(json, run_bounds(run))
}

fn flag(json: &str) -> Result<i128, String> {
    json.parse::<bool>()
        .map(i128::from)
        .map_err(|_| mismatch("true or false", json))
}

#[inline]
fn integer(json: &str, Interval { min, max }: Interval) -> Result<i128, String> {
    // Nearly all fit in 64 bits, which are much quicker to work out.
    let number = json
        .parse::<u64>()
        .map(i128::from)
        .or_else(|_| json.parse());
    let number = number.ok().filter(|number| (min..=max).contains(number));
    number.ok_or_else(|| mismatch(format_args!("an integer from {min} to {max}"), json))
}

pub(super) fn wide(json: &str) -> Result<u128, String> {
    json.parse()
        .map_err(|_| mismatch(format_args!("an integer from 0 to {}", u128::MAX), json))
}

/// `json` is known to be one valid value.
pub(super) fn string<'j>(json: &'j str, expected: &str) -> Result<Cow<'j, str>, String> {
    match json
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(text) if !text.contains('\\') => Some(text.into()),
        Some(_) => serde_json::from_str::<String>(json).ok().map(Cow::Owned),
        None => None,
    }
    .ok_or_else(|| mismatch(expected, json))
}

pub(super) fn bytes(json: &str) -> Result<Vec<u8>, String> {
    const EXPECTED: &str = "a string of hex digits, two for each byte";
    hex::decode(&*string(json, EXPECTED)?).map_err(|error| match error {
        hex::FromHexError::InvalidHexCharacter { index, .. } => {
            format!("expected {EXPECTED}, found another character at position {index}")
        }
        _ => format!("expected {EXPECTED}, found an odd number of characters"),
    })
}

pub(super) fn order(json: &str) -> Result<bytespec::ByteOrder, String> {
    const EXPECTED: &str = "\"little\" or \"big\"";
    match &*string(json, EXPECTED)? {
        "little" => Ok(bytespec::ByteOrder::Little),
        "big" => Ok(bytespec::ByteOrder::Big),
        _ => Err(mismatch(EXPECTED, json)),
    }
}

fn variant(declaration: &ir::Enum, json: &str) -> Result<i128, String> {
    let Some(Ok(name)) = json.starts_with('"').then(|| string(json, "")) else {
        let number = integer(json, declaration.repr.bounds());
        return number.map_err(|_| {
            mismatch(
                format_args!("a variant of `{}`", declaration.name.text),
                json,
            )
        });
    };
    let variants = declaration.variants.iter();
    let found = variants.clone().find(|variant| variant.name.text == name);
    let spelt = || {
        let size = usize::from(declaration.repr.bytes);
        let bytes = bytes(json).ok()?;
        let number = bytes
            .iter()
            .fold(0, |sum, &byte| sum << 8 | i128::from(byte));
        (declaration.is_byte_string && bytes.len() == size).then_some(number)
    };
    found
        .map(|variant| variant.value)
        .or_else(spelt)
        .ok_or_else(|| {
            let hint = hint(&name, variants.map(|variant| variant.name.text.as_str()));
            format!(
                "`{}` has no variant `{}`; {hint}",
                declaration.name.text,
                excerpt(&name)
            )
        })
}

fn float<F: Float>(json: &str) -> Result<F, String> {
    let nan = |digits| u64::from_str_radix(digits, 16).ok().and_then(F::with_bits);
    let number = match json
        .starts_with('"')
        .then(|| string(json, "").ok())
        .flatten()
        .as_deref()
    {
        Some("NaN") => F::with_bits(F::PLAIN_NAN),
        Some(name @ ("Infinity" | "-Infinity")) => name.parse().ok(),
        Some(other) => other
            .strip_prefix("NaN:0x")
            .and_then(nan)
            .filter(|&number| number.into().is_nan()),
        None => json
            .parse()
            .ok()
            .filter(|&number: &F| number.into().is_finite()),
    };
    number.ok_or_else(|| {
        let name = std::any::type_name::<F>();
        mismatch(
            format_args!("a number that an `{name}` holds, \"Infinity\", \"-Infinity\" or \"NaN\""),
            json,
        )
    })
}
