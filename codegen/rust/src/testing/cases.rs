//! The cases that a struct's tests must reach: each version, arm, optional field and byte order.

use std::collections::BTreeSet;

use bytespec_front::ir::{Check, ExprKind, Field, Sight, Struct, StructId, ValueType};

use crate::context::Context;
use crate::scope::{Mode, Scope};
use crate::types::as_branch;

/// A field or parameter with more values than this is no version.
const MOST_VERSIONS: usize = 16;

/// A struct that points into another's pool can only be written as a part of that one. So can one that
/// may end inside a byte, that looks at the bytes after it, or that is lent text, an array or a range.
pub(super) fn stands_alone(item: &Struct) -> bool {
    may_stand_alone(item) && item.layout.sight != Sight::Bytes
}

/// The same, but with those that look ahead, since some of their values may not look past their own end.
pub(super) fn may_stand_alone(item: &Struct) -> bool {
    !item.layout.ends_inside_byte
        && !item.needs_holder()
        && item
            .params
            .iter()
            .all(|&param| item[param].ty != ValueType::Pool)
}

/// In the words of `Tree::strike`. They include those of the structs that cannot be tested alone.
pub(super) fn cases(cx: &Context<'_>, root: StructId) -> Vec<String> {
    let item = &cx.spec[root];
    let mut cases = Vec::new();
    for param in item
        .params
        .iter()
        .map(|&param| &item[param])
        .filter(|param| !param.is_derived_param())
    {
        let values = param.values.list(MOST_VERSIONS).unwrap_or_default();
        cases.extend(
            values
                .iter()
                .map(|value| format!("{}Params.{} = {value}", item.name.text, param.name.text)),
        );
    }
    let (mut seen, mut pending) = (BTreeSet::from([root]), vec![root]);
    while let Some(id) = pending.pop() {
        let scope = Scope::new(cx, id, Mode::Owned);
        own_cases(&scope, &mut cases);
        let owned = scope.item.fields().filter(|(_, field)| field.is_owned());
        let held = owned.flat_map(|(_, field)| field.ty.structs());
        pending.extend(held.filter(|&id| !stands_alone(&cx.spec[id]) && seen.insert(id)));
    }
    cases
}

fn own_cases(scope: &Scope<'_>, cases: &mut Vec<String>) {
    let ty = &scope.item.name.text;
    if scope.selects_order() {
        cases.extend(["little", "big"].map(|order| format!("{ty}.endian = {order}")));
    }
    for (slot, (member, field)) in scope
        .slots()
        .iter()
        .zip(scope.item.fields())
        .filter(|(slot, _)| slot.is_owned)
    {
        let name = &scope.item[field.var].name.text;
        // Chance alone decides whether made-up bytes agree with a look ahead.
        if scope
            .item
            .member_exprs(member)
            .iter()
            .any(|expr| scope.item.looks_ahead(expr))
        {
            continue;
        }
        if slot.is_optional {
            cases
                .extend(["present", "absent"].map(|presence| format!("{ty}.{name} is {presence}")));
        }
        let arms = as_branch(&slot.op)
            .into_iter()
            .flat_map(|choice| choice.selectable());
        cases.extend(arms.map(|arm| format!("{ty}.{name} = {}", arm.name.text)));
        cases.extend(
            field
                .check
                .as_ref()
                .and_then(|check| versions(scope, check))
                .unwrap_or_default(),
        );
        if let (ValueType::Enum(id), true) = (&scope.item[field.var].ty, field.selects_order) {
            cases.extend(
                scope.cx.spec[*id]
                    .variants
                    .iter()
                    .map(|variant| format!("{ty}.{name} = {}", variant.value)),
            );
        }
    }
}

/// The cases of `where version in 1..=3`, or of the same on a run of bits.
fn versions(scope: &Scope<'_>, check: &Check) -> Option<Vec<String>> {
    let ExprKind::In(subject, values) = &check.test.kind else {
        return None;
    };
    let (ty, name) = match &subject.kind {
        ExprKind::Var(var) if scope.item.field_of(*var).is_some_and(Field::is_owned) => {
            (&scope.item.name, &scope.item[*var].name)
        }
        ExprKind::BitRun(bits, run) => {
            let ValueType::Bits(id) = bits.ty else {
                return None;
            };
            (&scope.cx.spec[id].name, &scope.cx.spec[id].runs[*run].name)
        }
        _ => return None,
    };
    Some(
        values
            .list(MOST_VERSIONS)?
            .iter()
            .map(|value| format!("{}.{} = {value}", ty.text, name.text))
            .collect(),
    )
}
