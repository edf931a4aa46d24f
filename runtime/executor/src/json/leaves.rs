//! The JSON form of each kind of leaf, in both directions.

use std::fmt::Debug;
use std::io;
use std::str::FromStr;

use bytespec::Limits;
use bytespec_front::ir::{self, Interval, Scalar, Type};

use super::key;
use super::printer::Printer;
use crate::plan::Program;
use crate::suggest::{excerpt, hint};
use crate::value::UNNAMED_BITS;
use crate::{Leaf, Value, lowering};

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

pub(super) fn print(out: &mut Printer<'_>, leaf: &Leaf<'_>) -> io::Result<()> {
    match leaf {
        Leaf::Unit => out.literal("null"),
        Leaf::Bool(flag) => out.literal(flag),
        Leaf::Enum {
            variant: Some(variant),
            ..
        } => out.string(&variant.name.text),
        Leaf::Int(number) | Leaf::Enum { number, .. } => out.literal(number),
        Leaf::BigInt(number) => out.literal(number),
        Leaf::F32(number) => print_float(out, *number),
        Leaf::F64(number) => print_float(out, *number),
        Leaf::Bytes(bytes) => out.hex(bytes),
        Leaf::Text(text) => out.string(text),
        Leaf::Bits { .. } => {
            out.open_object()?;
            for (run, value) in leaf.runs() {
                out.key(&run.name.text)?;
                print(out, &value)?;
            }
            if leaf.unnamed_bits() != 0 {
                out.key(UNNAMED_BITS)?;
                out.literal(leaf.unnamed_bits())?;
            }
            out.close()
        }
        Leaf::Compressed(data) => {
            out.open_object()?;
            out.key(key::PLAIN)?;
            out.literal('"')?;
            let mut written = Ok(());
            // The inspection has paid for these bytes.
            let inflated = data.inflate_pieces(Limits::new().work(u64::MAX), |piece| {
                if written.is_ok() {
                    written = out.hex_digits(piece);
                }
            });
            written.and(inflated.map_err(io::Error::other))?;
            out.literal('"')?;
            out.key(key::STORED)?;
            out.hex(data.stored())?;
            out.close()
        }
    }
}

fn print_float<F: Float>(out: &mut Printer<'_>, number: F) -> io::Result<()> {
    match number.into() {
        f64::INFINITY => out.string("Infinity"),
        f64::NEG_INFINITY => out.string("-Infinity"),
        // The shortest digits that read back as the same bits.
        wide if wide.is_finite() => out.literal(format_args!("{number:?}")),
        _ if number.bits() == F::PLAIN_NAN => out.string("NaN"),
        _ => out.string(&format!("NaN:{:#x}", number.bits())),
    }
}

fn mismatch(expected: impl std::fmt::Display, json: &str) -> String {
    match json.as_bytes().first() {
        Some(b'{') => format!("expected {expected}, found an object"),
        Some(b'[') => format!("expected {expected}, found an array"),
        _ => format!("expected {expected}, found {}", excerpt(json)),
    }
}

/// The value that the text of one JSON value stands for, as a type with no parts.
pub(super) fn parse(program: &Program, ty: &Type, json: &str) -> Result<Value, String> {
    match *ty {
        Type::Number(ir::Number {
            value: Scalar::Bool,
            encoding: ir::NumberEncoding::Fixed,
        }) => flag(json),
        Type::Number(ir::Number {
            value: Scalar::F32,
            encoding: ir::NumberEncoding::Fixed,
        }) => float(json).map(Value::F32),
        Type::Number(ir::Number {
            value: Scalar::F64,
            encoding: ir::NumberEncoding::Fixed,
        }) => float(json).map(Value::F64),
        Type::Number(ir::Number {
            value:
                Scalar::Int(ir::Int {
                    bytes: 16,
                    is_signed: false,
                }),
            encoding: ir::NumberEncoding::Fixed,
        }) => wide(json).map(Value::from),
        Type::Number(ir::Number {
            value: scalar @ Scalar::Enum(id),
            encoding: ir::NumberEncoding::Fixed,
        }) => {
            let number = variant(&program.ir[id], json)?;
            program
                .check_scalar(scalar, number)
                .map_err(|error| mismatch(error.expected(), json))?;
            Ok(program.scalar_value(scalar, number))
        }
        Type::Bytes { .. } => bytes(json).map(Value::Bytes),
        Type::Text(_) => string(json, "a string").map(Value::Text),
        _ => integer(json, lowering::int_bounds(ty).unwrap_or(Interval::ALL)).map(Value::Int),
    }
}

pub(super) fn parse_run(run: &ir::BitRun, json: &str) -> Result<Value, String> {
    if run.width == 1 && !run.is_signed {
        return flag(json);
    }
    integer(json, lowering::run_bounds(run)).map(Value::Int)
}

pub(super) fn unit(json: &str) -> Result<Value, String> {
    let is_null = json == "null";
    is_null
        .then_some(Value::Absent)
        .ok_or_else(|| mismatch("null, since this arm has no data", json))
}

fn flag(json: &str) -> Result<Value, String> {
    json.parse()
        .map(Value::Bool)
        .map_err(|_| mismatch("true or false", json))
}

fn integer(json: &str, Interval { min, max }: Interval) -> Result<i128, String> {
    let number = json
        .parse()
        .ok()
        .filter(|number| (min..=max).contains(number));
    number.ok_or_else(|| mismatch(format_args!("an integer from {min} to {max}"), json))
}

pub(super) fn wide(json: &str) -> Result<u128, String> {
    json.parse()
        .map_err(|_| mismatch(format_args!("an integer from 0 to {}", u128::MAX), json))
}

pub(super) fn string(json: &str, expected: &str) -> Result<String, String> {
    serde_json::from_str(json).map_err(|_| mismatch(expected, json))
}

pub(super) fn bytes(json: &str) -> Result<Vec<u8>, String> {
    const EXPECTED: &str = "a string of hex digits, two for each byte";
    hex::decode(string(json, EXPECTED)?).map_err(|error| match error {
        hex::FromHexError::InvalidHexCharacter { index, .. } => {
            format!("expected {EXPECTED}, found another character at position {index}")
        }
        _ => format!("expected {EXPECTED}, found an odd number of characters"),
    })
}

pub(super) fn order(json: &str) -> Result<bytespec::ByteOrder, String> {
    const EXPECTED: &str = "\"little\" or \"big\"";
    match string(json, EXPECTED)?.as_str() {
        "little" => Ok(bytespec::ByteOrder::Little),
        "big" => Ok(bytespec::ByteOrder::Big),
        _ => Err(mismatch(EXPECTED, json)),
    }
}

fn variant(declaration: &ir::Enum, json: &str) -> Result<i128, String> {
    let Ok(name) = string(json, "") else {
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
    found.map(|variant| variant.value).ok_or_else(|| {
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
    let number = match string(json, "").as_deref() {
        Ok("NaN") => F::with_bits(F::PLAIN_NAN),
        Ok(name @ ("Infinity" | "-Infinity")) => name.parse().ok(),
        Ok(other) => other
            .strip_prefix("NaN:0x")
            .and_then(nan)
            .filter(|&number| number.into().is_nan()),
        Err(_) => json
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
