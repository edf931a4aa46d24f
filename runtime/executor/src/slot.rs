//! Getting at a value in a [`Store`], by its shape.

use std::borrow::Cow;
use std::sync::Arc;

use bytespec::Result;

use crate::shape::{Field, Kind, Shape, Shapes};
use crate::store::{At, Blob, Store, WORD};

/// A value in a [`Store`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot<'s>(pub(crate) &'s Shape, pub(crate) At);

impl<'s> Slot<'s> {
    /// A struct and its first field are at one place, and differ in their shapes.
    pub(crate) fn key(self) -> (At, usize) {
        (self.1, std::ptr::from_ref(self.0).addr())
    }

    /// The bytes that it stands for, if those did not read.
    #[inline]
    pub(crate) fn unread<'t>(self, store: &'t Store<'_>) -> Option<&'t [u8]> {
        if store.unread.is_empty() {
            return None;
        }
        store.unread.get(&self.key()).map(|bytes| &**bytes)
    }

    /// Makes it the empty value that expressions see in place of `len` bytes that did not read.
    pub(crate) fn blank(self, store: &mut Store<'_>, len: usize) {
        store.slot_mut(self.1, self.0.size).fill(0);
        if matches!(self.0.kind, Kind::Bytes | Kind::Text) {
            store.set_blob(self.1, Blob::Length(len));
        }
    }

