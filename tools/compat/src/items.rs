//! The items of two specs: which structs are the types of files, and what callers see of the rest.

use std::collections::{HashMap, HashSet};

use bytespec_front::ir::{Name, Order, OrderSource, Spec, Struct, StructId, Type};
use bytespec_front::source::{FileId, Span};

use crate::index::Index;
use crate::report::{Change, Impact};

/// The root, and each other struct of the root file that no other struct holds or inlines.
fn entry_points(spec: &Spec) -> Vec<StructId> {
    let ids = || (0..spec.structs.len()).map(StructId);
    let mut held = HashSet::new();
    let mut owners: HashMap<Span, Vec<StructId>> = HashMap::new();
    for holder in ids() {
        for (member, field) in spec[holder].fields() {
            owners
                .entry(spec[holder][member].span)
                .or_default()
                .push(holder);
            field.ty.walk(&mut |ty| match ty {
                Type::Struct { id, .. } if *id != holder => {
                    held.insert(*id);
                }
                _ => {}
            });
        }
    }
    // A struct that is inlined shares all of its fields with one that has more.
    let counts: Vec<usize> = ids().map(|id| spec[id].fields().count()).collect();
    let is_inlined = |id: StructId| {
        let sharers = spec[id]
            .fields()
            .map(|(member, _)| &owners[&spec[id][member].span]);
        let sharers: Vec<_> = sharers.collect();
        let fewest = sharers.iter().min_by_key(|owners| owners.len());
        fewest.into_iter().copied().flatten().any(|other| {
            let is_owner = |owners: &&Vec<StructId>| owners.binary_search(other).is_ok();
            counts[other.0] > counts[id.0] && sharers.iter().all(is_owner)
        })
    };
    let mut entries: Vec<StructId> = ids()
        .filter(|&id| spec[id].name.span.file == FileId::ROOT)
        .collect();
    entries.retain(|&id| Some(id) == spec.root() || !(held.contains(&id) || is_inlined(id)));
    // Structs that only hold each other are reached from none of those.
    let mut reached: HashSet<StructId> = HashSet::new();
    let others = ids().filter(|&id| {
        spec[id].name.span.file == FileId::ROOT
            && spec[id].fields().any(|(_, field)| field.is_recursive)
    });
    for (index, start) in entries.clone().into_iter().chain(others).enumerate() {
        if index >= entries.len() && !reached.contains(&start) {
            entries.push(start);
        }
        let mut pending = vec![start];
        while let Some(holder) = pending.pop() {
            if reached.insert(holder) {
                spec[holder].fields().for_each(|(_, field)| {
                    field.ty.walk(&mut |ty| {
                        if let Type::Struct { id, .. } = ty {
                            pending.push(*id);
                        }
                    })
                });
            }
        }
    }
    entries
}

/// The old structs that files are values of, or only `chosen`, each with the new one of its name or
/// else in its place.
pub(crate) fn roots(
    [old_index, new_index]: &[Index<'_>; 2],
    chosen: Option<StructId>,
) -> Vec<(StructId, Option<StructId>)> {
    let (old, new) = (old_index.spec, new_index.spec);
    let is_fresh = |id: &StructId| old_index.struct_named(&new[*id].name.text).is_none();
    let mut heirs = entry_points(new)
        .into_iter()
        .filter(|&id| Some(id) != new.root())
        .filter(is_fresh);
    let mut pairs: Vec<_> = entry_points(old)
        .into_iter()
        .map(|id| {
            let heir = || {
                if Some(id) == old.root() {
                    new.root()
                } else {
                    heirs.next()
                }
            };
            (id, new_index.struct_named(&old[id].name.text).or_else(heir))
        })
        .collect();
    if let Some(chosen) = chosen {
        let pair = pairs.iter().find(|(id, _)| *id == chosen).copied();
        pairs = vec![pair.unwrap_or((chosen, new_index.struct_named(&old[chosen].name.text)))];
    }
    pairs
}

/// The order that a struct's files have, which a caller gives if the new struct leaves it open.
pub(crate) fn stated_order(item: &Struct) -> Option<Order> {
    let mut orders = item.fields().map(|(_, field)| field.order);
    let stated = orders.find(|order| !matches!(order, Order::Inherited | Order::Chosen));
    stated.filter(|_| item.order != OrderSource::Open)
}

fn names(spec: &Spec) -> impl Iterator<Item = &Name> {
    let structs = spec.structs.iter().map(|item| &item.name);
    let enums = spec.enums.iter().map(|item| &item.name);
    let bits = spec.declared_bits().map(|id| &spec[id].name);
    structs
        .chain(enums)
        .chain(bits)
        .chain(spec.consts.iter().map(|item| &item.name))
}

fn parameters(item: &Struct) -> String {
    let names: Vec<&str> = item
        .params
        .iter()
        .map(|&var| item[var].name.text.as_str())
        .collect();
    names.join(", ")
}

/// The changes to items that only callers notice. Types in `renamed` are already reported.
pub(crate) fn changes(
    [old_index, new_index]: &[Index<'_>; 2],
    renamed: &HashSet<&str>,
) -> Vec<Change> {
    let (old, new) = (old_index.spec, new_index.spec);
    let mut changes = Vec::new();
    let mut note = |name: &Name, heir: Option<&Name>, message: String| {
        changes.push(Change {
            impact: Impact::Callers,
            path: name.text.clone(),
            message,
            case: String::new(),
            old: Some(old_index.locate(name.span)),
            new: heir.map(|heir| new_index.locate(heir.span)),
        });
    };
    let kept: HashSet<&str> = names(new).map(|name| &*name.text).collect();
    for name in
        names(old).filter(|name| !kept.contains(&*name.text) && !renamed.contains(&*name.text))
    {
        note(name, None, "is no longer declared".into());
    }
    let consts = new.consts.iter().map(|item| (&item.name.text, item));
    let consts: HashMap<_, _> = consts.collect();
    for item in &old.consts {
        let namesake = consts.get(&item.name.text);
        if let Some(other) = namesake.filter(|other| other.value != item.value) {
            note(
                &item.name,
                Some(&other.name),
                format!("changed from {} to {}", item.value, other.value),
            );
        }
    }
    for (index, item) in old.structs.iter().enumerate() {
        let Some(id) = new_index.struct_named(&item.name.text) else {
            continue;
        };
        let mut note = |message: String| note(&item.name, Some(&new[id].name), message);
        let (before, after) = (parameters(item), parameters(&new[id]));
        if before != after {
            note(format!(
                "its parameters changed from ({before}) to ({after})"
            ));
        }
        match [item.order, new[id].order].map(|order| order == OrderSource::Open) {
            [false, true] => note("now has to be given a byte order".into()),
            [true, false] => note("is no longer given a byte order".into()),
            _ => {}
        }
        if old.root() == Some(StructId(index)) && new.root() != Some(id) {
            note("is no longer the first struct, so tools need `--type` for it".into());
        }
    }
    changes
}
