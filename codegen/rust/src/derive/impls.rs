//! `Layout`, `Decode` and `Encode` for a user's struct or enum.

use bytespec_front::ir::StructId;
use proc_macro2::TokenStream;
use quote::quote;

use super::choice;
use super::derived::Derived;
use super::sizes::{Assertion, Detail};
use crate::binding::{Conversion, Foreign, Shape};
use crate::scope::{Mode, Scope};
use crate::tokens::number;

impl<'a> Derived<'a> {
    pub(super) fn impls(&self) -> TokenStream {
        let elements = (0..self.cx.spec.structs.len())
            .map(StructId)
            .filter(|&id| self.cx.is_element(id));
        let scopes = self
            .records
            .iter()
            .cloned()
            .chain(elements.map(|id| Scope::new(self.cx, id, Mode::Owned)));
        let assertions = scopes.flat_map(|scope| scope.assertions());
        // What depends on generics can only be checked for each instance.
        let (late, early): (Vec<Assertion>, Vec<Assertion>) = assertions.partition(|assertion| {
            self.subject.varies(&assertion.test)
                || (!self.subject.variables.is_empty() && self.subject.recurs_in(&assertion.test))
        });
        let early = early
            .iter()
            .map(|assertion| self.subject.outside(assertion.statement()));
        let late = late.iter().map(Assertion::statement);
        let late = quote!(#(const { #late };)*);
        let (layout, fixed, strided, decode) = (
            self.layout(),
            self.fixed_size(),
            self.strided(),
            self.decode(&late),
        );
        let encode = (!self.binding.is_read_only).then(|| self.encode(&late));
        quote!(#(const _: () = #early;)* #layout #fixed #strided #decode #encode)
    }

    fn sizes(&self, detail: Detail) -> TokenStream {
        let sizes = self.records.iter().map(|scope| scope.sizes(detail));
        sizes
            .reduce(|all, next| quote!(#all.or(#next)))
            .unwrap_or_default()
    }

    fn layout(&self) -> TokenStream {
        let header = self
            .subject
            .header(quote!(rt::Layout), &self.bounds(quote!(rt::Layout)));
        let (params, order) = (self.params_type(), self.order_source());
        let (bounds, modulo) = (self.sizes(Detail::Bounds), self.sizes(Detail::Modulo));
        let is_open_ended = self.records.iter().map(Scope::is_open_ended);
        quote! {
            #header {
                type Params = #params;
                type Order = rt::order::#order;
                const MIN_SIZE: u64 = #bounds.min;
                const SIZE: rt::Option<u64> = #bounds.size();
                const SIZE_MODULO: (u64, u64) = #modulo.modulo();
                const IS_OPEN_ENDED: bool = #(#is_open_ended)||*;
            }
        }
    }

    fn embedded_foreign(&self) -> Vec<&'a TokenStream> {
        let fields = self.root.item.fields();
        fields
            .filter_map(|(_, field)| Some(&self.root.embedded_foreign(&field.ty)?.ty))
            .collect()
    }

    fn fixed_size(&self) -> Option<TokenStream> {
        let (used, allocated) = match self.root.item.layout.fixed {
            _ if !self.is_struct() || !self.may_be_fixed() => return None,
            Some(fixed) => (number(fixed.used), number(fixed.allocated)),
            None => {
                let (used, all) = (
                    self.root.used_sizes(Detail::Bounds),
                    self.sizes(Detail::Bounds),
                );
                (quote!(#used.min as usize), quote!(#all.min as usize))
            }
        };
        // With `for`, a bound that does not hold removes the `impl` and is no error.
        let (bounds, types) = (self.bounds(quote!(rt::Layout)), self.embedded_foreign());
        let header = self.subject.header(
            quote!(rt::FixedSize),
            &quote!(#bounds #(for<'__any> #types: rt::FixedSize,)*),
        );
        Some(quote! {
            #header {
                const USED_SIZE: usize = #used;
                const ALLOCATED_SIZE: usize = #allocated;
            }
        })
    }

    fn strided(&self) -> Option<TokenStream> {
        let stride = match self.has_stride() {
            true => self.root.stride_body()?,
            false if self.may_be_fixed() => quote!(Ok(<Self as rt::Layout>::MIN_SIZE)),
            false => return None,
        };
        let (header, params) = (
            self.subject
                .header(quote!(rt::Strided), &self.bounds(quote!(rt::Layout))),
            self.params_type(),
        );
        Some(quote! {
            #header {
                #[inline(always)]
                fn stride(params: #params) -> rt::Result<u64> { #stride }
            }
        })
    }

    fn inline(&self) -> TokenStream {
        match self.is_struct() {
            true if self.root.has_foreign() && self.may_be_fixed() => {
                quote!(#[cfg_attr(not(debug_assertions), inline(always))])
            }
            true => self.root.inline_attribute(),
            false => quote!(#[inline]),
        }
    }

    fn decode(&self, assertions: &TokenStream) -> TokenStream {
        let header = self.subject.reading_header(
            quote!(rt::Decode<'__input>),
            &self.bounds(quote!(rt::Decode<'__input>)),
        );
        let mut bodies = self.records.iter().map(Scope::owned_body);
        let body = match &self.binding.shape {
            Shape::Choice(variants) => choice::read(self, variants, bodies),
            _ => bodies.next().unwrap_or_default(),
        };
        let links = (self.root.item.layout.has_links)
            .then(|| Scope::link_items(self.records.iter().map(Scope::link_arm).collect()));
        let (inline, endian, params) = (self.inline(), &self.cx.endian, self.params_type());
        if let Some(loans) = self.root.loan_params() {
            let (own, lifetimes) = (self.subject.inherent_header(), &self.subject.lifetimes);
            let bounds = self.bounds(quote!(rt::Decode<'__input>));
            return quote! {
                #own {
                    #[doc(hidden)]
                    pub fn __decode<'__input: #(#lifetimes)+*, #endian: rt::Endian>(r: &mut rt::Reader<'__input>, e: #endian, params: #params #loans) -> rt::Result<Self> where #bounds { #assertions #body }
                }

                #header {
                    fn decode<#endian: rt::Endian>(_: &mut rt::Reader<'__input>, _: #endian, _: #params) -> rt::Result<Self> { Err(rt::Lent::missing()) }
                    #links
                }
            };
        }
        let bulk = match self.has_stride() {
            true => Some(quote!(rt::read_in_bulk!('__input);)),
            false => self.may_be_fixed().then(
                || quote!(rt::read_in_bulk!('__input, <Self as rt::Layout>::SIZE.is_some());),
            ),
        };
        let skip = self.records.iter().any(Scope::is_worth_skipping).then(|| {
            let mut bodies = self.records.iter().map(Scope::skip_body);
            self.root.skip_method(
                quote!('__input),
                match &self.binding.shape {
                    Shape::Choice(variants) => choice::read(self, variants, bodies),
                    _ => bodies.next().unwrap_or_default(),
                },
            )
        });
        quote! {
            #header {
                #skip
                #links
                #inline
                fn decode<#endian: rt::Endian>(r: &mut rt::Reader<'__input>, e: #endian, params: #params) -> rt::Result<Self> {
                    #assertions
                    #body
                }
                #bulk
            }
        }
    }

    /// The body of `Plain::store`, if the struct is plain provided that each foreign type in it is.
    fn store_body(&self) -> Option<TokenStream> {
        let (program, id) = (&self.cx.program, self.root.id);
        let is_plain =
            program.is_plain(id) || (self.may_be_fixed() && program.is_plain_but_for_externals(id));
        let mut structs = self.cx.spec.structs.iter();
        (self.is_struct() && is_plain && !structs.any(|item| item.needs_holder()))
            .then(|| self.root.store_body())
    }

    fn encode(&self, assertions: &TokenStream) -> TokenStream {
        let (inline, params) = (self.inline(), self.params_type());
        let (bounds, needs) = (self.bounds(quote!(rt::Encode)), self.writer_needs());
        let (plain, bulk) = self.store_body().map(|body| {
            let (header, types) = (self.subject.header(quote!(rt::Plain), &bounds), self.embedded_foreign());
            let has_size = (!types.is_empty()).then(|| quote!(<Self as rt::Layout>::SIZE.is_some()));
            let plain = quote! {
                rt::writer! {
                    { #header } { #needs }
                    #inline
                    fn store(&self, w: &mut impl rt::Sink, e: impl rt::Endian, params: #params) -> rt::Result<()> { #body }
                }
            };
            (plain, quote!(rt::write_in_bulk!(#has_size #(&& <#types as rt::Encode>::IS_PLAIN)*);))
        }).unzip();
        let mut bodies = self
            .records
            .iter()
            .map(|scope| scope.in_mode(Mode::Write).encode_body());
        let body = match &self.binding.shape {
            Shape::Choice(variants) => choice::write(self, variants, bodies),
            _ if plain.is_some() && self.cx.program.is_plain(self.root.id) => {
                quote!(rt::Plain::store(self, w, e, params).map(|()| params))
            }
            _ => bodies.next().unwrap_or_default(),
        };
        let header = self.subject.header(quote!(rt::Encode), &bounds);
        let has_pools = self.records.iter().any(Scope::has_pools);
        if let Some(loans) = self.root.loan_params() {
            let (own, endian, buffer) = (
                self.subject.inherent_header(),
                &self.cx.endian,
                &self.cx.buffer,
            );
            let body = if has_pools {
                quote!(w.owning(|w| { #body }))
            } else {
                body
            };
            let methods =
                self.root
                    .encode_methods(&inline, quote!(Err(rt::Lent::missing())), false);
            return quote! {
                #own {
                    #[doc(hidden)]
                    pub fn __encode<#buffer: rt::Output, #endian: rt::Endian>(&self, w: &mut rt::Writer<#buffer>, e: #endian, params: #params #loans) -> rt::Result<#params> where #bounds { #body }
                }

                #header { #methods }
            };
        }
        let methods = self
            .root
            .encode_methods(&inline, quote!(#assertions #body), has_pools);
        let encode = quote!(#plain rt::writer! { { #header } { #needs } #methods #bulk });
        if has_pools {
            quote!(rt::if_alloc! { #encode })
        } else {
            encode
        }
    }

    fn conversions(&self) -> impl Iterator<Item = &Conversion> {
        let fields = self.records.iter().flat_map(Scope::bound_fields);
        fields.filter_map(|(bound, _)| bound.conversion.as_ref())
    }

    /// The bounds without which the type has no writer. A crate with no allocator has never had to meet them.
    fn writer_needs(&self) -> TokenStream {
        let held = self
            .foreign()
            .filter(|(foreign, _)| !self.subject.varies(&foreign.ty))
            .map(|(Foreign { ty, .. }, count)| {
                let count = number(count);
                quote!(for<'__any> #ty: rt::Encode<Params: rt::Arguments<#count>>,)
            });
        let converted = self.conversions().filter(|conversion| conversion.encode.is_none()).map(|Conversion { stored, held, .. }| {
            quote!(for<'__any> #held: rt::Clone, for<'__any> #stored: rt::TryFrom<#held, Error: rt::fmt::Display>,)
        });
        held.chain(converted).collect()
    }
}
