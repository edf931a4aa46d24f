//! Specs that stand in Rust source. Their text is laid out as it is in that file, so that a mistake is
//! reported at its true line and column.

use std::path::Path;

use bytespec_front::ir::Spec;
use bytespec_front::{Fallback, Files, Folder, Report};
use proc_macro::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use crate::bundled::BUNDLED;
use crate::tokens::{Mistake, string_value, unwrapped};

const NAME: &str = "inline.bspec";

/// A report as one compiler error, whose text starts with its own `error: `.
pub(crate) fn rejected(span: proc_macro2::Span, report: &Report) -> Mistake {
    Mistake::new(span, format!("the spec has a mistake\n\n{report}"))
}

pub(crate) fn from_string(
    token: &proc_macro2::TokenTree,
    text: &str,
    folder: &Path,
) -> Result<Spec, Mistake> {
    let span = token.span().unwrap();
    let quote_at = token.to_string().find('"').unwrap_or(0);
    let indent = " ".repeat(span.column() + quote_at);
    compile(text, span, &indent, folder).map_err(|(report, _)| rejected(token.span(), &report))
}

pub(crate) fn from_tokens(tokens: TokenStream, folder: &Path) -> Result<Spec, Mistake> {
    let first = tokens
        .clone()
        .into_iter()
        .next()
        .map_or_else(Span::call_site, |token| token.span());
    let mut page = Page {
        text: String::new(),
        line: first.line(),
        column: 1,
        end: None,
        spans: Vec::new(),
    };
    page.write(tokens);
    compile(&page.text, first, "", folder).map_err(|(report, offset)| {
        let culprit =
            offset.and_then(|offset| page.spans.iter().rfind(|(start, _)| *start <= offset));
        rejected(culprit.map_or(first, |(_, span)| *span).into(), &report)
    })
}

/// On failure, gives a report on the Rust file, and the offset in `text` of the first mistake.
fn compile(
    text: &str,
    start: Span,
    indent: &str,
    folder: &Path,
) -> Result<Spec, (Report, Option<usize>)> {
    let loader = Fallback(&Folder(folder), &Files(BUNDLED));
    bytespec_front::compile_with(NAME, text, &loader).map_err(|report| {
        let label = report
            .diagnostics
            .first()
            .and_then(|diagnostic| diagnostic.labels.first());
        let offset = label
            .filter(|label| label.span.file.0 == 0)
            .map(|label| label.span.start);
        let in_place = format!(
            "{}{indent}{text}",
            "\n".repeat(start.line().saturating_sub(1))
        );
        let placed = bytespec_front::compile_with(&start.file(), &in_place, &loader);
        (placed.err().unwrap_or(report), offset)
    })
}

/// Text that is being put back together from tokens.
struct Page {
    text: String,
    line: usize,
    column: usize,
    /// Where the last token ended in the Rust file, unless the next one must join it.
    end: Option<(usize, usize)>,
    /// Each token's offset in `text`.
    spans: Vec<(usize, Span)>,
}

impl Page {
    fn write(&mut self, tokens: TokenStream) {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match &token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::None => ("", ""),
                    };
                    self.put(open, group.span_open());
                    self.write(group.stream());
                    self.put(close, group.span_close());
                }
                TokenTree::Punct(punct) if punct.as_char() == '#' => {
                    let is_inner = tokens.next_if(|next| next.to_string() == "!").is_some();
                    let Some(comment) = tokens.peek().and_then(doc_text) else {
                        self.put("#", punct.span());
                        continue;
                    };
                    tokens.next();
                    for line in comment.split('\n') {
                        self.put(
                            &format!("//{}{line}", if is_inner { '!' } else { '/' }),
                            punct.span(),
                        );
                        self.break_line();
                    }
                }
                TokenTree::Punct(punct) => {
                    self.put(&punct.to_string(), punct.span());
                    self.end.take_if(|_| punct.spacing() == Spacing::Joint);
                }
                other => self.put(&other.to_string(), other.span()),
            }
        }
    }

    /// Tokens that come from another macro have places in no order, and get a space between them.
    fn put(&mut self, text: &str, span: Span) {
        while self.line < span.line() && (self.end.is_some() || self.column == 1) {
            self.break_line();
        }
        let is_adjacent = self
            .end
            .is_none_or(|end| end == (span.line(), span.column()));
        let is_in_place = self.line == span.line() && (self.column == 1 || !is_adjacent);
        let ahead = if is_in_place {
            span.column().saturating_sub(self.column)
        } else {
            0
        };
        let spaces = ahead.max(usize::from(!is_adjacent && self.column > 1));
        self.text.push_str(&" ".repeat(spaces));
        self.spans.push((self.text.len(), span));
        self.text.push_str(text);
        self.column += spaces + text.chars().count();
        self.end = Some((span.end().line(), span.end().column()));
    }

    fn break_line(&mut self) {
        self.text.push('\n');
        (self.line, self.column) = (self.line + 1, 1);
    }
}

/// The text of `[doc = "..."]`, which is how a macro gets a doc comment.
fn doc_text(token: &TokenTree) -> Option<String> {
    let TokenTree::Group(group) = token else {
        return None;
    };
    let parts: Vec<TokenTree> = group.stream().into_iter().collect();
    let [name, _, text] = parts.as_slice() else {
        return None;
    };
    let text = unwrapped(TokenStream::from(text.clone()).into());
    string_value(text.first()?).filter(|_| name.to_string() == "doc")
}
