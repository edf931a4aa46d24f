//! Reading arrays.

use bytespec_front::ir::{self, Array, Field, Repeat, Type};
use proc_macro2::TokenStream;
use quote::quote;

use crate::expr::is_scalar;
use crate::scope::Scope;
use crate::tokens::{Code, number};

impl Scope<'_> {
    pub(super) fn read_array(&self, field: &Field, array: &Array) -> Code {
        let count = match &array.repeat {
            Repeat::Count(count) => {
                let count = self.size(&self.item[*count].value);
                quote!(rt::Count::Exactly(#count))
            }
            _ => quote!(rt::Count::ToEnd),
        };
        self.with("count", count, |count| {
            // The arguments are the same for every element, unless each has its own source.
            let args = match &array.element {
                Type::Struct { id, args } if !matches!(array.repeat, Repeat::Parallel { .. }) => {
                    Some(self.given_arguments(*id, args))
                }
                _ => None,
            };
            let read = |args: Option<TokenStream>| match self.mode.is_view() {
                true => self.read_view_array(field, array, &count, args.as_ref()),
                false => self.read_owned_array(field, array, &count, args.as_ref()),
            };
            match args {
                Some(args) => self.with("args", args, |args| read(Some(args))),
                None => read(None),
            }
        })
    }

    fn with_stride(
        &self,
        array: &Array,
        read: impl FnOnce(Option<TokenStream>) -> TokenStream,
    ) -> Code {
        match &array.stride {
            Some(stride) => self.with("stride", self.size(stride), |stride| {
                read(Some(stride)).into()
            }),
            None => read(None).into(),
        }
    }

    fn read_owned_array(
        &self,
        field: &Field,
        array: &Array,
        count: &TokenStream,
        args: Option<&TokenStream>,
    ) -> Code {
        let (weight, min_size) = (self.element_weight(array), number(array.min_element_size));
        let read = match (&array.element, args) {
            (Type::Struct { id, .. }, Some(args)) => self.read_struct(field, *id, args).into(),
            (element, _) => self.read_element(field, element),
        };
        if matches!(array.repeat, Repeat::Until { .. } | Repeat::Parallel { .. }) {
            let elements = self.temp("elements");
            let walk = self.walk(array, &read, Some(&elements));
            return Code::from(quote!(Ok(#elements)))
                .after(quote!(let mut #elements = rt::Vec::new(); #walk));
        }
        if let Some(len) = array.inline.map(number) {
            let keep = self.temp("keep");
            let each = read.then(quote!(.map(&mut *#keep)));
            return self.with_stride(array, |stride| match stride {
                Some(stride) => quote!(r.inline_array::<_, #len>(|r, #keep| r.each_strided(#count, #stride, #weight, |r| #each))),
                None => quote!(r.inline_array::<_, #len>(|r, #keep| r.each(#count, #min_size, #weight, |r| #each))),
            });
        }
        match (&array.element, args) {
            (
                Type::Number(ir::Number {
                    value: scalar,
                    encoding: ir::NumberEncoding::Fixed,
                }),
                _,
            ) if !self.cx.spec.scalar_needs_check(*scalar) => {
                let (order, encoding) = (
                    self.scalar_order(*scalar, field.order),
                    self.cx.encoding(*scalar),
                );
                quote!(r.scalars::<#encoding, _>(#count, #weight, #order)).into()
            }
            (Type::Struct { id, .. }, Some(args)) if !self.cx.is_element(*id) => {
                let (ty, order) = (
                    self.cx.path(&self.cx.spec[*id].name, ""),
                    self.order(self.order_for(*id, field.order)),
                );
                if self.cx.foreign(*id).is_some() {
                    return quote!(<#ty as rt::Decode>::decode_many(r, #count, #order, #args))
                        .into();
                }
                let method = if array.stride.is_some() {
                    quote!(records)
                } else {
                    quote!(structs)
                };
                quote!(r.#method::<#ty, _>(#count, #weight, #order, #args)).into()
            }
            _ => self.with_stride(array, |stride| match stride {
                Some(stride) => quote!(r.strided_vec(#count, #stride, #weight, |r| #read)),
                None => quote!(r.vec(#count, #min_size, #weight, |r| #read)),
            }),
        }
    }

    fn read_view_array(
        &self,
        field: &Field,
        array: &Array,
        count: &TokenStream,
        args: Option<&TokenStream>,
    ) -> Code {
        let (weight, min_size) = (number(array.element_weight), number(array.min_element_size));
        let (element, reader) = (self.element_reader(field, array, args), self.temp("reader"));
        let read = quote!(rt::Element::read(&mut #reader, r));
        if matches!(array.repeat, Repeat::Until { .. } | Repeat::Parallel { .. }) {
            let walk = self.walk(array, &read.into(), None);
            return quote!(r.list_by(#element, |r, mut #reader| { #walk Ok(()) })).into();
        }
        self.with_stride(array, |stride| match stride {
            Some(stride) if self.is_indexed(array) => {
                quote!(r.array(#count, #stride, #weight, #element))
            }
            Some(stride) => quote!(r.list_by(#element, |r, mut #reader| {
                r.each_strided(#count, #stride, #weight, |r| #read.map(|_| ()))
            })),
            None => quote!(r.list(#count, #min_size, #weight, #element)),
        })
    }

    /// The loop over an array with `until` or `for`. It pushes each element onto `kept`.
    fn walk(&self, array: &Array, read: &Code, kept: Option<&proc_macro2::Ident>) -> TokenStream {
        let (index, weight, value) = (
            self.temp("index"),
            self.element_weight(array),
            self.temp("element"),
        );
        let next = quote!(let #value = r.element(#index, #weight, |r| #read)?;);
        let keep = kept.map(|elements| quote!(#elements.push(#value);));
        match &array.repeat {
            Repeat::Until { element, test } => {
                let (it, test, is_last) = (
                    self.local(*element),
                    self.expr(test).tokens,
                    self.temp("is_last"),
                );
                let borrow =
                    (kept.is_some() && !is_scalar(&self.item[*element].ty)).then(|| quote!(&));
                quote! {
                    for #index in 0.. {
                        #next
                        let #it = #borrow #value;
                        let #is_last = #test;
                        #keep
                        if #is_last { break; }
                    }
                }
            }
            Repeat::Parallel {
                element,
                source,
                filter,
            } => {
                let (source_element, sources) = (self.local(*element), self.elements(source));
                let mut body = quote!(#next #keep #index += 1;);
                if let Some(filter) = filter.as_ref().map(|filter| self.expr(filter).tokens) {
                    body = quote!(if #filter { #body });
                }
                quote!(let mut #index = 0; for #source_element in #sources { #body })
            }
            Repeat::Count(_) | Repeat::ToEnd => TokenStream::new(),
        }
    }
}
