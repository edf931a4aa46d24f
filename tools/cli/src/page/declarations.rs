//! What the spec says of a part. Many parts have that in common, so an outline holds it once.

use std::collections::HashMap;

use bytespec_executor::{ByteOrder, Group, Key, Leaf, Node};
use bytespec_front::ir::{self, MemberKind, Placement, VarId};
use bytespec_front::source::Span;
use serde::Serialize;

/// A part, as far as the spec tells of it.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub(super) shape: Shape,
    name: Option<&'a ir::Name>,
    place: Span,
    node: Option<Node<'a>>,
    variant: Option<&'a ir::Name>,
    has_order: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    Struct,
    Array,
    Match,
    Value,
    Text,
    /// Some bits of a `bits` value.
    Run,
    Padding,
    Pool,
    Folded,
}

impl<'a> Declared<'a> {
    pub(super) fn unnamed(shape: Shape, place: Span) -> Self {
        Self {
            shape,
            name: None,
            place,
            node: None,
            variant: None,
            has_order: false,
        }
    }

    pub(super) fn named(shape: Shape, name: &'a ir::Name) -> Self {
        Self {
            name: Some(name),
            ..Self::unnamed(shape, name.span)
        }
    }

    pub(super) fn node(shape: Shape, node: &Node<'a>) -> Self {
        Self {
            node: Some(*node),
            ..Self::named(shape, node.name)
        }
    }

    pub(super) fn group(node: &Node<'a>, group: Group<'a>) -> Self {
        let shape = match group {
            Group::Struct(_) => Shape::Struct,
            Group::Array => Shape::Array,
            Group::Match => Shape::Match,
        };
        Self::node(shape, node)
    }

    /// A leaf of `size` bytes.
    pub(super) fn leaf(node: &Node<'a>, leaf: &Leaf<'a>, size: usize) -> Self {
        let number = node.ty.and_then(ir::Type::as_number);
        let has_order = size > 1 && number.is_some_and(ir::Number::is_word);
        match leaf {
            Leaf::Text(_) => Self::node(Shape::Text, node),
            Leaf::Enum {
                declaration,
                variant,
                ..
            } => Self {
                variant: variant.map(|variant| &variant.name),
                has_order: has_order && !declaration.is_byte_string,
                ..Self::node(Shape::Value, node)
            },
            _ => Self {
                has_order,
                ..Self::node(Shape::Value, node)
            },
        }
    }

    /// Its step in a path.
    pub(super) fn key(&self) -> Key<'a> {
        self.node
            .map_or_else(|| Key::Field(self.name()), |node| node.key)
    }

    fn name(&self) -> &'a str {
        match (self.name, self.shape) {
            (Some(name), _) => &name.text,
            (None, Shape::Folded) => "folded",
            (None, _) => "padding",
        }
    }

    fn is_element(&self) -> bool {
        self.shape == Shape::Folded || matches!(self.key(), Key::Index(_))
    }

    fn order(&self) -> Option<ByteOrder> {
        self.node.filter(|_| self.has_order).map(|node| node.order)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Declaration {
    shape: Shape,
    is_element: bool,
    name: String,
    /// It differs from that of the fields beside it, and so do their colours.
    ordinal: usize,
    r#type: String,
    source: String,
    docs: Vec<String>,
    traits: Vec<&'static str>,
    /// The fields of the same struct that this one gives the offset of.
    targets: Vec<String>,
}

/// What tells one [`Declaration`] from another.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    shape: Shape,
    place: Span,
    ty: Option<*const ir::Type>,
    is_big: Option<bool>,
    variant: Option<Span>,
}

pub(super) struct Declarations<'a> {
    spec: &'a ir::Spec,
    known: HashMap<Identity, usize>,
    all: Vec<Declaration>,
}

impl<'a> Declarations<'a> {
    pub(super) fn new(spec: &'a ir::Spec) -> Self {
        Self {
            spec,
            known: HashMap::new(),
            all: Vec::new(),
        }
    }

    pub(super) fn all(&self) -> &[Declaration] {
        &self.all
    }

