//! The files that a command reads.

mod mapping;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use mapping::Mapping;

use crate::failure::{Failure, Result, is_standard_stream};

/// A file of this size or more is mapped, so that a command pays only for the parts that it looks at.
const MAP_FROM: u64 = 16 << 20;

/// What cannot be mapped is held in memory, and may never end.
const MAX_READ_GIB: u64 = 2;

/// The bytes of a file or of standard input.
pub(crate) struct Input<'a> {
    pub(crate) path: &'a Path,
    content: Content,
}

enum Content {
    Read(Vec<u8>),
    Mapped(Mapping),
}

impl<'a> Input<'a> {
    pub(crate) fn open(path: &'a Path) -> Result<Self> {
        let content = Content::open(path).map_err(|error| Failure::reading(path, error))?;
        Ok(Self { path, content })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Read(bytes) => bytes,
            Content::Mapped(mapping) => mapping.bytes(),
        }
    }

    /// Fails if what was made from the bytes cannot be trusted, since they changed meanwhile.
    pub(crate) fn check_unchanged(&self) -> Result {
        match &self.content {
            Content::Mapped(mapping) if mapping.has_changed() => {
                Err(Failure::reading(self.path, "it changed while it was read"))
            }
            _ => Ok(()),
        }
    }
}

impl Content {
    fn open(path: &Path) -> io::Result<Self> {
        if is_standard_stream(path) {
            return read_all(io::stdin()).map(Self::Read);
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() >= MAP_FROM {
            Mapping::new(file).map(Self::Mapped)
        } else {
            read_all(file).map(Self::Read)
        }
    }
}

/// All of a file or of standard input, in memory.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = if is_standard_stream(path) {
        read_all(io::stdin())
    } else {
        File::open(path).and_then(read_all)
    };
    bytes.map_err(|error| Failure::reading(path, error))
}

/// As [`read`], for UTF-8.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(read(path)?).map_err(|error| Failure::reading(path, error))
}

/// Refuses an output that would take the place of an input of another kind.
pub(crate) fn check_not_replaced<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    output: &Path,
) -> Result {
    let file = |path: &Path| {
        path.canonicalize()
            .ok()
            .filter(|file| file.is_file() && !is_standard_stream(path))
    };
    let target = file(output);
    match inputs
        .into_iter()
        .find(|input| target.is_some() && file(input) == target)
    {
        Some(input) => Err(Failure::Usage(format!(
            "the output would replace the input {}",
            input.display()
        ))),
        None => Ok(()),
    }
}

fn read_all(source: impl Read) -> io::Result<Vec<u8>> {
    let mut source = source.take((MAX_READ_GIB << 30) + 1);
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    if source.limit() == 0 {
        let message = format!("it is over the limit of {MAX_READ_GIB} GiB on text and streams");
        return Err(io::Error::other(message));
    }
    Ok(bytes)
}
