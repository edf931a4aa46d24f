//! The setting `params`.

use bytespec_codegen::derive::Param;
use bytespec_front::ast;
use proc_macro2::TokenTree;
use syn::{Error, Result};

use super::draft::Draft;
use super::page::spec_name;
use super::settings::Setting;
use super::types::integer_holder;
use crate::tokens::{is_punct, stream, unwrapped};

impl Draft {
    pub(super) fn declare_params(&mut self, setting: &Setting) -> Result<()> {
        let tokens = unwrapped(setting.value.clone());
        for declaration in tokens
            .split(|token| is_punct(token, ','))
            .filter(|part| !part.is_empty())
        {
            let (name, domain) = match declaration {
                [TokenTree::Ident(name), colon, domain @ ..]
                    if is_punct(colon, ':') && !domain.is_empty() =>
                {
                    (name, domain)
                }
                _ => {
                    let message =
                        "a parameter is `name: Type`, or lists its values as in `word: 4 | 8`";
                    return Err(Error::new_spanned(stream(declaration), message));
                }
            };
            let is_native = match domain {
                [TokenTree::Ident(word)] if word == "usize" || word == "isize" => {
                    return Err(Error::new(
                        word.span(),
                        "a parameter has a fixed width; use `u64` or `i64`",
                    ));
                }
                [TokenTree::Ident(word)] => {
                    word == "bool" || integer_holder(&word.to_string()).is_some()
                }
                _ => !matches!(domain[0], TokenTree::Ident(_)) && !is_punct(&domain[0], ':'),
            };
            if self.params.iter().any(|param| param.name == *name) {
                return Err(Error::new(
                    name.span(),
                    format!("`{name}` is declared twice"),
                ));
            }
            if is_native {
                let (name, domain) = (
                    self.named(&spec_name(name), name.span()),
                    self.parse(&stream(domain), Self::pattern)?,
                );
                self.native_params.push(ast::Param {
                    name,
                    domain,
                    is_array: false,
                });
            }
            self.params.push(Param {
                name: name.clone(),
                foreign: (!is_native).then(|| stream(domain)),
            });
        }
        Ok(())
    }
}
