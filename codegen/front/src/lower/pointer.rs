//! `points`.

use super::body::Lowerer;
use super::failure::{Lowered, mistake};
use super::field::allow_clauses;
use crate::ir::{Expr, Pointer, Type, ValueType};
use crate::{ast, codes};

impl Lowerer<'_> {
    pub(super) fn pointer(
        &mut self,
        points: &ast::Points,
        ty: &Type,
        clauses: &ast::Clauses,
    ) -> Lowered<Pointer> {
        allow_clauses(
            clauses,
            "an offset that `points`",
            &["points", "endian", "if"],
        )?;
        if !holds_integers(ty) {
            let remark = "only an integer, or an array of integers, is an offset";
            let other = mistake(
                codes::BAD_POINTER,
                "this field cannot point",
                points.span,
                remark,
            );
            return Err(other
                .hint("for an array of bytes, write `[ubits(8); n]`")
                .into());
        }
        let base = points
            .base
            .as_ref()
            .map(|base| self.at_least(base, 0, "a position"));
        Ok(Pointer {
            base: base.unwrap_or(Ok(Expr::int(0, points.span)))?,
            is_back: points.is_back,
        })
    }
}

fn holds_integers(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => holds_integers(&array.element),
        _ => {
            !ty.has_via()
                && ty.content().as_code().is_none_or(|code| code.min_size > 0)
                && ty
                    .as_integer()
                    .and_then(|number| number.int())
                    .is_some_and(|int| int.bytes <= 8)
        }
    }
}

/// What an expression sees of a field that `points`. Only the writer's last pass knows its numbers.
pub(super) fn hidden(ty: ValueType) -> ValueType {
    match ty {
        ValueType::Array(element) => ValueType::Array(hidden(*element).into()),
        ValueType::Int => ValueType::Opaque,
        other => other,
    }
}
