//! The macros of bytespec. Use them through the `bytespec` crate, which documents them.

#![forbid(unsafe_code)]

#[path = "generated/bundled.rs"]
mod bundled;
#[cfg(feature = "derive")]
mod derive;
mod inline;
mod options;
mod specs;
mod tokens;

use proc_macro::TokenStream;

use tokens::Mistake;

/// Generates the types of a `.bspec` file, whose path is relative to the crate's `Cargo.toml`.
///
/// Options follow the path, as in `include_spec!("specs/archive.bspec", tests)`:
///
/// | Option | Effect |
/// |---|---|
/// | `tests` | adds round-trip tests to the crate's `cargo test` |
/// | `random` | lets the types make random valid values, through `bytespec::testing::Random` |
/// | `serde`, `serde = path` | derives `Serialize` and `Deserialize` for owned values, through your `serde` dependency |
/// | `borrowed` | makes values that borrow their bytes, text and arrays, so that they are read and written without an allocator |
/// | `type Packet.source = Ipv4Addr` | gives a field a Rust type, which converts from and to what is stored |
/// | `views_only` | leaves out owned values and writers |
/// | `owned_only` | leaves out views |
/// | `derive(Eq, Hash)` | derives further traits for owned values, enums and `bits` |
/// | `constructors` | gives each owned struct a `new`, and each enum of byte strings conversions from and to its bytes |
/// | `crate = path` | names the `bytespec` crate, if it was renamed |
/// | `use "other.bspec" = path` | takes the types of a used file from a module that has them |
#[proc_macro]
pub fn include_spec(input: TokenStream) -> TokenStream {
    specs::include(input.into())
        .unwrap_or_else(Mistake::into_compile_error)
        .into()
}

/// Generates the types of a spec that stands between the macro's braces, or in a string.
///
/// It takes the options of [`include_spec!`]: after the string, or first in the braces as
/// `#![bytespec(tests)]`. The path in a `use` is relative to the crate's `Cargo.toml`.
#[proc_macro]
pub fn spec(input: TokenStream) -> TokenStream {
    specs::inline(input.into())
        .unwrap_or_else(Mistake::into_compile_error)
        .into()
}

/// Gives a struct or an enum a binary layout: it implements `Layout`, `Decode` and `Encode`.
///
/// Fields follow each other with no padding. Settings in `#[bytespec(...)]` say the rest, and the
/// guide in `docs/derive.md` lists them all. The commonest are these:
///
/// | On | Settings |
/// |---|---|
/// | a type | `endian = big`, `magic = b"ARCH"`, `params(version: u8)`, `align = 8`, `tests` |
/// | an enum, a variant | `tag = u8`; `tag = 1`, `magic = b"IHDR"`, `other` |
/// | a `Vec` or a string | `count = u16` for a prefix, `count = field`, `size = field`, `terminated`, `rest` |
/// | any field | `if = version >= 2`, `assert = version in 1..=2`, `align = 8`, `bits = 3`, `as = u24` |
///
/// A derive cannot remove a field, so one that holds another's count stays, and the writer checks it.
/// [`macro@layout`] takes such fields out.
#[cfg(feature = "derive")]
#[proc_macro_derive(Layout, attributes(bytespec))]
pub fn derive_layout(input: TokenStream) -> TokenStream {
    derive::derive(syn::parse_macro_input!(input)).into()
}

/// [`derive(Layout)`](derive@Layout), which also takes constants, counts, sizes, offsets and checksums
/// out of the type, so that they cannot be wrong.
///
/// Its arguments are the type's settings, as in `#[bytespec::layout(endian = big)]`. Put it above any
/// `#[derive]`, which then sees the type without those fields.
#[cfg(feature = "derive")]
#[proc_macro_attribute]
pub fn layout(arguments: TokenStream, input: TokenStream) -> TokenStream {
    derive::attribute(arguments.into(), syn::parse_macro_input!(input)).into()
}
