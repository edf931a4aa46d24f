//! Solving an extent for one of its variables.

use std::collections::{BTreeSet, HashMap};

use super::build::{choose, measure};
use crate::ast::MAX_DEPTH;
use crate::ir::{BinaryOp, Expr, ExprKind, MemberId, MemberKind, Struct, VarId};

/// An extent that depends on more variables than this derives nothing.
const MAX_VARS: usize = 32;

/// The fields and parameters that an expression depends on, through `let`s too.
#[derive(Clone, Default)]
pub(super) struct Inputs {
    /// Those that its value is made of.
    pub(super) terms: BTreeSet<VarId>,
    /// Those that only pick the branch of an `if`.
    tested: BTreeSet<VarId>,
    pub(super) is_too_many: bool,
}

impl Inputs {
    pub(super) fn all(&self) -> impl Iterator<Item = VarId> {
        self.terms.union(&self.tested).copied()
    }
}

/// The `let`s of one struct.
pub(super) struct Solver<'a> {
    lets: HashMap<VarId, (&'a Expr, Inputs)>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(item: &'a Struct) -> Self {
        let mut solver = Self {
            lets: HashMap::new(),
        };
        let first = item.trailer.as_ref().map_or(0, |trailer| trailer.first.0);
        for member in (first..item.members.len()).chain(0..first) {
            if let MemberKind::Let { var, value } = &item[MemberId(member)].kind {
                solver.lets.insert(*var, (value, solver.inputs(value)));
            }
        }
        solver
    }

    pub(super) fn inputs(&self, expr: &Expr) -> Inputs {
        let mut inputs = Inputs::default();
        self.collect(expr, false, &mut inputs);
        if inputs.terms.len() + inputs.tested.len() > MAX_VARS {
            return Inputs {
                is_too_many: true,
                ..Inputs::default()
            };
        }
        inputs
    }

    fn collect(&self, expr: &Expr, in_test: bool, inputs: &mut Inputs) {
        let ExprKind::Var(var) = expr.kind else {
            for (index, operand) in expr.operands().into_iter().enumerate() {
                let is_test = index == 0 && matches!(expr.kind, ExprKind::If(..));
                self.collect(operand, in_test || is_test, inputs);
            }
            return;
        };
        let target = if in_test {
            &mut inputs.tested
        } else {
            &mut inputs.terms
        };
        match self.lets.get(&var) {
            Some((_, inner)) => {
                target.extend(&inner.terms);
                inputs.tested.extend(&inner.tested);
                inputs.is_too_many |= inner.is_too_many;
            }
            None => drop(target.insert(var)),
        }
    }

    /// The value of a `let`.
    pub(super) fn definition(&self, var: VarId) -> Option<&'a Expr> {
        Some(self.lets.get(&var)?.0)
    }

    pub(super) fn depends_on(&self, expr: &Expr, var: VarId) -> bool {
        let inputs = self.inputs(expr);
        inputs.terms.contains(&var) || inputs.tested.contains(&var)
    }

    /// The value of `expr`, if it follows in so many `steps` from what `given` says of its parts.
    pub(super) fn evaluate(
        &self,
        expr: &Expr,
        given: &dyn Fn(&Expr) -> Option<i128>,
        steps: &mut usize,
    ) -> Option<i128> {
        expr.evaluate(&mut |part| {
            *steps = steps.checked_sub(1)?;
            given(part).or_else(|| self.evaluate(self.definition(part.as_var()?)?, given, steps))
        })
    }

    /// Whether a branch gets its value by looking ahead, itself or as a `let`, and not from `unknown`.
    fn is_seen_ahead(&self, branch: &Expr, unknown: VarId) -> bool {
        let named = branch.as_var().and_then(|var| self.definition(var));
        named.unwrap_or(branch).look().is_some() && !self.depends_on(branch, unknown)
    }

    /// In `if unknown == escape { remaining() } else { .. }`: the unknown, and that constant.
    fn escape(&self, expr: &'a Expr, unknown: VarId) -> Option<(&'a Expr, &'a Expr)> {
        let ExprKind::If(test, then, _) = &expr.kind else {
            return None;
        };
        let ExprKind::Binary(BinaryOp::Eq, field, escape) = &test.kind else {
            return None;
        };
        let is_escape = field.as_var() == Some(unknown) && escape.as_const().is_some();
        (is_escape && self.is_seen_ahead(then, unknown)).then_some((field, escape))
    }

    /// The operators between `expr` and `unknown`, outermost first, if `expr` is linear in it.
    pub(super) fn path(&self, mut expr: &'a Expr, unknown: VarId) -> Option<Vec<Step<'a>>> {
        use BinaryOp::{Add, Div, Mul, Shl, Shr, Sub};
        let mut steps = Vec::new();
        for _ in 0..4 * MAX_DEPTH {
            let (op, left, right) = match &expr.kind {
                ExprKind::Var(var) if *var == unknown => return Some(steps),
                ExprKind::Var(var) => {
                    expr = self.definition(*var)?;
                    continue;
                }
                // A size of `remaining()` is only another way to say what the other branch does.
                ExprKind::If(_, then, otherwise) => {
                    let is_rest = |branch| self.is_seen_ahead(branch, unknown);
                    expr = if is_rest(then) {
                        otherwise
                    } else {
                        Some(then).filter(|_| is_rest(otherwise))?
                    };
                    continue;
                }
                ExprKind::Binary(op, left, right) => (*op, &**left, &**right),
                _ => return None,
            };
            let is_left = self.depends_on(left, unknown);
            let (inner, other) = if is_left {
                (left, right)
            } else {
                (right, left)
            };
            if self.depends_on(other, unknown) {
                return None;
            }
            let is_constant = other.as_const().is_some();
            let inverse = match (op, is_left) {
                (Add, _) | (Sub, false) => Sub,
                (Sub, true) => Add,
                (Mul, _) if !other.bounds.contains(0) => Div,
                (Div, true) if !other.bounds.contains(0) => Mul,
                (Shl, true) if is_constant => Shr,
                (Shr, true) if is_constant => Shl,
                _ => return None,
            };
            steps.push(Step {
                op,
                inverse,
                inner,
                other,
                is_left,
            });
            expr = inner;
        }
        None
    }

    /// The value of `unknown` for which `expr` is `result`, if `expr` is linear in it.
    pub(super) fn solve(&self, expr: &'a Expr, unknown: VarId, result: Expr) -> Option<Expr> {
        let steps = self.path(expr, unknown)?;
        let mut value = steps.iter().fold(result, |result, step| step.undo(result));
        if let Some((field, escape)) = self.escape(expr, unknown) {
            let (span, most) = (value.span, Expr::int(field.bounds.max, value.span));
            let is_too_large = Expr::binary(BinaryOp::Gt, value.clone(), most, span);
            value = choose(is_too_large, escape.clone(), value, span);
        }
        (measure(&value).1 <= MAX_DEPTH).then_some(value)
    }
}

