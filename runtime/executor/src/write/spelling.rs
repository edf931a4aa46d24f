//! Writing what the notes of a struct say, wherever that still fits.

use std::collections::HashMap;

use bytespec::__v2::Sink;
use bytespec::{Limits, Reader, Result, Writer};
use bytespec_front::ir::{MemberId, VarId};
use bytespec_front::program::{Local, Op};

use super::{Care, Forms, Writing};
use crate::frame::{Datum, Frame};
use crate::note::{self, Element, Note, Topic, mark};

impl<'a, 's> Writing<'a, 's> {
    /// The note of the innermost struct on this topic, if it is to be used.
    #[inline]
    pub(super) fn note(&self, topic: Topic) -> Option<&'s Note> {
        note::find(self.notes, topic).filter(|note| match self.care {
            Care::All | Care::Cautious | Care::Forms => true,
            Care::Flaws => note.invalid || note.unread,
            Care::Plain => note.unread,
        })
    }

    #[inline]
    pub(super) fn member_note(&self, member: Option<MemberId>) -> Option<&'s Note> {
        self.note(Topic::Member(member?))
    }

    /// The number that a derived variable had, if the writer still computes what it did then.
    pub(super) fn kept_value(&self, f: &Frame<'a>, var: VarId, computed: i128) -> Option<i128> {
        let note = self.note(Topic::of_var(f.item, var))?;
        let is_reached = |&extent| !f.get(Local::Found(extent)).is_absent();
        let is_same = match note.usual {
            Some(usual) => usual == computed,
            None if note.unread => !self.store.unread.is_empty(),
            None => !f.item.sources_of(var).iter().any(is_reached),
        };
        note.value.filter(|_| is_same)
    }

    /// Appends `size` bytes of padding.
    #[inline]
    pub(super) fn padding(
        &mut self,
        w: &mut Writer,
        f: &Frame<'a>,
        member: Option<MemberId>,
        size: u64,
    ) -> Result<()> {
        let Some((note, Some(bytes))) = self
            .member_note(member)
            .map(|note| (note, note.bytes.as_ref()))
        else {
            return w.zeros(size);
        };
        let kept = if bytes.0.len() as u64 <= size {
            &bytes.0[..]
        } else {
            &[]
        };
        w.put(kept);
        if note.cut && self.cut_short(w.position(), f, member) {
            return Ok(());
        }
        w.zeros(size - kept.len() as u64)
    }

    /// Whether a part may lack its last bytes, which it can only at the end of its region.
    fn cut_short(&mut self, end: usize, f: &Frame<'a>, member: Option<MemberId>) -> bool {
        let key = (f.record, f.id, member);
        self.cuts.push((end, key));
        self.care == Care::All || !self.misplaced.contains(&key)
    }

    /// Notes which parts since the first so many were cut short, although the region goes on to `end`.
    #[inline]
    pub(super) fn settle_cuts(&mut self, since: usize, end: usize) {
        if self.cuts.len() > since {
            let early = self
                .cuts
                .drain(since..)
                .filter(|&(position, _)| position != end);
            self.misplaced.extend(early.map(|(_, key)| key));
        }
    }

    /// Finds the element that each spelling of an array now belongs to, by writing the array once aside.
    pub(super) fn match_elements(
        &mut self,
        w: &mut Writer,
        write: impl FnOnce(&mut Self, &mut Writer) -> Result<()>,
    ) -> Result<()> {
        let Some(Forms { note, .. }) = self.forms.take_if(|forms| forms.is_unmatched) else {
            return Ok(());
        };
        let places = note
            .elements
            .iter()
            .map(|element| (element.plain.clone(), Vec::new()));
        self.forms = Some(Forms {
            survey: Some(places.collect()),
            is_unmatched: false,
            ..Forms::new(note)
        });
        w.stage(|w| write(self, w))?;
        let places = self
            .forms
            .take()
            .and_then(|forms| forms.survey)
            .unwrap_or_default();
        let mut matched = HashMap::new();
        for element in &note.elements {
            if let Some(index) = places
                .get(&element.plain)
                .and_then(|places| whereabouts(element, places))
            {
                matched.entry(index).or_insert(element);
            }
        }
        self.forms = Some(Forms {
            matched,
            is_unmatched: false,
            ..Forms::new(note)
        });
        Ok(())
    }

    /// Writes a value that [has spellings](crate::note::has_spellings).
    pub(super) fn spelt(
        &mut self,
        w: &mut Writer,
        f: &mut Frame<'a>,
        op: &'a Op,
        value: Datum<'a>,
    ) -> Result<()> {
        let mut outer = self.forms.take();
        let plain = w.stage(|w| self.plain_op(w, f, op, value))?;
        let (own, mut kept) = (mark(plain.bytes()), None);
        if let Some(forms) = &mut outer {
            if let Some(places) = forms
                .survey
                .as_mut()
                .and_then(|places| places.get_mut(&own))
            {
                places.push(forms.count);
            }
            kept = match (&forms.note.bytes, forms.matched.get(&forms.count)) {
                (_, Some(element)) => Some(element.bytes.0.clone()),
                (Some(old), _) if forms.note.plain.as_ref() == Some(&own) => Some(old.0.clone()),
                (Some(old), _) => self.alike(w, f, op, &old.0, plain.bytes())?,
                (None, None) => None,
            };
            forms.count += 1;
        }
        self.forms = outer;
        match kept {
            Some(kept)
                if kept.len() >= plain.bytes().len()
                    || self.cut_short(w.position() + kept.len(), f, Some(f.member)) =>
            {
                w.put(&kept)
            }
            _ => w.append(&plain),
        }
        Ok(())
    }

    /// A spelling of a new value that is like the `old` bytes of another, if one reads as `plain` does.
    fn alike(
        &self,
        w: &mut Writer,
        f: &Frame<'a>,
        op: &'a Op,
        old: &[u8],
        plain: &[u8],
    ) -> Result<Option<Vec<u8>>> {
        fn reader(bytes: &[u8]) -> Reader<'_> {
            Reader::new(bytes, Limits::new())
        }
        Ok(match op {
            Op::Number(number) if old.len() > plain.len() => {
                let coding = self.scope(w, f).coding(number)?;
                let read = |bytes: &[u8]| reader(bytes).whole(|r| coding.read(r)).ok();
                widened(old, plain)
                    .into_iter()
                    .find(|wide| read(wide) == read(plain))
            }
            Op::Text(text) if old.len() == plain.len() => {
                let (encoding, framing) = self.scope(w, f).text(text)?;
                let len = |bytes: &[u8]| {
                    reader(bytes)
                        .text(encoding, framing)
                        .ok()
                        .map(|text| text.as_bytes().len())
                };
                let tail = len(old).and_then(|end| (end..old.len()).find(|&index| old[index] != 0));
                let kept = tail.map(|tail| [&plain[..tail], &old[tail..]].concat());
                kept.filter(|kept| len(kept) == len(plain) && len(plain) < tail)
            }
            _ => None,
        })
    }
}

/// The ways in which codes fill a number up to a width: in front as `old` does, or with empty groups of
/// seven bits after it.
fn widened(old: &[u8], plain: &[u8]) -> [Vec<u8>; 3] {
    let spare = old.len() - plain.len();
    let continued = |group: u8| {
        let groups = plain
            .iter()
            .copied()
            .chain(std::iter::repeat_n(group, spare - 1));
        groups.map(|byte| byte | 0x80).chain([group]).collect()
    };
    [
        continued(0),
        continued(0x7f),
        [&vec![old[0]; spare], plain].concat(),
    ]
}

/// The position of an element now, out of the `places` of all with its value.
fn whereabouts(element: &Element, places: &[usize]) -> Option<usize> {
    let (earlier, count) = element.among;
    let stays = |index: &usize| places.binary_search(index).is_ok();
    match count.checked_sub(places.len()) {
        Some(0) => places.get(earlier).copied(),
        Some(removed) => [element.index, element.index.saturating_sub(removed)]
            .into_iter()
            .find(stays),
        None => Some(element.index)
            .filter(stays)
            .or(places.get(earlier).copied()),
    }
}
