//! Structs that hold themselves, and structs that nest too deeply.

use super::code;
use super::graph::Graph;
use crate::diagnostic::Diagnostic;
use crate::ir::{MemberKind, Spec, StructId};

const MAX_NESTING: usize = 64;
/// A circle of structs is shown up to this length.
const MAX_SHOWN: usize = 4;

pub(super) fn mark_fields(spec: &mut Spec, graph: &Graph) {
    for (index, item) in spec.structs.iter_mut().enumerate() {
        for member in &mut item.members {
            if let MemberKind::Field(field) = &mut member.kind {
                field.is_recursive = graph.leads_back(&field.ty, StructId(index));
            }
        }
    }
}

/// Rejects the first struct of a chain that is too deep. Structs that hold each other are one level.
pub(super) fn check_depth(spec: &Spec, graph: &Graph, errors: &mut Vec<Diagnostic>) {
    let mut depths = vec![0; spec.structs.len()];
    for group in graph.groups() {
        let parts = group.iter().flat_map(|&id| graph.parts(id));
        let depth = 1 + parts.map(|part| depths[part.0]).max().unwrap_or(0);
        for id in group {
            depths[id.0] = depth;
        }
        if depth == MAX_NESTING + 1 {
            let name = &spec[group[0]].name;
            let message = format!("`{}` nests structs too deeply", name.text);
            let error = Diagnostic::new(code::TOO_DEEP, message)
                .label(name.span, format!("this is level {depth}"))
                .hint(format!(
                    "structs nest up to {MAX_NESTING} deep, apart from recursion"
                ));
            errors.push(error);
        }
    }
}

/// Rejects a pool in a recursive struct, whose every level would be written again and again.
pub(super) fn check_pools(spec: &Spec, graph: &Graph, errors: &mut Vec<Diagnostic>) {
    for item in graph.bottom_up().map(|id| &spec[id]) {
        let Some((recursive, _)) = item.fields().find(|(_, field)| field.is_recursive) else {
            continue;
        };
        for member in &item.members {
            if let MemberKind::Pool(_) = member.kind {
                let again = format!("this holds `{}` again", item.name.text);
                let message = "a recursive struct cannot declare a pool";
                let error = Diagnostic::new(code::RECURSIVE_POOL, message)
                    .label(member.span, "declared here")
                    .label(item[recursive].span, again)
                    .hint(
                        "declare the pool in a struct around this one, and pass it as a parameter",
                    );
                errors.push(error);
            }
        }
    }
}

/// The error for the structs of one group that have no finite value, if there are any.
pub(super) fn endless(spec: &Spec, endless: &[StructId]) -> Option<Diagnostic> {
    let mut endless = endless.to_vec();
    endless.sort_unstable();
    let name = &spec[*endless.first()?].name;
    let message = format!("`{}` holds itself without end", name.text);
    let mut error = Diagnostic::new(code::ENDLESS_RECURSION, message);
    for item in endless.iter().take(MAX_SHOWN).map(|&id| &spec[id]) {
        let links = item.fields().filter_map(|(id, field)| {
            let mut parts = field.ty.structs().into_iter();
            let part = parts.find(|part| endless.binary_search(part).is_ok())?;
            Some((&item[id], &spec[part].name.text))
        });
        if let Some((member, part)) = links.min_by_key(|(member, _)| member.condition.is_some()) {
            let text = format!("`{}` always holds `{part}`", item.name.text);
            error = error.label(member.span, text);
        }
    }
    Some(error.hint("let it end: use an `if`, a `match` or an array that can be empty"))
}