    /// The index of a part's declaration in [`all`](Self::all).
    pub(super) fn intern(&mut self, part: &Declared<'_>) -> usize {
        let identity = Identity {
            shape: part.shape,
            place: part.place,
            ty: part.node.and_then(|node| node.ty).map(std::ptr::from_ref),
            is_big: part.order().map(|order| order == ByteOrder::Big),
            variant: part.variant.map(|name| name.span),
        };
        *self.known.entry(identity).or_insert_with(|| {
            self.all.push(declare(self.spec, part));
            self.all.len() - 1
        })
    }
}

fn declare(spec: &ir::Spec, part: &Declared<'_>) -> Declaration {
    let typed = part.node.and_then(|node| Some((node.owner, node.ty?)));
    let names = [
        part.name,
        typed.and_then(|(_, ty)| declared_type(spec, ty)),
        part.variant,
    ];
    Declaration {
        shape: part.shape,
        is_element: part.is_element(),
        name: part.name().to_owned(),
        ordinal: part
            .node
            .and_then(|node| node.field)
            .map_or(0, |field| field.var.0),
        r#type: typed
            .map(|(owner, ty)| bytespec_layout::type_name(spec, owner, ty))
            .unwrap_or_default(),
        source: source_line(spec, part.place),
        docs: names
            .into_iter()
            .flatten()
            .map(|name| name.docs.clone())
            .collect(),
        traits: part
            .node
            .map(|node| traits(&node, part.order()))
            .unwrap_or_default(),
        targets: part
            .node
            .and_then(|node| Some(targets(node.owner, node.field?.var)))
            .unwrap_or_default(),
    }
}

fn declared_type<'a>(spec: &'a ir::Spec, ty: &ir::Type) -> Option<&'a ir::Name> {
    match ty.content() {
        ir::Type::Struct { id, .. } => Some(&spec[*id].name),
        ir::Type::Array(array) => declared_type(spec, &array.element),
        other => match other.as_number()?.value {
            ir::Scalar::Enum(id) => Some(&spec[id].name),
            ir::Scalar::Bits(id) => Some(&spec[id].name),
            _ => None,
        },
    }
}

fn traits(node: &Node<'_>, order: Option<ByteOrder>) -> Vec<&'static str> {
    let traits = [
        (order == Some(ByteOrder::Big), "big-endian"),
        (order == Some(ByteOrder::Little), "little-endian"),
        (node.is_constant(), "constant"),
        (node.is_derived(), "derived"),
        (node.is_pooled(), "in a pool"),
        (node.is_pinned(), "pinned"),
    ];
    traits
        .into_iter()
        .filter_map(|(holds, name)| holds.then_some(name))
        .collect()
}

/// The fields and pools whose `at` names a variable, or a `let` that depends on it.
fn targets(owner: &ir::Struct, var: VarId) -> Vec<String> {
    let (mut sources, mut found) = (vec![var], Vec::new());
    for member in &owner.members {
        let depends = |expr: &ir::Expr| expr.vars().iter().any(|var| sources.contains(var));
        let placed = match &member.kind {
            MemberKind::Let { var, value } if depends(value) => {
                sources.push(*var);
                continue;
            }
            MemberKind::Pool(pool) => pool
                .offset
                .map(|(offset, _)| (pool.var, &owner[offset].value)),
            MemberKind::Field(field) => match &field.placement {
                Placement::At { offset, .. } | Placement::Pooled { offset, .. } => {
                    Some((field.var, &owner[*offset].value))
                }
                Placement::Pinned { offset, .. } => Some((field.var, offset)),
                Placement::Next => None,
            },
            _ => None,
        };
        found.extend(placed.filter(|(_, offset)| depends(offset)));
    }
    // The simplest offset is the one that the field is for.
    found.sort_by_key(|(_, offset)| offset.vars().len());
    found
        .into_iter()
        .map(|(var, _)| owner[var].name.text.clone())
        .collect()
}

/// The rest of the spec's line, from `place` on.
fn source_line(spec: &ir::Spec, place: Span) -> String {
    let rest = spec.sources[place.file]
        .text
        .get(place.start..)
        .filter(|_| place.end > 0);
    let line = rest
        .and_then(|rest| rest.lines().next())
        .unwrap_or_default();
    let code = line.split("  //").next().unwrap_or(line);
    format!("{:.200}", code.trim_end_matches([' ', ',', '{']))
}
