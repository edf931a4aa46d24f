//! Making and rewriting typed expressions, with constants folded.

use super::failure::{Failure, Lowered, mistake};
use crate::ast::MAX_DEPTH;
use crate::codes;
use crate::ir::{BinaryOp, Expr, ExprKind, Fold, Interval, ValueSet, ValueType};
use crate::source::Span;

/// How many operators and operands an expression may have once definitions are put into it.
const MAX_NODES: usize = 2048;

pub(super) fn is_scalar(ty: &ValueType) -> bool {
    matches!(ty, ValueType::Int | ValueType::Bool | ValueType::Enum(_))
}

pub(super) fn constant(value: i128, ty: ValueType, span: Span) -> Expr {
    Expr {
        ty,
        ..Expr::int(value, span)
    }
}

pub(super) fn boolean(kind: ExprKind, span: Span) -> Expr {
    Expr {
        kind,
        ty: ValueType::Bool,
        bounds: Interval::BOOL,
        span,
    }
}

pub(super) fn length(kind: ExprKind, span: Span) -> Expr {
    Expr {
        kind,
        ty: ValueType::Int,
        bounds: Interval::LENGTH,
        span,
    }
}

pub(super) fn require_constant(value: &Expr) -> Lowered<i128> {
    value.as_const().ok_or_else(|| {
        mistake(
            codes::NOT_CONSTANT,
            "expected a constant",
            value.span,
            "this depends on the data",
        )
        .into()
    })
}

