//! C structs with their static assertions, and the constants of enums and `bits` types.

use bytespec_front::ir::{Bits, Enum, Scalar, Spec};

use super::model::{Element, Record, Slot};
use super::text::{Names, comment, literal};

pub(super) fn enumeration(item: &Enum, names: &mut Names) -> String {
    let mut text = comment(
        &format!("The values of {}. {}", item.name.text, item.name.docs),
        "",
    );
    for variant in &item.variants {
        let name = names.global(&format!("{}_{}", item.name.text, variant.name.text), &[]);
        text += &comment(&variant.name.docs, "");
        text += &format!("#define {name} {}\n", literal(variant.value));
    }
    text
}

pub(super) fn bits(item: &Bits, names: &mut Names) -> String {
    let mut text = comment(
        &format!("The bits of {}. {}", item.name.text, item.name.docs),
        "",
    );
    for run in &item.runs {
        let name = format!("{}_{}", item.name.text, run.name.text);
        let name = names.global(&name, &["_SHIFT", "_WIDTH", "_MASK"]);
        text += &comment(&run.name.docs, "");
        text += &format!(
            "#define {name}_SHIFT {}\n#define {name}_WIDTH {}\n",
            run.shift, run.width
        );
        if item.repr.bytes <= 8 {
            let mask = ((1_u128 << run.width) - 1) << run.shift;
            let width = if item.repr.bytes <= 4 { 32 } else { 64 };
            text += &format!("#define {name}_MASK UINT{width}_C({mask:#x})\n");
        }
    }
    text
}

pub(super) fn record(spec: &Spec, record: &Record) -> String {
    let Record {
        name, used, size, ..
    } = record;
    let mut docs = record.item.name.docs.clone();
    if !record.case.is_empty() {
        docs += &format!("\nFor {}.", record.case.join(", "));
    }
    let members: String = record
        .slots
        .iter()
        .map(|slot| member(spec, record, slot))
        .collect();
    let mut text = format!(
        "{}typedef struct {name} {{\n{members}}} {name};\n",
        comment(&docs, "")
    );
    if record.alignment.is_none() {
        text = format!("#pragma pack(push, 1)\n{text}#pragma pack(pop)\n");
    }
    text += &format!("\n#define {name}_USED_SIZE {used}\n#define {name}_SIZE {size}\n\n");
    text += &format!("static_assert(sizeof({name}) == {size}, \"size\");\n");
    for Slot {
        name: member,
        offset,
        lengths,
        element,
        ..
    } in &record.slots
    {
        let size = element.size() * lengths.iter().product::<u64>();
        text += &format!(
            "static_assert(BYTESPEC_IS_AT({name}, {member}, {offset}, {size}), \"{member}\");\n"
        );
    }
    text
}

fn member(spec: &Spec, record: &Record, slot: &Slot) -> String {
    let mut docs = slot
        .field
        .map_or("", |field| record.item[field.var].name.docs.trim())
        .to_owned();
    let mut lengths: String = slot
        .lengths
        .iter()
        .map(|length| format!("[{length}]"))
        .collect();
    let ty = match &slot.element {
        Element::Byte => "uint8_t".to_owned(),
        Element::Char => "char".to_owned(),
        Element::Record { name, .. } => format!("struct {name}"),
        Element::Number { scalar, size } => {
            let (meaning, is_signed) = match *scalar {
                Scalar::Int(int) => (None, int.is_signed),
                Scalar::Enum(id) => (Some(&spec[id].name.text), spec[id].repr.is_signed),
                Scalar::Bits(id) => (Some(&spec[id].name.text), false),
                _ => (None, false),
            };
            if let Some(meaning) = meaning {
                docs += &format!(" See {meaning}.");
            }
            match (scalar, size) {
                (Scalar::F32, _) => "float".to_owned(),
                (Scalar::F64, _) => "double".to_owned(),
                (_, 1 | 2 | 4 | 8) => {
                    format!("{}int{}_t", if is_signed { "" } else { "u" }, 8 * size)
                }
                _ => {
                    let sign = if is_signed { "A signed" } else { "An unsigned" };
                    docs += &format!(" {sign} {}-bit number, in the host's byte order.", 8 * size);
                    lengths += &format!("[{size}]");
                    "uint8_t".to_owned()
                }
            }
        }
    };
    format!(
        "{}    {ty} {}{lengths};\n",
        comment(&docs, "    "),
        slot.name
    )
}
