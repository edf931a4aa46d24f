//! Bytes that no field owns. Offsets can jump over them, and they are not in the JSON.

use std::collections::BTreeMap;
use std::ops::Range;

use bytespec_executor::ir::{self, MemberKind, Placement};
use bytespec_executor::{Flow, Format, Group, Leaf, Node, Visitor};

/// The stretches of a valid file that `encode` would not write. Zeros are taken for padding.
pub(super) fn strays(format: &Format, bytes: &[u8]) -> Vec<Range<usize>> {
    let mut owned = Owned::default();
    if !has_offsets(format.spec().ir()) || format.inspect(bytes, &mut owned).is_err() {
        return Vec::new();
    }
    let ends = std::iter::once(0).chain(owned.0.values().copied());
    let starts = owned.0.keys().copied().chain([bytes.len()]);
    let gaps = ends.zip(starts).map(|(end, start)| end..start);
    gaps.filter(|gap| bytes[gap.clone()].iter().any(|&byte| byte != 0))
        .collect()
}

fn has_offsets(spec: &ir::Spec) -> bool {
    let mut members = spec.structs.iter().flat_map(|item| &item.members);
    members.any(|member| match &member.kind {
        MemberKind::Field(field) => !matches!(field.placement, Placement::Next),
        MemberKind::Pool(_) => true,
        _ => false,
    })
}

/// The end of each owned stretch, by its start. No two touch.
#[derive(Default)]
struct Owned(BTreeMap<usize, usize>);

impl Owned {
    fn add(&mut self, Range { mut start, mut end }: Range<usize>) -> Flow {
        while let Some((&first, &last)) = self.0.range(..=end).next_back()
            && last >= start
        {
            self.0.remove(&first);
            (start, end) = (start.min(first), end.max(last));
        }
        self.0.insert(start, end);
        Flow::Continue
    }
}

impl<'a> Visitor<'a> for Owned {
    fn enter(&mut self, node: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        if node.is_pinned() {
            Flow::Skip
        } else {
            Flow::Continue
        }
    }

    fn leaf(&mut self, node: &Node<'a>, _: Leaf<'a>, range: Range<usize>) -> Flow {
        if node.is_pinned() {
            Flow::Continue
        } else {
            self.add(range)
        }
    }

    fn padding(&mut self, _: &'a ir::Member, range: Range<usize>) -> Flow {
        self.add(range)
    }
}
