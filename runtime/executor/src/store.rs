//! The arena that values live in.
//!
//! A value is a slot of a size that its [`Shape`](crate::shape::Shape) decides. A number is its
//! little-endian bytes, and a struct is the slots of its fields, one after the other. Whatever can grow
//! is elsewhere, and its slot says where. A slot of zeros is an empty value of any shape.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use bytespec::Compressed;
use bytespec_front::ir;

use crate::note::Notes;

/// The size of a slot that holds a position in one of the store's tables, or a length.
pub(crate) const WORD: usize = 8;

/// Where a slot is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct At {
    list: usize,
    offset: usize,
}

impl At {
    /// The start of a list for values that are no part of the store's own.
    pub(crate) const SCRATCH: Self = Self { list: 1, offset: 0 };

    #[inline]
    pub(crate) fn plus(self, bytes: usize) -> Self {
        Self {
            list: self.list,
            offset: self.offset + bytes,
        }
    }
}

/// Bytes or text of any length.
#[derive(Clone, Debug)]
pub(crate) enum Blob<'a> {
    Bytes(Cow<'a, [u8]>),
    Text(Cow<'a, str>),
    Stream(Box<Cow<'a, Compressed>>),
    /// A compressed stream whose plain bytes were not kept, and their number.
    Packed(Box<(&'static ir::Codec, Cow<'a, [u8]>, u64)>),
    /// Only its length was kept.
    Length(usize),
}

impl Blob<'_> {
    /// The bytes that an expression sees.
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Text(text) => text.as_bytes(),
            Self::Stream(data) => &data.plain,
            Self::Packed(_) | Self::Length(_) => &[],
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Packed(packed) => packed.2 as usize,
            Self::Length(len) => *len,
            _ => self.bytes().len(),
        }
    }

    pub(crate) fn into_owned<'o>(self) -> Blob<'o> {
        match self {
            Self::Bytes(bytes) => Blob::Bytes(bytes.into_owned().into()),
            Self::Text(text) => Blob::Text(text.into_owned().into()),
            Self::Stream(data) => Blob::Stream(Cow::<Compressed>::Owned(data.into_owned()).into()),
            Self::Packed(_) | Self::Length(_) => Blob::Length(self.len()),
        }
    }
}

/// The slots and blobs of one value. It borrows what it can from where the value came from.
#[derive(Clone, Debug)]
pub(crate) struct Store<'a> {
    /// The first of each is empty, and is what a slot of zeros stands for. The second list is
    /// [`At::SCRATCH`].
    lists: Vec<Vec<u8>>,
    blobs: Vec<Blob<'a>>,
    /// The spelling of each struct that has one, by the place of its fields.
    pub(crate) notes: HashMap<(At, ir::StructId), Arc<Notes>>,
    /// The bytes of each part that did not read, by the place and the shape of its slot.
    pub(crate) unread: HashMap<(At, usize), Cow<'a, [u8]>>,
}

/// How much a [`Store`] held at some time.
#[derive(Clone, Copy)]
pub(crate) struct Level(usize, usize);

impl<'a> Store<'a> {
    /// One that has no slots.
    pub(crate) fn nothing() -> Self {
        Self {
            lists: Vec::new(),
            blobs: Vec::new(),
            notes: Default::default(),
            unread: Default::default(),
        }
    }

    pub(crate) fn new() -> Self {
        Self {
            lists: vec![Vec::new(), Vec::new()],
            blobs: vec![Blob::Length(0)],
            notes: HashMap::new(),
            unread: HashMap::new(),
        }
    }

    #[inline]
    pub(crate) fn level(&self) -> Level {
        Level(self.lists.len(), self.blobs.len())
    }

    /// Drops all that was added since.
    #[inline]
    pub(crate) fn release(&mut self, Level(lists, blobs): Level) {
        if self.lists.len() > lists || self.blobs.len() > blobs {
            self.lists.truncate(lists);
            self.blobs.truncate(blobs);
        }
    }

    /// Starts a list with `size` zeros.
    pub(crate) fn add(&mut self, size: usize) -> At {
        self.lists.push(vec![0; size]);
        At {
            list: self.lists.len() - 1,
            offset: 0,
        }
    }

    /// [`add`](Self::add), and makes the slot at `at` point to it.
    pub(crate) fn add_at(&mut self, at: At, size: usize) -> At {
        let first = self.add(size);
        self.set_word(at, first.list);
        first
    }

    /// The start of the list that the slot at `at` points to.
    #[inline]
    pub(crate) fn follow(&self, at: At) -> At {
        At {
            list: self.word(at),
            offset: 0,
        }
    }

    /// Adds zeros to the list of `at`, until it has `size` bytes from there.
    #[inline]
    pub(crate) fn extend(&mut self, at: At, size: usize) {
        let list = &mut self.lists[at.list];
        if list.len() < at.offset + size {
            list.resize(at.offset + size, 0);
        }
    }

    /// The `size` bytes of a slot, or none if it is inside an empty value.
    #[inline]
    pub(crate) fn slot(&self, at: At, size: usize) -> &[u8] {
        let list = &self.lists[at.list];
        list.get(at.offset..at.offset + size).unwrap_or_default()
    }

    /// The bytes from `at` to the end of its list.
    #[inline]
    pub(crate) fn tail(&self, at: At) -> &[u8] {
        self.lists[at.list].get(at.offset..).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn slot_mut(&mut self, at: At, size: usize) -> &mut [u8] {
        &mut self.lists[at.list][at.offset..at.offset + size]
    }

    /// The integer in a slot of 1, 2, 4, 8 or 16 bytes. A `u128` wraps around.
    #[inline]
    pub(crate) fn int(&self, at: At, size: usize, is_signed: bool) -> i128 {
        let number = match *self.slot(at, size) {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
            ref wide => return wide.try_into().map_or(0, i128::from_le_bytes),
        };
        if is_signed {
            let spare = 64 - 8 * size;
            ((number << spare).cast_signed() >> spare).into()
        } else {
            number.into()
        }
    }

    #[inline(always)]
    pub(crate) fn set_int(&mut self, at: At, size: usize, number: i128) {
        let slot = self.slot_mut(at, size);
        match size {
            1 => slot[0] = number as u8,
            2 => slot.copy_from_slice(&(number as u16).to_le_bytes()),
            4 => slot.copy_from_slice(&(number as u32).to_le_bytes()),
            8 => slot.copy_from_slice(&(number as u64).to_le_bytes()),
            _ => slot.copy_from_slice(&number.to_le_bytes()),
        }
    }

    #[inline]
    pub(crate) fn word(&self, at: At) -> usize {
        self.int(at, WORD, false) as usize
    }

    #[inline]
    pub(crate) fn set_word(&mut self, at: At, word: usize) {
        self.set_int(at, WORD, word as i128);
    }

    #[inline]
    pub(crate) fn blob(&self, at: At) -> &Blob<'a> {
        &self.blobs[self.word(at)]
    }

    /// Takes all blobs out, by the words in their slots.
    pub(crate) fn take_blobs(&mut self) -> Vec<Blob<'a>> {
        std::mem::take(&mut self.blobs)
    }

    #[inline]
    pub(crate) fn set_blob(&mut self, at: At, blob: Blob<'a>) {
        self.set_word(at, self.blobs.len());
        self.blobs.push(blob);
    }
}
