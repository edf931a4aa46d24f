//! The types of parameters.

use super::body::Lowerer;
use super::facts::ParamType;
use super::failure::{Failure, Lowered, Mistakes, mistake};
use super::globals::{Globals, Item};
use super::scalar::Named;
use crate::ir::{Int, Scalar, ValueSet, ValueType};
use crate::{ast, codes};

pub(super) fn signatures(
    globals: &Globals,
    mistakes: &mut Mistakes,
) -> Vec<Vec<Option<ParamType>>> {
    let mut lower = |param: &ast::Param| match mistakes.is_full() {
        true => None,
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
        })
    };
    let name = match domain.as_name() {
        Some("pool") => return without_values(ValueType::Pool),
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
            });
        }
        Named::Scalar(Scalar::Bool) => (Scalar::Bool, Int::U64),
        _ => {
            let message = format!("a parameter cannot be `{name}`");
            return Err(mistake(codes::MISPLACED_TYPE, message, domain.span, "")
                .hint("a parameter is an integer or `bits` of up to 64 bits, a list of values, a `bool`, an enum, a struct or a `pool`")
                .into());
        }
    };
    let (ty, bounds) = globals.scalar_value(scalar);
    Ok(ParamType {
        values: globals.values_of(&ty, bounds),
        ty,
        repr,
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
