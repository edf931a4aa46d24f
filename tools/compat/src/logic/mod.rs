//! A small prover for tests on integers. It splits into cases and reasons about ranges, and where
//! that is not enough, it says that it does not know.

mod simplify;
mod state;
mod terms;

use std::collections::{BTreeSet, HashSet};

use bytespec_front::ir::ValueSet;

use self::simplify::Simplifier;
use self::state::Facts;
pub(crate) use self::state::Logic;
pub(crate) use self::terms::{Aspect, FALSE, Node, Run, TRUE, Term, Terms, ZERO, between, only};

/// One proof looks at this many cases at most.
const MAX_CASES: usize = 2000;
/// All proofs together look at this many, and one more for each byte of the specs, so that none take long.
const MAX_TOTAL_CASES: usize = 100_000;
/// A quick proof relates only so many of the latest facts to each other.
const RECENT_FACTS: usize = 128;
/// A value is tried case by case if it has no more than this.
const FEW_VALUES: usize = 16;
const MAX_ROUNDS: usize = 4;

/// A case in which a goal could not be shown to hold.
pub(crate) struct Doubt {
    /// The choices that lead to it.
    pub(crate) choices: Vec<(Term, ValueSet)>,
    /// Those and all that was assumed, for plain values of the file.
    pub(crate) setting: Vec<(Term, ValueSet)>,
    /// The goal is false there, and each choice is of a plain value, so the case is likely to exist.
    pub(crate) is_refuted: bool,
    /// The values there of the terms that were asked for.
    pub(crate) watched: Vec<Option<i128>>,
}

/// One search for a case in which a goal fails.
struct Search<'a> {
    goal: Term,
    watch: &'a [Term],
    choices: Vec<(Term, ValueSet)>,
    last_case: usize,
    /// The facts before this one are taken as they stand.
    first_fact: usize,
}

impl Logic {
    pub(crate) fn new(spec_bytes: usize) -> Self {
        Self {
            terms: Terms::new(),
            facts: Facts::default(),
            cases: 0,
            max_cases: MAX_TOTAL_CASES + spec_bytes,
        }
    }

    /// A point that [`undo`](Self::undo) goes back to.
    pub(crate) fn mark(&self) -> usize {
        self.facts.trail.len()
    }

    pub(crate) fn undo(&mut self, mark: usize) {
        for (term, earlier) in self.facts.trail.drain(mark..).rev() {
            match earlier {
                Some(values) => self.facts.values.insert(term, values),
                None => self.facts.values.remove(&term),
            };
        }
    }

    /// Takes a test as true. Returns false, and assumes part of it at most, if it plainly is not.
    pub(crate) fn assume(&mut self, test: Term) -> bool {
        self.restrict(test, &only(1))
    }

    pub(crate) fn restrict(&mut self, term: Term, set: &ValueSet) -> bool {
        let known = self.known(term);
        let values = known.intersection(set);
        if values.is_empty() || values == *known {
            return !values.is_empty();
        }
        let earlier = self.facts.values.insert(term, values.clone());
        self.facts.trail.push((term, earlier));
        match &*self.terms.node(term) {
            Node::In(inner, set) if values.contains(1) => self.restrict(*inner, set),
            Node::In(inner, set) => self.restrict(*inner, &set.complement()),
            &Node::If(test, then, otherwise) => {
                let is_possible = |branch| self.known(branch).meets(&values);
                match (is_possible(then), is_possible(otherwise)) {
                    (true, true) => true,
                    (true, false) => self.assume(test) && self.restrict(then, &values),
                    (false, _) => {
                        self.restrict(test, &only(0)) && self.restrict(otherwise, &values)
                    }
                }
            }
            _ => true,
        }
    }

    /// The values that a term can have, or more.
    pub(crate) fn values(&mut self, term: Term) -> ValueSet {
        let mut simplifier = Simplifier::default();
        let simple = simplifier.simplify(self, term);
        simplifier
            .values(self, simple)
            .intersection(self.known(term))
    }

    /// The values that a term can have where `test` holds, or more.
    pub(crate) fn values_given(&mut self, test: Term, term: Term) -> ValueSet {
        let mark = self.mark();
        let values = self.assume(test).then(|| self.values(term));
        self.undo(mark);
        values.unwrap_or_default()
    }

    /// `None` if the goal follows from the facts.
    pub(crate) fn doubt(&mut self, goal: Term, watch: &[Term]) -> Option<Doubt> {
        self.doubt_from(0, goal, watch)
    }

