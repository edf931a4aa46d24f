//! Reading on past a file's flaws.

use bytespec::{Error, Reader, Result};
use bytespec_front::ir::MemberId;
use bytespec_front::program::{Branch, Local, Op};

use super::{Detail, Focus, Reading, Site, Watcher};
use crate::eval::unusable;
use crate::frame::{Datum, Frame};
use crate::inspect::Leaf;
use crate::note::{Topic, own_size};
use crate::slot::Slot;

impl<'a, 'v, V: Watcher<'a> + ?Sized> Reading<'a, 'v, V> {
    /// Keeps an error that reading goes on after, and notes the part as one that has it.
    #[cold]
    pub(super) fn tolerate(
        &mut self,
        f: &Frame<'a>,
        member: Option<MemberId>,
        error: Error,
        numbers: Option<(i128, i128)>,
    ) {
        self.flaws.push(error);
        if let Some(member) = member.filter(|_| self.detail >= Detail::Forms) {
            self.note(f, Topic::Member(member)).invalid = true;
            self.note_number(f, member, numbers);
        }
    }

    /// Notes the number that the writer would compute for a field, and the one that the field has.
    pub(super) fn note_number(
        &mut self,
        f: &Frame<'a>,
        member: MemberId,
        numbers: Option<(i128, i128)>,
    ) {
        if let Some((usual, value)) = numbers.filter(|_| self.detail >= Detail::Forms) {
            let note = self.note(f, Topic::Member(member));
            (note.usual, note.value) = (Some(usual), Some(value));
        }
    }

    /// Adds a step to the path of each flaw since the first so many.
    #[inline]
    pub(super) fn place_flaws(&mut self, since: usize, place: impl Fn(Error) -> Error) {
        if self.flaws.len() > since {
            let placed: Vec<Error> = self.flaws.drain(since..).map(place).collect();
            self.flaws.extend(placed);
        }
    }

    /// What makes the pass forget all that it notes from here on.
    pub(super) fn checkpoint(
        &self,
        f: &Frame<'a>,
    ) -> impl FnOnce(&mut Self, &mut Frame<'a>) + use<'a, 'v, V> {
        let (flaws, notes, pools) = (self.flaws.len(), self.notes.len(), self.pools.len());
        let covered = Vec::from_iter(self.rooms.iter().map(|room| room.covered.len()));
        let tallies = self.tallies.checkpoint();
        let end = self.end.clone();
        let (anchors, scratch, detail) = (self.anchors.names.len(), self.scratch, self.detail);
        let (unread, regions, passed) = (f.unread.len(), f.regions, f.passed);
        move |this, f| {
            this.flaws.truncate(flaws);
            this.notes.truncate(notes);
            this.anchors.names.truncate(anchors);
            this.pools.truncate(pools);
            this.rooms.truncate(covered.len());
            for (room, len) in this.rooms.iter_mut().zip(covered) {
                room.covered.truncate(len);
            }
            tallies(&mut this.tallies);
            f.unread.truncate(unread);
            (this.scratch, this.end, this.detail) = (scratch, end, detail);
            (f.regions, f.passed) = (regions, passed);
        }
    }

    /// Reads a part that may not read, and gives the reason if it does not. A visitor cannot be made to
    /// forget, so the part is first tried unseen.
    fn attempt<'r, E>(
        &mut self,
        r: &mut Reader<'r>,
        f: &mut Frame<'a>,
        site: &Site<'a, '_>,
        read: impl Fn(&mut Self, &mut Reader<'r>, &mut Frame<'a>, &Site<'a, '_>) -> Result<Option<E>>,
    ) -> Result<Option<E>> {
        let (before, undo) = (r.clone(), self.checkpoint(f));
        let failure = read(
            self,
            r,
            f,
            &Site {
                focus: Focus::Off,
                ..*site
            },
        )?;
        if failure.is_none() && site.is_hidden() {
            return Ok(None);
        }
        undo(self, f);
        if failure.is_some() {
            return Ok(failure);
        }
        *r = before;
        read(self, r, f, site)
    }

    /// Reads the arm that the tag selects, or else the `unread` one.
    pub(super) fn advisory(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        branch: &'a Branch,
        unread: usize,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        // Nothing in it can fail, and nobody is there to hear of a flaw.
        if !self.is_owning
            && self.visitor.is_none()
            && !self.anchors.is_surveying
            && f.routine.deferred.contains(&f.member)
        {
            r.take_rest();
            return Ok(());
        }
        let was_lenient = std::mem::replace(&mut self.is_lenient, false);
        let failure = self.attempt(r, f, site, |this, r, f, site| {
            let mut read = |r: &mut Reader<'_>| this.branch(r, f, branch, None, site);
            match site.is_hidden() {
                true => r.advisory(read).map(Result::err),
                false => read(r).map(|()| None),
            }
        });
        self.is_lenient = was_lenient;
        failure?.map_or(Ok(()), |error| {
            self.flaws.push(error);
            self.branch(r, f, branch, Some(unread), site)
        })
    }

    /// Whether bytes can stand in for a part: a writer would not compute it, and no path leads into it.
    /// A writer takes them to be those of the value's outermost region.
    pub(super) fn can_guard(&self, f: &Frame<'a>, site: &Site<'a, '_>) -> bool {
        let field = f.item[f.member].as_field();
        field.is_some_and(|field| field.is_owned() || field.is_pinned())
            && !matches!(site.focus, Focus::Toward(..))
            && self.guarded != Some(site.slot.key())
    }

    /// Reads a value from the next `size` bytes. Says whether it did, or else has kept those bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn bounded(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        size: u64,
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<bool> {
        let depth = f.regions;
        f.regions += 1;
        let is_read = if self.is_lenient && self.can_guard(f, site) {
            self.lenient_region(r, f, (size, depth), inner, site)?
        } else {
            r.within(size, |r| self.op(r, f, inner, site))?;
            true
        };
        f.regions -= 1;
        Ok(is_read)
    }

    /// Reads a value that is `padded within` a size, or keeps all of those bytes if that fails.
    pub(super) fn lenient_padded(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        op: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let size = self.scope(r, f).size(own_size(op).ok_or_else(unusable)?)?;
        self.lenient_region(r, f, (size, f.regions), op, site)
            .map(drop)
    }

    /// Reads a region that is inside `depth` others of its field, or keeps its bytes. Says whether it read.
    fn lenient_region(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        (size, depth): (u64, usize),
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<bool> {
        let start = r.position();
        let outer = self.guarded.replace(site.slot.key());
        let failure = self.attempt(r, f, site, |this, r, f, site| {
            let read = |r: &mut Reader<'_>| this.op(r, f, inner, site);
            match site.is_hidden() {
                true => r.within_or_unread(size, read).map(Result::err),
                false => r.within(size, read).map(|()| None),
            }
        });
        self.guarded = outer;
        let Some((error, bytes)) = failure? else {
            return Ok(true);
        };
        // A writer could not tell what the elements would have carried.
        if let Op::Loop(array) = inner.content() {
            for last in array.carries.iter().filter_map(|carry| carry.last) {
                f.set(Local::Var(last), Datum::Absent);
            }
        }
        self.flaws.push(error);
        self.flaws
            .extend(dependence(f, site.slot).map(|flaw| flaw.at(start)));
        let bytes = self.lend(bytes);
        if let Focus::On(mut node) = site.focus {
            node.is_unread = true;
            let range = self.mapping.of(start..r.position());
            self.call(|visitor| visitor.leaf(&node, Leaf::Bytes(bytes.clone()), range))?;
        }
        if self.detail >= Detail::Forms {
            f.unread.push((f.member, depth));
            self.note(f, Topic::Member(f.member)).unread = true;
        }
        if self.is_owning && !self.is_recounting {
            site.slot.set_unread(&mut self.store, Some(bytes));
        } else {
            site.slot.blank(&mut self.store, bytes.len());
        }
        Ok(false)
    }
}

