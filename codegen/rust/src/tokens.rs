//! Small pieces of Rust that every part of the generator needs.

use bytespec_front::ir::{Int, Interval, ValueSet};
use proc_macro2::{Group, Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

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
    let set = set.intersection(&repr.holder().bounds().into());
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

/// The name of the Rust integer that holds an `int`.
pub(crate) fn int_type(int: Int) -> Ident {
    format_ident!(
        "{}{}",
        if int.is_signed { 'i' } else { 'u' },
        8 * u32::from(int.holder().bytes)
    )
}

/// The `rt::Scalar` that encodes an `int`.
pub(crate) fn int_encoding(int: Int) -> TokenStream {
    let bytes = number(int.bytes);
    match (int.holder() == int, int.is_signed) {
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

/// Whether a type has a lifetime.
pub(crate) fn has_lifetime(tokens: &TokenStream) -> bool {
    any_token(
        tokens,
        &mut |token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == '\''),
    )
}

/// The same tokens with another lifetime in place of `'a`.
pub(crate) fn with_lifetime(tokens: TokenStream, lifetime: &str) -> TokenStream {
    let mut follows_tick = false;
    let replace = |token| {
        let is_tick = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match (token, std::mem::replace(&mut follows_tick, is_tick)) {
            (TokenTree::Group(group), _) => {
                Group::new(group.delimiter(), with_lifetime(group.stream(), lifetime)).into()
            }
            (TokenTree::Ident(name), true) if name == "a" => {
                Ident::new(lifetime, name.span()).into()
            }
            (other, _) => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}

/// Whether a type has this identifier.
pub(crate) fn mentions(tokens: &TokenStream, name: &Ident) -> bool {
    any_token(
        tokens,
        &mut |token| matches!(token, TokenTree::Ident(ident) if ident == name),
    )
}

/// `field: value`, or its short form.
pub(crate) fn field_init(field: &Ident, value: impl ToTokens) -> TokenStream {
    if *field == value.to_token_stream().to_string() {
        quote!(#field)
    } else {
        quote!(#field: #value)
    }
}

/// An identifier for the runtime's macros, with its name in the spec if that differs.
pub(crate) fn known_as(ident: &Ident, name: &str) -> TokenStream {
    if ident == name && !name.starts_with("r#") {
        quote!(#ident)
    } else {
        quote!(#ident as #name)
    }
}

/// A set as a slice of ranges.
pub(crate) fn ranges(values: &ValueSet) -> TokenStream {
    let ranges = values.intervals().iter().map(|range| {
        let (min, max) = (number(range.min), number(range.max));
        quote!(#min..=#max)
    });
    quote!(&[#(#ranges),*])
}

/// An `Option`, in Rust.
pub(crate) fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

/// A number in hexadecimal.
pub(crate) fn hex(value: u128) -> TokenStream {
    format!("{value:#x}").parse().unwrap_or_default()
}
