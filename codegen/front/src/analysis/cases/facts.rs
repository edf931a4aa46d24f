//! What one case knows about a struct's terms, and how it learns more.

use std::collections::BTreeMap;

use super::term::{Node, TermId, Terms};
use crate::analysis::number::{Number, mask_modulus};
use crate::congruence::Congruence;
use crate::ir::BinaryOp;

/// One assumption makes at most this many cases. More are joined.
const MAX_ALTERNATIVES: usize = 8;
/// One assumption is followed into at most this many terms.
const FUEL: usize = 512;

/// What some terms are known to be.
#[derive(Clone, Debug, Default)]
pub(super) struct Facts(pub(super) BTreeMap<TermId, Number>);

impl Facts {
    /// What a term can be, or `None` if the facts contradict each other.
    pub(super) fn eval(&self, terms: &Terms, id: TermId) -> Option<Number> {
        let computed = match terms[id].node {
            Node::Binary(op, a, b) => {
                let (a, b) = (self.eval(terms, a)?, self.eval(terms, b)?);
                a.apply(op, &b)
            }
            Node::In(a, ref set) => self.eval(terms, a)?.is_in(set),
            Node::If(test, then, otherwise) => match self.eval(terms, test)?.single() {
                Some(0) => self.eval(terms, otherwise)?,
                Some(_) => self.eval(terms, then)?,
                None => self.eval(terms, then)?.join(&self.eval(terms, otherwise)?),
            },
            _ => return Some(self.0.get(&id).unwrap_or(&terms[id].range).clone()),
        };
        match self.0.get(&id) {
            Some(fact) => computed.meet(fact),
            None => Some(computed),
        }
    }

    /// The cases in which a term is one of `wanted`. None at all proves that it cannot be.
    pub(super) fn restrict(&self, terms: &Terms, id: TermId, wanted: &Number) -> Vec<Self> {
        Learner { terms, fuel: FUEL }.restrict(self.clone(), id, wanted)
    }

    /// The cases in which a test has this outcome.
    pub(super) fn assume(&self, terms: &Terms, test: TermId, outcome: bool) -> Vec<Self> {
        self.restrict(terms, test, &Number::exact(outcome.into()))
    }

    /// What holds in both cases.
    pub(super) fn join(mut self, other: &Self) -> Self {
        self.0.retain(|id, fact| {
            let joined = other.0.get(id).map(|other| fact.join(other));
            joined.map(|joined| *fact = joined).is_some()
        });
        self
    }

    /// A term with few values that `id` depends on, and those values.
    pub(super) fn undecided(&self, terms: &Terms, id: TermId) -> Option<(TermId, Vec<i128>)> {
        let open_values = |id: TermId| {
            let values = self.eval(terms, id)?.list()?;
            (values.len() > 1 && !terms[id].is_per_element).then_some((id, values))
        };
        match terms[id].node {
            Node::Var(_) | Node::Query(..) | Node::In(..) => open_values(id),
            Node::If(test, then, otherwise) => match self.eval(terms, test)?.single() {
                Some(0) => self.undecided(terms, otherwise),
                Some(_) => self.undecided(terms, then),
                None => open_values(test),
            },
            Node::Binary(op, ..) if op.is_test() && !terms[id].is_per_element => {
                let mut parts = terms[id].node.parts().into_iter();
                (parts.find_map(|part| self.undecided(terms, part))).or_else(|| open_values(id))
            }
            Node::Binary(_, a, b) => self
                .undecided(terms, a)
                .or_else(|| self.undecided(terms, b)),
            _ => None,
        }
    }
}

/// Works back from what a term is to what its parts are.
struct Learner<'t, 'a> {
    terms: &'t Terms<'a>,
    fuel: usize,
}

