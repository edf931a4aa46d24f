//! How well an extent tells its variable, and what follows for one that is rounded.
//!
//! `[u8; n * 4]` gives `n` back, `[u8; n / 4]` gives it without its remainder, and `[u8; (n + 7) / 8]`
//! would turn an 8 into a 1.

use std::collections::{HashMap, HashSet};

use super::admitted::Checks;
use super::linear::{Solver, Step};
use super::reach::{is_always_reached, is_reached_with};
use crate::ir::{
    BinaryOp, Expr, ExtentId, MemberId, MemberKind, Placement, Rounding, Struct, StructId, Type,
    VarId,
};

/// What becomes of a field that only a rounding such as `(n + 7) / 8` tells.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Rounded {
    /// It stays in the value.
    #[default]
    Stays,
    /// It is some value that suits the data.
    IsDerived,
}

/// The better one is the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    Exact,
    /// `n / k` or `n >> k`, with a constant `k`.
    Scaled(i128),
    /// `n / k` with any other `k`.
    Divided,
    Rounded,
}

/// What the extents of a variable can do for it.
pub(super) enum Verdict {
    Exact,
    Scaled(Rounding),
    Stays,
}

/// The arguments for parameters that are derived without their remainder, each with the divisor.
pub(super) fn rounded_arguments<'a>(
    item: &Struct,
    callee: &dyn Fn(StructId) -> &'a Struct,
) -> HashMap<ExtentId, Option<i128>> {
    let mut arguments = HashMap::new();
    for (_, field) in item.fields() {
        field.ty.walk(&mut |ty| {
            let Type::Struct { id, args } = ty else {
                return;
            };
            let callee = callee(*id);
            for (param, &arg) in callee.params.iter().zip(args) {
                let rounding = callee
                    .roundings
                    .iter()
                    .find(|rounding| rounding.var == *param);
                arguments.extend(rounding.map(|rounding| (arg, rounding.step)));
            }
        });
    }
    arguments
}

/// Judges the extents of one struct.
pub(super) struct Precisions<'a> {
    item: &'a Struct,
    solver: &'a Solver<'a>,
    checks: Checks<'a>,
    arguments: HashMap<ExtentId, Option<i128>>,
    /// The variables of the counts, sizes and skips that cannot be solved for them, as `n % 4`.
    unsolved: HashSet<VarId>,
}

impl<'a> Precisions<'a> {
    pub(super) fn new(
        item: &'a Struct,
        solver: &'a Solver<'a>,
        arguments: HashMap<ExtentId, Option<i128>>,
    ) -> Self {
        let is_written = |id: MemberId| {
            !(item[id].as_field())
                .is_some_and(|field| matches!(field.placement, Placement::Pinned { .. }))
        };
        let extents = item
            .extents
            .iter()
            .filter(|extent| is_written(extent.member));
        let skips = item.members.iter().filter_map(|member| match &member.kind {
            MemberKind::Skip(size) => Some(size),
            _ => None,
        });
        let mut unsolved = HashSet::new();
        for size in extents.map(|extent| &extent.value).chain(skips) {
            let terms = solver.inputs(size).terms.into_iter();
            unsolved.extend(terms.filter(|&var| solver.path(size, var).is_none()));
        }
        Self {
            item,
            solver,
            checks: Checks::new(item, solver),
            arguments,
            unsolved,
        }
    }

    pub(super) fn is_exact(&self, id: ExtentId, var: VarId) -> bool {
        self.of(id, var) == Precision::Exact
    }

    fn of(&self, id: ExtentId, var: VarId) -> Precision {
        let value = &self.item[id].value;
        let Some(steps) = self.solver.path(value, var) else {
            return Precision::Rounded;
        };
        let has_remainder = |dividend: &Expr, divisor: Option<i128>| {
            divisor.and_then(|divisor| self.checks.congruence(dividend).remainder_by(divisor))
                != Some(0)
        };
        let rounds = |step: &Step| step.divides() && has_remainder(step.inner, step.factor());
        let (outer, first) = match (self.arguments.get(&id), steps.iter().position(rounds)) {
            (Some(&divisor), _) if has_remainder(value, divisor) => (divisor, 0),
            (_, Some(first)) => (Some(1), first),
            (_, None) => return Precision::Exact,
        };
        let mut divisor = outer;
        for step in &steps[first..] {
            match step.op {
                _ if step.divides() => {
                    divisor = divisor
                        .zip(step.factor())
                        .and_then(|(a, b)| a.checked_mul(b))
                }
                // `(n - 8) / 4` is `n / 4 - 2`.
                BinaryOp::Add | BinaryOp::Sub
                    if (step.is_left || step.op == BinaryOp::Add)
                        && !has_remainder(step.other, divisor) => {}
                _ => return Precision::Rounded,
            }
        }
        divisor.map_or(Precision::Divided, Precision::Scaled)
    }

    /// Puts the best of a variable's `sources` first, and says whether they will do.
    pub(super) fn judge(
        &self,
        var: VarId,
        sources: &mut [(ExtentId, Expr)],
        rounded: Rounded,
    ) -> Verdict {
        let item = self.item;
        sources.sort_by_cached_key(|source| self.of(source.0, var));
        let graded = sources
            .iter()
            .map(|source| (source.0, self.of(source.0, var)));
        let (exact, mut lossy): (Vec<_>, Vec<_>) =
            graded.partition(|source| source.1 == Precision::Exact);
        let exact: HashSet<ExtentId> = exact.into_iter().map(|source| source.0).collect();
        if lossy.is_empty() || is_always_reached(item, &exact) {
            return Verdict::Exact;
        }
        lossy.retain(|source| !exact.iter().any(|&other| self.comes_with(other, source.0)));
        let Some(&(extent, best)) = lossy.first() else {
            return Verdict::Exact;
        };
        // `n / 2` tells `n / 4`, but not `n / 3`.
        let clash = |pair: &[(ExtentId, Precision)]| match *pair {
            [(a, Precision::Scaled(fine)), (b, Precision::Scaled(coarse))] => {
                coarse % fine != 0 && (self.comes_with(a, b) || self.comes_with(b, a))
            }
            _ => false,
        };
        let is_lost = lossy.iter().any(|source| source.1 == Precision::Rounded)
            || self.unsolved.contains(&var)
            || lossy.windows(2).any(clash);
        if is_lost && rounded == Rounded::Stays {
            return Verdict::Stays;
        }
        if is_lost
            && item[var]
                .values
                .hull()
                .is_some_and(|values| values.min >= 0)
        {
            // No bytes are 0 bits, not -7.
            for (_, inverse) in sources.iter_mut() {
                let zero = Expr::int(0, inverse.span);
                *inverse = Expr::binary(BinaryOp::Max, inverse.clone(), zero, inverse.span);
            }
        }
        let is_alone = exact.is_empty()
            && (lossy.iter().all(|source| source.1 == best)
                || is_always_reached(item, &HashSet::from([extent])));
        let step = match best {
            Precision::Scaled(step) if is_alone => Some(step),
            _ => None,
        };
        Verdict::Scaled(Rounding { var, extent, step })
    }

    /// Whether the writer reaches `extent` whenever it reaches `other`.
    fn comes_with(&self, extent: ExtentId, other: ExtentId) -> bool {
        let (item, member) = (self.item, self.item[extent].member);
        let is_there = match (&item[member].condition, &item[item[other].member].condition) {
            (None, _) => true,
            (Some(own), other) => other.as_ref().is_some_and(|other| own.is_same(other)),
        };
        is_there && is_reached_with(item, member, &HashSet::from([extent]))
    }
}
