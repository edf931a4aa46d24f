//! One file's text, with positions as the protocol counts them: lines, and UTF-16 code units.

use std::ops::Range;
use std::path::{Path, PathBuf};

use bytespec_front::source::SourceFile;
use lsp_types::{Position, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::outline::Outline;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

#[derive(Clone)]
pub(super) struct Document {
    /// `None` for a bundled spec, which an editor cannot open.
    pub(super) uri: Option<Uri>,
    pub(super) file: SourceFile,
    pub(super) outline: Outline,
    line_starts: Vec<usize>,
}

fn path_of(uri: &Uri) -> Option<PathBuf> {
    let path = percent_decode_str(uri.as_str().strip_prefix("file://")?)
        .decode_utf8()
        .ok()?;
    // A Windows drive follows a slash in a URI.
    Some(path.get(usize::from(cfg!(windows))..)?.into())
}

fn uri_of(path: &Path) -> Option<Uri> {
    let path = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    format!(
        "file:///{}",
        utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
    )
    .parse()
    .ok()
}

impl Document {
    pub(super) fn opened(uri: Uri, text: &str) -> Self {
        let path = path_of(&uri);
        let name = path
            .as_deref()
            .and_then(Path::file_name)
            .map_or("untitled".into(), |name| name.to_string_lossy());
        Self {
            uri: Some(uri),
            ..Self::loaded(SourceFile::new(&name, path.clone(), text))
        }
    }

    pub(super) fn loaded(file: SourceFile) -> Self {
        let line_starts = std::iter::once(0)
            .chain(file.text.match_indices('\n').map(|(index, _)| index + 1))
            .collect();
        Self {
            uri: file.path.as_deref().and_then(uri_of),
            outline: Outline::new(&file.text),
            file,
            line_starts,
        }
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
        let mut units = 0;
        let is_past = |&(_, character): &(usize, char)| {
            units += character.len_utf16();
            units > position.character as usize
        };
        start
            + line
                .char_indices()
                .find(is_past)
                .map_or(line.len(), |(index, _)| index)
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let units = self
            .text(&(self.line_starts[line]..offset))
            .encode_utf16()
            .count();
        Position::new(line as u32, units as u32)
    }

    pub(super) fn range(&self, range: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }
}
