//! A user's struct that takes some fields from a spec's type. It calls the view's accessors under the
//! user's own spans, so the compiler reports a misspelt field or too narrow a type in the right place.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::Config;
use crate::binding::{ProjectedField, Projection};
use crate::names::{Namespace, VIEW_API};

/// The items that let the struct be read wherever the spec's type can.
pub fn project(projection: &Projection, config: &Config) -> TokenStream {
    let Projection {
        subject,
        target,
        fields,
    } = projection;
    let none = TokenStream::new();
    let layout = subject.header(quote!(rt::Layout), &none);
    let project = subject.reading_header(quote!(rt::Projection<'__input>), &none);
    let decode = subject.reading_header(quote!(rt::Decode<'__input>), &none);
    let (members, values) = (
        fields.iter().map(|field| &field.member),
        fields.iter().map(value),
    );
    let items = quote! {
        #layout {
            type Params = <#target as rt::Layout>::Params;
            type Order = <#target as rt::Layout>::Order;
            const MIN_SIZE: u64 = <#target as rt::Layout>::MIN_SIZE;
            const SIZE: rt::Option<u64> = <#target as rt::Layout>::SIZE;
            const SIZE_MODULO: (u64, u64) = <#target as rt::Layout>::SIZE_MODULO;
            const IS_OPEN_ENDED: bool = <#target as rt::Layout>::IS_OPEN_ENDED;
        }

        #project {
            type Of = #target;

            #[inline]
            fn project<__E: rt::Endian>(view: <#target as rt::HasView>::View<'__input, __E>) -> rt::Result<Self> {
                Ok(Self { #(#members: #values),* })
            }
        }

        #decode {
            #[inline]
            fn decode<__E: rt::Endian>(r: &mut rt::Reader<'__input>, e: __E, params: Self::Params) -> rt::Result<Self> {
                <Self as rt::Projection>::project::<__E>(<#target as rt::HasView>::parse_view(r, e, params)?)
            }
        }
    };
    super::block::hidden(config, items)
}

fn value(field: &ProjectedField) -> TokenStream {
    let Some(last) = field.path.last() else {
        return quote!(rt::Default::default());
    };
    let accessors = field.path.iter().map(|name| {
        let mut accessor: Ident =
            Namespace::reserving(VIEW_API).claim(&name.to_string().replace("r#", ""));
        accessor.set_span(name.span());
        accessor
    });
    let (ty, name, source) = (
        &field.ty,
        last.to_string().replace("r#", ""),
        quote!(view #(.#accessors())*),
    );
    let result = match &field.decode {
        Some(decode) => quote!(rt::converted::<#ty>(#decode(#source), "a value that converts")),
        None => quote!(rt::view_into::<_, #ty>(#source)),
    };
    quote!(#result.in_field(#name, rt::View::byte_range(&view).start)?)
}
