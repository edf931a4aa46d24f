//! Where the writer puts data so that an offset can say it.
//!
//! `at sector * 8` can only say multiples of 8, and `at offset if offset != 0` cannot say 0. An offset
//! that the value gives can say one place alone.

use std::collections::HashSet;

use super::admitted::Checks;
use super::build;
use super::linear::{Solver, Step};
use super::reach::is_always_reached;
use crate::congruence::Congruence;
use crate::ir::{
    BinaryOp, Expr, ExprKind, ExtentId, ExtentUsage, Goal, Mark, MemberId, MemberKind, Role,
    Struct, VarId, VarKind,
};

/// How many definitions are followed to tell whether the writer knows a value.
const MAX_STEPS: usize = 256;
/// How many gaps among a field's values the writer steps over.
const MAX_GAPS: usize = 4;

/// Takes from a variable's `sources` the offsets that come after an exact source, and so can be padded to.
pub(super) fn leave_to_padding(
    item: &Struct,
    sources: &mut Vec<(ExtentId, Expr)>,
    is_exact: impl Fn(ExtentId) -> bool,
) {
    let is_sure = |&id: &ExtentId| is_exact(id) && is_always_reached(item, &HashSet::from([id]));
    let sure = sources.iter().map(|source| source.0).filter(is_sure);
    let Some(first) = sure.min_by_key(|&id| (!is_length(item, id), item[id].member)) else {
        return;
    };
    sources.retain(|&(id, _)| {
        let member = item[id].member;
        !(item.paddable_extents(member).any(|own| own == id)
            && is_observed_before(item, first, member))
    });
}

fn is_length(item: &Struct, id: ExtentId) -> bool {
    (item[item[id].member].as_field()).is_some_and(|field| field.ty.has_length(id))
}

fn is_observed_before(item: &Struct, id: ExtentId, member: MemberId) -> bool {
    item[id].member < member || is_length(item, id)
}

/// Gives a goal to each offset and size of a pool that needs one.
pub(super) fn set(item: &mut Struct) {
    let solver = Solver::new(item);
    let checks = Checks::new(item, &solver);
    let extents = (0..item.members.len()).flat_map(|id| item.paddable_extents(MemberId(id)));
    let goal = |id: ExtentId| {
        let (extent, member) = (&item[id], item[id].member);
        let is_known = |expr: &Expr| {
            Known {
                item,
                member,
                steps: MAX_STEPS,
            }
            .expr(expr)
        };
        match extent.usage {
            ExtentUsage::Derives { var, .. } => {
                let steps = solver.path(&extent.value, var)?;
                let is_ready = steps.iter().all(|step| is_known(step.other));
                next(item, &checks, id, var, &steps)
                    .filter(|_| is_ready)
                    .map(Goal::Next)
            }
            _ => is_known(&extent.value).then_some(Goal::Exact),
        }
    };
    let goals: Vec<(ExtentId, Option<Goal>)> = extents.map(|id| (id, goal(id))).collect();
    for (id, goal) in goals {
        item[id].goal = goal;
    }
}

