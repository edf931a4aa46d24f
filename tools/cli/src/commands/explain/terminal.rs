//! An annotated hex dump, in the order of the bytes.

use std::io::{self, Write};
use std::ops::Range;

use anstyle::Style;
use bytespec_executor::{Error, Group, Leaf};
use bytespec_output::printable;

use super::outline::{Kind, Outline};
use super::tiling::{Tile, tile};
use crate::show::{self, Hex};
use crate::style::{self, Palette};

const BYTES_PER_ROW: usize = 8;
const HEX_WIDTH: usize = 3 * BYTES_PER_ROW;

/// The rows of one field that are shown before the rest is folded.
const MAX_ROWS: usize = 4;

pub(super) fn print(
    out: impl Write,
    palette: Palette,
    outline: &Outline<'_>,
    is_full: bool,
) -> io::Result<()> {
    let mut printer = Printer {
        out,
        palette,
        outline,
        is_full,
        offset_width: format!("{:08x}", outline.bytes.len()).len(),
        error: outline.error.as_ref(),
    };
    for tile in entries(outline) {
        printer.entry(&tile)?;
    }
    // What is left lies past the last byte.
    if printer.error.is_some() {
        printer.row(outline.bytes.len(), "", "", Style::new(), "(end of file)")?;
        printer.point(0, 1)?;
    }
    Ok(())
}

/// The tiles, and an empty one for each field that has no byte to itself.
fn entries(outline: &Outline<'_>) -> Vec<Tile> {
    let mut tiles = tile(&outline.claims, outline.bytes.len());
    let mut has_tile = vec![false; outline.parts.len()];
    for part in tiles.iter().filter_map(|tile| tile.part) {
        has_tile[part] = true;
    }
    for (index, part) in outline.parts.iter().enumerate() {
        if !has_tile[index] && matches!(part.kind, Kind::Leaf(..) | Kind::Group(_, Group::Array, 0))
        {
            tiles.push(Tile {
                range: part.range.start..part.range.start,
                part: Some(index),
            });
        }
    }
    tiles.sort_by_key(|tile| (tile.range.start, tile.part.is_none(), tile.part));
    tiles
}

struct Printer<'a, W> {
    out: W,
    palette: Palette,
    outline: &'a Outline<'a>,
    is_full: bool,
    offset_width: usize,
    /// Until it has been pointed at.
    error: Option<&'a Error>,
}

