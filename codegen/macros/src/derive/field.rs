//! A field's type in the spec, with the prefixes that give its count and size.

use bytespec_codegen::derive::{FieldBinding, Record, Source};
use bytespec_front::ast::{
    self, BinaryOp, Carry, Clauses, Ending, Expr, ExprKind, Frame, ItemKind, Repeat, Type, TypeKind,
};
use bytespec_front::ir::Charset;
use proc_macro2::{Ident, Span};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Error, Result};

use super::draft::{Draft, Meaning};
use super::exprs::node;
use super::externs::is_type;
use super::settings::{FRAMES, OF_THE_LEAF, Setting, Settings};
use super::stored::Stored;
use super::types::integer_holder;

fn is_prefix(setting: &Setting) -> bool {
    integer_holder(&setting.value.to_string()).is_some() || is_type(&setting.value)
}

impl Draft {
    /// A setting's value, as an expression.
    pub(super) fn value(&mut self, setting: &Setting) -> Result<Expr> {
        self.page.put("", setting.span());
        self.is_in_checksum = setting.name == "checksum";
        let value = self.parse(&setting.value, Self::expr);
        self.is_in_checksum = false;
        value
    }

    /// Gives each prefix a field with these clauses, and lets its setting name that.
    pub(super) fn prefixes(
        &mut self,
        owner: &str,
        settings: &mut Settings,
        shared: &Clauses,
    ) -> Result<()> {
        for word in ["size", "count"] {
            if let Some(prefix) = settings.get_mut(word).filter(|setting| is_prefix(setting)) {
                if is_type(&prefix.value) {
                    prefix.value = self.own_number(&prefix.value, false, prefix.span());
                }
                let name = self.fresh(&format!("{owner}_{word}"), prefix.span());
                let (ty, field) = (
                    self.parse(&prefix.value, Self::spec_type)?,
                    Ident::new(&name.text, prefix.span()),
                );
                self.push_field(name, ty, shared.clone());
                prefix.value = quote!(#field);
            }
        }
        Ok(())
    }

    /// Builds a type, using up the settings that are about it. `span` is that of the Rust type.
    pub(super) fn ty(
        &mut self,
        stored: &Stored,
        settings: &mut Settings,
        span: Span,
    ) -> Result<Type> {
        match settings.take("via") {
            Some(codecs) => self.coded(stored, &codecs, settings, span),
            None => self.uncoded(stored, settings, false, span),
        }
    }

    /// A type in decoded bytes. The `size` and the frame are about the coded ones.
    fn coded(
        &mut self,
        stored: &Stored,
        codecs: &Setting,
        settings: &mut Settings,
        span: Span,
    ) -> Result<Type> {
        let is_about_each = matches!(stored.leaf(), (Stored::Text { .. }, 1..));
        let frame = if is_about_each {
            None
        } else {
            settings.take_one(FRAMES)?
        };
        let size = settings.take("size");
        let inner = self.uncoded(stored, settings, true, span)?;
        self.page.put("", codecs.span());
        let ty = self.parse(&codecs.value, |draft: &mut Self, input: ParseStream<'_>| {
            draft.via(inner, input)
        })?;
        let ty = self.framed(ty, frame.as_ref(), settings)?;
        match size {
            Some(size) => self.within(ty, |draft| draft.value(&size)),
            None => Ok(ty),
        }
    }

