//! Writing one value.

use std::cell::RefCell;

use bytespec::__v2::{self as rt, Piece, Sink};
use bytespec::{ByteOrder, Error, Pool, Result, Writer};
use bytespec_front::program::{
    Argument, Branch, Call, Extent, Goal, Local, Loop, Op, Repeat, Source,
};

use super::{OpenPool, Writing};
use crate::coding;
use crate::compiled::row_of;
use crate::copies::{LARGEST_COPIED, Row, Toward, plain_number, reverse_each};
use crate::eval::{Scope, bytes_of, unusable};
use crate::frame::{Datum, Frame};
use crate::note::{has_spellings, own_size};
use crate::slot::Slot;
use crate::store::Blob;

impl<'a> Writing<'a, '_> {
    #[inline]
    pub(super) fn op(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        op: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        if !self.store.unread.is_empty()
            && let Some((size, bytes)) = own_size(op).zip(self.unread(value))
        {
            self.put_unread(w, op, bytes);
            return rt::agrees("size", self.scope(w, f).size(size)?, bytes.len() as u64);
        }
        if self.forms.is_some() && has_spellings(op) {
            return self.spelt(w, f, op, value);
        }
        self.plain_op(w, f, op, value)
    }

    /// [`op`](Self::op), whatever the spelling. An unoptimized build gives each arm's temporaries room on the
    /// stack, so whatever a recursive struct passes through leaves the other cases to functions of their own.
    #[inline]
    pub(super) fn plain_op(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        op: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        match (op, &value) {
            (Op::Region(source, inner), _) => self.region(w, f, source, inner, value),
            (Op::Loop(array), &Datum::Slot(slot)) => {
                self.match_elements(w, f, |this, w, f| this.array(w, f, array, slot))?;
                self.array(w, f, array, slot)
            }
            (Op::Branch(branch), &Datum::Slot(slot)) => self.branch(w, f, branch, slot),
            (Op::Call(call), &Datum::Slot(slot)) => self.single(w, f, call, slot),
            _ => self.leaf(w, f, op, value),
        }
    }

    fn branch(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        branch: &'a Branch,
        slot: Slot<'a>,
    ) -> Result<()> {
        let (index, name, data) = slot.arm(self.store).ok_or_else(unusable)?;
        match &branch.arms[index].op {
            Some(op) => w.field(name, |w| self.op(w, f, op, self.datum(data))),
            None => Ok(()),
        }
    }

    /// Writes a struct that shares its arguments with no other.
    fn single(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        call: &'a Call,
        slot: Slot<'a>,
    ) -> Result<()> {
        let mut callee = self.callee(w, f, call)?;
        self.call(w, f, call, &mut callee, slot)?;
        self.spare.recycle(callee);
        Ok(())
    }

    /// Writes a value that holds no struct.
    fn leaf(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        op: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        let store = self.store;
        match (op, value) {
            (Op::Number(number), Datum::Number(value)) => {
                self.scope(w, f).coding(number)?.write(w, value)
            }
            (Op::Bytes(_) | Op::Loop(_), Datum::List(_) | Datum::Zeros(_)) => {
                self.match_elements(w, f, |this, w, f| this.derived(w, f, op, value))?;
                self.derived(w, f, op, value)
            }
            (Op::Text(op), Datum::Bytes(text)) => {
                let (encoding, framing) = self.scope(w, f).text(op)?;
                w.text(encoding, framing, &String::from_utf8_lossy(text))
            }
            (Op::Bytes(op), _) => {
                let bytes = bytes_of(value, store).ok_or_else(unusable)?;
                if let Some(count) = &op.count {
                    self.observe(w, f, count, "count", bytes.len() as i128)?;
                }
                w.put(bytes);
                Ok(())
            }
            (Op::Text(op), Datum::Slot(slot)) => {
                let (Some(Blob::Text(text)), (encoding, framing)) =
                    (slot.blob(store), self.scope(w, f).text(op)?)
                else {
                    return Err(unusable());
                };
                w.text(encoding, framing, text)
            }
            (Op::Stream(op), Datum::Slot(slot)) => {
                let Some(Blob::Stream(data)) = slot.blob(store) else {
                    return Err(unusable());
                };
                if let Some(size) = &op.plain_size {
                    self.observe(w, f, size, "plain size", data.plain.len() as i128)?;
                }
                w.compressed(coding::codec(op.codec)?, data);
                Ok(())
            }
            (
                Op::Number(_)
                | Op::Region(..)
                | Op::Text(_)
                | Op::Stream(_)
                | Op::Loop(_)
                | Op::Branch(_)
                | Op::Call(_),
                _,
            ) => Err(unusable()),
        }
    }

    /// Notes what the data has for an extent, or holds the data to it if it is given.
    #[inline]
    pub(super) fn observe(
        &self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        extent: &'a Extent,
        noun: &str,
        found: i128,
    ) -> Result<()> {
        match extent {
            Extent::Given(term) => return rt::agrees(noun, self.scope(w, f).number(term)?, found),
            Extent::Foreseen(terms) => {
                let mut scope = self.scope(w, f);
                if scope.test(&terms.0)? {
                    return rt::agrees(noun, scope.number(&terms.1)?, found);
                }
            }
            Extent::Noted(local) => f.set(*local, Datum::Number(found)),
            Extent::Settled => {}
        }
        Ok(())
    }

    #[inline]
    fn region(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        source: &'a Source,
        inner: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        match source {
            Source::Size(size) => self.sized(w, f, size, inner, value),
            Source::Recursion(_) => w.recurse(|w| self.op(w, f, inner, value)),
            _ => self.rarer_region(w, f, source, inner, value),
        }
    }

    fn sized(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        size: &'a Extent,
        inner: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        let cuts = self.cuts.len();
        let found = w.region(|w| self.content(w, f, inner, value))?;
        self.settle_cuts(cuts, w.position());
        // A survey has the plain bytes, which need not fill the room that their spelling does.
        if self.is_surveying() && !matches!(size, Extent::Noted(_)) {
            return Ok(());
        }
        self.observe(w, f, size, "size", found.into())
    }

    fn rarer_region(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        source: &'a Source,
        inner: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        match source {
            Source::Pool {
                pool,
                offset,
                goal,
                entry,
                ..
            } => {
                let (found, piece) = match self.pools[f.index(Local::Var(*pool))] {
                    OpenPool::Plain(pool) => self.entry(w, f, pool, goal.as_ref(), inner, value),
                    OpenPool::Arranged(room, pool) => self.arranged_entry(
                        w,
                        f,
                        (room, pool),
                        goal.as_ref(),
                        entry.is_some(),
                        (inner, value),
                    ),
                }?;
                if let Some(member) = *entry {
                    self.hold(f, Local::Entry(member), piece);
                }
                self.observe(w, f, offset, "offset", found.into())
            }
            &Source::Follow {
                ref base,
                is_back,
                is_signed,
                ..
            } => {
                let (Datum::Number(bits), base) = (value, self.scope(w, f).size(base)?) else {
                    return Err(unusable());
                };
                let number = w.follow(rt::Target::from_bits(bits), base, is_back, is_signed)?;
                self.op(w, f, inner, Datum::Number(number))
            }
            Source::Via(coder) => {
                self.match_elements(w, f, |this, w, f| this.coded(w, f, coder, inner, value))?;
                self.coded(w, f, coder, inner, value)
            }
            Source::Whole => w.whole_bytes(|w| self.op(w, f, inner, value)),
            Source::Staged(member) => {
                w.append(self.piece(f, Local::Bytes(*member)).ok_or_else(unusable)?);
                Ok(())
            }
            Source::Delimiter(delimiter, text) => {
                self.delimited(w, f, (delimiter, *text), inner, value)
            }
            Source::Room(size, filler) => self.padded(w, f, (size, *filler), inner, value),
            Source::Around(before, after) => {
                self.chores(w, f, before, false)?;
                self.op(w, f, inner, value)?;
                self.chores(w, f, after, false)
            }
            Source::Unwritten => Ok(()),
            Source::Size(_)
            | Source::Recursion(_)
            | Source::Pin { .. }
            | Source::Sealed
            | Source::Seeing
            | Source::Among(_) => Err(unusable()),
        }
    }

    /// Adds an entry to a plain pool, and returns its offset and its bytes.
    fn entry(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        pool: Pool,
        goal: Option<&'a Goal>,
        inner: &'a Op,
        value: Datum<'a>,
    ) -> Result<(u64, Piece)> {
        match goal {
            None => w.pooled(pool, |w| self.op(w, f, inner, value)),
            Some(Goal::Exact(goal)) => {
                let goal = self.scope(w, f).size(goal)?;
                w.pooled_at(pool, goal, |w| self.op(w, f, inner, value))
            }
            Some(Goal::Next(free, goal)) => {
                let (peeks, compiled, store, cursor, f) = (
                    self.format,
                    self.compiled,
                    self.store,
                    w.position(),
                    RefCell::new(f),
                );
                let next = |offset: u64| {
                    let (frame, cursor) = (&mut f.borrow_mut(), &mut { cursor });
                    frame.set(*free, Datum::Number(offset.into()));
                    Scope {
                        compiled,
                        store,
                        frame,
                        cursor,
                        peeks,
                        peeked: &Datum::Absent,
                        items: None,
                    }
                    .size(goal)
                };
                w.pooled_from(pool, next, |w| {
                    self.op(w, &mut f.borrow_mut(), inner, value)
                })
            }
        }
    }

    #[inline]
    fn callee(&mut self, w: &mut Writer, f: &Frame<'a>, call: &'a Call) -> Result<Frame<'a>> {
        let callee = self
            .spare
            .frame(self.compiled, call.id, f.order(call.order));
        self.scope(w, f).pass_arguments(call, callee)
    }

    #[inline]
    fn call(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        call: &'a Call,
        callee: &mut Frame<'a>,
        value: Slot<'a>,
    ) -> Result<()> {
        self.record(w, callee, value)?;
        for (&param, arg) in callee.item.params.iter().zip(&call.args) {
            if let (Argument::Found(extent), Datum::Number(found)) =
                (arg, callee.get(Local::Var(param)))
            {
                self.observe(w, f, extent, "argument", found)?;
            }
        }
        Ok(())
    }

    /// Holds an array to its count or its sentinel.
    fn check_length(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        array: &'a Loop,
        slot: Slot<'a>,
    ) -> Result<()> {
        let (store, elements) = (self.store, slot.elements(self.store));
        match &array.repeat {
            Repeat::Count(count) => self.observe(w, f, count, "count", elements.len() as i128)?,
            Repeat::Until(it, test) => {
                let (len, mut sentinel) = (elements.len(), None);
                for (index, element) in elements.clone().enumerate() {
                    f.set(Local::Var(*it), Datum::of(element, store));
                    if self.scope(w, f).test(test)? {
                        sentinel = Some(index);
                        break;
                    }
                }
                if sentinel.is_none_or(|index| index + 1 < len) {
                    let found =
                        sentinel.map_or("none".to_owned(), |index| format!("one at index {index}"));
                    return Err(Error::invalid("a sentinel as the last element", found));
                }
            }
            Repeat::ToEnd | Repeat::While(_) | Repeat::For(_) => {}
        }
        if let Some((test, expected)) = &array.when_empty
            && elements.len() == 0
            && !self.scope(w, f).test(test)?
        {
            return Err(Error::invalid(expected, "otherwise"));
        }
        Ok(())
    }

    fn array(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        array: &'a Loop,
        slot: Slot<'a>,
    ) -> Result<()> {
        let (store, elements) = (self.store, slot.elements(self.store));
        self.check_length(w, f, array, slot)?;
        if array.round.is_some() || matches!(array.repeat, Repeat::For(_)) {
            return self.one_by_one(w, f, array, slot);
        }
        if let Some((width, order)) = plain_number(&array.element) {
            let (start, size) = (w.position(), elements.len() * width);
            w.put(store.slot(slot.content(store), size));
            if f.order(order) == ByteOrder::Big {
                w.patch(start, size, |bytes| {
                    reverse_each(bytes, width);
                    Ok(())
                })?;
            }
            return Ok(());
        }
        let Some(call) = array.shared_call() else {
            let mut numbered = elements.enumerate();
            return numbered.try_for_each(|(index, element)| {
                w.element(index, |w| {
                    self.op(w, f, &array.element, self.datum(element))
                })
            });
        };
        let mut callee = self.callee(w, f, call)?;
        if let Some(row) = self.row(call, &callee, slot) {
            self.rows(w, row, &callee, slot);
        } else {
            for (index, element) in elements.enumerate() {
                w.element(index, |w| self.call(w, f, call, &mut callee, element))?;
            }
        }
        self.spare.recycle(callee);
        Ok(())
    }

    /// The struct that each element of an array is, if its bytes are only to be moved, with no spelling to put back.
    fn row(&self, call: &Call, callee: &Frame<'a>, array: Slot<'a>) -> Option<Row<'a>> {
        let row = row_of(&callee.routine.write)?;
        let is_spelt = !self.store.notes.is_empty() && !row.copies.padding.is_empty();
        let is_observed = (call.args.iter()).any(|arg| matches!(arg, Argument::Found(_)));
        (!is_spelt && !is_observed && array.0.element().is_inline_record()).then_some(row)
    }

    fn rows(&mut self, w: &mut Writer, row: Row<'a>, callee: &Frame<'a>, array: Slot<'a>) {
        let size = array.0.element().size;
        let len = array.elements(self.store).len();
        let slots = self.store.slot(array.content(self.store), len * size);
        for batch in slots.chunks(LARGEST_COPIED / row.size * size) {
            self.run.clear();
            self.run.resize(batch.len() / size * row.size, 0);
            for (slot, bytes) in batch
                .chunks_exact(size)
                .zip(self.run.chunks_exact_mut(row.size))
            {
                (row.copies).apply(Toward::Run, slot, bytes, |order| callee.order(order));
            }
            w.put(&self.run);
        }
    }
}
