//! An expression in Rust, with enough of its type and bounds to convert it only where it must be.

use bytespec_front::ir::{Int, Interval, ValueSet};
use proc_macro2::TokenStream;
use quote::quote;

use crate::tokens::{holder, int_type, number, number_pattern};

pub(crate) const I128: Int = Int {
    bytes: 16,
    is_signed: true,
};

/// An expression in Rust.
#[derive(Clone)]
pub(crate) struct Operand {
    pub(crate) tokens: TokenStream,
    pub(crate) repr: Repr,
    pub(crate) bounds: Interval,
    /// It needs no parentheses before a `.` or beside an operator.
    pub(crate) is_atom: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repr {
    /// A number that takes the type that it is used as.
    Literal,
    /// A Rust integer.
    Int(Int),
    /// Anything else.
    Other,
}

/// The integer that an intermediate result within these bounds is computed in.
pub(crate) fn working_type(bounds: Interval) -> Int {
    if Int::U64.bounds().covers(bounds) {
        Int::U64
    } else {
        I128
    }
}

impl Operand {
    pub(crate) fn new(tokens: TokenStream, repr: Repr, bounds: Interval) -> Self {
        Self {
            tokens,
            repr,
            bounds,
            is_atom: true,
        }
    }

    /// A value of this Rust integer.
    pub(crate) fn int(tokens: TokenStream, int: Int) -> Self {
        Self::new(tokens, Repr::Int(holder(int)), holder(int).bounds())
    }

    pub(crate) fn compound(self) -> Self {
        Self {
            is_atom: false,
            ..self
        }
    }

    pub(crate) fn atom(&self) -> TokenStream {
        let tokens = &self.tokens;
        if self.is_atom {
            tokens.clone()
        } else {
            quote!((#tokens))
        }
    }

    /// The number as an `int`, which its bounds must fit.
    pub(crate) fn to(self, int: Int) -> Self {
        let (int, tokens, atom) = (holder(int), &self.tokens, self.atom());
        let (ty, repr) = (int_type(int), Repr::Int(int));
        match self.repr {
            Repr::Literal => self,
            Repr::Int(from) if from == int => self,
            Repr::Int(from) if from.bytes < int.bytes && int.bounds().covers(from.bounds()) => {
                Self::new(quote!(#ty::from(#tokens)), repr, self.bounds)
            }
            _ => Self::new(quote!(#atom as #ty), repr, self.bounds).compound(),
        }
    }

    /// The same value in a form whose type needs no inference.
    pub(crate) fn typed(self) -> Self {
        if self.repr != Repr::Literal {
            return self;
        }
        let int = working_type(self.bounds);
        let suffixed: Option<TokenStream> =
            format!("{}_{}", self.tokens, int_type(int)).parse().ok();
        Self {
            tokens: suffixed.unwrap_or(self.tokens),
            repr: Repr::Int(int),
            ..self
        }
    }

    /// The number as an `int`, or an error if it does not fit.
    pub(crate) fn fitted(self, int: Int) -> TokenStream {
        let bounds = int.bounds();
        if bounds.covers(self.bounds) {
            return self.to(int).tokens;
        }
        let (ty, value) = (int_type(int), self.to(I128).tokens);
        let (min, max) = (number(bounds.min), number(bounds.max));
        quote!(rt::fit::<#ty>(#value, #min, #max)?)
    }

    /// The number as a count, size or offset.
    pub(crate) fn size(self) -> TokenStream {
        if Int::U64.bounds().covers(self.bounds) {
            return self.to(Int::U64).tokens;
        }
        let value = self.to(I128).tokens;
        quote!(rt::size(#value)?)
    }

    /// Both numbers in one Rust type.
    pub(crate) fn unify(self, other: Self) -> (Self, Self) {
        let holds = |a: &Self, b: &Self| match (a.repr, b.repr) {
            (Repr::Int(int), Repr::Literal) => int.bounds().covers(b.bounds),
            (Repr::Int(a), Repr::Int(b)) => a == b,
            _ => false,
        };
        if holds(&self, &other) || holds(&other, &self) {
            return (self, other);
        }
        let int = working_type(self.bounds.hull(other.bounds));
        (self.typed().to(int), other.to(int))
    }

    /// Whether the number is in `set`.
    pub(crate) fn is_in(&self, set: &ValueSet) -> TokenStream {
        let value = self.clone().typed();
        let (tokens, pattern) = (&value.tokens, value.pattern(set));
        pattern.map_or(quote!(false), |pattern| quote!(matches!(#tokens, #pattern)))
    }

    pub(crate) fn pattern(&self, set: &ValueSet) -> Option<TokenStream> {
        number_pattern(
            set,
            if let Repr::Int(int) = self.repr {
                int
            } else {
                I128
            },
        )
    }
}
