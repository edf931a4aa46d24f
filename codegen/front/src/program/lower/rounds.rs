//! What a loop does around each element: carrying values, and in a writer checking tests and collecting.

use super::context::{Lowerer, Mode};
use super::ops::Site;
use crate::ir::{self, BinaryOp, Expr, ExtentId, ExtentUsage, Int, MemberId, Role, Type, VarId};
use crate::program::op::{Carry, Chore, Loop, Op, Repeat, Round, Source};
use crate::program::step::{Action, Step};
use crate::program::term::{Limit, Local, Term, TermKind, Vantage};

impl Lowerer<'_> {
    pub(super) fn carries(&self, site: &mut Site<'_>, array: &ir::Array) -> Vec<Carry> {
        let mut carry = |carry: &ir::Carry| {
            let is_used = self.mode != Mode::Access && self.facts.referenced.contains(&carry.last);
            if is_used {
                site.note(Local::Var(carry.last), Int::I128, true);
            }
            Carry {
                var: carry.var,
                first: self.term(&carry.first),
                // A view computes it later, from what its context has captured.
                next: self
                    .in_mode(if self.mode.is_view() {
                        Mode::Access
                    } else {
                        self.mode
                    })
                    .term(&carry.next),
                last: is_used.then_some(carry.last),
            }
        };
        array.carries.iter().map(&mut carry).collect()
    }

    /// The step in which a writer finds the last values that an array carries, if anything needs them.
    pub(super) fn tally(&self, member: MemberId) -> Option<Step> {
        let (field, declared) = (self.item[member].as_field()?, self.item.tallied(member)?);
        let (when, inner) = self.when_written(member, false);
        let (array, mut site) = (
            inner.array(&mut Site::new(member, field), declared),
            Site::new(member, field),
        );
        let array = Loop {
            carries: inner.carries(&mut site, declared),
            element: array.element.inside(Source::Unwritten),
            round: Some(Round {
                it: declared.latest,
                ..Round::default()
            }),
            may_be_empty: true,
            ..array
        };
        let is_needed = array.carries.iter().any(|carry| carry.last.is_some());
        let transfer = site.transfer(Op::Loop(array.into()), Some(inner.var(field.var)));
        is_needed.then(|| {
            self.step(member, Action::Transfer(transfer.into()))
                .when(when)
        })
    }

    /// What a writer does around each element, if anything. That then stands in for `repeat`'s test.
    pub(super) fn round(
        &self,
        site: &mut Site<'_>,
        array: &ir::Array,
        repeat: &mut Repeat,
    ) -> Option<Round> {
        if self.mode != Mode::Write {
            return None;
        }
        let mut round = Round::default();
        let (yes, no) = (
            Term::constant(1, ir::ValueType::Bool),
            Term::constant(0, ir::ValueType::Bool),
        );
        for (extent, collected) in self.collected_in(&array.element) {
            let partner = match &array.repeat {
                ir::Repeat::Parallel {
                    element, source, ..
                } if source.as_var() == Some(collected) => Some(*element),
                _ => None,
            };
            if partner.is_some() {
                *repeat = Repeat::ToEnd;
            }
            round
                .after
                .extend(self.collect(site, extent, collected, partner));
        }
        match &array.repeat {
            ir::Repeat::While(test) => {
                round.before = self.hold(
                    site,
                    test,
                    yes,
                    "an element only while the test after `while` holds",
                );
                round.end = self.hold(
                    site,
                    test,
                    no,
                    "an end only where the test after `while` fails",
                );
                *repeat = Repeat::ToEnd;
            }
            ir::Repeat::Until { element, test }
                if array.varies || test.uses_cursor() || self.item.looks_ahead(test) =>
            {
                let is_last = Term::test(TermKind::IsLast);
                round.after.extend(self.hold(
                    site,
                    test,
                    is_last,
                    "a sentinel as the last element",
                ));
                (round.it, round.needs_one) = (Some(*element), true);
                *repeat = Repeat::ToEnd;
            }
            _ => {}
        }
        if array
            .element
            .is_open(&|id| self.program.spec[id].layout.is_open_ended)
        {
            round.before.insert(0, Chore::ExpectRoom);
        }
        round.it = round.it.or(array.latest);
        let is_needed = round.it.is_some() || !round.before.is_empty() || !round.after.is_empty();
        is_needed.then_some(round)
    }

    /// The chores that hold a test to an outcome.
    fn hold(
        &self,
        site: &mut Site<'_>,
        test: &Expr,
        outcome: Term,
        expected: &'static str,
    ) -> Vec<Chore> {
        let vantage = Vantage::Test(site.member());
        let (inner, look) = (
            self.looking_from(vantage),
            test.look().map(|_| Local::Look(vantage)),
        );
        look.into_iter()
            .for_each(|look| site.note(look, Int::U64, false));
        let holds = match outcome.as_const() {
            Some(0) => Term::test(TermKind::Not(inner.term(test).into())),
            Some(_) => inner.term(test),
            None => Term::binary(BinaryOp::Eq, inner.term(test), outcome),
        };
        let require = Chore::Require {
            when: inner.sees(test),
            test: holds,
            expected,
        };
        look.map(Chore::Look).into_iter().chain([require]).collect()
    }

    /// The extents of an element that collect, each with its array.
    fn collected_in(&self, element: &Type) -> Vec<(ExtentId, VarId)> {
        let collects = |extent: ExtentId| match self.item[extent].usage {
            ExtentUsage::Collects { array, .. } => Some((extent, array)),
            _ => None,
        };
        let mut found = Vec::from_iter(element.extents().into_iter().filter_map(collects));
        found.extend(
            element
                .as_region()
                .into_iter()
                .flat_map(|region| self.collected_in(&region.inner)),
        );
        found
    }

    /// The chores that add an element's number to `array`. It is called `partner` in the element's type.
    fn collect(
        &self,
        site: &mut Site<'_>,
        extent: ExtentId,
        array: VarId,
        partner: Option<VarId>,
    ) -> Vec<Chore> {
        let ExtentUsage::Collects { inverse, .. } = &self.item[extent].usage else {
            return Vec::new();
        };
        let int = self.collected_int(array);
        site.note(Local::Var(array), int.holder(), false);
        let push = Chore::Push {
            array,
            value: self.term(inverse).fitted(Limit::Int(int)),
            holder: int.holder(),
            partner,
        };
        // The inverse of a product rounds down.
        let value = &self.item[extent].value;
        let is_scaled = value.has(&|kind| {
            matches!(
                kind,
                ir::ExprKind::Binary(BinaryOp::Mul | BinaryOp::Shl, ..)
            )
        });
        let check = is_scaled.then(|| Chore::Require {
            when: None,
            test: Term::binary(BinaryOp::Eq, self.term(value), self.found(extent)),
            expected: "a size or an offset that its array can say",
        });
        [push].into_iter().chain(check).collect()
    }

    /// The type of the integers in a derived array.
    pub(super) fn collected_int(&self, array: VarId) -> Int {
        let element = self.item.field_of(array).and_then(ir::Field::array);
        let int = element.and_then(|array| array.element.content().as_number()?.int());
        int.unwrap_or(Int {
            bytes: 1,
            is_signed: false,
        })
    }

    /// The number of integers in a field, if it is a derived array.
    pub(super) fn collected_len(&self, field: &ir::Field) -> Option<Term> {
        let Role::Collected(user) = field.role else {
            return None;
        };
        let elements = self.var(self.item[user].as_field()?.var);
        Some(Term::length(TermKind::Len(elements.into())))
    }
}
