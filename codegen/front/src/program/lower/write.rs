//! The steps that write a struct, in the order of its plan.

use std::collections::HashSet;

use super::context::{Lowerer, mark};
use super::ops::Site;
use crate::ir::{
    self, BinaryOp, ExtentId, ExtentUsage, Field, Mark, MemberId, MemberKind, Role, Scalar, Type,
    ValueType, VarId, VarKind, WriteStep,
};
use crate::program::live::Uses;
use crate::program::op::{Extent, Number, Op, Source};
use crate::program::step::{Action, Check, Move, Step, Transfer, Via};
use crate::program::term::{Limit, Local, Place, Term, TermKind, Vantage};

/// What the steps so far have done.
#[derive(Default)]
struct Progress {
    bound: HashSet<VarId>,
    staged: HashSet<MemberId>,
}

impl Lowerer<'_> {
    pub(super) fn write_steps(&self) -> Vec<Step> {
        let (mut steps, mut progress) = (vec![mark(Mark::Start)], Progress::default());
        steps.extend(
            self.item
                .relies_on_pins()
                .then(|| Step::new(Action::Look(Local::Look(Vantage::Origin)))),
        );
        let trailer = self.item.trailer.as_ref();
        let mut unreached = trailer.map(|trailer| trailer.first);
        // What looks ahead before a trailer, as `zeros(..)` does too, sees no more than the room there.
        let front = trailer
            .filter(|_| self.item.layout.sight != ir::Sight::Own || self.may_start_with_zeros())
            .map(|_| Local::Look(Vantage::Start));
        steps.extend(front.map(Action::Look).map(Step::new));
        for planned in &self.item.write {
            let placed = match *planned {
                WriteStep::Run(ref run) => Some(run.slots[0].member),
                WriteStep::Reach(member) => Some(member),
                WriteStep::Member(member)
                    if !matches!(self.item[member].kind, MemberKind::ChooseOrder(_)) =>
                {
                    Some(member)
                }
                _ => None,
            };
            if unreached.take_if(|first| placed >= Some(*first)).is_some() {
                let moves = [Move::EndFront]
                    .into_iter()
                    .chain(front.map(Move::EndLooks));
                steps.extend(moves.map(Action::Move).map(Step::new));
            }
            for step in self.write_step(planned, &mut progress) {
                if Uses::of(|uses| uses.step(&step)).contains(&Local::Mark(Mark::End)) {
                    steps.push(mark(Mark::End));
                }
                steps.push(step);
            }
            let last = match planned {
                WriteStep::Run(run) => run.slots.last().map(|slot| slot.member),
                WriteStep::Member(member) => Some(*member),
                _ => None,
            };
            steps.extend(last.and_then(|member| self.note_look(member, Mark::After(member))));
        }
        if let Some(ir::Trailer {
            first,
            min_size,
            magic: Some(magic),
        }) = trailer
        {
            let field = self
                .item
                .fields()
                .map(|(member, _)| member)
                .find(|member| member >= first);
            let start = self.place(field.map_or(Mark::Start, Mark::Before));
            steps.push(Step::new(Action::Move(Move::CheckTrailer(
                start,
                *min_size,
                magic.clone(),
            ))));
        }
        steps
    }

    /// Whether a `zeros(..)` may be at the struct's very start.
    fn may_start_with_zeros(&self) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), vec![self.item]);
        while let Some(item) = pending.pop() {
            for (member, field) in item.fields() {
                let mut has_zeros = false;
                field.ty.walk(&mut |ty| {
                    has_zeros |= ty.as_number().is_some_and(ir::Number::is_padding)
                });
                if has_zeros {
                    return true;
                }
                let inner = field.ty.structs().into_iter().filter(|&id| seen.insert(id));
                pending.extend(inner.map(|id| &self.program.spec[id]));
                if item[member].condition.is_none()
                    && item
                        .layout
                        .member_sizes
                        .get(member.0)
                        .is_some_and(|sizes| sizes.min > 0)
                {
                    break;
                }
            }
        }
        false
    }

    fn write_step(&self, planned: &WriteStep, progress: &mut Progress) -> Vec<Step> {
        Vec::from_iter(match *planned {
            WriteStep::Run(ref run) => return self.write_run(run, progress),
            WriteStep::Member(member) => return self.write_member(member, progress),
            WriteStep::Reach(member) => {
                let reached = Mark::Reached(member);
                return [mark(reached)]
                    .into_iter()
                    .chain(self.note_look(member, reached))
                    .collect();
            }
            WriteStep::Tally(member) => self.tally(member),
            WriteStep::Count(extent) => self.count(extent),
            WriteStep::Bind(var) => {
                progress.bound.insert(var);
                self.bind(var)
            }
            WriteStep::Stage(member) => {
                progress.staged.insert(member);
                self.stage(member)
            }
            WriteStep::Patch(member) => self.patch(member),
            WriteStep::VerifyExtent(extent) => Some(self.verify_extent(extent)),
            WriteStep::VerifyPresence(member) => self.verify_presence(member),
            WriteStep::VerifyArm(member) => self.verify_arm(member),
            WriteStep::VerifyCheck(member) => self.verify_check(member),
        })
    }

    /// When a member is written, and the lowerer for what is done then. `has_value` says that its
    /// variable is bound, if it is derived.
    pub(super) fn when_written(&self, member: MemberId, has_value: bool) -> (Option<Term>, Self) {
        let is_bound = |field: &&Field| match field.role {
            Role::Stored => true,
            Role::Computed(_) | Role::Measured(_) | Role::Implied(_) | Role::Collected(_) => {
                has_value
            }
            Role::Magic(_) | Role::Constant(_) | Role::Checksum(_) => false,
        };
        match self.item[member].as_field().filter(is_bound) {
            Some(field) if self.may_lack(member, field) => self.having(Local::Var(field.var)),
            _ if self.item.is_foreseen(member) => (Some(self.differs(member)), self.clone()),
            _ => (self.condition(member), self.clone()),
        }
    }

    /// A field's transfer, apart from its place. A derived field that is not known yet is zeros.
    fn writing(
        &self,
        site: &mut Site<'_>,
        field: &Field,
        progress: &Progress,
    ) -> (Op, Option<Term>) {
        let blank = match field.role {
            Role::Checksum(_) => self.item.digits_in_room(&field.ty).map(|(_, size)| size),
            Role::Computed(_) | Role::Measured(_) | Role::Implied(_)
                if !progress.bound.contains(&field.var) =>
            {
                field.coded_size.filter(|_| field.is_patchable())
            }
            _ => None,
        };
        if let Some(size) = blank {
            return (
                Op::Bytes(crate::program::op::Bytes {
                    count: None,
                    inline: Some(size),
                    hints: None,
                }),
                None,
            );
        }
        let op = self.field_op(site);
        let value = match &field.role {
            Role::Constant(value) => Term::constant(*value, self.item[field.var].ty.clone()),
            Role::Stored | Role::Magic(_) => self.var(field.var),
            _ if progress.bound.contains(&field.var) => self.var(field.var),
            Role::Collected(_) => {
                let zeros = |len: Term| TermKind::Zeros(len.into(), self.collected_int(field.var));
                let ty = self.item[field.var].ty.clone();
                return (
                    op,
                    self.collected_len(field)
                        .map(|len| Term::new(zeros(len), ty, ir::Interval::point(0))),
                );
            }
            Role::Computed(_) | Role::Measured(_) | Role::Implied(_) | Role::Checksum(_) => {
                return (op, None);
            }
        };
        (op, Some(value))
    }

    fn or_zeros(&self, (op, value): (Op, Option<Term>)) -> (Op, Option<Term>) {
        match (op, value) {
            (Op::Number(number), None) => {
                let value = Scalar::Int(self.program.spec.scalar_repr(number.value));
                (
                    Op::Number(Number {
                        value,
                        is_checked: false,
                        ..number
                    }),
                    Some(Term::int(0)),
                )
            }
            (Op::Bytes(bytes), None) => {
                let zeros = TermKind::Bytes(vec![0; bytes.inline.unwrap_or(0)]);
                (
                    Op::Bytes(bytes),
                    Some(Term::new(zeros, ValueType::Bytes, ir::Interval::ALL)),
                )
            }
            known => known,
        }
    }

    fn write_run(&self, run: &ir::Run, progress: &Progress) -> Vec<Step> {
        let (mut steps, mut inner) = (Vec::from_iter(self.mark_run(run)), Vec::new());
        for slot in &run.slots {
            let member = slot.member;
            let Some(field) = self.item[member].as_field() else {
                inner.extend((slot.size > 0).then(|| {
                    self.step(member, Action::Move(Move::Padding(slot.offset, slot.size)))
                }));
                continue;
            };
            let mut site = Site::new(member, field);
            let (op, value) = self.writing(&mut site, field, progress);
            if run.slots.len() == 1 && matches!(op, Op::Number(_) | Op::Bytes(_)) {
                let (op, value) = self.or_zeros((op, value));
                steps.push(self.step(member, Action::Transfer(site.transfer(op, value).into())));
                return steps;
            }
            // Whoever puts bits one after the other cannot leave any out.
            let (op, value) = if field.is_packed {
                self.or_zeros((op, value))
            } else {
                (op, value)
            };
            if value.is_some() {
                let via = Via::Slice(run.slots[0].member, slot.offset);
                inner.push(self.step(
                    member,
                    Action::Transfer(Box::new(Transfer {
                        via,
                        ..site.transfer(op, value)
                    })),
                ));
            }
        }
        steps.push(self.run(run, inner));
        steps
    }

    fn stage(&self, member: MemberId) -> Option<Step> {
        let (field, (when, inner)) = (
            self.item[member].as_field()?,
            self.when_written(member, false),
        );
        let mut site = Site::new(member, field);
        let (op, value) = self.or_zeros(inner.writing(&mut site, field, &Progress::default()));
        let transfer = Transfer {
            via: Via::Aside(member),
            ..site.transfer(op, value)
        };
        Some(
            self.step(member, Action::Transfer(transfer.into()))
                .when(when),
        )
    }

    fn write_member(&self, member: MemberId, progress: &Progress) -> Vec<Step> {
        let is_bound = self.item[member]
            .as_field()
            .is_some_and(|field| progress.bound.contains(&field.var));
        let (mut when, inner) = self.when_written(member, is_bound);
        let mut steps = Vec::from_iter(
            self.reach(member)
                .into_iter()
                .map(|step| step.when(when.clone())),
        );
        let mut padding = Vec::new();
        let action = match &self.item[member].kind {
            MemberKind::Field(field) => {
                let mut site = Site::new(member, field);
                let (mut op, mut value) = self.or_zeros(inner.writing(&mut site, field, progress));
                if progress.staged.contains(&member) {
                    (site, op, value) = (
                        Site::new(member, field),
                        op.inside(Source::Staged(member)),
                        Some(Term::int(0)),
                    );
                    when = when.and(self.having(Local::Bytes(member)).0);
                }
                let op = self.placed(&mut site, op);
                Action::Transfer(site.transfer(op, value).into())
            }
            MemberKind::Pool(pool) => {
                let padded = pool.size.filter(|&size| self.item[size].goal.is_some());
                padding.extend(
                    padded
                        .into_iter()
                        .flat_map(|size| self.pad(size, self.place(Mark::Before(member)))),
                );
                Action::Move(Move::Pool {
                    pool: pool.var,
                    size: pool
                        .size
                        .filter(|_| padded.is_none())
                        .map(|size| self.bare_extent(size)),
                    takes_rest: false,
                })
            }
            _ => {
                self.read_member(member, &mut steps);
                return steps;
            }
        };
        steps.extend([
            mark(Mark::Before(member)),
            self.step(member, action).when(when),
        ]);
        steps.extend(padding);
        steps.push(mark(Mark::After(member)));
        steps
    }

    /// Pads up to an offset that an `at` can say.
    fn reach(&self, member: MemberId) -> Vec<Step> {
        let Some((offset, base)) = self.jump_of(member) else {
            return Vec::new();
        };
        match self.bare_extent(offset) {
            Extent::Given(offset) => vec![self.step(
                member,
                Action::Move(Move::Jump(base, offset.fitted(Limit::Size))),
            )],
            Extent::Noted(_) | Extent::Settled | Extent::Foreseen(_) => self.pad(offset, base),
        }
    }

    /// Pads up to the goal of an extent that counts from `base`, and notes or checks the extent.
    fn pad(&self, id: ExtentId, base: Place) -> Vec<Step> {
        let found = Term::length(TermKind::Distance(base, Place::Cursor));
        let fill = self
            .goal(id, found.clone())
            .map(|goal| Action::Move(Move::Fill(base, goal)));
        let observe = match self.bare_extent(id) {
            Extent::Given(expected) => {
                let noun = Some(self.program.describe(self.id, id).0);
                Action::Check(
                    Check::Same {
                        noun,
                        expected,
                        found,
                    },
                    Place::Cursor,
                )
            }
            Extent::Noted(_) | Extent::Settled | Extent::Foreseen(_) => {
                Action::Bind(Local::Found(id), found)
            }
        };
        let actions = fill.into_iter().chain([observe]);
        actions
            .map(|action| self.step(self.item[id].member, action))
            .collect()
    }

    fn count(&self, extent: ExtentId) -> Option<Step> {
        let member = self.item[extent].member;
        let (when, inner) = self.when_written(member, false);
        let field = self.item[member].as_field()?;
        let own = || Term::length(TermKind::Len(inner.var(field.var).into()));
        let length = self.collected_len(field).unwrap_or_else(own);
        Some(
            self.step(member, Action::Bind(Local::Found(extent), length))
                .when(when),
        )
    }

    /// What follows from the first of these extents to be reached, or `otherwise`.
    fn first_reached(
        &self,
        sources: &[ExtentId],
        otherwise: i128,
        fit: &dyn Fn(Term) -> Term,
    ) -> Term {
        sources.iter().rfold(Term::int(otherwise), |later, &id| {
            match &self.item[id].usage {
                ExtentUsage::Derives { inverse, .. }
                    if self.program.describe(self.id, id).1.is_optional =>
                {
                    Term::choose(
                        Term::test(TermKind::IsPresent(Local::Found(id))),
                        fit(self.term(inverse)),
                        later,
                    )
                }
                ExtentUsage::Derives { inverse, .. } => fit(self.term(inverse)),
                ExtentUsage::Given | ExtentUsage::Observed | ExtentUsage::Collects { .. } => later,
            }
        })
    }

    /// A number as the value of a field, which it must fit.
    pub(super) fn fit_field(&self, field: &Field, value: Term) -> Term {
        match field.ty.content() {
            Type::Number(ir::Number {
                value: Scalar::Int(int),
                ..
            }) => value.fitted(Limit::Int(*int)),
            _ => value,
        }
    }

    fn bind(&self, var: VarId) -> Option<Step> {
        let bind = |value| Action::Bind(Local::Var(var), value);
        let member = match &self.item[var].kind {
            VarKind::Param { derived_from, .. } => {
                let value = self
                    .first_reached(derived_from, 0, &|value| self.argument(self.id, var, value));
                return Some(Step {
                    label: self.item[var].name.text.clone(),
                    ..Step::new(bind(value))
                });
            }
            VarKind::Field(member) | VarKind::Let(member) => *member,
            VarKind::Pool(_) | VarKind::Element | VarKind::Carried(_) => return None,
        };
        let field = match &self.item[member].kind {
            MemberKind::Let { value, .. } => {
                return Some(self.step(member, bind(self.foreseen(value))));
            }
            MemberKind::Field(field) if field.is_pinned() => {
                return Some(self.reread(member, field));
            }
            _ => self.item[member].as_field()?,
        };
        let (value, when) = match &field.role {
            Role::Computed(value) | Role::Implied(value) => (
                self.fit_field(field, self.term(value)),
                self.condition(member),
            ),
            // With a default, the value is kept so that the two can be compared.
            Role::Measured(sources) => (
                self.first_reached(sources, field.default.unwrap_or(0), &|value| {
                    self.fit_field(field, value)
                }),
                self.condition(member).filter(|_| field.default.is_none()),
            ),
            _ => return None,
        };
        Some(Step {
            default: when.as_ref().and(self.default(field)),
            when,
            ..self.step(member, bind(value))
        })
    }

    fn patch(&self, member: MemberId) -> Option<Step> {
        let (field, (when, inner)) = (
            self.item[member].as_field()?,
            self.when_written(member, true),
        );
        let action = match (&field.role, field.ty.content()) {
            (Role::Checksum(sum), _) => Action::Sum(self.sum(member, field, sum, None)?),
            (role, _) if matches!(role, Role::Collected(_)) || field.coded_size.is_some() => {
                let mut site = Site::new(member, field);
                let op = inner.field_op(&mut site);
                Action::Transfer(Box::new(Transfer {
                    via: Via::Over(Mark::Before(member)),
                    ..site.transfer(op, Some(inner.var(field.var)))
                }))
            }
            (_, Type::Number(number)) if number.joined().is_none() => Action::Patch(
                self.place(Mark::Before(member)),
                self.number(number, field, true),
                inner.var(field.var),
            ),
            _ => return None,
        };
        Some(self.step(member, action).when(when))
    }

    fn checking(&self, member: MemberId, check: Check) -> Step {
        self.step(member, Action::Check(check, Place::Cursor))
    }

    fn verify_extent(&self, id: ExtentId) -> Step {
        let (noun, note) = self.program.describe(self.id, id);
        let inner = self.looking_from(Vantage::Extent(id));
        let check = Check::Same {
            noun: Some(noun),
            expected: inner.term(&self.item[id].expected()),
            found: self.found(id),
        };
        self.checking(
            self.item[id].member,
            inner.once_seen(&self.item[id].value, check),
        )
        .when(self.having(note.local).0.filter(|_| note.is_optional))
    }

    fn verify_presence(&self, member: MemberId) -> Option<Step> {
        let (field, holds) = (self.item[member].as_field()?, self.condition(member)?);
        let check = match self.default(field).zip(field.default) {
            Some(_) if self.item.is_foreseen(member) => Check::Holds {
                test: Term::binary(BinaryOp::Eq, holds, self.differs(member)),
                expected: "a value other than its default exactly when its condition holds"
                    .to_owned(),
                found: None,
                is_unsupported: false,
            },
            Some((default, number)) => {
                let value = self.var(field.var);
                Check::Holds {
                    found: Some(value.clone())
                        .filter(|value| !value.can_fail && value.ty != ValueType::Opaque),
                    test: Term::binary(
                        BinaryOp::Or,
                        holds,
                        Term::binary(BinaryOp::Eq, value, default),
                    ),
                    expected: format!("its default {number}, since its condition is false"),
                    is_unsupported: false,
                }
            }
            None if field.is_owned() => Check::Presence(field.var, holds),
            None => return None,
        };
        let condition = self.item[member].condition.as_ref()?;
        Some(self.checking(member, self.once_seen(condition, check)))
    }

    fn verify_arm(&self, member: MemberId) -> Option<Step> {
        let (field, (when, inner)) = (
            self.item[member].as_field()?,
            self.when_written(member, false),
        );
        let Type::Match(choice) = field.ty.content() else {
            return None;
        };
        let looking = self.looking_from(Vantage::Tag(member));
        let check = Check::Arm(inner.var(field.var), looking.selector(choice));
        Some(
            self.checking(member, looking.once_seen(&choice.tag, check))
                .when(when),
        )
    }

    fn verify_check(&self, member: MemberId) -> Option<Step> {
        let check = match &self.item[member].kind {
            MemberKind::Assert(check) => check,
            // What decides whether it is there may be known only with the finished bytes.
            MemberKind::Field(field) if field.is_pinned() => {
                let seen = Term::test(TermKind::Sees(Local::Look(Vantage::Origin)));
                let when = super::terms::both(Some(seen), self.condition(member));
                return Some(
                    self.checking(member, self.check(field.check.as_ref()?))
                        .when(when),
                );
            }
            _ => self.item[member].as_field()?.check.as_ref()?,
        };
        let (when, inner) = self.when_written(member, false);
        Some(self.checking(member, inner.check(check)).when(when))
    }
}
