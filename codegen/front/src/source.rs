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
