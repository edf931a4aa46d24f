//! Holds the user's fields against what the checker decided about them.

use bytespec_codegen::derive::{FieldBinding, Record, Source};
use bytespec_front::ir::{Field, Role, Struct};
use syn::{Error, Fields, Result};

use super::page::Page;
use super::record::member;

fn holds(bound: &FieldBinding, name: &str) -> bool {
    let is_own = matches!(&bound.source, Source::Field(own) | Source::Bits(own, _) if own == name);
    is_own || bound.flag.as_deref() == Some(name)
}

fn mistake(field: &Field, name: &str, record: &Record, form: Form) -> Option<String> {
    let is_held = record.fields.iter().any(|bound| holds(bound, name));
    let keeps_order = record
        .fields
        .iter()
        .any(|bound| matches!(bound.source, Source::Order));
    Some(match field.role {
        _ if field.selects_order && !keeps_order => {
            "the order that this selects must be kept for writing\nhelp: add a field of the type `ByteOrder`".to_owned()
        }
        Role::Stored if !is_held && field.is_owned() => {
            format!("a writer cannot work out `{name}`\nhelp: make it a field of the struct, give it a value with `=`, or use it as a count or a size")
        }
        Role::Checksum(_) if is_held && form == Form::Derive => {
            let help = format!("use `#[bytespec::layout]`, or drop the field and write `after({name}: u32 = crc32(..))` on the type");
            format!("only the writer can know a checksum, and a derive cannot take its field out\nhelp: {help}")
        }
        _ => return None,
    })
}

/// Rejects fields that cannot work, and for the attribute macro, takes the derived ones out.
pub(super) fn settle(
    item: &Struct,
    record: &mut Record,
    fields: &mut Fields,
    form: Form,
    page: &Page,
) -> Result<()> {
    // The checker holds only the root to this, and a variant is none.
    if item.layout.ends_inside_byte {
        let message = "this variant can end inside a byte\nhelp: add `#[bytespec(after(align 1))]` to it, or to the enum";
        return Err(Error::new(page.span_at(item.name.span.start), message));
    }
    for (_, field) in item.fields() {
        let name = &item[field.var].name;
        if let Some(message) = mistake(field, &name.text, record, form) {
            return Err(Error::new(page.span_at(name.span.start), message));
        }
    }
    if form == Form::Derive {
        return Ok(());
    }
    let derived = item
        .fields()
        .filter(|(_, field)| !matches!(field.role, Role::Stored));
    let derived: Vec<&str> = derived
        .map(|(_, field)| item[field.var].name.text.as_str())
        .collect();
    let list = match fields {
        Fields::Named(fields) => &mut fields.named,
        Fields::Unnamed(fields) => &mut fields.unnamed,
        Fields::Unit => return Ok(()),
    };
    let pairs = std::mem::take(list)
        .into_iter()
        .zip(std::mem::take(&mut record.fields));
    for (field, bound) in pairs.filter(|(_, bound)| !derived.iter().any(|name| holds(bound, name)))
    {
        record.fields.push(FieldBinding {
            member: member(&field, list.len()),
            ..bound
        });
        list.push(field);
    }
    Ok(())
}

/// Which macro runs. Only the attribute can change the type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Derive,
    Attribute,
}
