//! A file as a flat list of tokens, for doc comments, exact spans and explaining mistakes.

use pest::Parser;

use super::grammar::{Grammar, Rule};
use crate::ast::MAX_DEPTH;
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) rule: Rule,
    pub(super) text: &'a str,
    pub(super) span: Span,
}

pub(super) struct Tokens<'a> {
    pub(super) file: FileId,
    pub(super) text: &'a str,
    /// Everything but comments, ending in an empty token.
    pub(super) code: Vec<Token<'a>>,
    pub(super) comments: Vec<Token<'a>>,
}

impl<'a> Tokens<'a> {
    /// Fails on text that would be unsafe or pointless to parse.
    pub(super) fn new(file: FileId, text: &'a str) -> Result<Self, Diagnostic> {
        let pairs = Grammar::parse(Rule::tokens, text).expect("any character is a token");
        let all = pairs.flat_map(|pair| pair.into_inner()).map(|pair| {
            let (start, end) = (pair.as_span().start(), pair.as_span().end());
            Token {
                rule: pair.as_rule(),
                text: pair.as_str(),
                span: Span { file, start, end },
            }
        });
        let (comments, code) = all.partition(|token| token.rule == Rule::comment);
        let tokens = Self {
            file,
            text,
            code,
            comments,
        };
        tokens.check()?;
        Ok(tokens)
    }

    /// Rejects foreign characters, and brackets that do not match or nest too deeply.
    fn check(&self) -> Result<(), Diagnostic> {
        let mut open: Vec<Token> = Vec::new();
        for &token in &self.code {
            match token.text {
                "(" | "[" | "{" if open.len() == MAX_DEPTH => return Err(too_deep(token.span)),
                "(" | "[" | "{" => open.push(token),
                ")" | "]" | "}" => match open.pop() {
                    Some(opener) if closer(opener.text) == token.text => {}
                    Some(opener) => {
                        return Err(never_closed(opener)
                            .label(token.span, format!("found `{}` first", token.text)));
                    }
                    None => {
                        let message = format!("unexpected `{}`", token.text);
                        return Err(Diagnostic::new(codes::SYNTAX, message)
                            .label(token.span, "there is nothing to close"));
                    }
                },
                _ if token.rule == Rule::unclosed => {
                    let length = if token.text.starts_with('"') { 1 } else { 2 };
                    let span = Span {
                        end: token.span.start + length,
                        ..token.span
                    };
                    return Err(never_closed(Token {
                        text: &token.text[..length],
                        span,
                        ..token
                    }));
                }
                text => {
                    let first = text.chars().next();
                    if let Some(other) = first.filter(|first| !first.is_ascii_graphic()) {
                        let message = format!("unexpected character U+{:04X}", u32::from(other));
                        return Err(Diagnostic::new(codes::SYNTAX, message)
                            .label(token.span, "")
                            .hint("outside comments, a spec is printable ASCII"));
                    }
                }
            }
        }
        open.pop()
            .map_or(Ok(()), |opener| Err(never_closed(opener)))
    }

    /// The position in `code` of the first token that starts at or after `offset`.
    pub(super) fn index_at(&self, offset: usize) -> usize {
        self.code.partition_point(|token| token.span.start < offset)
    }

    /// The span from `start` to `end`, less the spaces and comments at its end.
    pub(super) fn trim(&self, start: usize, end: usize) -> Span {
        let last = self.code[..self.index_at(end)].last();
        let end = last.map_or(start, |token| token.span.end.clamp(start, end));
        Span {
            file: self.file,
            start,
            end,
        }
    }

    /// The text of a span on one line, without comments.
    pub(super) fn one_line(&self, span: Span) -> String {
        let mut line = String::new();
        let mut end = span.start;
        for token in &self.code[self.index_at(span.start)..self.index_at(span.end)] {
            if token.span.start > end {
                line.push(' ');
            }
            line.push_str(token.text);
            end = token.span.end;
        }
        line
    }

    /// The comments that start with `marker` just before the token at `offset`.
    pub(super) fn docs_before(&self, offset: usize, marker: &str) -> String {
        let from = self.trim(0, offset).end;
        let index_at = |at| self.comments.partition_point(|token| token.span.start < at);
        let comments = self.comments[index_at(from)..index_at(offset)].iter();
        comments
            .filter(|comment| !comment.text.starts_with("////"))
            .filter_map(|comment| comment.text.strip_prefix(marker))
            .flat_map(|line| [line.strip_prefix(' ').unwrap_or(line).trim_end(), "\n"])
            .collect()
    }
}

fn closer(opener: &str) -> &str {
    match opener {
        "(" => ")",
        "[" => "]",
        "{" => "}",
        "/*" => "*/",
        quote => quote,
    }
}

fn never_closed(opener: Token) -> Diagnostic {
    Diagnostic::new(
        codes::SYNTAX,
        format!("this `{}` is never closed", opener.text),
    )
    .label(
        opener.span,
        format!("needs a matching `{}`", closer(opener.text)),
    )
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(codes::TOO_DEEP, "this is nested too deeply")
        .label(
            span,
            format!("brackets and operators may nest {MAX_DEPTH} deep"),
        )
        .hint("name a part of it with `let`, `const` or a struct")
}
