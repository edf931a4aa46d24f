//! Following the steps of a struct.

use std::ops::Range;

use bytespec::__v2::{self as rt, Piece, PoolBase, Sink};
use bytespec::{Result, Writer};
use bytespec_front::ir::{Base, MemberId};
use bytespec_front::program::{
    Action, Check, Covered, Local, Move, PoolRules, Run, Step, Sum, Transfer, Via,
};

use super::{Care, Forms, LateSum, OpenPool, Writing, put_over, respell_sum};
use crate::coding::Coding;
use crate::compiled::Instruction;
use crate::copies::{Copies, LARGEST_COPIED, Toward, offset_in_run};
use crate::eval::{bytes_of, unusable};
use crate::frame::{Datum, Frame, Passed};
use crate::note::Topic;
use crate::slot::Slot;

impl<'a> Writing<'a, '_> {
    /// Writes a struct whose frame has its arguments. Each derived one is then what the value has.
    #[inline]
    pub(super) fn record(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        value: Slot<'a>,
    ) -> Result<()> {
        f.record = value.content(self.store);
        if let Some(order) = f.shape.selected_order(self.store, f.record) {
            f.set_order(Local::ChosenOrder, order);
        }
        if self.store.notes.is_empty() {
            return self.in_order(w, f);
        }
        let own = self
            .store
            .notes
            .get(&(f.record, f.id))
            .map_or(&[][..], |notes| notes);
        let outer = (std::mem::replace(&mut self.notes, own), self.forms.take());
        let is_kept = |&member: &_| {
            self.member_note(Some(member))
                .is_some_and(|note| note.present)
        };
        f.kept = f
            .routine
            .needless
            .iter()
            .map(|&(member, _)| member)
            .filter(is_kept)
            .collect();
        // Several passes would add each entry of a plain pool several times.
        let is_free = || {
            self.pools[1..]
                .iter()
                .all(|pool| matches!(pool, OpenPool::Arranged(..)))
        };
        let result = match self.note(Topic::Whole) {
            Some(layout)
                if layout.is_layout()
                    && self.care >= Care::Cautious
                    && f.routine.is_scattered
                    && is_free() =>
            {
                self.arranged(w, f, layout)
            }
            _ => self.in_order(w, f),
        };
        (self.notes, self.forms) = outer;
        result
    }

    /// Writes each member after the one before, and each entry of a pool after those before it.
    #[inline]
    fn in_order(&mut self, w: &mut Writer, f: &mut Frame<'a>) -> Result<()> {
        if f.routine.pools.is_empty() {
            self.steps(w, f)
        } else {
            self.with_pools(w, f)
        }
    }

    fn with_pools(&mut self, w: &mut Writer, f: &mut Frame<'a>) -> Result<()> {
        let (declared, outer) = (&f.routine.pools, self.pools.len());
        let rules: Vec<_> = declared.iter().map(pool_rules).collect();
        for (pool, index) in declared.iter().zip(outer..) {
            f.set(Local::Var(pool.var), Datum::position(index));
        }
        w.with_pools(&rules, |w, own| {
            self.pools.extend(own.iter().copied().map(OpenPool::Plain));
            self.steps(w, f)?;
            self.pools.truncate(outer);
            Ok(())
        })
    }

    fn steps(&mut self, w: &mut Writer, f: &mut Frame<'a>) -> Result<()> {
        let pieces = self.pieces.len();
        for instruction in &f.routine.write {
            self.instruction(w, f, instruction)?;
        }
        if self.pieces.len() > pieces {
            self.pieces.truncate(pieces);
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn instruction(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        instruction: &'a Instruction,
    ) -> Result<()> {
        let step = &instruction.step;
        match &step.action {
            &Action::Mark(mark) => f.set(Local::Mark(mark), Datum::position(w.position())),
            Action::Run(run) => self.run(w, f, run, &instruction.copies)?,
            _ => w.field(&step.label, |w| self.step(w, f, step))?,
        }
        Ok(())
    }

    fn step(&mut self, w: &mut Writer, f: &mut Frame<'a>, step: &'a Step) -> Result<()> {
        let is_done = self.scope(w, f).holds(step.when.as_ref())?;
        match &step.action {
            Action::Bind(local, term) => {
                let kept = match *local {
                    Local::Var(var) if is_done => self.kept(w, f, var, term)?,
                    _ => None,
                };
                let term = if is_done {
                    Some(term)
                } else {
                    step.default.as_ref()
                };
                let datum = match (kept, term) {
                    (None, Some(term)) => self.scope(w, f).datum(term)?,
                    _ => kept.unwrap_or(Datum::Absent),
                };
                f.set(*local, datum);
                Ok(())
            }
            Action::Transfer(transfer) => self.transfer(w, f, transfer, is_done),
            Action::Reread(reread) if is_done => self.reread(w, f, reread),
            Action::Reread(reread) => {
                let default = step
                    .default
                    .as_ref()
                    .and_then(bytespec_front::program::Term::as_const);
                f.set(
                    Local::Var(reread.var),
                    default.map_or(Datum::Absent, Datum::Number),
                );
                Ok(())
            }
            _ if !is_done => Ok(()),
            Action::Look(look) => {
                f.set(*look, Datum::Look(w.look()));
                Ok(())
            }
            Action::Check(check, _) => match (self.member_note(step.member), check) {
                (Some(note), Check::Holds { .. } | Check::When(..))
                    if note.invalid && self.care > Care::Plain =>
                {
                    Ok(())
                }
                (Some(note), Check::Holds { .. } | Check::Same { .. })
                    if note.unread && !self.store.unread.is_empty() =>
                {
                    Ok(())
                }
                _ => self.scope(w, f).check(check),
            },
            Action::Move(motion) => self.motion(w, f, step.member, motion),
            Action::Patch(place, number, value) => {
                let mut scope = self.scope(w, f);
                let (coding, value) = (scope.coding(number)?, scope.number(value)?);
                coding.patch(w, f.place(*place, w.position()), value)
            }
            Action::Sum(sum) => self.sum(w, f, step.member, sum),
            Action::Mark(_) | Action::Run(_) | Action::Take { .. } | Action::SelectOrder(..) => {
                Err(unusable())
            }
        }
    }

    fn reread(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        reread: &'a bytespec_front::program::Reread,
    ) -> Result<()> {
        let stored = reread
            .stored
            .as_ref()
            .map(|stored| self.scope(w, f).datum(stored))
            .transpose()?;
        let shape = &f.shape.field(reread.var).ok_or_else(unusable)?.shape;
        let store = self
            .with_pins
            .get_or_insert_with(|| Box::new(self.store.clone()));
        let level = store.level();
        let slot = w.reread(f.look(Some(reread.look)), |r| {
            (self.rereader)(self.format, store, r, f, &reread.op, shape)
        })?;
        let is_same = match stored {
            Some(Datum::Slot(stored)) => {
                let digest = |slot| crate::digest::digest(&self.compiled.shapes, store, slot);
                digest(stored) == digest(slot)
            }
            Some(Datum::Number(stored)) => slot.number(store) == Some(stored),
            _ => {
                f.set(Local::Var(reread.var), Datum::of(slot, store));
                return Ok(());
            }
        };
        store.release(level);
        rt::pin_agrees(is_same)
    }

    #[inline]
    fn transfer(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        transfer: &'a Transfer,
        is_done: bool,
    ) -> Result<()> {
        for note in &transfer.notes {
            let datum = match note.local {
                Local::Var(var) if !note.is_optional => {
                    f.lists.remove(&var);
                    Datum::List(var)
                }
                _ => Datum::Absent,
            };
            f.set(note.local, datum);
        }
        if !is_done {
            if let Via::Aside(member) = transfer.via {
                f.set(Local::Bytes(member), Datum::Absent);
            }
            return Ok(());
        }
        let field = f.shape.field(transfer.var).ok_or_else(unusable)?;
        let value = match field.get(self.store, f.record) {
            Some(slot) => self.datum(slot),
            // A default stands in for a field only while its condition is false.
            None if field.offset.is_some() && !f.item.is_foreseen(field.member) => {
                return rt::presence(true, false);
            }
            None => self
                .scope(w, f)
                .datum(transfer.value.as_ref().ok_or_else(unusable)?)?,
        };
        (f.member, f.passed) = (field.member, Passed::default());
        if !self.notes.is_empty() {
            let note = self.member_note(Some(field.member)).filter(|_| {
                (field.has_spellings || field.lists_ends) && self.care >= Care::Cautious
            });
            self.forms = note.map(Forms::new);
        }
        if let Via::Over(mark) = transfer.via {
            return w.rewrite(f.index(Local::Mark(mark)), |w| {
                self.op(w, f, &transfer.op, value)
            });
        }
        let Via::Aside(member) = transfer.via else {
            return self.op(w, f, &transfer.op, value);
        };
        let piece = w.stage(|w| self.op(w, f, &transfer.op, value))?;
        self.hold(f, Local::Bytes(member), piece);
        Ok(())
    }

    #[inline]
    fn run(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        run: &'a Run,
        copies: &Copies,
    ) -> Result<()> {
        self.run.clear();
        self.run.resize(
            if run.size > LARGEST_COPIED {
                0
            } else {
                run.size
            },
            0,
        );
        let slots = self.store.slot(f.record, f.shape.whole.size);
        copies.apply(Toward::Run, slots, &mut self.run, |order| f.order(order));
        let start = w.position();
        for step in copies.others.iter().map(|&index| &run.steps[index]) {
            if let Some(offset) = offset_in_run(step) {
                self.put_run(w, w.position() - start..offset)?;
            }
            w.field(&step.label, |w| self.step(w, f, step))?;
        }
        self.put_run(w, w.position() - start..run.size)?;
        for &(member, offset, size) in copies.padding.iter().filter(|_| !self.notes.is_empty()) {
            let kept = self
                .member_note(Some(member))
                .and_then(|note| note.bytes.as_ref());
            if let Some(kept) = kept.filter(|kept| kept.0.len() == size) {
                put_over(w, start + offset, &kept.0)?;
            }
        }
        Ok(())
    }

    /// Appends a part of the run, which is zeros unless it was copied.
    #[inline]
    fn put_run(&self, w: &mut Writer, range: Range<usize>) -> Result<()> {
        match self.run.get(range.clone()) {
            Some(bytes) => w.put(bytes),
            None => w.field("_", |w| w.zeros(range.len() as u64))?,
        }
        Ok(())
    }

    fn motion(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        member: Option<MemberId>,
        motion: &'a Move,
    ) -> Result<()> {
        match motion {
            Move::Skip(size) => {
                let size = self.scope(w, f).size(size)?;
                self.padding(w, f, member, size)
            }
            Move::Align { to, .. } => {
                let to = self.scope(w, f).size(to)?;
                self.padding(
                    w,
                    f,
                    member,
                    rt::padding(w.position().wrapping_sub(f.start()), to)?,
                )
            }
            Move::Jump(base, offset) => {
                let offset = self.scope(w, f).size(offset)?;
                w.pad_to(f.place(*base, w.position()), offset)
            }
            Move::Fill(..) if member.is_some_and(|member| self.is_misplaced(f, member)) => Ok(()),
            Move::Fill(base, offset) => {
                let offset = self.scope(w, f).size(offset)?;
                w.fill_to(f.place(*base, w.position()), offset)
            }
            Move::Pool { pool, size, .. } => {
                let OpenPool::Plain(pool) = self.pools[f.index(Local::Var(*pool))] else {
                    return Err(unusable());
                };
                let found = w.pool(pool)?;
                size.iter()
                    .try_for_each(|size| self.observe(w, f, size, "size", found.into()))
            }
            Move::EndLooks(first) => {
                w.end_looks(f.look(Some(*first)));
                Ok(())
            }
            Move::EndFront => {
                w.end_region(f.start());
                let own = self.cuts.iter().rposition(|&(end, _)| end < f.start());
                self.settle_cuts(own.map_or(0, |last| last + 1), w.position());
                Ok(())
            }
            Move::CheckTrailer(place, min_size, magic) => {
                w.check_trailer(f.place(*place, w.position()), *min_size, magic)
            }
            Move::Padding(..)
            | Move::Finish
            | Move::OpenPool { .. }
            | Move::EnterTrailer(..)
            | Move::LeaveTrailer => Err(unusable()),
        }
    }

    fn sum(
        &mut self,
        w: &mut Writer,
        f: &Frame<'a>,
        member: Option<MemberId>,
        sum: &'a Sum,
    ) -> Result<()> {
        let (checksum, cursor) = (self.scope(w, f).checksum(sum)?, w.position());
        let at = f.place(sum.at, cursor);
        match &sum.covered {
            Covered::Range(from, to, holes) => {
                let holes: Vec<_> = holes.iter().map(|&hole| f.range(hole, cursor)).collect();
                let parts = self.scope(w, f).parts(sum, (*from, *to), cursor)?;
                w.patch_parts(at, checksum, &parts.list(), &holes);
            }
            Covered::Entry(member) => {
                let entry = self.piece(f, Local::Entry(*member));
                w.patch_sum_of(at, checksum, entry.map_or(&[], Piece::bytes));
            }
            Covered::Plain(data) => {
                let data = self.scope(w, f).datum(data).unwrap_or(Datum::Absent);
                w.patch_sum_of(at, checksum, bytes_of(data, self.store).unwrap_or_default());
            }
            Covered::File => w.patch_file_sum(at, checksum)?,
        }
        let note = self.member_note(member);
        let coding = Coding::Int {
            size: sum.size,
            is_signed: false,
            order: f.order(sum.order),
        };
        if matches!(sum.covered, Covered::File) {
            self.late_sum = Some(LateSum {
                position: at,
                size: sum.size,
                coding,
                note,
            });
            return Ok(());
        }
        let Some(note) = note else {
            return Ok(());
        };
        w.patch(at, sum.size, |bytes| {
            respell_sum(bytes, coding, note);
            Ok(())
        })
    }
}

fn pool_rules(pool: &PoolRules) -> rt::PoolRules {
    rt::PoolRules {
        base: match pool.base {
            None => PoolBase::Pool,
            Some(Base::Struct) => PoolBase::Struct,
            Some(Base::File) => PoolBase::File,
        },
        entry_align: pool.entry_align,
        is_shared: pool.is_shared,
    }
}
