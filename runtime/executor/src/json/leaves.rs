//! The JSON form of each kind of leaf, in both directions.

use std::fmt::Debug;
use std::str::FromStr;

use bytespec::Limits;
use bytespec_front::ir::Scalar;

use super::error::Error;
use super::key;
use super::printer::Printer;
use crate::compiled::Compiled;
use crate::inspect::Leaf;
pub(super) use crate::literals::{bytes, parse_run, string, wide};
use crate::literals::{flag, integer, mismatch, variant};
use crate::shape::{Kind, Number};
use crate::slot::Slot;
use crate::store::{Blob, Store};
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

pub(super) fn order(json: &str) -> Result<bytespec::ByteOrder, String> {
    const EXPECTED: &str = "\"little\" or \"big\"";
    match &*string(json, EXPECTED)? {
        "little" => Ok(bytespec::ByteOrder::Little),
        "big" => Ok(bytespec::ByteOrder::Big),
        _ => Err(mismatch(EXPECTED, json)),
    }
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
