//! Gathers neighbouring members of constant size into runs.

use std::ops::Range;

use crate::ir::{
    Check, Field, Mark, MemberId, MemberKind, Placement, Role, Run, Slot, Spec, Struct, Type,
};

/// What a reader or writer handles in one step.
pub(super) enum Unit {
    Run(Run),
    Member(MemberId),
}

impl Unit {
    pub(super) fn members(&self) -> Vec<MemberId> {
        match self {
            Self::Run(run) => run.slots.iter().map(|slot| slot.member).collect(),
            Self::Member(member) => vec![*member],
        }
    }
}

/// Cuts some of a struct's members into units, leaving out those for which `has_step` is false.
pub(super) fn units(
    spec: &Spec,
    item: &Struct,
    members: Range<usize>,
    has_step: impl Fn(MemberId) -> bool,
) -> Vec<Unit> {
    let mut cutter = Cutter::default();
    for id in members.map(MemberId) {
        match &item[id].kind {
            MemberKind::Aligned(_) | MemberKind::SizeAssert(_) => {}
            _ if !has_step(id) => {}
            MemberKind::Assert(check) if check.is_unsupported => cutter.push_alone(id),
            _ if item.notes_cursor(id) => cutter.push_alone(id),
            MemberKind::Let { .. } | MemberKind::Assert(_) if !cutter.slots.is_empty() => {
                cutter.waiting.push(id);
            }
            _ => {
                let Some(size) = constant_size(spec, item, id) else {
                    cutter.push_alone(id);
                    continue;
                };
                let field = item[id].as_field();
                if field.is_some_and(|field| field.selects_order) {
                    cutter.end_run();
                }
                cutter.push_slot(id, size);
                let ends_byte = field
                    .and_then(|field| spec.packed_bits(field))
                    .is_none_or(|bits| bits.end % 8 == 0);
                if ends_byte
                    && (field.is_some_and(ends_run) || item.looks_from(id, Mark::After(id)))
                {
                    cutter.end_run();
                }
            }
        }
    }
    cutter.end_run();
    cutter.units
}

#[derive(Default)]
struct Cutter {
    units: Vec<Unit>,
    slots: Vec<Slot>,
    size: usize,
    /// The `let`s and `assert`s that join the run if it goes on.
    waiting: Vec<MemberId>,
}

impl Cutter {
    fn push_slot(&mut self, member: MemberId, size: usize) {
        let offset = self.size;
        let waiting = self.waiting.drain(..).map(|member| (member, 0));
        for (member, size) in waiting.chain([(member, size)]) {
            self.slots.push(Slot {
                member,
                offset,
                size,
            });
        }
        self.size = offset.saturating_add(size);
    }

    fn push_alone(&mut self, member: MemberId) {
        self.end_run();
        self.units.push(Unit::Member(member));
    }

    fn end_run(&mut self) {
        if !self.slots.is_empty() {
            self.units.push(Unit::Run(Run {
                slots: std::mem::take(&mut self.slots),
                size: std::mem::take(&mut self.size),
            }));
        }
        self.units.extend(self.waiting.drain(..).map(Unit::Member));
    }
}

fn ends_run(field: &Field) -> bool {
    let is_unsupported = |check: &Check| check.is_unsupported;
    field.selects_order
        || matches!(field.role, Role::Magic(_) | Role::Constant(_))
        || field.check.as_ref().is_some_and(is_unsupported)
}

/// The size of a member that belongs in a run.
fn constant_size(spec: &Spec, item: &Struct, id: MemberId) -> Option<usize> {
    if item[id].condition.is_some() {
        return None;
    }
    match &item[id].kind {
        MemberKind::Field(field) if field.pointer.is_some() => None,
        MemberKind::Field(field) if field.is_packed => {
            Some(spec.packed_bits(field)?.end as usize / 8)
        }
        MemberKind::Field(field) if matches!(field.placement, Placement::Next) => match &field.ty {
            Type::Number(_) => Some(spec.scalar_size(field.ty.as_fixed()?)),
            Type::Bytes { inline, .. } => *inline,
            Type::Array(array) => match array.element.as_fixed() {
                Some(scalar) if !spec.scalar_needs_check(scalar) => {
                    Some(array.inline? * spec.scalar_size(scalar))
                }
                _ => None,
            },
            Type::Text(_) | Type::Struct { .. } | Type::Region(_) | Type::Match(_) => None,
        },
        MemberKind::Skip(size) => size.as_const()?.try_into().ok(),
        MemberKind::Align(align) if !align.may_end_early => align.padding?.try_into().ok(),
        _ => None,
    }
}
