//! Reading a value in decoded bytes.

use bytespec::__v2::via::Via;
use bytespec::{Reader, Result};
use bytespec_front::program::{Coder, Op};

use super::mapping::Mapping;
use super::{Detail, Focus, Reading, Site, Watcher};
use crate::frame::Frame;
use crate::mark::mark;

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    pub(super) fn decoded(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        coder: &'a Coder,
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let is_text = coder.codec.is_extern_type();
        let (coder, flaws, start) = (
            self.scope(r, f).coder(coder)?,
            self.flaws.len(),
            r.position(),
        );
        let result = match coder.via() {
            via if via.keeps_size => self.masked(r, f, via, inner, site),
            // Generated code makes no text of an `extern type`, and pays for its bytes alone.
            via if is_text => {
                let mut free = r.unlimited();
                self.shown(&mut free, f, via, inner, site).and_then(|()| {
                    let size = (free.position() - start) as u64;
                    r.take(size)?;
                    r.spend(size)
                })
            }
            via => self.shown(r, f, via, inner, site),
        };
        self.place_flaws(flaws, |flaw| flaw.decoded_from(start));
        result
    }

    /// Reads a value that alone knows how many bytes it takes. That may take several tries, which must leave no trace.
    fn masked(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        via: Via<'_>,
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let (detail, is_owning) = (
            std::mem::replace(&mut self.detail, Detail::None),
            std::mem::take(&mut self.is_owning),
        );
        let (hidden, flaws, pools, regions) = (
            Site {
                focus: Focus::Off,
                ..*site
            },
            self.flaws.len(),
            self.pools.len(),
            f.regions,
        );
        let was_noting = std::mem::take(&mut self.anchors.is_noting);
        let size = r.measure(|r| {
            r.via(via, |r| {
                self.flaws.truncate(flaws);
                self.pools.truncate(pools);
                f.regions = regions;
                self.op(r, f, inner, &hidden)
            })
        });
        (self.detail, self.is_owning) = (detail, is_owning);
        self.anchors.is_noting = was_noting;
        let size = size? as u64;
        if site.is_hidden() && !is_owning && detail == Detail::None && !self.anchors.is_surveying {
            return r.take(size).map(drop);
        }
        self.flaws.truncate(flaws);
        if !r.is_validating() || matches!(site.focus, Focus::Toward(..)) {
            return r.within(size, |r| self.shown(r, f, via, inner, site));
        }
        // All of it is paid for, once, as it is in generated code.
        r.unlimited()
            .within(size, |r| self.shown(r, f, via, inner, site))?;
        r.take(size).map(drop)
    }

    fn shown(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        via: Via<'_>,
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let (start, before) = (r.position(), r.peek());
        let plain = r.undo(via)?;
        let (coded, range) = (
            &before[..r.position() - start],
            self.mapping.of(start..r.position()),
        );
        let is_entered = match (&site.focus, self.visitor.as_deref_mut()) {
            (Focus::On(node) | Focus::Toward(node, _), Some(visitor)) => {
                visitor.enter_decoded(node, &plain, range.clone())
            }
            _ => false,
        };
        let mapping = match self.mapping {
            _ if is_entered => Mapping::Shift(0),
            Mapping::Shift(_) if via.keeps_size => Mapping::Shift(range.start),
            _ => Mapping::Whole(range),
        };
        let outer = std::mem::replace(&mut self.mapping, mapping);
        let names = self.anchors.enter(start);
        let result = r.inside(&plain, start, |r| self.op(r, f, inner, site));
        self.anchors.leave(names, plain.len());
        self.mapping = outer;
        if let Some(visitor) = self.visitor.as_deref_mut().filter(|_| is_entered) {
            visitor.leave_decoded();
        }
        if self.detail >= Detail::Forms && !via.keeps_size && result.is_ok() {
            let is_usual = via.code(&plain).is_ok_and(|usual| usual == coded);
            let unusual = Some(coded).filter(|_| !is_usual);
            self.tallies.coded.add(|| mark(&plain), unusual);
        }
        result
    }
}
