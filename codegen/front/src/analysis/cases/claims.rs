//! Proofs of `aligned` and of size assertions.

use std::rc::Rc;

use super::case::{Case, compact};
use super::members::Walk;
use super::term::Node;
use crate::analysis::code;
use crate::analysis::number::Number;
use crate::congruence::Congruence;
use crate::diagnostic::Diagnostic;
use crate::ir::{Expr, MemberId, MemberKind, Name};

impl Walk<'_, '_> {
    /// Splits on the claims' conditions from the start, so that the members before a claim are
    /// measured for the very arguments that it is about.
    pub(super) fn split_for_claims(&self, mut cases: Vec<Case>) -> Vec<Case> {
        let terms = &*self.terms;
        for member in &self.item.members {
            if let (MemberKind::Aligned(_), Some(test)) = (&member.kind, &member.condition) {
                let both =
                    |case: &Case| [false, true].map(|b| case.assume(terms, terms.of(test), b));
                cases = compact(cases.iter().flat_map(both).flatten().collect(), terms, 0);
            }
        }
        cases
    }

    /// Rejects `aligned to` unless it holds in all `claimed` cases, which are some of `all`.
    pub(super) fn check_aligned(
        &mut self,
        claimed: &[Case],
        all: &[Case],
        id: MemberId,
        to: &Expr,
    ) {
        if !self.is_checking || self.findings.is_broken || self.has_false_claim {
            return;
        }
        let terms = Rc::clone(&self.terms);
        let split = |case: &Case| case.clone().split(&terms, &[terms.of(to)]);
        for case in claimed.iter().flat_map(split) {
            let multiple = self.alignment(&case.facts, to);
            let Some((multiple, offset)) = multiple.zip(case.offset(&terms)) else {
                continue;
            };
            let is_multiple = |of: i128| offset.congruence().remainder_by(of) == Some(0);
            let multiples = multiple.list();
            if offset.single() == Some(0)
                || multiples.is_some_and(|m| m.into_iter().all(is_multiple))
            {
                continue;
            }
            let when = self.describe_case(&case, all);
            let error = self.unproven_alignment(id, to, &multiple, &offset, &when);
            self.checker.errors.push(error);
            // Later claims would fail for the same reason.
            self.has_false_claim = true;
            return;
        }
    }

    fn unproven_alignment(
        &self,
        id: MemberId,
        to: &Expr,
        multiple: &Number,
        offset: &Number,
        when: &str,
    ) -> Diagnostic {
        let (span, stated) = (self.item[id].span, self.source(to.span));
        let message = format!("cannot prove `aligned {stated}`");
        let error = Diagnostic::new(code::UNPROVEN_ALIGNMENT, message);
        let Some(multiple) = multiple.single() else {
            return error
                .label(span, format!("{when}the alignment can be {multiple}"))
                .hint("limit its values with `where`, or pad with `align` and drop the claim");
        };
        let known = offset.congruence().plus(Congruence::multiple_of(multiple));
        let Congruence { modulus, remainder } = known;
        let found = match offset.single() {
            Some(offset) => {
                format!("the offset is {offset}, which is {remainder} modulo {multiple}")
            }
            None if modulus == multiple => format!("the offset is {remainder} modulo {multiple}"),
            None if modulus == 1 => format!("the offset can be anything modulo {multiple}"),
            None => format!("the offset is only known to be {remainder} modulo {modulus}"),
        };
        let mut error = error.label(span, format!("{when}{found}"));
        let mut hint = format!("pad with `align {stated}`, or correct the sizes before the claim");
        if let Some((member, size)) = self.last_uneven_member(id, multiple) {
            let text = format!("this takes {}", size.describe_bytes());
            error = error.label(self.item[member].span, text);
            if let Some((name, size)) = self.uneven_struct_in(member, multiple) {
                let text = format!("because this takes {}", size.describe_bytes());
                error = error.label(name.span, text);
                hint = format!("end `{}` with `align {stated}`", name.text);
            }
        }
        error.hint(hint)
    }

    /// A struct that a member holds, whose size is not always a multiple.
    fn uneven_struct_in(&self, member: MemberId, multiple: i128) -> Option<(&Name, &Number)> {
        let mut parts = self.item[member].as_field()?.ty.structs().into_iter();
        parts.find_map(|part| {
            let size = self.checker.findings[part.0].size.as_ref()?;
            let is_uneven = size.congruence().remainder_by(multiple) != Some(0);
            is_uneven.then_some((&self.checker.spec[part].name, size))
        })
    }

    /// The last member before a claim whose size varies by other than whole multiples.
    fn last_uneven_member(&self, claim: MemberId, multiple: i128) -> Option<(MemberId, &Number)> {
        let members = (0..claim.0).rev().map(MemberId);
        let since_padding = members.take_while(|&id| {
            self.item[id].condition.is_some() || !matches!(self.item[id].kind, MemberKind::Align(_))
        });
        let mut sizes = since_padding.filter_map(|id| Some((id, self.findings.members.get(&id)?)));
        sizes.find(|(_, size)| size.congruence().remainder_by(multiple).is_none())
    }

    /// Rejects each assertion on `used_size` or `allocated_size` that does not hold in all cases.
    pub(super) fn check_size_assertions(&mut self, cases: &[Case]) {
        for (index, member) in self.item.members.iter().enumerate() {
            if let MemberKind::SizeAssert(test) = &member.kind {
                for case in cases {
                    self.check_presence(&case.facts, test, MemberId(index));
                }
                if !self.findings.is_broken {
                    let error = cases.iter().find_map(|case| self.refute(case, cases, test));
                    self.checker.errors.extend(error);
                }
            }
        }
    }

    fn refute(&self, case: &Case, all: &[Case], test: &Expr) -> Option<Diagnostic> {
        let terms = &*self.terms;
        let sizes = [
            (Node::UsedSize, "used_size", case.used.clone()),
            (Node::AllocatedSize, "allocated_size", case.offset(terms)?),
        ];
        let (mut measured, mut found) = (case.clone(), Vec::new());
        for (node, name, size) in sizes {
            if let Some(term) = terms.find(&node) {
                found.push(format!("`{name}` is {size}"));
                measured.facts.0.insert(term, size);
            }
        }
        let fails = |case: &Case| !case.assume(terms, terms.of(test), false).is_empty();
        let cases = measured.split(terms, &[terms.of(test)]);
        let failing = cases.into_iter().find(fails)?;
        let is_false = case.used.single().is_some() && case.offset(terms)?.single().is_some();
        let message = if is_false {
            "this size assertion fails"
        } else {
            "cannot prove this size assertion"
        };
        let when = self.describe_case(&failing, all);
        let error = Diagnostic::new(code::SIZE_ASSERTION, message)
            .label(test.span, format!("{when}{}", found.join(" and ")))
            .hint("`used_size` ends with the last field, and `allocated_size` with the padding after it");
        Some(error)
    }
}
