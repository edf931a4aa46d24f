//! Reading arrays.

use std::ops::Range;

use bytespec::__v2::Count;
use bytespec::{ByteOrder, Reader, Result};
use bytespec_front::ir::VarId;
use bytespec_front::program::{Each, Keep, Local, Loop, Repeat, Term};

use super::{Detail, Focus, Reading, Site, Watcher};
use crate::compiled::row_of;
use crate::copies::{Row, Toward, plain_number, reverse_each};
use crate::frame::{Datum, Frame};
use crate::path::{Key, Segment};
use crate::slot::Slot;
use crate::store::At;

/// An array that is being read.
struct Elements<'a, 'p> {
    array: &'a Loop,
    slot: Slot<'a>,
    /// Where the first goes. Unless they are kept, each takes the place of the one before.
    first: At,
    is_kept: bool,
    /// That of the next element.
    site: Site<'a, 'p>,
    /// The elements that the visitor sees, or sees a part of.
    window: Range<usize>,
    /// The struct that each element is, with its arguments, if they are the same for all.
    callee: Option<Frame<'a>>,
    len: usize,
    /// The values that are carried to the next element.
    carried: Vec<i128>,
}

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    pub(super) fn array(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        array: &'a Loop,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let elements = &mut self.open_array(array, site)?;
        self.elements(r, f, elements)?;
        self.close_array(f, elements, site)
    }

    fn open_array<'p>(&mut self, array: &'a Loop, site: &Site<'a, 'p>) -> Result<Elements<'a, 'p>> {
        let (focus, window) = match &site.focus {
            Focus::Off => (Focus::Off, 0..0),
            Focus::On(node) => (
                Focus::On(node.element(array)),
                self.open_window.take().unwrap_or(0..usize::MAX),
            ),
            &Focus::Toward(node, &[Segment::Index(index), ref rest @ ..]) => (
                Focus::Toward(node.element(array), rest),
                index..index.saturating_add(1),
            ),
            Focus::Toward(node, path) => return Err(self.no_part(&node.name.text, &path[0])),
        };
        let is_kept = site.keep == Keep::Content;
        let keep = match array.repeat {
            Repeat::Until(..) => Keep::Content,
            _ if is_kept || array.latest.is_some() => Keep::Content,
            _ => Keep::Nothing,
        };
        Ok(Elements {
            array,
            slot: site.slot,
            first: site.slot.open(&mut self.store, &self.compiled.shapes),
            is_kept,
            site: Site {
                keep,
                focus,
                ..*site
            },
            window,
            callee: None,
            len: 0,
            carried: Vec::new(),
        })
    }

    fn close_array(
        &mut self,
        f: &mut Frame<'a>,
        elements: &mut Elements<'a, '_>,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        f.end_carrying(elements.array);
        if let Some(callee) = elements.callee.take() {
            self.spare.recycle(callee);
        }
        match &site.focus {
            Focus::Toward(node, _) => {
                return Err(self.no_element(&node.name.text, elements.window.start, elements.len));
            }
            Focus::On(node) => _ = self.call(|visitor| visitor.length(node, elements.len))?,
            Focus::Off => {}
        }
        site.slot.close(&mut self.store, elements.len)
    }

    fn elements(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        let array = elements.array;
        let count = self.start(r, f, elements)?;
        match &array.repeat {
            Repeat::For(each) => return self.parallel(r, f, each, elements),
            Repeat::While(test) => return self.as_long_as(r, f, test, elements),
            Repeat::Until(it, test) => return self.until(r, f, (*it, test), elements),
            Repeat::Count(_) | Repeat::ToEnd => {}
        }
        let Some(stride) = self.stride(r, f, elements)? else {
            return r.each(count, array.min_size, array.weight, |r| {
                self.next(r, f, elements)
            });
        };
        self.strided(r, f, (count, stride), elements)
    }

    fn strided(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        (count, stride): (Count, u64),
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        let fitting = r.fitting(count, stride, elements.array.weight)?;
        self.fitting(r, f, elements, fitting, stride)?;
        r.end_strided(count, stride, fitting, |r| self.next(r, f, elements))
    }

    /// Computes what comes before the first element. This is apart so that it takes no stack while they are read.
    fn start(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        elements: &mut Elements<'a, '_>,
    ) -> Result<Count> {
        let array = elements.array;
        let count = match &array.repeat {
            Repeat::Count(count) => Count::Exactly(self.scope(r, f).extent(count)?),
            _ => Count::ToEnd,
        };
        self.scope(r, f)
            .carried(array, true, &mut elements.carried)?;
        f.carry(array, &elements.carried);
        if let Some(call) = array.shared_call() {
            elements.callee = Some(self.callee(r, f, call)?);
        }
        Ok(count)
    }

    /// The size of every element, if they have one.
    fn stride(
        &self,
        r: &mut Reader<'_>,
        f: &Frame<'a>,
        elements: &Elements<'a, '_>,
    ) -> Result<Option<u64>> {
        let array = elements.array;
        let stride = array.stride.as_ref().filter(|_| array.carries.is_empty());
        let find = |stride| match &elements.callee {
            Some(callee) => self.scope(r, f).stride(callee),
            None => self.scope(r, f).size(stride),
        };
        stride.map(find).transpose()
    }

    fn as_long_as(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        test: &'a Term,
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        let array = elements.array;
        while self.scope(r, f).test(test)? {
            r.element(elements.len, array.weight, |r| self.next(r, f, elements))?;
        }
        Ok(())
    }

    fn until(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        (it, test): (VarId, &'a Term),
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        let array = elements.array;
        loop {
            let level = self.store.level();
            r.element(elements.len, array.weight, |r| self.element(r, f, elements))?;
            f.set(Local::Var(it), Datum::of(elements.site.slot, &self.store));
            let is_last = self.scope(r, f).test(test)?;
            f.carry(array, &elements.carried);
            if is_last {
                return Ok(());
            }
            if !elements.is_kept {
                self.store.release(level);
            }
        }
    }

    /// Reads so many elements of one size, which are there and paid for.
    fn fitting(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        elements: &mut Elements<'a, '_>,
        fitting: usize,
        stride: u64,
    ) -> Result<()> {
        let (window, size) = (elements.window.clone(), elements.slot.0.element().size);
        if !r.is_validating() && !elements.is_kept {
            let window = self.picked(r, &elements.site, window, stride, fitting);
            elements.len = window.start.min(fitting);
            r.locate(elements.len as u64 * stride);
            while elements.len < window.end.min(fitting) {
                r.element(elements.len, 0, |r| self.next(r, f, elements))?;
            }
            r.locate((fitting - elements.len) as u64 * stride);
            elements.len = fitting;
            return Ok(());
        }
        if elements.is_kept {
            self.store.extend(elements.first, fitting * size);
        }
        if let Some((row, callee)) = self.row(elements) {
            let rows = r.locate(fitting as u64 * stride).chunks_exact(row.size);
            if elements.is_kept {
                let slots = self.store.slot_mut(elements.first, fitting * size);
                for (bytes, slot) in rows.zip(slots.chunks_exact_mut(size)) {
                    (row.copies).apply(Toward::Slots, bytes, slot, |order| callee.order(order));
                }
            }
            elements.len = fitting;
            return Ok(());
        }
        let Some((width, order)) =
            plain_number(&elements.array.element).filter(|_| window.is_empty())
        else {
            return r.each_fitting(fitting, stride, |r| self.next(r, f, elements));
        };
        let bytes = r.locate(fitting as u64 * stride);
        if elements.is_kept {
            let slots = self.store.slot_mut(elements.first, bytes.len());
            slots.copy_from_slice(bytes);
            if f.order(order) == ByteOrder::Big {
                reverse_each(slots, width);
            }
        }
        elements.len = fitting;
        Ok(())
    }

    /// The struct that each element is, if its bytes are only to be moved, with nothing to show or to note.
    fn row<'e>(&self, elements: &'e Elements<'a, '_>) -> Option<(Row<'a>, &'e Frame<'a>)> {
        let callee = elements.callee.as_ref()?;
        let row = row_of(&callee.routine.read)?;
        let is_noted = self.detail >= Detail::Forms && !row.copies.padding.is_empty();
        let is_watched = !elements.window.is_empty() || elements.array.latest.is_some();
        (!is_noted && !is_watched && elements.slot.0.element().is_inline_record())
            .then_some((row, callee))
    }

    fn parallel(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        each: &'a Each,
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        let source = self.scope(r, f).datum(&each.source)?;
        let len = self.scope(r, f).len(source)?;
        r.scan(len)?;
        for index in 0..len {
            let partner = self.scope(r, f).element(source, index);
            f.set(Local::Var(each.element), partner.unwrap_or(Datum::Absent));
            if self.scope(r, f).holds(each.filter.as_ref())? {
                let (index, weight) = (elements.len, elements.array.weight);
                match elements.array.may_be_empty {
                    true => r.item(index, weight, |r| self.next(r, f, elements)),
                    false => r.element(index, weight, |r| self.next(r, f, elements)),
                }?;
            }
        }
        Ok(())
    }

    /// Reads an element, and drops what it holds unless that is kept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        let level = self.store.level();
        self.element(r, f, elements)?;
        f.carry(elements.array, &elements.carried);
        if !elements.is_kept {
            self.store.release(level);
        }
        Ok(())
    }

    fn element(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        let index = elements.len;
        let place = if elements.is_kept { index } else { 0 };
        elements.site.slot = elements.slot.push(&mut self.store, elements.first, place);
        let flaws = self.flaws.len();
        let hidden;
        let site = match &mut elements.site.focus {
            Focus::Off => &elements.site,
            Focus::On(node) | Focus::Toward(node, _) if elements.window.contains(&index) => {
                node.key = Key::Index(index);
                &elements.site
            }
            _ => {
                hidden = Site {
                    focus: Focus::Off,
                    ..elements.site
                };
                &hidden
            }
        };
        let result = match (&mut elements.callee, &site.focus) {
            (Some(callee), Focus::Off | Focus::On(_)) => self.record(r, callee, site),
            _ => self.op(r, f, &elements.array.element, site),
        };
        self.place_flaws(flaws, |flaw| flaw.in_element(index));
        result?;
        if let Some(it) = elements.array.latest {
            f.set(Local::Var(it), Datum::of(elements.site.slot, &self.store));
            self.scope(r, f)
                .carried(elements.array, false, &mut elements.carried)?;
        }
        elements.len += 1;
        Ok(())
    }
}
