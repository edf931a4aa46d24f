//! Writing a struct whose parts keep the order, the gaps and the sharing that a file gave them.
//!
//! Each pass writes every block at the address that the [`Arrangement`] last gave it, until that holds.

use std::collections::HashMap;
use std::ops::Range;

use bytespec::__v2::{Piece, Sink};
use bytespec::{Error, Result, Writer};
use bytespec_front::ir::{Base, Mark, MemberId, VarId};
use bytespec_front::program::{Action, Covered, Goal, Local, Move, Op, Place, Step, Sum, Via};

use super::arrangement::{Arrangement, Block, Kind, Pool};
use super::{BlockKey, Care, OpenPool, Room, Writing, put_over};
use crate::compiled::{Instruction, Jump};
use crate::frame::{Datum, Frame};
use crate::note::{self, Note, Topic};
use crate::sequence::{hash_of, origins};

const MOST_PASSES: usize = 24;

/// How far one pass over a struct has come.
struct Pass {
    /// The position of its room among the open ones.
    room: usize,
    /// The block that is being written, and the number of those before it.
    stretch: usize,
    turn: usize,
    /// The block in which each mark was made.
    marks: HashMap<Mark, usize>,
    /// The padding at the end of the stretch that a reader jumps over, and so does not own.
    slack: usize,
    has_looked: bool,
    has_moved_pool: bool,
}

impl Room {
    fn position(&self, address: i64) -> usize {
        (self.start as i64 + address).clamp(0, (isize::MAX / 2) as i64) as usize
    }

    fn address(&self, position: usize) -> i64 {
        position as i64 - self.start as i64
    }

    /// The block of a part, which it adds in the first pass.
    fn block(
        &mut self,
        key: BlockKey,
        place: Option<note::Place>,
        kind: Kind,
        care: Care,
    ) -> usize {
        let Arrangement {
            blocks, old_size, ..
        } = &mut self.arrangement;
        let index = *self.blocks.entry(key).or_insert_with(|| {
            let old = old_range(place, *old_size, care);
            blocks.push(Block {
                kind,
                address: old.as_ref().map_or(*old_size, |old| old.start),
                old,
                is_moved: false,
                is_fixed: false,
                bytes: Vec::new(),
            });
            blocks.len() - 1
        });
        blocks[index].kind = kind;
        index
    }
}

