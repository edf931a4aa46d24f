//! A unit's table of lines.

use std::ops::Range;

use crate::slice::Slice;

/// A point in a source file. Each part is 0 if it is not known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Position {
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
    /// Tells apart the blocks of one line.
    pub discriminator: u32,
}

#[derive(Debug)]
pub(crate) struct Row {
    address: u64,
    pub(crate) position: Position,
    pub(crate) file: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Lines {
    rows: Vec<Row>,
    /// The end address and the rows of each sequence, by that address.
    sequences: Vec<(u64, Range<usize>)>,
}

impl Lines {
    pub(crate) fn read(unit: &gimli::Unit<Slice<'_>>) -> gimli::Result<Self> {
        let mut lines = Self::default();
        let Some(program) = unit.line_program.clone() else {
            return Ok(lines);
        };
        let (mut rows, mut first) = (program.rows(), 0);
        while let Some((_, row)) = rows.next_row()? {
            if row.end_sequence() {
                if lines
                    .rows
                    .get(first)
                    .is_some_and(|start| start.address < row.address())
                {
                    lines
                        .sequences
                        .push((row.address(), first..lines.rows.len()));
                }
                first = lines.rows.len();
                continue;
            }
            lines.rows.push(Row {
                address: row.address(),
                position: Position {
                    line: row.line().map_or(0, |line| line.get() as u32),
                    column: match row.column() {
                        gimli::ColumnType::LeftEdge => 0,
                        gimli::ColumnType::Column(column) => column.get() as u32,
                    },
                    discriminator: row.discriminator() as u32,
                },
                file: row.file_index() as u32,
            });
        }
        lines.sequences.sort_by_key(|&(end, _)| end);
        Ok(lines)
    }

    pub(crate) fn row(&self, address: u64) -> Option<&Row> {
        let sequence = self.sequences.partition_point(|&(end, _)| end <= address);
        let rows = &self.rows[self.sequences.get(sequence)?.1.clone()];
        rows[..rows.partition_point(|row| row.address <= address)].last()
    }
}
