//! How two specs' readings of one file differ, names aside.

use std::ops::Range;

use bytespec_executor::{ErrorKind, Flow, Format, Group, Key, Leaf, Node, Visitor};
use bytespec_front::ir::{self, Role, Type};

use crate::logic::Run;
use crate::pairing::Pairing;

/// A part of a file as one spec reads it.
struct Part<'a> {
    node: Node<'a>,
    range: Range<usize>,
    content: Content<'a>,
}

enum Content<'a> {
    Leaf(Leaf<'a>),
    Group(Group<'a>, Vec<Part<'a>>),
}

/// The parts of each group that is open, outermost first.
struct Builder<'a>(Vec<Vec<Part<'a>>>);

impl<'a> Builder<'a> {
    fn add(&mut self, node: &Node<'a>, range: Range<usize>, content: Content<'a>) -> Flow {
        if let Some(parts) = self.0.last_mut() {
            parts.push(Part {
                node: *node,
                range,
                content,
            });
        }
        Flow::Continue
    }
}

impl<'a> Visitor<'a> for Builder<'a> {
    fn enter(&mut self, _: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        self.0.push(Vec::new());
        Flow::Continue
    }

    fn leave(&mut self, node: &Node<'a>, group: Group<'a>, range: Range<usize>) -> Flow {
        let parts = self.0.pop().unwrap_or_default();
        self.add(node, range, Content::Group(group, parts))
    }

    fn leaf(&mut self, node: &Node<'a>, leaf: Leaf<'a>, range: Range<usize>) -> Flow {
        self.add(node, range, Content::Leaf(leaf))
    }
}

fn read<'a>(
    format: &'a Format,
    bytes: &'a [u8],
) -> Result<Option<Part<'a>>, bytespec_executor::Error> {
    let mut builder = Builder(vec![Vec::new()]);
    format.inspect(bytes, &mut builder)?;
    Ok(builder.0.pop().and_then(|mut parts| parts.pop()))
}

/// A sentence on the first difference, if there is one.
pub(super) fn difference(old: &Format, new: &Format, bytes: &[u8]) -> Option<String> {
    let old_root = read(old, bytes).ok()??;
    let new_root = match read(new, bytes) {
        Ok(root) => root?,
        Err(error) if error.kind() == ErrorKind::Limit => return None,
        Err(error) => return Some(format!("the new spec rejects it: {error}")),
    };
    let specs = [old.spec().ir(), new.spec().ir()];
    Comparison {
        specs,
        new_root: &new_root,
    }
    .parts("", &old_root, &new_root)
}

struct Comparison<'c, 'a> {
    specs: [&'a ir::Spec; 2],
    new_root: &'c Part<'a>,
}

fn path_to(path: &str, part: &Part) -> String {
    let mut path = path.to_owned();
    part.node.key.append_to(&mut path);
    path
}

fn differs(path: &str, old: impl std::fmt::Display, new: impl std::fmt::Display) -> Option<String> {
    Some(format!(
        "`{path}` is {old} in the old spec and {new} in the new"
    ))
}

impl Comparison<'_, '_> {
    fn parts(&self, path: &str, old: &Part, new: &Part) -> Option<String> {
        use Content::{Group as G, Leaf as L};
        match (&old.content, &new.content) {
            (G(Group::Match, old_arm), G(Group::Match, new_arm)) => {
                let (old_arm, new_arm) = (old_arm.first()?, new_arm.first()?);
                let (old_name, name) = (&old_arm.node.name.text, &new_arm.node.name.text);
                let was_another = matches!(old.node.ty, Some(Type::Match(choice)) if choice.arms.iter().any(|arm| arm.name.text == *name));
                if old_name != name && was_another {
                    return differs(path, format_args!("`{old_name}`"), format_args!("`{name}`"));
                }
                self.parts(&path_to(path, old_arm), old_arm, new_arm)
            }
            (G(Group::Match, arm), _) => {
                self.parts(&path_to(path, arm.first()?), arm.first()?, new)
            }
            (_, G(Group::Match, arm)) => self.parts(path, old, arm.first()?),
            (G(Group::Struct(a), old_parts), G(Group::Struct(b), new_parts)) => {
                self.fields(path, (a, old_parts), (b, new_parts))
            }
            (G(Group::Array, old), G(Group::Array, new)) if old.len() == new.len() => old
                .iter()
                .zip(new)
                .find_map(|(old, new)| self.parts(&path_to(path, old), old, new)),
            (L(old), L(new)) => leaves(path, old, new),
            (_, _) if self.is_kept(old) && !matches!(new.content, G(Group::Array, _)) => None,
            _ => differs(path, describe(old), describe(new)),
        }
    }

