//! `PERF_RECORD_MMAP` and `PERF_RECORD_MMAP2` lines.

use super::text::{decimal, hex, split_once, split_word};

/// Part of a file in a process's memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mapping {
    /// The kernel's own mappings have none.
    pub(crate) pid: Option<u32>,
    pub(crate) address: u64,
    pub(crate) length: u64,
    pub(crate) offset: u64,
    pub(crate) executable: bool,
    pub(crate) path: Vec<u8>,
}

impl Mapping {
    /// Reads `... PERF_RECORD_MMAP2 pid/tid: [0xADDRESS(0xLENGTH) @ OFFSET ...]: r-xp path`.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let (_, event) = split_once(line, b"PERF_RECORD_MMAP")?;
        let (pid, rest) = split_once(split_word(event).1, b"/")?;
        let (_, rest) = split_once(rest, b"[")?;
        let (address, rest) = split_once(rest, b"(")?;
        let (length, rest) = split_once(rest, b")")?;
        let (_, rest) = split_once(rest, b"@")?;
        let (place, rest) = split_once(rest, b"]:")?;
        let (offset, _) = split_word(place.trim_ascii_start());
        let (protection, path) = split_word(rest.trim_ascii());
        let number = |word: &[u8]| hex(word.strip_prefix(b"0x").unwrap_or(word));
        Some(Self {
            pid: decimal(pid),
            address: number(address)?,
            length: number(length)?,
            offset: number(offset)?,
            executable: protection.contains(&b'x'),
            path: path.strip_suffix(b" (deleted)").unwrap_or(path).to_vec(),
        })
    }

    pub(crate) fn file_name(&self) -> &[u8] {
        memchr::memrchr(b'/', &self.path).map_or(&self.path, |slash| &self.path[slash + 1..])
    }
}