impl<'a> Writing<'a, '_> {
    /// Writes a struct whose `layout` is known.
    pub(super) fn arranged(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        layout: &Note,
    ) -> Result<()> {
        let (room, pools, start) = (self.rooms.len(), self.pools.len(), w.position());
        // What holds the struct may take several passes too, and then it starts from where it got to.
        let known = self.known_rooms.remove(&(f.record, f.id));
        self.rooms.push(Room {
            start,
            ..known.unwrap_or_else(|| self.new_room(f, layout))
        });
        for (index, rules) in f.routine.pools.iter().enumerate() {
            f.set(Local::Var(rules.var), Datum::position(self.pools.len()));
            self.pools.push(OpenPool::Arranged(room, index));
        }
        let (output, rewind) = (w.swap(Piece::default()), w.checkpoint());
        let outer_sum = self.late_sum.take();
        for _ in 0..MOST_PASSES {
            rewind(w);
            let pass = self.pass(w, f, room)?;
            if self.reseat(room) {
                continue;
            }
            // If an edit has changed it, these bytes do not read back, and a cautious try follows.
            if let Some(sum) = self.late_sum.filter(|_| self.care == Care::All) {
                let own = &mut self.rooms[room];
                let address = own.address(sum.position);
                own.arrangement.blank(address..address + sum.size as i64);
            }
            if self.rooms[room]
                .arrangement
                .settle(pass.has_looked, pass.has_moved_pool)?
            {
                self.pools.truncate(pools);
                w.swap(output);
                let mut done = self.rooms.swap_remove(room);
                self.late_sum = self.late_sum.or(outer_sum);
                self.has_moved |= done.arrangement.has_moved();
                let Arrangement { blocks, image, .. } = &mut done.arrangement;
                let written = blocks.iter_mut().filter(|block| block.kind != Kind::Gap);
                written.for_each(|block| block.bytes = Vec::new());
                w.put(image);
                image.retain(|_| pass.has_looked);
                image.shrink_to_fit();
                self.known_rooms
                    .extend((room > 0).then_some(((f.record, f.id), done)));
                return Ok(());
            }
        }
        Err(Error::invalid(
            "offsets that settle",
            "a layout that changes with each pass",
        ))
    }

    /// After the first pass, gives each entry of an edited array the place of the old one that it is. Says whether
    /// there was such an array.
    fn reseat(&mut self, room: usize) -> bool {
        let (room, mut is_edited) = (&mut self.rooms[room], false);
        for ((record, id, topic), hashes) in room.arrays.take().into_iter().flatten() {
            let notes = self.store.notes.get(&(record, id));
            let note = notes.and_then(|notes| note::find(notes, topic));
            let Some(note) = note.filter(|note| note.hashes != hashes) else {
                continue;
            };
            is_edited = true;
            for (number, origin) in origins(&note.hashes, &hashes).into_iter().enumerate() {
                let Arrangement {
                    blocks, old_size, ..
                } = &mut room.arrangement;
                if let Some(&index) = room.blocks.get(&(record, id, topic, number)) {
                    let old = old_range(
                        origin.and_then(|origin| note.entry(origin)),
                        *old_size,
                        self.care,
                    );
                    blocks[index].address = old.as_ref().map_or(*old_size, |old| old.start);
                    blocks[index].old = old;
                }
            }
        }
        is_edited
    }

    fn new_room(&self, f: &Frame<'a>, layout: &Note) -> Room {
        let gaps = layout.gaps.iter().map(|(at, bytes)| Block {
            kind: Kind::Gap,
            old: Some(*at..at + bytes.0.len() as i64),
            is_moved: false,
            address: *at,
            is_fixed: false,
            bytes: bytes.0.clone(),
        });
        let pools = f.routine.pools.iter().map(|&rules| {
            let place = self
                .note(Topic::of_var(f.item, rules.var))
                .and_then(|note| note.place);
            let start = place.map_or(0, |(at, _)| at);
            Pool {
                rules,
                old_start: start,
                start,
                turn: 0,
            }
        });
        let size = layout.size.unwrap_or(0);
        Room {
            start: 0,
            blocks: HashMap::new(),
            arrays: Some(HashMap::new()),
            arrangement: Arrangement {
                blocks: gaps.collect(),
                pools: pools.collect(),
                old_size: size,
                size,
                image: Vec::new(),
            },
        }
    }

    fn pass(&mut self, w: &mut Writer, f: &mut Frame<'a>, room: usize) -> Result<Pass> {
        let mut pass = Pass {
            room,
            stretch: 0,
            turn: 0,
            marks: HashMap::new(),
            slack: 0,
            has_looked: false,
            has_moved_pool: false,
        };
        let (pieces, start) = (self.pieces.len(), self.rooms[room].start);
        self.begin(w, f, &mut pass, (Topic::Whole, false), (0, 1), Some(start));
        for instruction in &f.routine.write {
            self.arranged_step(w, f, &mut pass, instruction)?;
        }
        self.pieces.truncate(pieces);
        self.end(w, &mut pass);
        Ok(pass)
    }

    fn end(&mut self, w: &mut Writer, pass: &mut Pass) {
        let mut bytes = w.swap(Piece::default()).into_bytes();
        bytes.truncate(bytes.len().saturating_sub(std::mem::take(&mut pass.slack)));
        self.rooms[pass.room].arrangement.blocks[pass.stretch].bytes = bytes;
    }

    /// Ends a stretch, and goes to the `place` or the `after` of a topic, or to a position that is `fixed`.
    fn begin(
        &mut self,
        w: &mut Writer,
        f: &Frame<'a>,
        pass: &mut Pass,
        (topic, is_after): (Topic, bool),
        align: (i64, i64),
        fixed: Option<usize>,
    ) {
        let mut anchor = 0;
        if pass.turn > 0 {
            self.end(w, pass);
            let last = &self.rooms[pass.room].arrangement.blocks[pass.stretch];
            anchor = match (&last.old, last.kind) {
                (Some(old), _) => old.end.max(0),
                (None, Kind::Stretch { anchor, .. }) => anchor,
                (None, _) => 0,
            };
        }
        let place = self
            .note(topic)
            .and_then(|note| if is_after { note.after } else { note.place });
        let (room, turn) = (&mut self.rooms[pass.room], pass.turn);
        let kind = Kind::Stretch {
            turn,
            anchor,
            align,
        };
        pass.stretch = room.block(
            (f.record, f.id, topic, is_after.into()),
            place,
            kind,
            self.care,
        );
        pass.turn += 1;
        let (fixed, block) = (
            fixed.map(|position| room.address(position)),
            &mut room.arrangement.blocks[pass.stretch],
        );
        (block.is_fixed, block.address) = (fixed.is_some(), fixed.unwrap_or(block.address));
        let address = block.address;
        w.swap(Piece::new(room.position(address), Vec::new()));
    }

    fn arranged_step(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        pass: &mut Pass,
        instruction: &'a Instruction,
    ) -> Result<()> {
        let step = &instruction.step;
        if let Some((jump, member)) = instruction.jump.zip(step.member) {
            w.field(&step.label, |w| self.jump(w, f, pass, step, member, jump))?;
        }
        let start = w.position();
        match &step.action {
            &Action::Mark(mark) => {
                let room = &self.rooms[pass.room];
                let position = if mark == Mark::End {
                    room.position(room.arrangement.size)
                } else {
                    start
                };
                f.set(Local::Mark(mark), Datum::position(position));
                pass.marks
                    .extend((mark != Mark::End).then_some((mark, pass.stretch)));
            }
            Action::Move(Move::Pool { pool, size, .. }) => {
                let found = self.pass_pool(w, f, pass, *pool);
                if let Some(size) = size {
                    w.field(&step.label, |w| {
                        self.observe(w, f, size, "size", found as i128)
                    })?;
                }
            }
            Action::Move(Move::EndFront) => {
                self.begin(w, f, pass, (Topic::Whole, true), (0, 1), None)
            }
            Action::Patch(at, ..) => {
                self.at(w, pass, *at, |this, w| this.instruction(w, f, instruction))?
            }
            Action::Transfer(transfer) if matches!(transfer.via, Via::Over(_)) => {
                let at = Place::Past(Mark::Before(step.member.unwrap_or(f.member)), 0);
                self.at(w, pass, at, |this, w| this.instruction(w, f, instruction))?
            }
            Action::Sum(sum) if spans_stretches(sum, pass) => {
                self.spanning_sum(w, f, pass, instruction, sum)?
            }
            Action::Sum(sum) => self.at(w, pass, sum.at, |this, w| {
                this.instruction(w, f, instruction)
            })?,
            _ => {
                self.instruction(w, f, instruction)?;
                pass.slack += instruction.unread_padding.min(w.position() - start);
            }
        }
        Ok(())
    }

    fn jump(
        &mut self,
        w: &mut Writer,
        f: &Frame<'a>,
        pass: &mut Pass,
        step: &'a Step,
        member: MemberId,
        jump: Jump,
    ) -> Result<()> {
        if !self.scope(w, f).holds(step.when.as_ref())? {
            return Ok(());
        }
        let fixed = match &step.action {
            Action::Move(Move::Jump(base, offset) | Move::Fill(base, offset)) if jump.is_given => {
                let offset = usize::try_from(self.scope(w, f).size(offset)?).unwrap_or(usize::MAX);
                Some(
                    f.place(*base, 0)
                        .saturating_add(offset)
                        .min(isize::MAX as usize / 2),
                )
            }
            _ => None,
        };
        let (topic, step) = (Topic::Member(member), jump.align as i64);
        let was_aligned = self
            .note(topic)
            .and_then(|note| note.place)
            .is_none_or(|(at, _)| at % step == 0);
        self.begin(
            w,
            f,
            pass,
            (topic, false),
            (0, if was_aligned { step } else { 1 }),
            fixed,
        );
        Ok(())
    }

    /// Goes to the end of a pool, and returns its size.
    fn pass_pool(&mut self, w: &mut Writer, f: &Frame<'a>, pass: &mut Pass, var: VarId) -> usize {
        let (topic, start) = (Topic::of_var(f.item, var), w.position());
        let old_end = self
            .note(topic)
            .and_then(|note| note.after)
            .map(|(at, _)| at);
        let (room, mut align) = (&mut self.rooms[pass.room], (0, 1));
        let address = room.address(start);
        if let Some(pool) = room
            .arrangement
            .pools
            .iter_mut()
            .find(|pool| pool.rules.var == var)
        {
            pass.has_moved_pool |= pool.start != address;
            (pool.start, pool.turn) = (address, pass.turn);
            align = pool.alignment(old_end);
        }
        self.begin(w, f, pass, (topic, true), align, None);
        w.position().saturating_sub(start)
    }

    /// Runs `write` on the stretch that has this place.
    fn at(
        &mut self,
        w: &mut Writer,
        pass: &Pass,
        place: Place,
        write: impl FnOnce(&mut Self, &mut Writer) -> Result<()>,
    ) -> Result<()> {
        let Some(index) = stretch_of(place, pass).filter(|&index| index != pass.stretch) else {
            return write(self, w);
        };
        let room = &mut self.rooms[pass.room];
        let (start, block) = (
            room.position(room.arrangement.blocks[index].address),
            &mut room.arrangement.blocks[index],
        );
        let current = w.swap(Piece::new(start, std::mem::take(&mut block.bytes)));
        write(self, w)?;
        self.rooms[pass.room].arrangement.blocks[index].bytes = w.swap(current).into_bytes();
        Ok(())
    }

    /// Fills in a checksum from the image of the pass before.
    fn spanning_sum(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        pass: &mut Pass,
        instruction: &'a Instruction,
        sum: &Sum,
    ) -> Result<()> {
        if !self.scope(w, f).holds(instruction.step.when.as_ref())? {
            return Ok(());
        }
        pass.has_looked = true;
        let (room, at, mut value) = (&self.rooms[pass.room], f.place(sum.at, 0), Vec::new());
        let current = w.swap(Piece::new(room.start, room.arrangement.image.clone()));
        self.instruction(w, f, instruction)?;
        w.patch(at, sum.size, |bytes| {
            value = bytes.to_vec();
            Ok(())
        })?;
        w.swap(current);
        self.at(w, pass, sum.at, |_, w| put_over(w, at, &value))
    }

    /// Writes an entry of a pool of an arranged struct. Returns its offset, and its bytes if they are `wanted`.
    pub(super) fn arranged_entry(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        (room, pool): (usize, usize),
        goal: Option<&'a Goal>,
        wanted: bool,
        (op, value): (&'a Op, Datum<'a>),
    ) -> Result<(u64, Piece)> {
        let (topic, number) = (Topic::Member(f.member), f.passed.entries);
        f.passed.entries += 1;
        let (note, own) = (self.note(topic), &mut self.rooms[room]);
        let place = note.and_then(|note| note.entry(number));
        let index = own.block(
            (f.record, f.id, topic, number),
            place,
            Kind::Entry(pool),
            self.care,
        );
        let base = match own.arrangement.pools[pool].rules.base {
            None => own.position(own.arrangement.pools[pool].start),
            Some(Base::Struct) => own.start,
            Some(Base::File) => 0,
        };
        let mut offset = own
            .position(own.arrangement.blocks[index].address)
            .saturating_sub(base) as u64;
        let mut bytes = Vec::new();
        match goal {
            Some(Goal::Exact(goal)) => {
                offset = self.scope(w, f).size(goal)?.min(isize::MAX as u64 / 2);
                let own = &mut self.rooms[room];
                let (address, block) = (
                    own.address(base + offset as usize),
                    &mut own.arrangement.blocks[index],
                );
                (block.is_fixed, block.address) = (true, address);
            }
            Some(Goal::Next(..)) if self.is_misplaced(f, f.member) => {}
            Some(Goal::Next(free, goal)) => {
                f.set(*free, Datum::Number(offset.into()));
                let padding = self.scope(w, f).size(goal)?.saturating_sub(offset);
                bytes = w.stage(|w| w.zeros(padding))?.into_bytes();
                offset += padding;
            }
            None => {}
        }
        let outer = w.swap(Piece::new(base + offset as usize, Vec::new()));
        let cuts = self.cuts.len();
        self.op(w, f, op, value)?;
        self.cuts.truncate(cuts);
        let entry = w.swap(outer).into_bytes();
        if let Some(arrays) = &mut self.rooms[room].arrays
            && note.is_some_and(|note| !note.hashes.is_empty())
        {
            let hashes = arrays.entry((f.record, f.id, topic)).or_default();
            hashes.truncate(number);
            hashes.push(hash_of(&entry));
        }
        let copy = Piece::new(0, if wanted { entry.clone() } else { Vec::new() });
        bytes = if bytes.is_empty() {
            entry
        } else {
            [bytes, entry].concat()
        };
        self.rooms[room].arrangement.blocks[index].bytes = bytes;
        Ok((offset, copy))
    }
}

/// Where a part was in a struct of `size` bytes, if that is to be used.
fn old_range(place: Option<note::Place>, size: i64, care: Care) -> Option<Range<i64>> {
    let range = place.map(|(at, size)| at..at + size);
    range.filter(|range| care == Care::All || range.start >= 0 && range.end <= size)
}

fn stretch_of(place: Place, pass: &Pass) -> Option<usize> {
    match place {
        Place::Past(mark, _) => pass.marks.get(&mark).copied(),
        Place::File | Place::Cursor => None,
    }
}

/// Whether a checksum covers bytes outside the stretch of its own field.
fn spans_stretches(sum: &Sum, pass: &Pass) -> bool {
    let is_elsewhere = |place| stretch_of(place, pass) != stretch_of(sum.at, pass);
    matches!(sum.covered, Covered::Range(from, to, _) if is_elsewhere(from) || is_elsewhere(to))
}
