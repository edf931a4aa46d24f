//! The words of a file, for tools that work on its text.

use std::collections::HashMap;
use std::ops::Range;

use pest::Parser;
use pest::iterators::Pair;

use super::grammar::{Grammar, Rule};
use super::tokens::Tokens;
use crate::source::{FileId, Span};

/// One token or comment. **Unstable.**
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexeme {
    /// What it is.
    pub kind: LexemeKind,
    /// Where it is in the text.
    pub range: Range<usize>,
}

/// What a [`Lexeme`] is. The last four are told apart only in a file that parses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    /// A comment of any kind.
    Comment,
    /// A name.
    Name,
    /// A literal or a symbol.
    Other,
    /// A name that is a keyword where it stands.
    Keyword,
    /// An operator with one operand.
    Prefix,
    /// The bracket that opens an index, arguments or parameters.
    Suffix,
    /// The brace that opens a list of members, variants, runs or arms.
    List,
}

/// Cuts any text into lexemes.
pub fn lex(text: &str) -> Vec<Lexeme> {
    // Making tokens bounds the nesting, and so the parser's stack.
    let tree = Tokens::new(FileId::ROOT, text)
        .ok()
        .and_then(|_| Grammar::parse(Rule::file, text).ok());
    let roles = roles(tree.into_iter().flatten());
    let pairs = Grammar::parse(Rule::tokens, text).into_iter().flatten();
    let lexemes = pairs.flat_map(|pair| pair.into_inner()).map(|pair| {
        let range = pair.as_span().start()..pair.as_span().end();
        let kind = match pair.as_rule() {
            Rule::comment => LexemeKind::Comment,
            Rule::name => LexemeKind::Name,
            _ => LexemeKind::Other,
        };
        Lexeme {
            kind: roles.get(&range.start).copied().unwrap_or(kind),
            range,
        }
    });
    lexemes.filter(|lexeme| !lexeme.range.is_empty()).collect()
}

/// Whether the standard layout has a space between two lexemes on one line. **Unstable.**
pub fn has_space(previous: (&str, LexemeKind), next: (&str, LexemeKind)) -> bool {
    use LexemeKind::{Comment, Keyword, Prefix, Suffix};
    let ((before, before_kind), (after, after_kind)) = (previous, next);
    match (before, after) {
        (_, "," | ";") => false,
        _ if before_kind == Comment || after_kind == Comment => true,
        ("(" | "[" | "." | "::", _) | (_, ")" | "]" | "." | "::" | ":") | ("{", "}") => false,
        _ if before_kind == Prefix || after_kind == Suffix => false,
        (_, ".." | "..=") => {
            before_kind == Keyword || matches!(before, "," | ";" | "{" | "|" | ":")
        }
        (".." | "..=", _) => {
            let is_operand = after != "!="
                && after.starts_with(|first: char| {
                    first.is_ascii_alphanumeric() || "_(-~!".contains(first)
                });
            after_kind == Keyword || !is_operand
        }
        _ => true,
    }
}

/// The code of `span` in the standard layout, on one line. `trees` are what the grammar made of it.
pub(super) fn standard_text<'a>(
    tokens: &Tokens,
    span: Span,
    trees: impl Iterator<Item = Pair<'a, Rule>>,
) -> String {
    let roles = roles(trees);
    let (mut line, mut previous) = (String::new(), None);
    for token in &tokens.code[tokens.index_at(span.start)..tokens.index_at(span.end)] {
        let kind = roles.get(&token.span.start).copied();
        let next = (token.text, kind.unwrap_or(LexemeKind::Other));
        if previous
            .replace(next)
            .is_some_and(|previous| has_space(previous, next))
        {
            line.push(' ');
        }
        line.push_str(token.text);
    }
    line
}

/// The kinds that only the grammar can tell, by offset.
fn roles<'a>(trees: impl Iterator<Item = Pair<'a, Rule>>) -> HashMap<usize, LexemeKind> {
    let mut roles = HashMap::new();
    let mut pending: Vec<_> = trees.map(|tree| (Rule::file, tree)).collect();
    while let Some((parent, pair)) = pending.pop() {
        let (rule, start) = (pair.as_rule(), pair.as_span().start());
        pending.extend(pair.into_inner().map(|part| (rule, part)));
        let kind = match (parent, rule) {
            (_, Rule::prefix) => LexemeKind::Prefix,
            (Rule::index, Rule::open_bracket) => LexemeKind::Suffix,
            (Rule::arguments | Rule::struct_item | Rule::pool | Rule::peek, Rule::open_paren) => {
                LexemeKind::Suffix
            }
            (
                Rule::struct_item
                | Rule::enum_item
                | Rule::bits_item
                | Rule::number_item
                | Rule::form
                | Rule::choice,
                Rule::open_brace,
            ) => LexemeKind::List,
            (Rule::checksum_item, Rule::open_paren) => LexemeKind::Suffix,
            _ if format!("{rule:?}").starts_with("kw_") => LexemeKind::Keyword,
            _ => continue,
        };
        roles.insert(start, kind);
    }
    roles
}
