//! What a view can know of a value in decoded bytes.
//!
//! A view borrows from the input, and decoded bytes are no part of that. So it has only the coded
//! bytes of such a value, unless that is a number.

use crate::ir::{Expr, ExprKind, ExtentUsage, Repeat, Source, Spec, Struct, Type, ValueType};
use crate::source::Span;

/// Whether a view has only the coded bytes of a value of this type.
fn is_hidden(ty: &Type) -> bool {
    ty.as_region().is_some_and(|region| match region.source {
        Source::Via { .. } => ty.content().as_number().is_none(),
        _ => is_hidden(&region.inner),
    })
}

/// The same of the value, or of any element in it.
fn hides_any(ty: &Type) -> bool {
    is_hidden(ty) || ty.parts().any(hides_any)
}

fn has_via(ty: &Type) -> bool {
    ty.has_via() || ty.parts().any(has_via)
}

/// The first place where a reader needs a part of a value that no view has. Such a spec has no views.
pub fn look_inside_coded(spec: &Spec) -> Option<Span> {
    spec.structs.iter().find_map(|item| {
        let mut exprs: Vec<&Expr> = item
            .reading_order()
            .flat_map(|id| item.member_exprs(id))
            .collect();
        exprs.extend(
            item.extents
                .iter()
                .filter_map(|extent| match &extent.usage {
                    ExtentUsage::Derives { inverse, .. } => Some(inverse),
                    _ => None,
                }),
        );
        let mut in_sentinel = unviewable_loan(spec, item);
        for (_, field) in item.fields() {
            field.ty.walk(&mut |ty| {
                if let Type::Array(array) = ty
                    && let Repeat::Until { test, .. } = &array.repeat
                    && hides_any(&array.element)
                {
                    in_sentinel = Some(test.span);
                }
            });
        }
        in_sentinel.or_else(|| {
            exprs
                .into_iter()
                .find_map(|expr| look(spec, item, expr, hides_any))
        })
    })
}

/// An argument that a view cannot pass on as a place in the input, where the callee's view would find it again.
fn unviewable_loan(spec: &Spec, item: &Struct) -> Option<Span> {
    let stands_apart = |ty: &Type| match ty {
        Type::Struct { id, .. } => {
            let element = &spec[*id];
            element.params.is_empty()
                && element.layout.min_size > 0
                && element.layout.sight == crate::ir::Sight::Own
        }
        Type::Number(number) => number.code().is_none_or(|code| code.min_size > 0),
        other => other.as_region().is_some(),
    };
    let mut found = (item.lent_elements.iter())
        .find(|(_, ty)| !stands_apart(ty))
        .map(|(&var, _)| item[var].name.span);
    for (_, field) in item.fields() {
        let is_unviewable = |arg: &&Expr| match arg.kind {
            ExprKind::Lent(_, order) => {
                order.is_none()
                    || has_via(&field.ty)
                    || (spec.has_bits && matches!(arg.ty, ValueType::Array(_)))
            }
            _ => false,
        };
        found = found.or(item
            .type_exprs(&field.ty)
            .into_iter()
            .find(is_unviewable)
            .map(|arg| arg.span));
    }
    found
}

fn look(spec: &Spec, item: &Struct, expr: &Expr, hides: fn(&Type) -> bool) -> Option<Span> {
    let field = match &expr.kind {
        ExprKind::Var(var) => item.field_of(*var),
        ExprKind::Field(holder, var) => match holder.ty {
            ValueType::Struct(id) => spec[id].field_of(*var),
            _ => None,
        },
        ExprKind::Len(array) => return look(spec, item, array, is_hidden),
        _ => None,
    };
    if field.is_some_and(|field| hides(&field.ty)) {
        return Some(expr.span);
    }
    expr.operands()
        .into_iter()
        .find_map(|operand| look(spec, item, operand, hides_any))
}
