//! What a view can know of a value in decoded bytes.
//!
//! A view borrows from the input, and decoded bytes are no part of that. So it has only the coded
//! bytes of such a value, unless that is a number. For a number inside the value, it decodes them again.

use crate::ir::{
    Expr, ExprKind, ExtentUsage, Field, Order, Region, Repeat, Sight, Source, Spec, Struct,
    StructId, Type, ValueType, VarId, VarKind,
};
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

/// A value in decoded bytes that a number is read from.
pub(super) struct Decoded<'s> {
    /// The part of the number's expression that names it.
    pub(super) subject: &'s Expr,
    /// The struct of its field, if that is another.
    pub(super) holder: Option<StructId>,
    /// The field that it is, or is an element of.
    pub(super) field: &'s Field,
    /// Its type inside the codec.
    pub(super) ty: &'s Type,
    /// It is the element that was just read.
    is_latest: bool,
}

/// The field of a struct that has the element which `until` or `carry` calls by this variable, and its type.
fn latest(item: &Struct, var: VarId) -> Option<(&Field, &Type)> {
    let mut found = None;
    for (_, field) in item.fields() {
        field.ty.walk(&mut |ty| {
            if let Type::Array(array) = ty
                && (array.latest == Some(var)
                    || matches!(array.repeat, Repeat::Until { element, .. } if element == var))
            {
                found = Some((field, &array.element));
            }
        });
    }
    found
}

/// What a view decodes for a number, if that depends on nothing else, and the bytes can be read with no context.
pub(super) fn decoded<'s>(
    spec: &'s Spec,
    item: &'s Struct,
    number: &'s Expr,
) -> Option<Decoded<'s>> {
    let mut subject = Some(number).filter(|number| number.ty.is_number())?;
    loop {
        let parts = subject.operands();
        let (&whole, rest) = parts.split_first()?;
        if whole.ty.is_number() || rest.iter().any(|part| part.as_const().is_none()) {
            return None;
        }
        subject = whole;
        let (other, var) = match (&subject.kind, subject.operands().first().map(|of| &of.ty)) {
            (ExprKind::Var(var), _) => (None, *var),
            (ExprKind::Field(_, var), Some(ValueType::Struct(id))) => (Some(*id), *var),
            _ => continue,
        };
        let holder = other.map_or(item, |id| &spec[id]);
        let own = holder.field_of(var).map(|field| (field, &field.ty));
        let (field, mut ty) = own.or_else(|| latest(holder, var))?;
        match (is_hidden(ty), hides_any(ty)) {
            (true, _) => {}
            (false, true) => return None,
            (false, false) => continue,
        }
        while let Some(region) = ty.as_region() {
            ty = &region.inner;
            if matches!(region.source, Source::Via { .. }) {
                break;
            }
        }
        let stands_alone = holder
            .type_exprs(ty)
            .iter()
            .all(|expr| expr.as_const().is_some())
            && matches!(
                ty.content(),
                Type::Struct { .. } | Type::Text(_) | Type::Bytes { .. }
            )
            && (other.is_none() || !matches!(field.order, Order::Inherited | Order::Chosen));
        let inside = |part: &Expr| look(spec, item, part, hides_any, false).is_some();
        let is_outermost = !has_via(ty) && !subject.operands().into_iter().any(inside);
        return (stands_alone && is_outermost).then_some(Decoded {
            subject,
            holder: other,
            field,
            ty,
            is_latest: own.is_none(),
        });
    }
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
        // Decoding the same bytes again for each element would take quadratic time.
        let repeated = item
            .fields()
            .flat_map(|(_, field)| repeated(spec, item, &field.ty));
        let mut all =
            (exprs.into_iter().map(|expr| (expr, true))).chain(repeated.map(|expr| (expr, false)));
        unviewable_loan(spec, item)
            .or_else(|| borrowed_across_codec(spec, item))
            .or_else(|| all.find_map(|(expr, is_once)| look(spec, item, expr, hides_any, is_once)))
    })
}

/// The expressions of a type that are computed for each element of an array.
fn repeated<'s>(spec: &Spec, item: &'s Struct, ty: &'s Type) -> Vec<&'s Expr> {
    let mut found = Vec::new();
    ty.walk(&mut |ty| {
        if let Type::Array(array) = ty {
            let is_counted = matches!(array.repeat, Repeat::Count(_) | Repeat::ToEnd);
            match &array.element {
                Type::Struct { id, .. }
                    if is_counted && !array.varies && spec[*id].layout.sight == Sight::Own => {}
                element if is_counted && !array.varies => found.extend(item.type_exprs(element)),
                _ => found.extend(item.type_exprs(ty)),
            }
        }
    });
    found
}

/// An element in decoded bytes that needs more than a number from outside them. Its reader would borrow from two inputs.
fn borrowed_across_codec(spec: &Spec, item: &Struct) -> Option<Span> {
    let mut inside = Vec::new();
    for (_, field) in item.fields() {
        field.ty.walk(&mut |ty| {
            if let Some(Region {
                source: Source::Via { .. },
                inner,
            }) = ty.as_region()
            {
                inside.extend(repeated(spec, item, inner));
            }
        });
    }
    let is_borrowed =
        |var: VarId| !item[var].ty.is_number() && !matches!(item[var].kind, VarKind::Element);
    let found = inside
        .into_iter()
        .find(|expr| expr.vars().into_iter().any(is_borrowed));
    found.map(|expr| expr.span)
}

/// An argument that a view cannot pass on as a place in the input, where the callee's view would find it again.
fn unviewable_loan(spec: &Spec, item: &Struct) -> Option<Span> {
    let stands_apart = |ty: &Type| match ty {
        Type::Struct { id, .. } => {
            let element = &spec[*id];
            element.params.is_empty()
                && element.layout.min_size > 0
                && element.layout.sight == Sight::Own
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

/// The first part of an expression that a view lacks. It decodes a field only for what is computed once.
fn look(
    spec: &Spec,
    item: &Struct,
    expr: &Expr,
    hides: fn(&Type) -> bool,
    is_once: bool,
) -> Option<Span> {
    if decoded(spec, item, expr).is_some_and(|found| is_once || found.is_latest) {
        return None;
    }
    if let ExprKind::Len(array) = &expr.kind {
        return look(spec, item, array, is_hidden, is_once);
    }
    let own = match &expr.kind {
        ExprKind::Var(var) => {
            (item.field_of(*var).map(|field| &field.ty)).or_else(|| Some(latest(item, *var)?.1))
        }
        _ => inner_type(spec, expr),
    };
    if own.is_some_and(hides) {
        return Some(expr.span);
    }
    let is_once = is_once && !matches!(expr.kind, ExprKind::Over(..));
    expr.operands()
        .into_iter()
        .find_map(|operand| look(spec, item, operand, hides_any, is_once))
}

/// The type of the field of another struct that an expression names.
fn inner_type<'s>(spec: &'s Spec, expr: &Expr) -> Option<&'s Type> {
    match &expr.kind {
        ExprKind::Field(holder, var) => match holder.ty {
            ValueType::Struct(id) => Some(&spec[id].field_of(*var)?.ty),
            _ => None,
        },
        _ => None,
    }
}
