//! What a name in an expression stands for: a field, a function of the language, or a Rust value, which the
//! checker sees as an opaque call.

use bytespec_codegen::derive::{Opaque, Query};
use bytespec_front::ast::{Expr, ExprKind, Name};
use bytespec_front::ir::Algorithm;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Path, Result, token};

use super::draft::{Draft, Meaning};
use super::exprs::node;
use super::words::{is_next, next_word, second_word};

fn takes_ranges(function: &str) -> bool {
    matches!(function, "size_of" | "offset_of") || Algorithm::named(function).is_some()
}

/// The `.field` and `.getter()` parts that come next.
fn accesses(input: ParseStream<'_>) -> Result<TokenStream> {
    let mut path = TokenStream::new();
    while is_next(input, ".") {
        path.extend([input.parse::<TokenTree>()?, input.parse()?]);
        if input.peek(token::Paren) {
            path.extend([input.parse::<TokenTree>()?]);
        }
    }
    Ok(path)
}

impl Draft {
    /// An operand that starts with a name.
    pub(super) fn reference(&mut self, input: ParseStream<'_>) -> Result<ExprKind> {
        let span = input.span();
        if is_next(input, "const") && input.peek2(token::Brace) {
            let (keyword, block) = (Ident::parse_any(input)?, input.parse::<TokenTree>()?);
            return Ok(self.constant(quote!(#keyword #block), block.span()));
        }
        let is_path = is_next(input, "::") || second_word(input).as_deref() == Some("::");
        let is_capital =
            |word: String| word.starts_with(char::is_uppercase) && !self.names.contains_key(&word);
        if is_path || next_word(input).is_some_and(is_capital) {
            let path = input.parse::<syn::ExprPath>()?.path;
            return self.rust_value(input, &path, span);
        }
        let (written, name) = (
            Ident::parse_any(&input.fork()),
            self.name(input, "a value")?,
        );
        if input.peek(token::Paren) {
            return self.call(input, name);
        }
        let named = |text: &str| Expr {
            kind: ExprKind::Name(text.to_owned()),
            span: name.span,
        };
        Ok(match self.names.get(&name.text).cloned() {
            Some(Meaning::Bits { group, .. }) if self.is_in_range => ExprKind::Name(group),
            _ if self.is_in_range => ExprKind::Name(name.text),
            Some(Meaning::Bits { group, needs_cast }) => {
                let run = node(
                    ExprKind::Field(named(&group).into(), name.clone().into()),
                    &named(&group),
                );
                if needs_cast {
                    as_integer(run).kind
                } else {
                    run.kind
                }
            }
            Some(Meaning::ForeignParam) => {
                let (name, path) = (written?, accesses(input)?);
                self.page.quote(&path);
                self.opaque(Opaque::Value(quote!(params.#name #path)), Vec::new())
            }
            Some(Meaning::Foreign { name: ty, depth }) => {
                self.foreign_value(input, named(&name.text), &ty, depth, span)?
            }
            Some(Meaning::Plain | Meaning::Range) | None => ExprKind::Name(name.text),
        })
    }

    /// `value.name` or `value[index]`, if either comes next.
    pub(super) fn part_of(
        &mut self,
        input: ParseStream<'_>,
        value: &Expr,
    ) -> Result<Option<ExprKind>> {
        if input.peek(token::Bracket) {
            let index = self.inside(input, "[]", Self::expr)?;
            return Ok(Some(ExprKind::Index(value.clone().into(), index.into())));
        }
        if !self.eat_tight(input, ".") {
            return Ok(None);
        }
        let (span, name) = (input.span(), self.name(input, "the name of a field")?);
        if input.peek(token::Paren) {
            let help = match (name.text.as_str(), self.page.text(value.span)) {
                ("len", value) => format!("write `len({value})`"),
                ("is_empty", value) => format!("write `len({value}) == 0`"),
                (function @ ("min" | "max"), value) => {
                    format!("write `{function}({value}, other)`")
                }
                _ => "call a Rust function on numbers by its path, as in `Self::is_valid(count)`"
                    .to_owned(),
            };
            return Err(Error::new(
                span,
                format!("there are no methods\nhelp: {help}"),
            ));
        }
        Ok(Some(ExprKind::Field(value.clone().into(), name.into())))
    }

    fn call(&mut self, input: ParseStream<'_>, function: Name) -> Result<ExprKind> {
        if function.text == "peek" {
            return Ok(ExprKind::Peek(
                self.inside(input, "()", Self::spec_type)?.into(),
            ));
        }
        let was_in_range = self.is_in_range;
        self.is_in_range |= takes_ranges(&function.text);
        let (span, mut searched) = (input.span(), None);
        let args = match function.text.as_str() {
            "find" | "find_index" | "any" | "sum" => {
                self.inside(input, "()", |draft: &mut Self, input: ParseStream<'_>| {
                    draft.search(input, &mut searched)
                })?
            }
            _ => self.arguments(input)?,
        };
        self.is_in_range = was_in_range;
        if let Some(ty) = searched.filter(|_| function.text == "find") {
            let start = function.span.start;
            let found = self.ended(ExprKind::Call(function.into(), args), start);
            return self.foreign_value(input, found, &ty, 0, span);
        }
        // Of a part of a foreign value, only Rust can take the length or the sum.
        let query = [("len", Query::Len), ("sum", Query::Sum)]
            .into_iter()
            .find(|(word, _)| function.text == *word);
        if let (
            Some((_, query)),
            [
                Expr {
                    kind: ExprKind::Opaque(index, operands),
                    ..
                },
            ],
        ) = (query, &args[..])
            && let Opaque::Part { path, span, .. } = self.calls[*index].clone()
        {
            return Ok(self.opaque(Opaque::Part { path, query, span }, operands.clone()));
        }
        Ok(ExprKind::Call(function.into(), args))
    }

    /// The arguments of a search. If it goes through foreign values, `searched` gets their type.
    fn search(
        &mut self,
        input: ParseStream<'_>,
        searched: &mut Option<String>,
    ) -> Result<Vec<Expr>> {
        let (first, names) = (self.expr(input)?, self.names.clone());
        let (element, array) = match &first.kind {
            ExprKind::In(element, array) => (element.as_name(), array.as_name()),
            _ => (Some("it"), first.as_name()),
        };
        if let (Some(element), Some(Meaning::Foreign { name, depth: 1 })) =
            (element, array.and_then(|array| names.get(array)))
        {
            let name = searched.insert(name.clone()).clone();
            self.names
                .insert(element.to_owned(), Meaning::Foreign { name, depth: 0 });
        }
        let rest = self.eat(input, ",").then(|| self.list(input, Self::expr));
        self.names = names;
        Ok([vec![first], rest.transpose()?.unwrap_or_default()].concat())
    }

    /// A constant, or a call of a function.
    fn rust_value(&mut self, input: ParseStream<'_>, path: &Path, span: Span) -> Result<ExprKind> {
        if !input.peek(token::Paren) {
            return Ok(self.constant(path.to_token_stream(), span));
        }
        if let Some(sum) = self.own_checksum(input, path, span)? {
            return Ok(sum);
        }
        self.page.quote(path);
        let args = self.arguments(input)?.into_iter().map(as_integer);
        Ok(self.opaque(Opaque::Function(path.to_token_stream()), args.collect()))
    }

    /// A number in a foreign value that is inside `depth` arrays, unless fewer indices follow.
    fn foreign_value(
        &mut self,
        input: ParseStream<'_>,
        mut value: Expr,
        ty: &str,
        depth: usize,
        span: Span,
    ) -> Result<ExprKind> {
        for _ in 0..depth {
            if !input.peek(token::Bracket) {
                return Ok(value.kind);
            }
            let index = self.inside(input, "[]", Self::expr)?;
            value = self.ended(
                ExprKind::Index(value.clone().into(), index.into()),
                value.span.start,
            );
        }
        let path = accesses(input)?;
        self.page.quote(&path);
        self.foreign
            .entry(ty.to_owned())
            .and_modify(|foreign| foreign.is_inspected = true);
        Ok(self.opaque(
            Opaque::Part {
                path,
                query: Query::Number,
                span,
            },
            vec![value],
        ))
    }

    fn constant(&mut self, value: TokenStream, span: Span) -> ExprKind {
        self.page.put("", span);
        self.page.quote(&value);
        self.opaque(Opaque::Value(value), Vec::new())
    }

    /// One number for one call lets the checker see that two conditions are the same.
    fn opaque(&mut self, call: Opaque, operands: Vec<Expr>) -> ExprKind {
        let known = self
            .calls
            .iter()
            .position(|known| known.key() == call.key());
        let index = known.unwrap_or(self.calls.len());
        self.calls.extend(known.is_none().then_some(call));
        self.unknowns += 1;
        ExprKind::Opaque(index, operands)
    }
}

/// `int(value)`
pub(super) fn as_integer(value: Expr) -> Expr {
    let name = Name {
        text: "int".to_owned(),
        span: value.span,
        docs: String::new(),
    };
    node(ExprKind::Call(name.into(), vec![value.clone()]), &value)
}
