//! What the name of a type stands for.

use super::facts::Facts;
use super::failure::Lowered;
use super::globals::{Globals, Item};
use crate::ast::{self, TypeKind};
use crate::ir::{
    Codec, Encoding, Int, Interval, NumberCode, Scalar, StructId, ValueSet, ValueType,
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
    let rows = codes.chain(Codec::types().map(|codec| codec.name));
    reserved_types().chain(rows.filter(|&name| reserved_types().all(|word| word != name)))
}

/// What the name of a type stands for.
#[derive(Clone, Copy)]
pub(super) enum Named {
    Scalar(Scalar),
    DynamicInt { is_signed: bool },
    Code(&'static NumberCode),
    Zeros,
    Compressed(&'static Codec),
    Text(Encoding),
    CString,
    Struct(StructId),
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
                    Some(Item::Enum(id)) => Named::Scalar(Scalar::Enum(id)),
                    Some(Item::Bits(id)) => Named::Scalar(Scalar::Bits(id)),
                    Some(Item::Struct(id)) => Named::Struct(id),
                    Some(Item::Const(_)) | None => (NumberCode::named(name).map(Named::Code))
                        .or_else(|| {
                            Codec::types()
                                .find(|codec| codec.name == name)
                                .map(Named::Compressed)
                        })
                        .ok_or_else(|| self.unknown_type(name, span))?,
                },
            },
        })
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
            Scalar::Enum(id) => (ValueType::Enum(id), self.spec[id].repr.bounds()),
            Scalar::Bits(id) => (ValueType::Bits(id), self.spec[id].repr.bounds()),
        }
    }

    /// What an expression sees of a type, going by names alone. `None` if the type has a mistake.
    pub(super) fn value_of(&self, ty: &ast::Type) -> Option<(ValueType, Facts)> {
        let plain = |ty| Some((ty, Facts::UNKNOWN));
        let (name, is_framed) = match &ty.kind {
            TypeKind::Within(inner, _) | TypeKind::Via(inner, _) => return self.value_of(inner),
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
            TypeKind::Named(name, _) => (name, false),
            TypeKind::Framed { encoding, .. } => (encoding, true),
        };
        // Suggestions are costly, so they are left to the pass that reports the mistake.
        if !self.names.contains_key(name.text.as_str())
            && !built_in_types().any(|known| known == name.text)
        {
            return None;
        }
        let text = |has_plain_length| {
            Some((
                ValueType::Text,
                Facts {
                    has_plain_length,
                    ..Facts::UNKNOWN
                },
            ))
        };
        let (ty, bounds) = match self.named_type(&name.text, name.span).ok()? {
            Named::Text(encoding) => {
                return text(encoding.is_plain());
            }
            _ if is_framed => return None,
            Named::CString => return text(true),
            Named::Scalar(scalar) => self.scalar_value(scalar),
            Named::DynamicInt { is_signed } | Named::Code(&NumberCode { is_signed, .. }) => {
                (ValueType::Int, Int::wide(is_signed).bounds())
            }
            Named::Zeros => (ValueType::Int, Interval::LENGTH),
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
            ValueType::Opaque => "a float, a `u128` or a `match`".into(),
        }
    }
}

/// Whether this array is plain bytes.
pub(super) fn is_bytes(element: &ast::Type, repeat: &ast::Repeat) -> bool {
    element.as_name() == Some("u8") && matches!(repeat, ast::Repeat::Count(_) | ast::Repeat::ToEnd)
}
