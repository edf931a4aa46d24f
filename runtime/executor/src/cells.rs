//! Where the plain integers of a struct are, so that its [`Value`](crate::Value) is quick to build.

/// An integer of up to 64 bits in the bytes of a struct or an array.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cell {
    pub(crate) offset: usize,
    /// The bits of a word that are not its own.
    spare: u32,
    is_signed: bool,
}

impl Cell {
    pub(crate) fn new(offset: usize, size: usize, is_signed: bool) -> Self {
        let spare = 64 - 8 * size as u32;
        Self {
            offset,
            spare,
            is_signed,
        }
    }

    /// Its value. Bytes that are not there count as zeros, as in an empty value.
    #[inline(always)]
    pub(crate) fn get(self, bytes: &[u8]) -> i128 {
        let rest = bytes.get(self.offset..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(&word) => u64::from_le_bytes(word),
            None => (rest.iter().rev()).fold(0, |word, &byte| word << 8 | u64::from(byte)),
        } << self.spare;
        match self.is_signed {
            true => (word.cast_signed() >> self.spare).into(),
            false => (word >> self.spare).into(),
        }
    }
}

/// A cell for each value of a record.
#[derive(Debug)]
pub(crate) struct Cells {
    pub(crate) all: Vec<Cell>,
    /// The position of each cell that only holds a place, and that of its field.
    pub(crate) others: Vec<(usize, usize)>,
}

impl Cells {
    /// `owned` has the position of each field of the value, and its cell if it has one.
    pub(crate) fn new(
        owned: impl Iterator<Item = (usize, Option<Cell>)>,
        selects_order: bool,
    ) -> Self {
        let (mut all, mut others) = (Vec::new(), Vec::new());
        for (index, cell) in owned {
            if cell.is_none() {
                others.push((all.len(), index));
            }
            all.push(cell.unwrap_or_default());
        }
        all.extend(selects_order.then(Cell::default));
        Self { all, others }
    }
}
