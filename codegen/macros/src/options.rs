//! The options of the spec macros.

use bytespec_codegen::Config;
use bytespec_front::spelling;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote_spanned;

use crate::tokens::{Mistake, is_punct, stream, string_value, unwrapped};

/// Each option, with an example of it.
const KNOWN: &[(&str, &str)] = &[
    ("tests", "tests"),
    ("random", "random"),
    ("serde", "serde = path"),
    ("views_only", "views_only"),
    ("owned_only", "owned_only"),
    ("borrowed", "borrowed"),
    ("type", "type Packet.source = Ipv4Addr"),
    ("derive", "derive(Eq, Hash)"),
    ("constructors", "constructors"),
    ("crate", "crate = path"),
    ("use", "use \"file\" = path"),
];

/// The options that follow a macro's first argument.
pub(crate) fn after_comma(tokens: &[TokenTree]) -> Result<Config, Mistake> {
    match tokens {
        [other, ..] if !is_punct(other, ',') => Err(Mistake::new(other.span(), "expected `,`")),
        _ => list(tokens),
    }
}

/// The options in a `#![bytespec(...)]` at the start, and the tokens after that.
pub(crate) fn attribute(tokens: &[TokenTree]) -> Result<(Config, &[TokenTree]), Mistake> {
    if let [hash, bang, TokenTree::Group(brackets), rest @ ..] = tokens
        && is_punct(hash, '#')
        && is_punct(bang, '!')
        && let [TokenTree::Ident(name), TokenTree::Group(options)] =
            &unwrapped(brackets.stream())[..]
        && name == "bytespec"
    {
        return Ok((list(&unwrapped(options.stream()))?, rest));
    }
    Ok((Config::default(), tokens))
}

fn list(tokens: &[TokenTree]) -> Result<Config, Mistake> {
    let mut config = Config::default();
    // A comma between angle brackets is part of a type.
    let mut depth = 0_usize;
    let options = tokens.split(|token| {
        depth += usize::from(is_punct(token, '<'));
        depth = depth.saturating_sub(is_punct(token, '>').into());
        depth == 0 && is_punct(token, ',')
    });
    for (name, rest) in options.filter_map(<[TokenTree]>::split_first) {
        let text = name.to_string();
        let Some((_, example)) = KNOWN.iter().find(|(known, _)| *known == text) else {
            let hint = spelling::hint(&text, KNOWN.iter().map(|&(known, _)| known));
            return Err(Mistake::new(
                name.span(),
                format!("unknown option `{name}`; {hint}"),
            ));
        };
        set(&mut config, name, rest).ok_or_else(|| {
            Mistake::new(
                name.span(),
                format!("`{name}` is written as in `{example}`"),
            )
        })?;
    }
    Ok(config)
}

fn set(config: &mut Config, name: &TokenTree, rest: &[TokenTree]) -> Option<()> {
    match (name.to_string().as_str(), rest) {
        ("tests", []) => config.tests = true,
        ("random", []) => config.random = true,
        ("serde", []) => config.serde = Some(quote_spanned!(name.span()=> ::serde)),
        ("serde", _) => config.serde = Some(assigned_path(rest)?),
        ("views_only", []) => config.views_only = true,
        ("owned_only", []) => config.owned_only = true,
        ("borrowed", []) => config.borrowed = true,
        ("type", _) => {
            let equals = rest.iter().position(|token| is_punct(token, '='))?;
            let ty = rest.get(equals + 1..).filter(|ty| !ty.is_empty())?;
            config.types.push((stream(&rest[..equals]), stream(ty)));
        }
        ("constructors", []) => config.constructors = true,
        ("derive", [TokenTree::Group(list)]) => {
            for macro_path in unwrapped(list.stream())
                .split(|token| is_punct(token, ','))
                .filter(|part| !part.is_empty())
            {
                config.derives.push(path(macro_path)?);
            }
        }
        ("crate", _) => config.crate_path = assigned_path(rest)?,
        ("use", [file, rest @ ..]) => config
            .modules
            .push((string_value(file)?, assigned_path(rest)?)),
        _ => return None,
    }
    Some(())
}

fn assigned_path(tokens: &[TokenTree]) -> Option<TokenStream> {
    let (equals, rest) = tokens.split_first()?;
    path(rest).filter(|_| is_punct(equals, '='))
}

fn path(tokens: &[TokenTree]) -> Option<TokenStream> {
    let mut parts = TokenStream::new();
    for token in tokens {
        parts.extend(match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => group.stream(),
            TokenTree::Ident(_) => stream(std::slice::from_ref(token)),
            _ if is_punct(token, ':') => stream(std::slice::from_ref(token)),
            _ => return None,
        });
    }
    Some(parts).filter(|parts| !parts.is_empty())
}
