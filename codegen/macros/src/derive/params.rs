//! The settings `params` and `args`.

use bytespec_codegen::derive::Param;
use bytespec_front::ast::{self, Expr, ExprKind, Pattern};
use proc_macro2::{Ident, Span, TokenTree};
use quote::format_ident;
use syn::parse::ParseStream;
use syn::{Error, Result, Type, parse_quote};

use super::draft::{Draft, Meaning};
use super::field::meaning;
use super::operands::as_integer;
use super::page::spec_name;
use super::settings::{Setting, Settings};
use super::stored::Stored;
use super::types::integer_holder;
use super::words::{next_word, second_word};
use crate::tokens::{is_punct, stream, unwrapped};

impl Draft {
    pub(super) fn declare_params(&mut self, setting: &Setting) -> Result<()> {
        let tokens = unwrapped(setting.value.clone());
        for declaration in tokens
            .split(|token| is_punct(token, ','))
            .filter(|part| !part.is_empty())
        {
            let (name, domain) = match declaration {
                [TokenTree::Ident(name), colon, domain @ ..]
                    if is_punct(colon, ':') && !domain.is_empty() =>
                {
                    (name, domain)
                }
                _ => {
                    let message =
                        "a parameter is `name: Type`, or lists its values as in `word: 4 | 8`";
                    return Err(Error::new_spanned(stream(declaration), message));
                }
            };
            if self.params.iter().any(|param| param.name == *name) {
                return Err(Error::new(
                    name.span(),
                    format!("`{name}` is declared twice"),
                ));
            }
            if is_punct(&domain[0], '&') || stream(domain).to_string() == "range" {
                self.declare_borrowed(name, domain)?;
                continue;
            }
            let is_native = match domain {
                [TokenTree::Ident(word)] if word == "usize" || word == "isize" => {
                    return Err(Error::new(
                        word.span(),
                        "a parameter has a fixed width; use `u64` or `i64`",
                    ));
                }
                [TokenTree::Ident(word)] => {
                    word == "bool" || integer_holder(&word.to_string()).is_some()
                }
                _ => !matches!(domain[0], TokenTree::Ident(_)) && !is_punct(&domain[0], ':'),
            };
            if is_native {
                let (name, domain) = (
                    self.named(&spec_name(name), name.span()),
                    self.parse(&stream(domain), Self::pattern)?,
                );
                self.native_params.push(ast::Param {
                    name,
                    domain,
                    is_array: false,
                });
            }
            self.params.push(Param {
                name: name.clone(),
                foreign: (!is_native).then(|| stream(domain)),
            });
        }
        Ok(())
    }

    /// Declares `name: &str`, `name: &[T]` or `name: range`.
    fn declare_borrowed(&mut self, name: &Ident, domain: &[TokenTree]) -> Result<()> {
        let (text, span) = (spec_name(name), name.span());
        let mut names = vec![name.clone()];
        let (param, meaning) = match syn::parse2(stream(domain))? {
            Type::Reference(reference) => {
                let stored = match *reference.elem {
                    Type::Slice(slice) => {
                        Stored::Vec(self.stored(&slice.elem, &Settings::default())?.into())
                    }
                    other => self.stored(&parse_quote!(&#other), &Settings::default())?,
                };
                if let (Stored::Foreign(ty), _) = stored.leaf() {
                    self.external(ty, None, span)?;
                }
                self.sequences.insert(text.clone(), stored.clone());
                (
                    self.borrowing(&text, &stored, "utf8", span)?,
                    meaning(&stored),
                )
            }
            _ => {
                names = ["start", "end"]
                    .map(|side| format_ident!("{text}_{side}", span = span))
                    .into();
                (self.param(&text, "range", false, span), Meaning::Range)
            }
        };
        self.native_params.push(param);
        self.borrowed.push((text, meaning));
        self.params.extend(names.into_iter().map(|name| Param {
            name,
            foreign: None,
        }));
        Ok(())
    }

    /// A parameter whose type, or that of whose elements, is one word.
    fn param(&mut self, name: &str, ty: &str, is_array: bool, span: Span) -> ast::Param {
        let (name, span) = (self.named(name, span), self.page.put(ty, span));
        let kind = ExprKind::Name(ty.to_owned());
        let choices = vec![Expr { kind, span }];
        ast::Param {
            name,
            domain: Pattern { choices, span },
            is_array,
        }
    }

    /// A parameter that borrows such a value.
    fn borrowing(
        &mut self,
        name: &str,
        stored: &Stored,
        encoding: &str,
        span: Span,
    ) -> Result<ast::Param> {
        let (ty, is_array) = match stored.leaf() {
            (Stored::Text { .. }, depth @ 0..=1) => (encoding.to_owned(), depth == 1),
            (Stored::Slice, 0) => ("u8".to_owned(), true),
            (Stored::Builtin(ty), 1) => (ty.to_string(), true),
            (Stored::Foreign(ty), 1) => (ty.clone(), true),
            _ => {
                return Err(Error::new(
                    span,
                    "only text, or an array of numbers, strings or structs, can be borrowed",
                ));
            }
        };
        Ok(self.param(name, &ty, is_array, span))
    }

    /// One of the `args` of a type that the checker cannot see, and a parameter that takes it.
    pub(super) fn argument(&mut self, input: ParseStream<'_>) -> Result<(Expr, ast::Param)> {
        let (span, name) = (input.span(), format!("p{}", self.page.end()));
        if self.eat_tight(input, "&") {
            let ast::Name {
                text, span: place, ..
            } = self.name(input, "the name of a field")?;
            let Some(stored) = self.sequences.get(&text).cloned() else {
                return Err(Error::new(
                    span,
                    "`&` lends a field or a parameter that is text or an array",
                ));
            };
            let value = Expr {
                kind: ExprKind::Name(text),
                span: place,
            };
            // That parameter takes text of any encoding.
            return Ok((value, self.borrowing(&name, &stored, "latin1", span)?));
        }
        let is_dots = |word: Option<String>| word.is_some_and(|word| word.starts_with(".."));
        let is_passed_on = next_word(input)
            .is_some_and(|word| matches!(self.names.get(&word), Some(Meaning::Range)));
        self.is_in_range = is_passed_on || is_dots(next_word(input)) || is_dots(second_word(input));
        let value = self.value_or_range(input, 0)?;
        Ok(match std::mem::take(&mut self.is_in_range) {
            true => (value, self.param(&name, "range", false, span)),
            false => (as_integer(value), self.param(&name, "i64", false, span)),
        })
    }
}
