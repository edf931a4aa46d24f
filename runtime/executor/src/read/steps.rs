//! Following the steps of a struct.

use bytespec::__v2::{Extent, Trailer};
use bytespec::{ByteOrder, Error, ErrorKind, Reader, Result};
use bytespec_front::ir::MemberId;
use bytespec_front::program::{Action, Check, Keep, Local, Number, Place, Run, Step, Transfer};

use super::flaws::expect_whole_bytes;
use super::{Detail, Focus, Reading, Site, Watcher};
use crate::coding;
use crate::copies::{Copies, Integer, Toward, offset_in_run};
use crate::eval::unusable;
use crate::frame::{Datum, Frame, Passed};
use crate::inspect::{Flow, Group, Leaf, Node};
use crate::path::{Key, Segment};
use crate::shape::Kind;
use crate::slot::Slot;

/// What a struct that is being read has besides its locals.
pub(super) struct Open<'r, 'p> {
    keep: Keep,
    pub(super) is_shown: bool,
    /// Where its parts lie is being noted.
    pub(super) has_room: bool,
    /// The member that the path leads to, and the rest of the path.
    target: Option<(MemberId, &'p [Segment])>,
    pub(super) extent: Extent,
    pub(super) trailer: Option<Trailer<'r>>,
}

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    /// Reads a struct whose frame has its arguments.
    #[inline]
    pub(super) fn record(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        self.group(r, site, Group::Struct(f.item), |this, r, site| {
            this.steps(r, f, site)
        })
    }

    fn steps(&mut self, r: &mut Reader<'_>, f: &mut Frame<'a>, site: &Site<'a, '_>) -> Result<()> {
        let open = &mut Open {
            keep: site.keep,
            has_room: f.routine.is_scattered && self.detail == Detail::Places,
            is_shown: matches!(site.focus, Focus::On(_)),
            target: match site.focus {
                Focus::Toward(_, [segment, rest @ ..]) => {
                    Some((self.find_field(f, segment)?, rest))
                }
                _ => None,
            },
            extent: Extent::default(),
            trailer: None,
        };
        let (pools, scratch) = (self.pools.len(), self.scratch);
        f.record = site.slot.open(&mut self.store, &self.compiled.shapes);
        let (all, end, first_flaw) = (r.peek(), self.end.take(), self.flaws.len());
        f.first_note = self.notes.len();
        if open.has_room {
            self.open_room(r.position());
        }
        for instruction in &f.routine.read {
            let (step, flaws) = (&instruction.step, self.flaws.len());
            match &step.action {
                _ if instruction.is_pinned && !self.follows_pin(r, f, open, step) => {}
                &Action::Mark(mark) => f.set(Local::Mark(mark), Datum::position(r.position())),
                Action::Run(run) => self.run(r, f, open, run, &instruction.copies)?,
                Action::Transfer(_)
                    if instruction.is_advisory && !self.can_read(r, f, open, step)? =>
                {
                    self.pass_over(r, f, open, step)?
                }
                _ => {
                    let result = r.field(&step.label, |r| self.step(r, f, open, step));
                    self.place_flaws(flaws, |flaw| flaw.at(r.position()).in_field(&step.label));
                    if let Err(error) = result {
                        let is_wanted = open
                            .target
                            .is_some_and(|(target, _)| Some(target) == step.member);
                        if !instruction.is_pinned || is_wanted || !self.can_salvage(&error) {
                            return Err(error);
                        }
                        self.flaws.push(error);
                        self.pass_over(r, f, open, step)?;
                    }
                }
            }
        }
        if self.is_lenient {
            expect_whole_bytes(r, f)?;
        }
        if open.has_room {
            self.close_room(f, all, r.position());
        }
        if let Some(end) = end {
            self.note_end(r, f, end);
        }
        if self.detail >= Detail::Forms
            && !(f.routine.usual.is_empty()
                && f.routine.needless.is_empty()
                && f.unread.is_empty()
                && self.notes.len() == f.first_note)
        {
            self.finish_notes(r, f, site, first_flaw)?;
        }
        self.pools.truncate(pools);
        self.scratch = scratch;
        Ok(())
    }

