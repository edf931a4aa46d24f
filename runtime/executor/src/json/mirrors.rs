//! Fields that are copies of each other, of which the unedited one follows the edited one.
//!
//! Where a file has the same in both, its dump has a fingerprint of that, which tells later which was changed.

use std::borrow::Cow;

use bytespec_front::ir::StructId;

use super::pinned::{Fingerprint, leaf_content, value_content};
use crate::compiled::Compiled;
use crate::convert::Unpacker;
use crate::inspect::{Leaf, Node};
use crate::path::Key;
use crate::shape::Kind;
use crate::slot::Slot;
use crate::store::{At, Blob, Store};
use crate::value::Value;

fn fingerprint(content: &[u8]) -> Fingerprint {
    let mut fingerprint = Fingerprint::default();
    fingerprint.add("", content);
    fingerprint
}

/// A field whose copy is still to come.
struct Watch<'a> {
    /// That of its struct.
    depth: usize,
    name: &'a str,
    fingerprint: Fingerprint,
    path: &'a [String],
    /// How many of the open groups are on the path.
    entered: usize,
    is_same: bool,
}

impl Watch<'_> {
    fn leads_to(&self, node: &Node<'_>, depth: usize) -> bool {
        let next = self.path.get(self.entered);
        depth == self.depth + self.entered && next.is_some_and(|name| node.key == Key::Field(name))
    }
}

/// Follows a dump, and compares each field that mirrors another with it. Each `depth` counts the open groups.
#[derive(Default)]
pub(super) struct Mirrors<'a>(Vec<Watch<'a>>);

impl<'a> Mirrors<'a> {
    pub(super) fn enter(&mut self, node: &Node<'a>, depth: usize) {
        for watch in &mut self.0 {
            watch.entered += usize::from(watch.leads_to(node, depth));
        }
    }

    #[inline(always)]
    pub(super) fn leaf(&mut self, node: &Node<'a>, leaf: &Leaf<'a>, depth: usize) {
        if matches!(leaf, Leaf::Text(_) | Leaf::Bytes(_)) {
            self.string(node, leaf, depth);
        }
    }

    fn string(&mut self, node: &Node<'a>, leaf: &Leaf<'a>, depth: usize) {
        let own = || fingerprint(&leaf_content(leaf));
        for watch in self
            .0
            .iter_mut()
            .filter(|watch| watch.leads_to(node, depth))
        {
            watch.is_same = watch.fingerprint == own();
        }
        if let Some(path) = node.field.and_then(|field| field.mirror.as_deref()) {
            self.0.push(Watch {
                depth,
                name: &node.name.text,
                fingerprint: own(),
                path,
                entered: 0,
                is_same: false,
            });
        }
    }

    /// Ends the innermost group, and gives those of its fields that have the same as their copies.
    #[inline]
    pub(super) fn leave(&mut self, depth: usize) -> Vec<(&'a str, Fingerprint)> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let own = self
            .0
            .split_off(self.0.partition_point(|watch| watch.depth < depth));
        for watch in &mut self.0 {
            watch.entered = watch.entered.min(depth - 1 - watch.depth);
        }
        let same = own.into_iter().filter(|watch| watch.is_same);
        same.map(|watch| (watch.name, watch.fingerprint)).collect()
    }
}

/// Gives the unedited one of the field `name` and its copy the value of the other.
pub(super) fn follow<'a>(
    compiled: &'a Compiled,
    store: &mut Store<'a>,
    (id, record): (StructId, At),
    name: &str,
    dumped: &str,
) -> Result<(), String> {
    let item = &compiled.ir[id];
    let declared = item
        .fields()
        .find(|(_, field)| item[field.var].name.text == name);
    let path = declared.and_then(|(_, field)| field.mirror.as_deref());
    let (path, dumped) = path
        .zip(Fingerprint::parse(dumped))
        .ok_or("expected the fingerprint of a field that mirrors another")?;
    let find = |(id, record): (StructId, At), name: &str| {
        let field = compiled.shapes[id]
            .owned()
            .find(|field| field.name == name)?;
        field.get(store, record)
    };
    let other = path.split_last().and_then(|(last, way)| {
        let holder = way.iter().try_fold((id, record), |holder, name| {
            let slot = find(holder, name)?;
            match slot.0.kind {
                Kind::Record { id, .. } if slot.unread(store).is_none() => {
                    Some((id, slot.content(store)))
                }
                _ => None,
            }
        });
        find(holder?, last)
    });
    let Some((own, other)) = find((id, record), name).zip(other) else {
        return Ok(());
    };
    let value = |slot: Slot<'_>| Unpacker::copying(&compiled.shapes, store).value(slot);
    let is_unedited = |slot| fingerprint(&value_content(&value(slot))) == dumped;
    let (edited, stale) = match (is_unedited(own), is_unedited(other)) {
        (false, true) => (own, other),
        (true, false) => (other, own),
        _ => return Ok(()),
    };
    let blob = match value(edited) {
        Value::Text(text) => Blob::Text(Cow::Owned(text)),
        Value::Bytes(bytes) => Blob::Bytes(Cow::Owned(bytes)),
        _ => return Ok(()),
    };
    stale
        .set_bytes(store, blob)
        .map_err(|error| error.to_string())
}