    fn doubt_from(&mut self, first_fact: usize, goal: Term, watch: &[Term]) -> Option<Doubt> {
        if goal == TRUE || Simplifier::default().simplify(self, goal) == TRUE {
            return None;
        }
        let (mark, last_case) = (self.mark(), (self.cases + MAX_CASES).min(self.max_cases));
        let doubt = self.search(&mut Search {
            goal,
            watch,
            choices: Vec::new(),
            last_case,
            first_fact,
        });
        self.undo(mark);
        doubt
    }

    pub(crate) fn proves(&mut self, goal: Term) -> bool {
        self.doubt(goal, &[]).is_none()
    }

    /// As [`proves`](Self::proves), in a time that does not grow with the facts. It proves less.
    pub(crate) fn proves_quickly(&mut self, goal: Term) -> bool {
        let first_fact = self.mark().saturating_sub(RECENT_FACTS);
        self.doubt_from(first_fact, goal, &[]).is_none()
    }

    fn search(&mut self, search: &mut Search) -> Option<Doubt> {
        self.cases += 1;
        let is_spent = self.cases > search.last_case;
        if !is_spent && !self.propagate(search.first_fact) {
            return None;
        }
        let mut simplifier = Simplifier::default();
        let goal = simplifier.simplify(self, search.goal);
        if goal == TRUE {
            return None;
        }
        let watched: Vec<Term> = search
            .watch
            .iter()
            .map(|&term| simplifier.simplify(self, term))
            .collect();
        let split = match goal {
            _ if is_spent => None,
            FALSE => None,
            _ => self.split(goal, &mut HashSet::new()),
        };
        let Some((term, set)) = split else {
            let known = self.facts.trail[search.first_fact..]
                .iter()
                .map(|fact| fact.0);
            let plain: BTreeSet<Term> = known.filter(|&term| self.is_plain(term)).collect();
            let setting = plain
                .into_iter()
                .map(|term| (term, self.known(term).clone()))
                .collect();
            return Some(Doubt {
                is_refuted: goal == FALSE
                    && !is_spent
                    && search.choices.iter().all(|(term, _)| self.is_plain(*term)),
                choices: search.choices.clone(),
                setting,
                watched: watched
                    .into_iter()
                    .map(|term| self.terms.as_const(term))
                    .collect(),
            });
        };
        // A goal that is the split's own test plainly holds in the first half.
        let is_own = matches!(&*self.terms.node(goal), Node::In(inner, values) if (*inner, values) == (term, &set));
        [set.clone(), set.complement()]
            .into_iter()
            .skip(is_own.into())
            .find_map(|half| {
                let mark = self.mark();
                let doubt = self.restrict(term, &half).then(|| {
                    search.choices.push((term, self.known(term).clone()));
                    let doubt = self.search(search);
                    search.choices.pop();
                    doubt
                });
                self.undo(mark);
                doubt.flatten()
            })
    }

    /// Restates the facts in the light of each other. Returns false if they cannot all hold.
    fn propagate(&mut self, first_fact: usize) -> bool {
        for _ in 0..MAX_ROUNDS {
            let (count, mut simplifier) = (self.mark(), Simplifier::default());
            for index in first_fact..count {
                let term = self.facts.trail[index].0;
                if self.is_plain(term) {
                    continue;
                }
                let (simple, values) = (simplifier.rebuild(self, term), self.known(term).clone());
                if simple != term && !self.restrict(simple, &values) {
                    return false;
                }
            }
            if self.mark() == count {
                break;
            }
        }
        true
    }

    /// Whether a term is a value of the file, as opposed to something that follows from those.
    fn is_plain(&self, term: Term) -> bool {
        matches!(
            *self.terms.node(term),
            Node::Unknown(_)
                | Node::Field(..)
                | Node::Index(..)
                | Node::Run(..)
                | Node::Of(_, Aspect::IsBigEndian)
        )
    }

    /// A term inside this one, and some of its values, whose two cases are both simpler.
    fn split(&self, term: Term, seen: &mut HashSet<Term>) -> Option<(Term, ValueSet)> {
        if !seen.insert(term) {
            return None;
        }
        let mut first = |terms: &[Term]| terms.iter().find_map(|&term| self.split(term, seen));
        match &*self.terms.node(term) {
            Node::In(inner, set) if self.is_plain(*inner) => Some((*inner, set.clone())),
            Node::In(inner, set) => first(&[*inner]).or_else(|| Some((*inner, set.clone()))),
            Node::If(test, ..) => first(&[*test]).or_else(|| Some((*test, only(0)))),
            Node::Linear(_, parts) => first(&parts.iter().map(|part| part.0).collect::<Vec<_>>()),
            &(Node::Pad(a, b) | Node::Binary(_, a, b) | Node::Defined(_, a, b)) => first(&[a, b]),
            _ => match self.known(term).list(FEW_VALUES)?.as_slice() {
                [least, _, ..] => Some((term, only(*least))),
                _ => None,
            },
        }
    }
}
