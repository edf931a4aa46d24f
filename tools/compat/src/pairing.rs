//! Which member of a new struct stands for which of an old one.
//!
//! Members pair by name, and the rest by their place, as renames. A wrong guess can make a harmless
//! change look like a break, but not the reverse, since each pair is then proved to read the same.

use std::collections::HashMap;

use bytespec_front::ir::{MemberId, MemberKind, Name, Spec, Struct, Type, VarId};

pub(crate) struct Pairing {
    /// For each new member.
    old: Vec<Option<MemberId>>,
    /// For each old member.
    new: Vec<Option<MemberId>>,
    /// The fields without a partner may only have gone into or out of a nested struct.
    pub(crate) may_be_nested: bool,
}

/// The variable of a field or a pool.
pub(crate) fn var_of(item: &Struct, id: MemberId) -> Option<VarId> {
    match &item[id].kind {
        MemberKind::Field(field) => Some(field.var),
        MemberKind::Pool(pool) => Some(pool.var),
        _ => None,
    }
}

pub(crate) fn members(item: &Struct) -> impl Iterator<Item = MemberId> + use<> {
    (0..item.members.len()).map(MemberId)
}

fn named(item: &Struct) -> impl Iterator<Item = (MemberId, &Name)> {
    members(item).filter_map(|id| Some((id, &item[var_of(item, id)?].name)))
}

/// A member that has no namesake.
struct Single {
    id: MemberId,
    /// The last old member before it that has one.
    anchor: Option<MemberId>,
    /// Its text after its name.
    text: String,
    kind: Kind,
    is_conditional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Pool,
    Struct,
    Other,
}

impl Single {
    /// What it shares with a member that it may be a rename of.
    fn likeness(&self, is_by_text: bool) -> impl Eq + std::hash::Hash {
        let text = is_by_text.then_some(&self.text);
        let is_conditional = !is_by_text && self.is_conditional;
        (self.anchor, self.kind, text, is_conditional)
    }
}

impl Pairing {
    pub(crate) fn new(
        (old_spec, old): (&Spec, &Struct),
        (new_spec, new): (&Spec, &Struct),
    ) -> Self {
        let mut pairing = Self {
            old: vec![None; new.members.len()],
            new: vec![None; old.members.len()],
            may_be_nested: false,
        };
        let by_name: HashMap<&str, MemberId> =
            named(old).map(|(id, name)| (&*name.text, id)).collect();
        for (id, name) in named(new).filter(|(_, name)| name.text != "_") {
            let namesake = by_name.get(&*name.text);
            if let Some(&namesake) = namesake
                .filter(|&&other| old[other].as_field().is_some() == new[id].as_field().is_some())
            {
                pairing.join(namesake, id);
            }
        }
        let old_singles = singles(old_spec, old, |id| pairing.new_of(id).map(|_| id));
        let new_singles = singles(new_spec, new, |id| pairing.old_of(id));
        for is_by_text in [true, false] {
            // The first of each kind comes last, to be taken first.
            let mut free: HashMap<_, Vec<MemberId>> = HashMap::new();
            for single in new_singles.iter().rev() {
                if pairing.old_of(single.id).is_none() {
                    let alike = free.entry(single.likeness(is_by_text)).or_default();
                    alike.push(single.id);
                }
            }
            for single in &old_singles {
                if pairing.new_of(single.id).is_none()
                    && let Some(twin) = free
                        .get_mut(&single.likeness(is_by_text))
                        .and_then(Vec::pop)
                {
                    pairing.join(single.id, twin);
                }
            }
        }
        let is_left = |single: &&Single, partners: &[Option<MemberId>]| {
            single.kind != Kind::Pool && partners[single.id.0].is_none()
        };
        let removed = || {
            old_singles
                .iter()
                .filter(|single| is_left(single, &pairing.new))
        };
        let added = || {
            new_singles
                .iter()
                .filter(|single| is_left(single, &pairing.old))
        };
        pairing.may_be_nested = removed().next().is_some()
            && added().next().is_some()
            && removed()
                .chain(added())
                .any(|single| single.kind == Kind::Struct);
        pairing
    }

    fn join(&mut self, old: MemberId, new: MemberId) {
        (self.old[new.0], self.new[old.0]) = (Some(old), Some(new));
    }

    pub(crate) fn old_of(&self, new: MemberId) -> Option<MemberId> {
        self.old[new.0]
    }

    pub(crate) fn new_of(&self, old: MemberId) -> Option<MemberId> {
        self.new[old.0]
    }

    /// Whether a pair follows another pair than it did.
    pub(crate) fn is_reordered(&self, old: MemberId, new: MemberId) -> bool {
        let previous_old = (0..old.0).rev().find(|&index| self.new[index].is_some());
        previous_old.map(MemberId) != self.old[..new.0].iter().rev().find_map(|&id| id)
    }
}

/// `paired` gives the old member of a member's pair, if it is in one.
fn singles(
    spec: &Spec,
    item: &Struct,
    paired: impl Fn(MemberId) -> Option<MemberId>,
) -> Vec<Single> {
    let (mut singles, mut anchor) = (Vec::new(), None);
    for (id, name) in named(item) {
        if let Some(old) = paired(id) {
            anchor = Some(old);
            continue;
        }
        let (member, file) = (&item[id], spec.sources.files.get(name.span.file.0));
        let text = file.and_then(|file| file.text.get(name.span.end..member.span.end));
        singles.push(Single {
            id,
            anchor,
            text: text.unwrap_or_default().split_whitespace().collect(),
            kind: match member.as_field().map(|field| field.ty.content()) {
                None => Kind::Pool,
                Some(Type::Struct { .. }) => Kind::Struct,
                Some(_) => Kind::Other,
            },
            is_conditional: member.condition.is_some(),
        });
    }
    singles
}
