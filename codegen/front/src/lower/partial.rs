//! A struct as far as it is lowered.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::facts::Facts;
use super::shape::Shape;
use crate::ir::{Expr, Member, MemberKind, Struct, Trailer, VarId};
use crate::source::Span;

/// A lowered struct, with what the structs that hold it need to know.
#[derive(Debug)]
pub(super) struct Body {
    pub(super) ir: Struct,
    /// As [`Shape::facts`].
    pub(super) facts: Vec<Option<Facts>>,
    pub(super) flattened: Vec<Flattened>,
    /// It will not be lowered again.
    pub(super) is_final: bool,
    pub(super) has_mistakes: bool,
}

impl Body {
    /// A body in which no member is lowered yet.
    pub(super) fn new(shape: &Shape) -> Self {
        let members = shape.slots.iter().map(|slot| Member {
            span: slot.span,
            condition: None,
            kind: nothing(slot.span),
        });
        let ir = Struct {
            vars: shape.vars.clone(),
            lent_elements: shape.lent_elements.clone(),
            takes_range: shape
                .params
                .iter()
                .any(|param| matches!(param, super::shape::Binding::Range(..))),
            members: members.collect(),
            trailer: shape.trailer.map(|first| Trailer {
                first,
                min_size: 0,
                magic: None,
            }),
            ..Struct::default()
        };
        Self {
            ir,
            facts: shape.facts.clone(),
            flattened: Vec::new(),
            is_final: false,
            has_mistakes: false,
        }
    }

    /// Changes whenever anything in the body does.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        format!("{self:?}").hash(&mut hasher);
        hasher.finish()
    }
}

/// A member with no effect, for a slot that needs none: a claim that always holds.
pub(super) fn nothing(span: Span) -> MemberKind {
    MemberKind::Aligned(Expr::int(1, span))
}

/// A plain parameter that stands for an expression over a struct parameter.
#[derive(Debug)]
pub(super) struct Flattened {
    /// The struct parameter's position.
    pub(super) param: usize,
    pub(super) var: VarId,
    /// The expression, whose only variable is the struct parameter.
    pub(super) value: Expr,
    /// The same for expressions that compute the same.
    pub(super) key: String,
}
