//! One type of a spec, and all that can be done with it.

use bytespec::__v1::Checks;
use bytespec::{ByteOrder, Limits, Reader, Result, Writer};
use bytespec_front::ir;

use crate::plan::Keep;
use crate::read::{Focus, Reading};
use crate::{Outcome, Path, Spec, Value, Visitor, write};

/// One struct of a spec, with its byte order, parameters and limits. [`Spec::format`] makes one.
#[derive(Clone, Debug)]
pub struct Format {
    pub(crate) spec: Spec,
    pub(crate) id: ir::StructId,
    pub(crate) order: Option<ByteOrder>,
    pub(crate) args: Vec<i128>,
    pub(crate) limits: Limits,
}

impl Format {
    /// The spec that it is from.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The struct's declaration.
    pub fn declaration(&self) -> &ir::Struct {
        &self.spec.ir()[self.id]
    }

    /// Reads a value that takes all of `bytes`. Like a generated owned value, it holds no constant,
    /// derived or pinned field.
    ///
    /// # Errors
    ///
    /// Says where and why the bytes do not fit.
    pub fn read(&self, bytes: &[u8]) -> Result<Value> {
        Reader::new(bytes, self.limits).whole(|r| self.value(r))
    }

    /// Reads a value from the start of `bytes`, and says how many of them it took.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn read_prefix(&self, bytes: &[u8]) -> Result<(Value, usize)> {
        Reader::new(bytes, self.limits).prefix(|r| self.value(r))
    }

    fn value<'a>(&'a self, r: &mut Reader<'a>) -> Result<Value> {
        Reading::new(self, None).root(r, Keep::All, Focus::Off)
    }

    /// Checks all of `bytes`, the targets of pinned fields included, and builds no value.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn validate(&self, bytes: &[u8]) -> Result<()> {
        let mut reader = Reader::new(bytes, self.limits).viewing(Checks::All);
        let mut reading = Reading::new(self, None);
        reader.whole(|r| reading.root(r, Keep::Nothing, Focus::Off).map(drop))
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
        let reader = Reader::new(bytes, self.limits);
        let (mut reader, focus) = match path.segments() {
            [] => (reader, Focus::On),
            segments => (reader.viewing(Checks::Extents), Focus::Toward(segments)),
        };
        let mut reading = Reading::new(self, Some(visitor));
        let result = reader.whole(|r| reading.root(r, Keep::Nothing, focus));
        reading.outcome().map_or(result.map(|_| Outcome::Done), Ok)
    }

    /// The value's bytes, with every count, size, offset, padding and checksum filled in.
    ///
    /// # Errors
    ///
    /// Fails rather than cut a number short or write bytes that would read back differently.
    pub fn write(&self, value: &Value) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        Writer::append_to(&mut bytes, self.limits, |w| write::root(self, w, value))?;
        Ok(bytes)
    }

    /// The number of bytes that [`write`](Self::write) gives when it succeeds.
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write), except for faults that only the bytes show.
    pub fn encoded_size(&self, value: &Value) -> Result<usize> {
        Ok(Writer::measure(self.limits, |w| write::root(self, w, value))?.1)
    }
}
