//! Solving an extent for one of its variables.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::build::measure;
use crate::ast::MAX_DEPTH;
use crate::ir::{
    BinaryOp, Expr, ExprKind, ExtentId, Field, MemberId, MemberKind, Placement, Repeat, Struct,
    Type, VarId,
};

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

    /// The value of `unknown` for which `expr` is `result`, if `expr` is linear in it.
    pub(super) fn solve(
        &self,
        mut expr: &'a Expr,
        unknown: VarId,
        mut result: Expr,
    ) -> Option<Expr> {
        use BinaryOp::{Add, Div, Mul, Shl, Shr, Sub};
        for _ in 0..4 * MAX_DEPTH {
            let (op, left, right) = match &expr.kind {
                ExprKind::Var(var) if *var == unknown => {
                    return (measure(&result).1 <= MAX_DEPTH).then_some(result);
                }
                ExprKind::Var(var) => {
                    expr = self.definition(*var)?;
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
            let (span, is_constant) = (result.span, other.as_const().is_some());
            let inverse = match (op, is_left) {
                (Add, _) | (Sub, false) => Sub,
                (Sub, true) => Add,
                (Mul, _) if !other.bounds.contains(0) => Div,
                (Div, true) if !other.bounds.contains(0) => Mul,
                (Shl, true) if is_constant => Shr,
                (Shr, true) if is_constant => Shl,
                _ => return None,
            };
            result = match (op, is_left) {
                (Sub, false) => Expr::binary(inverse, other.clone(), result, span),
                _ => Expr::binary(inverse, result, other.clone(), span),
            };
            expr = inner;
        }
        None
    }
}

/// Whether the field's offset is one of these extents.
pub(super) fn has_offset(field: &Field, extents: &HashSet<ExtentId>) -> bool {
    match field.placement {
        Placement::At { offset, .. } | Placement::Pooled { offset, .. } => {
            extents.contains(&offset)
        }
        _ => false,
    }
}

/// Whether every value of `ty` has one of these extents.
pub(super) fn always_has(ty: &Type, extents: &HashSet<ExtentId>) -> bool {
    match ty {
        Type::Bytes { count, .. } => count.is_some_and(|id| extents.contains(&id)),
        Type::Array(array) => {
            matches!(array.repeat, Repeat::Count(id) if extents.contains(&id))
        }
        Type::Struct { args, .. } => args.iter().any(|id| extents.contains(id)),
        Type::Region(region) => {
            region
                .source
                .extent()
                .is_some_and(|id| extents.contains(&id))
                || always_has(&region.inner, extents)
        }
        Type::Match(choice) => choice
            .arms
            .iter()
            .all(|arm| arm.ty.as_ref().is_some_and(|ty| always_has(ty, extents))),
        Type::Number(_) | Type::Text(_) => false,
    }
}
