//! A spec as it is written, before any name is resolved. **Unstable.**
//!
//! [`parse`](crate::parse) builds it from text, and [`check`](crate::check) turns it into the IR. Whoever
//! builds one by other means keeps it within [`MAX_DEPTH`].

pub use crate::ir::{Base, BinaryOp, Ending, Name};
use crate::source::Span;

/// How deep brackets, operators, `inline` and `use` may nest.
pub const MAX_DEPTH: usize = 64;

/// One file.
#[derive(Clone, Debug, Default)]
pub struct File {
    /// Its `//!` comment, in the form of [`Name::docs`].
    pub docs: String,
    /// Its items, in order.
    pub items: Vec<Item>,
    /// Every comment, in order.
    pub comments: Vec<Span>,
}

/// A declaration at the top of a file.
#[derive(Clone, Debug)]
pub struct Item {
    /// What it declares.
    pub kind: ItemKind,
    /// All of its text.
    pub span: Span,
}

/// What an [`Item`] declares.
#[derive(Clone, Debug)]
pub enum ItemKind {
    /// `endian little;`
    Endian(Endian),
    /// `bit_order msb;`, which is `Big`, or `bit_order lsb;`
    BitOrder(Endian),
    /// `use "path";`
    Use {
        /// The path, without its quotes.
        path: String,
        /// Where the path stands.
        span: Span,
    },
    /// `const NAME = value;`
    Const(Definition),
    /// `enum Name: u8 { ... }`
    Enum(Enum),
    /// `bits Name: u8 { ... }`
    Bits(Bits),
    /// `number Name { ... }`
    Number(Forms),
    /// `struct Name { ... }`
    Struct(Struct),
    /// `checksum name = crc(...);`
    Checksum(Checksum),
    /// `extern codec name;` and the like.
    Extern(Box<Extern>),
}

/// `extern kind name(params): value terminated = "path";`
#[derive(Clone, Debug)]
pub struct Extern {
    /// The word after `extern`.
    pub kind: Name,
    /// Its name.
    pub name: Name,
    /// The names of a codec's parameters.
    pub params: Vec<Expr>,
    /// The type of a number or a checksum.
    pub value: Option<Type>,
    /// Where `terminated` stands.
    pub terminated: Option<Span>,
    /// The path of the Rust type, and where it stands.
    pub path: Option<(String, Span)>,
}

/// `checksum name = family(settings);`
#[derive(Clone, Debug)]
pub struct Checksum {
    /// Its name.
    pub name: Name,
    /// The kind of algorithm.
    pub family: Name,
    /// Each `name: value`.
    pub settings: Vec<Definition>,
}

/// `via codec(args)`
#[derive(Clone, Debug)]
pub struct Via {
    /// The codec.
    pub codec: Name,
    /// Its arguments.
    pub args: Vec<Expr>,
}

/// A byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endian {
    /// `little`
    Little,
    /// `big`
    Big,
    /// `native`
    Native,
}

/// `name = value`, after `const` or `let`.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The name.
    pub name: Name,
    /// The value.
    pub value: Expr,
}

/// `enum Name: repr { variants }`
#[derive(Clone, Debug)]
pub struct Enum {
    /// Its name.
    pub name: Name,
    /// The type after the colon.
    pub repr: Type,
    /// Its variants.
    pub variants: Vec<Variant>,
    /// It ends in `..`.
    pub is_open: bool,
}

/// `Name` or `Name = value`
#[derive(Clone, Debug)]
pub struct Variant {
    /// Its name.
    pub name: Name,
    /// Its value, if that is written.
    pub value: Option<Expr>,
}

/// `bits Name: repr { runs }`
#[derive(Clone, Debug)]
pub struct Bits {
    /// Its name.
    pub name: Name,
    /// The type after the colon.
    pub repr: Type,
    /// `msb`: the first run has the most significant bits.
    pub is_msb_first: bool,
    /// Its runs.
    pub runs: Vec<BitRun>,
}

/// `name: width`
#[derive(Clone, Debug)]
pub struct BitRun {
    /// Its name, or `_`.
    pub name: Name,
    /// Its number of bits.
    pub width: Expr,
    /// `signed`
    pub is_signed: bool,
}

/// `number Name { forms }`
#[derive(Clone, Debug)]
pub struct Forms {
    /// Its name.
    pub name: Name,
    /// Its forms.
    pub forms: Vec<Form>,
}

