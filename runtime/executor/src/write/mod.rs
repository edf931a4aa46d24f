//! Runs the steps that write a struct.

mod arrangement;
mod framing;
mod ops;
mod places;
mod rounds;
mod spelling;
mod steps;

use std::collections::{HashMap, HashSet};

use bytespec::__v2::{self as rt, Piece};
use bytespec::{Pool, Result, Writer};
use bytespec_front::ir::{MemberId, StructId};
use bytespec_front::program::{Local, Op};

use self::arrangement::Arrangement;
use crate::coding::Coding;
use crate::compiled::Compiled;
use crate::eval::Scope;
use crate::format::Format;
use crate::frame::{Datum, Frame, Spare};
use crate::note::{Note, Notes, Topic};
use crate::sequence::{Hash, Sequence};
use crate::slot::Slot;
use crate::store::{At, Store};

/// How much of a value's spelling a writer uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Care {
    /// Only what stands in for a part that did not read.
    Plain,
    /// That, and what fails a check.
    Flaws,
    /// All but what lies outside its struct, and what was found to be cut short in the wrong place.
    Cautious,
    All,
}

/// A member of one struct in a store.
type MemberKey = (At, StructId, Option<MemberId>);
/// The same, and the number of those of its values before this one that are cut short.
type CutKey = (MemberKey, usize);
/// A topic of one struct in a store, and 0 for its `place`, 1 for its `after`, or the number of an entry.
type BlockKey = (At, StructId, Topic, usize);

/// Reads a pinned field from the bytes that were written. The reader has it, and also uses the writer.
pub(crate) type Rereader<'a> = fn(
    &'a Format,
    &mut Store<'a>,
    &mut bytespec::Reader<'_>,
    &Frame<'a>,
    &'a Op,
    &'a crate::shape::Shape,
) -> Result<Slot<'a>>;

/// One value on its way out.
pub(crate) struct Writing<'a, 's> {
    format: &'a Format,
    compiled: &'a Compiled,
    store: &'s Store<'a>,
    /// A copy of the store that also has each pinned field which was read back.
    with_pins: Option<Box<Store<'a>>>,
    rereader: Rereader<'a>,
    spare: Spare<'a>,
    /// The open pools, after the one for the root's parameters, which takes no entries.
    pools: Vec<OpenPool>,
    /// The side buffers and the summed entries of the open structs.
    pieces: Vec<Piece>,
    /// The bytes of the run that is being put together.
    run: Vec<u8>,
    care: Care,
    /// Those of the innermost struct.
    notes: &'s Notes,
    forms: Option<Forms<'s>>,
    /// The number of open surveys, and what those inside them have found, which saves doing each over and over.
    surveys: usize,
    surveyed: HashMap<MemberKey, Forms<'s>>,
    /// The parts of the open regions that are cut short, each with its end.
    cuts: Vec<(usize, CutKey)>,
    /// Those that did not turn out to be last.
    misplaced: HashSet<CutKey>,
    /// The open structs that keep their layout.
    rooms: Vec<Room>,
    known_rooms: HashMap<(At, StructId), Room>,
    late_sum: Option<LateSum<'a, 's>>,
    /// Some part of a struct that keeps its layout is no longer where it was.
    has_moved: bool,
    /// Some part that is kept as bytes has offsets into a pool.
    pub(crate) has_blind_offsets: bool,
}

#[derive(Clone, Copy)]
enum OpenPool {
    Plain(Pool),
    /// The position of its room, and its own among the pools there.
    Arranged(usize, usize),
}

/// A struct that keeps its layout.
struct Room {
    start: usize,
    /// The position of each part's block.
    blocks: HashMap<BlockKey, usize>,
    arrangement: Arrangement,
    /// For each array of entries, their hashes in the first pass. With those, each is then given its old place.
    arrays: Option<HashMap<(At, StructId, Topic), Vec<Hash>>>,
}

/// The spellings of the field that is being written.
#[derive(Clone)]
struct Forms<'s> {
    note: &'s Note,
    values: Sequence<'s>,
    coded: Sequence<'s>,
    ends: Vec<Sequence<'s>>,
    stage: Stage,
}

/// How far a writer is with finding the values that a field's spellings are for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Unmatched,
    /// It writes the field aside and plainly, to see its values.
    Surveying,
    Matched,
}

impl<'s> Forms<'s> {
    fn new(note: &'s Note) -> Self {
        let has_elements =
            !(note.elements.is_empty() && note.coded.is_empty() && note.ends.is_empty());
        Self {
            note,
            values: Sequence::default(),
            coded: Sequence::default(),
            ends: Vec::new(),
            stage: if has_elements {
                Stage::Unmatched
            } else {
                Stage::Matched
            },
        }
    }
}

/// The checksum of a whole output, which is filled in last.
#[derive(Clone, Copy)]
struct LateSum<'a, 's> {
    position: usize,
    size: usize,
    coding: Coding<'a>,
    note: Option<&'s Note>,
}