    /// Makes it stand for bytes that did not read, or no longer.
    pub(crate) fn set_unread<'a>(self, store: &mut Store<'a>, bytes: Option<Cow<'a, [u8]>>) {
        if let Some(bytes) = bytes {
            self.blank(store, bytes.len());
            store.unread.insert(self.key(), bytes);
        } else if !store.unread.is_empty() {
            store.unread.remove(&self.key());
        }
    }

    #[inline]
    pub(crate) fn number(self, store: &Store<'_>) -> Option<i128> {
        match &self.0.kind {
            Kind::Number(number) => Some(store.int(self.1, self.0.size, number.is_signed)),
            _ => None,
        }
    }

    /// Its bytes, those of its text in UTF-8, or those that it inflates to.
    #[inline]
    pub(crate) fn bytes<'t>(self, store: &'t Store<'_>) -> Option<&'t [u8]> {
        match self.0.kind {
            Kind::InlineBytes => Some(store.slot(self.1, self.0.size)),
            _ => self.blob(store).map(Blob::bytes),
        }
    }

    #[inline]
    pub(crate) fn blob<'t, 'a>(self, store: &'t Store<'a>) -> Option<&'t Blob<'a>> {
        matches!(self.0.kind, Kind::Bytes | Kind::Text | Kind::Stream).then(|| store.blob(self.1))
    }

    /// The number of its elements or bytes.
    #[inline]
    pub(crate) fn len(self, store: &Store<'_>) -> Option<usize> {
        match self.0.kind {
            Kind::Array(_, inline) => inline.or_else(|| Some(store.word(self.1.plus(WORD)))),
            Kind::InlineBytes => Some(self.0.size),
            _ => self.blob(store).map(Blob::len),
        }
    }

    /// Its elements, if it is an array.
    #[inline]
    pub(crate) fn elements(
        self,
        store: &Store<'_>,
    ) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + Clone + use<'s> {
        let len = match self.0.kind {
            Kind::Array(..) => self.len(store).unwrap_or(0),
            _ => 0,
        };
        let (element, first) = (self.0.element(), self.content(store));
        (0..len).map(move |index| Self(element, first.plus(index * element.size)))
    }

    pub(crate) fn element(self, store: &Store<'_>, index: usize) -> Option<Self> {
        let element = self.0.element();
        (index < self.elements(store).len())
            .then(|| Self(element, self.content(store).plus(index * element.size)))
    }

    /// Where the first field of a struct or the first element of an array is.
    #[inline]
    pub(crate) fn content(self, store: &Store<'_>) -> At {
        match self.0.kind {
            Kind::Record { is_boxed: true, .. } | Kind::Array(_, None) => store.follow(self.1),
            _ => self.1,
        }
    }

    /// The position, the name and the data of its arm, if it is a `match`.
    pub(crate) fn arm(self, store: &Store<'_>) -> Option<(usize, &'s Arc<str>, Self)> {
        let Kind::Choice(arms) = &self.0.kind else {
            return None;
        };
        let index = store.word(self.1);
        let (name, shape) = arms.get(index)?;
        Some((index, name, Self(shape, self.1.plus(WORD))))
    }

    /// Makes it take an arm, and returns the place of the data.
    pub(crate) fn take_arm(self, store: &mut Store<'_>, index: usize) -> Self {
        store.set_word(self.1, index);
        Self(self.0.arm(index), self.1.plus(WORD))
    }

    /// Makes room for the fields of a struct, or starts an array with no elements. Returns where the
    /// first goes.
    #[inline]
    pub(crate) fn open(self, store: &mut Store<'_>, shapes: &Shapes) -> At {
        match self.0.kind {
            Kind::Record { id, is_boxed: true } => store.add_at(self.1, shapes[id].whole.size),
            Kind::Array(_, None) => store.add_at(self.1, 0),
            _ => self.1,
        }
    }

    /// Ends an array. One that is held inline can have only one length.
    #[inline]
    pub(crate) fn close(self, store: &mut Store<'_>, len: usize) -> Result<()> {
        match self.0.kind {
            Kind::Array(_, Some(count)) => return bytespec::__v1::agrees("count", count, len),
            _ => store.set_word(self.1.plus(WORD), len),
        }
        Ok(())
    }

    /// Makes room for the element at `index` of an array that was opened at `first`.
    #[inline]
    pub(crate) fn push(self, store: &mut Store<'_>, first: At, index: usize) -> Self {
        let element = self.0.element();
        let mut at = first.plus(index * element.size);
        match self.0.kind {
            Kind::Array(_, None) => store.extend(at, element.size),
            Kind::Array(_, Some(count)) if index < count => {}
            // Closing the array fails.
            _ => at = store.add(element.size),
        }
        Self(element, at)
    }

    /// Gives it these bytes. Those that are held inline can have only one length.
    pub(crate) fn set_bytes<'a>(self, store: &mut Store<'a>, bytes: Blob<'a>) -> Result<()> {
        if matches!(self.0.kind, Kind::InlineBytes) {
            bytespec::__v1::agrees("count", self.0.size, bytes.len())?;
            let slot = store.slot_mut(self.1, self.0.size);
            slot.copy_from_slice(bytes.bytes());
        } else {
            store.set_blob(self.1, bytes);
        }
        Ok(())
    }
}

impl Field {
    /// Its value in the struct at `record`, unless it is absent.
    #[inline]
    pub(crate) fn get(&self, store: &Store<'_>, record: At) -> Option<Slot<'_>> {
        let offset = self.offset?;
        let is_there = !self.is_conditional || store.slot(record.plus(offset - 1), 1) == [1];
        is_there.then(|| Slot(&self.shape, record.plus(offset)))
    }

    /// Notes that the struct at `record` has it, and returns its place.
    #[inline]
    pub(crate) fn put(&self, store: &mut Store<'_>, record: At) -> Option<At> {
        let offset = self.offset?;
        if self.is_conditional {
            store.slot_mut(record.plus(offset - 1), 1)[0] = 1;
        }
        Some(record.plus(offset))
    }

    /// Notes that the struct at `record` lacks it.
    pub(crate) fn remove(&self, store: &mut Store<'_>, record: At) {
        if let Some(offset) = self.offset.filter(|_| self.is_conditional) {
            store.slot_mut(record.plus(offset - 1), 1)[0] = 0;
        }
    }
}
