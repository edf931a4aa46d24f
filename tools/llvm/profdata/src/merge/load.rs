//! Reading and checking an input, which any thread can do.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroU64;
use std::path::Path;

use super::cache::LayoutCache;
use super::options::MergeOptions;
use super::plan::SharedLayout;
use crate::chunk::ChunkCache;
use crate::error::Error;
use crate::form::Form;
use crate::heap;
use crate::profile::Profile;
use crate::raw::RawInput;

/// Each of the two caches may hold this much, and some more for each distinct function.
const BASE_BUDGET: usize = 8 << 20;
const BUDGET_PER_FUNCTION: usize = 300;

/// An input that is known to be good.
pub(super) enum Loaded<'a> {
    Raw(RawInput<'a, SharedLayout>),
    Decoded(Profile),
}

/// Remembers what recurs among raw profiles.
#[derive(Default)]
pub(super) struct Loader {
    layouts: LayoutCache,
    chunks: ChunkCache,
}

impl Loader {
    pub(super) fn load<'a>(
        &self,
        bytes: &'a [u8],
        weight: NonZeroU64,
        options: &MergeOptions,
        is_last: bool,
    ) -> Result<Loaded<'a>, Error> {
        let binaries = &options.binaries;
        match Form::of(bytes)? {
            Form::Raw => {}
            Form::RawHeap => {
                return heap::read_raw(bytes, &options.profiled_binaries)
                    .map(Profile::of_heap)
                    .map(Loaded::Decoded);
            }
            _ => return Profile::read(bytes, binaries).map(Loaded::Decoded),
        }
        RawInput::read(bytes, weight, binaries, &self.chunks, |module| {
            self.layouts.layout_of(module, &self.chunks, !is_last)
        })
        .map(Loaded::Raw)
    }

    /// Forgets what does not fit the budget for a merge of this many functions.
    pub(super) fn trim(&self, functions: usize) {
        let budget = BASE_BUDGET.saturating_add(functions.saturating_mul(BUDGET_PER_FUNCTION));
        self.layouts.trim(budget);
        self.chunks.trim(budget);
    }
}

/// Reads into a buffer whose pages are in memory already. Unlike a mapping, a copy cannot change or
/// shrink between being checked and being added.
pub(super) fn read_file<'a>(path: &Path, buffer: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
    buffer.clear();
    if path == Path::new("-") {
        io::stdin().read_to_end(buffer)?;
    } else {
        File::open(path)?.read_to_end(buffer)?;
    }
    Ok(buffer)
}
