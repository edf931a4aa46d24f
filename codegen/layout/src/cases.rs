//! The few different layouts that a struct has, by version, width and so on.

use std::collections::BTreeSet;

use bytespec_front::ir::{
    Expr, Interval, MemberKind, Spec, Struct, StructId, ValueSet, ValueType, VarKind,
};

use crate::known::{Input, Known, definition};
use crate::measure::{Layout, Ruler};
use crate::words;

/// An input with more values than this is data, not a case.
const MAX_VALUES: usize = 32;
const MAX_COMBINATIONS: usize = 512;
/// More layouts than this are no longer read side by side.
const MAX_LAYOUTS: usize = 12;

/// The layouts of a struct: one for each case of its parameters and version-like fields that differs,
/// or a single one with fewer offsets if there would be too many.
pub fn layouts(spec: &Spec, id: StructId) -> Vec<Layout> {
    layouts_given(&mut Ruler::new(spec), spec, id, &Known::default())
}

pub(crate) fn layouts_given(
    ruler: &mut Ruler,
    spec: &Spec,
    id: StructId,
    given: &Known,
) -> Vec<Layout> {
    let mut deciders = deciders(spec, &spec[id], given);
    loop {
        let mut cases = measure(ruler, id, given, &deciders);
        for axis in 0..deciders.len() {
            cases = merge_along(cases, axis);
        }
        if cases.len() <= MAX_LAYOUTS {
            let label = |(values, layout): Case| Layout {
                case: describe(spec, &spec[id], &deciders, &values),
                ..layout
            };
            return cases.into_iter().map(label).collect();
        }
        deciders.pop();
    }
}

/// An input that decides the layout, with all of its values.
pub(crate) type Decider = (Input, Vec<i128>);
/// A layout, and the values of each decider for which it holds.
type Case = (Vec<ValueSet>, Layout);

/// The few-valued inputs that sizes and conditions name and that have no value yet, parameters first.
pub(crate) fn deciders(spec: &Spec, item: &Struct, given: &Known) -> Vec<Decider> {
    let mut given = given.clone();
    given.complete(spec, item);
    let (mut named, mut pending) = (BTreeSet::new(), sizes_and_conditions(item));
    while let Some(expr) = pending.pop() {
        match Input::of(item, expr) {
            _ if given.number(spec, item, expr).is_some() => {}
            Some(input) if named.insert(input) => pending.extend(definition(item, input.var)),
            Some(_) => {}
            None => pending.extend(expr.operands()),
        }
    }
    let is_param = |input: &Input| matches!(item[input.var].kind, VarKind::Param { .. });
    // A flag in the data only makes a field optional.
    let is_version_like = |input: &Input| {
        item.field_of(input.var).is_some() && input.ty(spec, item) != ValueType::Bool
    };
    let mut inputs: Vec<Input> = named.into_iter().collect();
    inputs.retain(|input| is_param(input) || is_version_like(input));
    inputs.sort_by_key(|input| !is_param(input));
    let listed = inputs.into_iter().filter_map(|input| {
        let values = input.values(spec, item).list(MAX_VALUES)?;
        (!values.is_empty()).then_some((input, values))
    });
    let mut combinations = 1;
    let fits = |(_, values): &Decider| {
        combinations *= values.len();
        combinations <= MAX_COMBINATIONS
    };
    listed.take_while(fits).collect()
}

fn sizes_and_conditions(item: &Struct) -> Vec<&Expr> {
    let mut exprs = Vec::new();
    for member in &item.members {
        match &member.kind {
            MemberKind::Field(field) => match field.ty.as_sized() {
                Some((size, _)) => exprs.push(&item[size].value),
                None => exprs.extend(item.type_exprs(&field.ty)),
            },
            MemberKind::Skip(size) => exprs.push(size),
            MemberKind::Align(align) => exprs.push(&align.to),
            _ => continue,
        }
        exprs.extend(&member.condition);
    }
    exprs
}

/// Every way to give each decider one of its values.
pub(crate) fn combinations(deciders: &[Decider]) -> Vec<Vec<(Input, i128)>> {
    deciders
        .iter()
        .fold(vec![Vec::new()], |starts, (input, values)| {
            let longer = starts.iter().flat_map(|start| {
                values
                    .iter()
                    .map(move |&value| [start.as_slice(), &[(*input, value)]].concat())
            });
            longer.collect()
        })
}

fn measure(ruler: &mut Ruler, id: StructId, given: &Known, deciders: &[Decider]) -> Vec<Case> {
    let case = |choice: Vec<(Input, i128)>| {
        let values = choice
            .iter()
            .map(|&(_, value)| Interval::point(value).into());
        let mut known = given.clone();
        known.inputs.extend(choice.iter().copied());
        (values.collect(), ruler.layout(id, &mut known))
    };
    combinations(deciders).into_iter().map(case).collect()
}

/// Joins the cases that have the same layout and differ in one decider alone.
fn merge_along(cases: Vec<Case>, axis: usize) -> Vec<Case> {
    let mut merged: Vec<Case> = Vec::new();
    for (values, layout) in cases {
        let twin = merged.iter_mut().find(|(others, other)| {
            (0..values.len()).all(|index| index == axis || values[index] == others[index])
                && *other == layout
        });
        match twin {
            Some((others, _)) => others[axis] = others[axis].union(&values[axis]),
            None => merged.push((values, layout)),
        }
    }
    merged
}

fn describe(spec: &Spec, item: &Struct, deciders: &[Decider], values: &[ValueSet]) -> String {
    let names = Input::all(spec, item);
    let parts = deciders
        .iter()
        .zip(values)
        .filter_map(|((input, all), values)| {
            let (name, _) = names.iter().find(|(_, named)| named == input)?;
            let is_all = all.iter().all(|&value| values.contains(value));
            (!is_all).then(|| {
                format!(
                    "{name} = {}",
                    words::values(spec, &input.ty(spec, item), values)
                )
            })
        });
    parts.collect::<Vec<_>>().join(", ")
}
