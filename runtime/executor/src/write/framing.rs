//! Writing a value that a delimiter or filler follows, or the bytes that stand for one.

use bytespec::{Result, Writer};
use bytespec_front::ir::{Delimiter, Encoding, Ending, Order, StructId, ValueType};
use bytespec_front::program::{Op, Source, Term};

use super::{Care, Writing, put_over};
use crate::digest::outline;
use crate::frame::{Datum, Frame};
use crate::mark::mark;
use crate::note::{self, Topic, bare_struct};
use crate::sequence::{Kept, Sequence};
use crate::store::At;

impl<'a, 's> Writing<'a, 's> {
    /// The bytes that a value stands for, if those did not read.
    #[inline]
    pub(super) fn unread(&self, value: Datum<'a>) -> Option<&'s [u8]> {
        match value {
            Datum::Slot(slot) => slot.unread(self.store),
            _ => None,
        }
    }

    /// Writes such bytes in place of what `op` would.
    #[cold]
    pub(super) fn put_unread(&mut self, w: &mut Writer, op: &Op, bytes: &[u8]) {
        let has_offsets = |op: &Op| match op {
            Op::Region(source, _) => matches!(**source, Source::Pool { .. }),
            Op::Call(call) => {
                let item = &self.compiled.ir[call.id];
                item.params
                    .iter()
                    .any(|&param| item[param].ty == ValueType::Pool)
            }
            _ => false,
        };
        self.has_blind_offsets |= op.all().into_iter().any(has_offsets);
        w.put(bytes);
    }

    /// Writes what is in a region that can be kept as bytes.
    #[inline]
    pub(super) fn content(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        inner: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        match self.unread(value) {
            Some(bytes) => {
                self.put_unread(w, inner, bytes);
                Ok(())
            }
            None => self.op(w, f, inner, value),
        }
    }

    pub(super) fn delimited(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        (declared, text): (&'a Delimiter, Option<(Encoding, Order)>),
        inner: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        let (delimiter, cuts) = (self.scope(w, f).delimiter(declared, text)?, self.cuts.len());
        // A spelling may be what makes the delimiter stand out, so only reading back can check it.
        if !self.has_spelling() {
            return w.delimited(&delimiter, |w| self.content(w, f, inner, value));
        }
        let size = w.region(|w| self.content(w, f, inner, value))?;
        self.settle_cuts(cuts, w.position());
        // With neither bytes nor a delimiter, an element is not there at all.
        let may_be_cut = size > 0 || self.care == Care::All || !f.lists_ends();
        let mut kept = self.kept_end(f, inner, value);
        if kept.is_some_and(<[u8]>::is_empty)
            && !(may_be_cut && self.cut_short(w.position(), f, Some(f.member)))
        {
            kept = None;
        }
        // A new line ends as all the others do. A struct is not among them, since it has a note of its own.
        let is_listed = self.struct_with_end(inner, value).is_none();
        match kept.or(self
            .ends(value)
            .filter(|_| is_listed)
            .and_then(|ends| ends.common))
        {
            Some(kept) => w.put(kept),
            None if declared.ending == Ending::Terminated => {
                delimiter.bytes().for_each(|byte| w.put(&[byte]))
            }
            None => {}
        }
        Ok(())
    }

    pub(super) fn padded(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        (size, filler): (&'a Term, u8),
        inner: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        let (size, cuts, mut end) = (self.scope(w, f).size(size)?, self.cuts.len(), 0);
        let is_surveying = self.is_surveying();
        let mut write = |w: &mut Writer| self.op(w, f, inner, value).map(|()| end = w.position());
        if is_surveying {
            // The plain bytes need not fit where their spelling does.
            w.region(write)?;
            w.put(&[filler]);
        } else {
            w.padded(size, filler, &mut write)?;
        }
        self.cuts.truncate(cuts);
        match self.kept_end(f, inner, value) {
            Some(kept) if end + kept.len() <= w.position() => {
                put_over(w, w.position() - kept.len(), kept)
            }
            _ => Ok(()),
        }
    }

    /// The key of the struct that has the note on what follows a value, if there is one.
    fn struct_with_end(&self, inner: &Op, value: Datum<'a>) -> Option<(At, StructId)> {
        match value {
            Datum::Slot(slot) if self.unread(value).is_none() => {
                bare_struct(inner).map(|id| (slot.content(self.store), id))
            }
            _ => None,
        }
    }

    /// The spellings of the current field's delimiters or fillers after such a value.
    fn ends(&mut self, value: Datum<'a>) -> Option<&mut Sequence<'s>> {
        let height = match value {
            Datum::Slot(slot) => slot.0.height(),
            _ => 0,
        };
        self.forms.as_mut()?.ends.get_mut(height)
    }

    /// The bytes that a file had for the delimiter or filler of a value, if they were unusual.
    fn kept_end(&mut self, f: &mut Frame<'a>, inner: &Op, value: Datum<'a>) -> Option<&'s [u8]> {
        if !self.has_spelling() {
            return None;
        }
        let (note, number) = match self.struct_with_end(inner, value) {
            Some(key) => {
                let notes = self.store.notes.get(&key)?;
                (note::find(notes, Topic::Whole), 0)
            }
            None if f.lists_ends() => {
                let mark = self
                    .unread(value)
                    .map_or_else(|| outline(self.store, value), mark);
                let (Kept::Same(bytes) | Kept::Edited(bytes)) = self.ends(value)?.next(&mark)?;
                return Some(bytes);
            }
            None => {
                f.passed.fillers += 1;
                (self.member_note(Some(f.member)), f.passed.fillers - 1)
            }
        };
        Some(&note?.fillers.get(&number)?.0)
    }
}
