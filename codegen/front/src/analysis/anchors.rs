//! Anchors, which only work where a writer puts each part after the one before.

use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::ir::{Member, MemberKind, Placement, Spec};

pub(super) fn check(spec: &Spec, errors: &mut Vec<Diagnostic>) {
    let members = || spec.structs.iter().flat_map(|item| &item.members);
    let is_scattered = |member: &&Member| match &member.kind {
        MemberKind::Field(field) => matches!(field.placement, Placement::At { .. }),
        other => matches!(other, MemberKind::Pool(_)),
    };
    if let Some(anchored) =
        members().find(|member| member.as_field().is_some_and(|field| field.is_anchored()))
        && let Some(scattered) = members().find(is_scattered)
    {
        let message = "a spec with anchors cannot have a pool, or an `at` that is not pinned";
        let clash = Diagnostic::new(codes::BAD_POINTER, message)
            .label(scattered.span, "the writer chooses where this goes")
            .label(anchored.span, "and this needs to know where everything is");
        errors.push(clash.hint("read the bytes in order, and let the offset be one that `points`"));
    }
}
