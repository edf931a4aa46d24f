//! What the name of a type stands for.

use super::facts::Facts;
use super::failure::{Failure, Lowered};
use super::globals::{Globals, Item};
use crate::ast::{self, TypeKind};
use crate::ir::{
    Charset, Codec, Digits, Encoding, Int, Interval, Mapping, Number, NumberCode, NumberEncoding,
    Numeral, Scalar, StructId, ValueSet, ValueType,
};
use crate::source::Span;

const INTEGERS: &str = "u8 u16 u24 u32 u40 u48 u56 u64 u128 i8 i16 i24 i32 i40 i48 i56 i64 i128";
const OTHERS: &str = "f32 f64 bool uint int uleb128 sleb128 zeros zlib deflate ascii latin1 utf8 raw_utf8 utf16 cstr pool";

/// The names that a spec cannot declare. The list never grows: a spec's own name wins over any other built-in.
pub(super) fn reserved_types() -> impl Iterator<Item = &'static str> {
    INTEGERS.split(' ').chain(OTHERS.split(' '))
}

/// The names of the built-in types.
pub fn built_in_types() -> impl Iterator<Item = &'static str> {
    let codes = NumberCode::ALL.iter().map(|code| code.name);
    let numbers = (Numeral::ALL.iter().map(|numeral| numeral.name))
        .chain(Mapping::ALL.iter().map(|mapping| mapping.name))
        .chain(NUMBERS);
    let rows = codes
        .chain(numbers)
        .chain(Codec::types().map(|codec| codec.name))
        .chain(Charset::ALL.iter().map(|charset| charset.name));
    reserved_types().chain(rows.filter(|&name| reserved_types().all(|word| word != name)))
}

