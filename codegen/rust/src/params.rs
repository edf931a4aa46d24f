//! A struct's parameters, and the arguments that are passed for them.

use bytespec_front::ir::{
    Expr, Int, OrderSource, Scalar, StructId, ValueSet, ValueType, Var, VarId, VarKind,
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::names::ident;
use crate::operand::{I128, Operand};
use crate::scope::{Mode, Scope};
use crate::testing;
use crate::tokens::{allow_lints, doc_lines, docs, int_type, number};

/// The parameters of a struct are specialized for if they have at most this many combinations.
const MOST_CASES: usize = 16;

/// Whether the writer finds this parameter's value, as opposed to being given it.
pub(crate) fn is_derived(param: &Var) -> bool {
    matches!(&param.kind, VarKind::Param { derived_from, .. } if !derived_from.is_empty())
}

/// The values that an integer parameter is limited to, unless they are all of its type's.
pub(crate) fn domain(param: &Var) -> Option<&ValueSet> {
    let VarKind::Param { repr, .. } = param.kind else {
        return None;
    };
    let all = ValueSet::from(crate::tokens::holder(repr).bounds());
    (param.ty == ValueType::Int && param.values != all).then_some(&param.values)
}

impl Scope<'_> {
    /// The Rust type of a variable that is not a field.
    pub(crate) fn plain_type(&self, var: VarId) -> TokenStream {
        match self.item[var].ty {
            ValueType::Bool => quote!(bool),
            ValueType::Enum(id) => self.cx.scalar_type(Scalar::Enum(id)),
            ValueType::Bits(id) => self.cx.scalar_type(Scalar::Bits(id)),
            ValueType::Pool => quote!(rt::Pool),
            _ => int_type(self.var_repr(var).unwrap_or(I128)).into_token_stream(),
        }
    }

    /// The parameters for a struct. A missing argument is one that the struct's writer ignores.
    pub(crate) fn arguments<'e>(
        &self,
        id: StructId,
        args: impl Iterator<Item = Option<&'e Expr>>,
    ) -> TokenStream {
        if let Some(foreign) = self.cx.foreign(id) {
            return self.foreign_arguments(foreign, args);
        }
        let callee = &self.cx.spec[id];
        let args = args
            .zip(&callee.params)
            .map(|(arg, &param)| match (arg, &callee[param].kind) {
                (Some(arg), VarKind::Param { repr, .. }) if arg.ty == ValueType::Int => {
                    let own = arg
                        .as_var()
                        .map(|var| &self.item[var])
                        .filter(|var| matches!(var.kind, VarKind::Param { .. }));
                    let values = own.map_or(arg.bounds.into(), |var| var.values.clone());
                    argument(self.expr(arg), &values, &callee[param], *repr)
                }
                (Some(arg), _) => self.expr(arg).tokens,
                (None, _) => quote!(0),
            });
        let ty = self.cx.params_type(id);
        if callee.params.is_empty() {
            ty
        } else {
            quote!(#ty::new(#(#args),*))
        }
    }

    /// Gives each parameter its local.
    pub(crate) fn bind_params(&self, block: &mut crate::tokens::Block) {
        self.bind_constants(block);
        for &var in &self.item.params {
            let name = self.cx.field_name(self.id, var);
            block.offer(self.local(var), quote!(params.#name));
        }
    }

    /// The type that says where the struct's byte order comes from.
    pub(crate) fn order_source(&self) -> TokenStream {
        match self.item.order {
            OrderSource::Free => quote!(rt::order::Free),
            OrderSource::Own => quote!(rt::order::Own),
            OrderSource::Open => quote!(rt::order::Open),
        }
    }
}

/// `value`, which is among `values`, checked against a parameter's unless that is needless.
pub(crate) fn argument(value: Operand, values: &ValueSet, param: &Var, repr: Int) -> TokenStream {
    if values.difference(&param.values).is_empty() {
        return value.to(repr).tokens;
    }
    let (ty, wide) = (int_type(repr), value.to(I128).tokens);
    let test = Operand::int(quote!(value), I128).is_in(&param.values);
    let expected = format!("{} in {}", param.name.text, param.values);
    quote!(rt::argument::<#ty>(#wide, |value| #test, #expected)?)
}

/// The struct that holds the parameters, if there are any.
pub(crate) fn items(scope: &Scope<'_>) -> TokenStream {
    let Scope { cx, id, item, .. } = *scope;
    if item.params.is_empty() {
        return TokenStream::new();
    }
    let (text, allow) = (format!("{}Params", item.name.text), allow_lints());
    let name = ident(&text);
    let type_docs = doc_lines(&format!("The parameters of `{}`.", item.name.text));
    let fields: Vec<_> = item
        .params
        .iter()
        .map(|&var| cx.field_name(id, var))
        .collect();
    let locals: Vec<_> = item.params.iter().map(|&var| scope.local(var)).collect();
    let inits = fields
        .iter()
        .zip(&locals)
        .map(|(field, local)| crate::owned::field_init(field, local));
    let types: Vec<_> = item
        .params
        .iter()
        .map(|&var| scope.plain_type(var))
        .collect();
    let field_docs = item.params.iter().map(|&var| {
        let values = domain(&item[var]).map_or(String::new(), |values| format!(": `{values}`"));
        docs(
            &item[var].name,
            &format!("The parameter `{}`{values}.", item[var].name.text),
        )
    });
    let checks = checks(scope);
    let has_pool = item
        .params
        .iter()
        .any(|&var| item[var].ty == ValueType::Pool);
    let arguments = (!has_pool).then(|| arguments_impl(&quote!(#name), &fields));
    let described = item
        .params
        .iter()
        .zip(&fields)
        .filter(|(var, _)| item[**var].ty != ValueType::Pool);
    let described = described.map(|(&var, field)| {
        let text = &item[var].name.text;
        quote!((#text, self.#field.describe()))
    });
    let tree = quote!(rt::testing::Tree::record(#text, [#(#described),*]));
    let describe = testing::describe_impl(cx, quote!(), quote!(#name), tree);
    let stride = stride_method(scope);
    let specialize =
        specialize_methods(scope).filter(|_| stride.is_some() && item.layout.fixed.is_none());
    quote! {
        #type_docs #allow
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct #name {
            #(#field_docs pub #fields: #types,)*
        }

        #allow
        impl #name {
            /// The parameters, in the order of their declaration.
            #[inline]
            pub const fn new(#(#locals: #types),*) -> Self {
                Self { #(#inits),* }
            }

            #stride
        }

        #allow
        impl rt::Params for #name {
            #[inline]
            fn check(&self) -> rt::Result<()> {
                #checks
                Ok(())
            }

            #specialize
        }

        #arguments
        #describe
    }
}

/// The statements that check the fields of `self`, which holds the parameters.
pub(crate) fn checks(scope: &Scope<'_>) -> TokenStream {
    let checks = scope.item.params.iter().filter_map(|&var| {
        let (param, field) = (&scope.item[var], scope.cx.field_name(scope.id, var));
        let values = domain(param)?;
        let test = Operand::int(quote!(self.#field), scope.var_repr(var)?).is_in(values);
        let expected = format!("{} in {values}", param.name.text);
        Some(quote!(rt::require(#test, #expected, self.#field)?;))
    });
    checks.collect()
}

/// What lets a derived type, which cannot see the parameters, give arguments for them.
pub(crate) fn arguments_impl(name: &TokenStream, fields: &[&proc_macro2::Ident]) -> TokenStream {
    let (allow, count, indices) = (
        allow_lints(),
        number(fields.len()),
        (0..fields.len()).map(number),
    );
    quote! {
        #allow
        impl rt::Arguments<#count> for #name {
            #[inline(always)]
            fn from_numbers(numbers: [i128; #count]) -> rt::Result<Self> {
                let params = Self::new(#(rt::FromNumber::from_number(numbers[#indices])?),*);
                rt::Params::check(&params).map(|()| params)
            }

            #[inline]
            fn to_numbers(&self) -> [i128; #count] {
                [#(rt::ToNumber::to_number(&self.#fields)),*]
            }
        }
    }
}

/// The body of a function from `params` to the stride, if there is one.
pub(crate) fn stride_body(scope: &Scope<'_>) -> Option<TokenStream> {
    let mut block = crate::tokens::Block::default();
    scope.bind_params(&mut block);
    let size = scope
        .in_mode(Mode::Access)
        .size(scope.item.layout.stride.as_ref()?);
    Some(block.finish(quote!(Ok(#size))))
}

pub(crate) fn stride_method(scope: &Scope<'_>) -> Option<TokenStream> {
    let stride = scope.item.layout.stride.as_ref()?;
    let mut block = crate::tokens::Block::default();
    block.offer(&ident("params"), quote!(self));
    scope.bind_params(&mut block);
    let size = scope.in_mode(Mode::Access).size(stride);
    let body = block.finish(quote!(Ok(#size)));
    Some(quote! {
        /// The size in bytes of every value with these parameters, which must be valid.
        #[inline(always)]
        pub fn stride(self) -> rt::Result<u64> {
            #body
        }
    })
}

/// The `Strided` implementation of the owned type, if it has a stride.
pub(crate) fn strided_impl(scope: &Scope<'_>) -> Option<TokenStream> {
    let Scope { cx, id, item, .. } = *scope;
    item.layout.stride.as_ref()?;
    let (name, params, allow) = (ident(&item.name.text), cx.params_type(id), allow_lints());
    let stride = match item.layout.fixed {
        Some(fixed) => {
            let size = number(fixed.allocated);
            quote!(Ok(#size))
        }
        None if item.params.is_empty() => {
            let size = scope
                .in_mode(Mode::Access)
                .size(item.layout.stride.as_ref()?);
            quote!(Ok(#size))
        }
        None => quote!(params.stride()),
    };
    Some(quote! {
        #allow
        impl rt::Strided for #name {
            #[inline(always)]
            fn stride(params: #params) -> rt::Result<u64> {
                #stride
            }
        }
    })
}

pub(crate) fn specialize_methods(scope: &Scope<'_>) -> Option<TokenStream> {
    let Scope { cx, id, item, .. } = *scope;
    let mut cases: Vec<Vec<TokenStream>> = vec![Vec::new()];
    let mut names = Vec::new();
    for &var in &item.params {
        let scalar = if item[var].ty == ValueType::Bool {
            Scalar::Bool
        } else {
            Scalar::Int(I128)
        };
        let values = item[var].values.list(MOST_CASES / cases.len());
        let Some(values) =
            values.filter(|_| matches!(item[var].ty, ValueType::Int | ValueType::Bool))
        else {
            continue;
        };
        let extend = |case: &Vec<TokenStream>| {
            let extended = values
                .iter()
                .map(|&value| [case.clone(), vec![cx.literal(scalar, value)]].concat());
            extended.collect::<Vec<_>>()
        };
        cases = cases.iter().flat_map(extend).collect();
        names.push(cx.field_name(id, var));
    }
    let rest = (names.len() < item.params.len()).then(|| quote!(..self));
    let arms = cases
        .iter()
        .map(|case| quote!((#(#case,)*) => body(Self { #(#names: #case,)* #rest }),));
    let result =
        crate::names::Namespace::default().claim_avoiding("T", |name| cx.globals.contains(name));
    (!names.is_empty()).then(|| {
        quote! {
            #[inline(always)]
            fn known_stride(self) -> rt::Option<usize> {
                self.stride().ok().map(|stride| stride as usize)
            }

            #[inline(always)]
            fn specialize<#result>(self, body: impl rt::FnOnce(Self) -> #result) -> #result {
                match (#(self.#names,)*) {
                    #(#arms)*
                    _ => body(self),
                }
            }
        }
    })
}
