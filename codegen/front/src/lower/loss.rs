//! Derived fields that can be written back with another value than was read.

use std::collections::{BTreeSet, HashSet};

use super::linear::Solver;
use super::reach::{always_has, is_always_reached, is_reached_with};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Expr, ExprKind, ExtentId, Field, Match, MemberId, MemberKind, Role, Struct, Type, ValueSet,
    VarId,
};

const LOST_REMAINDER: u16 = 601;
const LOST_WHEN_ABSENT: u16 = 602;

/// How many combinations of values are tried for one field. With more, it counts as one that can be lost.
const MAX_TRIALS: usize = 1 << 14;
/// How many parts of expressions, with their `let`s, are looked at in one go.
const MAX_STEPS: usize = 1024;

/// A measured field whose value the data does not always give back.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    /// The field.
    pub var: VarId,
    /// One of the extents that measure it.
    pub extent: ExtentId,
    /// What is lost.
    pub cause: LossCause,
}

/// What a [`Loss`] loses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossCause {
    /// The remainder of `n / k` or `n >> k`.
    Remainder,
    /// All of it, in a file that has none of the extents.
    Absence,
}

impl Loss {
    pub(crate) fn warning(self, item: &Struct) -> Diagnostic {
        let (name, place) = (&item[self.var].name, item[self.extent].value.span);
        let default = item.field_of(self.var).and_then(|field| field.default);
        let (code, message, remark, rule) = match self.cause {
            LossCause::Remainder => (
                LOST_REMAINDER,
                format!("`{}` is written back without its remainder", name.text),
                "it is derived from this, which is rounded",
                "rule out a remainder",
            ),
            LossCause::Absence => (
                LOST_WHEN_ABSENT,
                format!(
                    "`{}` is written back as {} where nothing uses it",
                    name.text,
                    default.unwrap_or(0)
                ),
                "it is derived from this, which may be absent",
                "rule out other values there",
            ),
        };
        Diagnostic::new(code, message)
            .label(name.span, "a file's value can be lost")
            .label(place, remark)
            .hint(format!(
                "add `stored` to keep the field in the value, or {rule} with `where`"
            ))
    }
}

/// The fields of a checked struct that can be lost.
pub fn losses(item: &Struct) -> Vec<Loss> {
    let solver = Solver::new(item);
    let loss = |(id, field): (MemberId, &Field)| {
        let (var, Role::Measured(extents)) = (field.var, &field.role) else {
            return None;
        };
        if let Some(rounding) = item.roundings.iter().find(|rounding| rounding.var == var) {
            return Some(Loss {
                var,
                extent: rounding.extent,
                cause: LossCause::Remainder,
            });
        }
        let sources = extents.iter().copied().collect();
        let is_lost = !is_always_reached(item, &sources)
            && Search::new(item, &solver, id, field, sources).finds_loss();
        is_lost.then_some(Loss {
            var,
            extent: *extents.first()?,
            cause: LossCause::Absence,
        })
    };
    item.fields().filter_map(loss).collect()
}

/// Looks for a valid file in which a field is not its default, and has none of its extents.
struct Search<'a> {
    item: &'a Struct,
    solver: &'a Solver<'a>,
    id: MemberId,
    field: &'a Field,
    sources: HashSet<ExtentId>,
    places: BTreeSet<MemberId>,
    /// The parts of the tests that are read and not computed, apart from the field.
    unknowns: Vec<&'a Expr>,
    /// The numbers at which a test may turn.
    edges: BTreeSet<i128>,
    /// The value that is being tried for each unknown, and then for the field.
    trial: Vec<i128>,
}

fn choice(item: &Struct, id: MemberId) -> Option<&Match> {
    match item[id].as_field()?.ty.content() {
        Type::Match(choice) => Some(choice),
        _ => None,
    }
}

