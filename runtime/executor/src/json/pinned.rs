//! Telling whether a pinned field was edited.
//!
//! A dump holds the bytes of a pinned field twice: there, and in the field that owns them. So that
//! `encode` knows which copy a person changed, the dump has a fingerprint of each pinned field's parts.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use bytespec::Limits;

use crate::inspect::{Leaf, Node};
use crate::mark::hash;
use crate::value::Value;

/// The bytes by which two leaves of one type are compared. A group has none.
pub(super) type Content<'a> = Cow<'a, [u8]>;

fn number(number: i128) -> Content<'static> {
    number.to_be_bytes().to_vec().into()
}

/// The number of a leaf that expressions can name.
pub(super) fn leaf_number(leaf: &Leaf<'_>) -> Option<i128> {
    match *leaf {
        Leaf::Bool(flag) => Some(flag.into()),
        Leaf::Int(number) | Leaf::Enum { number, .. } => Some(number),
        Leaf::Bits { number, .. } => Some(number.cast_signed()),
        _ => None,
    }
}

pub(super) fn leaf_content<'l>(leaf: &'l Leaf<'_>) -> Content<'l> {
    match leaf {
        Leaf::Unit => Content::default(),
        &Leaf::Bool(flag) => number(flag.into()),
        &Leaf::Int(value) | &Leaf::Enum { number: value, .. } => number(value),
        &Leaf::BigInt(value) | &Leaf::Bits { number: value, .. } => number(value.cast_signed()),
        Leaf::F32(value) => number(value.to_bits().into()),
        Leaf::F64(value) => number(value.to_bits().into()),
        Leaf::Bytes(bytes) => Cow::Borrowed(bytes),
        Leaf::Text(text) => text.as_bytes().into(),
        // The inspection has inflated it once, within the limits.
        Leaf::Compressed(data) => {
            let unlimited = Limits::new().work(u64::MAX).memory(u64::MAX);
            data.inflate_with(unlimited).unwrap_or_default().into()
        }
    }
}

/// The bits of a number of any kind.
pub(super) fn bits_of(value: &Value) -> Option<i128> {
    match value {
        Value::BigInt(value) => Some(value.cast_signed()),
        Value::F32(value) => Some(value.to_bits().into()),
        Value::F64(value) => Some(value.to_bits().into()),
        other => other.number(),
    }
}

pub(super) fn value_content(value: &Value) -> Content<'_> {
    match value {
        Value::Bytes(bytes) | Value::Unread(bytes) => bytes.into(),
        Value::Text(text) => text.as_bytes().into(),
        Value::Compressed(data) => data.plain.as_slice().into(),
        other => bits_of(other).map(number).unwrap_or_default(),
    }
}

/// A hash of the parts of a pinned field, in any order. Dumps hold it, so it must never change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    /// Adds a part, with its path from the pinned field.
    pub(super) fn add(&mut self, path: &str, content: &[u8]) {
        // A last stir, so that two changes do not cancel in the sum.
        let hash = hash([path.as_bytes(), b"=", content].into_iter().flatten());
        let stirred = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = self.0.wrapping_add(stirred ^ (stirred >> 29));
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text, 16).ok().map(Self)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Whether it is a pinned field that the value lacks. Any other is written, or checked, as the JSON has it.
fn is_copy(node: &Node<'_>) -> bool {
    node.field
        .is_some_and(|field| field.is_pinned() && !field.is_owned())
}

/// Takes the parts of one pinned field.
pub(super) trait Parts<'a>: Default {
    fn take(&mut self, path: &str, node: &Node<'a>, leaf: Option<(&Leaf<'a>, Range<usize>)>);
}

impl<'a> Parts<'a> for Fingerprint {
    fn take(&mut self, path: &str, _: &Node<'a>, leaf: Option<(&Leaf<'a>, Range<usize>)>) {
        self.add(
            path,
            &leaf.map(|(leaf, _)| leaf_content(leaf)).unwrap_or_default(),
        );
    }
}

/// Follows an inspection, and hands each stored part to the innermost pinned field around it.
#[derive(Default)]
pub(super) struct Tracker<P> {
    path: String,
    /// The length of the path before each open part.
    lengths: Vec<usize>,
    /// The open pinned fields, each with the length of its path.
    open: Vec<(usize, P)>,
    /// Whether paths start at the root. Fingerprints alone need none outside pinned fields.
    pub(super) has_full_paths: bool,
}

impl<'a, P: Parts<'a>> Tracker<P> {
    #[inline(always)]
    pub(super) fn is_inside_pinned(&self) -> bool {
        !self.open.is_empty()
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, node: &Node<'a>, leaf: Option<(&Leaf<'a>, Range<usize>)>) {
        if self.has_full_paths || is_copy(node) || !self.open.is_empty() {
            self.follow(node, leaf);
        }
    }

    fn follow(&mut self, node: &Node<'a>, leaf: Option<(&Leaf<'a>, Range<usize>)>) {
        self.lengths.push(self.path.len());
        node.key.append_to(&mut self.path);
        if is_copy(node) {
            self.open.push((self.path.len(), P::default()));
        }
        let is_stored = is_copy(node) || !(node.is_constant() || node.is_derived());
        if let Some((start, parts)) = self.open.last_mut().filter(|_| is_stored) {
            parts.take(&self.path[*start..], node, leaf);
        }
    }

    /// Ends a part. If it is a pinned field, returns its path and what took its parts.
    #[inline(always)]
    pub(super) fn leave(&mut self, node: &Node<'a>) -> Option<(String, P)> {
        let outer = self.lengths.pop()?;
        let finished = self.open.pop_if(|_| is_copy(node));
        let finished = finished.map(|(_, parts)| (self.path.clone(), parts));
        self.path.truncate(outer);
        finished
    }
}