impl<W: Write> Printer<'_, W> {
    fn entry(&mut self, tile: &Tile) -> io::Result<()> {
        let Range { start, end } = tile.range;
        let (label, style) = self.describe(tile);
        if start == end {
            return self.row(start, "", "", style, &label);
        }
        let is_folded = tile
            .part
            .is_some_and(|part| matches!(self.outline.parts[part].kind, Kind::Folded(_)));
        let rows = tile.range.len().div_ceil(BYTES_PER_ROW);
        let shown = match rows {
            _ if is_folded => 0,
            // Folding one row would save nothing.
            _ if self.is_full || rows <= MAX_ROWS + 1 => rows,
            _ => MAX_ROWS,
        };
        let mut label = label.as_str();
        let mut next = start;
        let failing = self
            .error_in(&tile.range)
            .map(|offset| (offset - start) / BYTES_PER_ROW);
        for row in (0..shown).chain(failing.filter(|&row| row >= shown)) {
            let from = start + row * BYTES_PER_ROW;
            self.gap(next..from, &mut label)?;
            next = end.min(from + BYTES_PER_ROW);
            self.bytes(from..next, style, std::mem::take(&mut label))?;
        }
        self.gap(next..end, &mut label)
    }

    fn error_in(&self, range: &Range<usize>) -> Option<usize> {
        let offset = usize::try_from(self.error?.offset()).ok()?;
        range.contains(&offset).then_some(offset)
    }

    /// Stands for bytes that are not shown.
    fn gap(&mut self, range: Range<usize>, label: &mut &str) -> io::Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        let size = format!("... {}", show::count(range.len(), "byte"));
        self.row(range.start, &size, "", style::FAINT, std::mem::take(label))
    }

    fn bytes(&mut self, range: Range<usize>, style: Style, label: &str) -> io::Result<()> {
        let bytes = &self.outline.bytes[range.clone()];
        let failing = self.error_in(&range);
        let style = if failing.is_some() {
            style::ERROR
        } else {
            style
        };
        self.row(
            range.start,
            &Hex(bytes).to_string(),
            &show::margin(bytes),
            style,
            label,
        )?;
        failing.map_or(Ok(()), |offset| {
            self.point(offset - range.start, range.end - offset)
        })
    }

    fn row(
        &mut self,
        offset: usize,
        hex: &str,
        margin: &str,
        style: Style,
        label: &str,
    ) -> io::Result<()> {
        let offset = format!("{offset:00$x}", self.offset_width);
        let (offset, hex) = (
            self.palette.paint(style::FAINT, offset),
            self.palette.paint(style, hex),
        );
        let line = format!("{offset}  {hex:HEX_WIDTH$} {margin:BYTES_PER_ROW$}  {label}");
        writeln!(self.out, "{}", line.trim_end())
    }

    /// Underlines `len` bytes of the last row, and says what is wrong there.
    fn point(&mut self, column: usize, len: usize) -> io::Result<()> {
        let Some(error) = self.error.take() else {
            return Ok(());
        };
        let indent = " ".repeat(self.offset_width + 2 + 3 * column);
        let text = format!(
            "{} {}",
            "^".repeat(3 * len - 1),
            printable(&error.to_string())
        );
        writeln!(
            self.out,
            "{indent}{}",
            self.palette.paint(style::ERROR, text)
        )
    }

    /// A tile's label, and the style of its bytes.
    fn describe(&self, tile: &Tile) -> (String, Style) {
        let remark = |text: &str| {
            self.palette
                .paint(style::FAINT, format!("({text})"))
                .to_string()
        };
        let Some(index) = tile.part else {
            return (
                self.palette.paint(style::WARNING, "(unread)").to_string(),
                style::WARNING,
            );
        };
        let part = &self.outline.parts[index];
        let path = self.outline.path(index);
        let name = self.palette.paint(style::NAME, &path);
        match &part.kind {
            Kind::Padding => {
                let is_clean = self.outline.bytes[tile.range.clone()]
                    .iter()
                    .all(|&byte| byte == 0);
                let place = if path.is_empty() {
                    path
                } else {
                    format!(" in {path}")
                };
                let flaw = if is_clean { "" } else { ", not zero" };
                (remark(&format!("padding{place}{flaw}")), style::FAINT)
            }
            Kind::Pool(_) => (
                format!("{name} {}", remark("pool bytes that no field points to")),
                style::FAINT,
            ),
            Kind::Folded(indices) => {
                let elements = remark(&format!("{} folded", show::count(indices.len(), "element")));
                (
                    format!("{name}{} {elements}", show::indices(indices.clone())),
                    style::FAINT,
                )
            }
            Kind::Group(..) if !tile.range.is_empty() => {
                (format!("{name} {}", remark("ends here")), style::FAINT)
            }
            Kind::Group(..) => (format!("{name} = []"), Style::new()),
            Kind::Leaf(node, leaf) => {
                let style = style::of(leaf);
                let is_split = !tile.range.is_empty() && tile.range != part.range;
                let label = match leaf {
                    Leaf::Bytes(_) if is_split => {
                        let start = tile.range.start - part.range.start;
                        format!("{name}{}", show::indices(start..start + tile.range.len()))
                    }
                    _ if is_split
                        && tile.range.start > part.range.start
                        && matches!(leaf, Leaf::Compressed(_)) =>
                    {
                        format!("{name} {}", remark("continued"))
                    }
                    // The bytes are beside it already.
                    Leaf::Bytes(bytes) if !bytes.is_empty() && !node.is_constant() => {
                        format!("{name} {}", remark(&show::count(bytes.len(), "byte")))
                    }
                    _ => format!(
                        "{name} = {}",
                        self.palette.paint(style, show::annotated(node, leaf))
                    ),
                };
                if tile.range.is_empty() && !part.range.is_empty() {
                    return (format!("{label} {}", remark("shares its bytes")), style);
                }
                (label, style)
            }
        }
    }
}