/// The first offset from the observed one on that `var` can say, unless it can say them all.
fn next<'a>(
    item: &'a Struct,
    checks: &Checks<'a>,
    id: ExtentId,
    var: VarId,
    steps: &[Step],
) -> Option<Expr> {
    use BinaryOp::{Add, And, Gt, Le, Max, RoundUp, Sub};
    let (span, condition) = (
        item[id].value.span,
        item[item[id].member].condition.as_ref(),
    );
    let (int, binary) = (
        |value| Expr::int(value, span),
        |op, a, b| Expr::binary(op, a, b, span),
    );
    let offset_for = |value| {
        steps
            .iter()
            .rfold(int(value), |inner, step| step.apply(inner))
    };

    let (values, spacing) = (
        checks.values(var, condition),
        checks.spacing(var, condition),
    );
    let Congruence { modulus, remainder } = if spacing.modulus == 0 {
        Congruence::ANY
    } else {
        spacing
    };
    let at_least = |min: i128| {
        let min = min.clamp(i64::MIN.into(), u64::MAX.into());
        min + (remainder - min).rem_euclid(modulus)
    };
    let stride = steps.iter().rev().try_fold(int(modulus), stride_after)?;
    let mut first = offset_for(at_least(values.hull()?.min));
    if let (Some(start @ ..0), Some(stride)) = (first.as_const(), stride.as_const()) {
        first = int(start.rem_euclid(stride));
    }

    let observed = build::length(ExprKind::Observed(id), span);
    let mut next = match (first.as_const(), stride.as_const()) {
        (_, Some(1)) if first.bounds.max <= 0 => observed.clone(),
        (_, Some(1)) => binary(Max, observed.clone(), first),
        (Some(0), _) => binary(RoundUp, observed.clone(), stride),
        _ => {
            let past = binary(Max, binary(Sub, observed.clone(), first.clone()), int(0));
            binary(Add, first, binary(RoundUp, past, stride))
        }
    };
    for pair in values.intervals().windows(2).take(MAX_GAPS) {
        let (last, resumed) = (offset_for(pair[0].max), offset_for(at_least(pair[1].min)));
        if resumed.bounds.max > 0 {
            let is_past = binary(Gt, observed.clone(), last);
            let is_in_gap = binary(And, is_past, binary(Le, observed.clone(), resumed.clone()));
            next = build::choose(is_in_gap, resumed, next, span);
        }
    }
    (!next.is_same(&observed)).then_some(next)
}

/// The distance between the results of a step, from that between its operands. It must keep their order.
fn stride_after(stride: Expr, step: &Step) -> Option<Expr> {
    let span = stride.span;
    match step.op {
        BinaryOp::Add => Some(stride),
        BinaryOp::Sub => step.is_left.then_some(stride),
        BinaryOp::Mul | BinaryOp::Div if step.other.bounds.min < 1 => None,
        BinaryOp::Mul if stride.as_const() == Some(1) => Some(step.other.clone()),
        _ if step.divides() => {
            let even = stride
                .as_const()
                .zip(step.factor())
                .filter(|(stride, factor)| stride % factor == 0);
            Some(Expr::int(
                even.map_or(1, |(stride, factor)| stride / factor),
                span,
            ))
        }
        _ => Some(step.apply(stride)),
    }
}

/// Tells what the writer knows before it places a member.
struct Known<'a> {
    item: &'a Struct,
    member: MemberId,
    steps: usize,
}

impl Known<'_> {
    fn expr(&mut self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Var(var) => self.var(var),
            ExprKind::Position(Mark::Before(id) | Mark::After(id)) => id < self.member,
            ExprKind::Position(Mark::End) => false,
            ExprKind::Observed(id) => is_observed_before(self.item, id, self.member),
            _ => expr
                .operands()
                .into_iter()
                .all(|operand| self.expr(operand)),
        }
    }

    fn var(&mut self, var: VarId) -> bool {
        let item = self.item;
        let Some(left) = self.steps.checked_sub(1) else {
            return false;
        };
        self.steps = left;
        let mut exprs: Vec<&Expr> = Vec::new();
        if let VarKind::Field(id) | VarKind::Let(id) = item[var].kind {
            exprs.extend(&item[id].condition);
            if let (MemberKind::Let { value, .. }, _) | (_, Some(Role::Computed(value))) =
                (&item[id].kind, item[id].as_field().map(|field| &field.role))
            {
                exprs.push(value);
            }
        }
        for &id in item.sources_of(var) {
            match &item[id].usage {
                ExtentUsage::Derives { inverse, .. }
                    if is_observed_before(item, id, self.member) =>
                {
                    exprs.push(inverse)
                }
                _ => return false,
            }
        }
        exprs.into_iter().all(|expr| self.expr(expr))
    }
}
