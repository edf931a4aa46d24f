//! The files that a command reads.

mod mapping;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::Path;

use mapping::Mapping;

use crate::failure::{Failure, Result, is_standard_stream};

/// A file of this size or more is mapped, so that a command pays only for the parts that it looks at.
const MAP_FROM: u64 = 16 << 20;

/// What cannot be mapped is held in memory, and may never end.
const READ_LIMIT: Limit = Limit {
    bytes: 2 << 30,
    words: "2 GiB on text and streams",
};

const SPEC_LIMIT: Limit = Limit {
    bytes: 16 << 20,
    words: "16 MiB on a spec",
};

struct Limit {
    bytes: u64,
    words: &'static str,
}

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
        let mut file = open(path)?;
        match unread(&mut file)? {
            Some(range) if range.start == 0 && range.end >= MAP_FROM => {
                Mapping::new(file).map(Self::Mapped)
            }
            _ => read_all(file, &READ_LIMIT).map(Self::Read),
        }
    }
}

/// All of a file or of standard input, in memory.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = open(path).and_then(|file| read_all(file, &READ_LIMIT));
    bytes.map_err(|error| Failure::reading(path, error))
}

/// As [`read`], for the text of a spec.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = open(path).and_then(|file| read_all(file, &SPEC_LIMIT));
    let bytes = bytes.map_err(|error| Failure::reading(path, error))?;
    String::from_utf8(bytes).map_err(|error| Failure::reading(path, error))
}

/// Standard input is opened as a file too, since it often is one.
fn open(path: &Path) -> io::Result<File> {
    bytespec_output::note_input(path);
    if !is_standard_stream(path) {
        return File::open(path);
    }
    let stdin = io::stdin();
    #[cfg(not(windows))]
    let stream = std::os::fd::AsFd::as_fd(&stdin);
    #[cfg(windows)]
    let stream = std::os::windows::io::AsHandle::as_handle(&stdin);
    stream.try_clone_to_owned().map(File::from)
}

/// The part of a regular file that is still to come. A pipe or a device has no known end.
fn unread(file: &mut File) -> io::Result<Option<Range<u64>>> {
    let metadata = file.metadata()?;
    let start = metadata.is_file().then(|| file.stream_position().ok());
    Ok(start.flatten().map(|start| start..metadata.len()))
}

fn read_all(mut file: File, limit: &Limit) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {}", limit.words));
    let size = unread(&mut file)?.map_or(0, |range| range.end.saturating_sub(range.start));
    if size > limit.bytes {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    // Keeping a byte past the limit would double the buffer.
    (&file).take(limit.bytes).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == limit.bytes && file.read(&mut [0])? > 0 {
        return Err(too_large());
    }
    Ok(bytes)
}
