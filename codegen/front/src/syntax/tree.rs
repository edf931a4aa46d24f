//! Walking the parse tree.

use std::iter::Peekable;

use pest::iterators::Pairs;

use super::grammar::Rule;
use super::lexemes;
use super::tokens::Tokens;
use crate::ast::Name;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub(super) type Built<T> = Result<T, Diagnostic>;

/// A matched rule, whose parts are taken from left to right.
pub(super) struct Node<'a> {
    pub(super) rule: Rule,
    pub(super) span: Span,
    pub(super) tokens: &'a Tokens<'a>,
    parts: Peekable<Pairs<'a, Rule>>,
}

impl<'a> Node<'a> {
    pub(super) fn root(pairs: Pairs<'a, Rule>, tokens: &'a Tokens<'a>) -> Self {
        Self {
            rule: Rule::file,
            span: Span::default(),
            tokens,
            parts: pairs.peekable(),
        }
    }

    pub(super) fn text(&self) -> &'a str {
        &self.tokens.text[self.span.start..self.span.end]
    }

    /// Its text as `bytespec fmt` would space it, so that formatting does not change a message.
    pub(super) fn standard_text(&self) -> String {
        lexemes::standard_text(self.tokens, self.span, self.parts.clone())
    }

    /// The rule of the next part that is not mere punctuation.
    pub(super) fn peek(&mut self) -> Option<Rule> {
        use Rule::*;
        loop {
            match self.parts.peek()?.as_rule() {
                open_brace | close_brace | open_bracket | close_bracket | open_paren
                | close_paren | comma | semicolon | colon | colons | equals | arrow | bar | dot
                | EOI => self.parts.next(),
                rule => return Some(rule),
            };
        }
    }

    /// The next part, if there is one.
    pub(super) fn more(&mut self) -> Option<Self> {
        self.peek()?;
        let pair = self.parts.next()?;
        Some(Self {
            rule: pair.as_rule(),
            span: self
                .tokens
                .trim(pair.as_span().start(), pair.as_span().end()),
            tokens: self.tokens,
            parts: pair.into_inner().peekable(),
        })
    }

    /// The next part, which the grammar requires.
    pub(super) fn next(&mut self) -> Self {
        self.more().expect("the grammar requires another part")
    }

    /// The next part, if it matches this rule.
    pub(super) fn take(&mut self, rule: Rule) -> Option<Self> {
        (self.peek()? == rule).then(|| self.next())
    }

    /// Skips the next part if it matches this rule, and says whether it did.
    pub(super) fn has(&mut self, rule: Rule) -> bool {
        self.take(rule).is_some()
    }

    /// The part after the next, which is a keyword.
    pub(super) fn after_keyword(&mut self) -> Self {
        self.next();
        self.next()
    }

    /// Builds each of the next parts that match this rule.
    pub(super) fn each<T>(&mut self, rule: Rule, build: fn(Self) -> Built<T>) -> Built<Vec<T>> {
        std::iter::from_fn(|| self.take(rule)).map(build).collect()
    }

    /// This node as a use of a name.
    pub(super) fn name(&self) -> Name {
        Name {
            text: self.text().to_owned(),
            span: self.span,
            docs: String::new(),
        }
    }

    /// The next part as the name that this node declares.
    pub(super) fn declared_name(&mut self) -> Name {
        let docs = self.tokens.docs_before(self.span.start, "///");
        Name {
            docs,
            ..self.next().name()
        }
    }
}
