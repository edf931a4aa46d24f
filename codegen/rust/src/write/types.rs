//! Writing a value of one type.

use bytespec_front::ir::{self, Array, ExtentId, Field, Match, Repeat, StructId, Type};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use super::is_plain;
use crate::expr::is_scalar;
use crate::owned::variant_name;
use crate::params::is_derived;
use crate::read::codec_tokens;
use crate::scope::Scope;

/// An owned value that is being written.
pub(super) enum Value {
    /// An expression for the value itself.
    Place(TokenStream),
    /// A local that borrows it.
    Reference(Ident),
}

impl Value {
    pub(super) fn copied(&self) -> TokenStream {
        match self {
            Self::Place(place) => place.clone(),
            Self::Reference(local) => quote!(*#local),
        }
    }

    pub(super) fn borrowed(&self) -> TokenStream {
        match self {
            Self::Place(place) => quote!(&#place),
            Self::Reference(local) => quote!(#local),
        }
    }

    fn receiver(&self) -> TokenStream {
        match self {
            Self::Place(place) => place.clone(),
            Self::Reference(local) => quote!(#local),
        }
    }
}

/// Statements as an expression of the type `Result<()>`. A lone `call()?;` becomes `call()`.
pub(super) fn as_result(statements: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = statements.clone().into_iter().collect();
    let is = |token: &TokenTree, symbol| matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol);
    match tokens.as_slice() {
        [TokenTree::Ident(first), call @ .., question, end]
            if first == "w"
                && is(question, '?')
                && is(end, ';')
                && !call.iter().any(|token| is(token, ';')) =>
        {
            quote!(#first #(#call)*)
        }
        _ => quote!({ #statements Ok(()) }),
    }
}

impl Scope<'_> {
    /// Statements that write `value`. Each call on `w` that can fail has the type `Result<()>`.
    pub(super) fn write_type(&self, field: &Field, ty: &Type, value: &Value) -> TokenStream {
        let (order, copied, borrowed, receiver) = (
            self.order(field.order),
            value.copied(),
            value.borrowed(),
            value.receiver(),
        );
        match ty {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) => {
                let (order, encoding) = (
                    self.scalar_order(*scalar, field.order),
                    self.cx.encoding(*scalar),
                );
                let raw = self.raw(*scalar, copied);
                quote!(w.scalar::<#encoding>(#raw, #order)?;)
            }
            Type::Number(ir::Number {
                encoding: ir::NumberEncoding::Width(width),
                value: ir::Scalar::Int(ir::Int { is_signed, .. }),
            }) => {
                let (width, method) = (
                    self.size(width),
                    if *is_signed {
                        quote!(int)
                    } else {
                        quote!(uint)
                    },
                );
                quote!(w.#method(#width, #copied, #order)?;)
            }
            Type::Number(ir::Number {
                encoding:
                    ir::NumberEncoding::Code(ir::NumberCode {
                        runtime: "Sleb128", ..
                    }),
                ..
            }) => quote!(w.sleb128(#copied);),
            Type::Number(ir::Number {
                encoding:
                    ir::NumberEncoding::Code(ir::NumberCode {
                        runtime: "Uleb128", ..
                    }),
                ..
            }) => quote!(w.uleb128(#copied);),
            Type::Bytes { count, inline } => {
                let observe = count
                    .filter(|_| inline.is_none())
                    .map(|count| self.observe(count, quote!(#receiver.len() as u64)));
                quote!(#observe w.put(#borrowed);)
            }
            Type::Text(_) | Type::Region(_) if ty.as_sized().is_none() && !ty.is_compressed() => {
                let (encoding, framing) = self.text_form(field, ty);
                quote!(w.text(#encoding, #framing, #borrowed)?;)
            }
            Type::Array(array) => self.write_array(field, array, value),
            Type::Struct { id, args } => {
                self.write_struct(field, *id, args, &self.write_arguments(*id, args), value)
            }
            Type::Region(_) if !ty.is_compressed() => {
                let (size, inner) = &ty.as_sized().unwrap();
                let (inner, found) = (
                    as_result(self.write_type(field, inner, value)),
                    self.temp("size"),
                );
                let observe = self.observe(*size, quote!(#found));
                quote!(let #found = w.region(|w| #inner)?; #observe)
            }
            Type::Match(choice) => self.write_match(field, choice, value),
            Type::Text(_) => unreachable!(),
            Type::Region(region) => {
                let bytespec_front::ir::Source::Codec {
                    codec, plain_size, ..
                } = &region.source
                else {
                    unreachable!()
                };
                let observe =
                    plain_size.map(|size| self.observe(size, quote!(#receiver.plain.len() as u64)));
                let codec = codec_tokens(codec);
                quote!(#observe w.compressed(#codec, #borrowed);)
            }
            Type::Number(_) => quote!(w.gap(#copied)?;),
        }
    }

    /// The arguments that a struct's writer is given. It finds the derived ones itself.
    fn write_arguments(&self, id: StructId, args: &[ExtentId]) -> TokenStream {
        let callee = &self.cx.spec[id];
        let given = args.iter().zip(&callee.params);
        self.arguments(
            id,
            given.map(|(&arg, &param)| {
                (!is_derived(&callee[param])).then_some(&self.item[arg].value)
            }),
        )
    }

    fn write_struct(
        &self,
        field: &Field,
        id: StructId,
        args: &[ExtentId],
        given: &TokenStream,
        value: &Value,
    ) -> TokenStream {
        let callee = &self.cx.spec[id];
        let (ty, order, value) = (
            self.cx.path(&callee.name, ""),
            self.order(self.order_for(id, field.order)),
            value.borrowed(),
        );
        if let Some(write) = self.write_bound(id, &value, &order, given) {
            return write;
        }
        if is_plain(self.cx, id) {
            return quote!(<#ty as rt::Plain>::store(#value, w, #order, #given)?;);
        }
        let (call, found) = (
            quote!(<#ty as rt::Encode>::encode(#value, w, #order, #given)?),
            self.temp("found"),
        );
        let derived = args
            .iter()
            .zip(&callee.params)
            .filter(|(_, param)| is_derived(&callee[**param]));
        let observe = derived.map(|(&arg, &param)| {
            let name = self.cx.field_name(id, param);
            self.observe(arg, quote!(#found.#name))
        });
        let observe: TokenStream = observe.collect();
        if observe.is_empty() {
            quote!(#call;)
        } else {
            quote!(let #found = #call; #observe)
        }
    }

    fn write_match(&self, field: &Field, choice: &Match, value: &Value) -> TokenStream {
        let (ty, data, value) = (
            self.field_item(field, ""),
            self.temp("data"),
            value.borrowed(),
        );
        let arms =
            choice.arms.iter().map(|arm| {
                let (name, variant) = (&arm.name.text, variant_name(arm));
                match arm.ty.as_ref().map(|ty| {
                    as_result(self.write_type(field, ty, &Value::Reference(data.clone())))
                }) {
                    Some(write) => {
                        let write = self.named(name, write);
                        quote!(#ty::#variant(#data) => #write?,)
                    }
                    None => quote!(#ty::#variant => {}),
                }
            });
        quote!(match #value { #(#arms)* };)
    }

    fn write_array(&self, field: &Field, array: &Array, value: &Value) -> TokenStream {
        let (elements, receiver, element) =
            (value.borrowed(), value.receiver(), self.temp("element"));
        let current = Value::Reference(element.clone());
        let mut statements = match &array.repeat {
            Repeat::Count(count) if array.inline.is_none() => {
                self.observe(*count, quote!(#receiver.len() as u64))
            }
            Repeat::Until { element, test } => {
                let (it, test) = (self.local(*element), self.expr(test).tokens);
                let pattern = if is_scalar(&self.item[*element].ty) {
                    quote!(&#it)
                } else {
                    quote!(#it)
                };
                quote!(rt::ends_at_sentinel(#elements, |#pattern| Ok(#test))?;)
            }
            Repeat::Parallel {
                element: source_element,
                source,
                filter,
            } => {
                let (source_element, sources, index) = (
                    self.local(*source_element),
                    self.elements(source),
                    self.temp("index"),
                );
                let write = as_result(self.write_type(field, &array.element, &current));
                let mut body = quote! {
                    if let Some(#element) = #receiver.get(#index) { w.element(#index, |w| #write)?; }
                    #index += 1;
                };
                if let Some(filter) = filter.as_ref().map(|filter| self.expr(filter).tokens) {
                    body = quote!(if #filter { #body });
                }
                return quote! {
                    let mut #index = 0;
                    for #source_element in #sources { #body }
                    rt::agrees("count", #index, #receiver.len())?;
                };
            }
            Repeat::Count(_) | Repeat::ToEnd => TokenStream::new(),
        };
        // A slice of one record can only be appended to, so the writer's bulk methods are not there.
        let has_bulk = !is_plain(self.cx, self.id);
        statements.extend(match &array.element {
            Type::Number(ir::Number {
                value: scalar,
                encoding: ir::NumberEncoding::Fixed,
            }) if has_bulk && !self.cx.spec.scalar_needs_check(*scalar) => {
                let (order, encoding) = (
                    self.scalar_order(*scalar, field.order),
                    self.cx.encoding(*scalar),
                );
                quote!(w.scalars::<#encoding, _>(#elements, #order)?;)
            }
            Type::Struct { id, args } => {
                let (callee, given, local) = (
                    &self.cx.spec[*id],
                    self.write_arguments(*id, args),
                    self.temp("args"),
                );
                let order = self.order(self.order_for(*id, field.order));
                if let Some(foreign) = self.cx.foreign(*id).filter(|_| has_bulk) {
                    let ty = &foreign.ty;
                    quote!(<#ty as rt::Encode>::encode_many(#elements, w, #order, #given)?;)
                } else if has_bulk
                    && !self.cx.is_element(*id)
                    && !callee
                        .params
                        .iter()
                        .any(|&param| is_derived(&callee[param]))
                {
                    let method = if is_plain(self.cx, *id) {
                        quote!(records)
                    } else {
                        quote!(structs)
                    };
                    quote!(w.#method(#elements, #order, #given)?;)
                } else {
                    let write =
                        as_result(self.write_struct(field, *id, args, &quote!(#local), &current));
                    quote!(let #local = #given; w.each(#elements, |w, #element| #write)?;)
                }
            }
            other => {
                let write = as_result(self.write_type(field, other, &current));
                quote!(w.each(#elements, |w, #element| #write)?;)
            }
        });
        statements
    }
}
