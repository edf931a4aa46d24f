//! Which structs hold which.

use crate::graph::components;
use crate::ir::{Spec, Struct, StructId, Type};

/// The structs of a spec, in groups whose members hold each other.
pub(crate) struct Graph {
    parts: Vec<Vec<StructId>>,
    holders: Vec<Vec<StructId>>,
    groups: Vec<Vec<StructId>>,
    group_of: Vec<usize>,
}

/// The structs that a type names.
fn parts_of(item: &Struct) -> Vec<StructId> {
    let fields = item.fields();
    let mut parts: Vec<_> = fields
        .flat_map(|(_, field)| field.ty.structs())
        .chain(item.peeked())
        .collect();
    parts.sort_unstable();
    parts.dedup();
    parts
}

impl Graph {
    pub(crate) fn new(spec: &Spec) -> Self {
        let count = spec.structs.len();
        let parts: Vec<_> = spec.structs.iter().map(parts_of).collect();
        let mut holders = vec![Vec::new(); count];
        for (holder, parts) in parts.iter().enumerate() {
            for part in parts {
                holders[part.0].push(StructId(holder));
            }
        }
        let indices = |ids: &Vec<StructId>| ids.iter().map(|id| id.0).collect();
        let edges: Vec<Vec<usize>> = parts.iter().map(indices).collect();
        let (mut groups, mut group_of) = (Vec::new(), vec![0; count]);
        for group in components(&edges) {
            for &member in &group {
                group_of[member] = groups.len();
            }
            groups.push(group.into_iter().map(StructId).collect());
        }
        Self {
            parts,
            holders,
            groups,
            group_of,
        }
    }

    /// Each group comes after those that it holds.
    pub(super) fn groups(&self) -> &[Vec<StructId>] {
        &self.groups
    }

    /// Every struct, after those outside its group that it holds.
    pub(super) fn bottom_up(&self) -> impl Iterator<Item = StructId> {
        self.groups.iter().flatten().copied()
    }

    pub(super) fn parts(&self, id: StructId) -> &[StructId] {
        &self.parts[id.0]
    }

    pub(super) fn holders(&self, id: StructId) -> &[StructId] {
        &self.holders[id.0]
    }

    pub(super) fn in_one_group(&self, a: StructId, b: StructId) -> bool {
        self.group_of[a.0] == self.group_of[b.0]
    }

    pub(super) fn is_recursive(&self, id: StructId) -> bool {
        let mut parts = self.parts(id).iter();
        parts.any(|&part| self.in_one_group(part, id))
    }

    /// Whether a type inside the struct `id` holds that struct again.
    pub(super) fn leads_back(&self, ty: &Type, id: StructId) -> bool {
        let mut parts = ty.structs().into_iter();
        parts.any(|part| self.in_one_group(part, id))
    }

    /// Which structs have a property that spreads from parts to their holders. `has` is told which
    /// structs are known to have it.
    pub(crate) fn spread(&self, has: impl Fn(StructId, &[bool]) -> bool) -> Vec<bool> {
        let mut known = vec![false; self.parts.len()];
        for group in &self.groups {
            let mut pending = group.clone();
            while let Some(id) = pending.pop() {
                if !known[id.0] && has(id, &known) {
                    known[id.0] = true;
                    let holders = self.holders(id).iter();
                    pending.extend(holders.filter(|&&holder| self.in_one_group(holder, id)));
                }
            }
        }
        known
    }
}
