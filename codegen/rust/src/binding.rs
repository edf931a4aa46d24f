//! How a checked spec maps onto a Rust type that exists already.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};

/// A user's type, and what the structs of its spec stand for.
pub struct Binding {
    /// The type.
    pub subject: Subject,
    /// How its values are laid out.
    pub shape: Shape,
    /// Its parameters, in order.
    pub params: Vec<Param>,
    /// The structs that stand for the type, a variant or an element, by name.
    pub records: HashMap<String, Record>,
    /// The external types, by name.
    pub foreign: HashMap<String, Foreign>,
    /// The Rust code behind each opaque call.
    pub calls: Vec<Opaque>,
    /// The Rust type of each `extern` item, by the path that the spec has for it.
    pub externs: HashMap<String, TokenStream>,
    /// It gets no writer.
    pub is_read_only: bool,
    /// Its foreign types may have anchors, or offsets that point.
    pub holds_links: bool,
    /// The instances of the type that get round-trip tests.
    pub tested: Vec<TokenStream>,
    /// The user's function that makes random values.
    pub generator: Option<TokenStream>,
}

/// The name of the first struct, which is the type itself or what chooses its variant.
pub const ROOT: &str = "Record__0";

/// The declaration of a user's type.
pub struct Subject {
    /// Its name.
    pub name: Ident,
    /// Its visibility.
    pub visibility: TokenStream,
    /// Its lifetimes.
    pub lifetimes: Vec<TokenStream>,
    /// The names of its type and constant parameters.
    pub variables: Vec<Ident>,
    /// All of its generic parameters with their bounds, each followed by a comma.
    pub declared: TokenStream,
    /// The same as arguments, between angle brackets.
    pub arguments: TokenStream,
    /// Its `where` predicates, each followed by a comma.
    pub predicates: TokenStream,
    /// The names that generated code must not hide.
    pub taken: Vec<String>,
}

/// How a type's values are laid out.
pub enum Shape {
    /// As the struct [`ROOT`].
    Struct,
    /// As one of these records. [`ROOT`] looks ahead, and has a `let` named [`FOUND_TAG`] if the tag
    /// is a number.
    Choice(Vec<Variant>),
    /// As the only field of [`ROOT`].
    Numbered {
        /// Each variant with its number.
        named: Vec<(Ident, TokenStream)>,
        /// The variant that holds any other number.
        other: Option<Ident>,
    },
}

/// The `let` that has the number of an enum's tag.
pub const FOUND_TAG: &str = "found__";

/// One variant of an enum with data.
pub struct Variant {
    /// Its name in the path of an error.
    pub name: String,
    /// Its record.
    pub record: String,
    /// When it is the one.
    pub selector: Selector,
}

/// When a variant is the one that the bytes hold.
pub enum Selector {
    /// If this `let` of [`ROOT`] is true.
    Test(String),
    /// If these bytes come next: the first in little-endian order, and the second in big-endian.
    Magic([Vec<u8>; 2]),
    /// If no other is.
    Otherwise,
}

/// A parameter.
pub struct Param {
    /// Its name.
    pub name: Ident,
    /// Its type, if the spec does not have it. Expressions then see it as a constant.
    pub foreign: Option<TokenStream>,
}

/// A struct, a variant, or an element with a prefix.
#[derive(Default)]
pub struct Record {
    /// `Self` or `Self::Variant`. An element has none: it is the value of its one field.
    pub path: Option<TokenStream>,
    /// It is a variant, whose fields only a pattern can reach.
    pub is_variant: bool,
    /// Its fields in Rust.
    pub fields: Vec<FieldBinding>,
    /// The claims that depend on foreign types, and so are left to the compiler.
    pub claims: Vec<Claim>,
}

/// One field in Rust.
pub struct FieldBinding {
    /// Its name or index.
    pub member: TokenStream,
    /// What it holds.
    pub source: Source,
    /// The spec's `bool` that says whether it is there.
    pub flag: Option<String>,
    /// Its bytes or text are borrowed from the input.
    pub is_borrowed: bool,
    /// For each level of bytes, text or elements, from the outermost, its container if that is not the usual one.
    pub holders: Vec<Option<Holder>>,
    /// The way from what is stored to its type, if they differ.
    pub conversion: Option<Conversion>,
}

