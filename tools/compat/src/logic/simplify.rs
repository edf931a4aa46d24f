//! Rewriting a term with what is known of its parts.

use std::collections::HashMap;

use bytespec_front::ir::{BinaryOp, Interval, ValueSet};

use super::{FALSE, Logic, Node, TRUE, Term};

/// Remembers its results, which stay true while facts are only added.
#[derive(Default)]
pub(super) struct Simplifier {
    simple: HashMap<Term, Term>,
    values: HashMap<Term, ValueSet>,
}

impl Simplifier {
    pub(super) fn simplify(&mut self, logic: &mut Logic, term: Term) -> Term {
        if let Some(value) = logic.known(term).single() {
            return logic.terms.int(value);
        }
        if let Some(&simple) = self.simple.get(&term) {
            return simple;
        }
        let rebuilt = self.rebuild(logic, term);
        let value = self.values(logic, rebuilt).single();
        let simple = value.map_or(rebuilt, |value| logic.terms.int(value));
        self.simple.insert(term, simple);
        simple
    }

    /// The term over simpler parts, without regard to what is known of the term itself.
    pub(super) fn rebuild(&mut self, logic: &mut Logic, term: Term) -> Term {
        match &*logic.terms.node(term) {
            Node::Run(bits, run) => {
                let bits = self.simplify(logic, *bits);
                logic.terms.run(bits, *run)
            }
            Node::Linear(constant, parts) => {
                let parts = parts
                    .iter()
                    .map(|&(part, factor)| (self.simplify(logic, part), factor));
                let parts: Vec<(Term, i128)> = parts.collect();
                logic.terms.linear(*constant, &parts).unwrap_or(term)
            }
            &Node::Pad(value, to) => {
                let (value, to) = (self.simplify(logic, value), self.simplify(logic, to));
                logic.terms.pad(value, to)
            }
            &Node::Binary(op, a, b) => {
                let (a, b) = (self.simplify(logic, a), self.simplify(logic, b));
                logic.terms.binary(op, a, b)
            }
            &Node::Defined(op, a, b) => {
                let (a, b) = (self.simplify(logic, a), self.simplify(logic, b));
                match self.bounds(logic, op, a, b) {
                    Some(_) => TRUE,
                    None => logic.terms.defined(op, a, b),
                }
            }
            Node::In(inner, set) => {
                let simple = self.simplify(logic, *inner);
                let values = self.values(logic, simple).intersection(logic.known(*inner));
                match (
                    values.difference(set).is_empty(),
                    values.intersection(set).is_empty(),
                ) {
                    (true, false) => TRUE,
                    (false, true) => FALSE,
                    _ => logic.terms.is_in(simple, set),
                }
            }
            &Node::If(test, then, otherwise) => match self.simplify(logic, test) {
                TRUE => self.simplify(logic, then),
                FALSE => self.simplify(logic, otherwise),
                test => {
                    let (then, otherwise) =
                        (self.simplify(logic, then), self.simplify(logic, otherwise));
                    logic.terms.choose(test, then, otherwise)
                }
            },
            _ => term,
        }
    }

    /// The values that a term can have, or more.
    pub(super) fn values(&mut self, logic: &Logic, term: Term) -> ValueSet {
        if let Some(values) = self.values.get(&term) {
            return values.clone();
        }
        let from_parts = match &*logic.terms.node(term) {
            Node::Linear(constant, parts) => {
                let (mut min, mut max) = (Some(*constant), Some(*constant));
                for &(part, factor) in parts {
                    let hull = self.hull(logic, part);
                    let (low, high) = if factor > 0 {
                        (hull.min, hull.max)
                    } else {
                        (hull.max, hull.min)
                    };
                    let step = |sum: Option<i128>, end: i128| match end {
                        i128::MIN | i128::MAX => None,
                        _ => sum?.checked_add(end.checked_mul(factor)?),
                    };
                    (min, max) = (step(min, low), step(max, high));
                }
                Interval::new(min.unwrap_or(i128::MIN), max.unwrap_or(i128::MAX)).into()
            }
            &Node::Binary(op, a, b) => self.bounds(logic, op, a, b).unwrap_or(Interval::ALL).into(),
            &Node::If(_, then, otherwise) => self
                .values(logic, then)
                .union(&self.values(logic, otherwise)),
            _ => return logic.known(term).clone(),
        };
        let values = from_parts.intersection(logic.known(term));
        self.values.insert(term, values.clone());
        values
    }

    fn hull(&mut self, logic: &Logic, term: Term) -> Interval {
        self.values(logic, term).hull().unwrap_or(Interval::ALL)
    }

    fn bounds(&mut self, logic: &Logic, op: BinaryOp, a: Term, b: Term) -> Option<Interval> {
        op.bounds(self.hull(logic, a), self.hull(logic, b))
    }
}
