//! What all macros need of tokens. It takes no `syn`, so the spec macros build without that.

use std::fmt::Display;

use proc_macro2::{Delimiter, Literal, Span, TokenStream, TokenTree};
use quote::quote_spanned;

/// A message for the compiler to show at some tokens.
pub(crate) struct Mistake {
    span: Span,
    message: String,
}

impl Mistake {
    pub(crate) fn new(span: Span, message: impl Display) -> Self {
        Self {
            span,
            message: message.to_string(),
        }
    }

    pub(crate) fn into_compile_error(self) -> TokenStream {
        let mut message = Literal::string(&self.message);
        message.set_span(self.span);
        quote_spanned!(self.span=> ::core::compile_error! { #message })
    }
}

pub(crate) fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

/// The tokens, without the invisible groups that `macro_rules!` puts around a single one.
pub(crate) fn unwrapped(tokens: TokenStream) -> Vec<TokenTree> {
    let unwrap = |token: TokenTree| match &token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            <[TokenTree; 1]>::try_from(unwrapped(group.stream())).map_or(token, |[only]| only)
        }
        _ => token,
    };
    tokens.into_iter().map(unwrap).collect()
}

pub(crate) fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// The text that a string literal stands for. The compiler has checked its escapes.
pub(crate) fn string_value(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else {
        return None;
    };
    let written = literal.to_string();
    let inside = written.trim_start_matches('r').trim_matches('#');
    let mut rest = inside.strip_prefix('"')?.strip_suffix('"')?;
    if written.starts_with('r') {
        return Some(rest.to_owned());
    }
    let mut text = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (letter, after) = escape.split_at_checked(1)?;
        let (digits, after) = match letter {
            "x" => after.split_at_checked(2)?,
            "u" => after.strip_prefix('{')?.split_once('}')?,
            "\n" => ("", after.trim_start_matches([' ', '\t', '\n', '\r'])),
            _ => ("", after),
        };
        text.push_str(plain);
        text.extend(match letter {
            "x" | "u" => char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?),
            "n" => Some('\n'),
            "r" => Some('\r'),
            "t" => Some('\t'),
            "0" => Some('\0'),
            "\n" => None,
            same => same.chars().next(),
        });
        rest = after;
    }
    Some(text + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_has_the_value_that_the_compiler_gives_it() {
        macro_rules! same {
            ($($text:literal)*) => {$(
                let tokens = unwrapped(stringify!($text).parse().unwrap());
                assert_eq!(string_value(&tokens[0]).as_deref(), Some($text));
            )*};
        }
        same!("" "a\\n\n\t\r\0\"\'é" "\x41\u{1_f600}#" r"a\n" r##"r"# "## "one \
              line");
        assert_eq!(string_value(&Literal::byte_string(b"a").into()), None);
    }
}
