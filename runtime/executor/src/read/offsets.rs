//! Finding the owner of what an offset points to.
//!
//! Most offsets point right at an anchor that was read before. For any other, the whole input is surveyed once.

use bytespec::__v2::Checks;
use bytespec::{Reader, Result, Target};
use bytespec_front::program::{Op, Term};

use super::{Focus, Reading, Site, Watcher};
use crate::eval::unusable;
use crate::frame::Frame;
use crate::inspect::Leaf;
use crate::shape::Kind;

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    /// Reads an offset that `points`.
    pub(super) fn offset(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        (base, is_back): (&'a Term, bool),
        stored: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let (start, base, focus) = (r.position(), self.scope(r, f).size(base)?, Focus::Off);
        self.op(r, f, stored, &Site { focus, ..*site })?;
        let (Some(number), Kind::Number(shape)) =
            (site.slot.number(&self.store), &site.slot.0.kind)
        else {
            return Err(unusable());
        };
        let mut target = Target::named(number, base, is_back);
        if self.anchors.is_noting && (self.is_owning || !site.is_hidden()) {
            target = self.owned(target);
        }
        let (ir, bits) = (&self.compiled.ir, target.to_bits());
        self.store.set_int(site.slot.1, site.slot.0.size, bits);
        self.leaf(site, start..r.reach(), || {
            Ok(Leaf::of_scalar(ir, shape.scalar, bits))
        })
    }

    fn owned(&mut self, target: Target) -> Target {
        if self.anchors.names.binary_search(&target.owner).is_ok() {
            return target;
        }
        let (format, input) = (self.format, self.input);
        let survey = self.anchors.survey.get_or_insert_with(|| {
            let mut reading = <Reading<'_, '_>>::new(format, input, None);
            (reading.anchors.is_noting, reading.anchors.is_surveying) = (true, true);
            let mut reader = Reader::new(input, format.limits).viewing(Checks::All);
            // In a damaged file, what there is has to do.
            let end = reading.root(&mut reader, &[]).map(|_| reader.position());
            reading
                .anchors
                .leave(Vec::new(), end.unwrap_or(input.len()));
            reading.anchors.survey.unwrap_or_default()
        });
        match survey.get(&self.anchors.scope) {
            Some((names, end)) => target.owned(names, *end),
            None => target.owned(&[], 0),
        }
    }
}
