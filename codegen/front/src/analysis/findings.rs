//! What following a struct case by case has shown.

use std::collections::{BTreeMap, HashMap};

use super::number::Number;
use crate::ir::{Array, MemberId, VarId};

/// What holds for every valid value of one struct.
#[derive(Debug, Default)]
pub(super) struct Findings {
    /// Its size, unless it has no value.
    pub(super) size: Option<Number>,
    /// Its size up to the end of the last field.
    pub(super) used: Option<Number>,
    /// The size of its trailer.
    pub(super) trailer: Option<Number>,
    /// The bytes that each member takes when it is present.
    pub(super) members: HashMap<MemberId, Number>,
    /// The size of each array's elements, by the array's address.
    pub(super) elements: HashMap<*const Array, Number>,
    /// For each open-ended member, the first one that can take bytes after it.
    pub(super) followers: BTreeMap<MemberId, MemberId>,
    /// The values of the fields.
    pub(super) values: BTreeMap<VarId, Number>,
    /// The bits of its last byte that it takes, unless it has no value.
    pub(super) last_bits: Option<Number>,
    /// How many bits of its first byte come before each member when it is present. Only in a spec with bits.
    pub(super) first_bits: HashMap<MemberId, Number>,
    /// Whether the place before each member, and then the end, may be inside a byte. Only in a spec with bits.
    pub(super) open_bytes: Vec<bool>,
    /// As in [`Layout`](crate::ir::Layout).
    pub(super) starts_inside_byte: bool,
    /// The same.
    pub(super) ends_inside_byte: bool,
    /// A mistake in it, or in a struct that it holds, hides its size.
    pub(super) is_broken: bool,
}

impl Findings {
    /// The size of the elements of one of the struct's arrays, unless it never has any.
    pub(super) fn element(&self, array: &Array) -> Option<&Number> {
        self.elements.get(&std::ptr::from_ref(array))
    }
}