    /// `is_bounded` says that something around it tells where it ends.
    fn uncoded(
        &mut self,
        stored: &Stored,
        settings: &mut Settings,
        is_bounded: bool,
        span: Span,
    ) -> Result<Type> {
        let frame = match stored {
            Stored::Held(..) => None,
            _ if matches!(stored.leaf().0, Stored::Text { .. }) => None,
            _ => settings.take_one(FRAMES)?,
        };
        let (has_size, start) = (
            is_bounded || settings.get("size").is_some() || frame.is_some(),
            self.page.put(" ", span).start,
        );
        let kind = match stored {
            Stored::Builtin(tokens) => self.parse(tokens, Self::spec_type)?.kind,
            Stored::Held(content, _) => return self.uncoded(content, settings, is_bounded, span),
            Stored::Text { is_borrowed } => {
                return self.text(*is_borrowed, settings, is_bounded, span);
            }
            Stored::Slice => {
                let (byte, repeat) = (
                    self.plain_type("u8", span, Vec::new()),
                    settings.take_one(&["count", "rest"])?,
                );
                TypeKind::Array(
                    byte.into(),
                    self.repeat(repeat, has_size, stored, span)?.into(),
                )
            }
            Stored::Vec(element) => {
                let (ty, repeat) = (
                    self.element(element, settings, span)?,
                    settings.take_one(&["count", "rest", "until", "while", "for"])?,
                );
                TypeKind::Array(
                    ty.into(),
                    self.repeat(repeat, has_size, element, span)?.into(),
                )
            }
            Stored::Array(element, length) => {
                let element = self.element(element, settings, span)?;
                let count = Expr {
                    kind: ExprKind::Int(*length as i128),
                    span: self.page.put(" ", span),
                };
                TypeKind::Array(element.into(), Repeat::Count(count).into())
            }
            Stored::Foreign(name) => self.external(name, settings.take("args"), span)?,
        };
        let ty = Type {
            kind,
            span: self.page.since(start),
        };
        let ty = self.framed(ty, frame.as_ref(), settings)?;
        match settings.take("size") {
            Some(size) => self.within(ty, |draft| draft.value(&size)),
            None => Ok(ty),
        }
    }

    /// A type inside one of the [`FRAMES`], if there is one.
    fn framed(
        &mut self,
        ty: Type,
        frame: Option<&Setting>,
        settings: &mut Settings,
    ) -> Result<Type> {
        let Some(frame) = frame else {
            return Ok(ty);
        };
        let ending = match frame.name.to_string().as_str() {
            "terminated" => Some(Ending::Terminated),
            "ends_before" => Some(Ending::Before),
            "through" => Some(Ending::Through),
            _ => None,
        };
        let frame = Frame {
            ending,
            args: Vec::from_iter(
                (!frame.value.is_empty())
                    .then(|| self.value(frame))
                    .transpose()?,
            ),
            may_be_missing: ending.is_some() && settings.take("or_end").is_some(),
        };
        Ok(Type {
            span: self.page.since(ty.span.start),
            kind: TypeKind::Frame(ty.into(), frame.into()),
        })
    }

