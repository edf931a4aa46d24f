//! The data of a page, which `model.js` unpacks. It is in columns of small numbers, since a file may
//! have millions of parts.

use std::collections::HashMap;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytespec_executor::{ByteOrder, Group, Key, Leaf, Node};
use bytespec_front::ir;
use bytespec_front::source::Span;
use bytespec_output::printable;
use serde::Serialize;

use crate::commands::explain::outline::{Kind, Outline, Part};
use crate::commands::explain::tiling::tile;
use crate::failure::input_name;
use crate::show;
use crate::subject::Subject;

#[derive(Serialize)]
pub(super) struct Page {
    file: String,
    spec: String,
    about: String,
    error: Option<Damage>,
    declarations: Vec<Declaration>,
    parts: Parts,
    tiles: Tiles,
    base64: String,
}

#[derive(Serialize)]
struct Damage {
    message: String,
    path: String,
    offset: u64,
}

/// What many parts have in common.
#[derive(Default, Serialize)]
struct Declaration {
    shape: Shape,
    name: String,
    r#type: String,
    source: String,
    docs: Vec<String>,
    traits: Vec<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    #[default]
    Field,
    Element,
    Padding,
    Folded,
}

/// Each part comes before those that it holds.
#[derive(Default, Serialize)]
struct Parts {
    depths: Vec<usize>,
    declarations: Vec<usize>,
    /// Each start, less the one before.
    steps: Vec<i64>,
    sizes: Vec<usize>,
    /// For folded elements, their number.
    values: Vec<String>,
}

#[derive(Default, Serialize)]
struct Tiles {
    sizes: Vec<usize>,
    /// Each part, less the one before. Unread bytes have the part -1.
    steps: Vec<i64>,
}

impl Page {
    pub(super) fn new(subject: &Subject<'_>, outline: &Outline<'_>) -> Self {
        let spec = subject.format.spec().ir();
        let mut builder = Builder {
            spec,
            known: HashMap::new(),
            declarations: Vec::new(),
            parts: Parts::default(),
            start: 0,
        };
        // The runs of `bits` values come between the outline's parts.
        let mut places: Vec<usize> = Vec::with_capacity(outline.parts.len());
        for part in &outline.parts {
            let depth = part
                .parent
                .map_or(0, |parent| builder.parts.depths[places[parent]] + 1);
            places.push(builder.parts.depths.len());
            builder.add(part, depth);
        }
        let (mut tiles, mut previous) = (Tiles::default(), 0);
        for tile in tile(&outline.claims, outline.bytes.len()) {
            let part = tile.part.map_or(-1, |part| places[part] as i64);
            tiles.sizes.push(tile.range.len());
            tiles
                .steps
                .push(part - std::mem::replace(&mut previous, part));
        }
        let path = subject.input.path;
        let root = spec.sources.files.first();
        Self {
            file: printable(&input_name(path.file_name().map_or(path, AsRef::as_ref))).into_owned(),
            spec: root
                .map(|file| printable(&file.name).into_owned())
                .unwrap_or_default(),
            about: show::summary(&spec.docs),
            error: outline.error.as_ref().map(|error| Damage {
                message: printable(&error.to_string()).into_owned(),
                path: error.path().to_owned(),
                offset: error.offset(),
            }),
            declarations: builder.declarations,
            parts: builder.parts,
            tiles,
            base64: BASE64_STANDARD.encode(outline.bytes),
        }
    }
}

/// What tells one [`Declaration`] from another.
#[derive(Default, PartialEq, Eq, Hash)]
struct Identity {
    shape: Shape,
    place: Span,
    ty: Option<*const ir::Type>,
    is_big: bool,
    variant: Option<Span>,
}

struct Builder<'a> {
    spec: &'a ir::Spec,
    known: HashMap<Identity, usize>,
    declarations: Vec<Declaration>,
    parts: Parts,
    start: usize,
}

