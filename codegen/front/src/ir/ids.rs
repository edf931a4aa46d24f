//! How one part of a spec refers to another.

use crate::source::Span;

/// A position in [`Spec::structs`](super::Spec::structs).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StructId(pub usize);

/// A position in [`Spec::enums`](super::Spec::enums).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EnumId(pub usize);

/// A position in [`Spec::bits`](super::Spec::bits).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BitsId(pub usize);

/// A position in [`Struct::vars`](super::Struct::vars).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub usize);

/// A position in [`Struct::members`](super::Struct::members).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemberId(pub usize);

/// A position in [`Struct::extents`](super::Struct::extents).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExtentId(pub usize);

/// A position in [`Struct::peeks`](super::Struct::peeks).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PeekId(pub usize);

/// A declared name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// The name as written.
    pub text: String,
    /// Where the name stands.
    pub span: Span,
    /// The `///` comment, without the slashes and the one space after them. Lines end in `\n`.
    pub docs: String,
}
