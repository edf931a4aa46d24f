//! What to generate.

use bytespec_front::ir::Spec;
use proc_macro2::{Span, TokenStream};
use quote::quote;

/// What to generate. The macros' options set the fields of the same names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The path of the `bytespec` crate.
    pub crate_path: TokenStream,
    /// Leave out owned values and writers, which need the `alloc` feature.
    pub views_only: bool,
    /// Make values that borrow their bytes, text and arrays, and so need no allocator.
    pub borrowed: bool,
    /// Fields, each as `Struct.field`, with the Rust types that they have in values.
    pub types: Vec<(TokenStream, TokenStream)>,
    /// Leave out views.
    pub owned_only: bool,
    /// Give an empty doc comment to each public item that has none, for a crate that forbids `missing_docs`.
    #[doc(hidden)]
    pub blank_docs: bool,
    /// Let the types make random valid values, outside tests too.
    pub random: bool,
    /// Add a module of round-trip tests.
    pub tests: bool,
    /// The path of the `serde` crate, if owned values derive its traits.
    pub serde: Option<TokenStream>,
    /// The paths of further derive macros for owned values, enums and `bits`.
    pub derives: Vec<TokenStream>,
    /// Give each owned struct a `new`, and each enum of byte strings conversions from and to its bytes.
    pub constructors: bool,
    /// For a file that the spec uses, the module that already has its types.
    pub modules: Vec<(String, TokenStream)>,
}

/// Why an option does not suit a field.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The option's token, where a macro reports it.
    pub span: Span,
    /// The field and the reason.
    pub message: String,
}

impl Refusal {
    pub(crate) fn new(span: Span, message: String) -> Self {
        Self { span, message }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            crate_path: quote!(::bytespec),
            views_only: false,
            borrowed: false,
            types: Vec::new(),
            owned_only: false,
            blank_docs: false,
            random: false,
            tests: false,
            serde: None,
            derives: Vec::new(),
            constructors: false,
            modules: Vec::new(),
        }
    }
}

impl Config {
    /// Checks the options against a spec.
    ///
    /// # Errors
    ///
    /// Says which option cannot apply, and why.
    pub fn check(&self, spec: &Spec) -> Result<(), String> {
        if self.views_only && (self.tests || self.random) {
            return Err(
                "`tests` and `random` need the writers that `views_only` leaves out".into(),
            );
        }
        if self.views_only && self.owned_only {
            return Err("`views_only` and `owned_only` together leave nothing".into());
        }
        if self.views_only && bytespec_front::program::look_inside_coded(spec).is_some() {
            return Err("`views_only` leaves nothing: an expression needs more of a `via` than a view can give, so the spec has no views".into());
        }
        if self.views_only && self.serde.is_some() {
            return Err("`serde` needs the owned values that `views_only` leaves out".into());
        }
        if self.views_only && (self.borrowed || !self.types.is_empty()) {
            return Err(
                "`borrowed` and `type` are about the values that `views_only` leaves out".into(),
            );
        }
        if self.borrowed && (self.tests || self.random || self.serde.is_some()) {
            return Err("`tests`, `random` and `serde` need values that own their data, so they do not go with `borrowed`".into());
        }
        let used: Vec<&str> = spec
            .sources
            .files
            .iter()
            .skip(1)
            .map(|file| file.name.as_str())
            .collect();
        match self
            .modules
            .iter()
            .find(|(name, _)| !used.contains(&name.as_str()))
        {
            Some((name, _)) => Err(format!("the spec does not use {name:?}; it uses {used:?}")),
            None => Ok(()),
        }
    }
}
