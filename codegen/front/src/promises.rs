//! What a test may expect when it reads any bytes and writes their value again.
//!
//! The writer chooses its own spelling: the shortest varints, and data where it puts it. So an offset or
//! the size of such a part may change, and a spec that looks at one may refuse the new value.

use std::collections::HashSet;

use crate::ir::{
    BinaryOp, Expr, ExprKind, ExtentId, ExtentUsage, MemberId, MemberKind, Placement, Reach, Role,
    Source, Spec, Struct, StructId, Type, VarId,
};
use crate::lower::losses;

/// What holds for each struct of a spec.
#[derive(Clone, Debug)]
pub struct Promises(Vec<Drift>);

/// What can change in one struct between the bytes that are read and those that are written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Drift {
    /// The fields, parameters and `let`s that can get another value.
    vars: HashSet<VarId>,
    has_other_sizes: bool,
    may_be_refused: bool,
}

impl Promises {
    /// Works them out.
    pub fn new(spec: &Spec) -> Self {
        let lost = |item: &Struct| Drift {
            // An owner may get too short for an offset into it.
            may_be_refused: item.layout.has_links,
            vars: losses(item).into_iter().map(|loss| loss.var).collect(),
            ..Drift::default()
        };
        let mut drifts: Vec<Drift> = spec.structs.iter().map(lost).collect();
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for (index, item) in spec.structs.iter().enumerate() {
                let mut pass = Pass {
                    spec,
                    item,
                    known: &drifts,
                    drift: drifts[index].clone(),
                    passed: Vec::new(),
                };
                pass.drift
                    .vars
                    .extend(item.roundings.iter().map(|rounding| rounding.var));
                (0..item.members.len()).for_each(|id| pass.member(MemberId(id)));
                let Pass { drift, passed, .. } = pass;
                is_settled &= drift == drifts[index];
                drifts[index] = drift;
                for (callee, param) in passed {
                    is_settled &= !drifts[callee.0].vars.insert(param);
                }
            }
        }
        Self(drifts)
    }

    /// Whether a derived field is always written with the value that was read.
    pub fn comes_back(&self, id: StructId, var: VarId) -> bool {
        !self.0[id.0].vars.contains(&var)
    }

    /// Whether each value that is read can be written, unless an offset or a size outgrows its field.
    pub fn is_writable(&self, id: StructId) -> bool {
        !self.0[id.0].may_be_refused
    }
}

/// One look at a struct, with what is known so far.
struct Pass<'a> {
    spec: &'a Spec,
    item: &'a Struct,
    known: &'a [Drift],
    drift: Drift,
    /// The parameters of other structs that it gives a value that can change.
    passed: Vec<(StructId, VarId)>,
}

