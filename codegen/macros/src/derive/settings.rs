//! The contents of `#[bytespec(...)]`.

use bytespec_front::spelling::closest;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::{Attribute, Error, LitStr, Result};

use super::others::counterpart;
use crate::tokens::{is_punct, unwrapped};

/// What follows a setting's name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Flag,
    Value,
    /// A value that is a Rust type or path, and so may have commas between angle brackets.
    Type,
    List,
    FlagOrValue,
    FlagOrList,
}

/// Each setting, with its form and an example of it.
const KNOWN: &[(&str, Form, &str)] = &[
    ("advisory", Form::Flag, "advisory"),
    ("after", Form::List, "after(crc: u32 = crc32(..))"),
    ("align", Form::Value, "align = 8"),
    ("align_after", Form::Value, "align_after = 8"),
    ("aligned", Form::Value, "aligned = 8"),
    ("allocated_size", Form::Value, "allocated_size = 32"),
    ("anchor", Form::Flag, "anchor"),
    ("anchors", Form::Flag, "anchors"),
    ("args", Form::List, "args(version)"),
    ("as", Form::Type, "as = u32"),
    ("assert", Form::Value, "assert = version in 1..=2"),
    ("at", Form::Value, "at = offset"),
    ("before", Form::List, "before(count: u16)"),
    ("bit_order", Form::Value, "bit_order = msb"),
    ("bits", Form::Value, "bits = 3"),
    ("carry", Form::List, "carry(i = 0 then i + 1)"),
    ("checksum", Form::Value, "checksum = crc32(..)"),
    ("count", Form::Value, "count = u16"),
    ("crate", Form::Type, "crate = path"),
    ("decode", Form::Value, "decode = function"),
    ("derived", Form::Flag, "derived"),
    ("each", Form::List, "each(size = u8)"),
    ("else", Form::Value, "else = 0"),
    ("encode", Form::Value, "encode = function"),
    ("encoding", Form::Value, "encoding = utf16"),
    ("endian", Form::Value, "endian = big"),
    ("ends_before", Form::Value, "ends_before = b':'"),
    ("flags", Form::Flag, "flags"),
    ("for", Form::List, "for(size in sizes)"),
    ("from", Form::Type, "from = profraw::DataRecord"),
    ("generator", Form::Type, "generator = function"),
    ("if", Form::Value, "if = version >= 2"),
    ("ignore", Form::Flag, "ignore"),
    ("magic", Form::Value, "magic = b\"ARCH\""),
    ("number", Form::Type, "number = Type"),
    ("or_end", Form::Flag, "or_end"),
    ("other", Form::Flag, "other"),
    ("pad_after", Form::Value, "pad_after = 2"),
    ("pad_before", Form::Value, "pad_before = 2"),
    ("pad_bits_after", Form::Value, "pad_bits_after = 2"),
    ("pad_bits_before", Form::Value, "pad_bits_before = 2"),
    ("padded", Form::FlagOrValue, "padded = b' '"),
    ("params", Form::List, "params(version: u8)"),
    ("pinned", Form::Flag, "pinned"),
    ("points", Form::Value, "points = u32"),
    ("random", Form::Flag, "random"),
    ("read_only", Form::Flag, "read_only"),
    ("rest", Form::Flag, "rest"),
    ("selects_endian", Form::Flag, "selects_endian"),
    ("size", Form::Value, "size = u32"),
    ("stored", Form::Flag, "stored"),
    ("tag", Form::Value, "tag = u8"),
    ("terminated", Form::FlagOrValue, "terminated = b'\\n'"),
    ("tests", Form::FlagOrList, "tests"),
    ("through", Form::Value, "through = b'\\n'"),
    ("until", Form::Value, "until = it == 0"),
    ("used_size", Form::Value, "used_size = 20"),
    ("value", Form::Value, "value = 1"),
    ("via", Form::Value, "via = zlib"),
    ("while", Form::Value, "while = peek(u8) != 0"),
];

/// The settings that are about what is inside all arrays, wherever they stand.
pub(super) const OF_THE_LEAF: &[&str] = &["args", "encoding", "padded", "terminated"];

/// The settings that say where a value ends. On an array of strings, they are about each string.
pub(super) const FRAMES: &[&str] = &["terminated", "padded", "ends_before", "through"];

/// `name`, `name = value` or `name(list)`.
#[derive(Clone)]
pub(super) struct Setting {
    pub(super) name: Ident,
    /// Empty for a flag.
    pub(super) value: TokenStream,
}

impl Setting {
    pub(super) fn new(name: &str, span: Span, value: TokenStream) -> Self {
        Self {
            name: Ident::new(name, span),
            value,
        }
    }

    pub(super) fn span(&self) -> Span {
        self.name.span()
    }

    /// An error on the setting's name.
    pub(super) fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(self.span(), message)
    }

    /// An error on the setting's value.
    pub(super) fn wrong(&self, message: impl std::fmt::Display) -> Error {
        Error::new_spanned(&self.value, message)
    }

    /// The value, which must be one of these words.
    pub(super) fn word(&self, words: &[&str]) -> Result<String> {
        let word = self.value.to_string();
        match words.contains(&word.as_str()) {
            true => Ok(word),
            false => Err(self.wrong(format!(
                "`{}` is one of `{}`",
                self.name,
                words.join("`, `")
            ))),
        }
    }

    /// The value, which must be a small number.
    pub(super) fn number(&self) -> Result<u32> {
        let number =
            syn::parse2::<syn::LitInt>(self.value.clone()).and_then(|number| number.base10_parse());
        number.map_err(|_| self.wrong(format!("`{}` is a plain number", self.name)))
    }
}

