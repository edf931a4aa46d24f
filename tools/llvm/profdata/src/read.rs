//! Reading a profile of any form.

use bytespec_formats::profraw::FormatWord;

use crate::correlate::Binary;
use crate::error::Error;
use crate::form::{Form, other_kind};
use crate::profile::{Flags, Profile};
use crate::{heap, indexed, raw, text};

impl Profile {
    /// Reads a raw, indexed or text profile. No bytes at all are an empty profile.
    ///
    /// `binaries` are only needed for a correlated profile. A raw heap profile needs a
    /// [`Merger`](crate::Merger) that has its program.
    pub fn read(bytes: &[u8], binaries: &[Binary]) -> Result<Self, Error> {
        match Form::of(bytes)? {
            Form::Raw => raw::read(bytes, binaries),
            Form::Indexed => indexed::read(bytes),
            Form::RawHeap => heap::read_raw(bytes, &[]).map(Self::of_heap),
            Form::Text => text::read(bytes).map_err(|error| other_kind(bytes).unwrap_or(error)),
            Form::Empty => Ok(Self::default()),
        }
    }
}

impl Flags {
    pub(crate) fn from_word(word: FormatWord) -> Self {
        Self {
            ir_level: word.ir_level(),
            front_end_only: false,
            context_sensitive: word.context_sensitive(),
            entry_first: word.entry_first(),
            loop_entries: word.loop_entries(),
            byte_counters: word.byte_counters(),
            entries_only: word.entries_only(),
            temporal: word.temporal(),
        }
    }

    pub(crate) fn to_word(self) -> FormatWord {
        FormatWord::default()
            .with_ir_level(self.ir_level)
            .with_context_sensitive(self.context_sensitive)
            .with_entry_first(self.entry_first)
            .with_loop_entries(self.loop_entries)
            .with_byte_counters(self.byte_counters)
            .with_entries_only(self.entries_only)
            .with_temporal(self.temporal)
    }
}
