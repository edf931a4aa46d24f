//! The syntax mistakes of people who know C or Rust, each with its remedy.

use std::ops::Range;

use super::grammar::Rule;
use super::tokens::{Token, Tokens};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::{codes, spelling};

const MEMBER_KEYWORDS: [&str; 6] = ["align", "aligned", "assert", "endian", "inline", "let"];

/// Where parsing stopped. Positions are in `tokens.code`.
pub(super) struct Scene<'a> {
    pub(super) tokens: &'a Tokens<'a>,
    /// The member or item that does not parse.
    pub(super) entry: Range<usize>,
    /// The token that does not fit.
    pub(super) found: usize,
    /// The keyword of the item whose braces the entry is between.
    pub(super) item: Option<&'a str>,
    pub(super) expected: Vec<String>,
}

fn slip(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Option<Diagnostic> {
    Some(
        Diagnostic::new(codes::SYNTAX, message)
            .label(span, "")
            .hint(hint),
    )
}

impl<'a> Scene<'a> {
    pub(super) fn expects(&self, word: &str) -> bool {
        self.expected.iter().any(|expected| expected == word)
    }

    /// The token this far from the one that does not fit.
    fn near(&self, distance: isize) -> Token<'a> {
        let last = self.tokens.code.len() - 1;
        self.tokens.code[self
            .found
            .checked_add_signed(distance)
            .map_or(last, |index| index.min(last))]
    }

    fn entry(&self) -> &[Token<'a>] {
        &self.tokens.code[self.entry.clone()]
    }

    pub(super) fn slip(&self) -> Option<Diagnostic> {
        let at_start = match self.item {
            None => self.item_start(),
            Some("struct") => self.member_start(),
            Some(_) => None,
        };
        at_start
            .or_else(|| self.in_type())
            .or_else(|| self.in_expression())
            .or_else(|| self.separator())
    }

    fn words(&self) -> Vec<&'a str> {
        self.entry()
            .iter()
            .take(4)
            .map(|token| token.text)
            .collect()
    }

    fn item_start(&self) -> Option<Diagnostic> {
        let (first, found) = (self.entry()[0].span, self.near(0));
        match self.words()[..] {
            [";", ..] => slip(
                first,
                "unexpected `;`",
                "nothing follows the `}` of an item; remove it",
            ),
            ["#", "include", ..] | ["import" | "include" | "mod", ..] => slip(
                first,
                "other files come in with `use`",
                "write `use \"other.bspec\";`",
            ),
            ["#", "define", ..] => slip(
                first,
                "there is no preprocessor",
                "write `const NAME = value;`",
            ),
            ["#", "pragma", ..] => slip(
                first,
                "there is no preprocessor",
                "fields are always packed, and `align 4` adds padding",
            ),
            ["typedef", ..] => slip(
                first,
                "there is no `typedef`",
                "write `struct Name { field: u32 }`",
            ),
            ["type", _, "=", ..] => slip(
                first,
                "there are no type aliases",
                "write the type itself, or wrap it in a struct",
            ),
            ["union", ..] => slip(
                first,
                "there are no unions",
                "choose by a tag: `body: match kind { 1 => name: Type, ... }`",
            ),
            ["use", _, ..] if self.found == self.entry.start + 1 => slip(
                found.span,
                "`use` takes the path of a file",
                "write `use \"other.bspec\";`",
            ),
            ["const", name, ":", ..] => slip(
                found.span,
                "a constant has no type",
                format!("write `const {name} = value;`"),
            ),
            [keyword @ ("enum" | "bits"), name, "{", ..] => slip(
                found.span,
                format!("`{name}` needs the integer that stores it"),
                format!("write `{keyword} {name}: u8 {{ ... }}`"),
            ),
            ["struct", _, "<", ..] => slip(
                found.span,
                "a struct has no type parameters",
                "it takes values: `struct Entry(word: 4 | 8) { address: uint(word) }`",
            ),
            ["struct", _, ..]
                if self.entry().iter().all(|token| token.text != "{")
                    && self.entry().last()?.text == ";" =>
            {
                slip(
                    found.span,
                    "a struct's fields have names, and go between braces",
                    "write `struct Name { field: u32 }`",
                )
            }
            _ => self.rust_prefix(),
        }
    }

    fn rust_prefix(&self) -> Option<Diagnostic> {
        let first = self.entry()[0].span;
        match self.words()[..] {
            ["pub", second, ..] if !matches!(second, ":" | "let") => slip(
                first,
                "only a `let` takes `pub`",
                "remove it; everything else is public",
            ),
            ["#", "[" | "!", ..] => slip(
                first,
                "a spec has no attributes",
                "remove it; fields are always packed, and clauses follow the type",
            ),
            ["#", ..] => slip(first, "unexpected `#`", "a comment starts with `//`"),
            _ => None,
        }
    }

    fn member_start(&self) -> Option<Diagnostic> {
        let (first, found) = (self.entry()[0], self.near(0));
        match self.words()[..] {
            ["pub" | "#", ..] => self.rust_prefix(),
            ["let", name, ":", ..] => slip(
                found.span,
                "a `let` has no type",
                format!("write `let {name} = value`"),
            ),
            ["inline", name, next, ..] if next != ":" => slip(
                found.span,
                "an `inline` needs a name",
                format!("write `inline header: {name}`"),
            ),
            [_, ":", ..] => None,
            [word, ..] if MEMBER_KEYWORDS.contains(&word) => None,
            ["if", ..] => slip(
                first.span,
                "a condition follows the field that it guards",
                "write `name: Type if test`",
            ),
            ["match" | "switch", ..] => slip(
                first.span,
                "a `match` is the type of a field",
                "write `body: match tag { 1 => name: Type, ... }`",
            ),
            [name, "=", ..] => slip(
                found.span,
                "expected `:`, found `=`",
                format!("a field is `{name}: Type`, and a named value is `let {name} = value`"),
            ),
            _ if first.rule != Rule::name => None,
            _ => {
                let unknown = slip(
                    first.span,
                    format!("expected `:` after `{}`", first.text),
                    "a field is `name: Type`",
                )?;
                let guess = spelling::closest(first.text, MEMBER_KEYWORDS.into_iter())
                    .filter(|_| first.text.len() > 3);
                match guess {
                    Some(keyword) => Some(unknown.hint(format!("did you mean `{keyword}`?"))),
                    None => self.c_declaration().or(Some(unknown)),
                }
            }
        }
    }

    /// `uint32_t x;` or `u8 x[4];`
    fn c_declaration(&self) -> Option<Diagnostic> {
        let entry = self.entry();
        let length = entry
            .iter()
            .take_while(|token| token.rule == Rule::name || token.text == "*")
            .count();
        let (name, ty) = entry[..length].split_last()?;
        let written = ty.iter().rfind(|token| token.rule == Rule::name)?.text;
        let c_name = format!(
            "{}{written}",
            if ty.len() > 1 && ty[0].text == "unsigned" {
                "u"
            } else {
                ""
            }
        );
        let mut ty = spelling::same_type(&c_name).unwrap_or_else(|| written.to_owned());
        match entry[length..] {
            [Token { text: "[", .. }, Token { text: "]", .. }, ..] => ty = format!("[{ty}; ..]"),
            [
                Token { text: "[", .. },
                ref count @ ..,
                Token { text: "]", .. },
                _,
            ] if !count.is_empty() => {
                ty = format!(
                    "[{ty}; {}]",
                    self.tokens.one_line(count[0].span.to(count.last()?.span))
                );
            }
            [
                Token {
                    text: ":", span, ..
                },
                ..,
            ] => return bit_field(span),
            _ => {}
        }
        slip(
            entry[0].span.to(name.span),
            "a field's name comes before its type",
            format!("write `{}: {ty},`", name.text),
        )
    }

    fn in_type(&self) -> Option<Diagnostic> {
        let (before, found, after) = (self.near(-1), self.near(0), self.near(1));
        let wants_type = self.expects("a type");
        let follows_type = before.rule == Rule::name && matches!(self.near(-2).text, ":" | "[");
        match (before.text, found.text) {
            ("Vec", "<") => slip(
                before.span,
                "an array says how many elements it has",
                format!(
                    "write `[{0}; count]`, or `[{0}; ..]` for the rest of the region",
                    after.text
                ),
            ),
            ("Option", "<") => slip(
                before.span,
                "an optional field says when it is there",
                format!("write `{} if test`", after.text),
            ),
            ("Box", "<") => slip(
                before.span,
                "a struct can hold itself with no `Box`",
                format!("write `{}`", after.text),
            ),
            (name, "<") if follows_type => slip(
                found.span,
                "a type's arguments are values in parentheses",
                format!("write `{name}(...)`"),
            ),
            (ty, "[") if follows_type => slip(
                found.span,
                "an array's brackets go around its element",
                format!("write `[{ty}; count]`"),
            ),
            (_, "]" | ",") if self.expects("`;`") && self.expects("`for`") => slip(
                found.span,
                format!("expected `;`, found `{}`", found.text),
                "an array is `[T; count]`, `[T; ..]` or `[T; until test]`",
            ),
            (_, ":") if follows_type && after.rule == Rule::number => bit_field(found.span),
            (_, "&" | "*") if wants_type => slip(
                found.span,
                "a spec has no references or pointers",
                "for data at an offset, write `name: Type at offset`",
            ),
            (_, "{") if wants_type => slip(
                found.span,
                "fields in braces need a struct of their own",
                "declare `struct Name { ... }`, and write `Name` here",
            ),
            ("if", _) if follows_type => slip(
                before.span,
                "`if` does not choose a type",
                "write `match test { true => a: A, false => b: B }`, or `uint(width)` for an integer",
            ),
            (_, "at" | "endian" | "if" | "where")
                if self.expects("`;`") && self.expects("`for`") =>
            {
                slip(
                    found.span,
                    format!("an element cannot have `{}`", found.text),
                    "make the element a struct, and put the clause on its field",
                )
            }
            (_, ",") if self.expects("`)`") && self.is_in_tag() => slip(
                found.span,
                "a `match` has one tag",
                "combine the values, as in `a << 8 | b`, or match again in an arm's struct",
            ),
            (_, "(") if wants_type => slip(found.span, "a spec has no tuples", "declare a struct"),
            (_, number) if wants_type && found.rule == Rule::number => slip(
                found.span,
                "expected a type, found a number",
                format!(
                    "a constant field is `name: u32 = {number}`, and runs of bits go in a `bits` type"
                ),
            ),
            (_, "->" | ":" | "=") if self.expects("`=>`") => slip(
                found.span,
                format!("expected `=>`, found `{}`", found.text),
                "an arm is `pattern => name: Type`",
            ),
            _ if before.text == "=>"
                || self.near(-2).text == "=>" && matches!(found.text, "(" | "within" | "<") =>
            {
                slip(
                    found.span,
                    "an arm needs a name before its type",
                    "write `pattern => name: Type`",
                )
            }
            (_, "(" | "{") if self.item == Some("enum") && self.found == self.entry.start + 1 => {
                slip(
                    found.span,
                    "an enum's variants hold no data",
                    "choose the data in a struct: `body: match kind { ... }`",
                )
            }
            _ => None,
        }
    }

    /// Whether the last bracket before the mistake follows `match`.
    fn is_in_tag(&self) -> bool {
        let mut pairs = self.tokens.code[self.entry.start..self.found].windows(2);
        pairs
            .rfind(|pair| pair[1].text == "(")
            .is_some_and(|pair| pair[0].text == "match")
    }

    fn in_expression(&self) -> Option<Diagnostic> {
        let (before, found) = (self.near(-1), self.near(0));
        match found.text {
            text if found.rule == Rule::string && self.item.is_some() => slip(
                found.span,
                "a byte string starts with `b`",
                format!("write `b{text}`"),
            ),
            "'" => slip(
                found.span,
                "a character is written as a byte",
                "write `b'a'`, or `b\"text\"` for several",
            ),
            "?" => slip(
                found.span,
                "there is no `?` operator",
                "write `if test { a } else { b }`",
            ),
            "..." => slip(
                found.span,
                "unexpected `...`",
                "write `..`, or `..=` for a range that includes its end",
            ),
            "as" => slip(
                found.span,
                "there are no casts",
                "all integers mix freely, and `int(...)` gives the number of an enum or a `bool`",
            ),
            word @ ("and" | "or") if self.near(1).text != ":" => slip(
                found.span,
                format!("unexpected `{word}`"),
                format!("write `{}`", if word == "and" { "&&" } else { "||" }),
            ),
            _ if before.text == "not" => slip(before.span, "unexpected `not`", "write `!`"),
            "(" if self.near(-2).text == "." => slip(
                before.span,
                "there are no methods",
                format!("write `{}(value)`", before.text),
            ),
            _ if before.text == "." && found.rule == Rule::number => slip(
                found.span,
                "expected a name after `.`",
                "numbers are integers, and an element is `array[0]`",
            ),
            _ if before.text == "}" && self.expected == ["`else`"] => slip(
                before.span,
                "this `if` needs an `else`",
                "write `if test { a } else { b }`",
            ),
            _ => None,
        }
    }

    fn separator(&self) -> Option<Diagnostic> {
        let (before, found) = (self.near(-1), self.near(0));
        let gap = self.tokens.text.get(before.span.end..found.span.start)?;
        let starts_entry = gap.contains('\n') || self.near(1).text == ":" || found.text.is_empty();
        let missing = |mark: &str| {
            let place = Span {
                start: before.span.end,
                ..before.span
            };
            Some(
                Diagnostic::new(codes::SYNTAX, format!("missing `{mark}`"))
                    .label(place, format!("add `{mark}` here")),
            )
        };
        match found.text {
            ";" if self.expects("`,`") => slip(
                found.span,
                "expected `,`, found `;`",
                "inside braces, entries end in `,`",
            ),
            _ if self.item.is_none()
                && self.expects("`;`")
                && (starts_entry || found.rule == Rule::name) =>
            {
                missing(";")
            }
            _ if self.expects("`,`")
                && starts_entry
                && matches!(found.rule, Rule::name | Rule::number | Rule::byte_string) =>
            {
                missing(",")
            }
            _ => None,
        }
    }
}

fn bit_field(span: Span) -> Option<Diagnostic> {
    slip(
        span,
        "runs of bits go in a `bits` type",
        "declare `bits Flags: u8 { a: 3, b: 5 }`, and use it as a field's type",
    )
}
