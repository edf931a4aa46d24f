//! The types of parameters.

use super::body::Lowerer;
use super::facts::{Facts, ParamType};
use super::failure::{Failure, Lowered, Mistakes, mistake};
use super::globals::{Globals, Item};
use super::scalar::Named;
use crate::ir::{Int, Scalar, Source, Type, ValueSet, ValueType};
use crate::{ast, codes};

pub(super) fn signatures(
    globals: &Globals,
    mistakes: &mut Mistakes,
) -> Vec<Vec<Option<ParamType>>> {
    let mut lower = |param: &ast::Param| match mistakes.is_full() {
        true => None,
        false if param.is_array => mistakes.keep(array_type(globals, &param.domain)),
        false => mistakes.keep(param_type(globals, &param.domain)),
    };
    globals
        .structs
        .iter()
        .map(|item| item.ast.params.iter().map(&mut lower).collect())
        .collect()
}

fn param_type(globals: &Globals, domain: &ast::Pattern) -> Lowered<ParamType> {
    let without_values = |ty| {
        Ok(ParamType {
            ty,
            values: ValueSet::default(),
            repr: Int::U64,
            lent: None,
        })
    };
    let name = match domain.as_name() {
        Some("pool") => return without_values(ValueType::Pool),
        Some("range") if !globals.names.contains_key("range") => {
            return without_values(ValueType::Opaque);
        }
        Some(name) if !matches!(globals.item(name)?, Some(Item::Const(_))) => name,
        _ => return listed_values(globals, domain),
    };
    let (scalar, repr) = match globals.named_type(name, domain.span)? {
        Named::Struct(id) => return without_values(ValueType::Struct(id)),
        Named::Scalar(scalar @ Scalar::Int(int)) if int.bytes <= 8 => (scalar, int),
        Named::Scalar(scalar @ Scalar::Enum(id)) => (scalar, globals.spec[id].repr),
        Named::Scalar(scalar @ Scalar::Bits(id)) if globals.spec[id].repr.bytes <= 8 => {
            (scalar, globals.spec[id].repr)
        }
        Named::Number(number)
            if number.value != Scalar::F32 && globals.spec.scalar_size(number.value) <= 8 =>
        {
            let (ty, bounds) = globals.number_value(&number);
            return Ok(ParamType {
                values: globals.values_of(&ty, bounds),
                ty,
                repr: globals.spec.scalar_repr(number.value),
                lent: None,
            });
        }
        Named::Scalar(Scalar::Bool) => (Scalar::Bool, Int::U64),
        Named::Text(encoding) => {
            let facts = Facts {
                has_plain_length: encoding.is_plain(),
                ..Facts::UNKNOWN
            };
            return Ok(lent(ValueType::Text, facts, None));
        }
        _ => {
            let message = format!("a parameter cannot be `{name}`");
            return Err(mistake(codes::MISPLACED_TYPE, message, domain.span, "")
                .hint("a parameter is an integer or `bits` of up to 64 bits, a list of values, a `bool`, an enum, text, an array, a struct, a `range` or a `pool`")
                .into());
        }
    };
    let (ty, bounds) = globals.scalar_value(scalar);
    Ok(ParamType {
        values: globals.values_of(&ty, bounds),
        ty,
        repr,
        lent: None,
    })
}

fn lent(ty: ValueType, facts: Facts, element: Option<Type>) -> ParamType {
    ParamType {
        ty,
        values: ValueSet::default(),
        repr: Int::U64,
        lent: Some(Box::new((facts, element))),
    }
}

/// `[element]`
fn array_type(globals: &Globals, element: &ast::Pattern) -> Lowered<ParamType> {
    let other = || {
        mistake(
            codes::MISPLACED_TYPE,
            "a parameter cannot be an array of this",
            element.span,
            "",
        )
        .hint("name a struct, a number that takes no arguments, or text such as `cstr`")
    };
    let name = element.as_name().ok_or_else(other)?;
    let ty = match globals.named_type(name, element.span)? {
        Named::Struct(id) => Type::Struct {
            id,
            args: Vec::new(),
        },
        Named::Scalar(scalar) => Type::fixed(scalar),
        Named::Number(number) => Type::Number(number),
        Named::Code(code) => Type::coded(code),
        Named::Text(encoding) => Type::Text(encoding),
        Named::CString => Type::Text(crate::ir::Encoding::Utf8).inside(Source::Terminator(0)),
        _ => return Err(other().into()),
    };
    let written = ast::Type {
        kind: ast::TypeKind::Named(
            ast::Name {
                text: name.to_owned(),
                span: element.span,
                docs: String::new(),
            },
            Vec::new(),
        ),
        span: element.span,
    };
    let (value, facts) = globals.value_of(&written).ok_or(Failure::Consequence)?;
    Ok(match name {
        "u8" => lent(ValueType::Bytes, facts, None),
        _ => lent(ValueType::Array(Box::new(value)), facts, Some(ty)),
    })
}

fn listed_values(globals: &Globals, domain: &ast::Pattern) -> Lowered<ParamType> {
    let values = Lowerer::outside_structs(globals, |lowerer| {
        lowerer.integers(domain, Int::U64.bounds())
    })?;
    let param = ParamType::of_values(&values);
    if param.values == values {
        return Ok(param);
    }
    let remark = "they must all fit in `u64`, or all in `i64`";
    Err(Failure::from(mistake(
        codes::DOES_NOT_FIT,
        "these values do not fit in a parameter",
        domain.span,
        remark,
    )))
}
