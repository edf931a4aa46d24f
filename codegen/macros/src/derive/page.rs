//! The way from a place in the syntax tree back to a Rust token, and the checker's mistakes on those tokens.

use bytespec_front::diagnostic::Diagnostic;
use bytespec_front::source::{self, FileId};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::Error;
use syn::ext::IdentExt;

/// The spec's words for what a user of the derive writes otherwise.
const WORDING: &[(&str, &str)] = &[
    (", or find what follows with `from end`", ""),
    ("`within`", "`size`"),
    ("under `if ", "under `if = "),
    ("`where`", "`assert`"),
    ("`= value`", "`value`"),
    ("`=`", "`value`"),
    ("`aligned ", "`aligned = "),
    ("`align ", "`align = "),
];

/// The code of an arm that is never taken. An enum is the only `match` that the macro builds.
const UNREACHABLE_ARM: u16 = 404;

/// The tokens that the tree was built from, in one line. The tree's spans are ranges of it, and a failed
/// test quotes it.
#[derive(Default)]
pub(super) struct Page {
    text: String,
    /// Where each part starts in the text.
    parts: Vec<(usize, Span)>,
}

impl Page {
    pub(super) fn put(&mut self, text: &str, span: Span) -> source::Span {
        let start = self.end();
        self.parts.push((start, span));
        self.text.push_str(text);
        self.since(start)
    }

    /// Puts Rust tokens, with no spaces between them.
    pub(super) fn quote(&mut self, tokens: &impl ToTokens) {
        for token in tokens.to_token_stream() {
            self.put(&token.to_string(), token.span());
        }
    }

    pub(super) fn space(&mut self) {
        if !self.text.ends_with(' ') {
            self.text.push(' ');
        }
    }

    pub(super) fn whole(&self) -> &str {
        &self.text
    }

    pub(super) fn text(&self, span: source::Span) -> String {
        self.text[span.start..span.end].trim().to_owned()
    }

    /// From `start` to here.
    pub(super) fn since(&self, start: usize) -> source::Span {
        source::Span {
            file: FileId::ROOT,
            start,
            end: self.end(),
        }
    }

    pub(super) fn end(&self) -> usize {
        self.text.len()
    }

    pub(super) fn span_at(&self, offset: usize) -> Span {
        let part = self.parts.iter().rfind(|(start, _)| *start <= offset);
        part.map_or_else(Span::call_site, |(_, span)| *span)
    }

    /// The checker's mistakes, each on the tokens that it is about.
    pub(super) fn errors(&self, diagnostics: &[Diagnostic], subject: &Ident) -> Error {
        let mut seen = Vec::new();
        // A variant that is never chosen also upsets the checks that stand around an enum's `match`.
        let has_dead_variant = diagnostics
            .iter()
            .any(|diagnostic| diagnostic.code == UNREACHABLE_ARM);
        let causes = diagnostics
            .iter()
            .filter(|diagnostic| !has_dead_variant || diagnostic.code == UNREACHABLE_ARM);
        let errors = causes.filter_map(|diagnostic| {
            let label = diagnostic.labels.first();
            let (start, end) = label.map_or((0, 0), |label| (label.span.start, label.span.end));
            let message =
                words(diagnostic).replace(bytespec_codegen::derive::ROOT, &subject.to_string());
            // What the variants of an enum share is checked once for each.
            if seen.contains(&message) {
                return None;
            }
            seen.push(message.clone());
            let ends = [start, end.saturating_sub(1).max(start)]
                .map(|offset| Ident::new("_", self.span_at(offset)));
            Some(Error::new_spanned(
                ends.into_iter()
                    .map(proc_macro2::TokenTree::from)
                    .collect::<TokenStream>(),
                message,
            ))
        });
        let all = errors.reduce(|mut all, next| {
            all.combine(next);
            all
        });
        all.unwrap_or_else(|| Error::new(subject.span(), "this layout has a mistake"))
    }
}

/// A diagnostic as one message, in the derive's terms.
fn words(diagnostic: &Diagnostic) -> String {
    let remark = diagnostic
        .labels
        .first()
        .map_or("", |label| label.text.as_str());
    if diagnostic.code == UNREACHABLE_ARM {
        return format!(
            "this variant is never chosen: {}",
            remark.replace("arms", "variants")
        );
    }
    let mut message = diagnostic.message.clone();
    if remark != "used here" && !message.contains(remark.trim_start_matches("this is ")) {
        message = format!("{message}: {remark}");
    }
    message.extend(diagnostic.hint.iter().map(|hint| format!("\nhelp: {hint}")));
    WORDING
        .iter()
        .fold(message, |text, (spec, derive)| text.replace(spec, derive))
}

/// A Rust name as a spec has it, in ASCII.
pub(super) fn spec_name(name: &Ident) -> String {
    let spell = |letter: char| match letter.is_ascii() {
        true => letter.to_string(),
        false => format!("u{:x}", u32::from(letter)),
    };
    name.unraw().to_string().chars().map(spell).collect()
}
