//! An indented tree, printed while the file is read.

use std::io::{self, Write};
use std::ops::Range;

use bytespec_executor::{Error, Flow, Group, Key, Leaf, Node, Visitor};

use crate::show::{self, Hex};
use crate::style::{self, Palette};

/// The columns that one row of an array's numbers may fill.
const ROW_WIDTH: usize = 72;
const BYTES_PER_ROW: usize = 16;

pub(super) struct Tree<W> {
    out: W,
    palette: Palette,
    shows_all_bytes: bool,
    written: io::Result<()>,
    /// The open groups. The outermost has no line of its own.
    depth: usize,
    /// The last line names an array, and ends in `[]` unless an element comes.
    awaits_element: bool,
    row: Option<Row>,
    flaws: Vec<Error>,
}

/// Numbers of an array that share a line.
struct Row {
    first: usize,
    last: usize,
    text: String,
}

impl<W: Write> Tree<W> {
    pub(super) fn new(out: W, palette: Palette, shows_all_bytes: bool) -> Self {
        Self {
            out,
            palette,
            shows_all_bytes,
            written: Ok(()),
            depth: 0,
            awaits_element: false,
            row: None,
            flaws: Vec::new(),
        }
    }

    /// Returns the errors that reading went on after.
    pub(super) fn finish(self) -> io::Result<Vec<Error>> {
        self.written.map(|()| self.flaws)
    }

    fn flow(&mut self, written: io::Result<()>) -> Flow {
        self.written = written;
        if self.written.is_ok() {
            Flow::Continue
        } else {
            Flow::Stop
        }
    }

    fn indent(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.awaits_element) && self.depth > 1 {
            writeln!(self.out)?;
        }
        (1..self.depth).try_for_each(|_| self.out.write_all(b"  "))
    }

    /// Starts a line with a key and a colon.
    fn label(&mut self, key: Key<'_>) -> io::Result<()> {
        self.end_row()?;
        self.indent()?;
        let palette = self.palette;
        match key {
            Key::Root => Ok(()),
            Key::Field(name) | Key::Arm(name) => {
                write!(self.out, "{}:", palette.paint(style::NAME, name))
            }
            Key::Index(index) => write!(
                self.out,
                "{}:",
                palette.paint(style::FAINT, format_args!("[{index}]"))
            ),
        }
    }

    fn end_row(&mut self) -> io::Result<()> {
        let Some(Row { first, last, text }) = self.row.take() else {
            return Ok(());
        };
        let indices = show::indices(first..last + 1);
        self.indent()?;
        let indices = self.palette.paint(style::FAINT, indices);
        writeln!(
            self.out,
            "{indices}: {}",
            self.palette.paint(style::NUMBER, text)
        )
    }

    fn add_to_row(&mut self, index: usize, number: String) -> io::Result<()> {
        match &mut self.row {
            Some(row) if row.text.len() + number.len() < ROW_WIDTH => {
                row.last = index;
                row.text.extend([", ", &number]);
            }
            _ => {
                self.end_row()?;
                self.row = Some(Row {
                    first: index,
                    last: index,
                    text: number,
                });
            }
        }
        Ok(())
    }

    fn open(&mut self, node: &Node<'_>, group: Group<'_>) -> io::Result<()> {
        if self.depth > 0 {
            self.label(node.key)?;
            match group {
                Group::Struct(item) => writeln!(
                    self.out,
                    " {}",
                    self.palette.paint(style::FAINT, &item.name.text)
                )?,
                Group::Match => writeln!(self.out)?,
                Group::Array => {}
            }
        }
        self.awaits_element = matches!(group, Group::Array);
        self.depth += 1;
        Ok(())
    }

    fn close(&mut self) -> io::Result<()> {
        self.end_row()?;
        self.depth -= 1;
        if std::mem::take(&mut self.awaits_element) {
            writeln!(self.out, "{}", if self.depth > 0 { " []" } else { "[]" })?;
        }
        Ok(())
    }

    fn value(&mut self, node: &Node<'_>, leaf: &Leaf<'_>) -> io::Result<()> {
        let is_number = matches!(
            leaf,
            Leaf::Int(_) | Leaf::BigInt(_) | Leaf::F32(_) | Leaf::F64(_) | Leaf::Bool(_)
        );
        // What `--path` asks for comes whole and bare, as a script wants it.
        let is_alone = self.depth == 0;
        if let (Key::Index(index), true, false) = (node.key, is_number, is_alone) {
            return self.add_to_row(index, show::brief(leaf));
        }
        if !is_alone {
            self.label(node.key)?;
            self.out.write_all(b" ")?;
        }
        let content = (is_alone || self.shows_all_bytes).then(|| show::content(leaf));
        if let Some(bytes) = content
            .flatten()
            .filter(|bytes| bytes.len() > show::SHORT_BYTES)
        {
            return self.hex_dump(&bytes, matches!(leaf, Leaf::Compressed(_)));
        }
        let text = match leaf {
            Leaf::Text(text) => show::quoted(text),
            Leaf::Bits { declaration, .. } => return self.bits(&declaration.name.text, leaf),
            _ if is_alone => show::brief(leaf),
            _ => show::annotated(node, leaf),
        };
        writeln!(self.out, "{}", self.palette.paint(style::of(leaf), text))
    }

    fn bits(&mut self, type_name: &str, leaf: &Leaf<'_>) -> io::Result<()> {
        if self.depth > 0 {
            writeln!(self.out, "{}", self.palette.paint(style::FAINT, type_name))?;
        }
        self.depth += 1;
        for (name, value) in show::bit_runs(leaf).filter(|run| !matches!(run, ("_", Leaf::Int(0))))
        {
            self.label(Key::Field(name))?;
            writeln!(
                self.out,
                " {}",
                self.palette.paint(style::of(&value), show::brief(&value))
            )?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn hex_dump(&mut self, bytes: &[u8], is_inflated: bool) -> io::Result<()> {
        if self.depth > 0 {
            let origin = if is_inflated { "inflates to " } else { "" };
            writeln!(self.out, "{origin}{} bytes", bytes.len())?;
        }
        self.depth += 1;
        for (row, bytes) in bytes.chunks(BYTES_PER_ROW).enumerate() {
            self.indent()?;
            let offset = self
                .palette
                .paint(style::FAINT, format!("{:08x}", row * BYTES_PER_ROW));
            let (hex, margin) = (Hex(bytes), show::margin(bytes));
            writeln!(self.out, "{offset}  {hex:0$} {margin}", 3 * BYTES_PER_ROW)?;
        }
        self.depth -= 1;
        Ok(())
    }
}

impl<'a, W: Write> Visitor<'a> for Tree<W> {
    fn flaw(&mut self, error: &Error) {
        self.flaws.push(error.clone());
    }

    fn enter(&mut self, node: &Node<'a>, group: Group<'a>, _: usize) -> Flow {
        let written = self.open(node, group);
        self.flow(written)
    }

    fn leave(&mut self, _: &Node<'a>, _: Group<'a>, _: Range<usize>) -> Flow {
        let written = self.close();
        self.flow(written)
    }

    fn computed(&mut self, node: &Node<'a>, leaf: Leaf<'a>) -> Flow {
        self.leaf(node, leaf, 0..0)
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, _: Range<usize>) -> Flow {
        let written = self.value(node, &leaf);
        self.flow(written)
    }
}
