//! Rewriting a term with what is known of its parts.

use std::collections::HashMap;

use bytespec_front::ir::{BinaryOp, Interval, ValueSet};

use super::state::Logic;
use super::terms::{FALSE, Node, TRUE, Term};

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
                let bits = match fixed_bits(logic, *bits, run.set(0, -1), term) {
                    Some(fixed) => logic.terms.int(fixed),
                    None => self.simplify(logic, *bits),
                };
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
                let masked = masked(logic, term)
                    .and_then(|(bits, mask)| fixed_bits(logic, bits, mask, term));
                if let Some(fixed) = masked {
                    return logic.terms.int(fixed);
                }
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
                match (set.covers(&values), !values.meets(set)) {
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

/// The two sides of `bits & constant`.
fn masked(logic: &Logic, term: Term) -> Option<(Term, i128)> {
    let Node::Binary(BinaryOp::BitAnd, a, b) = *logic.terms.node(term) else {
        return None;
    };
    let with = |bits: Term, mask: Term| Some((bits, logic.terms.as_const(mask)?));
    with(a, b).or_else(|| with(b, a))
}

/// `bits & wanted`, if its range and the facts other than those on `asker` fix all of those bits.
fn fixed_bits(logic: &Logic, bits: Term, wanted: i128, asker: Term) -> Option<i128> {
    let above = |max: i128| !(i128::MAX >> (max | 1).leading_zeros().saturating_sub(1));
    let range = logic.known(bits).hull().filter(|range| range.min >= 0);
    let (mut fixed, mut values) = (range.map_or(0, |range| above(range.max)), 0);
    for &(term, _) in logic.facts.trail.iter().filter(|(term, _)| *term != asker) {
        let Some(value) = logic.known(term).single() else {
            continue;
        };
        let (mask, value) = match (&*logic.terms.node(term), masked(logic, term)) {
            (&Node::Run(whole, run), _) if whole == bits => (run.set(0, -1), run.set(0, value)),
            (_, Some((whole, mask))) if whole == bits => (mask, value),
            _ => continue,
        };
        (fixed, values) = (fixed | mask, values | value & mask);
    }
    (wanted & !fixed == 0).then_some(values & wanted)
}
