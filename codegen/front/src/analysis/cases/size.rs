//! Sizes that remember which terms they are made of.
//!
//! That is how `n` bytes and then `-n & 7` more are known to be a multiple of 8: the second size is
//! `-n` plus a multiple of 8, so the sum no longer depends on `n`.

use std::collections::BTreeMap;

use super::facts::Facts;
use super::term::{Node, TermId, Terms};
use crate::analysis::number::{Number, mask_modulus};
use crate::congruence::Congruence;
use crate::ir::BinaryOp;

/// A sum of more terms than this forgets them.
const MAX_TERMS: usize = 24;

/// A sum of multiples of terms, and of a rest.
#[derive(Clone, Debug)]
struct Sum {
    factors: BTreeMap<TermId, i128>,
    rest: Congruence,
}

impl From<Congruence> for Sum {
    fn from(rest: Congruence) -> Self {
        Self {
            factors: BTreeMap::new(),
            rest,
        }
    }
}

impl Sum {
    fn atom(id: TermId) -> Self {
        Self {
            factors: [(id, 1)].into(),
            rest: Congruence::exact(0),
        }
    }

    fn of(terms: &Terms, facts: &Facts, id: TermId) -> Self {
        Self::expand(terms, facts, id).unwrap_or_else(|| Self::atom(id))
    }

    fn expand(terms: &Terms, facts: &Facts, id: TermId) -> Option<Self> {
        let constant = |id: TermId| facts.eval(terms, id)?.single();
        let part = |id: TermId| Self::of(terms, facts, id);
        let zero = || Self::from(Congruence::exact(0));
        let reduced = |id, modulus| Self::from(Congruence::multiple_of(modulus)).plus(&part(id), 1);
        if let Some(value) = constant(id) {
            return Some(Congruence::exact(value).into());
        }
        match terms[id].node {
            Node::Binary(BinaryOp::Add, a, b) => part(a).plus(&part(b), 1),
            Node::Binary(BinaryOp::Sub, a, b) => part(a).plus(&part(b), -1),
            Node::Binary(BinaryOp::Mul, a, b) => match constant(a) {
                Some(factor) => zero().plus(&part(b), factor),
                None => constant(b).and_then(|factor| zero().plus(&part(a), factor)),
            },
            Node::Binary(BinaryOp::Shl, a, b) => {
                let factor = BinaryOp::Shl.apply(1, constant(b)?)?;
                zero().plus(&part(a), factor)
            }
            Node::Binary(BinaryOp::Rem, a, b) => reduced(a, constant(b)?),
            Node::Binary(BinaryOp::BitAnd, a, b) => reduced(a, mask_modulus(constant(b)?)?),
            Node::If(test, then, otherwise) => match constant(test)? {
                0 => Some(part(otherwise)),
                _ => Some(part(then)),
            },
            _ => None,
        }
    }

    /// `self + factor * other`, unless that is too large to keep.
    fn plus(mut self, other: &Self, factor: i128) -> Option<Self> {
        for (&id, &more) in &other.factors {
            let total = self.factors.entry(id).or_insert(0);
            *total = total.checked_add(more.checked_mul(factor)?)?;
        }
        self.factors.retain(|_, factor| *factor != 0);
        self.rest = self.rest.plus(other.rest.scaled(factor));
        (self.factors.len() <= MAX_TERMS).then_some(self)
    }
}

/// A number of bytes, or of bits.
#[derive(Clone, Debug)]
pub(super) struct Size {
    number: Number,
    sum: Sum,
}

impl From<Number> for Size {
    fn from(number: Number) -> Self {
        Self {
            sum: number.congruence().into(),
            number,
        }
    }
}

impl Size {
    pub(super) fn exact(bytes: i128) -> Self {
        Number::exact(bytes).into()
    }

    pub(super) fn unknown() -> Self {
        Number::at_least(0).into()
    }

    /// The value of a term, which is known to be `number`.
    pub(super) fn of_term(terms: &Terms, facts: &Facts, id: TermId, number: Number) -> Self {
        if terms[id].is_per_element {
            return number.into();
        }
        Self {
            sum: Sum::of(terms, facts, id),
            number,
        }
    }

    /// What was known when it was computed.
    pub(super) fn number(&self) -> &Number {
        &self.number
    }

    /// What it can be, given all that is known by now, or `None` if that is a contradiction.
    pub(super) fn resolve(&self, terms: &Terms, facts: &Facts) -> Option<Number> {
        if self.number.single().is_some() {
            return Some(self.number.clone());
        }
        let mut congruence = self.sum.rest;
        for (&id, &factor) in &self.sum.factors {
            congruence = congruence.plus(facts.eval(terms, id)?.congruence().scaled(factor));
        }
        self.number.meet(&Number::congruent(congruence))
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        let number = self.number.plus(&other.number);
        match self.sum.clone().plus(&other.sum, 1) {
            Some(sum) => Self { number, sum },
            None => number.into(),
        }
    }

    /// The size of this many elements.
    pub(super) fn times(&self, element: &Number) -> Self {
        let number = element.repeated(&self.number);
        let Congruence { modulus, remainder } = element.congruence();
        match Sum::from(Congruence::multiple_of(modulus)).plus(&self.sum, remainder) {
            Some(sum) => Self { number, sum },
            None => number.into(),
        }
    }

    /// The same bytes as a number of bits.
    pub(super) fn in_bits(&self) -> Self {
        self.times(&Number::exact(8))
    }

    /// These bits as whole bytes, and the bits that are left.
    pub(super) fn in_bytes(&self) -> (Self, Self) {
        let eight = Number::exact(8);
        let (bytes, left) = (
            self.number.apply(BinaryOp::Div, &eight),
            self.number.apply(BinaryOp::Rem, &eight),
        );
        let sum = Sum::from(Congruence::multiple_of(8))
            .plus(&self.sum, 1)
            .filter(|_| left.single().is_none());
        (
            bytes.into(),
            sum.map_or(left.clone().into(), |sum| Self { number: left, sum }),
        )
    }

    /// Covers both.
    pub(super) fn join(&self, other: &Self) -> Self {
        let number = self.number.join(&other.number);
        if self.sum.factors != other.sum.factors {
            return number.into();
        }
        let sum = Sum {
            factors: self.sum.factors.clone(),
            rest: self.sum.rest.join(other.sum.rest),
        };
        Self { number, sum }
    }
}
