//! What tests say about one variable. Each answer covers all of its values, and maybe more.

use super::linear::Solver;
use crate::congruence::Congruence;
use crate::ir::{BinaryOp, Expr, ExprKind, Interval, MemberKind, Struct, ValueSet, VarId, VarKind};

/// How many parts of expressions, with their `let`s, are looked at for one answer.
const MAX_STEPS: usize = 256;

/// The checks of one struct.
pub(super) struct Checks<'a> {
    item: &'a Struct,
    solver: &'a Solver<'a>,
    asserts: Vec<&'a Expr>,
}

impl<'a> Checks<'a> {
    pub(super) fn new(item: &'a Struct, solver: &'a Solver<'a>) -> Self {
        let asserts = item.members.iter().filter_map(|member| match &member.kind {
            MemberKind::Assert(check) => Some(&check.test),
            _ => None,
        });
        Self {
            item,
            solver,
            asserts: asserts.take(MAX_STEPS).collect(),
        }
    }

    /// The tests that a variable passes in a valid file, and `also`.
    fn tests(&self, var: VarId, also: Option<&'a Expr>) -> impl Iterator<Item = &'a Expr> {
        let check = self
            .item
            .field_of(var)
            .and_then(|field| field.check.as_ref());
        let own = check.map(|check| &check.test).into_iter().chain(also);
        own.chain(self.asserts.iter().copied())
    }

    /// The values of a variable that is there, where `also` holds.
    pub(super) fn values(&self, var: VarId, also: Option<&'a Expr>) -> ValueSet {
        let steps = &mut { MAX_STEPS };
        self.tests(var, also)
            .fold(self.item[var].values.clone(), |values, test| {
                values.intersection(&self.giving(test, true, var, steps))
            })
    }

    /// The values of `var` for which `test` can be `outcome`.
    fn giving(&self, test: &Expr, outcome: bool, var: VarId, steps: &mut usize) -> ValueSet {
        let all = || ValueSet::from(Interval::ALL);
        let Some(left) = steps.checked_sub(1) else {
            return all();
        };
        *steps = left;
        let mut giving = |test, outcome| self.giving(test, outcome, var, steps);
        let passing = match &test.kind {
            ExprKind::Not(inner) => return giving(inner, !outcome),
            ExprKind::Var(name) => {
                return self
                    .solver
                    .definition(*name)
                    .map_or_else(all, |test| giving(test, outcome));
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let (a, b) = (giving(a, outcome), giving(b, outcome));
                return match (*op == BinaryOp::And) == outcome {
                    true => a.intersection(&b),
                    false => a.union(&b),
                };
            }
            ExprKind::In(value, set) if value.as_var() == Some(var) => Some(set.clone()),
            ExprKind::Binary(op, a, b) if a.as_var() == Some(var) => b
                .as_const()
                .map(|edge| around(edge, |value| op.apply(value, edge))),
            ExprKind::Binary(op, a, b) if b.as_var() == Some(var) => a
                .as_const()
                .map(|edge| around(edge, |value| op.apply(edge, value))),
            _ => None,
        };
        passing.map_or_else(all, |set| if outcome { set } else { set.complement() })
    }

    /// The remainder of a variable that is there, where `also` holds.
    pub(super) fn spacing(&self, var: VarId, also: Option<&'a Expr>) -> Congruence {
        let listed = self.values(var, also).list(16).unwrap_or_default();
        let listed = listed
            .into_iter()
            .map(Congruence::exact)
            .reduce(Congruence::join);
        let mut known = listed.unwrap_or(Congruence::ANY);
        let mut pending: Vec<&Expr> = self.tests(var, also).collect();
        while let Some(test) = pending.pop() {
            match &test.kind {
                ExprKind::Binary(BinaryOp::And, a, b) => pending.extend([&**a, &**b]),
                ExprKind::Binary(BinaryOp::Eq, a, b) => {
                    let stated = remainder(a, b, var).or_else(|| remainder(b, a, var));
                    known = stated
                        .and_then(|stated| known.meet(stated))
                        .unwrap_or(known);
                }
                _ => {}
            }
        }
        known
    }

    /// The remainder of an expression in a valid file.
    pub(super) fn congruence(&self, expr: &Expr) -> Congruence {
        self.follow(expr, &mut { MAX_STEPS })
            .unwrap_or(Congruence::ANY)
    }

    fn follow(&self, expr: &Expr, steps: &mut usize) -> Option<Congruence> {
        *steps = steps.checked_sub(1)?;
        let mut of = |expr| self.follow(expr, steps);
        Some(match &expr.kind {
            ExprKind::Const(value) => Congruence::exact(*value),
            ExprKind::Var(var) if matches!(self.item[*var].kind, VarKind::Let(_)) => {
                of(self.solver.definition(*var)?)?
            }
            ExprKind::Var(var) => {
                let default = self.item.field_of(*var).and_then(|field| field.default);
                default
                    .map(Congruence::exact)
                    .into_iter()
                    .fold(self.spacing(*var, None), Congruence::join)
            }
            ExprKind::If(_, a, b) => of(a)?.join(of(b)?),
            ExprKind::Binary(BinaryOp::Add, a, b) => of(a)?.plus(of(b)?),
            ExprKind::Binary(BinaryOp::Sub, a, b) => of(a)?.plus(of(b)?.scaled(-1)),
            ExprKind::Binary(BinaryOp::Mul, a, b) => of(a)?.times(of(b)?),
            ExprKind::Binary(BinaryOp::Shl, a, b) => {
                of(a)?.scaled(BinaryOp::Shl.apply(1, b.as_const()?)?)
            }
            _ => Congruence::ANY,
        })
    }
}

/// The values that pass a comparison with `edge`.
fn around(edge: i128, compare: impl Fn(i128) -> Option<i128>) -> ValueSet {
    let below = edge.checked_sub(1).map(|max| Interval::new(i128::MIN, max));
    let above = edge.checked_add(1).map(|min| Interval::new(min, i128::MAX));
    let parts = [below, Some(Interval::point(edge)), above]
        .into_iter()
        .flatten();
    parts.filter(|part| compare(part.min) != Some(0)).collect()
}

/// What `var % k == result` or `var & mask == result` says.
fn remainder(part: &Expr, result: &Expr, var: VarId) -> Option<Congruence> {
    let ExprKind::Binary(op, value, other) = &part.kind else {
        return None;
    };
    let other = other.as_const().filter(|_| value.as_var() == Some(var))?;
    let modulus = match op {
        BinaryOp::Rem if other != 0 => other,
        BinaryOp::BitAnd => 1 << other.trailing_ones().min(62),
        _ => return None,
    };
    Some(Congruence::new(result.as_const()?, &[modulus]))
}
