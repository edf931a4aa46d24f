//! Uses of optional fields.

use super::facts::Facts;
use super::members::Walk;
use crate::analysis::code;
use crate::diagnostic::Diagnostic;
use crate::ir::{BinaryOp, Checksum, Coverage, Expr, ExprKind, MemberId, VarId, VarKind};
use crate::source::Span;

/// The guards inside one expression make at most this many cases.
const MAX_GUARD_CASES: usize = 32;

impl Walk<'_, '_> {
    /// Rejects an expression of the member `user` that may name an absent field.
    pub(super) fn check_presence(&mut self, facts: &Facts, expr: &Expr, user: MemberId) {
        if !self.is_checking {
            return;
        }
        match &expr.kind {
            ExprKind::Var(var) => {
                if let VarKind::Field(field) | VarKind::Carried(field) = self.item[*var].kind {
                    self.require_present(facts, field, expr.span, user);
                }
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), first, second) => {
                self.check_presence(facts, first, user);
                self.check_guarded(facts, first, *op == BinaryOp::And, second, user);
            }
            ExprKind::If(test, then, otherwise) => {
                self.check_presence(facts, test, user);
                self.check_guarded(facts, test, true, then, user);
                self.check_guarded(facts, test, false, otherwise, user);
            }
            _ => {
                for operand in expr.operands() {
                    self.check_presence(facts, operand, user);
                }
            }
        }
    }

    /// Rejects a checksum of one field that may be absent.
    pub(super) fn check_covered_presence(&mut self, facts: &Facts, sum: &Checksum, id: MemberId) {
        for expr in sum.exprs() {
            self.check_presence(facts, expr, id);
        }
        if let (true, Coverage::Pooled(field) | Coverage::Plain(field)) =
            (self.is_checking, &sum.coverage)
        {
            self.require_present(facts, *field, self.item[id].span, id);
        }
    }

    /// Checks an expression that is evaluated only when `test` has this outcome.
    fn check_guarded(
        &mut self,
        facts: &Facts,
        test: &Expr,
        outcome: bool,
        expr: &Expr,
        user: MemberId,
    ) {
        let is_optional = |var: VarId| match self.item[var].kind {
            VarKind::Field(field) | VarKind::Carried(field) => self.item.is_optional(field),
            _ => false,
        };
        if !expr.vars().into_iter().any(is_optional) {
            return;
        }
        let mut cases = facts.assume(&self.terms, self.terms.of(test), outcome);
        // Cases multiply with each nested guard, so only the first few guards keep them apart.
        if self.guard_cases * cases.len() > MAX_GUARD_CASES {
            cases = Vec::from_iter(cases.into_iter().reduce(|all, case| all.join(&case)));
        }
        let outer = self.guard_cases;
        self.guard_cases *= cases.len().max(1);
        for facts in &cases {
            self.check_presence(facts, expr, user);
        }
        self.guard_cases = outer;
    }

    fn require_present(&mut self, facts: &Facts, id: MemberId, span: Span, user: MemberId) {
        let member = &self.item[id];
        let (Some(condition), Some(field)) = (&member.condition, member.as_field()) else {
            return;
        };
        let test = self.terms.of(condition);
        if field.default.is_some()
            || facts.assume(&self.terms, test, false).is_empty()
            || !self.absent.insert((id, user))
        {
            return;
        }
        let var = &self.item[field.var];
        let guard = format!("use it only under `if {}`", self.source(condition.span));
        let hint = if var.values.is_empty() {
            guard
        } else {
            format!("{guard}, or give it a default with `else`")
        };
        let message = format!("`{}` may be absent here", var.name.text);
        let error = Diagnostic::new(code::MAY_BE_ABSENT, message)
            .label(span, "used here")
            .label(condition.span, "it is there only if this holds")
            .hint(hint);
        self.checker.errors.push(error);
    }
}
