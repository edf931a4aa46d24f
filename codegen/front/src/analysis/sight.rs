//! Which structs look past their own end, or at where they are.

use super::graph::Graph;
use crate::ir::{ExprKind, Placement, Sight, Spec, Struct, StructId};

pub(super) fn mark(spec: &mut Spec, graph: &Graph) {
    let at_least = |level: Sight| {
        graph.spread(|id, known| {
            let structs = |id: StructId| if known[id.0] { level } else { Sight::Own };
            sight(spec, &spec[id], &structs) >= level
        })
    };
    let (bytes, end) = (at_least(Sight::Bytes), at_least(Sight::End));
    let around = graph.spread(|id, known| {
        looks_around(&spec[id])
            || (end[id.0] && spec[id].fields().any(|(_, field)| field.is_pinned()))
            || graph.parts(id).iter().any(|part| known[part.0])
    });
    for (index, item) in spec.structs.iter_mut().enumerate() {
        item.layout.looks_around = around[index];
        item.layout.sight = match (bytes[index], end[index]) {
            (_, true) => Sight::End,
            (true, false) => Sight::Bytes,
            (false, false) => Sight::Own,
        };
    }
}

fn sight(spec: &Spec, item: &Struct, structs: &impl Fn(StructId) -> Sight) -> Sight {
    let exprs = item.reading_order().flat_map(|id| item.member_exprs(id));
    let between = exprs.filter(|expr| matches!(expr.look(), Some(Some(_))));
    let fields = item.fields().map(|(_, field)| field);
    let fields =
        fields.filter(|field| matches!(field.placement, Placement::Next | Placement::At { .. }));
    let inside = fields.map(|field| item.sight(&field.ty, structs));
    // Such a field runs to the end of this struct's region.
    let is_open = |ty: &crate::ir::Type| {
        ty.is_open(&|id| spec[id].layout.is_open_ended) || item.sight(ty, structs) == Sight::End
    };
    let has_open_pin = item.fields().any(|(_, field)| {
        matches!(
            field.placement,
            Placement::Pinned {
                base: crate::ir::Base::Struct,
                ..
            }
        ) && is_open(&field.ty)
    });
    between
        .map(Sight::of)
        .chain(has_open_pin.then_some(Sight::End))
        .chain(inside)
        .max()
        .unwrap_or_default()
}

fn looks_around(item: &Struct) -> bool {
    let mut exprs = item.reading_order().flat_map(|id| item.member_exprs(id));
    item.relies_on_pins()
        || exprs
            .any(|expr| expr.uses_cursor() || expr.has(&|kind| matches!(kind, ExprKind::Origin)))
}