impl Pass<'_> {
    fn drifts(&self, expr: &Expr) -> bool {
        let is_remaining = |expr: &Expr| matches!(expr.kind, ExprKind::Remaining(_));
        match &expr.kind {
            ExprKind::Var(var) => self.drift.vars.contains(var),
            // Whether anything is left does not depend on how it is spelt.
            ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Gt, left, right)
                if is_remaining(left) && right.as_const() == Some(0) =>
            {
                false
            }
            ExprKind::Position(_) | ExprKind::Remaining(_) => self.drift.has_other_sizes,
            // It may see padding, or a number that the writer spells in another way.
            ExprKind::Peek(..) => true,
            _ => expr.operands().into_iter().any(|part| self.drifts(part)),
        }
    }

    fn has_other_sizes(&self, ty: &Type) -> bool {
        ty.as_number().is_some_and(crate::ir::Number::has_spellings)
            || ty.is_compressed()
            || matches!(ty.as_region().map(|region| &region.source), Some(Source::Via { codec, .. }) if codec.reach != Reach::Content)
            || matches!(ty, Type::Struct { id, .. } if self.known[id.0].has_other_sizes)
            || ty.parts().any(|part| self.has_other_sizes(part))
    }

    fn member(&mut self, id: MemberId) {
        let item = self.item;
        // The expressions that the writer solves, and so need not agree with what was read.
        let mut solved: Vec<&Expr> = Vec::new();
        match &item[id].kind {
            MemberKind::Let { var, value } => {
                self.drift.vars.extend(self.drifts(value).then_some(*var));
                return;
            }
            MemberKind::Aligned(_) | MemberKind::SizeAssert(_) => return,
            MemberKind::Field(field) if matches!(field.placement, Placement::Pinned { .. }) => {
                // It may look at bytes that the writer spells in another way.
                self.drift.may_be_refused |= !field.is_only_viewed();
                return;
            }
            MemberKind::Field(field) => {
                let is_offset_in_pool = |kind: &ExprKind| matches!(kind, ExprKind::Observed(_));
                let is_computed = matches!(field.role, Role::Computed(_));
                if is_computed
                    && item
                        .member_exprs(id)
                        .into_iter()
                        .any(|expr| self.drifts(expr) || expr.has(&is_offset_in_pool))
                {
                    self.drift.vars.insert(field.var);
                }
                self.drift.has_other_sizes |= match field.placement {
                    Placement::Next => self.has_other_sizes(&field.ty),
                    Placement::At { .. } => true,
                    Placement::Pooled { .. } | Placement::Pinned { .. } => false,
                };
                field.ty.walk(&mut |ty| self.ty(ty));
            }
            MemberKind::Pool(_) => self.drift.has_other_sizes = true,
            MemberKind::Align(align) => self.drift.has_other_sizes |= align.may_end_early,
            MemberKind::Skip(_) | MemberKind::Assert(_) | MemberKind::ChooseOrder(_) => {}
        }
        for extent in item.paddable_extents(id) {
            // A reader may jump backwards, or find entries on top of each other.
            let var = self.may_change(extent, rises(&item[extent].value));
            let is_null_test = |test: &&Expr| match &test.kind {
                ExprKind::Binary(BinaryOp::Ne | BinaryOp::Gt, a, b) => {
                    a.as_var() == var && b.as_const() == Some(0)
                }
                _ => false,
            };
            solved.extend(item[id].condition.iter().filter(is_null_test));
        }
        for extent in item.extents.iter().filter(|extent| extent.member == id) {
            if let ExtentUsage::Derives { var, inverse } = &extent.usage {
                solved.push(&extent.value);
                if self.drifts(inverse) {
                    self.drift.vars.insert(*var);
                    self.drift.may_be_refused = true;
                }
            }
        }
        let is_open = |expr: &&Expr| !solved.iter().any(|own| std::ptr::eq(*own, *expr));
        if (item.member_exprs(id).into_iter().filter(is_open)).any(|expr| self.drifts(expr)) {
            (self.drift.has_other_sizes, self.drift.may_be_refused) = (true, true);
        }
    }

    fn ty(&mut self, ty: &Type) {
        let is_plain = |extent: ExtentId| match &self.item[extent].value.kind {
            ExprKind::Binary(BinaryOp::Sub, a, b) => a.as_var().is_some() && b.as_const().is_some(),
            kind => matches!(kind, ExprKind::Var(_)),
        };
        // The byte after `zeros(..)` may be padding, which is written as one more zero.
        self.drift.may_be_refused |= ty.as_code().is_some_and(|code| code.is_padding);
        // Padding or a number, as the writer spells it, may hold the delimiter.
        self.drift.may_be_refused |= ty.as_region().is_some_and(|region| {
            matches!(region.source, Source::Delimiter(_))
                && !matches!(region.inner, Type::Text(_) | Type::Bytes { .. })
        });
        if let Some((size, inner)) = ty.as_sized()
            && self.has_other_sizes(inner)
        {
            self.may_change(size, is_plain(size));
        }
        if let Type::Struct { id, args } = ty {
            let callee = &self.known[id.0];
            self.drift.may_be_refused |= callee.may_be_refused;
            for (param, &arg) in self.spec[*id].params.iter().zip(args) {
                if self.spec[*id].sources_of(*param).is_empty() {
                    let drifts = self.drifts(&self.item[arg].value);
                    self.passed.extend(drifts.then_some((*id, *param)));
                } else if callee.vars.contains(param) && self.item[arg].rounded_to.is_none() {
                    self.may_change(arg, false);
                }
            }
        }
    }

    /// Notes that the writer may observe another value for an extent. Returns the variable that follows.
    fn may_change(&mut self, extent: ExtentId, can_follow: bool) -> Option<VarId> {
        let ExtentUsage::Derives { var, .. } = self.item[extent].usage else {
            self.drift.may_be_refused = true;
            return None;
        };
        self.drift.vars.insert(var);
        self.drift.may_be_refused |= !can_follow || self.item.sources_of(var).len() > 1;
        Some(var)
    }
}

/// Whether it is one variable, which constants scale and shift so that it still grows with it.
fn rises(expr: &Expr) -> bool {
    use BinaryOp::{Add, Mul, Shl, Sub};
    let is_positive = |side: &Expr| side.as_const().is_some_and(|value| value > 0);
    match &expr.kind {
        ExprKind::Binary(Add | Sub | Mul | Shl, inner, other) if is_positive(other) => rises(inner),
        ExprKind::Binary(Add | Mul, other, inner) if is_positive(other) => rises(inner),
        kind => matches!(kind, ExprKind::Var(_)),
    }
}
