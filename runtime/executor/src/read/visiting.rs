//! Calling the visitor, and following a path.

use std::ops::Range;

use bytespec::__v1::Checks;
use bytespec::{Error, Reader, Result};

use super::{Focus, Reading, Site};
use crate::suggest::hint;
use crate::{Flow, Group, Leaf, Node, Outcome, Segment, Value, Visitor};

impl<'a> Reading<'a, '_> {
    /// Ends the pass.
    #[cold]
    pub(super) fn halt(&mut self, outcome: Outcome) -> Error {
        self.outcome = Some(outcome);
        Error::invalid("", "")
    }

    #[cold]
    pub(super) fn missing(&mut self, reason: String) -> Error {
        self.halt(Outcome::Missing(reason))
    }

    pub(super) fn call(&mut self, call: impl FnOnce(&mut dyn Visitor<'a>) -> Flow) -> Result<Flow> {
        let Some(visitor) = &mut self.visitor else {
            return Ok(Flow::Continue);
        };
        match call(&mut **visitor) {
            Flow::Stop => Err(self.halt(Outcome::Stopped)),
            flow => Ok(flow),
        }
    }

    /// Shows the part that the path leads to, checking all of it, and ends the pass.
    pub(super) fn arrive(
        &mut self,
        r: &mut Reader<'a>,
        read: impl FnOnce(&mut Self, &mut Reader<'a>) -> Result<Value>,
    ) -> Result<Value> {
        *r = r.clone().viewing(Checks::All);
        read(self, r)?;
        Err(self.halt(Outcome::Done))
    }

    /// Runs `read` on the parts of a group, with the focus that they have.
    #[inline]
    pub(super) fn group<'p>(
        &mut self,
        r: &mut Reader<'a>,
        site: &Site<'a, 'p>,
        group: Group<'a>,
        read: impl FnOnce(&mut Self, &mut Reader<'a>, Focus<'p>) -> Result<Value>,
    ) -> Result<Value> {
        let (start, is_shown) = (r.position(), matches!(site.focus, Focus::On));
        let is_folded = is_shown && self.enter(&site.node, group, start)? == Flow::Skip;
        let result = read(self, r, if is_folded { Focus::Off } else { site.focus });
        if is_shown && self.outcome.is_none() {
            self.leave(&site.node, group, start..start.max(r.position()))?;
        }
        result
    }

    fn enter(&mut self, node: &Node<'a>, group: Group<'a>, start: usize) -> Result<Flow> {
        self.call(|visitor| visitor.enter(node, group, start))
    }

    fn leave(&mut self, node: &Node<'a>, group: Group<'a>, range: Range<usize>) -> Result<Flow> {
        self.call(|visitor| visitor.leave(node, group, range))
    }

    /// Shows a leaf, if the visitor is to see it or a part of it.
    #[inline]
    pub(super) fn leaf(
        &mut self,
        site: &Site<'a, '_>,
        range: Range<usize>,
        leaf: impl FnOnce() -> Result<Leaf<'a>>,
    ) -> Result<()> {
        match site.focus {
            Focus::Off => Ok(()),
            Focus::On => self.show(&site.node, leaf()?, range),
            Focus::Toward(path) => Err(self.show_part(&site.node, leaf()?, range, path)),
        }
    }

    fn show(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Result<()> {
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
                let node = node.part(crate::Key::Field(&run.name.text), &run.name);
                (part, node, range)
            }
            (Leaf::Bytes(bytes), Some(&Segment::Index(index))) => {
                let Some(&byte) = bytes.get(index) else {
                    return self.no_element(name, index, bytes.len());
                };
                // Inflated bytes have no place of their own.
                let is_stored = bytes.len() == range.len();
                let own = range.start + index..range.start + index + 1;
                let node = node.part(crate::Key::Index(index), node.name);
                (
                    Leaf::Int(byte.into()),
                    node,
                    if is_stored { own } else { range },
                )
            }
            (Leaf::Compressed(data), Some(Segment::Name(wanted))) if wanted == "plain" => {
                match data.inflate_with(self.format.limits) {
                    Ok(plain) => {
                        let node = node.part(crate::Key::Field("plain"), node.name);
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

impl<'a> Node<'a> {
    /// A part of this one that is no field of a struct.
    pub(super) fn part(&self, key: crate::Key<'a>, name: &'a bytespec_front::ir::Name) -> Self {
        Self {
            key,
            name,
            field: None,
            ty: None,
            ..*self
        }
    }
}
