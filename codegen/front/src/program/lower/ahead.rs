//! Terms that look ahead, and how a writer puts off checking them until its second pass.

use super::context::{Lowerer, Mode};
use super::ops::Site;
use crate::ir::{
    self, BinaryOp, Expr, ExprKind, Field, Int, Mark, MemberId, PeekId, Placement, Role, Sight,
    ValueSet, ValueType,
};
use crate::program::op::{Chore, Op, Source};
use crate::program::step::{Action, Check, Step};
use crate::program::term::{Local, Term, TermKind, Vantage};

/// What a made-up value takes a number that it cannot know to be.
const GUESSES: [i128; 8] = [0, 1, 2, 3, 4, 8, 0x80, 0xff];

impl Lowerer<'_> {
    /// The lowerer for expressions that look ahead from here.
    pub(super) fn looking_from(&self, vantage: Vantage) -> Self {
        let mut inner = self.clone();
        inner.vantage = Some(vantage);
        inner
    }

    /// What a writer has noted of a cursor. A reader is there, and needs nothing.
    pub(super) fn look(&self, cursor: Option<Mark>) -> Option<Local> {
        let vantage = match cursor {
            Some(Mark::Reached(member))
                if self.item[member].as_field().is_some_and(Field::is_pinned) =>
            {
                Some(Vantage::Origin)
            }
            Some(Mark::Reached(member)) => Some(Vantage::Reached(member)),
            Some(Mark::After(member)) => Some(Vantage::After(member)),
            _ => self.vantage,
        };
        vantage
            .map(Local::Look)
            .filter(|_| self.mode == Mode::Write)
    }

    /// In a writer, the test that it can compute an expression that looks ahead.
    pub(super) fn sees(&self, expr: &Expr) -> Option<Term> {
        let by_let = self
            .item
            .foreseen_by(expr)
            .map(|member| Some(Mark::Reached(member)));
        let look = self.look(expr.look().or(by_let)?)?;
        Some(Term::test(TermKind::Sees(look)))
    }

    /// A check of this expression, which a writer makes only once it can.
    pub(super) fn once_seen(&self, expr: &Expr, check: Check) -> Check {
        match self.sees(expr) {
            Some(sees) => Check::When(sees, Box::new(check)),
            None => check,
        }
    }

    /// The value of a `let`. Until a writer can compute it, nothing depends on what it is.
    pub(super) fn foreseen(&self, value: &Expr) -> Term {
        let term = self.term(value);
        match self.sees(value) {
            Some(sees) => Term::choose(sees, term, self.guesses(value).swap_remove(0)),
            None => term,
        }
    }

    /// A few constants that an expression can be, and at least one.
    fn guesses(&self, expr: &Expr) -> Vec<Term> {
        let bounds = expr.bounds;
        let mut values = GUESSES
            .map(|guess| guess.clamp(bounds.min, bounds.max))
            .to_vec();
        if let ValueType::Enum(id) = expr.ty {
            let variants = &self.program.spec[id].variants;
            values.splice(..0, variants.iter().map(|variant| variant.value));
            values.truncate(if self.program.spec[id].is_open {
                usize::MAX
            } else {
                variants.len()
            });
        }
        values.dedup();
        values
            .into_iter()
            .map(|value| Term::constant(value, expr.ty.clone()))
            .collect()
    }

    /// The term of a number that comes from a `peek` or is `remaining()`, unless this is another expression.
    pub(super) fn looking(&self, expr: &Expr) -> Option<Term> {
        let own = |kind| Term::new(kind, expr.ty.clone(), expr.bounds);
        if self.peeked.is_some() || !expr.ty.is_number() {
            return None;
        }
        let is_test = expr.ty == ValueType::Bool && expr.look().is_some();
        let found = match expr.kind {
            ExprKind::Remaining(cursor) => Some((cursor, None)),
            _ => expr.peeked().map(|(cursor, id)| (cursor, Some(id))),
        };
        if self.mode == Mode::Draw {
            // A made-up value has no bytes yet. The writer turns down a wrong guess.
            return (is_test || found.is_some())
                .then(|| own(TermKind::Pick(self.guesses(expr))).failing_if(true));
        }
        let (cursor, id) = found?;
        let look = self.look(cursor);
        let Some(id) = id else {
            return Some(own(TermKind::Remaining(look)).failing_if(true));
        };
        let mut inner = self.in_mode(if self.mode == Mode::Write {
            Mode::Owned
        } else {
            self.mode
        });
        inner.peeked = Some(id);
        let kind = TermKind::Peek {
            id,
            look,
            order: self.order(self.item[id].order),
            then: inner.term(expr).into(),
        };
        Some(own(kind).failing_if(true))
    }

    /// The value that a `peek` has read.
    pub(super) fn peeked_value(&self, id: PeekId, expr: &Expr) -> Term {
        let number = self.item[id].ty.content().as_number();
        Term {
            holder: number.and_then(ir::Number::int).map(Int::holder),
            ..Term::new(TermKind::Peeked, expr.ty.clone(), expr.bounds)
        }
    }

    /// What a `peek` reads.
    pub(super) fn peek_op(&self, id: PeekId) -> Op {
        let field = self.item[id].as_field();
        self.op(&mut Site::new(MemberId(0), &field), &field.ty)
    }

    /// The tag of a `match`, in a body that makes up a value and so cannot look ahead.
    pub(super) fn guessed_tag(&self, choice: &ir::Match) -> Term {
        let tag = &choice.tag;
        let mut left = match tag.ty {
            ValueType::Enum(id) if !self.program.spec[id].is_open => {
                let variants = self.program.spec[id].variants.iter();
                variants
                    .map(|variant| ir::Interval::point(variant.value))
                    .collect()
            }
            _ => ValueSet::from(tag.bounds),
        };
        let tags = choice.arms.iter().filter_map(|arm| {
            let own = arm
                .pattern
                .as_ref()
                .map_or(left.clone(), |set| set.intersection(&left));
            left = left.difference(&own);
            Some(Term::constant(own.hull()?.min, tag.ty.clone()))
        });
        Term::new(TermKind::Pick(tags.collect()), tag.ty.clone(), tag.bounds).failing_if(true)
    }

    /// `op`, after a writer has noted where `expr` looks ahead from.
    pub(super) fn watched(&self, site: &mut Site<'_>, expr: &Expr, vantage: Vantage, op: Op) -> Op {
        if self.mode != Mode::Write || expr.look().is_none() {
            return op;
        }
        let look = Local::Look(vantage);
        site.note(look, Int::U64, false);
        op.inside(Source::Around(vec![Chore::Look(look)], Vec::new()))
    }

    /// The step in which a writer reads a pinned field from the finished bytes.
    pub(super) fn reread(&self, member: MemberId, field: &Field) -> Step {
        let (look, op) = (
            Local::Look(Vantage::Origin),
            self.in_mode(Mode::Reread).reading(member, field).op,
        );
        let mut inputs = crate::program::live::Uses::of(|uses| uses.op(&op));
        inputs.remove(&Local::Horizon);
        let reread = crate::program::step::Reread {
            var: field.var,
            look,
            op,
            inputs: inputs.into_iter().collect(),
            stored: field.is_owned().then(|| self.var(field.var)),
        };
        Step {
            when: super::terms::both(
                Some(Term::test(TermKind::Sees(look))),
                self.condition(member),
            ),
            default: self.default(field).filter(|_| !field.is_owned()),
            ..self.step(member, Action::Reread(Box::new(reread)))
        }
    }

    /// The step in which a writer notes a mark that a member looks ahead from, if it does.
    pub(super) fn note_look(&self, member: MemberId, mark: Mark) -> Option<Step> {
        let look = self
            .look(Some(mark))
            .filter(|_| self.item.looks_from(member, mark))?;
        Some(Step::new(Action::Look(look)))
    }

    /// When a writer writes a field with a default whose condition looks ahead: if the value is another, or
    /// if leaving it out would let a reader take a later field for it.
    pub(super) fn differs(&self, member: MemberId) -> Term {
        let own = |member: MemberId, field: &Field| match self.default(field) {
            Some(default) => Term::test(TermKind::Wanted(
                member,
                Term::binary(BinaryOp::Ne, self.var(field.var), default).into(),
            )),
            None if self.item.is_optional(member) => {
                Term::test(TermKind::IsPresent(Local::Var(field.var)))
            }
            None => Term::constant(1, ValueType::Bool),
        };
        let asks_end = |member: MemberId| {
            let test = self.item[member].condition.as_ref();
            test.is_some_and(|test| Sight::of(test) == Sight::End)
        };
        let is_wanted = |&(later, field): &(MemberId, &Field)| {
            let is_next = matches!(
                (&field.role, &field.placement),
                (Role::Stored, Placement::Next)
            );
            later == member || (later > member && is_next && asks_end(member) && asks_end(later))
        };
        let tests = self
            .item
            .fields()
            .filter(is_wanted)
            .take(crate::ast::MAX_DEPTH);
        let tests = tests.map(|(member, field)| own(member, field));
        let any = tests.reduce(|earlier, later| Term::binary(BinaryOp::Or, earlier, later));
        any.unwrap_or(Term::constant(1, ValueType::Bool))
    }
}
