//! From the content of a generated value to the executor's value.

use std::sync::Arc;

use bytespec::Compressed;
use bytespec::testing::Tree;
use bytespec_front::ir::{self, Type};

use crate::eval::Item;
use crate::plan::{Program, is_owned};
use crate::{Format, Record, Value};

pub(super) fn root(format: &Format, tree: &Tree) -> Value {
    record(&format.spec.0, format.id, tree)
}

/// The number of a scalar. That of a `bits` is its last entry.
pub(super) fn number(tree: &Tree) -> i128 {
    match tree {
        Tree::Number(number) => *number,
        Tree::Record(_, entries) => entries.last().map_or(0, |(_, bits)| number(bits)),
        _ => 0,
    }
}

fn record(program: &Program, id: ir::StructId, tree: &Tree) -> Value {
    let (item, Tree::Record(_, entries)) = (Item::new(program, id), tree) else {
        return Value::Absent;
    };
    let entry = |name: &str| {
        entries
            .iter()
            .find(|(key, _)| key == name)
            .map_or(&Tree::Absent, |(_, tree)| tree)
    };
    let owned = item.ir.fields().filter(|(_, field)| is_owned(field));
    let fields = owned.map(|(id, field)| value(program, &field.ty, entry(item.label(id))));
    let is_big = item
        .plan
        .shape
        .selects_order
        .then(|| Value::Bool(*entry("endian") == Tree::Text("big".into())));
    Value::Record(Record {
        shape: Arc::clone(&item.plan.shape),
        values: fields.chain(is_big).collect(),
    })
}

fn value(program: &Program, ty: &Type, tree: &Tree) -> Value {
    let bytes = |list: &[Tree]| {
        list.iter()
            .map(|byte| number(byte) as u8)
            .collect::<Vec<u8>>()
    };
    match (ty.content(), tree) {
        (_, Tree::Absent) => Value::Absent,
        (_, Tree::Text(text)) => Value::Text(text.clone()),
        (
            &Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }),
            _,
        ) => program.scalar_value(scalar, number(tree)),
        (&Type::Struct { id, .. }, _) => record(program, id, tree),
        (Type::Bytes { .. }, Tree::List(list)) => Value::Bytes(bytes(list)),
        (Type::Region(_), Tree::List(list)) => {
            Value::Compressed(Compressed::new(bytes(list)).into())
        }
        (Type::Array(array), Tree::List(list)) => Value::Array(
            list.iter()
                .map(|element| value(program, &array.element, element))
                .collect(),
        ),
        (Type::Match(choice), Tree::Arm(name, data)) => {
            let ty = choice
                .arms
                .iter()
                .find(|arm| arm.name.text == *name)
                .and_then(|arm| arm.ty.as_ref());
            Value::arm(
                name.as_str(),
                ty.map_or(Value::Absent, |ty| value(program, ty, data)),
            )
        }
        _ => Value::Int(number(tree)),
    }
}
