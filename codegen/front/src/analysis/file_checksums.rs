//! A value has one checksum of the whole file at most.

use super::code;
use super::graph::Graph;
use crate::diagnostic::Diagnostic;
use crate::ir::{Coverage, Field, Placement, Repeat, Role, Spec, Struct, Type};
use crate::source::Span;

/// A checksum of the whole file that a value can hold.
#[derive(Clone, Copy)]
struct Held {
    declaration: Span,
    /// No condition or `match` decides whether it is there.
    is_certain: bool,
}

/// Rejects two such fields in one value, and one in every element of an array.
///
/// An array may hold one under a condition or in an arm, as a TrueType font's tables do. Only the data
/// tells whether a second element has it too.
pub(super) fn check(spec: &Spec, graph: &Graph, errors: &mut Vec<Diagnostic>) {
    let mut held: Vec<Option<Held>> = vec![None; spec.structs.len()];
    for id in graph.bottom_up() {
        held[id.0] = in_struct(&spec[id], &held).unwrap_or_else(|error| {
            errors.push(error);
            None
        });
    }
}

pub(crate) fn covers_file(field: &Field) -> bool {
    matches!(&field.role, Role::Checksum(sum) if matches!(sum.coverage, Coverage::File))
}

fn in_struct(item: &Struct, held: &[Option<Held>]) -> Result<Option<Held>, Diagnostic> {
    let mut first: Option<(Span, Held)> = None;
    for (id, field) in item.fields() {
        let member = &item[id];
        let found = match field.placement {
            Placement::Pinned { .. } => None,
            _ if covers_file(field) => Some(Held {
                declaration: member.span,
                is_certain: true,
            }),
            _ => in_type(item, &field.ty, held).map_err(|inner| {
                second(member.span, "every element has one").label(inner.declaration, "this one")
            })?,
        };
        let Some(mut found) = found else { continue };
        if let Some((first, _)) = first {
            return Err(second(member.span, "a second one is here").label(first, "the first"));
        }
        found.is_certain &= member.condition.is_none();
        first = Some((member.span, found));
    }
    if let Some((span, found)) = first
        && found.is_certain
        && let Some((recursive, _)) = item.fields().find(|(_, field)| field.is_recursive)
    {
        return Err(second(item[recursive].span, "every level has one").label(span, "this one"));
    }
    Ok(first.map(|(_, found)| found))
}

/// The error is a checksum that an array repeats.
fn in_type(item: &Struct, ty: &Type, held: &[Option<Held>]) -> Result<Option<Held>, Held> {
    match ty {
        Type::Struct { id, .. } => Ok(held[id.0]),
        Type::Region(region) => in_type(item, &region.inner, held),
        Type::Array(array) => {
            let is_single =
                matches!(array.repeat, Repeat::Count(count) if item[count].value.bounds.max <= 1);
            match in_type(item, &array.element, held)? {
                Some(found) if found.is_certain && !is_single => Err(found),
                other => Ok(other),
            }
        }
        Type::Match(choice) => {
            let mut found = None;
            for ty in choice.types() {
                found = found.or(in_type(item, ty, held)?);
            }
            Ok(found.map(|found| Held {
                is_certain: false,
                ..found
            }))
        }
        Type::Number(_) | Type::Bytes { .. } | Type::Text(_) => Ok(None),
    }
}

fn second(span: Span, text: &str) -> Diagnostic {
    let message = "a value can hold only one checksum of the whole file";
    Diagnostic::new(code::SECOND_FILE_CHECKSUM, message)
        .label(span, text)
        .hint("let the others cover a range, such as `crc32(..end)`")
}
