//! A few statements, and then what they come to.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

/// Statements, and then an outcome. As tokens it is one expression whose value is a `Result`.
#[derive(Default)]
pub(crate) struct Code {
    pub(crate) setup: TokenStream,
    /// The statements have a `?`.
    pub(crate) can_fail_early: bool,
    pub(crate) outcome: Outcome,
}

#[derive(Default)]
pub(crate) enum Outcome {
    /// Nothing is left to do.
    #[default]
    Done,
    /// A value.
    Value(TokenStream),
    /// A `Result`, from calls that a method can follow.
    Call(TokenStream),
    /// Any other `Result`.
    Block(TokenStream),
}

impl Code {
    /// Adds statements.
    pub(crate) fn add(&mut self, statements: TokenStream, can_fail: bool) {
        self.setup.extend(statements);
        self.can_fail_early |= can_fail;
    }

    /// `value`, through `local` if computing it can fail, and so may need the cursor.
    pub(crate) fn hoist(
        &mut self,
        local: Ident,
        value: TokenStream,
        can_fail: bool,
    ) -> TokenStream {
        if !can_fail {
            return value;
        }
        self.add(quote!(let #local = #value;), true);
        local.into_token_stream()
    }

    pub(crate) fn ending(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }

    pub(crate) fn call(self, call: TokenStream) -> Self {
        self.ending(Outcome::Call(call))
    }

    /// These statements, and then `next`.
    pub(crate) fn then(mut self, next: Self) -> Self {
        self.add(next.setup, next.can_fail_early);
        self.ending(next.outcome)
    }

    /// The same code, with its value passed through a function that cannot fail.
    pub(crate) fn map(mut self, function: TokenStream) -> Self {
        self.outcome = match self.outcome {
            Outcome::Done => Outcome::Value(quote!(#function(()))),
            Outcome::Value(value) => Outcome::Value(quote!(#function(#value))),
            Outcome::Call(call) => Outcome::Call(quote!(#call.map(#function))),
            Outcome::Block(block) => Outcome::Call(quote!((#block).map(#function))),
        };
        self
    }

    pub(crate) fn can_fail(&self) -> bool {
        self.can_fail_early || matches!(self.outcome, Outcome::Call(_) | Outcome::Block(_))
    }

    /// Its outcome as a `Result`.
    pub(crate) fn result(&self) -> TokenStream {
        match &self.outcome {
            Outcome::Done => quote!(Ok(())),
            Outcome::Value(value) => quote!(Ok(#value)),
            Outcome::Call(result) | Outcome::Block(result) => result.clone(),
        }
    }

    /// Its outcome as a value, with a `?` if it takes one.
    pub(crate) fn tried(&self) -> TokenStream {
        match &self.outcome {
            Outcome::Done => TokenStream::new(),
            Outcome::Value(value) => value.clone(),
            Outcome::Call(call) => quote!(#call?),
            Outcome::Block(block) => quote!((#block)?),
        }
    }

    /// An expression for its value, which returns on failure.
    pub(crate) fn value(&self) -> TokenStream {
        let (setup, value) = (&self.setup, self.tried());
        if setup.is_empty() {
            value
        } else {
            quote!({ #setup #value })
        }
    }

    /// Statements that do it for its effect, and return on failure.
    pub(crate) fn statements(&self) -> TokenStream {
        let (setup, last) = (&self.setup, self.tried());
        if last.is_empty() {
            setup.clone()
        } else {
            quote!(#setup #last;)
        }
    }

    /// The same code as statements alone, so that more can follow.
    pub(crate) fn settled(self) -> Self {
        Self {
            setup: self.statements(),
            can_fail_early: self.can_fail(),
            outcome: Outcome::Done,
        }
    }
}

impl From<Outcome> for Code {
    fn from(outcome: Outcome) -> Self {
        Self::default().ending(outcome)
    }
}

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (setup, result) = (&self.setup, self.result());
        tokens.extend(if setup.is_empty() {
            result
        } else {
            quote!({ #setup #result })
        });
    }
}
