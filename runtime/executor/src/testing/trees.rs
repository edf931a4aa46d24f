//! From the content of a generated value to the executor's value.

use std::sync::Arc;

use bytespec::Compressed;
use bytespec::testing::Tree;
use bytespec_front::ir::StructId;

use crate::format::Format;
use crate::shape::{Kind, Shape, Shapes};
use crate::value::{Record, Value};

pub(super) fn root(format: &Format, tree: &Tree) -> Value {
    record(&format.spec.0.shapes, format.id, tree)
}

/// The number of a scalar. That of a `bits` is its last entry.
pub(super) fn number(tree: &Tree) -> i128 {
    match tree {
        Tree::Number(number) => *number,
        Tree::Record(_, entries) => entries.last().map_or(0, |(_, bits)| number(bits)),
        _ => 0,
    }
}

fn record(shapes: &Shapes, id: StructId, tree: &Tree) -> Value {
    let (shape, Tree::Record(_, entries)) = (&shapes[id], tree) else {
        return Value::Absent;
    };
    let entry = |name: &str| {
        let found = entries.iter().find(|(key, _)| key == name);
        found.map_or(&Tree::Absent, |(_, tree)| tree)
    };
    let fields = shape
        .owned()
        .map(|field| value(shapes, &field.shape, entry(&field.name)));
    let is_big = shape
        .order
        .map(|_| Value::Bool(*entry("endian") == Tree::Text("big".into())));
    Value::Record(Record {
        ty: Arc::clone(&shape.ty),
        values: fields.chain(is_big).collect(),
    })
}

fn value(shapes: &Shapes, shape: &Shape, tree: &Tree) -> Value {
    let bytes = |list: &[Tree]| Vec::from_iter(list.iter().map(|byte| number(byte) as u8));
    match (&shape.kind, tree) {
        (Kind::Unit, _) | (_, Tree::Absent) => Value::Absent,
        (Kind::Text, Tree::Text(text)) => Value::Text(text.clone()),
        (Kind::Number(shape), _) => shapes.value(shape, number(tree)),
        (&Kind::Record { id, .. }, _) => record(shapes, id, tree),
        (Kind::Bytes | Kind::InlineBytes, Tree::List(list)) => Value::Bytes(bytes(list)),
        (Kind::Stream, Tree::List(list)) => Value::Compressed(Compressed::new(bytes(list)).into()),
        (Kind::Array(element, _), Tree::List(list)) => Value::Array(
            list.iter()
                .map(|tree| value(shapes, element, tree))
                .collect(),
        ),
        (Kind::Choice(arms), Tree::Arm(name, data)) => {
            let arm = arms.iter().find(|(own, _)| **own == **name);
            Value::arm(
                name.as_str(),
                arm.map_or(Value::Absent, |(_, shape)| value(shapes, shape, data)),
            )
        }
        _ => Value::Absent,
    }
}
