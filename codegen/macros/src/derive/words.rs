//! Taking the tokens of a setting one by one. Each goes onto the page, so that a mistake finds its way back.

use bytespec_front::ast::Name;
use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::buffer::Cursor;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result};

use super::draft::Draft;
use super::page::spec_name;
use crate::tokens::unwrapped;

const LONG_SYMBOLS: &[&str] = &[
    "..", "..=", "::", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||",
];

/// A rule of the grammar.
pub(super) trait Rule<T>: FnOnce(&mut Draft, ParseStream<'_>) -> Result<T> {}

impl<T, F: FnOnce(&mut Draft, ParseStream<'_>) -> Result<T>> Rule<T> for F {}

/// The name or the symbol at a cursor, and what follows it.
fn word_at(cursor: Cursor<'_>) -> Option<(String, Cursor<'_>)> {
    if let Some((name, rest)) = cursor.ident() {
        return Some((name.to_string(), rest));
    }
    let (mut last, mut rest) = cursor.punct()?;
    let mut symbol = last.to_string();
    while let (Spacing::Joint, Some((next, after))) = (last.spacing(), rest.punct())
        && LONG_SYMBOLS.contains(&format!("{symbol}{next}").as_str())
    {
        symbol.push(next.as_char());
        (last, rest) = (next, after);
    }
    Some((symbol, rest))
}

pub(super) fn next_word(input: ParseStream<'_>) -> Option<String> {
    Some(word_at(input.cursor())?.0)
}

/// The word after the next one.
pub(super) fn second_word(input: ParseStream<'_>) -> Option<String> {
    Some(word_at(word_at(input.cursor())?.1)?.0)
}

pub(super) fn is_next(input: ParseStream<'_>, word: &str) -> bool {
    next_word(input).as_deref() == Some(word)
}

/// The tokens, with parentheses for the invisible groups that `macro_rules!` puts around an expression.
fn visible(tokens: TokenStream) -> TokenStream {
    let show = |token: TokenTree| match &token {
        TokenTree::Group(group) => {
            let delimiter = match group.delimiter() {
                Delimiter::None if syn::parse2::<syn::Type>(group.stream()).is_ok() => {
                    return visible(group.stream());
                }
                Delimiter::None => Delimiter::Parenthesis,
                other => other,
            };
            let mut shown = Group::new(delimiter, visible(group.stream()));
            shown.set_span(group.span());
            TokenTree::from(shown).into()
        }
        _ => TokenStream::from(token),
    };
    unwrapped(tokens).into_iter().map(show).collect()
}

impl Draft {
    /// Reads all of these tokens by a rule.
    pub(super) fn parse<T>(&mut self, tokens: &TokenStream, rule: impl Rule<T>) -> Result<T> {
        self.page.space();
        self.whole(visible(tokens.clone()), rule)
    }

    fn whole<T>(&mut self, tokens: TokenStream, rule: impl Rule<T>) -> Result<T> {
        let read = |input: ParseStream<'_>| match rule(self, input)? {
            value if input.is_empty() => Ok(value),
            _ => Err(input.error("expected an operator or `,`")),
        };
        read.parse2(tokens)
    }

    /// Reads what is between the brackets that come next. `brackets` has the opening and the closing one.
    pub(super) fn inside<T>(
        &mut self,
        input: ParseStream<'_>,
        brackets: &str,
        rule: impl Rule<T>,
    ) -> Result<T> {
        let (delimiter, open, close) = match brackets {
            "()" => (Delimiter::Parenthesis, "(", ")"),
            "[]" => (Delimiter::Bracket, "[", "]"),
            _ => (Delimiter::Brace, " { ", " }"),
        };
        if input.cursor().group(delimiter).is_none() {
            return Err(self.expected(input, &format!("`{}`", open.trim())));
        }
        let group: Group = input.parse()?;
        self.page.put(open, group.span_open());
        let value = self.whole(group.stream(), rule)?;
        self.page.put(close, group.span_close());
        Ok(value)
    }

    /// Reads to the end, with commas between the items.
    pub(super) fn list<T>(
        &mut self,
        input: ParseStream<'_>,
        rule: impl Fn(&mut Self, ParseStream<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !input.is_empty() {
            items.push(rule(self, input)?);
            if !self.eat_tight(input, ",") {
                break;
            }
            self.page.space();
        }
        Ok(items)
    }

    /// Takes a keyword or a symbol, if it comes next. It stands between spaces.
    pub(super) fn eat(&mut self, input: ParseStream<'_>, word: &str) -> bool {
        let is_there = is_next(input, word);
        if is_there {
            self.page.space();
            self.eat_tight(input, word);
            self.page.space();
        }
        is_there
    }

    /// [`eat`](Self::eat), with no spaces.
    pub(super) fn eat_tight(&mut self, input: ParseStream<'_>, word: &str) -> bool {
        let span = input.span();
        let taken = input.step(|cursor| match word_at(*cursor) {
            Some((next, rest)) if next == word => Ok((true, rest)),
            _ => Ok((false, *cursor)),
        });
        let is_taken = taken.unwrap_or(false);
        if is_taken {
            self.page.put(word, span);
        }
        is_taken
    }

    pub(super) fn expect(&mut self, input: ParseStream<'_>, word: &str) -> Result<()> {
        match self.eat(input, word) {
            true => Ok(()),
            false => Err(self.expected(input, &format!("`{word}`"))),
        }
    }

    pub(super) fn expected(&self, input: ParseStream<'_>, what: &str) -> Error {
        match input.is_empty() {
            true => Error::new(
                self.page.span_at(self.page.end()),
                format!("expected {what} after this"),
            ),
            false => input.error(format!("expected {what}")),
        }
    }

    pub(super) fn name(&mut self, input: ParseStream<'_>, what: &str) -> Result<Name> {
        let name = Ident::parse_any(input).map_err(|_| self.expected(input, what))?;
        Ok(self.named(&spec_name(&name), name.span()))
    }

    /// A name that a mistake is reported at `span` for.
    pub(super) fn named(&mut self, text: &str, span: Span) -> Name {
        Name {
            text: text.to_owned(),
            span: self.page.put(text, span),
            docs: String::new(),
        }
    }
}
