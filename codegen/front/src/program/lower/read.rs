//! The steps that read a struct. Owned values, inspections and views differ in what they keep.

use super::context::{Lowerer, Mode, base, mark};
use super::ops::Site;
use super::terms::both;
use crate::ir::{
    self, BinaryOp, Checksum, Coverage, Field, Mark, MemberId, MemberKind, Placement, ReadStep,
    Role, ValueType,
};
use crate::program::facts::Storage;
use crate::program::live::Uses;
use crate::program::op::{Extent, Form, Framing, Op, Repeat, Source};
use crate::program::step::{Action, Check, Covered, Move, Part, Step, Sum, Transfer, Via};
use crate::program::term::{Limit, Local, Place, Term, TermKind};

impl Lowerer<'_> {
    pub(super) fn read_steps(&self) -> Vec<Step> {
        let item = self.item;
        let mut steps = vec![mark(Mark::Start)];
        // A view has this from the start.
        if !self.mode.is_view()
            && item.fields().any(|(_, field)| {
                self.program.spec.is_open_pin(item, field)
                    && (self.mode == Mode::Inspect || !field.is_only_viewed())
            })
        {
            let (here, left) = (
                TermKind::Distance(Place::File, Place::Cursor),
                TermKind::Remaining(None),
            );
            let end = Term::binary(BinaryOp::Add, Term::length(here), Term::length(left));
            steps.push(Step::new(Action::Bind(Local::Horizon, end)));
        }
        let motion = |motion| Step::new(Action::Move(motion));
        let has_jumps = item
            .reading_order()
            .any(|member| self.jump_of(member).is_some());
        let finish = has_jumps
            .then_some(Move::Finish)
            .into_iter()
            .chain(item.trailer.as_ref().map(|_| Move::EndFront));
        let mut closing: Vec<Step> = finish.map(motion).chain([mark(Mark::End)]).collect();
        for (index, step) in item.read.iter().enumerate() {
            if let ReadStep::Member(member) | ReadStep::OpenPool(member) = *step {
                steps.extend(
                    item.notes_cursor(member)
                        .then(|| mark(Mark::Reached(member))),
                );
            }
            match *step {
                ReadStep::Run(ref run) => self.read_run(run, &mut steps),
                ReadStep::Member(member) => self.read_member(member, &mut steps),
                ReadStep::OpenPool(member) => {
                    let is_here = matches!(item.read.get(index + 1), Some(&ReadStep::Member(next)) if next == member);
                    steps.extend(self.open_pool(member, is_here));
                }
                ReadStep::Verify(member) => {
                    if let Some(verify) = self.verify(member) {
                        if Uses::of(|uses| uses.step(&verify)).contains(&Local::Mark(Mark::End)) {
                            steps.append(&mut closing);
                        }
                        steps.push(verify);
                    }
                }
                ReadStep::EnterTrailer => {
                    steps.extend(item.trailer.iter().map(|trailer| {
                        motion(Move::EnterTrailer(trailer.min_size, trailer.magic.clone()))
                    }));
                }
                ReadStep::LeaveTrailer => steps.push(motion(Move::LeaveTrailer)),
            }
        }
        steps.append(&mut closing);
        steps
    }

    /// The `at` that a reader jumps to before a member.
    pub(super) fn jump_of(&self, member: MemberId) -> Option<(ir::ExtentId, Place)> {
        let (offset, from) = match (
            &self.item[member].kind,
            self.item[member].as_field().map(|field| &field.placement),
        ) {
            (MemberKind::Pool(pool), _) => pool.offset?,
            (_, Some(&Placement::At { offset, base })) => (offset, base),
            _ => return None,
        };
        Some((offset, base(from)))
    }

    fn read_run(&self, run: &ir::Run, steps: &mut Vec<Step>) {
        steps.extend(self.mark_run(run));
        let (first, mut inner) = (run.slots[0].member, Vec::new());
        for slot in &run.slots {
            let member = slot.member;
            let field = match &self.item[member].kind {
                MemberKind::Field(field) => field,
                MemberKind::Skip(_) | MemberKind::Align(_) => {
                    inner.push(
                        self.step(member, Action::Move(Move::Padding(slot.offset, slot.size))),
                    );
                    continue;
                }
                _ => {
                    self.read_member(member, &mut inner);
                    continue;
                }
            };
            let mut transfer = self.reading(member, field);
            steps.extend(self.select_order(member, field, &transfer.op));
            if let (Mode::Owned, Op::Number(_), 1) = (self.mode, &transfer.op, run.slots.len()) {
                steps.push(self.step(member, Action::Transfer(transfer.into())));
                return self.check_field(member, field, steps);
            }
            if let Op::Loop(array) = &mut transfer.op {
                array.weight = 0;
            }
            transfer.via = Via::Slice(first, slot.offset);
            inner.push(self.step(member, Action::Transfer(transfer.into())));
            self.check_field(member, field, &mut inner);
        }
        steps.push(self.run(run, inner));
    }

    fn select_order(&self, member: MemberId, field: &Field, op: &Op) -> Option<Step> {
        let (Op::Number(number), true) = (op.content(), field.selects_order) else {
            return None;
        };
        let constant = if let Role::Constant(value) = field.role {
            Some(value)
        } else {
            None
        };
        Some(self.step(member, Action::SelectOrder(number.clone(), constant)))
    }

    pub(super) fn reading(&self, member: MemberId, field: &Field) -> Transfer {
        let mut site = Site::new(member, field);
        let mut op = self.field_op(&mut site);
        let is_read_again =
            self.mode == Mode::Access && self.facts.storage[&member] == Storage::Lazy;
        if is_read_again && self.sight(&field.ty) != ir::Sight::Own {
            op = op.inside(Source::Seeing);
        }
        let op = self.placed(&mut site, op);
        site.transfer(op, None)
    }

    pub(super) fn read_member(&self, member: MemberId, steps: &mut Vec<Step>) {
        let action = match &self.item[member].kind {
            MemberKind::Field(field) if field.is_only_viewed() && self.mode == Mode::Owned => {
                return;
            }
            // Its accessor has the error, and nothing else depends on it.
            MemberKind::Field(field)
                if field.is_pinned() && field.is_advisory && self.mode == Mode::View =>
            {
                return;
            }
            MemberKind::Field(field) => return self.read_field(member, field, steps),
            MemberKind::Pool(pool) => {
                let size = pool.size.map(|size| self.bare_extent(size));
                let pass = Move::Pool {
                    pool: pool.var,
                    size,
                    takes_rest: self.item.pool_takes_rest(member),
                };
                steps.extend(self.jump(member));
                return steps.extend([
                    mark(Mark::Before(member)),
                    self.step(member, Action::Move(pass)),
                    mark(Mark::After(member)),
                ]);
            }
            MemberKind::Let { var, value } => Action::Bind(Local::Var(*var), self.term(value)),
            MemberKind::ChooseOrder(test) => Action::Bind(Local::ChosenOrder, self.term(test)),
            MemberKind::Assert(check) if self.mode != Mode::Locate => {
                Action::Check(self.check(check), Place::Cursor)
            }
            MemberKind::Skip(size) => Action::Move(Move::Skip(self.size(size))),
            MemberKind::Align(align) => Action::Move(Move::Align {
                to: self.size(&align.to),
                may_end_early: align.may_end_early,
            }),
            MemberKind::Assert(_) | MemberKind::Aligned(_) | MemberKind::SizeAssert(_) => return,
        };
        steps.push(self.step(member, action).when(self.condition(member)));
    }

    fn jump(&self, member: MemberId) -> Option<Step> {
        let (offset, base) = self.jump_of(member)?;
        Some(self.step(
            member,
            Action::Move(Move::Jump(base, self.size(&self.item[offset].value))),
        ))
    }

    /// When a field is read, unless that is always.
    fn read_test(&self, member: MemberId, field: &Field) -> Option<Term> {
        both(
            self.is_gated(field)
                .then(|| Term::test(TermKind::IsValidating)),
            self.condition(member),
        )
    }

    /// The same once the field's first steps are done. A test that may cost or fail is done only once.
    fn was_read(&self, member: MemberId, field: &Field) -> Option<Term> {
        let test = self.read_test(member, field)?;
        Some(if test.can_fail {
            Term::test(TermKind::Local(Local::Holds(member)))
        } else {
            test
        })
    }

    /// The test for the steps that use a field's value, and the lowerer for those.
    fn with_value(&self, member: MemberId, field: &Field) -> (Option<Term>, Self) {
        match self.may_lack(member, field) {
            true => self.having(Local::Var(field.var)),
            false => (self.was_read(member, field), self.clone()),
        }
    }

    fn read_field(&self, member: MemberId, field: &Field, steps: &mut Vec<Step>) {
        let storage = if self.mode.is_view() {
            self.facts.storage[&member]
        } else {
            Storage::Value
        };
        if self.mode == Mode::Locate && storage == Storage::Pointer {
            return;
        }
        let fallible = self.read_test(member, field).filter(|test| test.can_fail);
        steps.extend(
            fallible.map(|test| self.step(member, Action::Bind(Local::Holds(member), test))),
        );
        let (mut when, mut transfer) = (self.was_read(member, field), self.reading(member, field));
        steps.extend(self.jump(member).map(|jump| jump.when(when.clone())));
        steps.extend(self.select_order(member, field, &transfer.op));
        steps.push(mark(Mark::Before(member)));
        let take = |size, is_width| {
            self.step(
                member,
                Action::Take {
                    member,
                    size,
                    is_width,
                },
            )
            .when(when.clone())
        };
        match (storage, self.size_of(&transfer.op)) {
            (Storage::Bytes, Some(size)) => {
                let is_width = matches!(&transfer.op, Op::Number(number) if matches!(number.form, Form::Word { .. }));
                steps.push(take(size, is_width));
                when = when.and(self.having(Local::Bytes(member)).0);
                transfer.via = Via::Slice(member, 0);
            }
            (Storage::Lazy, Some(size))
                if self.mode == Mode::Locate && !self.is_in_let(field)
                    || self.program.is_deferred(field) =>
            {
                return steps.extend([
                    take(size.fitted(Limit::Size), false),
                    mark(Mark::After(member)),
                ]);
            }
            (Storage::Lazy, _) => transfer.via = Via::Capture(member),
            _ => {}
        }
        steps.push(Step {
            when,
            default: self.default(field),
            ..self.step(member, Action::Transfer(transfer.into()))
        });
        steps.push(mark(Mark::After(member)));
        self.check_field(member, field, steps);
    }

    /// Whether a `let` names a field. A view may keep that `let`, and then cannot step over the field.
    fn is_in_let(&self, field: &Field) -> bool {
        self.item.members.iter().any(|member| match &member.kind {
            MemberKind::Let { value, .. } => value.vars().contains(&field.var),
            _ => false,
        })
    }

    /// The size of a value, if it is known without looking at its bytes.
    fn size_of(&self, op: &Op) -> Option<Term> {
        let given = |extent: &Extent| extent.given().cloned();
        match op {
            Op::Number(number) => match &number.form {
                Form::Fixed(int) => Some(Term::int(int.bytes)),
                Form::Word { width, .. } => Some(width.clone()),
                Form::Code(_) | Form::Coded(_) => None,
            },
            Op::Bytes(bytes) => given(bytes.count.as_ref()?),
            Op::Text(text) => match &text.framing {
                Framing::Padded(_, size) => Some(size.clone()),
                Framing::Open | Framing::Terminated(_) => None,
            },
            Op::Region(source, inner) => match &**source {
                Source::Size(size) => given(size),
                Source::Room(size, _) => Some(size.clone()),
                Source::Follow { .. }
                | Source::Recursion(_)
                | Source::Whole
                | Source::Sealed
                | Source::Seeing => self.size_of(inner),
                Source::Delimiter(..)
                | Source::Around(..)
                | Source::Unwritten
                | Source::Among(_) => None,
                Source::Pool { .. } | Source::Pin { .. } | Source::Via(_) | Source::Staged(_) => {
                    None
                }
            },
            Op::Loop(array) => match &array.repeat {
                Repeat::Count(count) => Some(Term::binary(
                    BinaryOp::Mul,
                    given(count)?,
                    array.stride.clone()?,
                )),
                Repeat::ToEnd | Repeat::Until(..) | Repeat::While(_) | Repeat::For(_) => None,
            },
            Op::Call(call) => {
                self.program.spec[call.id].layout.stride.as_ref()?;
                let args = call.args.iter().map(|arg| arg.given().cloned());
                Some(self.stride_of(call.id, args.collect::<Option<_>>()?))
            }
            // A long chain of tests would nest too deeply.
            Op::Branch(branch) if branch.arms.len() > crate::ast::MAX_DEPTH => None,
            Op::Branch(branch) => {
                branch
                    .arms
                    .iter()
                    .try_rfold(None, |later: Option<Term>, arm| {
                        let size = arm
                            .op
                            .as_ref()
                            .map_or(Some(Term::int(0)), |op| self.size_of(op))?;
                        Some(Some(match later.zip(arm.pattern.clone()) {
                            Some((later, tags)) => Term::choose(
                                Term::test(TermKind::In(branch.tag.clone()?.into(), tags)),
                                size,
                                later,
                            ),
                            None => size,
                        }))
                    })?
            }
            Op::Stream(_) => None,
        }
    }

    /// Checks a field's magic or constant, and its `where`.
    fn check_field(&self, member: MemberId, field: &Field, steps: &mut Vec<Step>) {
        let (when, inner) = self.with_value(member, field);
        let constant = match &field.role {
            Role::Magic(magic) => Some(Check::Magic(magic.clone(), inner.var(field.var))),
            Role::Constant(value) => Some(Check::Same {
                noun: None,
                expected: Term::int(*value),
                found: inner.var(field.var),
            }),
            _ => None,
        };
        let checks = constant
            .into_iter()
            .chain(field.check.as_ref().map(|check| inner.check(check)));
        let step = |check| {
            self.step(
                member,
                Action::Check(check, self.place(Mark::Before(member))),
            )
            .when(when.clone())
        };
        steps.extend(checks.filter(|_| self.mode != Mode::Locate).map(step));
    }

    fn open_pool(&self, member: MemberId, is_here: bool) -> Option<Step> {
        let MemberKind::Pool(pool) = &self.item[member].kind else {
            return None;
        };
        let size = |id: ir::ExtentId| self.size(&self.item[id].value);
        let (start, offset) = self
            .jump_of(member)
            .map_or((Place::Cursor, Term::int(0)), |(offset, base)| {
                (base, size(offset))
            });
        let size = pool
            .size
            .filter(|_| is_here || pool.offset.is_some())
            .map(size);
        Some(self.step(
            member,
            Action::Move(Move::OpenPool {
                pool: pool.var,
                start,
                offset,
                size,
                base: pool.base.map(base),
            }),
        ))
    }

    /// Compares a computed field or a checksum with its definition.
    fn verify(&self, member: MemberId) -> Option<Step> {
        let field = self.item[member]
            .as_field()
            .filter(|_| self.mode != Mode::Locate)?;
        let (when, inner) = self.with_value(member, field);
        let found = inner.var(field.var);
        let action = match &field.role {
            Role::Computed(value) => Action::Check(
                Check::Same {
                    noun: None,
                    expected: match found.ty {
                        ValueType::Opaque => inner.fit_field(field, inner.term(value)),
                        _ => inner.term(value),
                    },
                    found,
                },
                self.place(Mark::Before(member)),
            ),
            // Only an inspection reports that it is wrong. Other sums need to know where that of a file is.
            Role::Checksum(sum)
                if field.is_advisory
                    && self.mode != Mode::Inspect
                    && !matches!(sum.coverage, Coverage::File) =>
            {
                return None;
            }
            Role::Checksum(sum) => Action::Sum(inner.sum(member, field, sum, Some(found))?),
            _ => return None,
        };
        Some(self.step(member, action).when(when))
    }

    pub(super) fn sum(
        &self,
        member: MemberId,
        field: &Field,
        sum: &Checksum,
        stored: Option<Term>,
    ) -> Option<Sum> {
        let range = |&member: &MemberId| {
            (
                self.place(Mark::Before(member)),
                self.place(Mark::After(member)),
            )
        };
        let (digits, room) = self.item.digits_in_room(&field.ty).unzip();
        let size = match field.ty.content() {
            _ if digits.is_some() => room?,
            ir::Type::Number(number) => self.program.spec.scalar_size(number.value),
            ir::Type::Bytes { inline, .. } => (*inline)?,
            _ => return None,
        };
        let part = |part: &ir::SumPart| match part {
            &ir::SumPart::Range(from, to) => Part::Range(self.place(from), self.place(to)),
            ir::SumPart::Value(value @ ir::Operand::Number(_, int)) => {
                Part::Number(self.operand(value), int.bytes.into())
            }
            ir::SumPart::Value(value) => Part::Bytes(self.operand(value)),
            ir::SumPart::Given(from, to) => Part::Between(self.size(from), self.size(to)),
        };
        Some(Sum {
            algorithm: sum.algorithm,
            seed: sum.seed.as_ref().map(|seed| self.size(seed)),
            digits,
            is_optional: sum.is_optional,
            parts: sum.parts.iter().map(part).collect(),
            addend: sum.addend,
            is_negated: sum.is_negated,
            is_advisory: field.is_advisory,
            covered: match sum.coverage {
                Coverage::Range(from, to) => Covered::Range(
                    self.place(from),
                    self.place(to),
                    sum.zeroed.iter().map(range).collect(),
                ),
                Coverage::Pooled(target) => Covered::Entry(target),
                Coverage::Plain(source) => {
                    Covered::Plain(self.var(self.item[source].as_field()?.var))
                }
                Coverage::File => Covered::File,
            },
            at: self.place(Mark::Before(member)),
            size,
            order: self.order(field.order),
            stored,
        })
    }
}
