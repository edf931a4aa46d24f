//! The integer that each enum is declared over. Kaitai's enums have none.

use std::fmt::Write;

use crate::expr::EnumId;
use crate::model::{Field, Int, Kind, Model};
use crate::names::Names;
use crate::print;

/// The integer that a field is stored as.
pub(crate) fn stored_as(field: &Field) -> Option<Int> {
    match field.kind {
        Kind::Int(int, _) => Some(int),
        Kind::Bits(bits, _) => Some(Int {
            bits,
            is_signed: false,
        }),
        _ => None,
    }
}

/// For each enum, the least integer that holds its values and whatever its fields can be.
pub(crate) fn integers(model: &Model) -> Vec<Int> {
    let mut ranges: Vec<(i128, i128)> = Vec::new();
    for declared in &model.enums {
        let values = declared.variants.iter().map(|variant| variant.value);
        ranges.push(values.fold((0, 0), |(least, most), value| {
            (least.min(value), most.max(value))
        }));
    }
    let mut candidates = vec![Vec::new(); ranges.len()];
    for field in model.types.iter().flat_map(|ty| &ty.fields) {
        if let Some((id, int)) = field.enumeration.zip(stored_as(field)) {
            let (least, most) = &mut ranges[id];
            (*least, *most) = (
                int.range().start.min(*least),
                (int.range().end - 1).max(*most),
            );
            candidates[id].push(int);
        }
    }
    let least_that_holds = |((least, most), candidates): ((i128, i128), Vec<Int>)| {
        let usual = [8, 16, 32, 64].map(|bits| Int {
            bits,
            is_signed: least < 0,
        });
        let mut all = candidates.into_iter().chain(usual);
        all.find(|int| int.range().contains(&least) && int.range().contains(&most))
            .unwrap_or(usual[3])
    };
    ranges
        .into_iter()
        .zip(candidates)
        .map(least_that_holds)
        .collect()
}

/// The integer for an enum that an expression gives.
pub(crate) fn widened(int: Int) -> Int {
    Int {
        bits: 64,
        is_signed: int.is_signed || int.bits < 64,
    }
}

/// Kaitai keeps a number that has no name, so every enum is open.
pub(crate) fn declaration(model: &Model, names: &Names, id: EnumId, int: Int) -> String {
    let mut text = format!("enum {}: {} {{\n", names.enums[id], int.name());
    for variant in &model.enums[id].variants {
        let (doc, name) = (
            print::comment("///", &variant.doc),
            &names.variants[id][&variant.value],
        );
        let _ = writeln!(
            text,
            "{doc}{name} = {},",
            print::number(variant.value, variant.is_hex)
        );
    }
    text + "..\n}\n"
}
