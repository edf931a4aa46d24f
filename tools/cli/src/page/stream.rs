//! An outline as JSON, which `outline.js` unpacks. It is flat, since a file may have millions of parts.
//!
//! A part is the index of its declaration, its start and its value; then its notes and its own parts; and
//! last `-1 - size`.

use std::io::{self, Write};

use bytespec_front::ir;
use serde::Serialize;

use super::declarations::{Declarations, Declared};
use super::summary::Damage;

/// What only some parts have.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Note {
    /// That of an element which does not follow the one before.
    Index(usize),
    /// The elements of an array, or of a fold.
    Count(usize),
    /// All bits of a `bits` value, or those of a run or of a number in their places.
    Bits(String),
    /// The bytes that it decodes to, in which its parts lie.
    Decoded {
        size: usize,
        base64: Option<String>,
    },
    IsFailed(bool),
    /// The value is only the start of a long text.
    IsAbridged(bool),
}

pub(super) struct Stream<'a, W> {
    out: W,
    declarations: Declarations<'a>,
    separator: &'static str,
    pub(super) parts: usize,
    written: io::Result<()>,
}

impl<'a, W: Write> Stream<'a, W> {
    pub(super) fn new(mut out: W, spec: &'a ir::Spec) -> Self {
        let written = out.write_all(b"{\"stream\":[");
        Self {
            out,
            declarations: Declarations::new(spec),
            separator: "",
            parts: 0,
            written,
        }
    }

    pub(super) fn is_broken(&self) -> bool {
        self.written.is_err()
    }

    fn put(&mut self, item: &(impl Serialize + ?Sized)) {
        if self.written.is_ok() {
            let separator = std::mem::replace(&mut self.separator, ",");
            self.written = (self.out.write_all(separator.as_bytes()))
                .and_then(|()| Ok(serde_json::to_writer(&mut self.out, item)?));
        }
    }

    pub(super) fn open(&mut self, declared: &Declared<'a>, start: usize, value: &str) {
        self.parts += 1;
        let declaration = self.declarations.intern(declared);
        self.put(&declaration);
        self.put(&start);
        self.put(value);
    }

    pub(super) fn note(&mut self, note: &Note) {
        self.put(note);
    }

    pub(super) fn close(&mut self, size: usize) {
        self.put(&(-1 - size as i64));
    }

    /// Ends it with what was found wrong, and whether nothing was left out for lack of room.
    pub(super) fn finish(mut self, damages: &[Damage], is_whole: bool) -> io::Result<()> {
        self.written?;
        self.out.write_all(b"],\"declarations\":")?;
        serde_json::to_writer(&mut self.out, self.declarations.all())?;
        self.out.write_all(b",\"damages\":")?;
        serde_json::to_writer(&mut self.out, damages)?;
        write!(self.out, ",\"isWhole\":{is_whole}}}")
    }
}
