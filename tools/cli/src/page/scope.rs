//! Which parts go into an outline.

use std::ops::Range;

use bytespec_executor::Node;
use bytespec_front::ir::{self, Placement};
use serde::Deserialize;

/// Which parts of what is at a path go into an outline. Whatever holds one of them goes in too.
#[derive(Clone)]
pub(crate) enum Scope<'s> {
    /// Everything, with the decoded bytes.
    All {
        /// The elements of an array from this one on share one part.
        fold: usize,
        /// The way to this path is never folded.
        unfolded: &'s str,
        max_parts: usize,
    },
    /// Its own parts, or these elements, and enough of each to sum it up.
    Parts(Range<usize>),
    /// The parts that have any of these bytes, without their values.
    Bytes(Range<usize>),
    /// The first parts that may be what a search is for.
    Matches(&'s Query),
}

/// A search in lower case, as `search.js` has parsed it. The script narrows down what fits here.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Query {
    /// Pieces of a path.
    words: Vec<String>,
    /// A piece of a value.
    text: String,
    /// The text in decimal, if it is a number.
    number: Option<String>,
    needs_both: bool,
}

impl Query {
    /// Whether a part fits, whose path in lower case ends in `step`.
    pub(super) fn fits(&self, path: &str, step: &str, value: &str) -> bool {
        let is_named = self.words.last().is_some_and(|last| step.contains(last))
            && self.words.iter().all(|word| path.contains(word));
        match self.needs_both {
            true => is_named && self.fits_value(value),
            false => is_named || self.fits_value(value),
        }
    }

    fn fits_value(&self, value: &str) -> bool {
        match &self.number {
            Some(number) if !value.contains('"') => value
                .split([' ', '(', ')'])
                .any(|word| word == number || word == self.text),
            _ => !value.is_empty() && value.to_lowercase().contains(&self.text),
        }
    }
}

/// For each struct, whether its parts can lie out of order or outside its own bytes.
pub(super) struct Scattering(Vec<bool>);

impl Scattering {
    pub(super) fn new(spec: &ir::Spec) -> Self {
        let mut known = Self(vec![false; spec.structs.len()]);
        loop {
            let is_scattered = |item: &ir::Struct| {
                item.trailer.is_some()
                    || item.fields().any(|(_, field)| {
                        !matches!(field.placement, Placement::Next) || known.is_in(&field.ty)
                    })
            };
            let next: Vec<bool> = spec.structs.iter().map(is_scattered).collect();
            if next == known.0 {
                return known;
            }
            known.0 = next;
        }
    }

    fn is_in(&self, ty: &ir::Type) -> bool {
        ty.structs().iter().any(|id| self.0[id.0])
    }

    pub(super) fn is_anywhere(&self) -> bool {
        self.0.contains(&true)
    }

    pub(super) fn is_inside(&self, node: &Node<'_>) -> bool {
        self.is_anywhere() && node.ty.is_none_or(|ty| self.is_in(ty))
    }
}
