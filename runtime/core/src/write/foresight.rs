//! What a reader would see if it looked ahead from some place in the output.
//!
//! A writer goes by the value, and cannot know what comes later. So it only notes each place where a
//! reader looks ahead. If there was one, the value is gone through a second time, in which the same
//! places see the finished bytes, and each test that looks ahead is checked.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

/// A look in a stretch of output that is still being written.
#[derive(Clone, Copy, Debug)]
struct Note {
    number: usize,
    position: usize,
    /// The end of its region, unless that goes on.
    end: Option<usize>,
}

/// The looks in one stretch of output, in the order of their places.
#[derive(Debug, Default)]
pub(super) struct Pending(Vec<Note>);

impl Pending {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn add(&mut self, number: usize, position: usize) {
        self.0.push(Note {
            number,
            position,
            end: None,
        });
    }

    /// Ends, at `end`, the region of each look from the one at the index `first` on.
    #[inline(always)]
    pub(super) fn close(&mut self, first: usize, end: usize) {
        for note in self.0.get_mut(first..).unwrap_or_default() {
            note.end.get_or_insert(end);
        }
    }

    /// The index of the look with this number.
    pub(super) fn find(&self, number: usize) -> Option<usize> {
        self.0.iter().rposition(|note| note.number == number)
    }

    /// Takes over the looks of a stretch that moved from the position `from` to `to`.
    pub(super) fn adopt(&mut self, other: &Self, from: usize, to: usize) {
        let moved = |position: usize| position.wrapping_sub(from).wrapping_add(to);
        self.0.extend(other.0.iter().map(|note| Note {
            number: note.number,
            position: moved(note.position),
            end: note.end.map(moved),
        }));
    }
}

/// Finished bytes, and what each look sees of them. It takes no room until there are some.
#[derive(Debug, Default)]
pub(super) struct Foresight(Option<Box<Finished>>);

#[derive(Debug, Default)]
struct Finished {
    /// Each stretch that has a look and that no other holds, with the index of its first byte.
    stretches: Vec<(Vec<u8>, usize)>,
    /// The position of each. In the second pass, it has one only if the whole output has its bytes there.
    starts: Vec<Option<usize>>,
    /// For each look, its stretch and its part of that. A look in a draft that was dropped has none.
    sights: Vec<Option<(usize, Range<usize>)>>,
    is_complete: bool,
}

impl Foresight {
    /// Keeps finished bytes for their looks. `bytes[first]` is at the position `start`.
    pub(super) fn keep(&mut self, looks: Pending, bytes: Vec<u8>, first: usize, start: usize) {
        let Finished {
            stretches,
            sights,
            starts,
            ..
        } = &mut **self.0.get_or_insert_default();
        for note in looks.0 {
            let end = note.end.map_or(bytes.len() - first, |end| end - start);
            sights.resize(sights.len().max(note.number + 1), None);
            sights[note.number] = Some((stretches.len(), note.position - start..end));
        }
        stretches.push((bytes, first));
        starts.push(Some(start));
    }

    /// Starts the second pass.
    pub(super) fn complete(&mut self) {
        let Finished {
            stretches,
            starts,
            is_complete,
            ..
        } = &mut **self.0.get_or_insert_default();
        *is_complete = true;
        if let Some(((output, first), parts)) = stretches.split_last() {
            for ((part, _), start) in parts.iter().zip(starts) {
                start.take_if(|start| {
                    !output[*first..]
                        .get(*start..)
                        .is_some_and(|there| there.starts_with(part))
                });
            }
        }
    }

    /// Drops what the looks from this number on see, since they were in a draft.
    pub(super) fn forget(&mut self, number: usize) {
        if let Some(finished) = self.0.as_mut().filter(|finished| !finished.is_complete) {
            finished.sights.truncate(number);
        }
    }

    /// In the second pass, the whole output and the part of it that a look sees, if that is known.
    pub(super) fn place(&self, number: usize) -> Option<(&[u8], Range<usize>)> {
        let finished = self.0.as_ref()?;
        let (stretch, seen) = finished.sights.get(number)?.clone()?;
        let (start, (output, first)) = (finished.starts[stretch]?, finished.stretches.last()?);
        Some((&output[*first..], start + seen.start..start + seen.end))
    }

    /// Whether this is the second pass.
    #[inline]
    pub(super) fn is_complete(&self) -> bool {
        self.0.as_ref().is_some_and(|finished| finished.is_complete)
    }

    /// Gives back the bytes that were kept last.
    pub(super) fn take_last(&mut self) -> Vec<u8> {
        let last = self
            .0
            .as_mut()
            .and_then(|finished| finished.stretches.pop());
        last.unwrap_or_default().0
    }

    /// In the second pass, the stretch that a look is in, and the part that it sees.
    #[inline]
    pub(super) fn sight(&self, number: usize) -> Option<(&[u8], Range<usize>)> {
        let finished = self.0.as_ref().filter(|finished| finished.is_complete)?;
        let (stretch, seen) = finished.sights.get(number)?.clone()?;
        let (bytes, first) = &finished.stretches[stretch];
        Some((&bytes[*first..], seen))
    }
}
