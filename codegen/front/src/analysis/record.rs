//! Writes what is known into the IR.

use super::findings::Findings;
use super::number::Number;
use crate::ir::{
    Array, Expr, ExprKind, ExtentUsage, Member, MemberId, MemberKind, Sizes, Spec, Type, ValueType,
};

/// Calls `visit` on each array of a struct's members, innermost first.
pub(super) fn each_array(members: &mut [Member], visit: &mut impl FnMut(&mut Array)) {
    for member in members {
        if let MemberKind::Field(field) = &mut member.kind {
            each_array_in(&mut field.ty, visit);
        }
    }
}

fn each_array_in(ty: &mut Type, visit: &mut impl FnMut(&mut Array)) {
    match ty {
        Type::Array(array) => {
            each_array_in(&mut array.element, visit);
            visit(array);
        }
        Type::Region(region) => each_array_in(&mut region.inner, visit),
        Type::Match(choice) => {
            for ty in choice.arms.iter_mut().filter_map(|arm| arm.ty.as_mut()) {
                each_array_in(ty, visit);
            }
        }
        Type::Number(_) | Type::Bytes { .. } | Type::Text(_) | Type::Struct { .. } => {}
    }
}

fn sizes(size: &Number) -> Sizes {
    let known = size.congruence();
    let parts = u64::try_from(known.remainder)
        .ok()
        .zip(known.modulus.try_into().ok());
    let (remainder, modulus) = parts.unwrap_or((0, 1));
    Sizes {
        min: size.least_size(),
        remainder,
        modulus,
    }
}

pub(super) fn sizes_and_values(spec: &mut Spec, findings: &[Findings]) {
    for (item, findings) in spec.structs.iter_mut().zip(findings) {
        item.layout.min_size = findings.size.as_ref().map_or(0, Number::least_size);
        item.layout.sizes = findings.size.as_ref().map(sizes).unwrap_or_default();
        let members = (0..item.members.len()).map(|index| findings.members.get(&MemberId(index)));
        item.layout.member_sizes = members
            .map(|size| size.map(sizes).unwrap_or_default())
            .collect();
        for (&var, number) in &findings.values {
            if item[var].values != *number.values() {
                item[var].values = item[var].values.intersection(number.values());
            }
        }
        for (index, member) in item.members.iter_mut().enumerate() {
            if let MemberKind::Align(align) = &mut member.kind {
                let padding = findings.members.get(&MemberId(index));
                align.padding = padding.and_then(Number::exact_size);
            }
        }
        each_array(&mut item.members, &mut |array| {
            array.min_element_size = findings.element(array).map_or(0, Number::least_size);
        });
    }
}

pub(super) fn inspected_fields(spec: &mut Spec) {
    let mut inspected = Vec::new();
    let mut note = |expr: &Expr| {
        if let ExprKind::Field(base, var) = &expr.kind
            && let ValueType::Struct(id) = base.ty
        {
            inspected.push((id, *var));
        }
    };
    for item in &spec.structs {
        for id in item.reading_order() {
            for expr in item.member_exprs(id) {
                expr.walk(&mut note);
            }
        }
        for extent in &item.extents {
            if let ExtentUsage::Derives { inverse, .. } = &extent.usage {
                inverse.walk(&mut note);
            }
        }
    }
    for (id, var) in inspected {
        spec[id][var].is_inspected = true;
    }
}
