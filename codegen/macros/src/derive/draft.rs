//! The spec that a user's type stands for, while its syntax tree is built.

use std::collections::HashMap;

use bytespec_codegen::derive::{Foreign, Opaque, Param, Record};
use bytespec_front::ast::{
    self, Clauses, Expr, ItemKind, Member, MemberKind, Name, Type, TypeKind,
};
use bytespec_front::ir::Spec;
use bytespec_front::source::{self, SourceFile, Sources};
use proc_macro2::{Ident, Span, TokenStream};
use syn::Result;

use super::page::{Page, spec_name};
use super::stored::Stored;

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
    /// A value of the external type of this name, inside this many arrays.
    Foreign { name: String, depth: usize },
    /// A parameter of a foreign type.
    ForeignParam,
    /// A parameter that is a range of the holder's fields.
    Range,
}

#[derive(Default)]
pub(super) struct Draft {
    pub(super) page: Page,
    items: Vec<ast::Item>,
    /// Those of the struct that is being built.
    pub(super) members: Vec<Member>,
    /// What the names mean there.
    pub(super) names: HashMap<String, Meaning>,
    /// What each field there, and each parameter that borrows, is made of.
    pub(super) sequences: HashMap<String, Stored>,
    /// How often it named a foreign type or a Rust value. Past one, the checker cannot prove a size.
    pub(super) unknowns: usize,
    pub(super) params: Vec<Param>,
    /// The parameters that the checker sees.
    pub(super) native_params: Vec<ast::Param>,
    /// Those of them that are text, bytes, arrays or ranges.
    pub(super) borrowed: Vec<(String, Meaning)>,
    pub(super) is_msb_first: bool,
    /// The type that is being built is an element.
    pub(super) is_in_array: bool,
    /// Names stand for the bytes of fields, and not for their values.
    pub(super) is_in_range: bool,
    pub(super) records: HashMap<String, Record>,
    record_count: usize,
    pub(super) foreign: HashMap<String, Foreign>,
    pub(super) calls: Vec<Opaque>,
    /// The Rust type of each `extern` item, by its name.
    pub(super) externs: HashMap<String, TokenStream>,
    /// The user's checksums that wait for their field's type.
    pub(super) undeclared_sums: Vec<Name>,
    /// The setting that is being parsed is `checksum`.
    pub(super) is_in_checksum: bool,
    /// The counts of `Vec`s.
    pub(super) growable: Vec<source::Span>,
}

impl Draft {
    /// The name of the next struct, which no user would choose.
    pub(super) fn record_name(&mut self) -> String {
        self.record_count += 1;
        format!("Record__{}", self.record_count - 1)
    }

    /// Starts a struct that takes the type's parameters, and returns its name.
    pub(super) fn open(&mut self) -> String {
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
        self.names.extend(self.borrowed.iter().cloned());
        self.unknowns = 0;
        self.record_name()
    }

    /// Ends a struct that [`open`](Self::open) started.
    pub(super) fn close(&mut self, name: &str, span: Span) {
        let (params, members) = (
            self.native_params.clone(),
            std::mem::take(&mut self.members),
        );
        let name = self.named(name, span);
        self.declare(
            name.span,
            ItemKind::Struct(ast::Struct {
                name,
                params,
                members,
                is_external: false,
            }),
        );
    }

    pub(super) fn declare(&mut self, span: source::Span, kind: ItemKind) {
        self.items.push(ast::Item { kind, span });
    }

    /// Adds a member that starts at this place on the page.
    pub(super) fn push(&mut self, kind: MemberKind, start: usize) {
        self.members.push(Member {
            kind,
            span: self.page.since(start),
        });
    }

    pub(super) fn push_field(&mut self, name: Name, ty: Type, clauses: Clauses) {
        let start = name.span.start;
        self.declare_sums(&ty);
        self.push(
            MemberKind::Field(ast::Field { name, ty, clauses }.into()),
            start,
        );
    }

    /// A type that is only a name, with its arguments.
    pub(super) fn plain_type(&mut self, name: &str, span: Span, args: Vec<Expr>) -> Type {
        let name = self.named(name, span);
        Type {
            span: name.span,
            kind: TypeKind::Named(name, args),
        }
    }

    pub(super) fn within(
        &mut self,
        inner: Type,
        size: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Type> {
        let (start, size) = (inner.span.start, size(self)?);
        Ok(Type {
            kind: TypeKind::Within(inner.into(), size.into()),
            span: self.page.since(start),
        })
    }

    /// `name`, with as many `_` after it as it takes to be new in this struct.
    pub(super) fn fresh(&mut self, name: &str, span: Span) -> Name {
        let mut name = name.to_owned();
        while self.names.contains_key(&name) {
            name.push('_');
        }
        self.names.insert(name.clone(), Meaning::Plain);
        self.named(&name, span)
    }

    pub(super) fn finish(&mut self, subject: &Ident) -> Result<Spec> {
        let file = ast::File {
            items: std::mem::take(&mut self.items),
            ..ast::File::default()
        };
        let text = self.page.whole().to_owned();
        let sources = Sources {
            files: vec![SourceFile {
                name: subject.to_string(),
                path: None,
                text,
            }],
        };
        bytespec_front::check_with_growable(sources, &[file], self.growable.clone())
            .map_err(|report| self.page.errors(&report.diagnostics, subject))
    }
}
