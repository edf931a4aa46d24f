//! The chunks in which files store names.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bytespec::Limits;
use bytespec::prelude::*;
use bytespec_formats::profraw::{NameChunkTextView, NameChunkView};
use foldhash::HashMap;

use crate::error::unknown_variant;
use crate::name::{Name, md5};

/// The byte between the names of a chunk.
pub(crate) const SEPARATOR: u8 = 1;

/// Real names shrink to a tenth or so, and a few long ones that are much alike shrink further.
const MAX_INFLATION: usize = 200;
const FREE_INFLATION: usize = 16 << 20;

/// Names and their hashes.
#[derive(Debug, Default)]
pub(crate) struct NameList {
    text: Vec<u8>,
    names: Vec<(u64, Range<usize>)>,
}

impl NameList {
    fn split(text: Vec<u8>) -> Self {
        let mut names = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(SEPARATOR, &text).chain([text.len()]) {
            if start < end {
                names.push((md5(&text[start..end]), start..end));
            }
            start = end + 1;
        }
        Self { text, names }
    }

    /// Adds a name, and returns its hash.
    pub(crate) fn push(&mut self, name: &[u8]) -> u64 {
        let (start, md5) = (self.text.len(), md5(name));
        self.text.extend_from_slice(name);
        self.names.push((md5, start..self.text.len()));
        md5
    }

    pub(crate) fn hashes(&self) -> impl Iterator<Item = u64> {
        self.names.iter().map(|&(md5, _)| md5)
    }

    pub(crate) fn name(&self, index: usize) -> &[u8] {
        &self.text[self.names[index].1.clone()]
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = Name> {
        self.hashes()
            .enumerate()
            .map(|(index, md5)| Name::with_md5(self.name(index), md5))
    }

    fn memory(&self) -> usize {
        self.text.len() + size_of_val(&self.names[..])
    }
}

/// Inflates and hashes each chunk once. A chunk holds the names of one object file, so it recurs in
/// the profiles of all programs that link that file.
#[derive(Default)]
pub(crate) struct ChunkCache(Mutex<Chunks>);

#[derive(Default)]
struct Chunks {
    by_bytes: HashMap<Box<[u8]>, Arc<NameList>>,
    memory: usize,
}

impl ChunkCache {
    /// The names of each chunk of a section. An error's path starts at the chunk's index.
    pub(crate) fn read<'a>(
        &self,
        chunks: impl Iterator<Item = NameChunkView<'a>>,
    ) -> Result<Vec<Arc<NameList>>, bytespec::Error> {
        let mut allowance = FREE_INFLATION;
        let read = |(index, chunk): (usize, NameChunkView)| {
            allowance =
                allowance.saturating_add(chunk.as_bytes().len().saturating_mul(MAX_INFLATION));
            let list = self
                .read_chunk(chunk, allowance)
                .map_err(|error| error.in_element(index))?;
            allowance -= list.text.len();
            Ok(list)
        };
        chunks.enumerate().map(read).collect()
    }

    fn read_chunk(
        &self,
        chunk: NameChunkView,
        allowance: usize,
    ) -> Result<Arc<NameList>, bytespec::Error> {
        let known = self.lock().by_bytes.get(chunk.as_bytes()).cloned();
        if let Some(list) = known.filter(|list| list.text.len() <= allowance) {
            return Ok(list);
        }
        let text = match chunk.text() {
            NameChunkTextView::Plain(text) => text.to_vec(),
            NameChunkTextView::Packed(packed) => packed
                .inflate_with(Limits::new().memory(allowance as u64))
                .map_err(|error| error.at(chunk.byte_range().start))?,
            _ => return Err(unknown_variant()),
        };
        let list = Arc::new(NameList::split(text));
        let mut chunks = self.lock();
        if chunks
            .by_bytes
            .insert(chunk.as_bytes().into(), list.clone())
            .is_none()
        {
            chunks.memory += chunk.as_bytes().len() + list.memory();
        }
        Ok(list)
    }

    /// Starts afresh if it holds more than `budget` bytes.
    pub(crate) fn trim(&self, budget: usize) {
        let mut chunks = self.lock();
        if chunks.memory > budget {
            *chunks = Chunks::default();
        }
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Chunks> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
