//! One file's text, with positions as the editor counts them.

use std::ops::Range;
use std::path::Path;

use bytespec_front::source::SourceFile;
use lsp_types::Position;
use serde_json::{Value, json};

use super::client::Encoding;
use super::outline::Outline;
use super::uri::{path_of, uri_of};

#[derive(Clone)]
pub(super) struct Document {
    /// In the editor's own spelling, if it is open. `None` for a bundled spec, which an editor cannot open.
    pub(super) uri: Option<String>,
    pub(super) file: SourceFile,
    pub(super) outline: Outline,
    /// The editor has something that is no Unicode, where this text has U+FFFD.
    pub(super) is_mended: bool,
    encoding: Encoding,
    /// The columns that a byte-order mark takes in the editor. The text is without it.
    mark_width: usize,
    line_starts: Vec<usize>,
}

impl Document {
    pub(super) fn opened(uri: &str, text: &str, encoding: Encoding) -> Self {
        let path = path_of(uri);
        let name = path
            .as_deref()
            .and_then(Path::file_name)
            .map_or("untitled".into(), |name| name.to_string_lossy());
        let marks = text
            .chars()
            .take_while(|&character| character == '\u{feff}');
        Self {
            uri: Some(uri.into()),
            mark_width: marks.map(|mark| encoding.units(mark)).sum(),
            ..Self::loaded(SourceFile::new(&name, path.clone(), text), encoding)
        }
    }

    pub(super) fn loaded(file: SourceFile, encoding: Encoding) -> Self {
        let line_starts = std::iter::once(0)
            .chain(file.text.match_indices('\n').map(|(index, _)| index + 1))
            .collect();
        Self {
            uri: file.path.as_deref().map(uri_of),
            outline: Outline::new(&file.text),
            file,
            is_mended: false,
            encoding,
            mark_width: 0,
            line_starts,
        }
    }

    fn first_column(&self, line: usize) -> usize {
        if line == 0 { self.mark_width } else { 0 }
    }

    pub(super) fn text(&self, range: &Range<usize>) -> &str {
        self.file.text.get(range.clone()).unwrap_or_default()
    }

    /// A position past the end of its line is that end.
    pub(super) fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else {
            return self.file.text.len();
        };
        let line = self.file.text[start..]
            .split('\n')
            .next()
            .unwrap_or_default();
        let mut units = self.first_column(position.line as usize);
        let is_past = |&(_, character): &(usize, char)| {
            units += self.encoding.units(character);
            units > position.character as usize
        };
        start
            + line
                .char_indices()
                .find(is_past)
                .map_or(line.len(), |(index, _)| index)
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = self.text(&(self.line_starts[line]..offset)).chars();
        let units: usize = before.map(|character| self.encoding.units(character)).sum();
        Position::new(line as u32, (self.first_column(line) + units) as u32)
    }

    pub(super) fn range(&self, range: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    /// The protocol's `Location`, whose Rust type would refuse a URI that is not escaped.
    pub(super) fn location(&self, range: &Range<usize>) -> Option<Value> {
        Some(json!({"uri": self.uri.as_ref()?, "range": self.range(range)}))
    }
}
