//! A user's own integer encodings and checksums, each of which becomes an `extern` item.

use bytespec_front::ast::{self, ExprKind, ItemKind, Name, Type};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Path, Result};

use super::draft::Draft;
use super::types::OWN_NUMBER;

/// Whether the tokens name a type, as `Laced` and `ogg::Laced` do, and not a value, as `MAX` and `Kind::Text` do.
pub(super) fn is_type(tokens: &TokenStream) -> bool {
    syn::parse2::<Path>(tokens.clone()).is_ok_and(|path| {
        let last = path.segments.last().map(|last| last.ident.to_string());
        ends_in_type(&path) && last.is_some_and(|last| last.contains(char::is_lowercase))
    })
}

fn ends_in_type(path: &Path) -> bool {
    let mut names = path.segments.iter().map(|part| part.ident.to_string());
    let first_type = names.position(|name| name.starts_with(char::is_uppercase));
    first_type == Some(path.segments.len() - 1)
}

impl Draft {
    /// Declares the encoding that is this `custom::Number`, and gives its name in the spec.
    pub(super) fn own_number(
        &mut self,
        ty: &TokenStream,
        is_signed: bool,
        span: Span,
    ) -> TokenStream {
        let holder = if is_signed { "i64" } else { "u64" };
        let name = self.own_item(&format!("{OWN_NUMBER}{holder}"), ty.clone(), span);
        let (word, value) = (
            Ident::new(&name.text, span),
            self.plain_type(holder, span, Vec::new()),
        );
        self.declare_extern("number", name, value);
        quote!(#word)
    }

    /// A call of the `Checksum` at `path`, if that is what comes next. A tuple struct's arguments have no range.
    pub(super) fn own_checksum(
        &mut self,
        input: ParseStream<'_>,
        path: &Path,
        span: Span,
    ) -> Result<Option<ExprKind>> {
        let has_range = |group: TokenTree| group.to_string().contains("..");
        let is_sum = self.is_in_checksum || input.fork().parse().is_ok_and(has_range);
        if !is_sum || !ends_in_type(path) {
            return Ok(None);
        }
        let name = self.own_item("checksum", path.to_token_stream(), span);
        self.undeclared_sums.push(name.clone());
        let was_in_range = std::mem::replace(&mut self.is_in_range, true);
        let args = self.arguments(input)?;
        self.is_in_range = was_in_range;
        Ok(Some(ExprKind::Call(name.into(), args)))
    }

    /// Declares the checksums that a field of this type has called.
    pub(super) fn declare_sums(&mut self, ty: &Type) {
        for name in std::mem::take(&mut self.undeclared_sums) {
            self.declare_extern("checksum", name, ty.clone());
        }
    }

    /// A new name for a Rust type. The page shows the type.
    fn own_item(&mut self, stem: &str, ty: TokenStream, span: Span) -> Name {
        let text = format!("{stem}_{}", self.externs.len());
        let name = Name {
            text: text.clone(),
            ..self.named(&ty.to_string(), span)
        };
        self.externs.insert(text, ty);
        name
    }

    fn declare_extern(&mut self, kind: &str, name: Name, value: Type) {
        let span = name.span;
        let item = ast::Extern {
            kind: Name {
                text: kind.to_owned(),
                ..name.clone()
            },
            path: Some((name.text.clone(), span)),
            name,
            params: Vec::new(),
            value: Some(value),
            terminated: None,
        };
        self.declare(span, ItemKind::Extern(item.into()));
    }
}
