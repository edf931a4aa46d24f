//! Small pieces of Rust that every part of the generator needs.

use std::collections::HashSet;

use bytespec_front::ir::{Int, Interval, Name, ValueSet};
use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

/// A spec may use any names, arithmetic and prose, and its user any part of the code, so the lints that
/// judge those have nothing to say here.
pub(crate) fn allow_lints() -> TokenStream {
    quote!(#[allow(unused, unused_comparisons, nonstandard_style, clippy::all, clippy::pedantic, rustdoc::all)])
}

/// The declaration's doc comment, or `fallback` if it has none.
pub(crate) fn docs(name: &Name, fallback: &str) -> TokenStream {
    doc_lines(if name.docs.trim().is_empty() {
        fallback
    } else {
        &name.docs
    })
}

/// A doc comment. A spec's examples are not Rust, so rustdoc must not run them.
pub(crate) fn doc_lines(text: &str) -> TokenStream {
    let (mut is_fenced, mut may_start_block) = (false, true);
    let lines = text.lines().map(|line| {
        let mut line: String = line.chars().map(printable).collect();
        let trimmed = line.trim_start().to_owned();
        if trimmed.starts_with("```") || trimmed.starts_with("~~~") {
            is_fenced = !is_fenced;
            line = format!("```{}", if is_fenced { "text" } else { "" });
        } else if !is_fenced && may_start_block {
            line = trimmed;
        }
        may_start_block = line.is_empty() || line.starts_with(['#', '`']);
        let line = if line.is_empty() {
            line
        } else {
            format!(" {line}")
        };
        quote!(#[doc = #line])
    });
    lines.collect()
}

/// Rust refuses direction overrides in comments, and control characters have no place there.
fn printable(character: char) -> char {
    let is_override = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if character.is_control() || is_override {
        ' '
    } else {
        character
    }
}

/// A string literal that keeps the text's lines where it can.
pub(crate) fn text(text: &str) -> Literal {
    let is_plain = text
        .chars()
        .all(|character| character == '\n' || printable(character) == character);
    let hashes = (1..8)
        .map(|count| "#".repeat(count))
        .find(|hashes| !text.contains(&format!("\"{hashes}")));
    let raw = hashes
        .filter(|_| is_plain)
        .and_then(|hashes| format!("r{hashes}\"{text}\"{hashes}").parse().ok());
    raw.unwrap_or_else(|| Literal::string(text))
}

/// A number with no suffix, in hexadecimal if it is large.
pub(crate) fn number(value: impl TryInto<i128>) -> TokenStream {
    let value = value.try_into().unwrap_or(i128::MAX);
    let magnitude = value.unsigned_abs();
    let literal = match magnitude {
        0..=0xffff => Literal::u128_unsuffixed(magnitude),
        _ => format!("{magnitude:#x}")
            .parse()
            .unwrap_or_else(|_| Literal::u128_unsuffixed(magnitude)),
    };
    if value < 0 {
        quote!(-#literal)
    } else {
        quote!(#literal)
    }
}

/// The pattern for the values of `set` that a `repr` can hold, unless there are none.
pub(crate) fn number_pattern(set: &ValueSet, repr: Int) -> Option<TokenStream> {
    let set = set.intersection(&holder(repr).bounds().into());
    let ranges = set.intervals().iter().map(|&Interval { min, max }| {
        let (low, high) = (number(min), number(max));
        if min == max {
            low
        } else {
            quote!(#low..=#high)
        }
    });
    (!set.is_empty()).then(|| quote!(#(#ranges)|*))
}

/// The Rust integer that holds an `int`.
pub(crate) fn holder(int: Int) -> Int {
    Int {
        bytes: int.bytes.next_power_of_two(),
        ..int
    }
}

/// The name of the Rust integer that holds an `int`.
pub(crate) fn int_type(int: Int) -> Ident {
    format_ident!(
        "{}{}",
        if int.is_signed { 'i' } else { 'u' },
        8 * u32::from(holder(int).bytes)
    )
}

/// The `rt::Scalar` that encodes an `int`.
pub(crate) fn int_encoding(int: Int) -> TokenStream {
    let bytes = number(int.bytes);
    match (holder(int) == int, int.is_signed) {
        (true, _) => int_type(int).into_token_stream(),
        (false, true) => quote!(rt::Int<#bytes>),
        (false, false) => quote!(rt::Uint<#bytes>),
    }
}

fn any_token(tokens: &TokenStream, test: &mut impl FnMut(&TokenTree) -> bool) -> bool {
    tokens.clone().into_iter().any(|token| match &token {
        TokenTree::Group(group) => any_token(&group.stream(), test),
        other => test(other),
    })
}

/// Whether the code has a `?`.
pub(crate) fn can_fail(tokens: &TokenStream) -> bool {
    any_token(
        tokens,
        &mut |token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == '?'),
    )
}

/// Whether the code has a lifetime.
pub(crate) fn has_lifetime(tokens: &TokenStream) -> bool {
    any_token(
        tokens,
        &mut |token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == '\''),
    )
}

/// Whether the code has this identifier.
pub(crate) fn mentions(tokens: &TokenStream, name: &Ident) -> bool {
    any_token(
        tokens,
        &mut |token| matches!(token, TokenTree::Ident(ident) if ident == name),
    )
}

/// Statements, some of which are dropped if nothing after them uses what they define.
#[derive(Default)]
pub(crate) struct Block {
    statements: Vec<(Option<Ident>, TokenStream)>,
}

impl Block {
    pub(crate) fn push(&mut self, statement: TokenStream) {
        self.statements.push((None, statement));
    }

    /// `let name = value;`, if it turns out to be needed.
    pub(crate) fn offer(&mut self, name: &Ident, value: impl ToTokens) {
        self.statements
            .push((Some(name.clone()), quote!(let #name = #value;)));
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.statements.extend(other.statements);
    }

    pub(crate) fn mentions(&self, name: &Ident) -> bool {
        self.statements
            .iter()
            .any(|(_, statement)| mentions(statement, name))
    }

    /// The statements that are needed, and then `last`.
    pub(crate) fn finish(mut self, last: TokenStream) -> TokenStream {
        self.push(last);
        let (mut used, mut kept) = (HashSet::new(), Vec::new());
        for (defined, statement) in self.statements.into_iter().rev() {
            if defined.as_ref().is_some_and(|name| !used.contains(name)) {
                continue;
            }
            any_token(&statement, &mut |token| {
                if let TokenTree::Ident(ident) = token {
                    used.insert(ident.clone());
                }
                false
            });
            if let Some(name) = &defined {
                used.remove(name);
            }
            kept.push(statement);
        }
        kept.into_iter().rev().collect()
    }
}

/// Statements, and then an expression whose value is a `Result`.
pub(crate) struct Code {
    pub(crate) setup: TokenStream,
    pub(crate) result: TokenStream,
}

impl From<TokenStream> for Code {
    fn from(result: TokenStream) -> Self {
        Self {
            setup: TokenStream::new(),
            result,
        }
    }
}

impl Code {
    /// The same code, after `setup`.
    pub(crate) fn after(self, mut setup: TokenStream) -> Self {
        setup.extend(self.setup);
        Self { setup, ..self }
    }

    /// The same code, with `suffix` on its result.
    pub(crate) fn then(mut self, suffix: TokenStream) -> Self {
        self.result.extend(suffix);
        self
    }
}

/// As one expression.
impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { setup, result } = self;
        tokens.extend(if setup.is_empty() {
            result.clone()
        } else {
            quote!({ #setup #result })
        });
    }
}