    /// Only other such fields name a pinned field that is only viewed, so the way to any other part passes it by.
    fn follows_pin(&self, r: &Reader<'_>, f: &Frame<'a>, open: &Open<'_, '_>, step: &Step) -> bool {
        let is_on_the_way = open.target.is_some_and(|(target, _)| {
            Some(target) >= step.member
                && f.item[target]
                    .as_field()
                    .is_some_and(|field| field.is_pinned())
        });
        !self.is_owning && (r.is_validating() || open.is_shown || is_on_the_way)
    }

    /// Tries an advisory pinned field unseen. A path that leads to it gets the error instead.
    #[cold]
    fn can_read(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        open: &Open<'_, '_>,
        step: &'a Step,
    ) -> Result<bool> {
        if !open.is_shown {
            return Ok(open
                .target
                .is_some_and(|(target, _)| Some(target) == step.member));
        }
        let undo = self.checkpoint(f);
        let unseen = &mut Open {
            is_shown: false,
            trailer: None,
            ..*open
        };
        let tried = r.field(&step.label, |r| self.step(r, f, unseen, step));
        undo(self, f);
        match tried {
            Err(error) if error.kind() != ErrorKind::Limit => {
                self.flaws.push(error);
                Ok(false)
            }
            result => result.map(|()| true),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step<'r>(
        &mut self,
        r: &mut Reader<'r>,
        f: &mut Frame<'a>,
        open: &mut Open<'r, '_>,
        step: &'a Step,
    ) -> Result<()> {
        if !self.scope(r, f).holds(step.when.as_ref())? {
            return self.pass_over(r, f, open, step);
        }
        match &step.action {
            Action::Transfer(transfer) => self.transfer(r, f, open, transfer),
            _ => self.act(r, f, open, step),
        }
    }

    fn act<'r>(
        &mut self,
        r: &mut Reader<'r>,
        f: &mut Frame<'a>,
        open: &mut Open<'r, '_>,
        step: &'a Step,
    ) -> Result<()> {
        match &step.action {
            Action::Bind(local, term) => {
                let datum = self.scope(r, f).datum(term)?;
                f.set(*local, datum);
                if let (true, &Local::Var(var), Datum::Number(number)) =
                    (open.is_shown, local, datum)
                    && f.item.shown.iter().any(|shown| shown.var == var)
                {
                    let leaf = Leaf::of_variable(&self.compiled.ir, &f.item[var].ty, number);
                    let name = &f.item[var].name;
                    let node = Node {
                        key: Key::Field(&name.text),
                        name,
                        owner: f.item,
                        field: None,
                        ty: None,
                        order: ByteOrder::Little,
                        op: None,
                        is_unread: false,
                    };
                    self.call(|visitor| visitor.computed(&node, leaf))?;
                }
            }
            Action::SelectOrder(number, constant) => self.select_order(r, f, number, *constant),
            // A computed field is compared only by a reader that checks everything.
            Action::Check(Check::Same { expected, .. }, _)
                if !r.is_validating() && expected.as_const().is_none() => {}
            Action::Check(check, place) => return self.check(r, f, step, check, *place),
            Action::Move(motion) => return self.motion(r, f, open, step.member, motion),
            Action::Sum(sum) if r.is_validating() => return self.check_sum(r, f, step, sum),
            Action::Sum(_) => {}
            Action::Mark(_)
            | Action::Run(_)
            | Action::Transfer(_)
            | Action::Take { .. }
            | Action::Look(_)
            | Action::Reread(_)
            | Action::Patch(..) => {
                return Err(unusable());
            }
        }
        Ok(())
    }