/// The flaw of reading on after bytes that stand for a value, if something else names the current field,
/// or the `slot` is an element that its array looks at.
fn dependence(f: &Frame<'_>, slot: Slot<'_>) -> Option<Error> {
    let var = f.item[f.member].as_field()?.var;
    let field = f.shape.field(var)?;
    let is_looked_at = field.looks_at_elements && !std::ptr::eq(slot.0, &field.shape);
    let names_it = |member: &MemberId| {
        let exprs = f.item.member_exprs(*member);
        *member != f.member && exprs.iter().any(|expr| expr.vars().contains(&var))
    };
    let user = f.item.reading_order().find(names_it);
    let expected = match user.and_then(|user| Topic::Member(user).name(f.item)) {
        Some(name) => format!("a value, since `{name}` depends on it"),
        None if user.is_some() || is_looked_at || f.routine.is_needed_outside(var) => {
            "a value, since other parts depend on it".to_owned()
        }
        None => return None,
    };
    Some(Error::invalid(
        expected,
        "none, so what follows may be misread",
    ))
}

/// Fails if a struct of whole bytes ends inside one. The checker rules that out only for a file that passes each `where`.
pub(super) fn expect_whole_bytes(r: &Reader<'_>, f: &Frame<'_>) -> Result<()> {
    let layout = &f.item.layout;
    match r.bit() == 0 || layout.starts_inside_byte || layout.ends_inside_byte {
        true => Ok(()),
        false => Err(Error::invalid("whole bytes", "a part of one").at(r.position())),
    }
}
