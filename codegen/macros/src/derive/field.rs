//! A field's type in the spec, with the prefixes that give its count and size.

use bytespec_codegen::derive::{FieldBinding, Record, Source};
use proc_macro2::Span;
use quote::quote;
use syn::{Error, Result};

use super::draft::{Draft, FOREIGN, Pending};
use super::expr::Meaning;
use super::settings::{Setting, Settings, between_commas};
use super::types::{Stored, integer_holder};

/// The settings that are about what is inside all arrays, wherever they stand.
const OF_THE_LEAF: &[&str] = &["args", "encoding", "padded", "terminated"];

fn is_prefix(setting: &Setting) -> bool {
    integer_holder(&setting.value.to_string()).is_some()
}

/// What all members that belong to one field share.
#[derive(Default)]
pub(super) struct Clauses {
    pub(super) endian: Option<Setting>,
    pub(super) condition: Option<Setting>,
}

impl Draft {
    pub(super) fn endian(&mut self, endian: Option<&Setting>) -> Result<()> {
        if let Some(setting) = endian {
            self.page.put(
                &format!(" endian {}", setting.word(&["little", "big", "native"])?),
                setting.span(),
            );
        }
        Ok(())
    }

    /// Prints the condition, and ends the member.
    pub(super) fn end_member(&mut self, clauses: &Clauses) {
        if let Some(condition) = &clauses.condition {
            self.clause(" if", condition);
        }
        self.page.add(",\n");
    }

