//! The spec that a user's type stands for, while it is written and checked.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bytespec_codegen::derive::{Foreign, Param, Record};
use bytespec_front::ir::Spec;
use bytespec_front::source::{self, FileId, SourceFile, Sources};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Error, Result, Type};

use super::bits::BitGroup;
use super::coerce;
use super::expr::{FOREIGN_VALUE, Meaning, Names};
use super::page::{Page, spec_name};
use super::settings::{Setting, Settings, between_commas};
use super::types::{Stored, integer_holder};
use crate::tokens::is_punct;

/// The names of the spec's structs start with one of these, which no user would choose.
pub(super) const RECORD: &str = "Record__";
pub(super) const FOREIGN: &str = "Foreign__";

pub(super) struct ForeignDraft {
    pub(super) binding: Foreign,
    pub(super) arguments: usize,
}

/// An item that is printed after the struct that needs it.
pub(super) enum Pending {
    Bits(BitGroup),
    /// An element with a prefix: its record's name, its type and its settings.
    Element(String, Stored, Settings, Span),
}

#[derive(Default)]
pub(super) struct Draft {
    pub(super) page: Page,
    /// What the names mean in the struct that is being printed.
    pub(super) names: Names,
    pub(super) params: Vec<Param>,
    /// The parameters that the checker sees, as they were written.
    native_params: Vec<(Ident, TokenStream)>,
    pub(super) is_msb_first: bool,
    /// The type that is being printed is an element.
    pub(super) is_in_array: bool,
    pub(super) records: HashMap<String, Record>,
    record_count: usize,
    pub(super) foreign: Vec<ForeignDraft>,
    pub(super) constants: Vec<TokenStream>,
    /// How often this struct named a foreign type or a constant. Past one, the checker cannot prove a size.
    pub(super) unknowns: usize,
    pub(super) pending: Vec<Pending>,
    /// The counts of `Vec`s, in the text.
    pub(super) growable: Vec<Range<usize>>,
    /// Each test in the text, and how the user wrote it.
    pub(super) tests: Vec<(Range<usize>, String)>,
    /// The runs of bits that the checker takes for `bool`s.
    pub(super) single_bits: HashSet<String>,
}

impl Draft {
    pub(super) fn declare_params(&mut self, setting: &Setting) -> Result<()> {
        for declaration in between_commas(setting.value.clone()) {
            let tokens: Vec<TokenTree> = declaration.clone().into_iter().collect();
            let (name, first) = match tokens.as_slice() {
                [TokenTree::Ident(name), colon, first, ..] if is_punct(colon, ':') => {
                    (name.clone(), first)
                }
                _ => {
                    return Err(Error::new_spanned(
                        declaration,
                        "a parameter is `name: Type`, or lists its values as in `word: 4 | 8`",
                    ));
                }
            };
            let domain: TokenStream = tokens[2..].iter().cloned().collect();
            let is_native = match first {
                TokenTree::Ident(word) if word == "usize" || word == "isize" => {
                    return Err(Error::new(
                        word.span(),
                        "a parameter has a fixed width; use `u64` or `i64`",
                    ));
                }
                TokenTree::Ident(word) => {
                    word == "bool"
                        || (tokens.len() == 3 && integer_holder(&word.to_string()).is_some())
                }
                other => !is_punct(other, ':'),
            };
            if self.params.iter().any(|param| param.name == name) {
                return Err(Error::new(
                    name.span(),
                    format!("`{name}` is declared twice"),
                ));
            }
            self.native_params
                .extend(is_native.then(|| (name.clone(), domain.clone())));
            self.params.push(Param {
                name,
                foreign: (!is_native).then_some(domain),
            });
        }
        Ok(())
    }

    pub(super) fn add_foreign(&mut self, ty: &Type) -> usize {
        let binding = Foreign {
            ty: ty.to_token_stream(),
            span: ty.span(),
            values: HashMap::new(),
        };
        self.foreign.push(ForeignDraft {
            binding,
            arguments: 0,
        });
        self.foreign.len() - 1
    }

    pub(super) fn record_name(&mut self) -> String {
        self.record_count += 1;
        format!("{RECORD}{}", self.record_count - 1)
    }

    /// Starts a struct that takes the type's parameters, and returns its name.
    pub(super) fn open(&mut self, span: Span) -> String {
        let name = self.record_name();
        self.names.clear();
        self.unknowns = 0;
        self.page.put(&format!("struct {name}("), span);
        for (param, domain) in self.native_params.clone() {
            self.page
                .put(&format!("{}:", spec_name(&param)), param.span());
            self.expr(&domain);
            self.page.add(", ");
        }
        self.page.add(") {\n");
        let meaning = |param: &Param| {
            if param.foreign.is_some() {
                Meaning::ForeignParam
            } else {
                Meaning::Plain
            }
        };
        self.names = self
            .params
            .iter()
            .map(|param| (spec_name(&param.name), meaning(param)))
            .collect();
        name
    }

    /// Ends a struct, and prints the items that it needs.
    pub(super) fn close(&mut self) -> Result<()> {
        self.page.add("}\n");
        while let Some(item) = self.pending.pop() {
            match item {
                Pending::Bits(group) => self.bits_item(&group),
                Pending::Element(name, stored, settings, span) => {
                    self.element_item(name, &stored, settings, span)?
                }
            }
        }
        Ok(())
    }

    /// `name`, with as many `_` after it as it takes to be new in this struct.
    pub(super) fn fresh(&mut self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.names.contains_key(&name) {
            name.push('_');
        }
        self.names.insert(name.clone(), Meaning::Plain);
        name
    }

    /// To the checker, a foreign type has any size, depends on the byte order, and has an integer for each
    /// value that is taken from it.
    fn stand_ins(&mut self) {
        for (index, ForeignDraft { binding, arguments }) in self.foreign.iter().enumerate() {
            let params: String = (0..*arguments)
                .map(|index| format!("p{index}: i64, "))
                .collect();
            let values = (0..binding.values.len().max(1))
                .map(|index| format!("{FOREIGN_VALUE}{index}: i128 if lead == 1 else 0, "));
            let values: String = values.collect();
            let text = format!(
                "struct {FOREIGN}{index}({params}) {{ lead: zeros(..), {values}tail: zeros(..) }}\n"
            );
            self.page.put(&text, binding.span);
        }
    }

    /// Parses and checks the text.
    pub(super) fn check(&mut self, subject: &Ident) -> Result<Spec> {
        self.stand_ins();
        let text = &self.page.text;
        let mut file = bytespec_front::parse(FileId::ROOT, text)
            .map_err(|mistakes| self.page.errors(&mistakes, subject))?;
        coerce::finish(&mut file, self);
        let sources = Sources {
            files: vec![SourceFile::new(&subject.to_string(), None, text)],
        };
        let growable = self.growable.iter().map(|range| source::Span {
            file: FileId::ROOT,
            start: range.start,
            end: range.end,
        });
        bytespec_front::check_with_growable(sources, &[file], growable.collect())
            .map_err(|report| self.page.errors(&report.diagnostics, subject))
    }
}
