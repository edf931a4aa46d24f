//! The files of a spec, and places in them.

use std::path::PathBuf;

/// A file's position in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub usize);

impl FileId {
    /// The file that was asked for, as opposed to the ones that it uses.
    pub const ROOT: Self = Self(0);
}

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The offset of the first byte.
    pub start: usize,
    /// The offset after the last byte.
    pub end: usize,
}

impl Span {
    /// From this span's start to the end of a later one in the same file.
    #[must_use]
    pub fn to(self, last: Self) -> Self {
        Self {
            end: last.end,
            ..self
        }
    }
}

/// One `.bspec` file.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The path from the root file's folder, with `/` between its parts.
    pub name: String,
    /// Where the file was read from, if from a disk.
    pub path: Option<PathBuf>,
    /// The text, with LF line ends and no byte-order mark.
    pub text: String,
}

impl SourceFile {
    /// Takes text as it was saved, with or without CRLF line ends and a byte-order mark.
    pub fn new(name: &str, path: Option<PathBuf>, text: &str) -> Self {
        Self {
            name: name.to_owned(),
            path,
            text: text
                .trim_start_matches('\u{feff}')
                .replace("\r\n", "\n")
                .replace('\r', "\n"),
        }
    }
}

/// A spec's root file and the files that it uses, root first.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The files, indexed by [`FileId`].
    pub files: Vec<SourceFile>,
}

impl std::ops::Index<FileId> for Sources {
    type Output = SourceFile;

    fn index(&self, file: FileId) -> &SourceFile {
        &self.files[file.0]
    }
}