/// The settings of a type, a variant, a field or an element. Each is taken out as it is used.
#[derive(Clone, Default)]
pub(super) struct Settings(Vec<Setting>);

impl Settings {
    pub(super) fn of(attributes: &[Attribute]) -> Result<Self> {
        let mut settings = Self::default();
        for attribute in attributes.iter().filter(|attribute| is_ours(attribute)) {
            settings.add(attribute.meta.require_list()?.tokens.clone())?;
        }
        Ok(settings)
    }

    /// Adds the settings in a list.
    pub(super) fn add(&mut self, list: TokenStream) -> Result<()> {
        let mut tokens = unwrapped(list).into_iter().peekable();
        while let Some(token) = tokens.next() {
            let TokenTree::Ident(name) = token else {
                return Err(Error::new(token.span(), "expected the name of a setting"));
            };
            let (form, example) = look_up(&name)?;
            let (mut rest, mut depth) = (Vec::new(), 0);
            for token in tokens.by_ref() {
                if is_punct(&token, ',') && depth <= 0 {
                    break;
                }
                // In a value, only a `<` after `::` opens a list of generic arguments.
                let follows = |symbol| rest.last().is_some_and(|last| is_punct(last, symbol));
                if form == Form::Type || depth > 0 || follows(':') {
                    depth += i32::from(is_punct(&token, '<'))
                        - i32::from(is_punct(&token, '>') && !follows('-'));
                }
                rest.push(token);
            }
            let value = match (form, rest.as_slice()) {
                (Form::Flag | Form::FlagOrValue | Form::FlagOrList, []) => TokenStream::new(),
                (Form::List | Form::FlagOrList, [TokenTree::Group(group)]) => group.stream(),
                (Form::Value | Form::Type | Form::FlagOrValue, [equals, value @ ..])
                    if is_punct(equals, '=') && !value.is_empty() =>
                {
                    unquoted(value.iter().cloned().collect(), &name)?
                }
                _ => {
                    return Err(Error::new(
                        name.span(),
                        format!("`{name}` is written as in `{example}`"),
                    ));
                }
            };
            self.push(Setting { name, value })?;
        }
        Ok(())
    }

    pub(super) fn push(&mut self, setting: Setting) -> Result<()> {
        if self.0.iter().any(|known| known.name == setting.name) {
            let hint = if setting.name == "assert" {
                "; join the tests with `&&`"
            } else {
                ""
            };
            return Err(setting.error(format!("`{}` is given twice{hint}", setting.name)));
        }
        self.0.push(setting);
        Ok(())
    }

    pub(super) fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.name == name)
    }

    pub(super) fn get_mut(&mut self, name: &str) -> Option<&mut Setting> {
        self.0.iter_mut().find(|setting| setting.name == name)
    }

    pub(super) fn take(&mut self, name: &str) -> Option<Setting> {
        let index = self.0.iter().position(|setting| setting.name == name)?;
        Some(self.0.remove(index))
    }

    /// Takes out all of these, as settings of their own.
    pub(super) fn split(&mut self, names: &[&str]) -> Self {
        Self(names.iter().filter_map(|name| self.take(name)).collect())
    }

    /// Takes the one of these that is there. Two are an error.
    pub(super) fn take_one(&mut self, names: &[&str]) -> Result<Option<Setting>> {
        match self.split(names).0.as_slice() {
            [first, second, ..] => Err(second.error(format!(
                "`{}` and `{}` exclude each other",
                first.name, second.name
            ))),
            found => Ok(found.first().cloned()),
        }
    }

    /// Those that reach an array's elements. A mistake in them is reported when they are used.
    pub(super) fn of_elements(&self) -> Self {
        let mut settings = self.clone().split(OF_THE_LEAF);
        drop(
            self.get("each")
                .map(|each| settings.add(each.value.clone())),
        );
        settings
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn append(&mut self, other: Self) -> Result<()> {
        other
            .0
            .into_iter()
            .try_for_each(|setting| self.push(setting))
    }

    /// Rejects whatever was not used.
    pub(super) fn finish(self, place: &str) -> Result<()> {
        match self.0.first() {
            Some(setting) => {
                Err(setting.error(format!("`{}` does not apply to {place}", setting.name)))
            }
            None => Ok(()),
        }
    }
}

pub(super) fn is_ours(attribute: &Attribute) -> bool {
    attribute.path().is_ident("bytespec")
}

/// A value may be written in a string, as other libraries ask for.
fn unquoted(value: TokenStream, name: &Ident) -> Result<TokenStream> {
    match syn::parse2::<LitStr>(value.clone()) {
        Ok(text)
            if !["magic", "tag", "value"].iter().any(|word| name == word)
                && !text.value().trim().is_empty() =>
        {
            text.parse()
        }
        _ => Ok(value),
    }
}

fn look_up(name: &Ident) -> Result<(Form, &'static str)> {
    let text = name.to_string();
    let find = |wanted: &str| KNOWN.iter().find(|(known, ..)| *known == wanted);
    if let Some(&(_, form, example)) = find(&text) {
        return Ok((form, example));
    }
    let nearest = closest(&text, KNOWN.iter().map(|&(known, ..)| known)).and_then(find);
    let hint = match (counterpart(&text), nearest) {
        (Some(advice), _) => format!("\nhelp: {advice}"),
        (None, Some((known, _, example))) => {
            format!("; did you mean `{known}`, as in `{example}`?")
        }
        (None, None) => String::new(),
    };
    Err(Error::new(
        name.span(),
        format!("unknown setting `{name}`{hint}"),
    ))
}