    /// Gives each prefix a field, and lets its setting name that.
    pub(super) fn prefixes(
        &mut self,
        owner: &str,
        settings: &mut Settings,
        clauses: &Clauses,
    ) -> Result<()> {
        for word in ["size", "count"] {
            let Some(prefix) = settings
                .get(word)
                .filter(|setting| is_prefix(setting))
                .cloned()
            else {
                continue;
            };
            let name = self.fresh(&format!("{owner}_{word}"));
            self.page.put(&format!("{name}:"), prefix.span());
            self.expr(&prefix.value);
            self.endian(clauses.endian.as_ref())?;
            self.end_member(clauses);
            let name = proc_macro2::Ident::new(&name, prefix.span());
            settings.take(word);
            settings.push(Setting::new(word, prefix.span(), quote!(#name)))?;
        }
        Ok(())
    }

    /// Prints a type, using up the settings that are about it. `span` is that of the Rust type.
    pub(super) fn ty(
        &mut self,
        stored: &Stored,
        settings: &mut Settings,
        span: Span,
    ) -> Result<()> {
        let size = settings.take("size");
        match stored {
            Stored::Builtin(tokens) => self.expr(tokens),
            Stored::Text { is_borrowed } => return self.text(*is_borrowed, size, settings, span),
            Stored::Slice => {
                self.page.put(" [u8;", span);
                let repeat = settings.take_one(&["count", "rest"])?;
                self.repeat(repeat, size.is_some(), stored, span)?;
            }
            Stored::Vec(element) => {
                self.element(element, settings, span)?;
                let repeat = settings.take_one(&["count", "rest", "until"])?;
                self.repeat(repeat, size.is_some(), element, span)?;
            }
            Stored::Array(element, length) => {
                self.element(element, settings, span)?;
                self.page.put(&format!(" {length}]"), span);
            }
            Stored::Foreign(index) => {
                let args = settings
                    .take("args")
                    .map(|args| args.value)
                    .unwrap_or_default();
                self.foreign[*index].arguments = between_commas(args.clone()).len();
                self.unknowns += 1;
                self.page.put(&format!(" {FOREIGN}{index}("), span);
                self.expr(&args);
                self.page.add(")");
            }
        }
        if let Some(size) = size {
            self.clause(" within", &size);
        }
        Ok(())
    }

    /// Prints an array up to its `;`.
    fn element(&mut self, element: &Stored, outer: &mut Settings, span: Span) -> Result<()> {
        let mut settings = outer.split(OF_THE_LEAF);
        if let Some(each) = outer.take("each") {
            settings.add(each.value)?;
        }
        self.page.put(" [", span);
        if ["size", "count"]
            .iter()
            .filter_map(|word| settings.get(word))
            .any(is_prefix)
        {
            let name = self.record_name();
            self.page.put(&name, span);
            self.unknowns += usize::from(matches!(element.leaf().0, Stored::Foreign(_)));
            self.pending
                .push(Pending::Element(name, element.clone(), settings, span));
        } else {
            self.is_in_array = true;
            self.ty(element, &mut settings, span)?;
            self.is_in_array = false;
            settings.finish("these elements")?;
        }
        self.page.add(";");
        Ok(())
    }

    pub(super) fn element_item(
        &mut self,
        name: String,
        stored: &Stored,
        mut settings: Settings,
        span: Span,
    ) -> Result<()> {
        self.names.clear();
        let field = self.fresh("value");
        self.page.put(&format!("struct {name} {{\n"), span);
        self.prefixes(&field, &mut settings, &Clauses::default())?;
        self.page.put(&format!("{field}:"), span);
        self.ty(stored, &mut settings, span)?;
        self.page.add("\n}\n");
        let (source, is_borrowed) = (Source::Field(field), stored.is_borrowed());
        let fields = vec![FieldBinding {
            member: quote!(value),
            source,
            flag: None,
            is_borrowed,
            conversion: None,
        }];
        self.records.insert(
            name,
            Record {
                fields,
                ..Record::default()
            },
        );
        settings.finish("these elements")
    }

    fn no_length(&self, span: Span, what: &str, others: &str) -> Error {
        Error::new(
            span,
            match self.is_in_array {
                true => format!(
                    "nothing says where each {what} in here ends\nhelp: add `each(count = u8)` for a prefix, or `each(size = 8)`"
                ),
                false => format!(
                    "nothing says where this {what} ends\nhelp: add `#[bytespec(count = u16)]` for a prefix, `count = field`, {others} or `rest`"
                ),
            },
        )
    }

    /// Prints an array from its `;` on.
    fn repeat(
        &mut self,
        repeat: Option<Setting>,
        has_size: bool,
        element: &Stored,
        span: Span,
    ) -> Result<()> {
        match repeat {
            Some(count) if count.name == "count" => {
                let start = self.page.end();
                self.expr(&count.value);
                self.growable.push(start..self.page.end());
            }
            Some(until) if until.name == "until" => {
                let it = match element.leaf() {
                    (&Stored::Foreign(index), depth) => Meaning::Foreign { index, depth },
                    _ => Meaning::Plain,
                };
                let names = self.names.clone();
                self.names.insert("it".to_owned(), it);
                self.clause(" until", &until);
                self.names = names;
            }
            None if !has_size => return Err(self.no_length(span, "array", "`size`, `until`")),
            rest => self.page.put(" ..", rest.map_or(span, |rest| rest.span())),
        }
        self.page.add("]");
        Ok(())
    }

    fn text(
        &mut self,
        is_borrowed: bool,
        size: Option<Setting>,
        settings: &mut Settings,
        span: Span,
    ) -> Result<()> {
        let encodings: &[&str] = if is_borrowed {
            &["utf8", "ascii"]
        } else {
            &["utf8", "ascii", "latin1", "utf16"]
        };
        let encoding = settings
            .take("encoding")
            .map_or(Ok("utf8".to_owned()), |setting| setting.word(encodings))?;
        self.page.put(&format!(" {encoding}"), span);
        let framing = settings.take_one(&["terminated", "padded", "rest"])?;
        if let Some(framing) = framing.as_ref().filter(|framing| framing.name != "rest") {
            match framing.value.is_empty() {
                true => self.page.put(&format!(" {}", framing.name), framing.span()),
                false => self.call(&format!(" {}", framing.name), framing),
            }
        }
        match (size, settings.take("count")) {
            (Some(_), Some(count)) => {
                return Err(count.error("`size` and `count` exclude each other on a string"));
            }
            (Some(size), None) => self.clause(" within", &size),
            (None, Some(count)) => self.clause(
                if encoding == "utf16" {
                    " within 2 *"
                } else {
                    " within"
                },
                &count,
            ),
            (None, None) if framing.is_none() => {
                return Err(self.no_length(span, "string", "`terminated`"));
            }
            (None, None) => {}
        }
        Ok(())
    }
}
