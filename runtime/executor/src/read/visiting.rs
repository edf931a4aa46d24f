//! Calling the visitor, and following a path.

use std::ops::Range;

use bytespec::__v2::Checks;
use bytespec::{CompressedView, Error, Reader, Result};
use bytespec_front::ir::MemberId;
use bytespec_front::program::Branch;

use super::{Focus, Reading, Site, Watcher};
use crate::frame::Frame;
use crate::inspect::{Flow, Group, Leaf, Node, Outcome};
use crate::path::{Key, Segment};
use crate::usage::hint;

impl<'a, V: Watcher<'a> + ?Sized> Reading<'a, '_, V> {
    /// Ends the pass.
    #[cold]
    fn halt(&mut self, outcome: Outcome) -> Error {
        self.outcome = Some(outcome);
        Error::invalid("", "")
    }

    #[cold]
    pub(super) fn missing(&mut self, reason: String) -> Error {
        self.halt(Outcome::Missing(reason))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn call(&mut self, call: impl FnOnce(&mut V) -> Flow) -> Result<Flow> {
        match self.visitor.as_deref_mut().map_or(Flow::Continue, call) {
            Flow::Stop => Err(self.halt(Outcome::Stopped)),
            flow => Ok(flow),
        }
    }

    /// Shows the part that the path leads to, and ends the pass.
    pub(super) fn arrive(
        &mut self,
        r: &mut Reader<'_>,
        read: impl FnOnce(&mut Self, &mut Reader<'_>) -> Result<()>,
    ) -> Result<()> {
        self.open_window = self.window.clone();
        if self.window.is_none() {
            *r = r.clone().viewing(Checks::All);
        }
        read(self, r)?;
        Err(self.halt(Outcome::Done))
    }

    /// Runs `read` on the parts of a group, which are hidden if the visitor folds it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn group<'p>(
        &mut self,
        r: &mut Reader<'_>,
        site: &Site<'a, 'p>,
        group: Group<'a>,
        read: impl FnOnce(&mut Self, &mut Reader<'_>, &Site<'a, 'p>) -> Result<()>,
    ) -> Result<()> {
        let Focus::On(node) = &site.focus else {
            return read(self, r, site);
        };
        if !matches!(group, Group::Array) {
            self.open_window = None;
        }
        let start = r.position();
        let folded;
        let shown = self.mapping.of(start..start).start;
        let site = match self.call(|visitor| visitor.enter(node, group, shown))? {
            Flow::Skip => {
                folded = Site {
                    focus: Focus::Off,
                    ..*site
                };
                &folded
            }
            _ => site,
        };
        let result = read(self, r, site);
        if self.outcome.is_none() {
            let range = self.mapping.of(start..start.max(r.reach()));
            self.call(|visitor| visitor.leave(node, group, range))?;
        }
        result
    }

    /// Shows a leaf, if the visitor is to see it or a part of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn leaf(
        &mut self,
        site: &Site<'a, '_>,
        range: Range<usize>,
        leaf: impl FnOnce() -> Result<Leaf<'a>>,
    ) -> Result<()> {
        match &site.focus {
            Focus::Off => Ok(()),
            Focus::On(node) => self.show(node, leaf()?, range),
            Focus::Toward(node, path) => Err(self.show_part(node, leaf()?, range, path)),
        }
    }

    /// Shows compressed bytes that lie in decoded ones, which no leaf can borrow, as what they inflate to.
    pub(super) fn show_inflated(
        &mut self,
        site: &Site<'a, '_>,
        range: Range<usize>,
        data: CompressedView<'_>,
    ) -> Result<()> {
        let (plain, mut site) = (data.inflate_with(self.format.limits)?, *site);
        match (site.focus, self.visitor.as_deref_mut()) {
            (Focus::Toward(node, [Segment::Name(name), rest @ ..]), _) if name == "plain" => {
                site.focus = Focus::Toward(node.part(Key::Field("plain"), node.name), rest);
            }
            (Focus::On(_), Some(visitor)) => visitor.stored(data.stored()),
            _ => {}
        }
        self.leaf(&site, range, || Ok(Leaf::Bytes(plain.into())))
    }

    /// The elements in `window` that the visitor wants, of `len` that start here.
    pub(super) fn picked(
        &mut self,
        r: &Reader<'_>,
        site: &Site<'a, '_>,
        window: Range<usize>,
        stride: u64,
        len: usize,
    ) -> Range<usize> {
        let (Focus::On(node), Some(visitor)) = (&site.focus, self.visitor.as_deref_mut()) else {
            return window;
        };
        let start = self.mapping.of(r.position()..r.position()).start;
        let picked = visitor.pick(node, start, stride as usize, len);
        window.start.max(picked.start)..window.end.min(picked.end)
    }

    pub(super) fn find_field(&mut self, f: &Frame<'a>, segment: &Segment) -> Result<MemberId> {
        let (owner, Segment::Name(name)) = (&f.item.name.text, segment) else {
            return Err(self.no_part(&f.item.name.text, segment));
        };
        let found = f.shape.fields.iter().find(|field| field.name == *name);
        found.map(|field| field.member).ok_or_else(|| {
            let names = f.shape.fields.iter().map(|field| field.name.as_str());
            let hint = hint(name, names.filter(|&name| name != "_"));
            self.missing(format!("`{owner}` has no field `{name}`; {hint}"))
        })
    }

    pub(super) fn other_arm(
        &mut self,
        node: &Node<'a>,
        branch: &Branch,
        taken: &str,
        segment: &Segment,
    ) -> Error {
        let (name, arms) = (
            &node.name.text,
            branch.arms.iter().map(|arm| arm.name.text.as_str()),
        );
        match segment {
            Segment::Name(wanted) if arms.clone().any(|arm| arm == wanted) => {
                self.missing(format!("`{name}` holds `{taken}`, not `{wanted}`"))
            }
            Segment::Name(wanted) => {
                let hint = hint(wanted, arms);
                self.missing(format!("`{name}` has no arm `{wanted}`; {hint}"))
            }
            Segment::Index(_) => self.no_part(name, segment),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn show(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Result<()> {
        let range = self.mapping.of(range);
        self.call(|visitor| visitor.leaf(node, leaf, range))
            .map(drop)
    }

    /// Shows a run of bits, a byte or inflated bytes, and ends the pass.
    fn show_part(
        &mut self,
        node: &Node<'a>,
        leaf: Leaf<'a>,
        range: Range<usize>,
        path: &[Segment],
    ) -> Error {
        let name = &node.name.text;
        let (part, node, range) = match (&leaf, path.first()) {
            (_, None) => {
                let shown = self.show(node, leaf, range);
                return shown.err().unwrap_or_else(|| self.halt(Outcome::Done));
            }
            (Leaf::Bits { .. }, Some(Segment::Name(wanted))) => {
                let Some((run, part)) = leaf.runs().find(|(run, _)| run.name.text == *wanted)
                else {
                    let hint = hint(wanted, leaf.runs().map(|(run, _)| run.name.text.as_str()));
                    return self.missing(format!("`{name}` has no bits `{wanted}`; {hint}"));
                };
                let node = node.part(Key::Field(&run.name.text), &run.name);
                (part, node, range)
            }
            (Leaf::Bytes(bytes), Some(&Segment::Index(index))) => {
                let Some(&byte) = bytes.get(index) else {
                    return self.no_element(name, index, bytes.len());
                };
                // Inflated bytes have no place of their own.
                let is_stored = bytes.len() == range.len();
                let own = range.start + index..range.start + index + 1;
                let node = node.part(Key::Index(index), node.name);
                (
                    Leaf::Int(byte.into()),
                    node,
                    if is_stored { own } else { range },
                )
            }
            (Leaf::Compressed(data), Some(Segment::Name(wanted))) if wanted == "plain" => {
                match data.inflate_with(self.format.limits) {
                    Ok(plain) => {
                        let node = node.part(Key::Field("plain"), node.name);
                        (Leaf::Bytes(plain.into()), node, range)
                    }
                    Err(error) => return error,
                }
            }
            (_, Some(segment)) => return self.no_part(name, segment),
        };
        self.show_part(&node, part, range, &path[1..])
    }

    pub(super) fn no_element(&mut self, name: &str, index: usize, len: usize) -> Error {
        self.missing(format!(
            "`{name}` has no element {index}; its length is {len}"
        ))
    }

    pub(super) fn no_part(&mut self, name: &str, segment: &Segment) -> Error {
        let mut part = String::new();
        segment.key().append_to(&mut part);
        self.missing(format!("`{name}` has no part `{part}`"))
    }
}
