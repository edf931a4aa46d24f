//! What a view keeps, and how it gives each field.

use super::context::{Lowerer, Mode};
use super::ops::Site;
use crate::ir::{Expr, Field, Mark, MemberId, MemberKind, OrderSource, Role, VarKind};
use crate::program::facts::Storage;
use crate::program::live::{Uses, prune};
use crate::program::op::Op;
use crate::program::step::{Action, Body, Move, Step, Transfer, Via};
use crate::program::term::{Local, Term, TermKind};
use crate::program::view::{Access, Accessor, View};

impl Lowerer<'_> {
    /// Whether a step can go if nothing uses what it provides.
    pub(super) fn is_optional(&self, step: &Step) -> bool {
        // What a reader would refuse is of no interest to one that checks nothing, or to a made-up value.
        let ignores_errors = matches!(self.mode, Mode::Locate | Mode::Access | Mode::Draw);
        let is_safe = |can_fail: bool| {
            ignores_errors || !(can_fail || step.when.as_ref().is_some_and(|test| test.can_fail))
        };
        match &step.action {
            Action::Mark(_) => true,
            Action::Bind(_, value) => is_safe(value.can_fail),
            Action::Move(Move::Padding(..)) => !matches!(self.mode, Mode::Inspect | Mode::Write),
            Action::Transfer(transfer) => match (self.mode, transfer.via) {
                (Mode::Inspect | Mode::Write, _) => false,
                (Mode::Draw, _) => transfer.retry.is_none(),
                (_, Via::Slice(..)) => {
                    is_safe(matches!(&transfer.op, Op::Number(number) if number.is_checked))
                }
                _ => false,
            },
            _ => false,
        }
    }

    pub(super) fn body(&self, steps: Vec<Step>, results: impl IntoIterator<Item = Local>) -> Body {
        prune(steps, results, &|step| self.is_optional(step))
    }

    /// The term of a number that a view finds in decoded bytes, or of the value there, unless this is neither.
    pub(super) fn decoding(&self, expr: &Expr) -> Option<Term> {
        let own = |kind| Term::new(kind, expr.ty.clone(), expr.bounds);
        match self.decoded {
            Some(subject) => return std::ptr::eq(subject, expr).then(|| own(TermKind::Peeked)),
            None if !self.mode.is_view() => return None,
            None => {}
        }
        let found = crate::program::coded::decoded(self.program.spec, self.item, expr)?;
        let holder = Lowerer::new(self.program, found.holder.unwrap_or(self.id), Mode::View);
        let op = holder.op(&mut Site::new(MemberId(0), found.field), found.ty);
        let mut inner = self.clone();
        inner.decoded = Some(found.subject);
        let (coded, then) = (self.term(found.subject), inner.term(expr));
        let mut all = self.program.decoded.borrow_mut();
        all.push(op);
        let kind = TermKind::Decoded {
            coded: coded.into(),
            id: all.len() - 1,
            order: self.order(found.field.order),
            then: then.into(),
        };
        Some(own(kind).failing_if(true))
    }

    pub(super) fn view(&self) -> View {
        let (item, access) = (self.item, self.in_mode(Mode::Access));
        let mut lets = Vec::new();
        for member in item
            .reading_order()
            .filter(|&member| matches!(&item[member].kind, MemberKind::Let { value, .. } if value.look().is_none()))
        {
            access.read_member(member, &mut lets);
        }
        let named = item
            .fields()
            .filter(|(_, field)| item[field.var].name.text != "_");
        let accessors: Vec<Accessor> = named
            .map(|(member, field)| access.accessor(member, field, &lets))
            .collect();

        let chooses = item.members.iter().any(|member| {
            matches!(member.kind, MemberKind::ChooseOrder(_))
                || member.as_field().is_some_and(|field| field.selects_order)
        });
        let orders = [
            (item.order == OrderSource::Open).then_some(Local::GivenOrder),
            chooses.then_some(Local::ChosenOrder),
        ];
        let mut seen = std::collections::HashSet::new();
        let mut kept: Vec<Local> = orders
            .into_iter()
            .flatten()
            .chain(
                accessors
                    .iter()
                    .flat_map(|accessor| self.kept_for(accessor)),
            )
            .collect();
        kept.extend(item.shown.iter().map(|shown| Local::Var(shown.var)));
        kept.extend((item.layout.sight != crate::ir::Sight::Own).then_some(Local::Horizon));
        kept.retain(|&local| seen.insert(local));

        let made = |mode| {
            let lowerer = self.in_mode(mode);
            lowerer.body(lowerer.read_steps(), kept.iter().copied())
        };
        let parse = made(Mode::View);
        // The bounds checks of a struct of one size fold away by themselves.
        let differs = |locate: &Body| {
            item.layout.fixed.is_none()
                || length(&locate.steps) != length(&parse.steps)
                || accessors
                    .iter()
                    .any(|accessor| matches!(accessor.access, Access::Again(_)))
        };
        let locate = item
            .layout
            .stride
            .as_ref()
            .map(|_| made(Mode::Locate))
            .filter(differs);
        let borrowed = item
            .lent_elements
            .iter()
            .map(|(&var, element)| (var, access.borrowed(element)))
            .collect();
        View {
            parse,
            locate,
            kept,
            accessors,
            borrowed,
        }
    }

    fn kept_for(&self, accessor: &Accessor) -> Vec<Local> {
        // Fields have methods, and the view has its parameters and its start anyway.
        let is_lost = |local: &Local| match *local {
            Local::Var(var) => matches!(
                self.item[var].kind,
                VarKind::Pool(_) | VarKind::Let(_) | VarKind::Carried(_)
            ),
            other => other != Local::Mark(Mark::Start),
        };
        let inputs = |body: &Body| {
            body.inputs
                .iter()
                .copied()
                .filter(is_lost)
                .collect::<Vec<_>>()
        };
        match &accessor.access {
            Access::Kept => vec![Local::Var(accessor.var)],
            Access::InRun(first, ..) => vec![Local::Bytes(*first)],
            Access::Decoded => vec![Local::Bytes(accessor.member)],
            Access::Again(body) => [vec![Local::Bytes(accessor.member)], inputs(body)].concat(),
            Access::Followed(body) => inputs(body),
        }
    }

    fn accessor(&self, member: MemberId, field: &Field, lets: &[Step]) -> Accessor {
        let (transfer, own) = (self.reading(member, field), Local::Var(field.var));
        let again = |transfer: &Transfer, when| {
            let read = Step {
                when,
                default: self.default(field),
                ..Step::new(Action::Transfer(transfer.clone().into()))
            };
            let steps = lets.iter().cloned().map(|step| Step {
                label: String::new(),
                ..step
            });
            self.body(steps.chain([read]).collect(), [own])
        };
        let access = match self.facts.storage[&member] {
            Storage::Run(first, offset, size) => Access::InRun(first, offset, size),
            Storage::Bytes => Access::Decoded,
            Storage::Value => Access::Kept,
            Storage::Lazy => Access::Again(again(&transfer, None)),
            Storage::Pointer => Access::Followed(again(&transfer, self.condition(member))),
        };
        let check = field
            .check
            .as_ref()
            .map(|check| self.having(own).1.check(check));
        let is_self_contained = check.as_ref().is_none_or(|check| {
            !check.can_fail() && Uses::of(|uses| uses.check(check)).into_iter().eq([own])
        });
        let has_own_bytes = match access {
            Access::InRun(..) | Access::Decoded => {
                !field.is_packed && matches!(transfer.op, Op::Number(_) | Op::Bytes(_))
            }
            Access::Kept => matches!(transfer.op.content(), Op::Bytes(_)),
            Access::Again(_) | Access::Followed(_) => false,
        };
        let is_looked_at = field.selects_order
            || self.facts.referenced.contains(&field.var)
            || self.item[field.var].is_inspected;
        Accessor {
            member,
            var: field.var,
            op: transfer.op,
            access,
            can_fail: self.program.access_can_fail(self.id, field.var),
            is_editable: matches!(field.role, Role::Stored)
                && has_own_bytes
                && !field.ty.has_via()
                && is_self_contained
                && !is_looked_at
                && !self.program.is_summed(self.id, member),
            check,
        }
    }
}

/// The number of steps, with those in runs.
fn length(steps: &[Step]) -> usize {
    steps
        .iter()
        .map(|step| {
            if let Action::Run(run) = &step.action {
                1 + length(&run.steps)
            } else {
                1
            }
        })
        .sum()
}
