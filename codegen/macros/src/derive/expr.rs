//! Expressions in settings. They go to the spec's parser as they are, apart from the Rust values in them
//! that the checker cannot see, each of which becomes an unknown integer.

use std::collections::HashMap;

use bytespec_codegen::derive::{ForeignValue, Query, constant_names};
use bytespec_front::ir::Algorithm;
use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::quote;

use super::draft::Draft;
use super::page::{Page, spec_name};
use super::settings::Setting;
use crate::tokens::{is_punct, unwrapped};

/// The fields of a stand-in start with this.
pub(super) const FOREIGN_VALUE: &str = "value__";

/// What a name stands for in an expression.
#[derive(Clone)]
pub(super) enum Meaning {
    /// A field or a parameter that the checker knows all about.
    Plain,
    /// A run of the `bits` in this field.
    Bits {
        group: String,
        /// The checker takes its one bit for a `bool`, but the user's field is not one.
        needs_cast: bool,
    },
    /// A foreign value, inside this many arrays.
    Foreign { index: usize, depth: usize },
    /// A parameter of a foreign type.
    ForeignParam,
}

pub(super) type Names = HashMap<String, Meaning>;

/// Whether the tokens that are printed name values or ranges of fields.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Values,
    Ranges,
    /// For a message.
    Verbatim,
}

/// The number of tokens in the `.field` and `.getter()` parts that `tokens` starts with.
fn accesses(tokens: &[TokenTree]) -> usize {
    match tokens {
        [
            TokenTree::Punct(dot),
            TokenTree::Ident(_) | TokenTree::Literal(_),
            rest @ ..,
        ] if dot.as_char() == '.' => {
            let call = usize::from(
                matches!(rest.first(), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis),
            );
            2 + call + accesses(&rest[call..])
        }
        _ => 0,
    }
}

/// The number of tokens in the `::name` parts that `tokens` starts with.
fn segments(tokens: &[TokenTree]) -> usize {
    match tokens {
        [first, second, TokenTree::Ident(_), rest @ ..]
            if is_punct(first, ':') && is_punct(second, ':') =>
        {
            3 + segments(rest)
        }
        _ => 0,
    }
}

fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

fn takes_ranges(function: &str) -> bool {
    matches!(function, "size_of" | "offset_of") || Algorithm::named(function).is_some()
}

impl Draft {
    /// Prints an expression, a pattern or a list of them.
    pub(super) fn expr(&mut self, tokens: &TokenStream) {
        self.page.add(" ");
        self.print(tokens.clone(), Mode::Values);
    }

    /// Prints `before`, and a setting's value as one operand.
    pub(super) fn clause(&mut self, before: &str, setting: &Setting) {
        // A name is left in parentheses, or the parser could take it for a keyword.
        if let [TokenTree::Literal(_)] = unwrapped(setting.value.clone()).as_slice() {
            self.page.put(before, setting.span());
            self.expr(&setting.value);
        } else {
            self.call(before, setting);
        }
    }

    /// Prints `before`, and a setting's value in parentheses.
    pub(super) fn call(&mut self, before: &str, setting: &Setting) {
        self.page.put(before, setting.span());
        let first = setting.value.clone().into_iter().next();
        self.page
            .put(" (", first.map_or(setting.span(), |token| token.span()));
        self.print(setting.value.clone(), Mode::Values);
        self.page.add(")");
    }

    /// Prints `keyword` and a test, and keeps the test as the user wrote it for the error that it gives.
    pub(super) fn test(&mut self, keyword: &str, setting: &Setting) {
        self.page.put(keyword, setting.span());
        let start = self.page.end();
        self.expr(&setting.value);
        let page = std::mem::take(&mut self.page);
        self.print(setting.value.clone(), Mode::Verbatim);
        let Page { text, .. } = std::mem::replace(&mut self.page, page);
        self.tests.push((
            start..self.page.end(),
            text.trim_end_matches(" else unsupported").to_owned(),
        ));
    }

    fn print(&mut self, tokens: TokenStream, mode: Mode) {
        let tokens = unwrapped(tokens);
        let (mut index, mut is_glued) = (0, true);
        while let Some(token) = tokens.get(index) {
            let previous = index.checked_sub(1).map(|index| &tokens[index]);
            let follows_operand = match previous {
                Some(TokenTree::Ident(word)) => {
                    !["if", "else", "in"].iter().any(|keyword| word == keyword)
                }
                Some(TokenTree::Punct(_)) | None => false,
                Some(_) => true,
            };
            let clings = match token {
                TokenTree::Punct(punct) => {
                    matches!(punct.as_char(), ',' | ';' | ':')
                        || (punct.as_char() == '.' && follows_operand)
                }
                TokenTree::Group(group) => {
                    follows_operand
                        && matches!(
                            group.delimiter(),
                            Delimiter::Parenthesis | Delimiter::Bracket
                        )
                }
                _ => false,
            };
            if !is_glued && !clings {
                self.page.add(" ");
            }
            let is_member = self.page.text.ends_with('.') && !self.page.text.ends_with("..");
            is_glued = false;
            index += 1;
            match token {
                TokenTree::Group(group) => {
                    let is_range = matches!(previous, Some(TokenTree::Ident(name)) if takes_ranges(&name.to_string()));
                    self.group(
                        group,
                        if is_range && mode == Mode::Values {
                            Mode::Ranges
                        } else {
                            mode
                        },
                    );
                }
                TokenTree::Punct(punct) => {
                    self.page.put(&punct.to_string(), punct.span());
                    let is_prefix = matches!(punct.as_char(), '-' | '!' | '~') && !follows_operand;
                    let is_tight = [".", "::", "..="]
                        .iter()
                        .any(|end| self.page.text.ends_with(end));
                    is_glued = punct.spacing() == Spacing::Joint || is_prefix || is_tight;
                }
                TokenTree::Ident(name) if mode != Mode::Verbatim && !is_member => {
                    index += self.name(name, &tokens[index..], mode)
                }
                TokenTree::Ident(name) => self.page.put(&spec_name(name), name.span()),
                TokenTree::Literal(literal) => self.page.put(&literal.to_string(), literal.span()),
            }
        }
    }

