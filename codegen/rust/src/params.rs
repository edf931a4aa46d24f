//! A struct's parameters.

use bytespec_front::ir::{Int, Scalar, ValueSet, ValueType, VarId};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::scope::Scope;
use crate::tokens::{doc_lines, field_init, number, ranges};

/// The parameters of a struct are specialized for if they have at most this many combinations.
const MOST_CASES: usize = 16;

/// The struct that holds the parameters, if there are any.
pub(crate) fn items(scope: &Scope<'_>) -> Option<TokenStream> {
    let Scope { cx, id, item, .. } = *scope;
    item.params.first()?;
    let (name, docs) = (
        cx.params_type(id),
        doc_lines(&format!("The parameters of `{}`.", item.name.text)),
    );
    let fields: Vec<&Ident> = item
        .params
        .iter()
        .map(|&var| cx.field_name(id, var))
        .collect();
    let locals: Vec<Ident> = item.params.iter().map(|&var| scope.var(var)).collect();
    let types: Vec<TokenStream> = item
        .params
        .iter()
        .map(|&var| scope.plain_type(var))
        .collect();
    let inits = fields
        .iter()
        .zip(&locals)
        .map(|(field, local)| field_init(field, local));
    let field_docs = item.params.iter().map(|&var| match scope.domain(var) {
        Some(values) if item[var].name.docs.trim().is_empty() => {
            doc_lines(&format!("One of `{values}`."))
        }
        _ => cx.docs(&item[var].name),
    });
    let has_pool = item
        .params
        .iter()
        .any(|&var| item[var].ty == ValueType::Pool);
    let arguments = (!has_pool).then(|| arguments_impl(&name, &fields));
    let (stride, params, no_docs) = (
        scope.stride_method(),
        scope.params_impl(
            &name,
            item.layout.stride.is_some() && item.layout.fixed.is_none(),
        ),
        cx.no_docs(),
    );
    Some(quote! {
        #docs
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct #name { #(#field_docs pub #fields: #types,)* }

        impl #name {
            #no_docs
            #[inline]
            pub const fn new(#(#locals: #types),*) -> Self { Self { #(#inits),* } }

            #stride
        }

        #params
        #arguments
    })
}

/// What lets a derived type, which cannot see the parameters, give arguments for them.
pub(crate) fn arguments_impl(name: &TokenStream, fields: &[&Ident]) -> TokenStream {
    let count = number(fields.len());
    quote!(rt::parameters! { #name, #count, [#(#fields),*] })
}

impl Scope<'_> {
    /// The values that an integer parameter is limited to, unless they are all of its type's.
    fn domain(&self, param: VarId) -> Option<&ValueSet> {
        let all = ValueSet::from(self.cx.program.holder(self.id, param)?.bounds());
        Some(&self.item[param].values).filter(|values| **values != all)
    }

    /// `Params` for the type that holds the parameters. Loops are compiled for each case if the stride `varies`.
    pub(crate) fn params_impl(&self, name: &TokenStream, varies: bool) -> TokenStream {
        let checks = self.item.params.iter().filter_map(|&var| {
            let (values, field, text) = (
                ranges(self.domain(var)?),
                self.cx.field_name(self.id, var),
                self.text(var),
            );
            Some(quote!(rt::among::<i128>(self.#field, #values, #text)?;))
        });
        let checks: TokenStream = checks.collect();
        let check = (!checks.is_empty())
            .then(|| quote!(#[inline] fn check(&self) -> rt::Result<()> { #checks Ok(()) }));
        let specialize = varies.then(|| self.specialize_methods());
        quote!(impl rt::Params for #name { #check #specialize })
    }

    /// The body of a function from `params` to the stride, if there is one.
    pub(crate) fn stride_body(&self) -> Option<TokenStream> {
        let (stride, inputs) = self.cx.program.stride(self.id)?;
        let (inputs, size) = (self.inputs(&inputs), self.size(&stride));
        Some(quote!(#inputs Ok(#size)))
    }

    pub(crate) fn stride_method(&self) -> Option<TokenStream> {
        let body = self.stride_body()?;
        let params = self
            .item
            .layout
            .fixed
            .is_none()
            .then(|| quote!(let params = self;));
        Some(quote! {
            /// The size in bytes of every value with these parameters, which must be valid.
            #[inline(always)]
            pub fn stride(self) -> rt::Result<u64> { #params #body }
        })
    }

    fn specialize_methods(&self) -> Option<TokenStream> {
        let Scope { cx, id, item, .. } = *self;
        let (mut cases, mut names): (Vec<Vec<TokenStream>>, _) = (vec![Vec::new()], Vec::new());
        for &var in &item.params {
            let scalar = match item[var].ty {
                ValueType::Bool => Scalar::Bool,
                ValueType::Int => Scalar::Int(Int::I128),
                _ => continue,
            };
            let Some(values) = item[var].values.list(MOST_CASES / cases.len()) else {
                continue;
            };
            let extend = |case: &Vec<TokenStream>| -> Vec<_> {
                values
                    .iter()
                    .map(|&value| [case.clone(), vec![cx.literal(scalar, value)]].concat())
                    .collect()
            };
            cases = cases.iter().flat_map(extend).collect();
            names.push(cx.field_name(id, var));
        }
        let arms = cases
            .iter()
            .map(|case| match names.len() < item.params.len() {
                true => quote!((#(#case,)*) => body(Self { #(#names: #case,)* ..self }),),
                false => quote!((#(#case,)*) => body(Self::new(#(#case),*)),),
            });
        let result = cx.free_name("T");
        (!names.is_empty()).then(|| {
            quote! {
                #[inline(always)]
                fn known_stride(self) -> rt::Option<usize> { self.stride().ok().map(|stride| stride as usize) }

                #[inline(always)]
                fn specialize<#result>(self, body: impl rt::FnOnce(Self) -> #result) -> #result {
                    match (#(self.#names,)*) { #(#arms)* _ => body(self), }
                }
            }
        })
    }
}
