//! Writing what the notes of a struct say, wherever that still fits.

use bytespec::__v2::Sink;
use bytespec::__v2::codes::Code;
use bytespec::{Error, Limits, Reader, Result, Writer};
use bytespec_front::ir::{Expr, ExprKind, ExtentUsage, Field, MemberId, VarId};
use bytespec_front::program::{self, Coder, Local, Op, Term};

use super::{Care, Forms, Stage, Writing};
use crate::coded::{copy_bits, finish_byte};
use crate::coding::Coding;
use crate::frame::{Datum, Frame};
use crate::mark::mark;
use crate::note::{self, Note, Topic};
use crate::respell;
use crate::sequence::{Kept, Sequence};

impl<'a, 's> Writing<'a, 's> {
    /// The note of the innermost struct on this topic, if it is to be used.
    #[inline]
    pub(super) fn note(&self, topic: Topic) -> Option<&'s Note> {
        note::find(self.notes, topic).filter(|note| match self.care {
            Care::All | Care::Cautious => true,
            Care::Flaws => note.is_flaw(),
            Care::Plain => note.unread,
        })
    }

    #[inline]
    pub(super) fn member_note(&self, member: Option<MemberId>) -> Option<&'s Note> {
        self.note(Topic::Member(member?))
    }

    /// What a derived variable had in the file, if that is to be written in place of what `term` gives.
    #[inline]
    pub(super) fn kept(
        &self,
        w: &mut Writer,
        f: &Frame<'a>,
        var: VarId,
        term: &'a Term,
    ) -> Result<Option<Datum<'a>>> {
        if self.notes.is_empty() && self.store.unread.is_empty() {
            return Ok(None);
        }
        let note = self.note(Topic::of_var(f.item, var));
        if let Some((user, tags)) = f.item.field_of(var).and_then(Field::as_derived_tag) {
            let slot = f
                .shape
                .field(user)
                .and_then(|user| user.get(self.store, f.record));
            let is_unread = slot.is_some_and(|slot| slot.unread(self.store).is_some());
            return is_unread.then(|| kept_tag(note, tags)).transpose();
        }
        let Some(note) = note else {
            return Ok(None);
        };
        let is_same = match note.usual {
            // In a flawed file, what is computed need not fit its field.
            Some(usual) => self.scope(w, f).number(term.unfitted())? == usual,
            None if note.unread => !self.store.unread.is_empty(),
            None => (f.item.sources_of(var).iter())
                .all(|&extent| f.get(Local::Found(extent)).is_absent()),
        };
        Ok(note.value.filter(|_| is_same).map(Datum::Number))
    }

    /// Whether a member's derived offset failed its check in the file. It is then not padded up to one that would pass.
    pub(super) fn is_misplaced(&self, f: &Frame<'a>, member: MemberId) -> bool {
        let is_invalid =
            |var| (self.note(Topic::of_var(f.item, var))).is_some_and(|note| note.invalid);
        let mut extents = f.item.paddable_extents(member);
        self.care >= Care::Cautious
            && extents.any(|id| matches!(f.item[id].usage, ExtentUsage::Derives { var, .. } if is_invalid(var)))
    }

    /// Appends `size` bytes of padding.
    #[inline]
    pub(super) fn padding(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        member: Option<MemberId>,
        size: u64,
    ) -> Result<()> {
        let Some((note, Some(bytes))) = self
            .member_note(member)
            .map(|note| (note, note.bytes.as_ref()))
        else {
            return w.zeros(size);
        };
        let kept = if bytes.0.len() as u64 <= size {
            &bytes.0[..]
        } else {
            &[]
        };
        w.put(kept);
        if note.cut && self.cut_short(w.position(), f, member) {
            return Ok(());
        }
        w.zeros(size - kept.len() as u64)
    }

    /// Whether a part may lack its last bytes, which it can only at the end of its region.
    pub(super) fn cut_short(
        &mut self,
        end: usize,
        f: &mut Frame<'a>,
        member: Option<MemberId>,
    ) -> bool {
        let mut key = ((f.record, f.id, member), 0);
        if member == Some(f.member) {
            key.1 = f.passed.cuts;
            f.passed.cuts += 1;
        }
        self.cuts.push((end, key));
        self.care == Care::All || !self.misplaced.contains(&key)
    }

    /// Notes which parts since the first so many were cut short, although the region goes on to `end`.
    #[inline]
    pub(super) fn settle_cuts(&mut self, since: usize, end: usize) {
        if self.cuts.len() > since {
            let early = self
                .cuts
                .drain(since..)
                .filter(|&(position, _)| position != end);
            self.misplaced.extend(early.map(|(_, key)| key));
        }
    }

    /// Finds the element that each spelling of an array now belongs to, by writing the array once aside.
    pub(super) fn match_elements(
        &mut self,
        w: &mut Writer,
        f: &Frame<'a>,
        write: impl FnOnce(&mut Self, &mut Writer, &mut Frame<'a>) -> Result<()>,
    ) -> Result<()> {
        let Some(Forms { note, .. }) = self.forms.take_if(|forms| forms.stage == Stage::Unmatched)
        else {
            return Ok(());
        };
        let is_stored = f.item[f.member]
            .as_field()
            .is_some_and(|field| field.is_owned() && !field.is_anchored());
        let key = (f.record, f.id, Some(f.member));
        self.forms = self.surveyed.remove(&key);
        if self.forms.is_none() {
            self.forms = Some(Forms {
                note,
                values: Sequence::surveying(&note.elements),
                coded: Sequence::surveying(&note.coded),
                ends: note
                    .ends
                    .iter()
                    .map(|own| Sequence::surveying(own))
                    .collect(),
                stage: Stage::Surveying,
            });
            let (cuts, restore) = (self.cuts.len(), w.checkpoint());
            self.surveys += 1;
            w.stage(|w| write(self, w, &mut f.clone()))?;
            self.surveys -= 1;
            self.cuts.truncate(cuts);
            restore(w);
            if let Some(forms) = &mut self.forms {
                for sequence in forms
                    .ends
                    .iter_mut()
                    .chain([&mut forms.values, &mut forms.coded])
                {
                    sequence.settle(!is_stored);
                }
                forms.stage = Stage::Matched;
            }
        }
        if self.surveys > 0 && is_stored {
            self.surveyed
                .extend(self.forms.clone().map(|forms| (key, forms)));
        }
        Ok(())
    }

    pub(super) fn is_surveying(&self) -> bool {
        (self.forms.as_ref()).is_some_and(|forms| forms.stage == Stage::Surveying)
    }

    /// Writes a value that [has spellings](crate::note::has_spellings).
    pub(super) fn spelt(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        op: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        if matches!(op, Op::Region(..)) {
            return self.plain_op(w, f, op, value);
        }
        let mut outer = self.forms.take();
        let plain = w.stage(|w| self.plain_op(w, f, op, value).and_then(|()| finish_byte(w)))?;
        let (own, mut kept) = (mark(plain.bytes()), None);
        if let Some(forms) = &mut outer {
            kept = match forms.values.next(&own).or(forms.only(&own)) {
                Some(Kept::Same(bytes)) => Some(bytes.to_vec()),
                Some(Kept::Edited(old)) => self.alike(w, f, op, old, plain.bytes())?,
                None => None,
            };
        }
        self.forms = outer;
        if let Op::Number(number) = op
            && let Coding::Coded(code) = self.scope(w, f).coding(number)?
            && code.coding.bit_order().is_some()
        {
            let measured = |bytes| Some((bytes, code.measure(bytes)?.1));
            return match kept.as_deref().and_then(measured) {
                Some((bytes, count)) => copy_bits(w, bytes, 0, count, code.bit_order),
                None => self.plain_op(w, f, op, value),
            };
        }
        match kept {
            Some(kept)
                if kept.len() >= plain.bytes().len()
                    || self.cut_short(w.position() + kept.len(), f, Some(f.member)) =>
            {
                w.put(&kept)
            }
            _ => w.append(&plain),
        }
        Ok(())
    }

    /// Writes a value in coded bytes: those that it had, while they decode to the same.
    pub(super) fn coded(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        coder: &'a Coder,
        inner: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        let (coder, cuts, late_sum) = (
            self.scope(w, f).coder(coder)?,
            self.cuts.len(),
            self.late_sum.take(),
        );
        let mut plain = w.detached(|w| {
            self.op(w, f, inner, value)?;
            self.settle_cuts(cuts, w.position());
            Ok(())
        })?;
        self.finish_sum(&mut plain);
        self.late_sum = late_sum;
        let via = coder.via();
        let forms = self.forms.as_mut().filter(|_| !via.keeps_size);
        let decode = |kept| {
            Reader::new(kept, Limits::new().memory(plain.len() as u64)).whole(|r| r.undo(via))
        };
        let own = mark(&plain);
        match forms.and_then(|forms| forms.coded.next(&own).or(forms.only(&own))) {
            Some(Kept::Same(kept) | Kept::Edited(kept))
                if decode(kept).is_ok_and(|decoded| decoded == plain) =>
            {
                w.put(kept)
            }
            _ => w.apply(via, &plain)?,
        }
        Ok(())
    }

    /// A spelling of a new value that is like the `old` bytes of another, if one reads as `plain` does.
    fn alike(
        &self,
        w: &mut Writer,
        f: &Frame<'a>,
        op: &'a Op,
        old: &[u8],
        plain: &[u8],
    ) -> Result<Option<Vec<u8>>> {
        if let Op::Number(number) = op
            && let Coding::Coded(code) = self.scope(w, f).coding(number)?
            && let Some((value, _)) = code.measure(plain)
            && let Some((_, count)) = code.measure(old)
        {
            for form in code.each_form() {
                let staged = w.stage(|w| form.write(w, value).and_then(|()| finish_byte(w)));
                if let Ok(staged) = staged
                    && code.measure(staged.bytes()) == Some((value, count))
                {
                    return Ok(Some(staged.bytes().to_vec()));
                }
            }
        }
        Ok(match op {
            Op::Number(number) => {
                let is_digits = matches!(
                    number.coding().map(program::Coding::stored),
                    Some(program::Coding::Digits(_))
                );
                respell::number(&self.scope(w, f).coding(number)?, is_digits, old, plain)
            }
            Op::Text(text) => respell::text(self.scope(w, f).text(text)?, old, plain),
            _ => None,
        })
    }
}

impl<'s> Forms<'s> {
    /// The bytes of a field that had one value, for the value whose plain bytes have this mark.
    fn only(&self, own: &str) -> Option<Kept<'s>> {
        let bytes = &self.note.bytes.as_ref()?.0;
        Some(match self.note.plain.as_deref() == Some(own) {
            true => Kept::Same(bytes),
            false => Kept::Edited(bytes),
        })
    }
}

/// The derived tag of a `match` that is kept as bytes. For text or bytes, the note has the position of one of the `tags`.
fn kept_tag<'a>(note: Option<&Note>, tags: &'a [Expr]) -> Result<Datum<'a>> {
    let kept = note.and_then(|note| note.value).and_then(|value| {
        if tags.first()?.ty.is_number() {
            return Some(Datum::Number(value));
        }
        match &tags.get(usize::try_from(value).ok()?)?.kind {
            ExprKind::Literal(bytes) => Some(Datum::Bytes(bytes)),
            _ => None,
        }
    });
    kept.ok_or_else(|| {
        Error::invalid(
            "the `$spelling` of this tag, since its `match` is kept as bytes",
            "none",
        )
    })
}
