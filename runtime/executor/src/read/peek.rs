//! Looking ahead.

use bytespec::{Reader, Result};
use bytespec_front::ir::PeekId;
use bytespec_front::program::{Bytes, Keep, Op, Term};

use super::{Focus, Reading, Site};
use crate::eval::{Peeks, Scope};
use crate::format::Format;
use crate::frame::{Datum, Frame};
use crate::slot::Slot;
use crate::store::Store;

impl Peeks for Format {
    fn peek(&self, r: &mut Reader<'_>, frame: &Frame<'_>, id: PeekId, then: &Term) -> Result<i128> {
        let (compiled, (shape, op)) = (&*self.spec.0, &frame.routine.peeks[id.0]);
        let nothing = Store::nothing();
        let mut reading: Reading<'_, '_>;
        let mut scope = Scope {
            compiled,
            store: &nothing,
            frame,
            cursor: r,
            peeks: self,
            peeked: &Datum::Absent,
            items: None,
        };
        let (peeked, store) = match op {
            Op::Number(number) if !number.is_checked => {
                (Datum::Number(scope.coding(number)?.read(r)?), &nothing)
            }
            &Op::Bytes(Bytes {
                inline: Some(count),
                ..
            }) => (Datum::Bytes(r.take(count as u64)?), &nothing),
            _ => {
                reading = Reading::new(self, &[], None);
                reading.is_owning = true;
                let slot = Slot(shape, reading.store.add(shape.size));
                let site = Site {
                    slot,
                    keep: Keep::Content,
                    focus: Focus::Off,
                };
                reading.op(r, &mut frame.clone(), op, &site)?;
                (Datum::of(slot, &reading.store), &reading.store)
            }
        };
        Scope {
            compiled,
            store,
            frame,
            cursor: r,
            peeks: self,
            peeked: &peeked,
            items: None,
        }
        .number(then)
    }
}

/// Reads a pinned field of the struct that a writer's frame is for, into a new slot of `store`.
pub(crate) fn reread<'a>(
    format: &'a Format,
    store: &mut Store<'a>,
    r: &mut Reader<'_>,
    frame: &Frame<'a>,
    op: &'a Op,
    shape: &'a crate::shape::Shape,
) -> Result<Slot<'a>> {
    let (mut reading, mut frame) = (<Reading<'a, '_>>::new(format, &[], None), frame.clone());
    std::mem::swap(&mut reading.store, store);
    (reading.is_owning, reading.scratch) = (true, reading.store.add(0));
    frame.set(
        bytespec_front::program::Local::Horizon,
        Datum::position(r.horizon()),
    );
    let site = Site {
        slot: Slot(shape, reading.store.add(shape.size)),
        keep: Keep::Content,
        focus: Focus::Off,
    };
    let result = reading.op(r, &mut frame, op, &site);
    *store = reading.store;
    result.map(|()| site.slot)
}
