//! Showing as much of a damaged file as there is.

use bytespec::{Error, ErrorKind, Reader, Result};
use bytespec_front::program::{Op, Source};

use super::{Focus, Reading, Site, Watcher};
use crate::frame::Frame;

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    /// Whether an error is damage in the file, which the pass is to make the best of.
    pub(super) fn can_salvage(&self, error: &Error) -> bool {
        self.format.is_salvaging && self.outcome.is_none() && error.kind() != ErrorKind::Limit
    }

    /// Shows what there is of a region that lacks its end, and then fails for that.
    #[cold]
    pub(super) fn cut_region(
        &mut self,
        r: &mut Reader<'_>,
        f: &mut Frame<'a>,
        size: u64,
        inner: &'a Op,
        site: &Site<'a, '_>,
    ) -> Result<()> {
        let short = r.clone().field("", |r| r.take(size).map(drop));
        match r.within(r.remaining() as u64, |r| self.op(r, f, inner, site)) {
            Err(error) if !self.can_salvage(&error) => Err(error),
            _ => short,
        }
    }

    /// Tells the visitor of a part that was to be read from `start`.
    #[cold]
    pub(super) fn show_failure(
        &mut self,
        r: &Reader<'_>,
        op: &Op,
        site: &Site<'a, '_>,
        start: usize,
        error: &Error,
    ) {
        let (Focus::On(node), true) = (&site.focus, self.can_salvage(error)) else {
            return;
        };
        let (end, size) = (r.position() + r.remaining(), self.input.len());
        let range = match op {
            // Had its offset been in the file, the part inside would have failed first.
            Op::Region(source, _)
                if matches!(**source, Source::Pin { .. } | Source::Pool { .. }) =>
            {
                size..size
            }
            _ if r.position() <= start && end == size => self.mapping.of(start..end),
            _ => self.mapping.of(start..start.max(r.position())),
        };
        if let Some(visitor) = self.visitor.as_deref_mut() {
            visitor.failed(node, range);
        }
    }
}