/// Replaces `bytes` by the plain ones of a part of the struct that a reader's frame is for.
#[inline]
pub(crate) fn part<'a>(
    format: &'a Format,
    (store, rereader): (&Store<'a>, Rereader<'a>),
    f: &mut Frame<'a>,
    op: &'a Op,
    slot: Slot<'a>,
    bytes: &mut Vec<u8>,
) -> Result<()> {
    bytes.clear();
    let mut writing = Writing::new(format, store, rereader);
    Writer::append_to(bytes, format.limits, |w| {
        writing.plain_op(w, f, op, Datum::of(slot, store))?;
        crate::coded::finish_byte(w)
    })
}

/// Puts back the checksum that a file had at the start of `bytes`, if the writer has computed what it did then.
fn respell_sum(bytes: &mut [u8], coding: Coding, note: &Note) {
    let Some(digest) = &note.bytes else {
        return coding.replace(bytes, note.usual.zip(note.value));
    };
    if let Some(field) = bytes
        .get_mut(..digest.0.len())
        .filter(|field| note.plain == Some(crate::mark::mark(field)))
    {
        field.copy_from_slice(&digest.0);
    }
}

/// Replaces bytes that were written before, unless they were only counted.
fn put_over(w: &mut Writer, position: usize, bytes: &[u8]) -> Result<()> {
    w.patch(position, bytes.len(), |old| {
        old.copy_from_slice(&bytes[..old.len()]);
        Ok(())
    })
}

impl<'a, 's> Writing<'a, 's> {
    #[inline]
    pub(crate) fn new(format: &'a Format, store: &'s Store<'a>, rereader: Rereader<'a>) -> Self {
        Self {
            format,
            compiled: &format.spec.0,
            store,
            with_pins: None,
            rereader,
            spare: Spare::default(),
            pools: Vec::new(),
            pieces: Vec::new(),
            run: Vec::new(),
            care: Care::Plain,
            notes: &[],
            forms: None,
            surveys: 0,
            surveyed: HashMap::new(),
            cuts: Vec::new(),
            misplaced: HashSet::new(),
            rooms: Vec::new(),
            known_rooms: HashMap::new(),
            late_sum: None,
            has_moved: false,
            has_blind_offsets: false,
        }
    }

    /// The bytes of the format's own struct. Another try, with less care, learns from this one.
    pub(crate) fn bytes(&mut self, value: Slot<'a>, care: Care) -> Result<Vec<u8>> {
        let misplaced = std::mem::take(&mut self.misplaced);
        *self = Self {
            care,
            misplaced,
            ..Self::new(self.format, self.store, self.rereader)
        };
        let (limits, mut bytes) = (self.format.limits, Vec::new());
        Writer::append_to(&mut bytes, limits, |w| self.root(w, value))?;
        self.finish_sum(&mut bytes);
        Ok(bytes)
    }

    /// Whether the last bytes have offsets that could not follow their targets.
    pub(crate) fn has_stale_offsets(&self) -> bool {
        self.has_moved && self.has_blind_offsets
    }

    /// Gives the checksum of a whole output the spelling that it had.
    fn finish_sum(&mut self, output: &mut [u8]) {
        if let Some(LateSum {
            position,
            coding,
            note: Some(note),
            ..
        }) = self.late_sum.take()
        {
            respell_sum(output.get_mut(position..).unwrap_or_default(), coding, note);
        }
    }

    /// Whether it has notes to follow, beyond those on flaws.
    #[inline]
    fn has_spelling(&self) -> bool {
        self.care >= Care::Cautious && !self.store.notes.is_empty()
    }

    pub(crate) fn root(&mut self, w: &mut Writer, value: Slot<'a>) -> Result<()> {
        // Bytes with a spelling are read back, which checks more than looking ahead does.
        if self.has_spelling() {
            w.forgo_looks();
        }
        let format = self.format;
        let mut frame =
            self.spare
                .frame(self.compiled, format.id, format.order.unwrap_or_default());
        frame.set_arguments(&format.args);
        self.pools.push(OpenPool::Plain(Pool::default()));
        self.record(w, &mut frame, value)?;
        self.settle_cuts(0, w.position());
        for (&param, &given) in frame.item.params.iter().zip(&format.args) {
            if let Datum::Number(found) = frame.get(Local::Var(param)) {
                let what = format!("parameter `{}` to be", frame.item[param].name.text);
                rt::agrees(&what, given, found).map_err(|error| error.at(w.position()))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn scope<'f>(&'f self, w: &'f mut Writer, frame: &'f Frame<'a>) -> Scope<'f, 'a> {
        Scope {
            compiled: self.compiled,
            store: self.with_pins.as_deref().unwrap_or(self.store),
            frame,
            cursor: w,
            peeks: self.format,
            peeked: &Datum::Absent,
            items: None,
        }
    }

    /// What is in a slot, which may be the bytes of a part that did not read.
    #[inline]
    fn datum(&self, slot: Slot<'a>) -> Datum<'a> {
        match slot.unread(self.store) {
            Some(_) => Datum::Slot(slot),
            None => Datum::of(slot, self.store),
        }
    }

    /// Keeps some bytes to the end of the struct, as a local.
    fn hold(&mut self, f: &mut Frame<'a>, local: Local, piece: Piece) {
        f.set(local, Datum::position(self.pieces.len()));
        self.pieces.push(piece);
    }

    fn piece(&self, f: &Frame<'a>, local: Local) -> Option<&Piece> {
        self.pieces
            .get(f.index(local))
            .filter(|_| !f.get(local).is_absent())
    }
}
