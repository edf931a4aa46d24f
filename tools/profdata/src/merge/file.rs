//! Getting at an input's bytes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use memmap2::{Mmap, MmapOptions};

/// A smaller file is copied faster than it is mapped.
const MIN_MAPPED_SIZE: u64 = 1 << 20;

/// A file that changed more recently may belong to a program that is still running.
const MIN_MAPPED_AGE: Duration = Duration::from_secs(2);

/// Holds one file at a time, and reuses its memory for the next.
#[derive(Default)]
pub(super) struct FileBuffer {
    copy: Vec<u8>,
    mapping: Option<Mmap>,
}

impl FileBuffer {
    /// The bytes of a file, or of standard input for `-`.
    pub(super) fn read(&mut self, path: &Path) -> io::Result<&[u8]> {
        self.mapping = None;
        self.copy.clear();
        if path == Path::new("-") {
            io::stdin().read_to_end(&mut self.copy)?;
            return Ok(&self.copy);
        }
        let mut file = File::open(path)?;
        if let Some(mapping) = map_if_at_rest(&file) {
            return Ok(self.mapping.insert(mapping));
        }
        file.read_to_end(&mut self.copy)?;
        Ok(&self.copy)
    }
}

/// Copying would take half the time of a large merge.
#[allow(unsafe_code)]
fn map_if_at_rest(file: &File) -> Option<Mmap> {
    let metadata = file.metadata().ok()?;
    let age = metadata.modified().ok()?.elapsed().ok()?;
    if !metadata.is_file() || metadata.len() < MIN_MAPPED_SIZE || age < MIN_MAPPED_AGE {
        return None;
    }
    // SAFETY: the file must not change while it is mapped, which `Merger::add_files` asks of its
    // callers, and which is likely after such a rest. All reads of it are bounds-checked; if it
    // shrinks, the system ends the process before any output is written.
    unsafe { MmapOptions::new().populate().map(file) }.ok()
}