    fn check(
        &mut self,
        r: &mut Reader<'_>,
        f: &Frame<'a>,
        step: &Step,
        check: &'a Check,
        place: Place,
    ) -> Result<()> {
        let error = match (self.scope(r, f).check(check), place) {
            (Ok(()), _) => return Ok(()),
            (Err(error), Place::Cursor) => error,
            (Err(error), _) => error.at(f.place(place, 0)),
        };
        let is_derived_string = || {
            (step.member.and_then(|member| f.item[member].as_field())).is_some_and(|field| {
                field.as_derived_tag().is_some() && !f.item[field.var].ty.is_number()
            })
        };
        let numbers = match check {
            _ if !self.is_lenient || error.kind() == ErrorKind::Limit => return Err(error),
            // A spelling can keep a derived tag that has no arm only if it is a number.
            Check::Holds { .. } if is_derived_string() => return Err(error),
            Check::Holds { .. } => None,
            Check::Same {
                expected, found, ..
            } if expected.as_const().is_none() => {
                let r = &mut r.unlimited();
                Some((
                    self.scope(r, f).number(expected)?,
                    self.scope(r, f).number(found)?,
                ))
            }
            // With another magic or constant, the bytes are not of this type at all.
            _ => return Err(error),
        };
        self.tolerate(f, step.member, error, numbers);
        Ok(())
    }

    /// Provides what a step would have, had it been done.
    fn pass_over(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        open: &Open<'_, '_>,
        step: &'a Step,
    ) -> Result<()> {
        let local = match &step.action {
            Action::Bind(local, _) => *local,
            Action::Transfer(transfer) => {
                if open
                    .target
                    .is_some_and(|(target, _)| Some(target) == step.member)
                {
                    let name = &step.label;
                    return Err(
                        self.missing(format!("`{name}` is absent, since its condition is false"))
                    );
                }
                for note in &transfer.notes {
                    f.set(note.local, Datum::Absent);
                }
                if let Some(field) = f.shape.field(transfer.var) {
                    field.remove(&mut self.store, f.record);
                }
                Local::Var(transfer.var)
            }
            _ => return Ok(()),
        };
        let default = step
            .default
            .as_ref()
            .map(|term| self.scope(r, f).datum(term));
        f.set(local, default.transpose()?.unwrap_or(Datum::Absent));
        Ok(())
    }