/// `{ _: u1 = 0, value: u7 }`
#[derive(Clone, Debug)]
pub struct Form {
    /// Its parts.
    pub fields: Vec<Field>,
    /// All of its text.
    pub span: Span,
}

/// `struct Name(params) { members }`
#[derive(Clone, Debug)]
pub struct Struct {
    /// Its name.
    pub name: Name,
    /// Its parameters.
    pub params: Vec<Param>,
    /// Its members.
    pub members: Vec<Member>,
    /// Rust code reads and writes it, so it has no members and may have any size.
    pub is_external: bool,
}

/// `name: u32` or `name: 4 | 8`
#[derive(Clone, Debug)]
pub struct Param {
    /// Its name.
    pub name: Name,
    /// Its values. A type is a pattern of that one name.
    pub domain: Pattern,
    /// `[domain]`: it is an array of that type.
    pub is_array: bool,
}

/// One item between a struct's braces.
#[derive(Clone, Debug)]
pub struct Member {
    /// What it is.
    pub kind: MemberKind,
    /// All of its text.
    pub span: Span,
}

/// What a [`Member`] is.
#[derive(Clone, Debug)]
pub enum MemberKind {
    /// `name: Type`, which includes skips and pools.
    Field(Box<Field>),
    /// `inline name: Struct(args)`
    Inline(Inline),
    /// `let name = value`
    Let(Definition),
    /// `pub let name = value`
    PubLet(Definition),
    /// `align to or end if condition`
    Align {
        /// The multiple.
        to: Expr,
        /// `or end`
        may_end_early: bool,
        /// The test after `if`.
        condition: Option<Expr>,
    },
    /// `aligned to if condition`
    Aligned {
        /// The multiple.
        to: Expr,
        /// The test after `if`.
        condition: Option<Expr>,
    },
    /// `assert test`
    Assert(Check),
    /// `endian big`
    Endian(Endian),
    /// `bit_order msb`, which is `Big`, or `bit_order lsb`
    BitOrder(Endian),
    /// `endian if test { then } else { otherwise }`
    ChooseEndian {
        /// The test.
        test: Expr,
        /// The order if it holds.
        then: Endian,
        /// The order if it does not.
        otherwise: Endian,
    },
}

/// `name: Type` and its clauses.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name, or `_`.
    pub name: Name,
    /// Its type, with its `within`.
    pub ty: Type,
    /// Its other clauses.
    pub clauses: Clauses,
}

/// What follows a field's type.
#[derive(Clone, Debug, Default)]
pub struct Clauses {
    /// `endian big`, and where it stands.
    pub endian: Option<(Endian, Span)>,
    /// `at offset`
    pub at: Option<At>,
    /// Where `from end` stands.
    pub from_end: Option<Span>,
    /// `= value`
    pub value: Option<Expr>,
    /// `points from base`
    pub points: Option<Points>,
    /// `mirrors other`
    pub mirrors: Option<Expr>,
    /// `movable(test, alignment)`
    pub movable: Option<Movable>,
    /// Where `selects endian` stands.
    pub selects_endian: Option<Span>,
    /// Where `stored` stands.
    pub stored: Option<Span>,
    /// Where `derived` stands.
    pub derived: Option<Span>,
    /// Each `carry`.
    pub carries: Vec<Carry>,
    /// Where `advisory` stands. A sized type is then a `match` with an [arm for its bytes](Arm::is_unread).
    pub advisory: Option<Span>,
    /// `if condition`
    pub condition: Option<Expr>,
    /// `else default`, after the condition.
    pub default: Option<Expr>,
    /// `where test`
    pub check: Option<Check>,
}

/// `carry name = first then next`
#[derive(Clone, Debug)]
pub struct Carry {
    /// The name.
    pub name: Name,
    /// Its value for the first element.
    pub first: Expr,
    /// Its value after each.
    pub next: Expr,
}

/// `movable(test, alignment)`
#[derive(Clone, Debug)]
pub struct Movable {
    /// When the bytes may move.
    pub test: Expr,
    /// What their new offset is a multiple of.
    pub alignment: Expr,
    /// All of its text.
    pub span: Span,
}

/// `points back from base`
#[derive(Clone, Debug)]
pub struct Points {
    /// What it counts from, if not the start of the input.
    pub base: Option<Expr>,
    /// `back`
    pub is_back: bool,
    /// All of its text.
    pub span: Span,
}