    /// The list in `carry(...)`, on an array of these elements.
    pub(super) fn carries(&mut self, list: &Setting, element: &Stored) -> Result<Vec<Carry>> {
        let names = self.names.clone();
        self.names.insert("it".to_owned(), meaning(element));
        let carries = self.parse(&list.value, |draft: &mut Self, input: ParseStream<'_>| {
            let mut carries = Vec::new();
            while !input.is_empty() {
                let name = draft.name(input, "a name")?;
                let first = draft.expect(input, "=").and_then(|()| draft.expr(input))?;
                let next = draft
                    .expect(input, "then")
                    .and_then(|()| draft.expr(input))?;
                carries.push(Carry { name, first, next });
                draft.eat(input, ",");
            }
            Ok(carries)
        });
        self.names = names;
        carries
    }

    /// What is in `for(...)`.
    fn partners(&mut self, input: ParseStream<'_>) -> Result<Repeat> {
        let element = self.name(input, "a name")?;
        self.expect(input, "in")?;
        Ok(Repeat::For {
            element,
            source: self.expr(input)?,
            filter: self.after(input, "if")?,
        })
    }

    /// Declares a type that the checker cannot see, with a parameter for each argument.
    pub(super) fn external(
        &mut self,
        name: &str,
        args: Option<Setting>,
        span: Span,
    ) -> Result<TypeKind> {
        let name = self.named(name, span);
        let args = self.parse(
            &args.map(|args| args.value).unwrap_or_default(),
            |draft: &mut Self, input: ParseStream<'_>| draft.list(input, Self::argument),
        )?;
        let (args, params) = args.into_iter().unzip();
        let item = ast::Struct {
            name: name.clone(),
            params,
            members: Vec::new(),
            is_external: true,
        };
        self.declare(name.span, ItemKind::Struct(item));
        self.unknowns += 1;
        Ok(TypeKind::Named(name, args))
    }

    fn element(&mut self, element: &Stored, outer: &mut Settings, span: Span) -> Result<Type> {
        let mut settings = outer.split(OF_THE_LEAF);
        if matches!(element.leaf().0, Stored::Text { .. }) {
            settings.append(outer.split(&["ends_before", "through", "or_end"]))?;
        }
        if let Some(each) = outer.take("each") {
            settings.add(each.value)?;
        }
        let has_prefix = ["size", "count"]
            .iter()
            .filter_map(|word| settings.get(word))
            .any(is_prefix);
        let was_in_array = std::mem::replace(&mut self.is_in_array, !has_prefix);
        let ty = match has_prefix {
            true => self.prefixed(element, &mut settings, span)?,
            false => self.ty(element, &mut settings, span)?,
        };
        self.is_in_array = was_in_array;
        settings.finish("these elements").map(|()| ty)
    }

    /// An element with a prefix is a struct of its own.
    fn prefixed(&mut self, stored: &Stored, settings: &mut Settings, span: Span) -> Result<Type> {
        let (outer_names, outer_members) = (
            std::mem::take(&mut self.names),
            std::mem::take(&mut self.members),
        );
        let (record, field) = (self.record_name(), self.fresh("value", span));
        self.prefixes(&field.text, settings, &Clauses::default())?;
        let (ty, source) = (
            self.ty(stored, settings, span)?,
            Source::Field(field.text.clone()),
        );
        self.push_field(field, ty, Clauses::default());
        let members = std::mem::replace(&mut self.members, outer_members);
        self.names = outer_names;
        let name = self.named(&record, span);
        self.declare(
            name.span,
            ItemKind::Struct(ast::Struct {
                name,
                params: Vec::new(),
                members,
                is_external: false,
            }),
        );
        let fields = vec![stored.bound(FieldBinding::new(quote!(value), source))];
        self.records.insert(
            record.clone(),
            Record {
                fields,
                ..Record::default()
            },
        );
        Ok(self.plain_type(&record, span, Vec::new()))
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

    fn repeat(
        &mut self,
        repeat: Option<Setting>,
        has_size: bool,
        element: &Stored,
        span: Span,
    ) -> Result<Repeat> {
        Ok(match repeat {
            Some(count) if count.name == "count" => {
                let count = self.value(&count)?;
                self.growable.push(count.span);
                Repeat::Count(count)
            }
            Some(until) if until.name == "until" => {
                let names = self.names.clone();
                self.names.insert("it".to_owned(), meaning(element));
                let test = self.value(&until)?;
                self.names = names;
                Repeat::Until(test)
            }
            Some(test) if test.name == "while" => Repeat::While(self.value(&test)?),
            Some(each) if each.name == "for" => self.parse(&each.value, Self::partners)?,
            None if !has_size => return Err(self.no_length(span, "array", "`size`, `until`")),
            rest => {
                self.page.put(" ", rest.map_or(span, |rest| rest.span()));
                Repeat::ToEnd
            }
        })
    }

    fn text(
        &mut self,
        is_borrowed: bool,
        settings: &mut Settings,
        is_bounded: bool,
        span: Span,
    ) -> Result<Type> {
        let mut encodings = vec!["utf8", "ascii"];
        if !is_borrowed {
            encodings.extend(["latin1", "utf16"]);
            encodings.extend(Charset::ALL.iter().map(|charset| charset.name));
        }
        let encoding = settings
            .take("encoding")
            .map_or(Ok("utf8".to_owned()), |setting| setting.word(&encodings))?;
        let (ty, framing) = (
            self.plain_type(&encoding, span, Vec::new()),
            settings.take_one(&[FRAMES, &["rest"]].concat())?,
        );
        let ty = self.framed(
            ty,
            framing.as_ref().filter(|framing| framing.name != "rest"),
            settings,
        )?;
        match (settings.take("size"), settings.take("count")) {
            (Some(_), Some(count)) => {
                Err(count.error("`size` and `count` exclude each other on a string"))
            }
            (None, Some(count)) if encoding == "utf16" => self.within(ty, |draft| {
                let count = draft.value(&count)?;
                Ok(node(
                    ExprKind::Binary(
                        BinaryOp::Mul,
                        node(ExprKind::Int(2), &count).into(),
                        count.clone().into(),
                    ),
                    &count,
                ))
            }),
            (Some(size), None) | (None, Some(size)) => self.within(ty, |draft| draft.value(&size)),
            (None, None) if framing.is_none() && !is_bounded => {
                Err(self.no_length(span, "string", "`terminated`"))
            }
            (None, None) => Ok(ty),
        }
    }
}

/// What the name of such a value means in an expression.
pub(super) fn meaning(stored: &Stored) -> Meaning {
    match stored.leaf() {
        (Stored::Foreign(name), depth) => Meaning::Foreign {
            name: name.clone(),
            depth,
        },
        _ => Meaning::Plain,
    }
}
