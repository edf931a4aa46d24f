//! Reading one value.

use std::borrow::Cow;

use bytespec::__v2::Checks;
use bytespec::{Limits, Reader, Result};
use bytespec_front::program::{
    Branch, Bytes, Call, Form, Keep, Local, Number, Op, Source, Stream, Text,
};

use super::{Detail, Focus, Reading, Site, Watcher};
use crate::coding;
use crate::eval::unusable;
use crate::frame::{Datum, Frame};
use crate::inspect::{Group, Leaf};
use crate::note::{Topic, has_spellings, own_size};
use crate::path::Segment;
use crate::sequence::hash_of;
use crate::shape::Kind;
use crate::store::Blob;

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    /// Reads as much of a value into its slot as `site` keeps.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn op(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        op: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let start = r.position();
        match (op, &site.focus) {
            _ if self.is_lenient && own_size(op).is_some() && self.can_guard(f, site) => {
                self.lenient_padded(r, f, op, site)
            }
            _ if self.detail >= Detail::Forms && has_spellings(op) => self.spelt(r, f, op, site),
            (Op::Number(number), Focus::Off | Focus::On(_)) => self.number(r, f, number, site),
            _ => self.plain_op(r, f, op, site),
        }
        .inspect_err(|error| self.show_failure(r, op, site, start, error))
    }

    /// [`op`](Self::op), whatever the spelling.
    pub(super) fn plain_op(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        op: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        if let Focus::Toward(node, []) = &site.focus {
            return self.arrive(r, |this, r| {
                let focus = Focus::On(*node);
                this.plain_op(r, f, op, &Site { focus, ..*site })
            });
        }
        match op {
            Op::Number(number) => self.number(r, f, number, site),
            Op::Bytes(bytes) => self.bytes(r, f, bytes, site),
            Op::Text(text) => self.text(r, f, text, site),
            Op::Stream(stream) => self.stream(r, f, stream, site),
            Op::Region(source, inner) => self.region(r, f, source, inner, site),
            Op::Loop(array) => self.group(r, site, Group::Array, |this, r, site| {
                this.array(r, f, array, site)
            }),
            Op::Branch(branch) => self.group(r, site, Group::Match, |this, r, site| {
                match branch.unread() {
                    Some(unread) => this.advisory(r, f, branch, unread, site),
                    None => this.branch(r, f, branch, None, site),
                }
            }),
            Op::Call(call) => self.single(r, f, call, site),
        }
    }

    /// Reads a struct that shares its arguments with no other.
    fn single(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        call: &'a Call,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let (mut callee, level) = (self.callee(r, f, call)?, self.store.level());
        self.record(r, &mut callee, site)?;
        self.spare.recycle(callee);
        if site.keep == Keep::Nothing {
            self.store.release(level);
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn number(
        &mut self,
        r: &mut Reader<'_>,
        f: &Frame<'a>,
        number: &'a Number,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let (start, compiled) = (r.position(), self.compiled);
        let (bytes, first_bit) = (r.peek(), usize::from(r.bit()));
        let value = self.scope(r, f).coding(number)?.read(r)?;
        if let (Focus::On(_), Form::Coded(coding)) = (&site.focus, &number.form)
            && let Some(visitor) = self.visitor.as_deref_mut()
            && let Some(order) = coding::bit_order(coding)
        {
            let bits = first_bit..8 * (r.position() - start) + usize::from(r.bit());
            visitor.bits(&bytes[..r.reach() - start], bits, f.order(order));
        }
        self.leaf(site, start..r.reach(), || {
            Ok(Leaf::of_scalar(&compiled.ir, number.value, value))
        })?;
        if number.is_anchor() {
            self.anchors.note(value as u64);
        }
        if number.is_checked {
            compiled
                .shapes
                .check(number.value, value)
                .map_err(|error| error.at(start))?;
        }
        self.store.set_int(site.slot.1, site.slot.0.size, value);
        Ok(())
    }

    fn bytes(
        &mut self,
        r: &mut Reader<'_>,
        f: &Frame<'a>,
        op: &'a Bytes,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let start = r.position();
        let bytes = match (op.inline, &op.count) {
            (Some(count), _) => r.take(count as u64),
            (None, Some(count)) => self
                .scope(r, f)
                .extent(count)
                .and_then(|count| r.bytes(count)),
            (None, None) => r.bytes_to_end(),
        }?;
        let bytes = self.lend(bytes);
        self.leaf(site, start..r.position(), || Ok(Leaf::Bytes(bytes.clone())))?;
        site.slot.set_bytes(&mut self.store, Blob::Bytes(bytes))
    }

    fn text(
        &mut self,
        r: &mut Reader<'_>,
        f: &Frame<'a>,
        op: &'a Text,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let (start, (encoding, framing)) = (r.position(), self.scope(r, f).text(op)?);
        let text = r.text(encoding, framing)?;
        let mut blob = Blob::Length(text.as_bytes().len());
        if site.keep == Keep::Content || !site.is_hidden() {
            let string = match op.encoding.is_plain().then(|| self.lend(text.as_bytes())) {
                Some(Cow::Borrowed(bytes)) => str::from_utf8(bytes)
                    .map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed),
                _ => text.decode()?.into(),
            };
            self.leaf(site, start..r.position(), || Ok(Leaf::Text(string.clone())))?;
            blob = Blob::Text(string);
        }
        self.store.set_blob(site.slot.1, blob);
        Ok(())
    }

    fn stream(
        &mut self,
        r: &mut Reader<'_>,
        f: &Frame<'a>,
        op: &'a Stream,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let (start, codec) = (r.position(), coding::codec(op.codec)?);
        let stated = op
            .plain_size
            .as_ref()
            .map(|size| self.scope(r, f).extent(size))
            .transpose()?;
        if self.is_owning {
            let data = Cow::<bytespec::Compressed>::Owned(r.compressed(codec, stated)?);
            self.store.set_blob(site.slot.1, Blob::Stream(data.into()));
            return Ok(());
        }
        let can_skip = op.fills_region && site.keep == Keep::Nothing;
        let stream = r.compressed_view(codec, stated, can_skip)?;
        let size = (r.is_validating() || !can_skip)
            .then(|| stream.plain_size())
            .transpose()?;
        let stored = self.lend(stream.stored());
        match stored {
            Cow::Borrowed(stored) => self.leaf(site, start..r.position(), || {
                let mut own = Reader::new(stored, Limits::new()).viewing(Checks::Extents);
                own.compressed_view(codec, size.or(stated), true)
                    .map(Leaf::Compressed)
            })?,
            Cow::Owned(_) if site.is_hidden() => {}
            Cow::Owned(_) => self.show_inflated(site, start..r.position(), stream)?,
        }
        let packed = (op.codec, stored, size.unwrap_or(0));
        self.store
            .set_blob(site.slot.1, Blob::Packed(packed.into()));
        Ok(())
    }

    fn region(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        source: &'a Source,
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        // Every expression may name a number, so each is read.
        // So may it name a value that an array carries.
        let can_skip = site.can_skip(r)
            && !matches!(site.slot.0.kind, Kind::Number(_))
            && !matches!(inner.content(), Op::Loop(array) if array.carries.iter().any(|carry| carry.last.is_some()));
        match source {
            Source::Size(size) => {
                let size = self.scope(r, f).extent(size)?;
                if can_skip {
                    return r.take(size).map(drop);
                }
                if self.format.is_salvaging && size > r.remaining() as u64 {
                    return self.cut_region(r, f, size, inner, site);
                }
                self.bounded(r, f, size, inner, site).map(drop)
            }
            Source::Pool { .. } if can_skip => Ok(()),
            Source::Pool { .. } | Source::Pin { .. } => self.elsewhere(r, f, source, inner, site),
            Source::Follow { base, is_back, .. } => {
                self.offset(r, f, (base, *is_back), inner, site)
            }
            Source::Via(coder) => self.decoded(r, f, coder, inner, site),
            Source::Recursion(weight) => r.recurse(*weight, |r| self.op(r, f, inner, site)),
            Source::Delimiter(delimiter, text) => {
                self.delimited(r, f, (delimiter, *text), inner, site)
            }
            Source::Room(size, filler) => self.padded(r, f, (size, *filler), inner, site),
            Source::Staged(_)
            | Source::Whole
            | Source::Sealed
            | Source::Seeing
            | Source::Around(..)
            | Source::Unwritten
            | Source::Among(_) => Err(unusable()),
        }
    }

    /// Reads a pooled or a pinned value.
    fn elsewhere(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        source: &'a Source,
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        match source {
            Source::Pool {
                pool,
                offset,
                weight,
                entry,
                ..
            } => {
                let (pool, room) = self.pools[f.index(Local::Var(*pool))];
                let offset = self.scope(r, f).extent(offset)?;
                let (tail, range) = r.pooled(pool, offset, *weight, |r| {
                    let tail = r.peek();
                    r.spanned(|r| self.op(r, f, inner, site).map(|()| tail))
                })?;
                if let Some(room) = room.filter(|_| self.detail == Detail::Places) {
                    let place = self.rooms[room].cover(range.clone());
                    let is_element = f
                        .field()
                        .is_some_and(|field| !std::ptr::eq(&field.shape, site.slot.0));
                    let (number, note) = (f.passed.entries, self.note(f, Topic::Member(f.member)));
                    match number {
                        0 => note.place = Some(place),
                        _ => _ = note.entries.insert(number, place),
                    }
                    note.hashes.truncate(number);
                    note.hashes.extend(
                        is_element.then(|| hash_of(tail.get(..range.len()).unwrap_or(tail))),
                    );
                }
                f.passed.entries += 1;
                if let Some(member) = *entry {
                    f.set(
                        Local::Entry(member),
                        Datum::Range(range.start as i128, range.len()),
                    );
                }
                Ok(())
            }
            Source::Pin {
                base,
                offset,
                weight,
                is_bounded,
            } => {
                let end = if *is_bounded {
                    f.index(Local::Horizon)
                } else {
                    usize::MAX
                };
                let (base, offset) = (f.place(*base, r.position()), self.scope(r, f).size(offset)?);
                // The field that owns these bytes has their spelling.
                let (detail, flaws) = (
                    std::mem::replace(&mut self.detail, Detail::None),
                    self.flaws.len(),
                );
                let was_noting = std::mem::take(&mut self.anchors.is_noting);
                // The reader comes back after an error too, so that salvaging can go on.
                let result = r
                    .pinned_before(end, base, offset, *weight, |r| {
                        Ok(r.field("", |r| self.op(r, f, inner, site)))
                    })
                    .flatten();
                (self.detail, self.anchors.is_noting) = (detail, was_noting);
                if detail >= Detail::Forms && self.flaws.len() > flaws {
                    self.note(f, Topic::Member(f.member)).invalid = true;
                }
                result
            }
            _ => Err(unusable()),
        }
    }

    /// Reads the arm at `index`, or else the one that the tag selects.
    pub(super) fn branch(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        branch: &'a Branch,
        index: Option<usize>,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let index = index.map_or_else(|| self.scope(r, f).arm(branch), Ok)?;
        let (arm, name) = (&branch.arms[index], branch.arms[index].name.text.as_str());
        let focus = match &site.focus {
            Focus::Off => Focus::Off,
            Focus::On(node) => Focus::On(node.arm(index, arm)),
            Focus::Toward(node, [Segment::Name(wanted), rest @ ..]) if wanted == name => {
                Focus::Toward(node.arm(index, arm), rest)
            }
            Focus::Toward(node, path) => return Err(self.other_arm(node, branch, name, &path[0])),
        };
        let site = &Site {
            slot: site.slot.take_arm(&mut self.store, index),
            keep: site.keep,
            focus,
        };
        let flaws = self.flaws.len();
        let result = r.field(name, |r| match &arm.op {
            Some(op) => self.op(r, f, op, site),
            None => self.leaf(site, r.position()..r.position(), || Ok(Leaf::Unit)),
        });
        self.place_flaws(flaws, |flaw| flaw.in_field(name));
        if f.item.layout.looks_around && !arm.is_unread {
            f.set(Local::Arm(f.member), Datum::Number(index as i128));
        }
        result
    }
}
