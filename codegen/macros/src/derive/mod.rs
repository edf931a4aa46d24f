//! `#[derive(Layout)]` and `#[layout]`.
//!
//! A type and its settings become the syntax tree of a spec, which the language's own checker takes from there.
//! The generator then binds the checked spec to the type.

mod bind;
mod bits;
mod draft;
mod enums;
mod exprs;
mod externs;
mod field;
mod members;
mod operands;
mod others;
mod page;
mod params;
mod project;
mod record;
mod settings;
mod stored;
mod types;
mod words;

use bytespec_codegen::Config;
use bytespec_codegen::derive::{Binding, Projection, ROOT, Record, Shape, Subject};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Error, Fields, GenericParam, Result, Token, Type};

use bind::Form;
use draft::Draft;
use record::{CLOSING, OPENING};
use settings::{Setting, Settings, is_ours};

pub(crate) fn derive(mut input: DeriveInput) -> TokenStream {
    expand(&mut input, TokenStream::new(), Form::Derive)
        .unwrap_or_else(|error| failed(&input, TokenStream::new(), error))
}

pub(crate) fn attribute(arguments: TokenStream, mut input: DeriveInput) -> TokenStream {
    let impls = check_attributes(&mut input)
        .and_then(|()| expand(&mut input, arguments.clone(), Form::Attribute));
    let impls = impls.unwrap_or_else(|error| failed(&input, arguments, error));
    // No derive is there to claim these attributes.
    for attributes in attribute_lists(&mut input) {
        attributes.retain(|attribute| !is_ours(attribute));
    }
    quote!(#input #impls)
}

/// The error, and traits that keep the uses of the type from being errors too.
fn failed(input: &DeriveInput, arguments: TokenStream, error: Error) -> TokenStream {
    let (error, attributes) = (error.into_compile_error(), &input.attrs);
    // The settings may be what is wrong, so nothing is asked of them but that the crate has its own name.
    let is_renamed = quote!(#arguments #(#attributes)*)
        .to_string()
        .contains("crate =");
    let traits = (!is_renamed).then(|| bytespec_codegen::derive::placeholder(&subject(input)));
    quote!(#error #traits)
}

/// The attributes of the type, then those of its variants and fields.
fn attribute_lists(input: &mut DeriveInput) -> Vec<&mut Vec<Attribute>> {
    let mut lists = vec![&mut input.attrs];
    match &mut input.data {
        Data::Struct(data) => lists.extend(data.fields.iter_mut().map(|field| &mut field.attrs)),
        Data::Enum(data) => {
            for variant in &mut data.variants {
                lists.push(&mut variant.attrs);
                lists.extend(variant.fields.iter_mut().map(|field| &mut field.attrs));
            }
        }
        Data::Union(_) => {}
    }
    lists
}

fn check_attributes(input: &mut DeriveInput) -> Result<()> {
    let lists = attribute_lists(input);
    match lists[1..]
        .iter()
        .flat_map(|list| list.iter())
        .find(|attribute| attribute.path().is_ident("cfg"))
    {
        Some(attribute) => Err(Error::new_spanned(
            attribute,
            "this macro runs before `cfg` is decided; use `#[derive(Layout)]`",
        )),
        None => Ok(()),
    }
}

fn expand(input: &mut DeriveInput, arguments: TokenStream, form: Form) -> Result<TokenStream> {
    let mut settings = Settings::default();
    settings.add(arguments)?;
    settings.append(Settings::of(&input.attrs)?)?;
    let (subject, mut config) = (subject(input), Config::default());
    if let Some(path) = settings.take("crate") {
        config.crate_path = syn::Path::parse_mod_style
            .parse2(path.value)?
            .into_token_stream();
    }
    if let Some(from) = settings.take("from") {
        let fields = project::fields(&input.data, &from)?;
        settings.finish("a struct whose layout a spec gives")?;
        let target = syn::parse2::<Type>(from.value)?.into_token_stream();
        return Ok(bytespec_codegen::derive::project(
            &Projection {
                subject,
                target,
                fields,
            },
            &config,
        ));
    }

    if is_of_bitflags(&input.data) {
        let order = settings
            .take("endian")
            .map(|order| order.word(&["little", "big", "native"]));
        settings.finish("a `bitflags` type")?;
        return Ok(bytespec_codegen::derive::flags(
            &subject,
            order.transpose()?.as_deref(),
            &config,
        ));
    }

    let mut testing = settings.split(&["tests", "random", "generator"]);
    let is_read_only = settings.take("read_only").is_some();
    if is_read_only {
        std::mem::take(&mut testing).finish("a type with no writer")?;
    }
    let holds_links = settings.take("anchors").is_some();
    config.random = testing.take("random").is_some();
    let tested = testing
        .take("tests")
        .map_or(Ok(Vec::new()), |tests| tested(&tests, &subject))?;

    let mut draft = Draft::default();
    let shape = lower(&mut draft, input, settings)?;
    if matches!(shape, Shape::Numbered { .. }) {
        std::mem::take(&mut testing).finish("an enum without data")?;
    }
    let spec = draft.finish(&input.ident)?;
    for (name, fields) in records(&shape, &mut input.data) {
        if let Some((id, record)) = spec.struct_named(name).zip(draft.records.get_mut(name)) {
            bind::settle(&spec[id], record, fields, form, &draft.page)?;
        }
    }
    let binding = Binding {
        subject,
        shape,
        params: draft.params,
        records: draft.records,
        foreign: draft.foreign,
        calls: draft.calls,
        externs: draft.externs,
        is_read_only,
        holds_links,
        tested,
        generator: testing.take("generator").map(|generator| generator.value),
    };
    Ok(bytespec_codegen::derive::generate(spec, binding, &config))
}

/// Whether this is the struct that `bitflags!` declares, whose one field is `<Name as PublicFlags>::Internal`.
fn is_of_bitflags(data: &Data) -> bool {
    let is_internal = |field: &syn::Field| match &field.ty {
        Type::Path(ty) if ty.qself.is_some() => ty
            .path
            .segments
            .iter()
            .any(|part| part.ident == "PublicFlags"),
        _ => false,
    };
    matches!(data, Data::Struct(data) if data.fields.iter().any(is_internal))
}

/// Builds the type's spec.
fn lower(draft: &mut Draft, input: &DeriveInput, mut settings: Settings) -> Result<Shape> {
    if let Some(params) = settings.take("params") {
        draft.declare_params(&params)?;
    }
    if let Some(order) = settings.take("bit_order") {
        draft.is_msb_first = order.word(&["lsb", "msb"])? == "msb";
    }
    match &input.data {
        Data::Struct(data) => {
            let (opening, closing) = (settings.split(OPENING), settings.split(CLOSING));
            settings.finish("a struct")?;
            let mut record = Record {
                path: Some(quote!(Self)),
                ..Record::default()
            };
            let name = draft.open();
            let plans = draft.plan(&data.fields, &opening)?;
            draft.opening(opening)?;
            draft.fields(plans, &mut record)?;
            draft.closing(closing, &mut record)?;
            draft.close(&name, input.ident.span());
            draft.records.insert(name, record);
            Ok(Shape::Struct)
        }
        Data::Enum(data) => {
            let shape = draft.enumeration(input, data, &mut settings)?;
            settings.finish("an enum").map(|()| shape)
        }
        Data::Union(data) => Err(Error::new(
            data.union_token.span,
            "a union has no layout; use an enum with a `tag`",
        )),
    }
}

/// The name of each record that has Rust fields, with those.
fn records<'a>(shape: &'a Shape, data: &'a mut Data) -> Vec<(&'a str, &'a mut Fields)> {
    match (shape, data) {
        (Shape::Choice(variants), Data::Enum(data)) => {
            let names = variants.iter().map(|variant| variant.record.as_str());
            names
                .zip(data.variants.iter_mut().map(|variant| &mut variant.fields))
                .collect()
        }
        (_, Data::Struct(data)) => vec![(ROOT, &mut data.fields)],
        _ => Vec::new(),
    }
}

/// The instances of the type that `tests` asks for.
fn tested(tests: &Setting, subject: &Subject) -> Result<Vec<TokenStream>> {
    let name = &subject.name;
    if !tests.value.is_empty() {
        let types = Punctuated::<Type, Token![,]>::parse_terminated.parse2(tests.value.clone())?;
        return Ok(types.iter().map(ToTokens::to_token_stream).collect());
    }
    if !subject.variables.is_empty() {
        return Err(tests.error(format!(
            "a generic type is tested for the arguments that you list, as in `tests({name}<u32>)`"
        )));
    }
    let lifetimes = subject.lifetimes.iter().map(|_| quote!('static));
    Ok(vec![quote!(#name<#(#lifetimes),*>)])
}

fn subject(input: &DeriveInput) -> Subject {
    let (mut declared, mut variables) = (TokenStream::new(), Vec::new());
    for mut param in input.generics.params.iter().cloned() {
        match &mut param {
            GenericParam::Type(param) => {
                param.default = None;
                variables.push(param.ident.clone());
            }
            GenericParam::Const(param) => {
                param.default = None;
                variables.push(param.ident.clone());
            }
            GenericParam::Lifetime(_) => {}
        }
        declared.extend(quote!(#param,));
    }
    let (_, arguments, clause) = input.generics.split_for_impl();
    let predicates = clause.into_iter().flat_map(|clause| &clause.predicates);
    let mut taken = Vec::new();
    collect_type_names(input.to_token_stream(), &mut taken);
    Subject {
        name: input.ident.clone(),
        visibility: input.vis.to_token_stream(),
        lifetimes: input
            .generics
            .lifetimes()
            .map(|param| param.lifetime.to_token_stream())
            .collect(),
        variables,
        declared,
        arguments: arguments.into_token_stream(),
        predicates: quote!(#(#predicates,)*),
        taken,
    }
}

/// Every name that may be a type or a constant.
fn collect_type_names(tokens: TokenStream, names: &mut Vec<String>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => collect_type_names(group.stream(), names),
            TokenTree::Ident(name) => names
                .extend(Some(name.to_string()).filter(|name| name.starts_with(char::is_uppercase))),
            _ => {}
        }
    }
}
