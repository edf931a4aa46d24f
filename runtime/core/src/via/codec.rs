//! What every codec has.

use alloc::vec::Vec;

use crate::error::{Error, Result};
use crate::read::Reader;

/// A codec with its arguments.
#[derive(Clone, Copy)]
pub struct Via<'k> {
    /// Takes coded bytes, and adds what they stand for.
    pub(crate) undo: fn(&mut Reader<'_>, &Args<'_>, &mut Plain) -> Result<()>,
    /// The coded form of some bytes.
    pub(super) apply: fn(&[u8], &Args<'_>) -> Result<Vec<u8>>,
    /// Each coded byte stands for one, and the content says where they end.
    pub keeps_size: bool,
    pub(super) args: Args<'k>,
}

/// The arguments of a codec. Each is some bytes, and one that is not given is none.
#[derive(Clone, Copy)]
pub(crate) struct Args<'k> {
    values: [&'k [u8]; 3],
    count: usize,
}

/// Every byte, so that an argument that is a number can be borrowed as one.
static BYTES: [u8; 256] = {
    let (mut bytes, mut index) = ([0; 256], 0);
    while index < bytes.len() {
        bytes[index] = index as u8;
        index += 1;
    }
    bytes
};

impl<'k> Via<'k> {
    pub(crate) const fn new(
        undo: fn(&mut Reader<'_>, &Args<'_>, &mut Plain) -> Result<()>,
        apply: fn(&[u8], &Args<'_>) -> Result<Vec<u8>>,
    ) -> Self {
        let args = Args {
            values: [&[]; 3],
            count: 0,
        };
        Self {
            undo,
            apply,
            keeps_size: false,
            args,
        }
    }

    /// The coded form of some bytes.
    pub fn code(&self, plain: &[u8]) -> Result<Vec<u8>> {
        (self.apply)(plain, &self.args)
    }

    /// The same with one more argument.
    #[must_use]
    pub fn bytes(mut self, argument: &'k [u8]) -> Self {
        if let Some(value) = self.args.values.get_mut(self.args.count) {
            *value = argument;
            self.args.count += 1;
        }
        self
    }

    /// The same with one more argument, which is a single byte.
    #[must_use]
    pub fn byte(self, argument: u8) -> Self {
        self.bytes(core::slice::from_ref(&BYTES[usize::from(argument)]))
    }
}

impl<'k> Args<'k> {
    /// Those that are given.
    pub(crate) fn all(&self) -> &[&'k [u8]] {
        &self.values[..self.count]
    }

    /// An argument that must have at least one byte.
    pub(super) fn bytes(&self, index: usize) -> Result<&'k [u8]> {
        match self.values[index] {
            [] => Err(Error::invalid("at least one byte for the codec", "none")),
            bytes => Ok(bytes),
        }
    }

    /// An argument that is one byte, if it is given.
    pub(super) fn byte(&self, index: usize) -> Option<u8> {
        self.values[index].first().copied()
    }
}

/// Decoded bytes, which cannot outgrow the budget.
#[derive(Debug)]
pub struct Plain {
    pub(crate) bytes: Vec<u8>,
    /// How many there may be, and the limit that says so.
    room: (u64, &'static str),
}

impl Plain {
    pub(crate) fn new(room: (u64, &'static str)) -> Self {
        Self {
            bytes: Vec::new(),
            room,
        }
    }

    /// Adds the next decoded bytes.
    ///
    /// # Errors
    ///
    /// Fails if that is over the limit on work or memory.
    pub fn add(&mut self, bytes: &[u8]) -> Result<()> {
        let (most, limit) = self.room;
        if (self.bytes.len() + bytes.len()) as u64 > most {
            return Err(Error::limit(limit));
        }
        self.bytes
            .try_reserve(bytes.len())
            .map_err(|_| Error::limit("memory"))?;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }
}
