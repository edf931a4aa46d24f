//! Telling whether two values are the same, without building either.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::frame::Datum;
use crate::mark::mark;
use crate::shape::{Kind, Shapes};
use crate::slot::Slot;
use crate::store::Store;

/// A hash of a value, whatever its spelling.
pub(crate) fn digest(shapes: &Shapes, store: &Store<'_>, slot: Slot<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    hash(shapes, store, slot, &mut hasher);
    hasher.finish()
}

fn hash(shapes: &Shapes, store: &Store<'_>, slot: Slot<'_>, hasher: &mut DefaultHasher) {
    match (slot.unread(store), &slot.0.kind) {
        (Some(bytes), _) => (u64::MAX, bytes).hash(hasher),
        (_, Kind::Unit | Kind::Number(_)) => slot.number(store).hash(hasher),
        (_, Kind::InlineBytes | Kind::Bytes | Kind::Text | Kind::Stream) => {
            slot.bytes(store).hash(hasher)
        }
        (_, Kind::Array(..)) => {
            slot.len(store).hash(hasher);
            slot.elements(store)
                .for_each(|element| hash(shapes, store, element, hasher));
        }
        (_, &Kind::Record { id, .. }) => {
            let (shape, record) = (&shapes[id], slot.content(store));
            shape.selected_order(store, record).hash(hasher);
            for field in shape.owned() {
                match field.get(store, record) {
                    // Anchors, and the offsets that follow them, read back as where they now are.
                    Some(_) if field.is_anchored => {}
                    Some(slot) => hash(shapes, store, slot, hasher),
                    None => field.default.hash(hasher),
                }
            }
        }
        (_, Kind::Choice(_)) => slot.arm(store).into_iter().for_each(|(index, _, data)| {
            index.hash(hasher);
            hash(shapes, store, data, hasher);
        }),
    }
}

/// The [`mark`] of a value that has a delimiter or filler. A reader does not keep structs and
/// streams whole, so those do not count.
pub(crate) fn outline(store: &Store<'_>, value: Datum<'_>) -> String {
    let mut bytes = Vec::new();
    trace(store, value, &mut bytes);
    mark(&bytes)
}

fn trace(store: &Store<'_>, value: Datum<'_>, bytes: &mut Vec<u8>) {
    let mut part = |slot| {
        trace(store, Datum::of(slot, store), bytes);
        bytes.push(b',');
    };
    match value {
        Datum::Number(number) => bytes.extend(itoa::Buffer::new().format(number).bytes()),
        Datum::Slot(slot) => match slot.0.kind {
            Kind::Number(_) => trace(store, Datum::of(slot, store), bytes),
            Kind::Array(..) => slot.elements(store).for_each(part),
            Kind::Choice(_) => slot
                .arm(store)
                .into_iter()
                .for_each(|(.., data)| part(data)),
            Kind::InlineBytes | Kind::Bytes | Kind::Text => {
                bytes.extend(slot.bytes(store).unwrap_or_default())
            }
            Kind::Unit | Kind::Stream | Kind::Record { .. } => {}
        },
        _ => {}
    }
}
