//! Which structs may start or end inside a byte.

use std::collections::HashMap;

use crate::analysis::graph::Graph;
use crate::analysis::number::Number;
use crate::ir::{MemberKind, Repeat, Spec, StructId, Type};
use crate::source::Span;

/// The whole bytes that a struct moves on by, and the bits after those. `None` if it has no value.
pub(super) type End = Option<(Number, Number)>;

/// It only grows, and all structs are followed again as long as it does.
#[derive(Clone)]
pub(super) struct Raggedness {
    /// A member that may hold the struct from inside a byte.
    pub(super) starts_inside: Vec<Option<Span>>,
    /// From the start of a byte, it may end inside one.
    pub(super) ends_inside: Vec<bool>,
    /// It may go to a whole byte from wherever it is.
    pub(super) realigns: Vec<bool>,
    /// Each struct's end for some arguments, from a whole byte or from any bit.
    pub(super) ends: Vec<HashMap<(Vec<Number>, bool), End>>,
    /// A struct was followed before this was known of it.
    pub(super) is_stale: bool,
}

impl Raggedness {
    pub(super) fn new(spec: &Spec, graph: &Graph) -> Self {
        let realigns = |id: StructId, known: &[bool]| {
            let mut found = spec[id]
                .members
                .iter()
                .any(|member| matches!(member.kind, MemberKind::Align(_)));
            for (_, field) in spec[id].fields() {
                field.ty.walk(&mut |ty| {
                    found |= matches!(ty, Type::Array(array) if matches!(array.repeat, Repeat::ToEnd)) || matches!(ty, Type::Struct { id, .. } if known[id.0]);
                });
            }
            found
        };
        let count = spec.structs.len();
        Self {
            starts_inside: vec![None; count],
            ends_inside: vec![false; count],
            realigns: if spec.has_bits {
                graph.spread(realigns)
            } else {
                Vec::new()
            },
            ends: vec![HashMap::new(); count],
            is_stale: false,
        }
    }

    /// Notes that this member holds a struct from inside a byte.
    pub(super) fn shift(&mut self, id: StructId, holder: Span) {
        self.is_stale |= self.starts_inside[id.0].is_none();
        self.starts_inside[id.0].get_or_insert(holder);
    }
}