pub(super) fn binary(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Lowered<Expr> {
    use BinaryOp::{And, Div, Or, Rem, RoundUp, Shl, Shr};
    let problem = match (op, left.as_const(), right.as_const()) {
        (And, Some(0), _) | (Or, Some(1), _) | (And, _, Some(1)) | (Or, _, Some(0)) => {
            return Ok(Expr { span, ..left });
        }
        (And | Or, Some(_), _) => return Ok(Expr { span, ..right }),
        (Div | Rem, _, Some(0)) => "it divides by zero",
        (Shl | Shr, _, Some(..0 | 127..)) => "a shift is by 0 to 126 bits",
        (RoundUp, Some(..0), _) | (RoundUp, _, Some(..1)) => {
            "`round_up` takes a value of at least 0 and a multiple of at least 1"
        }
        (_, Some(a), Some(b)) if op.apply(a, b).is_none() => "the result needs more than 128 bits",
        _ => return Ok(Expr::binary(op, left, right, span)),
    };
    Err(mistake(
        codes::ARITHMETIC,
        "this can never be computed",
        span,
        problem,
    )
    .into())
}

pub(super) fn not(span: Span, test: Expr) -> Expr {
    match test.kind {
        ExprKind::Const(value) => constant(1 - value, ValueType::Bool, span),
        _ => boolean(ExprKind::Not(Box::new(test)), span),
    }
}

pub(super) fn is_in(value: Expr, set: ValueSet, span: Span) -> Expr {
    match value.as_const() {
        Some(value) => constant(set.contains(value).into(), ValueType::Bool, span),
        None => boolean(ExprKind::In(Box::new(value), set), span),
    }
}

pub(super) fn choose(test: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
    match test.as_const() {
        Some(0) => Expr { span, ..otherwise },
        Some(_) => Expr { span, ..then },
        None => {
            let (ty, bounds) = (then.ty.clone(), then.bounds.hull(otherwise.bounds));
            Expr {
                kind: ExprKind::If(Box::new(test), Box::new(then), Box::new(otherwise)),
                ty,
                bounds,
                span,
            }
        }
    }
}

pub(super) fn cast(value: Expr, bounds: Interval, span: Span) -> Expr {
    match value.as_const() {
        Some(number) => Expr::int(number, span),
        None => Expr {
            kind: ExprKind::Cast(Box::new(value)),
            ty: ValueType::Int,
            bounds,
            span,
        },
    }
}

/// The element of `array` that a function over it is at.
pub(super) fn item(array: &Expr, ty: ValueType, level: usize) -> Expr {
    Expr {
        kind: ExprKind::Item(level),
        ty,
        bounds: array.bounds,
        span: array.span,
    }
}

pub(super) fn over(fold: Fold, level: usize, array: Expr, each: Expr, span: Span) -> Expr {
    let (ty, bounds) = match fold {
        Fold::First => (ValueType::Int, Interval::LENGTH),
        Fold::Any => (ValueType::Bool, Interval::BOOL),
        Fold::Sum => (
            ValueType::Int,
            BinaryOp::Mul
                .bounds(Interval::LENGTH, each.bounds)
                .unwrap_or(Interval::ALL),
        ),
    };
    Expr {
        kind: ExprKind::Over(fold, level, Box::new(array), Box::new(each)),
        ty,
        bounds,
        span,
    }
}

/// Adds `levels` to the number of each `Item`, so that it can stand under that many others.
pub(super) fn deepen(expr: &mut Expr, levels: usize) {
    if let ExprKind::Item(level) | ExprKind::Over(_, level, ..) = &mut expr.kind {
        *level += levels;
    }
    expr.operands_mut()
        .into_iter()
        .for_each(|part| deepen(part, levels));
}

/// Says what a part of an expression turns into, or `None` to keep it and look inside.
pub(super) type Replace<'a> = dyn FnMut(&Expr) -> Lowered<Option<Expr>> + 'a;

/// Copies `expr` with parts replaced. The copied parts get `new_span`, if there is one.
pub(super) fn rewrite(expr: &Expr, new_span: Option<Span>, replace: &mut Replace) -> Lowered<Expr> {
    use ExprKind as K;
    if let Some(replacement) = replace(expr)? {
        return Ok(replacement);
    }
    let span = new_span.unwrap_or(expr.span);
    let parts = expr
        .operands()
        .into_iter()
        .map(|part| rewrite(part, new_span, replace));
    let mut parts = parts.collect::<Lowered<Vec<Expr>>>()?.into_iter();
    let mut next = || parts.next().ok_or(Failure::Consequence);
    let kind = match &expr.kind {
        K::Binary(op, ..) => return binary(*op, next()?, next()?, span),
        K::If(..) => return Ok(choose(next()?, next()?, next()?, span)),
        K::In(_, set) => return Ok(is_in(next()?, set.clone(), span)),
        K::Not(_) => return Ok(not(span, next()?)),
        K::Cast(_) => {
            return Ok(Expr {
                ty: expr.ty.clone(),
                ..cast(next()?, expr.bounds, span)
            });
        }
        K::Field(_, var) => K::Field(next()?.into(), *var),
        K::BitRun(_, run) => K::BitRun(next()?.into(), *run),
        K::Index(..) => K::Index(next()?.into(), next()?.into()),
        K::Len(_) => K::Len(next()?.into()),
        K::Sum(_) => K::Sum(next()?.into()),
        K::Any(_) => K::Any(next()?.into()),
        K::Mask(_, set) => K::Mask(next()?.into(), set.clone()),
        K::Over(fold, level, ..) => K::Over(*fold, *level, next()?.into(), next()?.into()),
        K::Equal(..) => K::Equal(next()?.into(), next()?.into()),
        K::Lent(_, order) => K::Lent(next()?.into(), *order),
        K::Range(..) => K::Range(next()?.into(), next()?.into()),
        K::Which(_, strings) => K::Which(next()?.into(), strings.clone()),
        K::ByArm(_, values) => K::ByArm(next()?.into(), values.clone()),
        leaf => leaf.clone(),
    };
    Ok(Expr {
        kind,
        ty: expr.ty.clone(),
        bounds: expr.bounds,
        span,
    })
}

/// Copies an expression of another struct to `span`, and refuses a result that is too large.
pub(super) fn substitute(expr: &Expr, span: Span, replace: &mut Replace) -> Lowered<Expr> {
    let result = rewrite(expr, Some(span), replace)?;
    Some(result).filter(is_small).ok_or_else(|| too_large(span))
}

/// Whether an expression is within the limits.
pub(super) fn is_small(expr: &Expr) -> bool {
    let (nodes, depth) = measure(expr);
    nodes <= MAX_NODES && depth <= MAX_DEPTH
}

pub(super) fn too_large(span: Span) -> Failure {
    let limit = format!(
        "with its definitions put in, it may have {MAX_NODES} parts and nest {MAX_DEPTH} deep"
    );
    mistake(
        codes::TOO_LARGE,
        "this expression grows too large",
        span,
        limit,
    )
    .into()
}

/// The number of nodes, and the depth.
pub(super) fn measure(expr: &Expr) -> (usize, usize) {
    let parts = expr.operands().into_iter().map(measure);
    parts.fold((1, 0), |(nodes, depth), part| {
        (nodes + part.0, depth.max(part.1 + 1))
    })
}

/// Whether two expressions are written alike.
pub(super) fn is_same(a: &Expr, b: &Expr) -> bool {
    let key = |expr| {
        rewrite(expr, Some(Span::default()), &mut |_| Ok(None))
            .ok()
            .map(|expr| format!("{expr:?}"))
    };
    key(a) == key(b)
}
