//! Whether the writer is sure to come across an extent.

use std::collections::HashSet;

use crate::ir::{ExtentId, Field, MemberId, Placement, Repeat, Struct, Type};

/// Whether every value of the struct has one of these extents.
pub(super) fn is_always_reached(item: &Struct, extents: &HashSet<ExtentId>) -> bool {
    let members: HashSet<_> = extents.iter().map(|&id| item[id].member).collect();
    (members.into_iter())
        .any(|id| item[id].condition.is_none() && is_reached_with(item, id, extents))
}

/// Whether a member that has some of these extents has one whenever it is there.
pub(super) fn is_reached_with(item: &Struct, id: MemberId, extents: &HashSet<ExtentId>) -> bool {
    (item[id].as_field())
        .is_none_or(|field| has_offset(field, extents) || always_has(&field.ty, extents))
}

/// Whether the field's offset is one of these extents.
pub(super) fn has_offset(field: &Field, extents: &HashSet<ExtentId>) -> bool {
    match field.placement {
        Placement::At { offset, .. } | Placement::Pooled { offset, .. } => {
            extents.contains(&offset)
        }
        _ => false,
    }
}

/// Whether every value of `ty` has one of these extents.
pub(super) fn always_has(ty: &Type, extents: &HashSet<ExtentId>) -> bool {
    match ty {
        Type::Bytes { count, .. } => count.is_some_and(|id| extents.contains(&id)),
        Type::Array(array) => {
            matches!(array.repeat, Repeat::Count(id) if extents.contains(&id))
        }
        Type::Struct { args, .. } => args.iter().any(|id| extents.contains(id)),
        Type::Region(region) => {
            region
                .source
                .extent()
                .is_some_and(|id| extents.contains(&id))
                || always_has(&region.inner, extents)
        }
        Type::Match(choice) => choice
            .arms
            .iter()
            .all(|arm| arm.ty.as_ref().is_some_and(|ty| always_has(ty, extents))),
        Type::Number(_) | Type::Text(_) => false,
    }
}
