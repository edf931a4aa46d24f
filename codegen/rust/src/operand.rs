//! An expression in Rust, with enough of its type and bounds to convert it only where it must be.

use bytespec_front::ir::{Int, Interval, ValueSet};
use proc_macro2::TokenStream;
use quote::quote;

use crate::tokens::{int_type, number_pattern};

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
        Self::new(tokens, Repr::Int(int.holder()), int.holder().bounds())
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
        let (int, tokens, atom) = (int.holder(), &self.tokens, self.atom());
        let (ty, repr) = (int_type(int), Repr::Int(int));
        match self.repr {
            Repr::Literal | Repr::Other => self,
            Repr::Int(from) if from == int => self,
            Repr::Int(from) if from.bytes < int.bytes && int.bounds().covers(from.bounds()) => {
                Self::new(quote!(#ty::from(#tokens)), repr, self.bounds)
            }
            _ => Self::new(quote!(#atom as #ty), repr, self.bounds).compound(),
        }
    }

    /// The same value in a form whose type needs no inference.
    pub(crate) fn typed(self) -> Self {
        let int = Int::working(self.bounds);
        if self.repr == Repr::Literal {
            self.typed_as(int)
        } else {
            self
        }
    }

    /// [`to`](Self::to), in a form whose type needs no inference.
    pub(crate) fn typed_as(self, int: Int) -> Self {
        if self.repr != Repr::Literal {
            return self.to(int);
        }
        let (ty, tokens) = (int_type(int), &self.tokens);
        let suffixed =
            (self.bounds.min == self.bounds.max).then(|| format!("{tokens}_{ty}").parse().ok());
        let tokens = suffixed
            .flatten()
            .unwrap_or_else(|| quote!(::core::convert::identity::<#ty>(#tokens)));
        Self {
            tokens,
            repr: Repr::Int(int.holder()),
            ..self
        }
    }

    /// The number as anything that converts to `i128`.
    pub(crate) fn widening(self) -> TokenStream {
        self.typed().tokens
    }

    /// Both numbers in one Rust type.
    pub(crate) fn unify(self, other: Self) -> (Self, Self) {
        // Only a `u128` is no `Int` here, and it is compared with a number that fits one.
        if other.repr == Repr::Other {
            return (
                self.to(Int {
                    bytes: 16,
                    ..Int::U64
                }),
                other,
            );
        }
        let holds = |a: &Self, b: &Self| match (a.repr, b.repr) {
            (Repr::Int(int), Repr::Literal) => int.bounds().covers(b.bounds),
            (Repr::Int(a), Repr::Int(b)) => a == b,
            (Repr::Other, _) => true,
            _ => false,
        };
        if holds(&self, &other) || holds(&other, &self) {
            return (self, other);
        }
        let int = Int::working(self.bounds.hull(other.bounds));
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
                Int::I128
            },
        )
    }
}