/// `at offset in place pinned`
#[derive(Clone, Debug)]
pub struct At {
    /// The offset.
    pub offset: Expr,
    /// What follows `in`: the name `file`, or a pool.
    pub place: Option<Expr>,
    /// `pinned`
    pub is_pinned: bool,
    /// All of its text.
    pub span: Span,
}

/// The test of a `where` or an `assert`.
#[derive(Clone, Debug)]
pub struct Check {
    /// The test.
    pub test: Expr,
    /// The test on one line, for messages.
    pub text: String,
    /// `else unsupported`
    pub is_unsupported: bool,
}

/// `inline name: target(args)`
#[derive(Clone, Debug)]
pub struct Inline {
    /// The name of its members as a whole.
    pub name: Name,
    /// The struct.
    pub target: Name,
    /// The struct's arguments.
    pub args: Vec<Expr>,
    /// Where `from end` stands.
    pub from_end: Option<Span>,
}

/// A type.
#[derive(Clone, Debug)]
pub struct Type {
    /// What it is.
    pub kind: TypeKind,
    /// All of its text.
    pub span: Span,
}

/// What a [`Type`] is.
#[derive(Clone, Debug)]
pub enum TypeKind {
    /// A built-in or declared type, with its arguments.
    Named(Name, Vec<Expr>),
    /// `encoding terminated(unit)` or `encoding padded(unit)`
    Framed {
        /// The encoding.
        encoding: Name,
        /// `padded`, as opposed to `terminated`.
        is_padded: bool,
        /// The terminator or the filler.
        unit: Option<Box<Expr>>,
    },
    /// `inner terminated(delimiters)`, and the like.
    Frame(Box<Type>, Box<Frame>),
    /// `element at offset in pool`, in an array.
    At(Box<Type>, Box<At>),
    /// `b"ARCH"`
    Magic(Vec<u8>),
    /// `[element; repeat]`
    Array(Box<Type>, Box<Repeat>),
    /// `inner within size`
    Within(Box<Type>, Box<Expr>),
    /// `inner via codec`
    Via(Box<Type>, Box<Via>),
    /// `match tag { arms }`
    Match(Box<Expr>, Vec<Arm>),
    /// `pool(options)`
    Pool(Box<Pool>),
}

/// What ends a type, or fills the room after it.
#[derive(Clone, Debug)]
pub struct Frame {
    /// What becomes of the delimiter, or `None` for `padded`.
    pub ending: Option<Ending>,
    /// The delimiters and ranges of them, or the filler. Without any, that is a zero.
    pub args: Vec<Expr>,
    /// `or end`
    pub may_be_missing: bool,
}

/// When an array stops.
#[derive(Clone, Debug)]
pub enum Repeat {
    /// `; count`
    Count(Expr),
    /// `; ..`
    ToEnd,
    /// `; until test`
    Until(Expr),
    /// `; while test`
    While(Expr),
    /// `for element in source if filter`
    For {
        /// The name of each element of the source.
        element: Name,
        /// The other array.
        source: Expr,
        /// The test after `if`.
        filter: Option<Expr>,
    },
}

/// `pattern => name: Type`
#[derive(Clone, Debug)]
pub struct Arm {
    /// Its pattern; `_` is a pattern of that one name.
    pub pattern: Pattern,
    /// Its name.
    pub name: Name,
    /// Its data, if it has any.
    pub ty: Option<Type>,
    /// It keeps the bytes of an `advisory` part that does not read. Its pattern may then be empty.
    pub is_unread: bool,
}

/// The options of a pool.
#[derive(Clone, Debug, Default)]
pub struct Pool {
    /// `from file` or `from struct`
    pub base: Option<Base>,
    /// `align N`
    pub align: Option<Expr>,
    /// `shared`
    pub is_shared: bool,
}

/// `5 | 7..=11`
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The values and [ranges](ExprKind::Range) between the bars.
    pub choices: Vec<Expr>,
    /// All of its text.
    pub span: Span,
}

impl Pattern {
    /// The name, if the pattern is nothing more than one.
    pub fn as_name(&self) -> Option<&str> {
        match self.choices.as_slice() {
            [only] => only.as_name(),
            _ => None,
        }
    }
}

/// An expression.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// All of its text.
    pub span: Span,
}

