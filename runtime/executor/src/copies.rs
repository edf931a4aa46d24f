//! The fields that have the same bytes in a file and in a slot, and so are moved without a look at them.

use bytespec::ByteOrder;
use bytespec_front::ir::{MemberId, Order};
use bytespec_front::program::{Action, Form, Move, Op, Run, Step, Via};

use crate::cells::Cell;
use crate::shape::{Field, RecordShape};

/// A run that is longer, as padding can make it, is not put together in a buffer.
pub(crate) const LARGEST_COPIED: usize = 1 << 14;

/// The fields of a run that are the same bytes in a slot, but for their order.
#[derive(Default)]
pub(crate) struct Copies {
    spans: Vec<Span>,
    /// The numbers among them, each span with the width of one, by their order.
    numbers: Vec<(Order, Vec<(Span, usize)>)>,
    /// The positions of the run's other steps, apart from padding.
    pub(crate) others: Vec<usize>,
    /// The run's padding: each member with its offset and size.
    pub(crate) padding: Vec<(MemberId, usize, usize)>,
    /// For each of the run's steps, the integer that it only copies, if it does.
    pub(crate) integers: Vec<Option<Integer>>,
}

/// A struct that is one run of copies and padding, so that an array of it needs no step for each element.
#[derive(Clone, Copy)]
pub(crate) struct Row<'c> {
    pub(crate) copies: &'c Copies,
    /// Its size in a file, which is not zero.
    pub(crate) size: usize,
}

/// A stored field of a run that is a plain integer of up to 64 bits.
pub(crate) struct Integer {
    /// What comes before it in JSON: its name in quotes, and a colon.
    pub(crate) key: String,
    /// Where it is in the struct's slots.
    pub(crate) cell: Cell,
}

/// The operation of a step that takes a field from a run, its offset there, and the field.
fn sliced<'s>(step: &'s Step, shape: &'s RecordShape) -> Option<(&'s Op, usize, &'s Field)> {
    let Action::Transfer(transfer) = &step.action else {
        return None;
    };
    let Via::Slice(_, offset) = transfer.via else {
        return None;
    };
    Some((&transfer.op, offset, shape.field(transfer.var)?))
}

impl Integer {
    fn of(step: &Step, shape: &RecordShape) -> Option<Self> {
        let (op, _, field) = sliced(step, shape).filter(|(.., field)| !field.is_conditional)?;
        plain_number(op).filter(|&(size, _)| size == field.shape.size)?;
        Some(Self {
            key: format!("\"{}\": ", field.name),
            cell: field.shape.cell(field.offset?)?,
        })
    }
}

/// Some bytes, by their offsets in a run and in a struct's slots.
#[derive(Clone, Copy)]
struct Span {
    offsets: [usize; 2],
    len: usize,
}

/// Which way [`Copies`] go.
#[derive(Clone, Copy)]
pub(crate) enum Toward {
    Run = 0,
    Slots = 1,
}

/// The width and order of the numbers that an operation moves, if their slots hold the same bytes.
#[inline]
pub(crate) fn plain_number(op: &Op) -> Option<(usize, Order)> {
    let Op::Number(number) = op else {
        return None;
    };
    match number.form {
        Form::Fixed(int) if int.bytes.is_power_of_two() && !number.is_checked => {
            Some((int.bytes.into(), number.order))
        }
        _ => None,
    }
}

/// The offset in its run of the bytes that a step takes, if it takes any.
#[inline]
pub(crate) fn offset_in_run(step: &Step) -> Option<usize> {
    match &step.action {
        Action::Transfer(transfer) => match transfer.via {
            Via::Slice(_, offset) => Some(offset),
            _ => None,
        },
        Action::Move(Move::Padding(offset, _)) => Some(*offset),
        _ => None,
    }
}

/// Turns around each number of this width.
#[inline]
pub(crate) fn reverse_each(bytes: &mut [u8], width: usize) {
    match width {
        2 => (bytes.as_chunks_mut().0.iter_mut())
            .for_each(|word| *word = u16::from_le_bytes(*word).to_be_bytes()),
        4 => (bytes.as_chunks_mut().0.iter_mut())
            .for_each(|word| *word = u32::from_le_bytes(*word).to_be_bytes()),
        8 => (bytes.as_chunks_mut().0.iter_mut())
            .for_each(|word| *word = u64::from_le_bytes(*word).to_be_bytes()),
        _ => bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse),
    }
}

impl Copies {
    pub(crate) fn new(run: &Run, shape: &RecordShape) -> Self {
        let mut copies = Self::default();
        for (index, step) in run.steps.iter().enumerate() {
            let integer = Integer::of(step, shape);
            copies
                .integers
                .push(integer.filter(|_| run.size <= LARGEST_COPIED));
            if let (Action::Move(Move::Padding(offset, size)), Some(member)) =
                (&step.action, step.member)
            {
                copies.padding.push((member, *offset, *size));
            } else if run.size > LARGEST_COPIED || copies.add(step, shape).is_none() {
                copies.others.push(index);
            }
        }
        copies
    }

    fn add(&mut self, step: &Step, shape: &RecordShape) -> Option<()> {
        let (op, offset, field) = sliced(step, shape)?;
        let span = Span {
            offsets: [offset, field.offset?],
            len: field.shape.size,
        };
        let (width, order) = match op {
            Op::Bytes(bytes) => bytes.inline.map(|_| (1, Order::Little)),
            Op::Loop(array) => array.inline.and(plain_number(&array.element)),
            op => plain_number(op),
        }?;
        match self.spans.last_mut() {
            Some(last) if last.offsets.map(|offset| offset + last.len) == span.offsets => {
                last.len += span.len
            }
            _ => self.spans.push(span),
        }
        if width > 1 && order != Order::Little {
            if self.numbers.last().is_none_or(|last| last.0 != order) {
                self.numbers.push((order, Vec::new()));
            }
            let numbers = &mut self.numbers.last_mut()?.1;
            match numbers.last_mut() {
                Some((last, own))
                    if *own == width
                        && last.offsets.map(|offset| offset + last.len) == span.offsets =>
                {
                    last.len += span.len;
                }
                _ => numbers.push((span, width)),
            }
        }
        Some(())
    }

    /// Copies the fields from the bytes of the run to those of the struct's slots, or back.
    #[inline]
    pub(crate) fn apply(
        &self,
        toward: Toward,
        from: &[u8],
        to: &mut [u8],
        order: impl Fn(Order) -> ByteOrder,
    ) {
        let range = |span: &Span, side: usize| span.offsets[side]..span.offsets[side] + span.len;
        let side = toward as usize;
        for span in &self.spans {
            to[range(span, side)].copy_from_slice(&from[range(span, 1 - side)]);
        }
        for (own, numbers) in &self.numbers {
            if order(*own) == ByteOrder::Big {
                for (span, width) in numbers {
                    reverse_each(&mut to[range(span, side)], *width);
                }
            }
        }
    }
}
