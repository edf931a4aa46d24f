//! Expressions: Kaitai's, and with a few more forms, those of the spec that is made of them.

pub(crate) type TypeId = usize;
pub(crate) type EnumId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    Int(i128),
    Bool(bool),
    Text(String),
    Bytes(Vec<u8>),
    Variant(EnumId, i128),
    Name(String),
    Member(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, TypeId),
    SizeOf(TypeId),
    Unary(&'static str, Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Choice(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Something that no spec can compute, with what to call it.
    Unsupported(String),
    /// The struct that the expression is in. This and the rest come only from rewriting.
    This,
    /// A Kaitai expression that only a holder can compute, and so becomes a parameter.
    Outer(Box<Expr>),
    /// One of the spec language's functions, or Kaitai's `substring`.
    Call(&'static str, Vec<Expr>),
    /// A number as a value of an enum.
    AsEnum(EnumId, Box<Expr>),
}

/// In a wrapper for `pad-right`, the number of bytes before the padding. No `.ksy` can spell it.
pub(crate) const UNPADDED: &str = "$unpadded";

/// The member of a stream that is its offset in the whole input. No `.ksy` can spell it.
pub(crate) const STREAM_START: &str = "$start";

impl Expr {
    pub(crate) fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }

    pub(crate) fn dot(self, member: &str) -> Self {
        Self::Member(self.into(), member.to_owned())
    }

    pub(crate) fn binary(self, operator: &'static str, right: Self) -> Self {
        Self::Binary(operator, self.into(), right.into())
    }

    pub(crate) fn choose(self, then: Self, otherwise: Self) -> Self {
        Self::Choice(self.into(), then.into(), otherwise.into())
    }

    pub(crate) fn is_name(&self, name: &str) -> bool {
        matches!(self, Self::Name(own) if own == name)
    }

    /// What a member is taken of. Anything else is its own base.
    pub(crate) fn base(&self) -> &Self {
        match self {
            Self::Member(base, _) => base,
            _ => self,
        }
    }

    pub(crate) fn is_constant(&self) -> bool {
        use Expr::{Bool, Bytes, Int, Text, Variant};
        matches!(self, Int(_) | Bool(_) | Text(_) | Bytes(_) | Variant(..))
    }

    pub(crate) fn call(self, function: &'static str) -> Self {
        Self::Call(function, vec![self])
    }

    /// Rebuilds the expression. Where `other` gives something for a part, that takes the part's place.
    pub(crate) fn replace(&self, other: &dyn Fn(&Self) -> Option<Self>) -> Self {
        if let Some(other) = other(self) {
            return other;
        }
        let part = |part: &Self| Box::new(part.replace(other));
        match self {
            Self::Member(base, name) => Self::Member(part(base), name.clone()),
            Self::Index(base, index) => Self::Index(part(base), part(index)),
            Self::Cast(base, ty) => Self::Cast(part(base), *ty),
            Self::Unary(operator, operand) => Self::Unary(operator, part(operand)),
            Self::Binary(operator, a, b) => Self::Binary(operator, part(a), part(b)),
            Self::Choice(test, a, b) => Self::Choice(part(test), part(a), part(b)),
            Self::Call(name, all) => Self::Call(name, all.iter().map(|one| *part(one)).collect()),
            Self::AsEnum(id, number) => Self::AsEnum(*id, part(number)),
            leaf => leaf.clone(),
        }
    }

    /// Whether any part passes. It does not look inside [`Outer`](Self::Outer).
    pub(crate) fn any(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Member(a, _) | Self::Cast(a, _) | Self::Unary(_, a) | Self::AsEnum(_, a) => {
                    a.any(test)
                }
                Self::Call(_, arguments) => arguments.iter().any(|a| a.any(test)),
                Self::Index(a, b) | Self::Binary(_, a, b) => a.any(test) || b.any(test),
                Self::Choice(a, b, c) => a.any(test) || b.any(test) || c.any(test),
                _ => false,
            }
    }
}

/// How tightly an operator binds, which is the same in both languages.
pub(crate) fn precedence(operator: &str) -> u8 {
    match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => COMPARISON,
    }
}

pub(crate) const COMPARISON: u8 = 4;
pub(crate) const PREFIX: u8 = 11;
pub(crate) const ATOM: u8 = 12;