impl<'a> Search<'a> {
    fn new(
        item: &'a Struct,
        solver: &'a Solver<'a>,
        id: MemberId,
        field: &'a Field,
        sources: HashSet<ExtentId>,
    ) -> Self {
        let places: BTreeSet<MemberId> = sources.iter().map(|&id| item[id].member).collect();
        let mut tests: Vec<&Expr> = item[id].condition.iter().collect();
        tests.extend(field.check.iter().map(|check| &check.test));
        let mut search = Self {
            item,
            solver,
            id,
            field,
            sources,
            places: places.clone(),
            unknowns: Vec::new(),
            edges: BTreeSet::from([0, field.default.unwrap_or(0)]),
            trial: Vec::new(),
        };
        for place in places {
            tests.extend(&item[place].condition);
            if let Some(choice) = choice(item, place) {
                tests.push(&choice.tag);
                (choice.arms.iter().flat_map(|arm| &arm.pattern))
                    .for_each(|set| search.note_edges(set));
            }
        }
        for _ in 0..MAX_STEPS {
            let Some(part) = tests.pop() else { break };
            match &part.kind {
                ExprKind::Const(value) => drop(search.edges.insert(*value)),
                ExprKind::In(value, set) => {
                    search.note_edges(set);
                    tests.push(value);
                }
                ExprKind::Not(_) | ExprKind::If(..) | ExprKind::Binary(..) => {
                    tests.extend(part.operands())
                }
                ExprKind::Var(var) if *var == field.var => {}
                _ => match part.as_var().and_then(|var| solver.definition(var)) {
                    Some(definition) => tests.push(definition),
                    None if search.unknowns.iter().any(|known| known.is_same(part)) => {}
                    None => search.unknowns.push(part),
                },
            }
        }
        search
    }

    fn note_edges(&mut self, set: &ValueSet) {
        let intervals = set.intervals().iter();
        self.edges
            .extend(intervals.flat_map(|interval| [interval.min, interval.max]));
    }

    fn candidates(&self, values: &ValueSet) -> Vec<i128> {
        values.list(16).unwrap_or_else(|| {
            let near = |&edge: &i128| [edge.saturating_sub(1), edge, edge.saturating_add(1)];
            let ends = values
                .hull()
                .into_iter()
                .flat_map(|hull| [hull.min, hull.max]);
            let all: BTreeSet<i128> = self.edges.iter().flat_map(near).chain(ends).collect();
            all.into_iter()
                .filter(|&value| values.contains(value))
                .collect()
        })
    }

    fn finds_loss(mut self) -> bool {
        let of_unknown = |part: &&Expr| match part.as_var() {
            Some(var) if !self.item[var].values.is_empty() => {
                self.candidates(&self.item[var].values)
            }
            _ => self.candidates(&part.bounds.into()),
        };
        let mut choices: Vec<Vec<i128>> = self.unknowns.iter().map(of_unknown).collect();
        choices.push(self.candidates(&self.item[self.field.var].values));
        let count =
            (choices.iter()).fold(1, |count: usize, values| count.saturating_mul(values.len()));
        count > MAX_TRIALS
            || (0..count).any(|mut number| {
                self.trial.clear();
                for values in &choices {
                    self.trial.push(values[number % values.len()]);
                    number /= values.len();
                }
                self.is_loss()
            })
    }

    fn is_loss(&self) -> bool {
        let item = self.item;
        let may_hold = |test: &Expr| self.value(test) != Some(0);
        let is_valid = || {
            item.members.iter().all(|member| {
                let check = match &member.kind {
                    MemberKind::Assert(check) => Some(check),
                    MemberKind::Field(field) => field.check.as_ref(),
                    _ => None,
                };
                let is_there = || {
                    member
                        .condition
                        .iter()
                        .all(|test| self.value(test) == Some(1))
                };
                check.is_none_or(|check| may_hold(&check.test) || !is_there())
            })
        };
        self.trial.last() != Some(&self.field.default.unwrap_or(0))
            && item[self.id].condition.iter().all(may_hold)
            && !self.places.iter().any(|&place| self.reaches(place))
            && is_valid()
    }

    /// Whether the place has one of the extents. A test that fails makes the file invalid, which is no loss.
    fn reaches(&self, place: MemberId) -> bool {
        if self.item[place]
            .condition
            .iter()
            .any(|test| self.value(test) == Some(0))
        {
            return false;
        }
        let arm = choice(self.item, place).and_then(|choice| {
            let tag = self.value(&choice.tag)?;
            (choice.arms.iter())
                .find(|arm| arm.pattern.as_ref().is_none_or(|set| set.contains(tag)))
        });
        is_reached_with(self.item, place, &self.sources)
            || arm.is_none_or(|arm| {
                arm.ty
                    .as_ref()
                    .is_some_and(|ty| always_has(ty, &self.sources))
            })
    }

    fn value(&self, expr: &Expr) -> Option<i128> {
        let unknown = |part: &Expr| match part.as_var() == Some(self.field.var) {
            true => self.trial.last().copied(),
            false => Some(self.trial[self.unknowns.iter().position(|known| known.is_same(part))?]),
        };
        self.solver.evaluate(expr, &unknown, &mut { MAX_STEPS })
    }
}