/// An operator on the way from an extent to its unknown.
pub(super) struct Step<'a> {
    pub(super) op: BinaryOp,
    inverse: BinaryOp,
    /// The operand that has the unknown.
    pub(super) inner: &'a Expr,
    pub(super) other: &'a Expr,
    /// `inner` is on the left.
    pub(super) is_left: bool,
}

impl Step<'_> {
    /// The result for this value of `inner`.
    pub(super) fn apply(&self, inner: Expr) -> Expr {
        let (span, other) = (inner.span, self.other.clone());
        match self.is_left {
            true => Expr::binary(self.op, inner, other, span),
            false => Expr::binary(self.op, other, inner, span),
        }
    }

    fn undo(&self, result: Expr) -> Expr {
        let (span, other) = (result.span, self.other.clone());
        match (self.op, self.is_left) {
            (BinaryOp::Sub, false) => Expr::binary(self.inverse, other, result, span),
            _ => Expr::binary(self.inverse, result, other, span),
        }
    }

    pub(super) fn divides(&self) -> bool {
        matches!(self.op, BinaryOp::Div | BinaryOp::Shr)
    }

    /// What it multiplies or divides by, without the sign, if that is a constant.
    pub(super) fn factor(&self) -> Option<i128> {
        let other = self.other.as_const()?;
        match self.op {
            BinaryOp::Shl | BinaryOp::Shr => BinaryOp::Shl.apply(1, other),
            _ => other.checked_abs(),
        }
    }
}
