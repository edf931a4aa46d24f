//! Types that run to the end of their region, and where they may stand.

use super::code;
use super::findings::Findings;
use super::graph::Graph;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Field, MemberId, MemberKind, Placement, Sight, Source, Spec, Struct, StructId, Type,
};

pub(super) fn mark(spec: &mut Spec, graph: &Graph) {
    let open = graph.spread(|id, open| {
        let item = &spec[id];
        let is_open = |member| is_open_member(item, member, &|id| open[id.0]);
        item.trailer.is_some() || item.reading_order().any(is_open)
    });
    let always = graph.spread(|id, always| {
        let item = &spec[id];
        let is_open = |member: MemberId| match item[member].as_field() {
            _ if item[member].condition.is_some() => false,
            Some(field) => takes_room(field) && field.ty.is_always_open(&|id| always[id.0]),
            None => is_open_member(item, member, &|_| false),
        };
        item.trailer.is_some() || item.reading_order().any(is_open)
    });
    for (index, item) in spec.structs.iter_mut().enumerate() {
        item.layout.is_open_ended = open[index];
        item.layout.is_always_open = always[index];
    }
}

/// Rejects an open-ended field or pool that bytes follow, and an open-ended element or target.
pub(super) fn check(spec: &Spec, findings: &[Findings], errors: &mut Vec<Diagnostic>) {
    for (item, findings) in spec.structs.iter().zip(findings) {
        for (&open, &next) in &findings.followers {
            errors.push(not_last(item, open, next));
        }
        for (id, field) in item.fields() {
            errors.extend(check_field(spec, item, id, field));
        }
    }
}

/// Whether a member can take the rest of the region, once the structs are marked.
pub(super) fn is_open(spec: &Spec, item: &Struct, id: MemberId) -> bool {
    is_open_member(item, id, &|id| spec[id].layout.is_open_ended)
}

fn takes_room(field: &Field) -> bool {
    matches!(field.placement, Placement::Next | Placement::At { .. })
}

fn is_open_member(item: &Struct, id: MemberId, is_open: &impl Fn(StructId) -> bool) -> bool {
    match &item[id].kind {
        MemberKind::Field(field) => takes_room(field) && field.ty.is_open(is_open),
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

fn check_field(spec: &Spec, item: &Struct, id: MemberId, field: &Field) -> Option<Diagnostic> {
    const BOUND: &str = "bound it with `within`, a count or a terminator";
    let is_open = |ty: &Type| ty.is_open(&|id| spec[id].layout.is_open_ended);
    let asks_end = |ty: &Type| item.sight(ty, &|id| spec[id].layout.sight) == Sight::End;
    let is_pooled = matches!(field.placement, Placement::Pooled { .. });
    let (mut has_open_element, mut has_open_room) = (false, false);
    let mut has_open_target = is_pooled && (is_open(&field.ty) || asks_end(&field.ty));
    field.ty.walk(&mut |ty| match ty {
        Type::Array(array) => {
            has_open_element |= array
                .element
                .is_always_open(&|id| spec[id].layout.is_always_open);
        }
        Type::Region(region) => match region.source {
            Source::Room { .. } => has_open_room |= is_open(&region.inner),
            Source::Entry { .. } => {
                has_open_target |= is_open(&region.inner) || asks_end(&region.inner)
            }
            _ => {}
        },
        _ => {}
    });
    let (code, message, remark, hint) = if has_open_element {
        (
            code::OPEN_ELEMENT,
            "an array's elements cannot be open-ended",
            "the first element would take the whole region",
            "bound the open-ended part with `within`, a count or a terminator",
        )
    } else if has_open_target {
        let message = "a pooled field cannot be open-ended";
        (
            code::OPEN_TARGET,
            message,
            "nothing says where this ends",
            BOUND,
        )
    } else if has_open_room {
        (
            crate::codes::BAD_FRAME,
            "only text can be both open-ended and padded",
            "this would take its padding too",
            "remove `padded`, or end it with a count or a terminator",
        )
    } else {
        return None;
    };
    Some(
        Diagnostic::new(code, message)
            .label(item[id].span, remark)
            .hint(hint),
    )
}
