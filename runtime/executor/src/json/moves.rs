//! Where `movable` bytes go when an edit changes their size.

use std::ops::Range;

use bytespec_front::ir::{Expr, Movable, VarId};

use super::pinned::leaf_number;
use crate::inspect::{Leaf, Node};

/// The most padding that is put before bytes that move.
const MAX_ALIGNMENT: i128 = 1 << 24;

/// A field that is a number, as the bytes have it.
#[derive(Clone)]
pub(super) struct Numeral<'a> {
    pub(super) node: Node<'a>,
    pub(super) range: Range<usize>,
    value: i128,
}

/// What it takes to move one field.
pub(super) struct Mobility<'a> {
    pub(super) offset: Numeral<'a>,
    pub(super) size: Numeral<'a>,
    alignment: usize,
}

impl Mobility<'_> {
    /// Where `size` bytes go that were at `old`. Fewer stay where they are, and more go after the file's `end`.
    pub(super) fn place(&self, old: &Range<usize>, size: usize, end: usize) -> usize {
        match size <= old.len() {
            true => old.start,
            false => end.next_multiple_of(self.alignment),
        }
    }
}

/// Follows an inspection, and keeps the numbers of the open structs.
#[derive(Default)]
pub(super) struct Numerals<'a> {
    all: Vec<Numeral<'a>>,
    /// Where those of each open group start.
    starts: Vec<usize>,
}

impl<'a> Numerals<'a> {
    pub(super) fn enter(&mut self) {
        self.starts.push(self.all.len());
    }

    pub(super) fn leave(&mut self) {
        self.all.truncate(self.starts.pop().unwrap_or(0));
    }

    pub(super) fn leaf(&mut self, node: &Node<'a>, leaf: &Leaf<'a>, range: Range<usize>) {
        if let (Some(_), Some(value)) = (node.field, leaf_number(leaf)) {
            self.all.push(Numeral {
                node: *node,
                range,
                value,
            });
        }
    }

    fn own(&self, var: VarId) -> Option<&Numeral<'a>> {
        let mut own = self.all[*self.starts.last()?..].iter();
        own.find(|numeral| numeral.node.field.is_some_and(|field| field.var == var))
    }

    /// How a field of the innermost struct moves, if it may.
    pub(super) fn mobility(&self, node: &Node<'a>) -> Option<Mobility<'a>> {
        let Movable {
            test,
            alignment,
            offset,
            size,
        } = node.field?.movable.as_ref()?;
        let mut known = |part: &Expr| {
            let var = part.as_var()?;
            self.own(var)
                .map_or(node.owner.field_of(var)?.default, |numeral| {
                    Some(numeral.value)
                })
        };
        let alignment = alignment
            .evaluate(&mut known)
            .filter(|&bytes| bytes <= MAX_ALIGNMENT)?;
        (test.evaluate(&mut known)? != 0).then_some(Mobility {
            offset: self.own(*offset)?.clone(),
            size: self.own(*size)?.clone(),
            alignment: alignment.max(1) as usize,
        })
    }
}