    fn fields(
        &self,
        path: &str,
        (old, old_parts): (&ir::Struct, &[Part]),
        (new, new_parts): (&ir::Struct, &[Part]),
    ) -> Option<String> {
        let pairing = Pairing::new((self.specs[0], old), (self.specs[1], new));
        let is_of = |part: &&Part, field: &ir::Field| {
            part.node.field.is_some_and(|own| own.var == field.var)
        };
        old.fields().find_map(|(id, field)| {
            let heir = pairing.new_of(id).and_then(|id| new[id].as_field());
            let new_part = heir.and_then(|heir| new_parts.iter().find(|part| is_of(part, heir)));
            let mut path = path.to_owned();
            Key::Field(&old[field.var].name.text).append_to(&mut path);
            let is_stored = matches!(field.role, Role::Stored);
            match (old_parts.iter().find(|part| is_of(part, field)), new_part) {
                (Some(old), Some(new)) => self.parts(&path, old, new),
                (Some(old), None) if is_stored && !old.node.is_pinned() && !self.is_kept(old) => {
                    differs(&path, describe(old), "absent")
                }
                (None, Some(new)) => differs(&path, "absent", describe(new)),
                (None, None) => {
                    let (old, new) = field
                        .default
                        .zip(heir?.default)
                        .filter(|(old, new)| old != new)?;
                    differs(&path, old, new)
                }
                _ => None,
            }
        })
    }

    /// Whether the new spec reads all of a part's values from the same bytes, wherever it puts them.
    fn is_kept(&self, old: &Part) -> bool {
        fn has(new: &Part, range: &Range<usize>, leaf: &Leaf) -> bool {
            match &new.content {
                Content::Leaf(other) => new.range == *range && leaves("", leaf, other).is_none(),
                Content::Group(_, parts) => parts.iter().any(|part| has(part, range, leaf)),
            }
        }
        match &old.content {
            Content::Leaf(leaf) => has(self.new_root, &old.range, leaf),
            Content::Group(_, parts) => parts.iter().all(|part| self.is_kept(part)),
        }
    }
}

fn leaves(path: &str, old: &Leaf, new: &Leaf) -> Option<String> {
    let is_same = match (old, new) {
        (
            Leaf::Bits {
                declaration,
                number,
            },
            Leaf::Bits {
                declaration: other,
                number: new_number,
            },
        ) if number == new_number => {
            return declaration.runs.iter().find_map(|run| {
                let namesake = other
                    .runs
                    .iter()
                    .find(|other| other.name.text == run.name.text);
                let heir = namesake.or(other
                    .runs
                    .iter()
                    .find(|other| Run::of(other) == Run::of(run)));
                let value = |run: &ir::BitRun| Run::of(run).get(number.cast_signed()).to_string();
                let (old, new) = (value(run), heir.map_or("absent".into(), value));
                differs(&format!("{path}.{}", run.name.text), &old, &new)
                    .filter(|_| old != new && (heir.is_some() || old != "0"))
            });
        }
        (
            Leaf::Enum {
                declaration,
                number,
                variant,
            },
            Leaf::Enum {
                declaration: other,
                number: new_number,
                variant: new_variant,
            },
        ) => {
            let has_moved = |variant: &Option<&ir::Variant>, other: &ir::Enum| {
                variant.is_some_and(|own| {
                    other
                        .variants
                        .iter()
                        .any(|twin| twin.name.text == own.name.text && twin.value != own.value)
                })
            };
            number == new_number
                && !has_moved(variant, other)
                && !has_moved(new_variant, declaration)
        }
        (
            Leaf::Bytes(bytes),
            Leaf::Enum {
                declaration,
                number,
                ..
            },
        )
        | (
            Leaf::Enum {
                declaration,
                number,
                ..
            },
            Leaf::Bytes(bytes),
        ) => {
            declaration.is_byte_string
                && bytes.len() == usize::from(declaration.repr.bytes)
                && number.to_be_bytes().ends_with(bytes)
        }
        _ => plain(old) == plain(new),
    };
    differs(path, shown(old), shown(new)).filter(|_| !is_same)
}

/// A leaf's value as text, in which a number is the same whatever its type.
fn plain(leaf: &Leaf) -> String {
    match leaf {
        Leaf::Unit => "empty".into(),
        Leaf::Bool(flag) => u8::from(*flag).to_string(),
        Leaf::Int(number) | Leaf::Enum { number, .. } => number.to_string(),
        Leaf::BigInt(number) | Leaf::Bits { number, .. } => number.to_string(),
        Leaf::F32(number) => format!("{number:?}"),
        Leaf::F64(number) => format!("{number:?}"),
        Leaf::Bytes(bytes) if bytes.is_empty() => "empty".into(),
        Leaf::Bytes(bytes) => format!("the bytes {}", hex::encode(bytes)),
        Leaf::Text(text) => format!("{text:?}"),
        Leaf::Compressed(_) => "compressed data".into(),
    }
}

fn shown(leaf: &Leaf) -> String {
    match leaf {
        Leaf::Enum {
            variant: Some(variant),
            ..
        } => format!("`{}`", variant.name.text),
        _ => plain(leaf),
    }
}

fn describe(part: &Part) -> String {
    match &part.content {
        Content::Leaf(leaf) => shown(leaf),
        Content::Group(Group::Array, elements) => format!("an array of {}", elements.len()),
        Content::Group(Group::Struct(item), _) => format!("a `{}`", item.name.text),
        Content::Group(Group::Match, _) => "a `match`".into(),
    }
}