impl Learner<'_, '_> {
    fn restrict(&mut self, mut facts: Facts, id: TermId, wanted: &Number) -> Vec<Facts> {
        let Some(before) = facts.eval(self.terms, id) else {
            return Vec::new();
        };
        let Some(after) = before.meet(wanted) else {
            return Vec::new();
        };
        if after == before {
            return vec![facts];
        }
        facts.0.insert(id, after.clone());
        let Some(fuel) = self.fuel.checked_sub(1) else {
            return vec![facts];
        };
        self.fuel = fuel;
        let mut cases = Vec::new();
        for demands in self.explanations(&facts, id, &after) {
            let mut partial = vec![facts.clone()];
            for (part, wanted) in &demands {
                let restrict = |facts| self.restrict(facts, *part, wanted);
                partial = partial.into_iter().flat_map(restrict).collect();
            }
            cases.extend(partial);
        }
        if cases.len() > MAX_ALTERNATIVES {
            return Vec::from_iter(cases.into_iter().reduce(|all, case| all.join(&case)));
        }
        cases
    }

    /// The ways in which a term can be `value`, each as demands on its parts.
    fn explanations(
        &self,
        facts: &Facts,
        id: TermId,
        value: &Number,
    ) -> Vec<Vec<(TermId, Number)>> {
        let truth = |outcome: bool| Number::exact(outcome.into());
        match (&self.terms[id].node, value.single()) {
            (Node::In(part, set), Some(outcome)) => {
                let wanted = match outcome {
                    0 => Number::of_set(&set.complement()),
                    _ => Number::of_set(set),
                };
                Vec::from_iter(wanted.map(|wanted| vec![(*part, wanted)]))
            }
            (&Node::If(test, then, otherwise), _) => vec![
                vec![(test, truth(true)), (then, value.clone())],
                vec![(test, truth(false)), (otherwise, value.clone())],
            ],
            (&Node::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b), Some(outcome)) => {
                let decisive = op == BinaryOp::Or;
                let by_second = vec![(a, truth(!decisive)), (b, value.clone())];
                if (outcome != 0) == decisive {
                    vec![vec![(a, truth(decisive))], by_second]
                } else {
                    vec![by_second]
                }
            }
            (&Node::Binary(op, a, b), _) => {
                let operands = facts.eval(self.terms, a).zip(facts.eval(self.terms, b));
                let demands = operands.map(|(left, right)| {
                    let (left, right) = operands_for(op, &left, &right, value);
                    let demands = [left.map(|left| (a, left)), right.map(|right| (b, right))];
                    demands.into_iter().flatten().collect()
                });
                Vec::from_iter(demands)
            }
            _ => vec![Vec::new()],
        }
    }
}

/// What each operand must be, where that is known, for `a op b` to be `result`.
fn operands_for(
    op: BinaryOp,
    a: &Number,
    b: &Number,
    result: &Number,
) -> (Option<Number>, Option<Number>) {
    let (low, high) = (|n: &Number| n.bounds().min, |n: &Number| n.bounds().max);
    let modulo = |modulus: i128| {
        let step = Congruence::multiple_of(modulus);
        Number::congruent(result.congruence().plus(step))
    };
    match (op, result.single(), b.single()) {
        (BinaryOp::Add, _, Some(_)) => (Some(result.apply(BinaryOp::Sub, b)), None),
        (BinaryOp::Sub, _, Some(_)) => (Some(result.plus(b)), None),
        (BinaryOp::Rem, _, Some(modulus @ 1..)) => (Some(modulo(modulus)), None),
        (BinaryOp::BitAnd, _, Some(mask)) => (mask_modulus(mask).map(modulo), None),
        (BinaryOp::Eq, Some(1), _) => (Some(b.clone()), Some(a.clone())),
        (BinaryOp::Lt, Some(1), _) => (
            Some(Number::at_most(high(b).saturating_sub(1))),
            Some(Number::at_least(low(a).saturating_add(1))),
        ),
        (BinaryOp::Lt, Some(0), _) => (
            Some(Number::at_least(low(b))),
            Some(Number::at_most(high(a))),
        ),
        _ => (None, None),
    }
}
