//! Constants, and whether they fit their types.

use super::failure::{Lowered, mistake};
use super::scalar::is_bytes;
use crate::ast::{self, TypeKind};
use crate::codes;
use crate::ir::Interval;
use crate::source::Span;

/// The `n` of `[u8; n]`.
pub(super) fn byte_count(ty: &ast::Type) -> Option<&ast::Expr> {
    match &ty.kind {
        TypeKind::Array(element, repeat) if is_bytes(element, repeat) => match &**repeat {
            ast::Repeat::Count(count) => Some(count),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn check_fit(value: i128, range: Interval, what: &str, span: Span) -> Lowered<()> {
    if range.contains(value) {
        return Ok(());
    }
    let remark = format!("expected {} to {}", range.min, range.max);
    Err(mistake(
        codes::DOES_NOT_FIT,
        format!("{value} is out of range for {what}"),
        span,
        remark,
    )
    .into())
}

/// The number that 1 to 8 bytes stand for.
pub(super) fn big_endian(bytes: &[u8], expected: i128, span: Span) -> Lowered<i128> {
    if bytes.len() as i128 != expected {
        let message = format!("expected {expected} bytes, found {}", bytes.len());
        return Err(mistake(codes::MISMATCH, message, span, "this has the wrong length").into());
    }
    Ok(bytes
        .iter()
        .fold(0, |number, &byte| number << 8 | i128::from(byte)))
}

/// The byte string that a field always holds.
pub(super) fn magic_of(field: &ast::Field) -> Option<(&[u8], Span)> {
    match (&field.ty.kind, &field.clauses.value) {
        (TypeKind::Magic(bytes), _) => Some((bytes, field.ty.span)),
        (
            _,
            Some(ast::Expr {
                kind: ast::ExprKind::Bytes(bytes),
                span,
            }),
        ) if byte_count(&field.ty).is_some() => Some((bytes, *span)),
        _ => None,
    }
}
