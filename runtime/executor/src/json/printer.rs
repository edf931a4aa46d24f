//! Writing JSON as it comes, laid out for people to edit.

use std::fmt::Display;
use std::io::{self, Write};

/// An array of numbers has this many on a line.
const ROW_LENGTH: usize = 16;
const BUFFER_SIZE: usize = 1 << 16;

/// It stops writing at the first failure of its output, which [`finish`](Self::finish) returns.
pub(super) struct Printer<'w> {
    out: &'w mut dyn Write,
    buffer: Vec<u8>,
    open: Vec<Level>,
    failure: Option<io::Error>,
}

struct Level {
    closer: u8,
    len: usize,
    has_broken_line: bool,
}

impl Write for Printer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.buffer.extend_from_slice(bytes);
        self.drain();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'w> Printer<'w> {
    pub(super) fn new(out: &'w mut dyn Write) -> Self {
        Self {
            out,
            buffer: Vec::new(),
            open: Vec::new(),
            failure: None,
        }
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn is_in_object(&self) -> bool {
        self.open.last().is_some_and(|level| level.closer == b'}')
    }

    /// Passes on what has gathered, if that is much. Says whether the output still works.
    #[inline(always)]
    pub(super) fn drain(&mut self) -> bool {
        if self.buffer.len() >= BUFFER_SIZE {
            self.pass_on();
        }
        self.failure.is_none()
    }

    fn pass_on(&mut self) {
        if self.failure.is_none() {
            self.failure = self.out.write_all(&self.buffer).err();
        }
        self.buffer.clear();
    }

    #[inline(always)]
    pub(super) fn raw(&mut self, text: &str) {
        self.buffer.extend_from_slice(text.as_bytes());
    }

    #[inline]
    pub(super) fn open_object(&mut self) {
        self.open_level(b'{', b'}');
    }

    pub(super) fn open_array(&mut self) {
        self.open_level(b'[', b']');
    }

    #[inline]
    fn open_level(&mut self, opener: u8, closer: u8) {
        self.open.push(Level {
            closer,
            len: 0,
            has_broken_line: false,
        });
        self.buffer.push(opener);
    }

    #[inline]
    pub(super) fn close(&mut self) {
        if let Some(level) = self.open.pop() {
            if level.has_broken_line {
                self.break_line();
            }
            self.buffer.push(level.closer);
        }
    }

    #[inline(always)]
    fn break_line(&mut self) {
        // A copy of constant size is much quicker than a call.
        let end = self.buffer.len() + 1 + 2 * self.open.len();
        self.raw("\n               ");
        self.buffer.resize(end, b' ');
    }

    /// Starts an element, on a line of its own unless it is short.
    #[inline(always)]
    pub(super) fn element(&mut self, is_short: bool) {
        let Some(level) = self.open.last_mut() else {
            return;
        };
        let index = level.len;
        let breaks = !is_short || (index > 0 && index % ROW_LENGTH == 0);
        (level.len, level.has_broken_line) = (index + 1, level.has_broken_line || breaks);
        if index > 0 {
            self.raw(if breaks { "," } else { ", " });
        }
        if breaks {
            self.break_line();
        }
    }

    /// Starts an entry whose name needs no escapes, as none of a spec's does.
    #[inline(always)]
    pub(super) fn key(&mut self, name: &str) {
        self.element(false);
        self.raw("\"");
        self.raw(name);
        self.raw("\": ");
    }

    /// A key whose value is a string.
    pub(super) fn entry(&mut self, name: &str, text: &str) {
        self.key(name);
        self.string(text);
    }

    #[inline(always)]
    pub(super) fn int(&mut self, number: i128) {
        let mut digits = itoa::Buffer::new();
        self.raw(match u64::try_from(number) {
            Ok(narrow) => digits.format(narrow),
            Err(_) => digits.format(number),
        });
    }

    /// A number or a keyword.
    pub(super) fn literal(&mut self, text: impl Display) {
        // A `Vec` takes any bytes.
        let _ = write!(self.buffer, "{text}");
    }

    /// A string. Whatever could steer a terminal is escaped, which is more than JSON asks for.
    pub(super) fn string(&mut self, mut text: &str) {
        let needs_escape = |&(_, character): &(usize, char)| {
            character.is_control()
                || matches!(character, '"' | '\\' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        self.raw("\"");
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(1 << 12));
            let (end, escaped) = piece.char_indices().find(needs_escape).unzip();
            self.raw(&piece[..end.unwrap_or(piece.len())]);
            match escaped {
                Some(short @ ('"' | '\\' | '\n' | '\r' | '\t')) => {
                    self.literal(short.escape_default())
                }
                Some(other) => self.literal(format_args!("\\u{:04x}", u32::from(other))),
                None => {}
            }
            text = end
                .zip(escaped)
                .map_or(rest, |(end, escaped)| &text[end + escaped.len_utf8()..]);
            self.drain();
        }
        self.raw("\"");
    }

    /// The digits of some bytes, inside a string.
    pub(super) fn hex_digits(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(1 << 12) {
            let start = self.buffer.len();
            self.buffer.resize(start + 2 * chunk.len(), 0);
            // The room is exactly right.
            let _ = hex::encode_to_slice(chunk, &mut self.buffer[start..]);
            self.drain();
        }
    }

    pub(super) fn hex(&mut self, bytes: &[u8]) {
        self.raw("\"");
        self.hex_digits(bytes);
        self.raw("\"");
    }

    /// Closes what is open, and ends the output.
    pub(super) fn finish(mut self) -> io::Result<()> {
        (0..self.open.len()).for_each(|_| self.close());
        self.raw("\n");
        self.pass_on();
        self.failure.map_or_else(|| self.out.flush(), Err)
    }
}
