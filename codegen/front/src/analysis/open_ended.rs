//! Types that run to the end of their region, and where they may stand.

use super::code;
use super::findings::Findings;
use super::graph::Graph;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Field, MemberId, MemberKind, Placement, Reach, Repeat, Source, Spec, Struct, StructId, Type,
};

pub(super) fn mark(spec: &mut Spec, graph: &Graph) {
    let open = graph.spread(|id, open| {
        let item = &spec[id];
        let is_open = |member| is_open_member(item, member, &|id| open[id.0]);
        item.trailer.is_some() || item.reading_order().any(is_open)
    });
    for (item, is_open) in spec.structs.iter_mut().zip(open) {
        item.layout.is_open_ended = is_open;
    }
}

/// Rejects an open-ended field or pool that bytes follow, and an open-ended element or target.
pub(super) fn check(spec: &Spec, findings: &[Findings], errors: &mut Vec<Diagnostic>) {
    let is_open = |id: StructId| spec[id].layout.is_open_ended;
    for (item, findings) in spec.structs.iter().zip(findings) {
        for (&open, &next) in &findings.followers {
            errors.push(not_last(item, open, next));
        }
        for (id, field) in item.fields() {
            errors.extend(check_field(item, id, field, &is_open));
        }
    }
}

/// Whether a member can take the rest of the region, once the structs are marked.
pub(super) fn is_open(spec: &Spec, item: &Struct, id: MemberId) -> bool {
    is_open_member(item, id, &|id| spec[id].layout.is_open_ended)
}

fn is_open_type(ty: &Type, is_open: &impl Fn(StructId) -> bool) -> bool {
    match ty {
        Type::Bytes { count, .. } => count.is_none(),
        Type::Text(_) => true,
        Type::Array(array) => matches!(array.repeat, Repeat::ToEnd),
        Type::Struct { id, .. } => is_open(*id),
        Type::Match(choice) => choice.types().any(|ty| is_open_type(ty, is_open)),
        Type::Region(region) => match region.source {
            Source::Via { codec, .. } => match codec.reach {
                Reach::Frame(_) => false,
                Reach::Region => true,
                Reach::Content => is_open_type(&region.inner, is_open),
            },
            _ => false,
        },
        Type::Number(number) => number.is_digits(),
    }
}

fn takes_room(field: &Field) -> bool {
    matches!(field.placement, Placement::Next | Placement::At { .. })
}

fn is_open_member(item: &Struct, id: MemberId, is_open: &impl Fn(StructId) -> bool) -> bool {
    match &item[id].kind {
        MemberKind::Field(field) => takes_room(field) && is_open_type(&field.ty, is_open),
        MemberKind::Pool(pool) => pool.size.is_none() && item.pool_takes_rest(id),
        _ => false,
    }
}

fn not_last(item: &Struct, open: MemberId, next: MemberId) -> Diagnostic {
    let (noun, hint) = match item[open].kind {
        MemberKind::Pool(_) => (
            "a pool with no size",
            "give the pool a size with `within`, or the next member an offset with `at`",
        ),
        _ => (
            "an open-ended field",
            "bound it with `within`, or find what follows with `from end`",
        ),
    };
    Diagnostic::new(code::OPEN_NOT_LAST, format!("{noun} must be last"))
        .label(item[open].span, "this runs to the end of the region")
        .label(item[next].span, "so nothing is left for this")
        .hint(hint)
}

fn check_field(
    item: &Struct,
    id: MemberId,
    field: &Field,
    is_open: &impl Fn(StructId) -> bool,
) -> Option<Diagnostic> {
    let mut has_open_element = false;
    field.ty.walk(&mut |ty| {
        has_open_element |=
            matches!(ty, Type::Array(array) if is_open_type(&array.element, is_open));
    });
    let error = if has_open_element {
        Diagnostic::new(
            code::OPEN_ELEMENT,
            "an array's elements cannot be open-ended",
        )
        .label(
            item[id].span,
            "the first element would take the whole region",
        )
        .hint("bound the open-ended part with `within`, a count or a terminator")
    } else if !takes_room(field) && is_open_type(&field.ty, is_open) {
        Diagnostic::new(
            code::OPEN_TARGET,
            "a pooled or pinned field cannot be open-ended",
        )
        .label(item[id].span, "nothing says where this ends")
        .hint("bound it with `within`, a count or a terminator")
    } else {
        return None;
    };
    Some(error)
}
