//! The locals of a struct that is being read or written.

use std::collections::BTreeMap;
use std::ops::Range;

use bytespec::__v2::Look;
use bytespec::ByteOrder;
use bytespec_front::ir::{self, MemberId, Order, StructId, VarId};
use bytespec_front::program::{Local, Loop, Place};

use crate::compiled::{Compiled, Routine};
use crate::shape::{Field, RecordShape};
use crate::slot::Slot;
use crate::store::{At, Store};

/// The value of a local or a term.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Datum<'a> {
    Absent,
    /// A pool or a side buffer is its position in a list of those.
    Number(i128),
    /// A byte string of the spec.
    Bytes(&'a [u8]),
    /// So many integers, or positions in the input, from the first up.
    Range(i128, usize),
    Slot(Slot<'a>),
    /// A derived array, which the frame has.
    List(VarId),
    /// So many zeros.
    Zeros(usize),
    Look(Look),
}

impl<'a> Datum<'a> {
    /// What is in a slot.
    #[inline]
    pub(crate) fn of(slot: Slot<'a>, store: &Store<'_>) -> Self {
        slot.number(store).map_or(Self::Slot(slot), Self::Number)
    }

    #[inline]
    pub(crate) fn position(position: usize) -> Self {
        Self::Number(position as i128)
    }

    pub(crate) fn is_absent(self) -> bool {
        matches!(self, Self::Absent)
    }
}

/// One struct on its way in or out.
#[derive(Clone)]
pub(crate) struct Frame<'a> {
    pub(crate) id: StructId,
    pub(crate) item: &'a ir::Struct,
    pub(crate) routine: &'a Routine,
    pub(crate) shape: &'a RecordShape,
    /// Where its fields are.
    pub(crate) record: At,
    /// The field that is being read or written.
    pub(crate) member: MemberId,
    /// How far that field has come.
    pub(crate) passed: Passed,
    /// To a writer: the fields that it writes although their defaults would do.
    pub(crate) kept: Vec<MemberId>,
    /// To a reader: the open regions of that field with a size or a delimiter, where the struct's notes start, and each
    /// field that has a region which did not read, with the number of those around that.
    pub(crate) regions: usize,
    pub(crate) first_note: usize,
    pub(crate) unread: Vec<(MemberId, usize)>,
    /// A body provides each before it uses it, so they are never cleared.
    locals: Vec<Datum<'a>>,
    /// The numbers of each derived array.
    pub(crate) lists: BTreeMap<VarId, Vec<i128>>,
}

/// The number of some parts of a field so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Passed {
    pub(crate) entries: usize,
    /// Delimiters too, unless a struct or an array has their notes.
    pub(crate) fillers: usize,
    /// To a writer, the values that were cut short in the file.
    pub(crate) cuts: usize,
}

/// The locals of frames that have ended, to be used again.
#[derive(Default)]
pub(crate) struct Spare<'a>(Vec<Vec<Datum<'a>>>);

impl<'a> Spare<'a> {
    #[inline]
    pub(crate) fn frame(
        &mut self,
        compiled: &'a Compiled,
        id: StructId,
        order: ByteOrder,
    ) -> Frame<'a> {
        let (routine, mut locals) = (&compiled[id], self.0.pop().unwrap_or_default());
        if locals.len() < routine.size {
            locals.resize(routine.size, Datum::Absent);
        }
        let mut frame = Frame {
            id,
            member: MemberId(0),
            regions: 0,
            first_note: 0,
            unread: Vec::new(),
            item: &compiled.ir[id],
            routine,
            shape: &compiled.shapes[id],
            record: At::default(),
            locals,
            lists: BTreeMap::new(),
            passed: Passed::default(),
            kept: Vec::new(),
        };
        frame.set_order(Local::GivenOrder, order);
        frame
    }

    #[inline]
    pub(crate) fn recycle(&mut self, frame: Frame<'a>) {
        self.0.push(frame.locals);
    }
}

