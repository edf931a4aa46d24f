//! Reading a value that a delimiter or filler follows.

use bytespec::{Reader, Result};
use bytespec_front::ir::{Delimiter, Encoding, Ending, Order};
use bytespec_front::program::{Keep, Op, Term};

use super::{Detail, End, Focus, Reading, Site, Watcher};
use crate::digest::outline;
use crate::frame::{Datum, Frame};
use crate::mark::{Hex, mark};
use crate::note::{Topic, bare_struct};
use crate::sequence::Tally;

/// What comes before a delimiter or filler.
#[derive(Clone, Copy)]
enum Holder<'r> {
    /// It has the note itself.
    Struct,
    Value,
    Unread(&'r [u8]),
}

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    pub(super) fn delimited(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        (declared, text): (&'a Delimiter, Option<(Encoding, Order)>),
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let delimiter = self.scope(r, f).delimiter(declared, text)?;
        let (size, after) = r.find(&delimiter)?;
        let (content, found) = r.peek()[..size + after].split_at(size);
        let is_usual =
            declared.ending != Ending::Terminated || delimiter.bytes().eq(found.iter().copied());
        let (site, unusual) = (&self.outlined(f, site), (!is_usual).then_some(found));
        let has_note = self.announce(inner, || unusual.map(|bytes| End::Delimiter(bytes.into())));
        let is_read = self.bounded(r, f, size as u64, inner, site);
        self.end = None;
        let holder = match is_read? {
            false => Holder::Unread(content),
            true if has_note => Holder::Struct,
            true => Holder::Value,
        };
        r.locate(after as u64);
        self.finish_end(r, f, site, (found, is_usual), holder)
    }

    pub(super) fn padded(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        (size, filler): (&'a Term, u8),
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let (size, site) = (self.scope(r, f).size(size)?, &self.outlined(f, site));
        let has_note = self.announce(inner, || Some(End::Filler(filler)));
        f.regions += 1;
        let found = r.padded(size, |r| self.op(r, f, inner, site).map(|()| r.peek()));
        f.regions -= 1;
        self.end = None;
        let found = found?;
        let is_usual = found.iter().all(|&byte| byte == filler);
        let holder = if has_note {
            Holder::Struct
        } else {
            Holder::Value
        };
        self.finish_end(r, f, site, (found, is_usual), holder)
    }

    /// A site that keeps enough of the value for its [`outline`].
    fn outlined<'p>(&self, f: &Frame<'a>, site: &Site<'a, 'p>) -> Site<'a, 'p> {
        let is_needed = self.detail >= Detail::Forms && f.lists_ends();
        Site {
            keep: if is_needed { Keep::Content } else { site.keep },
            ..*site
        }
    }

    /// Leaves the note on an end to the struct before it, and says whether there is one.
    fn announce(&mut self, inner: &Op, end: impl FnOnce() -> Option<End>) -> bool {
        let is_struct = bare_struct(inner).is_some();
        if is_struct && self.detail >= Detail::Forms {
            self.end = end();
        }
        is_struct
    }

    /// Notes what follows the struct that has just been read, if it is unusual.
    #[cold]
    pub(super) fn note_end(&mut self, r: &Reader<'_>, f: &Frame<'a>, end: End) {
        let bytes = match end {
            End::Filler(filler) if r.peek().iter().all(|&byte| byte == filler) => return,
            End::Filler(_) => r.peek().to_vec(),
            End::Delimiter(bytes) => bytes.into(),
        };
        self.note(f, Topic::Whole).fillers.insert(0, Hex(bytes));
    }

    /// Notes the end that was `found`, unless a struct has done so, and shows it to the visitor.
    fn finish_end(
        &mut self,
        r: &Reader<'_>,
        f: &mut Frame<'a>,
        site: &Site<'a, '_>,
        (found, is_usual): (&[u8], bool),
        holder: Holder<'_>,
    ) -> Result<()> {
        if self.detail >= Detail::Forms && !matches!(holder, Holder::Struct) {
            let unusual = (!is_usual).then_some(found);
            if f.lists_ends() {
                let mark = || match holder {
                    Holder::Unread(bytes) => mark(bytes),
                    _ => outline(&self.store, Datum::Slot(site.slot)),
                };
                let (ends, height) = (&mut self.tallies.ends, site.slot.0.height());
                ends.resize_with(ends.len().max(height + 1), Tally::default);
                ends[height].add(mark, unusual);
            } else {
                let number = f.passed.fillers;
                f.passed.fillers += 1;
                if let Some(bytes) = unusual {
                    let note = self.note(f, Topic::Member(f.member));
                    note.fillers.insert(number, Hex(bytes.to_vec()));
                }
            }
        }
        if let Focus::On(node) = &site.focus
            && !found.is_empty()
        {
            let range = r.position() - found.len()..r.position();
            self.call(|visitor| visitor.filler(node, range))?;
        }
        Ok(())
    }
}
