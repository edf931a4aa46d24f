//! The scope that a derive's items stand in.

use proc_macro2::TokenStream;
use quote::quote;

use crate::config::Config;

/// Items in a scope of their own, where the names that they use mean what they should.
pub(super) fn hidden(config: &Config, items: TokenStream) -> TokenStream {
    let runtime = &config.crate_path;
    quote! {
        #[allow(unused, nonstandard_style, private_bounds, unreachable_pub, clippy::all, clippy::pedantic)]
        const _: () = {
            use #runtime::__v2::{self as rt, basics::*};
            #items
        };
    }
}
