//! Noting how a file is spelt.

use std::ops::Range;

use bytespec::{Reader, Result, Writer};
use bytespec_front::ir::{Expr, ExprKind, MemberId, VarId};
use bytespec_front::program::{Coding, Keep, Local, Op, Usual};

use super::{Detail, Focus, Reading, Room, Site, Tallies, Watcher};
use crate::coded::{copy_bits, finish_byte};
use crate::eval::bytes_of;
use crate::frame::{Datum, Frame, Passed};
use crate::mark::{Hex, mark};
use crate::note::{Note, Place, Topic};
use crate::shape::Kind;
use crate::slot::Slot;
use crate::write;

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    /// The note of the innermost struct on this topic.
    pub(super) fn note(&mut self, f: &Frame<'a>, topic: Topic) -> &mut Note {
        let own = self.notes[f.first_note..]
            .iter()
            .position(|(own, _)| *own == topic);
        let index = own.map_or(self.notes.len(), |index| f.first_note + index);
        if own.is_none() {
            self.notes.push((topic, Note::default()));
        }
        &mut self.notes[index].1
    }

    /// Notes padding that is not all zeros, or that `is_cut` short.
    #[inline]
    pub(super) fn note_padding(
        &mut self,
        f: &Frame<'a>,
        member: MemberId,
        bytes: &[u8],
        is_cut: bool,
    ) {
        if self.detail >= Detail::Forms && (is_cut || bytes.iter().any(|&byte| byte != 0)) {
            let note = self.note(f, Topic::Member(member));
            (note.bytes, note.cut) = (Some(Hex(bytes.to_vec())), is_cut);
        }
    }

    /// Reads a field in which some operation [has spellings](crate::note::has_spellings) or
    /// [lists ends](crate::note::lists_ends).
    pub(super) fn spelt_field(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        member: MemberId,
        op: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let (outer, mut again) = (std::mem::take(&mut self.tallies), r.unlimited());
        let result = self.op(r, f, op, site);
        let mut first = std::mem::replace(&mut self.tallies, outer);
        result?;
        if self.is_recounting || first.is_plain() {
            return Ok(());
        }
        self.note_tallies(&mut again, f, (member, op), site.slot, &mut first)
    }

    /// Notes the spellings that a `first` reading of a field has found. `r` is at the field's start.
    #[cold]
    fn note_tallies(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        (member, op): (MemberId, &'a Op),
        slot: Slot<'a>,
        first: &mut Tallies,
    ) -> Result<()> {
        let data = slot.arm(&self.store).map_or(slot, |(.., data)| data);
        if !matches!(data.0.kind, Kind::Array(..))
            && let Some(only) = first.take_only()
        {
            let note = self.note(f, Topic::Member(member));
            (note.bytes, note.plain) = (Some(only.bytes), Some(only.plain));
        }
        if first.is_plain() {
            return Ok(());
        }
        // Only now is it known which values are worth counting.
        let (outer, flaws) = (
            std::mem::replace(&mut self.tallies, first.again()),
            self.flaws.len(),
        );
        let hidden = Site {
            slot: Slot(slot.0, self.store.add(slot.0.size)),
            keep: Keep::Nothing,
            focus: Focus::Off,
        };
        (f.passed, self.is_recounting) = (Passed::default(), true);
        let result = self.op(r, f, op, &hidden);
        self.is_recounting = false;
        self.flaws.truncate(flaws);
        let second = std::mem::replace(&mut self.tallies, outer);
        second.finish(self.note(f, Topic::Member(member)));
        result
    }

    /// Reads a value that has spellings, and compares its bytes with those that the writer would give it.
    pub(super) fn spelt(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        op: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        // Coded bytes are compared as they are decoded.
        if matches!(op, Op::Region(..)) {
            return self.plain_op(r, f, op, site);
        }
        let (start, first_bit, before) = (r.position(), r.bit(), r.peek());
        self.plain_op(
            r,
            f,
            op,
            &Site {
                keep: Keep::Content,
                ..*site
            },
        )?;
        let (mut bytes, mut moved) = (&before[..r.reach() - start], Vec::new());
        if let Op::Number(number) = op
            && (first_bit, r.bit()) != (0, 0)
            && let Some(order) = number.coding().and_then(Coding::bit_order)
        {
            let count = 8 * (r.position() - start) + usize::from(r.bit()) - usize::from(first_bit);
            Writer::append_to(&mut moved, self.format.limits, |w| {
                copy_bits(w, bytes, first_bit, count, f.order(order))?;
                finish_byte(w)
            })?;
            bytes = &moved;
        }
        let plain = &mut self.buffer;
        // What the writer refuses has no plain bytes.
        let _ = write::part(
            self.format,
            (&self.store, super::peek::reread),
            f,
            op,
            site.slot,
            plain,
        );
        let unusual = Some(bytes).filter(|bytes| bytes != plain);
        self.tallies.values.add(|| mark(plain), unusual);
        Ok(())
    }

    /// Ends the notes of a struct, and hands them on.
    pub(super) fn finish_notes(
        &mut self,
        r: &Reader<'_>,
        f: &mut Frame<'a>,
        site: &Site<'a, '_>,
        first_flaw: usize,
    ) -> Result<()> {
        let unread = std::mem::take(&mut f.unread);
        // Only a flaw inside the struct can give an exact one another value.
        let is_flawed = self.flaws.len() > first_flaw;
        for usual in &f.routine.usual {
            if !usual.is_exact || is_flawed {
                self.note_value(r, f, usual, &unread)?;
            }
        }
        for &(member, _) in &unread {
            self.note_tag(f, member);
        }
        for (member, is_written) in &f.routine.needless {
            let field = f.item[*member]
                .as_field()
                .and_then(|field| f.shape.field(field.var));
            if field.is_some_and(|field| field.get(&self.store, f.record).is_some())
                && !self.scope(&mut r.unlimited(), f).test(is_written)?
            {
                self.note(f, Topic::Member(*member)).present = true;
            }
        }
        if self.notes.len() > f.first_note {
            let mut notes = self.notes.split_off(f.first_note);
            notes.sort_by_key(|(topic, _)| *topic);
            if self.is_owning && !self.is_recounting {
                self.store.notes.insert((f.record, f.id), notes.into());
            } else if let (Focus::On(_), Some(visitor)) = (&site.focus, &mut self.visitor) {
                visitor.spelling(f.item, &notes);
            }
        }
        Ok(())
    }

    /// Notes a derived field that the writer would give another value.
    fn note_value(
        &mut self,
        r: &Reader<'_>,
        f: &mut Frame<'a>,
        usual: &'a Usual,
        unread: &[(MemberId, usize)],
    ) -> Result<()> {
        let (r, topic) = (&mut r.unlimited(), Topic::of_var(f.item, usual.var));
        // The holder rounds such an argument in the same way, and keeps the remainder itself.
        let is_rounded_outside = matches!(topic, Topic::Param(_))
            && (f.record, f.id) != (self.root, self.format.id)
            && f.item
                .roundings
                .iter()
                .any(|own| own.var == usual.var && own.step.is_some());
        let Datum::Number(value) = f.get(Local::Var(usual.var)) else {
            return Ok(());
        };
        let is_there = self.scope(r, f).holds(usual.when.as_ref())?;
        if is_rounded_outside || !is_there && unread.is_empty() {
            return Ok(());
        }
        let (mut computed, mut is_hidden) = (None, false);
        for origin in &usual.origins {
            if self.scope(r, f).holds(origin.when.as_ref())? {
                is_hidden = unread
                    .iter()
                    .any(|&(member, depth)| member == origin.member && depth < origin.depth);
                computed = self
                    .scope(r, f)
                    .datum(&origin.found)
                    .ok()
                    .and_then(|found| {
                        f.set(origin.local, found);
                        self.scope(r, f).number(&origin.inverse).ok()
                    });
                break;
            }
        }
        if is_hidden || is_there && computed.unwrap_or(usual.otherwise) != value {
            let note = self.note(f, topic);
            (note.value, note.usual, note.unread) =
                (Some(value), computed.filter(|_| !is_hidden), is_hidden);
        }
        Ok(())
    }

    /// Notes the derived tag of a `match` with a part that did not read, since the value may have no arm to give it.
    /// Text or bytes are noted as the position of their arm.
    fn note_tag(&mut self, f: &Frame<'a>, unread: MemberId) {
        for (member, field) in f.item.fields() {
            let is_unread =
                |(user, _): &(VarId, _)| Topic::of_var(f.item, *user) == Topic::Member(unread);
            let Some((_, tags)) = field.as_derived_tag().filter(is_unread) else {
                continue;
            };
            let value = match f.get(Local::Var(field.var)) {
                Datum::Number(number) => Some(number),
                other => {
                    let own = bytes_of(other, &self.store);
                    let is_own = |tag: &Expr| matches!(&tag.kind, ExprKind::Literal(bytes) if Some(&bytes[..]) == own);
                    tags.iter().position(is_own).map(|arm| arm as i128)
                }
            };
            let note = self.note(f, Topic::Member(member));
            (note.value, note.unread) = (value, true);
        }
    }

    /// Notes a digest that is not the `usual` one, which the writer would compute.
    pub(super) fn note_digest(
        &mut self,
        f: &Frame<'a>,
        member: Option<MemberId>,
        usual: &[u8],
        stored: &[u8],
    ) {
        if let Some(member) = member.filter(|_| self.detail >= Detail::Forms && usual != stored) {
            let note = self.note(f, Topic::Member(member));
            (note.bytes, note.plain) = (Some(Hex(stored.to_vec())), Some(mark(usual)));
        }
    }

    /// Starts to note where the parts of a struct with jumps or pools are.
    pub(super) fn open_room(&mut self, start: usize) {
        self.rooms.push(Room {
            start,
            stretch: Some((Topic::Whole, false, start)),
            covered: Vec::new(),
        });
    }

    /// Ends the stretch of the innermost such struct at `end`, and starts the next, if there is one: the
    /// `place` of its topic, or its `after`.
    pub(super) fn next_stretch(
        &mut self,
        f: &Frame<'a>,
        end: usize,
        next: Option<(Topic, bool, usize)>,
    ) {
        let Some(room) = self
            .rooms
            .last_mut()
            .filter(|_| self.detail == Detail::Places && f.routine.is_scattered)
        else {
            return;
        };
        if let Some((topic, is_after, start)) = std::mem::replace(&mut room.stretch, next) {
            let (place, note) = (room.cover(start..end), self.note(f, topic));
            *if is_after {
                &mut note.after
            } else {
                &mut note.place
            } = Some(place);
        }
    }

    /// Notes the bytes of the innermost such struct that nothing has covered. `all` starts where it does.
    pub(super) fn close_room(&mut self, f: &Frame<'a>, all: &[u8], end: usize) {
        self.next_stretch(f, end, None);
        let Some(Room {
            start, mut covered, ..
        }) = self.rooms.pop()
        else {
            return;
        };
        covered.push(end..end);
        covered.sort_by_key(|range| range.start);
        let (note, mut reached) = (self.note(f, Topic::Whole), start);
        note.size = Some(end as i64 - start as i64);
        for range in covered.into_iter().take_while(|range| range.start <= end) {
            if range.start > reached {
                let bytes = all[reached - start..range.start - start].to_vec();
                note.gaps.push(((reached - start) as i64, Hex(bytes)));
            }
            reached = reached.max(range.end);
        }
    }
}

impl Room {
    pub(super) fn cover(&mut self, range: Range<usize>) -> Place {
        self.covered.push(range.clone());
        (range.start as i64 - self.start as i64, range.len() as i64)
    }
}
