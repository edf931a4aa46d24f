//! Writing a value with as much of its spelling as still fits. An edit can make any note wrong, so bytes
//! count only if they read back as the value.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use bytespec::Result;
use bytespec_front::ir::StructId;

use crate::format::Format;
use crate::note::{Note, Notes, Topic};
use crate::read::Detail;
use crate::store::At;
use crate::tape::Tape;
use crate::write::Care;

/// The search for wrong notes ends after so many tries, or after so many bytes have been written.
const MOST_TRIES: usize = 256;
const MOST_BYTES: usize = 1 << 30;

/// A file, and what its user should be told.
pub(crate) struct Written {
    pub(crate) bytes: Vec<u8>,
    pub(crate) warnings: Vec<String>,
}

/// A note, with the key of its struct.
type Keyed<'n> = ((At, StructId), &'n (Topic, Note));

/// What tells whether bytes are those of a value.
struct Judge {
    format: Format,
    digest: u64,
}

impl Judge {
    fn digest_of(&self, bytes: &[u8]) -> Option<u64> {
        let (tape, _) = Tape::read(&self.format, bytes, Detail::None, true).ok()?;
        Some(tape.digest(tape.root))
    }

    fn try_writing(&self, tape: &Tape<'_>) -> Option<Written> {
        let mut writing = tape.writing();
        let mut tries = [Care::All, Care::Cautious].into_iter();
        let bytes = tries.find_map(|care| {
            writing
                .bytes(tape.root, care)
                .ok()
                .filter(|bytes| self.digest_of(bytes) == Some(self.digest))
        })?;
        let stale = "parts have moved, and the offsets inside a `$raw` part cannot follow them";
        let warnings = Vec::from_iter(writing.has_stale_offsets().then(|| stale.to_owned()));
        Some(Written { bytes, warnings })
    }
}

impl Tape<'_> {
    pub(crate) fn write(&self) -> Result<Written> {
        let plainly = |care| self.writing().bytes(self.root, care);
        if self.store.notes.is_empty() {
            return plainly(Care::All).map(|bytes| Written {
                bytes,
                warnings: Vec::new(),
            });
        }
        let mut judge = Judge {
            format: self.tolerant_format(),
            digest: self.digest(self.root),
        };
        if let Some(written) = judge.try_writing(self) {
            return Ok(written);
        }
        // Bytes that stood for a part may have been repaired, and then no file reads back as those.
        let bare = plainly(Care::Flaws);
        let digest = bare.as_ref().ok().and_then(|bare| judge.digest_of(bare));
        if let Some(digest) = digest.filter(|&digest| digest != judge.digest) {
            judge.digest = digest;
            if let Some(written) = judge.try_writing(self) {
                return Ok(written);
            }
        }
        self.write_with_fewer(&judge, bare)
    }

    /// Adds the notes to a `bare` file in halves, and leaves out those with which it does not read back.
    #[cold]
    fn write_with_fewer(&self, judge: &Judge, bare: Result<Vec<u8>>) -> Result<Written> {
        let all = (self.store.notes.iter())
            .flat_map(|(&key, notes)| notes.iter().map(move |note| (key, note)));
        let (mut kept, mut open): (Vec<Keyed<'_>>, Vec<_>) =
            all.partition(|(_, (_, note))| note.is_flaw());
        // A layout that is left out loses more than any other note, but is of no use without those.
        open.sort_by_key(|&((at, id), (topic, note))| (note.is_layout(), at, id.0, *topic));
        let layouts = open.partition_point(|(_, (_, note))| !note.is_layout());
        let mut ranges: Vec<Range<usize>> = vec![layouts..open.len(), 0..layouts];
        // A value that has no bare file is most likely wrong itself.
        let affordable = bare
            .as_ref()
            .map_or(0, |bare| MOST_BYTES / bare.len().max(1));
        let mut tries = affordable.clamp(1, MOST_TRIES);
        let (mut trial, mut best, mut left_out) = (self.clone(), None, Vec::new());
        while let Some(range) = ranges.pop() {
            if tries == 0 || range.is_empty() {
                left_out.extend(&open[range]);
                continue;
            }
            tries -= 1;
            trial.store.notes = by_struct(kept.iter().chain(&open[range.clone()]));
            if let Some(written) = judge.try_writing(&trial) {
                best = Some(written);
                kept.extend(&open[range]);
            } else if range.len() == 1 {
                left_out.extend(&open[range]);
            } else {
                let middle = range.start + range.len() / 2;
                ranges.extend([middle..range.end, range.start..middle]);
            }
        }
        let mut written = match best {
            Some(written) => written,
            None => Written {
                bytes: bare?,
                warnings: Vec::new(),
            },
        };
        trial.store.notes = by_struct(left_out.iter());
        written.warnings.extend(trial.losses());
        Ok(written)
    }

    /// What to say if its notes are those that a file has to do without.
    fn losses(&self) -> Vec<String> {
        const MOST_NAMED: usize = 3;
        let (mut layouts, mut forms) = (Vec::new(), Vec::new());
        self.each_note(&mut |path, note| {
            let name = if path.is_empty() {
                "the file".to_owned()
            } else {
                format!("`{path}`")
            };
            if note.is_layout() {
                &mut layouts
            } else {
                &mut forms
            }
            .push(name);
        });
        let list = |mut names: Vec<String>| {
            names.dedup();
            let more = names.len().saturating_sub(MOST_NAMED);
            names.truncate(MOST_NAMED);
            names.extend((more > 0).then(|| format!("and {more} more")));
            (!names.is_empty()).then(|| names.join(", "))
        };
        let layouts = list(layouts).map(|names| {
            format!("the layout in `$spelling` no longer fits {names}, so the parts were laid out afresh, without the bytes that no field owns")
        });
        let forms = list(forms).map(|names| {
            format!("`$spelling` no longer fits {names}, so the canonical form was written there")
        });
        forms.into_iter().chain(layouts).collect()
    }
}

fn by_struct<'n>(
    notes: impl Iterator<Item = &'n Keyed<'n>>,
) -> HashMap<(At, StructId), Arc<Notes>> {
    let mut lists: HashMap<_, Vec<_>> = HashMap::new();
    for &(key, note) in notes {
        lists.entry(key).or_default().push(note.clone());
    }
    lists
        .into_iter()
        .map(|(key, list)| (key, list.into()))
        .collect()
}
