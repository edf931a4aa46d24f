//! The reader or the writer, as a term sees it.

use bytespec::__v2::Look;
use bytespec::{Limits, Reader, Result, Writer};

/// Reads something, and computes a number from it.
type Peek<'p> = &'p dyn Fn(&mut Reader<'_>) -> Result<i128>;

/// What a term knows of the reader or the writer.
pub(crate) trait Cursor {
    fn position(&self) -> usize;

    /// Pays for a look at so many elements. Only a reader does.
    fn scan(&mut self, _count: usize) -> Result<()> {
        Ok(())
    }

    /// Whether the bytes after a writer's look are known.
    fn sees(&self, _look: Look) -> bool {
        true
    }

    /// The number of bytes ahead.
    fn left(&mut self, _look: Look) -> u64 {
        0
    }

    /// Reads the bytes ahead, and comes back.
    fn ahead(&mut self, _look: Look, read: Peek<'_>) -> Result<i128> {
        read(&mut Reader::new(&[], Limits::new()))
    }
}

impl Cursor for Reader<'_> {
    fn position(&self) -> usize {
        self.position()
    }

    fn scan(&mut self, count: usize) -> Result<()> {
        self.scan(count)
    }

    fn left(&mut self, _: Look) -> u64 {
        self.left()
    }

    fn ahead(&mut self, _: Look, read: Peek<'_>) -> Result<i128> {
        self.ahead(read)
    }
}

impl Cursor for Writer {
    fn sees(&self, look: Look) -> bool {
        self.sees(look)
    }

    fn left(&mut self, look: Look) -> u64 {
        Self::left(self, look)
    }

    fn ahead(&mut self, look: Look, read: Peek<'_>) -> Result<i128> {
        self.ahead(look, read)
    }

    fn position(&self) -> usize {
        self.position()
    }
}

impl Cursor for usize {
    fn position(&self) -> usize {
        *self
    }
}
