//! Saying why text does not parse, in the user's words, and going on to the next mistake.

use std::collections::HashSet;
use std::ops::Range;

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::grammar::{Grammar, Rule};
use super::slips::Scene;
use super::tokens::Tokens;
use crate::codes;
use crate::diagnostic::Diagnostic;

/// Each mistake costs another parse of the file.
const MAX_MISTAKES: usize = 12;

/// Explains `error`, blanks out the member or item that it is in, and parses again.
pub(super) fn explain_all(tokens: &Tokens, mut error: Error<Rule>) -> Vec<Diagnostic> {
    let mut text = tokens.text.to_owned();
    let mut mistakes = Vec::new();
    let mut handled = 0;
    while mistakes.len() < MAX_MISTAKES {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        // The grammar may have taken the first half of a token such as `::`.
        let found = tokens
            .code
            .partition_point(|token| token.span.end <= offset)
            .min(tokens.code.len() - 1);
        if found < handled {
            break;
        }
        let (entry, item) = entry_around(tokens, found);
        let expected = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => expectations(positives),
            ErrorVariant::CustomError { .. } => Vec::new(),
        };
        let scene = Scene {
            tokens,
            entry: entry.clone(),
            found,
            item,
            expected,
        };
        mistakes.push(scene.slip().unwrap_or_else(|| unexpected(&scene)));

        handled = entry.end;
        let bytes = tokens.code[entry.start].span.start..tokens.code[entry.end - 1].span.end;
        text.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        match Grammar::parse(Rule::file, &text) {
            Ok(_) => break,
            Err(next) => error = next,
        }
    }
    mistakes
}

/// The tokens of the member, variant or run that holds `found`, with its item's keyword; or those of the item.
fn entry_around<'a>(tokens: &Tokens<'a>, found: usize) -> (Range<usize>, Option<&'a str>) {
    let mut item_start = 0;
    let mut entry_start = None;
    let mut depth = 0;
    // Where the entry starts, and whether it is between an item's braces.
    let mut start = (0, false);
    for (index, token) in tokens.code.iter().enumerate() {
        if index == found {
            start = (entry_start.unwrap_or(item_start), entry_start.is_some());
        }
        let finish = |end: usize| {
            (
                start.0..end.max(start.0 + 1),
                start.1.then(|| tokens.code[item_start].text),
            )
        };
        let is_past = index >= found;
        let starts_line = || tokens.text[..token.span.start].ends_with('\n');
        match (token.text, depth) {
            (
                "struct" | "enum" | "bits" | "number" | "bit_order" | "const" | "use" | "endian"
                | "extern",
                0,
            ) if index > found && starts_line() => {
                return finish(index);
            }
            ("}", 1) if is_past => return finish(index + usize::from(!start.1)),
            (";", 0) if is_past => return finish(index + 1),
            ("," | ";", 1) if is_past && start.1 => return finish(index + 1),
            ("}", 1) | (";", 0) => (item_start, entry_start) = (index + 1, None),
            ("{", 0) => entry_start = Some(index + 1),
            ("," | ";", 1) if entry_start.is_some() => entry_start = Some(index + 1),
            _ => {}
        }
        depth += i32::from(matches!(token.text, "(" | "[" | "{"))
            - i32::from(matches!(token.text, ")" | "]" | "}"));
    }
    (start.0..tokens.code.len(), None)
}

/// What could have come next: phrases, and tokens in backticks.
fn expectations(rules: &[Rule]) -> Vec<String> {
    let mut words = Vec::new();
    for &rule in rules {
        let phrases: &[&str] = match rule {
            Rule::file | Rule::item | Rule::EOI => &[
                "`struct`", "`enum`", "`bits`", "`const`", "`endian`", "`use`",
            ],
            Rule::member | Rule::field => &["a field"],
            Rule::name | Rule::variant | Rule::run | Rule::param => &["a name"],
            Rule::ty | Rule::named => &["a type"],
            Rule::expr
            | Rule::test
            | Rule::bound
            | Rule::atom
            | Rule::prefix
            | Rule::if_chain
            | Rule::argument => &["an expression"],
            Rule::check | Rule::until | Rule::as_long => &["an expression"],
            Rule::arm | Rule::pattern | Rule::pattern_range => &["a pattern"],
            Rule::pool_option => &["`from`", "`align`", "`shared`"],
            Rule::string => &["a path in double quotes"],
            Rule::open_brace | Rule::form => &["`{`"],
            Rule::close_brace => &["`}`"],
            Rule::close_bracket => &["`]`"],
            Rule::close_paren => &["`)`"],
            Rule::comma => &["`,`"],
            Rule::semicolon => &["`;`"],
            Rule::colon => &["`:`"],
            Rule::equals => &["`=`"],
            Rule::arrow => &["`=>`"],
            Rule::dots => &["`..`"],
            // Anything else is a keyword, or would merely go on with an expression.
            _ => {
                words.extend(
                    format!("{rule:?}")
                        .strip_prefix("kw_")
                        .map(|word| format!("`{word}`")),
                );
                &[]
            }
        };
        words.extend(phrases.iter().map(|phrase| (*phrase).to_owned()));
    }
    let mut seen = HashSet::new();
    words.retain(|word| seen.insert(word.clone()));
    words.sort_by_key(|word| {
        (
            word.starts_with('`'),
            word.contains(char::is_alphabetic),
            word != "`,`",
        )
    });
    words
}

fn unexpected(scene: &Scene) -> Diagnostic {
    let token = scene.tokens.code[scene.found];
    let found = match token.text {
        "" => "the end of the file".to_owned(),
        text => format!("`{}`", text.chars().take(40).collect::<String>()),
    };
    let is_keyword = |word: &&str| word.starts_with('`') && word.contains(char::is_alphabetic);
    let all = || scene.expected.iter().map(String::as_str);
    // Beside one of these, the keywords of optional clauses only get in the way.
    let is_complete = ["`,`", "`]`", "`)`", "`{`", "`}`", "an expression"]
        .iter()
        .any(|word| scene.expects(word));
    let mut shown: Vec<&str> = all()
        .filter(|word| !(is_complete && (is_keyword(word) || *word == "`=`")))
        .collect();
    let message = match shown.pop() {
        None => format!("unexpected {found}"),
        Some(last) if shown.is_empty() => format!("expected {last}, found {found}"),
        Some(last) => format!("expected {} or {last}, found {found}", shown.join(", ")),
    };
    let mistake = Diagnostic::new(codes::SYNTAX, message).label(token.span, "");
    crate::spelling::suggest(
        mistake,
        token.text,
        all().filter(is_keyword).map(|word| word.trim_matches('`')),
    )
}
