//! The generics of a user's type.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;

use crate::binding::Subject;
use crate::tokens::mentions;

impl Subject {
    /// `impl ... trait_ for Type where ...`, with these predicates besides its own.
    pub(super) fn header(&self, trait_: TokenStream, bounds: &TokenStream) -> TokenStream {
        self.header_after(TokenStream::new(), trait_, bounds)
    }

    /// The same for a trait that names `'__input`, which outlives all that the type borrows.
    pub(super) fn reading_header(&self, trait_: TokenStream, bounds: &TokenStream) -> TokenStream {
        let lifetimes = &self.lifetimes;
        self.header_after(quote!('__input: #(#lifetimes)+*,), trait_, bounds)
    }

    /// `impl ... Type where ...`
    pub(super) fn inherent_header(&self) -> TokenStream {
        let Self {
            name,
            declared,
            arguments,
            predicates,
            ..
        } = self;
        quote!(impl<#declared> #name #arguments where #predicates)
    }

    fn header_after(
        &self,
        first: TokenStream,
        trait_: TokenStream,
        bounds: &TokenStream,
    ) -> TokenStream {
        let Self {
            name,
            declared,
            arguments,
            predicates,
            ..
        } = self;
        quote! {
            #[automatically_derived]
            impl<#first #declared> #trait_ for #name #arguments where #predicates #bounds
        }
    }

    /// Whether the tokens name one of the type's type or constant parameters.
    pub(super) fn varies(&self, tokens: &TokenStream) -> bool {
        self.variables.iter().any(|name| mentions(tokens, name))
    }

    /// Whether the tokens name the type itself.
    pub(super) fn recurs_in(&self, tokens: &TokenStream) -> bool {
        mentions(tokens, &self.name) || mentions(tokens, &Ident::new("Self", self.name.span()))
    }

    /// Tokens from inside an `impl` of a type with no generics but lifetimes, for use outside it.
    pub(super) fn outside(&self, tokens: TokenStream) -> TokenStream {
        let mut follows_quote = false;
        let replace = |token: TokenTree| {
            let is_lifetime = follows_quote;
            follows_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
            match token {
                TokenTree::Group(group) => {
                    let mut copy = Group::new(group.delimiter(), self.outside(group.stream()));
                    copy.set_span(group.span());
                    copy.into()
                }
                TokenTree::Ident(name) if is_lifetime => Ident::new("static", name.span()).into(),
                TokenTree::Ident(name) if name == "Self" => self.name.clone().into(),
                other => other,
            }
        };
        tokens.into_iter().map(replace).collect()
    }
}