impl FieldBinding {
    /// A field that has the type that a spec would give it.
    pub fn new(member: TokenStream, source: Source) -> Self {
        Self {
            member,
            source,
            flag: None,
            is_borrowed: false,
            holders: Vec::new(),
            conversion: None,
        }
    }
}

/// A container that derefs to a slice or a `str`.
#[derive(Clone)]
pub struct Holder {
    /// Its type.
    pub ty: TokenStream,
    /// It has a fixed `capacity()`, and is made from a slice or element by element. Any other is made from
    /// what a reader gives.
    pub is_bounded: bool,
}

/// What a field in Rust holds.
pub enum Source {
    /// The spec's field of this name.
    Field(String),
    /// A run of a `bits`: the names of the field and of the run.
    Bits(String, String),
    /// The byte order that the data selects.
    Order,
    /// Its default.
    Nothing,
}

/// The way between what is stored and a user's type. It is `TryFrom`, unless a function is given.
pub struct Conversion {
    /// The type that is stored.
    pub stored: TokenStream,
    /// The user's type.
    pub held: TokenStream,
    /// The number of `Vec`s around both.
    pub depth: usize,
    /// The function from what is stored.
    pub decode: Option<TokenStream>,
    /// The function to what is stored.
    pub encode: Option<TokenStream>,
    /// Where a mistake is reported.
    pub span: Span,
}

/// Something about sizes that must hold.
pub struct Claim {
    /// What it is about.
    pub kind: ClaimKind,
    /// The multiple or the size.
    pub value: TokenStream,
    /// Where a failure is reported.
    pub span: Span,
}

/// What a [`Claim`] is about.
#[derive(Clone, Copy)]
pub enum ClaimKind {
    /// The place of the member at this position.
    Aligned(usize),
    /// The bytes up to the end of the last field.
    UsedSize,
    /// All bytes.
    AllocatedSize,
}

/// A type that the macro cannot see, at one place where it is used. Its sizes come from its `Layout` constants.
pub struct Foreign {
    /// The type.
    pub ty: TokenStream,
    /// Where a missing trait is reported.
    pub span: Span,
    /// An expression looks into it.
    pub is_inspected: bool,
}

/// Rust code that gives an expression a number.
#[derive(Clone)]
pub enum Opaque {
    /// A constant, or a part of a parameter.
    Value(TokenStream),
    /// A function, which is called with the operands.
    Function(TokenStream),
    /// A part of the one operand, which is of a foreign type.
    Part {
        /// What follows the value, such as `.header.count`.
        path: TokenStream,
        /// What is asked of the place that the path leads to.
        query: Query,
        /// Where a mistake is reported.
        span: Span,
    },
}

impl Opaque {
    /// The user's tokens.
    pub fn tokens(&self) -> &TokenStream {
        let (Self::Value(tokens) | Self::Function(tokens) | Self::Part { path: tokens, .. }) = self;
        tokens
    }

    /// The same for calls that give the same.
    pub fn key(&self) -> (String, Option<Query>, bool) {
        let query = if let Self::Part { query, .. } = self {
            Some(*query)
        } else {
            None
        };
        (
            self.tokens().to_string(),
            query,
            matches!(self, Self::Function(_)),
        )
    }
}

/// What an expression asks of a foreign value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    /// Its number.
    Number,
    /// `len(...)`
    Len,
    /// `sum(...)`
    Sum,
}

/// A user's struct that takes some fields from a spec's type.
pub struct Projection {
    /// The struct.
    pub subject: Subject,
    /// The spec's type.
    pub target: TokenStream,
    /// The struct's fields.
    pub fields: Vec<ProjectedField>,
}

/// One field of a [`Projection`].
pub struct ProjectedField {
    /// Its name or index.
    pub member: TokenStream,
    /// Its type.
    pub ty: TokenStream,
    /// The spec's fields that lead to it, or none if it has its default.
    pub path: Vec<Ident>,
    /// The user's function from what the view gives.
    pub decode: Option<TokenStream>,
}