    fn group(&mut self, group: &Group, mode: Mode) {
        let (open, close) = match group.delimiter() {
            Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
            Delimiter::Brace => ("{ ", " }"),
            Delimiter::Bracket => ("[", "]"),
        };
        self.page.put(open, group.span_open());
        self.print(group.stream(), mode);
        self.page.put(close, group.span_close());
    }

    /// Prints what starts with a name, and returns the number of tokens of `rest` that belong to it.
    fn name(&mut self, name: &Ident, rest: &[TokenTree], mode: Mode) -> usize {
        let (text, span) = (spec_name(name), name.span());
        let is_label = segments(rest) == 0 && rest.first().is_some_and(|next| is_punct(next, ':'));
        let call = match rest.first() {
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis => {
                Some(group)
            }
            _ => None,
        };
        let meaning = self
            .names
            .get(&text)
            .filter(|_| call.is_none() && segments(rest) == 0)
            .cloned();
        match (meaning, mode) {
            _ if is_label => self.page.put(&text, span),
            (Some(Meaning::Bits { group, .. }), Mode::Ranges) => self.page.put(&group, span),
            (_, Mode::Ranges) | (Some(Meaning::Plain), _) => self.page.put(&text, span),
            (Some(Meaning::Bits { group, needs_cast }), _) => {
                let run = format!("{group}.{text}");
                self.page.put(
                    &if needs_cast {
                        format!("int({run})")
                    } else {
                        run
                    },
                    span,
                );
            }
            (Some(Meaning::ForeignParam), _) => {
                let path = stream(&rest[..accesses(rest)]);
                self.constant(quote!(params.#name #path), span);
                return accesses(rest);
            }
            (Some(Meaning::Foreign { .. }), _) => {
                return self.foreign_value(name, rest, Query::Number);
            }
            (None, _) => return self.unknown_name(name, rest, call),
        }
        0
    }

    fn unknown_name(&mut self, name: &Ident, rest: &[TokenTree], call: Option<&Group>) -> usize {
        let text = spec_name(name);
        let query = [("len", Query::Len), ("sum", Query::Sum)]
            .into_iter()
            .find(|(word, _)| text == *word);
        if let Some(((_, query), call)) = query.zip(call)
            && let [TokenTree::Ident(root), tail @ ..] = unwrapped(call.stream()).as_slice()
            && self
                .foreign_access(root, tail)
                .is_some_and(|(_, depth)| depth + accesses(&tail[depth..]) == tail.len())
        {
            self.foreign_value(root, tail, query);
            return 1;
        }
        if let (true, Some(block @ TokenTree::Group(_))) = (text == "const", rest.first()) {
            self.constant(quote!(#name #block), block.span());
            return 1;
        }
        let length = segments(rest);
        if length > 0 || text.starts_with(|first: char| first.is_ascii_uppercase()) {
            let path = stream(&rest[..length]);
            self.constant(quote!(#name #path), name.span());
        } else {
            self.page.put(&text, name.span());
        }
        length
    }

    /// The foreign type that a name and the indices after it lead to, and the number of those.
    fn foreign_access(&self, name: &Ident, rest: &[TokenTree]) -> Option<(usize, usize)> {
        let &Meaning::Foreign { index, depth } = self.names.get(&spec_name(name))? else {
            return None;
        };
        let is_index = |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket);
        rest.get(..depth)?
            .iter()
            .all(is_index)
            .then_some((index, depth))
    }

    fn foreign_value(&mut self, name: &Ident, rest: &[TokenTree], query: Query) -> usize {
        self.page.put(&spec_name(name), name.span());
        let Some((index, depth)) = self.foreign_access(name, rest) else {
            return 0;
        };
        self.print(stream(&rest[..depth]), Mode::Values);
        let end = depth + accesses(&rest[depth..]);
        let values = &mut self.foreign[index].binding.values;
        let (path, span) = (stream(&rest[depth..end]), name.span());
        // One name for one value lets the checker see that two conditions are the same.
        let known = values
            .iter()
            .find(|(_, value)| value.query == query && value.path.to_string() == path.to_string());
        let field = known.map_or(format!("{FOREIGN_VALUE}{}", values.len()), |(field, _)| {
            field.clone()
        });
        self.page.add(&format!(".{field}"));
        values
            .entry(field)
            .or_insert(ForeignValue { path, query, span });
        end
    }

    fn constant(&mut self, value: TokenStream, span: Span) {
        let known = self
            .constants
            .iter()
            .position(|known| known.to_string() == value.to_string());
        let [above, below] = constant_names(known.unwrap_or(self.constants.len()));
        self.constants.extend(known.is_none().then_some(value));
        self.page.put(&format!("({above} - {below})"), span);
        self.unknowns += 1;
    }
}
