//! A struct that lists some fields of a spec's type.

use bytespec_codegen::derive::ProjectedField;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Data, Error, Result, Token};

use super::record::member;
use super::settings::{Setting, Settings};
use super::types::is_named;

pub(super) fn fields(data: &Data, from: &Setting) -> Result<Vec<ProjectedField>> {
    let Data::Struct(data) = data else {
        return Err(from.error("only a struct can take its fields from a spec's type"));
    };
    data.fields
        .iter()
        .enumerate()
        .map(|(index, field)| projected(field, index))
        .collect()
}

fn projected(field: &syn::Field, index: usize) -> Result<ProjectedField> {
    let mut settings = Settings::of(&field.attrs)?;
    let names = |input: ParseStream<'_>| {
        Punctuated::<Ident, Token![.]>::parse_separated_nonempty_with(input, Ident::parse_any)
    };
    let path = match (settings.take_one(&["from", "ignore"])?, &field.ident) {
        (Some(from), _) if from.name == "from" => names.parse2(from.value)?.into_iter().collect(),
        (Some(_), _) => Vec::new(),
        _ if is_named(&field.ty, "PhantomData") => Vec::new(),
        (None, Some(name)) => vec![name.clone()],
        (None, None) => {
            return Err(Error::new_spanned(
                &field.ty,
                "name the spec's field with `#[bytespec(from = name)]`",
            ));
        }
    };
    let decode = settings.take("decode").map(|function| function.value);
    settings.finish("a field whose layout a spec gives")?;
    Ok(ProjectedField {
        member: member(field, index),
        ty: field.ty.to_token_stream(),
        path,
        decode,
    })
}