impl<'a> Frame<'a> {
    /// A local that is no field of the owned value.
    #[inline]
    pub(crate) fn get(&self, local: Local) -> Datum<'a> {
        self.locals[self.routine.position(local)]
    }

    #[inline]
    pub(crate) fn set(&mut self, local: Local, datum: Datum<'a>) {
        self.locals[self.routine.position(local)] = datum;
    }

    /// Gives the parameters their values.
    pub(crate) fn set_arguments(&mut self, args: &[i128]) {
        for (&param, &arg) in self.item.params.iter().zip(args) {
            self.set(Local::Var(param), Datum::Number(arg));
        }
    }

    pub(crate) fn set_order(&mut self, local: Local, order: ByteOrder) {
        self.set(local, Datum::Number((order == ByteOrder::Big).into()));
    }

    /// A local that is a position, in the data or in a list.
    #[inline]
    pub(crate) fn index(&self, local: Local) -> usize {
        match self.get(local) {
            Datum::Number(number) => number as usize,
            _ => 0,
        }
    }

    /// A place that a writer has noted. A reader has none.
    pub(crate) fn look(&self, local: Option<Local>) -> Look {
        match local.map(|local| self.get(local)) {
            Some(Datum::Look(look)) => look,
            _ => Look::default(),
        }
    }

    /// The field that is being read or written.
    pub(crate) fn field(&self) -> Option<&'a Field> {
        self.shape.field(self.item[self.member].as_field()?.var)
    }

    /// Whether that has an array with delimiters or fillers.
    pub(crate) fn lists_ends(&self) -> bool {
        self.field().is_some_and(|field| field.lists_ends)
    }

    pub(crate) fn list(&self, var: VarId) -> &[i128] {
        self.lists.get(&var).map_or(&[], Vec::as_slice)
    }

    /// Gives the carried values of an array new ones.
    pub(crate) fn carry(&mut self, array: &Loop, values: &[i128]) {
        for (carry, &value) in array.carries.iter().zip(values) {
            self.set(Local::Var(carry.var), Datum::Number(value));
        }
    }

    /// Notes the carried values of an array as its last.
    #[inline]
    pub(crate) fn end_carrying(&mut self, array: &Loop) {
        for carry in &array.carries {
            if let Some(last) = carry.last {
                self.set(Local::Var(last), self.get(Local::Var(carry.var)));
            }
        }
    }

    /// A variable of any kind.
    #[inline]
    pub(crate) fn var(&self, var: VarId, store: &Store<'_>) -> Datum<'a> {
        match self.shape.field(var).filter(|field| field.offset.is_some()) {
            Some(field) => match field.get(store, self.record) {
                Some(slot) => Datum::of(slot, store),
                None => field.default.map_or(Datum::Absent, Datum::Number),
            },
            None => self.get(Local::Var(var)),
        }
    }

    #[inline]
    pub(crate) fn order(&self, order: Order) -> ByteOrder {
        match order {
            Order::Little => ByteOrder::Little,
            Order::Big => ByteOrder::Big,
            Order::Native => ByteOrder::NATIVE,
            Order::Inherited => ByteOrder::big_if(self.index(Local::GivenOrder) != 0),
            Order::Chosen => ByteOrder::big_if(self.index(Local::ChosenOrder) != 0),
        }
    }

    #[inline]
    pub(crate) fn place(&self, place: Place, cursor: usize) -> usize {
        match place {
            Place::File => 0,
            Place::Cursor => cursor,
            Place::Past(mark, bytes) => self.index(Local::Mark(mark)) + bytes,
        }
    }

    #[inline]
    pub(crate) fn start(&self) -> usize {
        self.place(Place::START, 0)
    }

    pub(crate) fn range(&self, (from, to): (Place, Place), cursor: usize) -> Range<usize> {
        self.place(from, cursor)..self.place(to, cursor)
    }
}
