//! An `advisory` part is a `match` whose last arm is for bytes that do not read.

use super::tree::Built;
use crate::ast::{Arm, Expr, ExprKind, Pattern, Repeat, Type, TypeKind};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::Name;
use crate::source::Span;

/// The type of a field that has the word `advisory` at `span`.
pub(super) fn advisory(ty: Type, span: Span) -> Built<Type> {
    let misplaced = |hint: &str| {
        Diagnostic::new(codes::MISPLACED_CLAUSE, "this field cannot be `advisory`")
            .label(
                span,
                "only a checksum, a pinned field or a part with a size can be",
            )
            .hint(hint)
    };
    let TypeKind::Within(inner, size) = ty.kind else {
        return Err(misplaced(
            "add `within` and its size, so that a reader knows where to go on",
        ));
    };
    let is_padded = match &inner.kind {
        TypeKind::Framed { is_padded, .. } => *is_padded,
        TypeKind::Frame(_, frame) => frame.ending.is_none(),
        _ => false,
    };
    if is_padded {
        return Err(misplaced(
            "put what is padded in a struct, and give that the size",
        ));
    }
    let name = |text: &str, docs: &str| Name {
        text: text.to_owned(),
        span,
        docs: docs.to_owned(),
    };
    let arm = |choices, name, ty| Arm {
        pattern: Pattern { choices, span },
        name,
        ty: Some(ty),
        is_unread: false,
    };
    let (inner_span, expr) = (inner.span, |kind| Expr { kind, span });
    let (tag, mut arms) = match inner.kind {
        TypeKind::Match(tag, arms) => (tag, arms),
        _ => {
            let any = vec![expr(ExprKind::Name("_".to_owned()))];
            let only = arm(any, name("read", "What the part holds.\n"), *inner);
            (expr(ExprKind::Int(0)).into(), vec![only])
        }
    };
    let byte = Type {
        kind: TypeKind::Named(name("u8", ""), Vec::new()),
        span,
    };
    let bytes = Type {
        kind: TypeKind::Array(byte.into(), Repeat::ToEnd.into()),
        span,
    };
    if !arms.last().is_some_and(takes_any_bytes) {
        let name = name("unread", "The bytes of a part that does not read.\n");
        arms.push(arm(Vec::new(), name, bytes));
    }
    if let Some(last) = arms.last_mut() {
        last.is_unread = true;
    }
    let choice = Type {
        kind: TypeKind::Match(tag, arms),
        span: inner_span,
    };
    Ok(Type {
        kind: TypeKind::Within(choice.into(), size),
        span: ty.span,
    })
}

/// Whether it is `_ => name: [u8; ..]`.
fn takes_any_bytes(arm: &Arm) -> bool {
    let Some(TypeKind::Array(element, repeat)) = arm.ty.as_ref().map(|ty| &ty.kind) else {
        return false;
    };
    arm.pattern.as_name() == Some("_")
        && matches!(**repeat, Repeat::ToEnd)
        && matches!(&element.kind, TypeKind::Named(name, args) if name.text == "u8" && args.is_empty())
}
