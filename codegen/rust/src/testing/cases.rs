//! The cases that a struct's tests must reach: each version, arm, optional field and byte order.

use std::collections::BTreeSet;

use bytespec_front::ir::{Check, ExprKind, StructId, ValueType};

use super::stands_alone;
use crate::context::{Context, named_structs};
use crate::owned::as_match;
use crate::scope::{Mode, Scope, is_stored};

/// A field or parameter with more values than this is no version.
const MOST_VERSIONS: usize = 16;

/// In the words of `Tree::strike`. They include those of the structs that cannot be tested alone.
pub(super) fn cases(cx: &Context<'_>, root: StructId) -> Vec<String> {
    let item = &cx.spec[root];
    let mut cases = Vec::new();
    for param in item
        .params
        .iter()
        .map(|&param| &item[param])
        .filter(|param| !crate::params::is_derived(param))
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
        let held = scope
            .stored_fields()
            .flat_map(|(_, field)| named_structs(&field.ty));
        pending.extend(held.filter(|&id| !stands_alone(&cx.spec[id]) && seen.insert(id)));
    }
    cases
}

fn own_cases(scope: &Scope<'_>, cases: &mut Vec<String>) {
    let ty = &scope.item.name.text;
    if scope.selects_order() {
        cases.extend(["little", "big"].map(|order| format!("{ty}.endian = {order}")));
    }
    for (member, field) in scope.stored_fields() {
        let name = &scope.item[field.var].name.text;
        if scope.is_optional(member, field) {
            cases
                .extend(["present", "absent"].map(|presence| format!("{ty}.{name} is {presence}")));
        }
        let arms = as_match(field).into_iter().flat_map(|choice| &choice.arms);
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
        ExprKind::Var(var) if scope.item.field_of(*var).is_some_and(is_stored) => {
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
