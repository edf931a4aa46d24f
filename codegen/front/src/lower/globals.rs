//! What is known of all items while one of them is lowered.

use std::collections::{HashMap, HashSet};

use super::facts::ParamType;
use super::partial::Body;
use super::rounding::Rounded;
use super::shape::Shape;
use crate::ast;
use crate::ir::{BitsId, EnumId, Number, Spec, StructId};
use crate::source::Span;

/// What a name at the top of a file stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Const(usize),
    Enum(EnumId),
    Bits(BitsId),
    Number(usize),
    Extern(usize),
    Struct(StructId),
}

/// A struct as written, with its file's byte order.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub(super) ast: &'a ast::Struct,
    pub(super) endian: Option<ast::Endian>,
    pub(super) bit_order: Option<ast::Endian>,
}

/// All that is known of a spec so far. The lists are indexed by [`StructId`].
#[derive(Default)]
pub(super) struct Globals<'a> {
    /// Its structs are filled in last.
    pub(super) spec: Spec,
    pub(super) names: HashMap<&'a str, (Item, Span)>,
    pub(super) variants: HashMap<(EnumId, &'a str), i128>,
    /// Constants, enums and `bits` types that have mistakes.
    pub(super) broken: HashSet<Item>,
    /// The checksums that the spec declares. One with a mistake is `None`.
    pub(super) checksums: HashMap<&'a str, Option<crate::ir::Algorithm>>,
    /// The `extern` codecs, and the one for each `extern type`.
    pub(super) codecs: HashMap<&'a str, &'static crate::ir::Codec>,
    pub(super) extern_types: Vec<&'static crate::ir::Codec>,
    /// Each `number`, once it is lowered.
    pub(super) numbers: Vec<Option<Number>>,
    pub(super) structs: Vec<Declared<'a>>,
    /// A parameter with a mistake is `None`.
    pub(super) signatures: Vec<Vec<Option<ParamType>>>,
    pub(super) shapes: Vec<Shape<'a>>,
    pub(super) bodies: Vec<Body>,
    pub(super) rounded: Rounded,
}

impl Globals<'_> {
    /// The codec that a spec spells so. Its own wins over a built-in one.
    pub(super) fn codec(&self, name: &str) -> Option<&'static crate::ir::Codec> {
        self.codecs
            .get(name)
            .copied()
            .or_else(|| crate::ir::Codec::named(name))
    }
}