    #[inline]
    fn transfer(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        open: &Open<'_, '_>,
        transfer: &'a Transfer,
    ) -> Result<()> {
        let (var, field) = (
            transfer.var,
            f.shape.field(transfer.var).ok_or_else(unusable)?,
        );
        let at = field.put(&mut self.store, f.record).unwrap_or_else(|| {
            let at = self.scratch;
            self.store.extend(at, field.shape.size);
            self.scratch = at.plus(field.shape.size);
            at
        });
        let node = |f: &Frame<'a>| {
            let (name, declared) = (&f.item[var].name, f.item[field.member].as_field());
            Node {
                key: Key::Field(&name.text),
                name,
                owner: f.item,
                field: declared,
                ty: declared.map(|field| field.ty.unsized_type()),
                order: declared.map_or(ByteOrder::Little, |field| f.order(field.order)),
                op: Some(&transfer.op),
                is_unread: false,
            }
        };
        let start = r.position();
        f.passed = Passed::default();
        let (last, slot) = (
            open.target.map(|(target, _)| target),
            Slot(&field.shape, at),
        );
        let mut site = Site {
            slot,
            keep: match field.shape.kind {
                _ if self.is_owning => Keep::Content,
                Kind::Number(_) => Keep::Content,
                _ => f.routine.keep(var, open.keep, last),
            },
            focus: Focus::Off,
        };
        match open.target {
            Some((target, rest)) if target == field.member => {
                (site.focus, site.keep) = (Focus::Toward(node(f), rest), Keep::Nothing);
            }
            _ if open.is_shown => site.focus = Focus::On(node(f)),
            _ => {}
        }
        f.member = field.member;
        if (field.has_spellings || field.lists_ends) && self.detail >= Detail::Forms {
            self.spelt_field(r, f, field.member, &transfer.op, &site)?;
        } else {
            self.op(r, f, &transfer.op, &site)?;
        }
        if f.item.layout.looks_around {
            f.set(
                Local::Bytes(field.member),
                Datum::position(r.position().saturating_sub(start)),
            );
        }
        if field.offset.is_none() {
            f.set(Local::Var(var), Datum::of(slot, &self.store));
        }
        Ok(())
    }

    #[inline]
    fn run<'r>(
        &mut self,
        r: &mut Reader<'r>,
        f: &mut Frame<'a>,
        open: &mut Open<'r, '_>,
        run: &'a Run,
        copies: &Copies,
    ) -> Result<()> {
        let (start, Some(bytes)) = (r.position(), r.peek().get(..run.size)) else {
            return Err(self.short_run(r, f, open, run));
        };
        let slots = self.store.slot_mut(f.record, f.shape.whole.size);
        copies.apply(Toward::Slots, bytes, slots, |order| f.order(order));
        if open.is_shown || open.target.is_some() {
            for (step, integer) in run.steps.iter().zip(&copies.integers) {
                let integer = integer.as_ref().filter(|_| open.is_shown);
                match integer.and_then(|integer| self.show_integer(f, integer)) {
                    Some(flow) => _ = self.call(|_| flow)?,
                    None => self.step_of_run(r, f, open, step, start..start + run.size)?,
                }
            }
        } else {
            for &(member, offset, size) in &copies.padding {
                self.note_padding(f, member, &bytes[offset..offset + size], false);
            }
            for &index in &copies.others {
                self.step_of_run(r, f, open, &run.steps[index], start..start + run.size)?;
            }
        }
        r.locate((start + run.size - r.position()) as u64);
        Ok(())
    }

    /// Shows an integer that is in its slot, if the visitor takes it as it is. Most of a large dump is these.
    #[inline(always)]
    fn show_integer(&mut self, f: &Frame<'a>, integer: &Integer) -> Option<Flow> {
        let value = integer.cell.get(self.store.tail(f.record));
        self.visitor.as_deref_mut()?.integer(&integer.key, value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_of_run<'r>(
        &mut self,
        r: &mut Reader<'r>,
        f: &mut Frame<'a>,
        open: &mut Open<'r, '_>,
        step: &'a Step,
        run: std::ops::Range<usize>,
    ) -> Result<()> {
        let own = offset_in_run(step).map(|offset| run.start + offset);
        if let Some(start) = own {
            r.locate((start - r.position()) as u64);
        }
        let (flaws, place) = (self.flaws.len(), |error: Error| {
            error.at(own.unwrap_or(run.end)).in_field(&step.label)
        });
        let result = self.step(r, f, open, step).map_err(place);
        self.place_flaws(flaws, place);
        result
    }

    /// The error for a run that does not fit, after the visitor has seen the members that do.
    #[cold]
    fn short_run<'r>(
        &mut self,
        r: &mut Reader<'r>,
        f: &mut Frame<'a>,
        open: &mut Open<'r, '_>,
        run: &'a Run,
    ) -> Error {
        let parts: Vec<_> = run
            .parts
            .iter()
            .map(|(name, size)| (name.as_str(), *size))
            .collect();
        let (error, start, room) = (r.short_run(&parts), r.position(), r.remaining());
        let ends = parts.iter().scan(0, |end, (_, size)| {
            Some(*end + size).inspect(|&next| *end = next)
        });
        let fitting = ends.take_while(|&end| end <= room).last().unwrap_or(0);
        if open.is_shown || open.target.is_some() {
            let fits = |step: &&Step| offset_in_run(step).is_none_or(|offset| offset < fitting);
            // Salvaging also shows the member that is cut.
            let shown =
                run.steps.iter().take_while(fits).count() + usize::from(self.format.is_salvaging);
            for step in run.steps.iter().take(shown) {
                // The run's own error comes before any of its members', which are of no use.
                let _ = self.step_of_run(r, f, open, step, start..start + run.size);
                if self.outcome.is_some() {
                    break;
                }
            }
        }
        error
    }

    /// Chooses big-endian if the number that comes next matches in that order.
    fn select_order(
        &mut self,
        r: &Reader<'_>,
        f: &mut Frame<'a>,
        number: &Number,
        constant: Option<i128>,
    ) {
        let coding = coding::Coding::new(&number.form, ByteOrder::Big, |_| Err(unusable()));
        let is_big = coding
            .and_then(|coding| coding.read(&mut r.clone()))
            .is_ok_and(|found| match constant {
                Some(constant) => found == constant,
                None => self.compiled.shapes.check(number.value, found).is_ok(),
            });
        f.set_order(Local::ChosenOrder, ByteOrder::big_if(is_big));
        if let Some(offset) = f.shape.order {
            self.store.set_int(f.record.plus(offset), 1, is_big.into());
        }
    }
}
