//! The words of a file, for tools that work on its text.

use std::collections::HashMap;
use std::ops::Range;

use pest::Parser;

use super::tokens::Tokens;
use super::{Grammar, Rule};
use crate::source::FileId;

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
    let roles = roles(text).unwrap_or_default();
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

/// The kinds that only the grammar can tell, by offset.
fn roles(text: &str) -> Option<HashMap<usize, LexemeKind>> {
    // This bounds the nesting, and so the parser's stack.
    Tokens::new(FileId::ROOT, text).ok()?;
    let mut roles = HashMap::new();
    for parent in Grammar::parse(Rule::file, text).ok()?.flatten() {
        let rule = parent.as_rule();
        for pair in parent.into_inner() {
            let kind = match (rule, pair.as_rule()) {
                (_, Rule::prefix) => LexemeKind::Prefix,
                (Rule::index, Rule::open_bracket) => LexemeKind::Suffix,
                (
                    Rule::arguments | Rule::struct_item | Rule::pool | Rule::framed,
                    Rule::open_paren,
                ) => LexemeKind::Suffix,
                (
                    Rule::struct_item | Rule::enum_item | Rule::bits_item | Rule::choice,
                    Rule::open_brace,
                ) => LexemeKind::List,
                (_, inner) if format!("{inner:?}").starts_with("kw_") => LexemeKind::Keyword,
                _ => continue,
            };
            roles.insert(pair.as_span().start(), kind);
        }
    }
    Some(roles)
}
