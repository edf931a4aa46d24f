//! All that can be done with a [`Format`].

use std::ops::Range;

use bytespec::__v2::Checks;
use bytespec::{Reader, Result};

use crate::format::Format;
use crate::inspect::{Outcome, Visitor};
use crate::path::Path;
use crate::read::{Detail, Reading, Watcher};
use crate::tape::Tape;
use crate::value::Value;
use crate::write::Care;

impl Format {
    /// Reads a value that takes all of `bytes`. Like a generated owned value, it holds no constant,
    /// derived or pinned field.
    ///
    /// # Errors
    ///
    /// Says where and why the bytes do not fit.
    pub fn read(&self, bytes: &[u8]) -> Result<Value> {
        self.read_tape(bytes).map(Tape::into_value)
    }

    /// Reads a value from the start of `bytes`, and says how many of them it took.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn read_prefix(&self, bytes: &[u8]) -> Result<(Value, usize)> {
        Tape::read(self, bytes, Detail::None, false).map(|(tape, len)| (tape.into_value(), len))
    }

    /// [`read`](Self::read) into a [`Tape`], which is several times quicker and smaller.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn read_tape<'a>(&'a self, bytes: &'a [u8]) -> Result<Tape<'a>> {
        Tape::read(self, bytes, Detail::None, true).map(|(tape, _)| tape)
    }

    /// [`read_tape`](Self::read_tape) with the file's spelling, so that [`Tape::to_bytes`] gives back
    /// every byte that an edit has no need to change.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn read_lossless<'a>(&'a self, bytes: &'a [u8]) -> Result<Tape<'a>> {
        Tape::read(self, bytes, self.detail(bytes), true).map(|(tape, _)| tape)
    }

    /// How much of the spelling of these bytes it takes to write them again.
    pub(crate) fn detail(&self, bytes: &[u8]) -> Detail {
        // Only the writer knows just where it would put each part. Asking it takes a copy of the file.
        const LARGEST_TRIED: usize = 64 << 20;
        let is_laid_out_plainly = || {
            let written =
                |(tape, _): (Tape<'_>, _)| tape.writing().bytes(tape.root, Care::Cautious);
            let read = Tape::read(self, bytes, Detail::Forms, true);
            read.and_then(written).is_ok_and(|written| written == bytes)
        };
        if !self.spec.0.is_scattered() || (bytes.len() <= LARGEST_TRIED && is_laid_out_plainly()) {
            Detail::Forms
        } else {
            Detail::Places
        }
    }

    /// Checks all of `bytes`, the targets of pinned fields included, and builds no value.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn validate(&self, bytes: &[u8]) -> Result<()> {
        let mut reader = Reader::new(bytes, self.limits).viewing(Checks::All);
        let mut reading = <Reading<'_, '_>>::new(self, bytes, None);
        reader.whole(|r| reading.root(r, &[]).map(drop))
    }

    /// Checks all of `bytes`, and shows `visitor` each part as it is read. It keeps only what the
    /// spec's expressions need, but pays the limit on memory as if it built the value.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read). The visitor has seen everything before the error by then, and has
    /// left every group that it entered.
    pub fn inspect<'a>(
        &'a self,
        bytes: &'a [u8],
        visitor: &mut dyn Visitor<'a>,
    ) -> Result<Outcome> {
        self.inspect_path(bytes, &Path::default(), visitor)
    }

    /// [`inspect`](Self::inspect) for one part. It reads no more than it takes to find that part,
    /// checks only that part in full, and shows the visitor nothing around it.
    ///
    /// # Errors
    ///
    /// As [`inspect`](Self::inspect).
    pub fn inspect_path<'a>(
        &'a self,
        bytes: &'a [u8],
        path: &Path,
        visitor: &mut dyn Visitor<'a>,
    ) -> Result<Outcome> {
        self.visit(bytes, path, None, Detail::None, visitor)
    }

    /// [`inspect_path`](Self::inspect_path) for an inspector, which shows a little of a large file at a
    /// time. It steps over each group that the visitor folds, and checks no more than it takes to find
    /// what it shows. If the part is an array, it shows only the elements in `window`.
    ///
    /// # Errors
    ///
    /// As [`inspect`](Self::inspect).
    pub fn browse<'a>(
        &'a self,
        bytes: &'a [u8],
        path: &Path,
        window: Range<usize>,
        visitor: &mut dyn Visitor<'a>,
    ) -> Result<Outcome> {
        self.visit(bytes, path, Some(window), Detail::None, visitor)
    }

    pub(crate) fn visit<'a, V: Watcher<'a> + ?Sized>(
        &'a self,
        bytes: &'a [u8],
        path: &Path,
        window: Option<Range<usize>>,
        detail: Detail,
        visitor: &mut V,
    ) -> Result<Outcome> {
        let mut reader = Reader::new(bytes, self.limits);
        if window.is_some() || !path.segments().is_empty() {
            reader = reader.viewing(Checks::Extents);
        }
        let mut reading = Reading::new(self, bytes, Some(&mut *visitor));
        (reading.window, reading.detail) = (window, detail);
        let result = reader.whole(|r| reading.root(r, path.segments()));
        let Reading { outcome, flaws, .. } = reading;
        if outcome != Some(Outcome::Stopped) {
            flaws.iter().for_each(|flaw| visitor.flaw(flaw));
        }
        outcome.map_or(result.map(|_| Outcome::Done), Ok)
    }

    /// The value's bytes, with every count, size, offset, padding and checksum filled in.
    ///
    /// # Errors
    ///
    /// Fails rather than cut a number short or write bytes that would read back differently.
    pub fn write(&self, value: &Value) -> Result<Vec<u8>> {
        Tape::from_value(self, value)?.to_bytes()
    }

    /// The number of bytes that [`write`](Self::write) gives when it succeeds.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write), except for faults that only the bytes show.
    pub fn encoded_size(&self, value: &Value) -> Result<usize> {
        Tape::from_value(self, value)?.encoded_size()
    }
}