impl Builder<'_> {
    fn add(&mut self, part: &Part<'_>, depth: usize) {
        let size = || show::count(part.range.len(), "byte");
        let (declaration, value) = match &part.kind {
            Kind::Group(node, Group::Array, len) => {
                (self.node(node, None), show::count(*len, "element"))
            }
            Kind::Group(node, ..) => (self.node(node, None), String::new()),
            Kind::Leaf(node, leaf) => (self.node(node, Some(leaf)), show::annotated(node, leaf)),
            Kind::Padding(member) => (
                self.plain(Shape::Padding, "padding", member.span, ""),
                size(),
            ),
            Kind::Pool(name) => (self.named(name), format!("a pool of {}", size())),
            Kind::Folded(indices) => (
                self.plain(Shape::Folded, "folded", Span::default(), ""),
                indices.len().to_string(),
            ),
        };
        self.push(depth, declaration, &part.range, value);
        if let Kind::Leaf(_, leaf) = &part.kind {
            for (run, value) in leaf.runs() {
                let declaration = self.named(&run.name);
                self.push(depth + 1, declaration, &part.range, show::brief(&value));
            }
        }
    }

    fn push(&mut self, depth: usize, declaration: usize, range: &Range<usize>, value: String) {
        let previous = std::mem::replace(&mut self.start, range.start);
        self.parts.depths.push(depth);
        self.parts.declarations.push(declaration);
        self.parts.steps.push(range.start as i64 - previous as i64);
        self.parts.sizes.push(range.len());
        self.parts.values.push(value);
    }

    fn intern(
        &mut self,
        identity: Identity,
        declare: impl FnOnce(&ir::Spec) -> Declaration,
    ) -> usize {
        *self.known.entry(identity).or_insert_with(|| {
            self.declarations.push(declare(self.spec));
            self.declarations.len() - 1
        })
    }

    fn named(&mut self, name: &ir::Name) -> usize {
        self.plain(Shape::Field, &name.text, name.span, &name.docs)
    }

    fn plain(&mut self, shape: Shape, name: &str, place: Span, docs: &str) -> usize {
        self.intern(
            Identity {
                shape,
                place,
                ..Identity::default()
            },
            |spec| Declaration {
                shape,
                name: name.to_owned(),
                source: source_line(spec, place),
                docs: vec![docs.to_owned()],
                ..Declaration::default()
            },
        )
    }

    fn node(&mut self, node: &Node<'_>, leaf: Option<&Leaf<'_>>) -> usize {
        let shape = if matches!(node.key, Key::Index(_)) {
            Shape::Element
        } else {
            Shape::Field
        };
        let variant = match leaf {
            Some(Leaf::Enum { variant, .. }) => variant.map(|variant| &variant.name),
            _ => None,
        };
        let identity = Identity {
            shape,
            place: node.name.span,
            ty: node.ty.map(std::ptr::from_ref),
            is_big: node.order == ByteOrder::Big,
            variant: variant.map(|name| name.span),
        };
        self.intern(identity, |spec| {
            let names = [
                Some(node.name),
                node.ty.and_then(|ty| declared_type(spec, ty)),
                variant,
            ];
            Declaration {
                shape,
                name: node.name.text.clone(),
                r#type: node
                    .ty
                    .map(|ty| bytespec_layout::type_name(spec, node.owner, ty))
                    .unwrap_or_default(),
                source: source_line(spec, node.name.span),
                docs: names
                    .into_iter()
                    .flatten()
                    .map(|name| name.docs.clone())
                    .collect(),
                traits: traits(node, leaf),
            }
        })
    }
}

fn declared_type<'a>(spec: &'a ir::Spec, ty: &ir::Type) -> Option<&'a ir::Name> {
    match *ty.content() {
        ir::Type::Struct { id, .. } => Some(&spec[id].name),
        ir::Type::Number(ir::Number {
            value: ir::Scalar::Enum(id),
            ..
        }) => Some(&spec[id].name),
        ir::Type::Number(ir::Number {
            value: ir::Scalar::Bits(id),
            ..
        }) => Some(&spec[id].name),
        ir::Type::Array(ref array) => declared_type(spec, &array.element),
        ir::Type::Number(_)
        | ir::Type::Bytes { .. }
        | ir::Type::Text(_)
        | ir::Type::Region(_)
        | ir::Type::Match(_) => None,
    }
}

fn traits(node: &Node<'_>, leaf: Option<&Leaf<'_>>) -> Vec<&'static str> {
    let has_order = match leaf {
        Some(Leaf::Enum { declaration, .. }) => {
            !declaration.is_byte_string && declaration.repr.bytes > 1
        }
        Some(Leaf::Bits { declaration, .. }) => declaration.repr.bytes > 1,
        _ => node.ty.and_then(ir::Type::as_number).is_some_and(|number| {
            number.is_word()
                && match number.value {
                    ir::Scalar::Int(int) => int.bytes > 1,
                    ir::Scalar::F32 | ir::Scalar::F64 => true,
                    ir::Scalar::Bool | ir::Scalar::Enum(_) | ir::Scalar::Bits(_) => false,
                }
        }),
    };
    let is_big = node.order == ByteOrder::Big;
    let traits = [
        (has_order && is_big, "big-endian"),
        (has_order && !is_big, "little-endian"),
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