/// What an [`Expr`] is.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// `42` or `b'*'`
    Int(i128),
    /// `true` or `false`
    Bool(bool),
    /// `b"IEND"`
    Bytes(Vec<u8>),
    /// `"name"`
    Text(String),
    /// `peek(Type)`
    Peek(Box<Type>),
    /// `name`
    Name(String),
    /// `Enum::Variant`
    Variant(Box<Name>, Box<Name>),
    /// `value.name`
    Field(Box<Expr>, Box<Name>),
    /// `array[index]`
    Index(Box<Expr>, Box<Expr>),
    /// `function(args)`
    Call(Box<Name>, Vec<Expr>),
    /// `-x`, `!x` or `~x`
    Unary(UnaryOp, Box<Expr>),
    /// `a + b`
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `value in pattern`
    In(Box<Expr>, Pattern),
    /// `if test { then } else { otherwise }`
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `start..end`, as an argument or in a pattern.
    Range {
        /// The start.
        start: Option<Box<Expr>>,
        /// The end.
        end: Option<Box<Expr>>,
        /// `..=`
        is_inclusive: bool,
    },
    /// `bytes without fields`, as a checksum's argument.
    Without(Box<Expr>, Vec<Expr>),
    /// A call of the Rust code with this number. It gives an integer, or a `bool` where one is expected.
    Opaque(usize, Vec<Expr>),
}

/// An operator on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-`
    Negate,
    /// `!`
    Not,
    /// `~`
    Complement,
}

impl Expr {
    /// The name, if it is nothing more than one.
    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// Its direct parts, from left to right.
    pub fn operands(&self) -> Vec<&Self> {
        use ExprKind as K;
        match &self.kind {
            K::Int(_) | K::Bool(_) | K::Bytes(_) | K::Name(_) | K::Variant(..) => Vec::new(),
            K::Text(_) | K::Peek(_) => Vec::new(),
            K::Field(a, _) | K::Unary(_, a) => vec![a],
            K::Index(a, b) | K::Binary(_, a, b) => vec![a, b],
            K::If(a, b, c) => vec![a, b, c],
            K::Call(_, args) | K::Opaque(_, args) => args.iter().collect(),
            K::In(a, Pattern { choices: rest, .. }) | K::Without(a, rest) => {
                std::iter::once(&**a).chain(rest).collect()
            }
            K::Range { start, end, .. } => start.iter().chain(end).map(|a| &**a).collect(),
        }
    }

    /// Calls `visit` on it and on each of its parts, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for operand in self.operands() {
            operand.walk(visit);
        }
    }
}

impl Type {
    /// The type inside any `within`, `via` and frame.
    pub fn content(&self) -> &Self {
        match &self.kind {
            TypeKind::Within(inner, _) | TypeKind::Via(inner, _) | TypeKind::Frame(inner, _) => {
                inner.content()
            }
            _ => self,
        }
    }

    /// The name, if it is nothing more than one.
    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            TypeKind::Named(name, args) if args.is_empty() => Some(&name.text),
            _ => None,
        }
    }

    /// Calls `visit` on it and on each type inside it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match &self.kind {
            TypeKind::Array(inner, _)
            | TypeKind::Within(inner, _)
            | TypeKind::Via(inner, _)
            | TypeKind::Frame(inner, _)
            | TypeKind::At(inner, _) => inner.walk(visit),
            TypeKind::Match(_, arms) => {
                for ty in arms.iter().filter_map(|arm| arm.ty.as_ref()) {
                    ty.walk(visit);
                }
            }
            _ => {}
        }
    }
}

impl Field {
    /// The expressions of its clauses, and those that shape its type.
    pub fn exprs(&self) -> Vec<&Expr> {
        let clauses = &self.clauses;
        let mut exprs = Vec::from_iter(clauses.condition.iter().chain(&clauses.value));
        exprs.extend(clauses.at.iter().map(|at| &at.offset));
        exprs.extend(clauses.check.iter().map(|check| &check.test));
        exprs.extend(
            clauses
                .carries
                .iter()
                .flat_map(|carry| [&carry.first, &carry.next]),
        );
        self.ty.walk(&mut |ty| match &ty.kind {
            TypeKind::Named(_, args) => exprs.extend(args),
            TypeKind::Via(_, via) => exprs.extend(&via.args),
            TypeKind::Within(_, expr) | TypeKind::Match(expr, _) => exprs.push(expr),
            TypeKind::At(_, at) => exprs.push(&at.offset),
            TypeKind::Array(_, repeat) => match &**repeat {
                Repeat::Count(expr) | Repeat::Until(expr) | Repeat::While(expr) => exprs.push(expr),
                Repeat::For { source, filter, .. } => exprs.extend(filter.iter().chain([source])),
                Repeat::ToEnd => {}
            },
            _ => {}
        });
        exprs
    }
}
