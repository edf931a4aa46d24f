//! Writing JSON as it comes, laid out for people to edit.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

/// An array of numbers has this many on a line.
const ROW_LENGTH: usize = 16;

pub(super) struct Printer<'w> {
    out: BufWriter<&'w mut dyn Write>,
    open: Vec<Level>,
}

struct Level {
    closer: u8,
    len: usize,
    has_broken_line: bool,
}

impl<'w> Printer<'w> {
    pub(super) fn new(out: &'w mut dyn Write) -> Self {
        Self {
            out: BufWriter::with_capacity(1 << 16, out),
            open: Vec::new(),
        }
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn is_in_object(&self) -> bool {
        self.open.last().is_some_and(|level| level.closer == b'}')
    }

    pub(super) fn open_object(&mut self) -> io::Result<()> {
        self.open_level(b'{', b'}')
    }

    pub(super) fn open_array(&mut self) -> io::Result<()> {
        self.open_level(b'[', b']')
    }

    fn open_level(&mut self, opener: u8, closer: u8) -> io::Result<()> {
        self.open.push(Level {
            closer,
            len: 0,
            has_broken_line: false,
        });
        self.out.write_all(&[opener])
    }

    pub(super) fn close(&mut self) -> io::Result<()> {
        let Some(level) = self.open.pop() else {
            return Ok(());
        };
        if level.has_broken_line {
            self.break_line()?;
        }
        self.out.write_all(&[level.closer])
    }

    fn break_line(&mut self) -> io::Result<()> {
        self.out.write_all(b"\n")?;
        (0..self.open.len()).try_for_each(|_| self.out.write_all(b"  "))
    }

    /// Starts an element, on a line of its own unless it is short.
    pub(super) fn element(&mut self, is_short: bool) -> io::Result<()> {
        let Some(level) = self.open.last_mut() else {
            return Ok(());
        };
        let index = level.len;
        let breaks = !is_short || (index > 0 && index % ROW_LENGTH == 0);
        (level.len, level.has_broken_line) = (index + 1, level.has_broken_line || breaks);
        match (index, breaks) {
            (0, false) => Ok(()),
            (0, true) => self.break_line(),
            (_, false) => self.out.write_all(b", "),
            (_, true) => self.out.write_all(b",").and_then(|()| self.break_line()),
        }
    }

    pub(super) fn key(&mut self, name: &str) -> io::Result<()> {
        self.element(false)?;
        self.string(name)?;
        self.out.write_all(b": ")
    }

    /// A key whose value is a string.
    pub(super) fn entry(&mut self, name: &str, text: &str) -> io::Result<()> {
        self.key(name).and_then(|()| self.string(text))
    }

    /// A number or a keyword.
    pub(super) fn literal(&mut self, text: impl Display) -> io::Result<()> {
        write!(self.out, "{text}")
    }

    /// A string. Whatever could steer a terminal is escaped, which is more than JSON asks for.
    pub(super) fn string(&mut self, mut text: &str) -> io::Result<()> {
        let needs_escape = |&(_, character): &(usize, char)| {
            character.is_control()
                || matches!(character, '"' | '\\' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        self.out.write_all(b"\"")?;
        while let Some((index, character)) = text.char_indices().find(needs_escape) {
            self.out.write_all(&text.as_bytes()[..index])?;
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => self.literal(character.escape_default())?,
                _ => write!(self.out, "\\u{:04x}", u32::from(character))?,
            }
            text = &text[index + character.len_utf8()..];
        }
        self.out.write_all(text.as_bytes())?;
        self.out.write_all(b"\"")
    }

    /// The digits of some bytes, inside a string.
    pub(super) fn hex_digits(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut buffer = [0; 512];
        bytes.chunks(buffer.len() / 2).try_for_each(|chunk| {
            let digits = &mut buffer[..2 * chunk.len()];
            hex::encode_to_slice(chunk, digits).map_err(io::Error::other)?;
            self.out.write_all(digits)
        })
    }

    pub(super) fn hex(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.literal('"')?;
        self.hex_digits(bytes)?;
        self.literal('"')
    }

    /// Closes what is open, and ends the output.
    pub(super) fn finish(&mut self) -> io::Result<()> {
        (0..self.open.len()).try_for_each(|_| self.close())?;
        self.out.write_all(b"\n")?;
        self.out.flush()
    }
}