/// What the name of a type stands for.
pub(super) enum Named {
    Scalar(Scalar),
    /// Any other number that takes no arguments.
    Number(Number),
    Mapping(&'static Mapping),
    DynamicBits {
        is_signed: bool,
    },
    Join,
    DynamicInt {
        is_signed: bool,
    },
    Code(&'static NumberCode),
    Zeros,
    Compressed(&'static Codec),
    Text(Encoding),
    CString,
    Struct(StructId),
    /// An `extern type`.
    Extern(&'static Codec),
}

pub(super) fn integer(name: &str) -> Option<Int> {
    let bits: u8 = name.get(1..)?.parse().ok()?;
    let int = Int {
        bytes: bits / 8,
        is_signed: name.starts_with('i'),
    };
    INTEGERS
        .split(' ')
        .any(|known| known == name)
        .then_some(int)
}

pub(super) fn integer_name(int: Int) -> String {
    format!(
        "{}{}",
        if int.is_signed { 'i' } else { 'u' },
        u32::from(int.bytes) * 8
    )
}

impl Globals<'_> {
    pub(super) fn named_type(&self, name: &str, span: Span) -> Lowered<Named> {
        Ok(match name {
            "f32" => Named::Scalar(Scalar::F32),
            "f64" => Named::Scalar(Scalar::F64),
            "bool" => Named::Scalar(Scalar::Bool),
            "uint" | "int" => Named::DynamicInt {
                is_signed: name == "int",
            },

            "zeros" => Named::Zeros,

            "ascii" => Named::Text(Encoding::Ascii),
            "latin1" => Named::Text(Encoding::Latin1),
            "utf8" => Named::Text(Encoding::Utf8),
            "raw_utf8" => Named::Text(Encoding::RawUtf8),
            "utf16" => Named::Text(Encoding::Utf16),
            "cstr" => Named::CString,
            _ => match (integer(name), self.item(name)) {
                (Some(int), _) => Named::Scalar(Scalar::Int(int)),
                (_, item) => match item? {
                    Some(Item::Enum(id)) => stored_as(Scalar::Enum(id), &self.spec[id].stored),
                    Some(Item::Bits(id)) => stored_as(Scalar::Bits(id), &self.spec[id].stored),
                    Some(Item::Number(index)) => {
                        Named::Number(self.numbers[index].clone().ok_or(Failure::Consequence)?)
                    }
                    Some(Item::Struct(id)) => Named::Struct(id),
                    Some(Item::Extern(index)) => Named::Extern(self.extern_types[index]),
                    Some(Item::Const(_)) | None => named_number(name)
                        .or_else(|| {
                            Codec::types()
                                .find(|codec| codec.name == name)
                                .map(Named::Compressed)
                        })
                        .or_else(|| Charset::named(name).map(Encoding::Legacy).map(Named::Text))
                        .ok_or_else(|| self.unknown_type(name, span))?,
                },
            },
        })
    }

    /// What a name stands for, if it is a type's. Suggestions are costly, so they are left to the pass that
    /// reports the mistake.
    pub(super) fn known_type(&self, name: &ast::Name) -> Option<Named> {
        let text = name.text.as_str();
        let is_known = self.names.contains_key(text)
            || built_in_types().any(|known| known == text)
            || named_number(text).is_some();
        is_known.then(|| self.named_type(text, name.span).ok())?
    }

    /// Whether some field of the spec may take other than whole bytes.
    pub(super) fn has_bits(&self) -> bool {
        let is_ragged = |ty: &ast::Type| match &ty.kind {
            TypeKind::Named(name, args) => match self.known_type(name) {
                Some(Named::Number(_) | Named::Mapping(_) | Named::Scalar(Scalar::Enum(_))) => {
                    matches!(self.static_number(&name.text, args, name.span), Ok(Some(number)) if number.is_ragged())
                }
                other => matches!(other, Some(Named::DynamicBits { .. })),
            },
            _ => false,
        };
        let mut found = false;
        for member in self.structs.iter().flat_map(|item| &item.ast.members) {
            if let ast::MemberKind::Field(field) = &member.kind {
                field.ty.walk(&mut |ty| found = found || is_ragged(ty));
            }
        }
        found
    }

    /// What an expression sees of a number.
    pub(super) fn number_value(&self, number: &Number) -> (ValueType, Interval) {
        let (ty, all) = self.scalar_value(number.value);
        (ty, number.bounds().unwrap_or(all))
    }

    /// What an expression sees of a scalar.
    pub(super) fn scalar_value(&self, scalar: Scalar) -> (ValueType, Interval) {
        match scalar {
            Scalar::F32
            | Scalar::F64
            | Scalar::Int(Int {
                bytes: 16,
                is_signed: false,
            }) => (ValueType::Opaque, Interval::ALL),
            Scalar::Int(int) => (ValueType::Int, int.bounds()),
            Scalar::Bool => (ValueType::Bool, Interval::BOOL),
            Scalar::Enum(id) => (ValueType::Enum(id), self.spec[id].bounds()),
            Scalar::Bits(id) => (ValueType::Bits(id), self.spec[id].bounds()),
        }
    }

    /// What an expression sees of a type, going by names alone. `None` if the type has a mistake.
    pub(super) fn value_of(&self, ty: &ast::Type) -> Option<(ValueType, Facts)> {
        let plain = |ty| Some((ty, Facts::UNKNOWN));
        let (name, args, is_framed) = match &ty.kind {
            TypeKind::Within(inner, _)
            | TypeKind::Via(inner, _)
            | TypeKind::Frame(inner, _)
            | TypeKind::At(inner, _) => {
                return self.value_of(inner);
            }
            TypeKind::Magic(_) => return plain(ValueType::Bytes),
            TypeKind::Match(..) => return plain(ValueType::Opaque),
            TypeKind::Pool(_) => return plain(ValueType::Pool),
            TypeKind::Array(element, repeat) => {
                let (inner, facts) = self.value_of(element)?;
                let ty = if is_bytes(element, repeat) {
                    ValueType::Bytes
                } else {
                    ValueType::Array(Box::new(inner))
                };
                return Some((ty, facts));
            }
            TypeKind::Named(name, args) => (name, args.as_slice(), false),
            TypeKind::Framed { encoding, .. } => (encoding, &[][..], true),
        };

        let text = |has_plain_length| {
            Some((
                ValueType::Text,
                Facts {
                    has_plain_length,
                    ..Facts::UNKNOWN
                },
            ))
        };
        let (ty, bounds) = match self.known_type(name)? {
            Named::Text(encoding) => {
                return text(encoding.is_plain());
            }
            _ if is_framed => return None,
            Named::CString => return text(true),
            Named::Scalar(scalar) => self.scalar_value(scalar),
            Named::Code(code) if code.is_anchor() => (ValueType::Opaque, Interval::ALL),
            Named::DynamicInt { is_signed } | Named::Code(&NumberCode { is_signed, .. }) => {
                (ValueType::Int, Int::wide(is_signed).bounds())
            }
            Named::Number(number) => self.number_value(&number),
            Named::Mapping(mapping) => {
                self.number_value(&self.mapped(mapping, args, name.span).ok()?)
            }
            Named::DynamicBits { is_signed } => (ValueType::Int, Int::wide(is_signed).bounds()),
            Named::Join => (ValueType::Int, Int::I64.bounds().hull(Int::U64.bounds())),
            Named::Zeros => (ValueType::Int, Interval::LENGTH),
            Named::Extern(_) => (ValueType::Opaque, Interval::ALL),
            Named::Compressed(_) => (ValueType::Compressed, Interval::ALL),
            Named::Struct(id) => (ValueType::Struct(id), Interval::ALL),
        };
        Some((ty, Facts::within(bounds)))
    }

    /// The values of a variable of this type within these bounds.
    pub(super) fn values_of(&self, ty: &ValueType, bounds: Interval) -> ValueSet {
        match ty {
            ValueType::Enum(id) if !self.spec[*id].is_open => self.spec[*id]
                .variants
                .iter()
                .map(|variant| Interval::point(variant.value))
                .collect(),
            ValueType::Int | ValueType::Bool | ValueType::Enum(_) => bounds.into(),
            _ => ValueSet::default(),
        }
    }

    /// A type in a message's words.
    pub(super) fn describe(&self, ty: &ValueType) -> String {
        match ty {
            ValueType::Int => "an integer".into(),
            ValueType::Bool => "a `bool`".into(),
            ValueType::Enum(id) => format!("the enum `{}`", self.spec[*id].name.text),
            ValueType::Bits(id) => format!("the bits `{}`", self.spec[*id].name.text),
            ValueType::Struct(id) => format!("the struct `{}`", self.structs[id.0].ast.name.text),
            ValueType::Bytes => "bytes".into(),
            ValueType::Array(_) => "an array".into(),
            ValueType::Text => "a string".into(),
            ValueType::Compressed => "compressed data".into(),
            ValueType::Pool => "a pool".into(),
            ValueType::Opaque => {
                "a float, a `u128`, a `match`, a target or an `extern type`".into()
            }
        }
    }
}

/// An enum or a `bits`, which may be stored as other than plain bytes.
fn stored_as(value: Scalar, stored: &Option<Number>) -> Named {
    stored.clone().map_or(Named::Scalar(value), |stored| {
        Named::Number(Number { value, ..stored })
    })
}

/// Whether this array is plain bytes.
pub(super) fn is_bytes(element: &ast::Type, repeat: &ast::Repeat) -> bool {
    element.as_name() == Some("u8") && matches!(repeat, ast::Repeat::Count(_) | ast::Repeat::ToEnd)
}

/// The names that [`named_number`] knows, apart from widths and the rows of tables.
const NUMBERS: [&str; 5] = ["ubits", "ibits", "exp_golomb", "signed_exp_golomb", "join"];

/// As few digits as can be.
pub(super) fn digits(numeral: &'static Numeral) -> Number {
    let digits = Digits {
        numeral,
        least: 1,
        filler: None,
    };
    Number::wide(numeral.is_signed, NumberEncoding::Digits(digits))
}

/// The built-in number that a spec spells so, unless it has an item of that name.
fn named_number(name: &str) -> Option<Named> {
    let golomb = |is_signed| Number::wide(is_signed, NumberEncoding::Golomb { is_signed });
    let mapped = |mapping: &'static Mapping| match mapping.values {
        Some(_) => Named::Mapping(mapping),
        None => Named::Number(Number {
            value: Scalar::F32,
            encoding: NumberEncoding::Mapped(mapping, Number::of_bits(16, false).into()),
        }),
    };
    Some(match name {
        "ubits" | "ibits" => Named::DynamicBits {
            is_signed: name == "ibits",
        },
        "exp_golomb" => Named::Number(golomb(false)),
        "signed_exp_golomb" => Named::Number(golomb(true)),
        "join" => Named::Join,
        _ => (of_any_width(name)
            .or_else(|| Numeral::named(name).map(digits))
            .map(Named::Number))
        .or_else(|| NumberCode::named(name).map(Named::Code))
        .or_else(|| Mapping::named(name).map(mapped))?,
    })
}

/// `u1` to `u64`, and `i2` to `i64`.
fn of_any_width(name: &str) -> Option<Number> {
    let (is_signed, digits) = (name.starts_with('i'), name.strip_prefix(['u', 'i'])?);
    let width = digits.parse().ok().filter(|_| !digits.starts_with('0'))?;
    (1 + u8::from(is_signed)..=64)
        .contains(&width)
        .then(|| Number::of_bits(width, is_signed))
}
