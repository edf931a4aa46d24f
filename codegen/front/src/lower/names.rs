//! Names that are taken, and guesses at what a misspelt one meant.

use std::collections::HashMap;

use super::failure::{Failure, Lowered, Mistakes, mistake};
use super::globals::{Globals, Item};
use super::scalar;
use crate::ast::{self, Name, TypeKind};
use crate::codes;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::spelling::{advice, suggest};

const RUST_KEYWORDS: &str = "_ abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return self Self static struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// The form that the name of a `match` field or of an arm takes in Rust: `body_part` gives `BodyPart`.
pub fn upper_camel_case(name: &str) -> String {
    let mut camel = String::new();
    for word in name.split('_') {
        let mut letters = word.chars();
        camel.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        camel.extend(letters);
    }
    camel
}

pub(super) fn duplicate(name: &str, again: Span, first: Span) -> Diagnostic {
    mistake(
        codes::DUPLICATE_NAME,
        format!("`{name}` is declared twice"),
        again,
        "declared again here",
    )
    .label(first, "first declared here")
    .hint("rename one of them")
}

/// Rejects the second of two names that are the same.
pub(super) fn check_distinct<'a>(names: impl Iterator<Item = &'a Name>) -> Lowered<()> {
    let mut seen = HashMap::new();
    for name in names {
        if let Some(first) = seen.insert(&name.text, name.span) {
            return Err(duplicate(&name.text, name.span, first).into());
        }
    }
    Ok(())
}

pub(super) fn reserved(name: &Name, reason: &str) -> Diagnostic {
    let message = format!("`{}` cannot be used as a name here", name.text);
    mistake(codes::RESERVED_NAME, message, name.span, reason).hint("choose another name")
}

pub(super) fn is_rust_keyword(text: &str) -> bool {
    RUST_KEYWORDS.split(' ').any(|word| word == text)
}

/// Rejects names that no item can have.
pub(super) fn check_item(name: &Name) -> Lowered<()> {
    let text = name.text.as_str();
    let reason = if is_rust_keyword(text) {
        "this is a keyword in Rust"
    } else if scalar::reserved_types().any(|word| word == text)
        || matches!(text, "usize" | "isize" | "str" | "char")
    {
        "this is a built-in type"
    } else if matches!(text, "Ok" | "Err" | "Some" | "None" | "rt" | "SPEC") {
        "the generated Rust needs this name"
    } else {
        return Ok(());
    };
    Err(reserved(name, reason).into())
}

/// Rejects arms that lack a name, or would not be different variants in Rust.
pub(super) fn check_arms(globals: &Globals, arms: &[ast::Arm]) -> Lowered<()> {
    for name in arms
        .iter()
        .filter(|arm| arm.ty.is_none())
        .map(|arm| &arm.name)
    {
        let text = name.text.as_str();
        if globals.names.contains_key(text) || scalar::reserved_types().any(|word| word == text) {
            let message = "an arm needs a name before its type";
            return Err(mistake(
                codes::RESERVED_NAME,
                message,
                name.span,
                "this would be the name of an arm with no data",
            )
            .hint(format!(
                "write `name: {text}`, or call an empty arm something else"
            ))
            .into());
        }
    }
    check_distinct(arms.iter().map(|arm| &arm.name))?;
    let mut seen = HashMap::new();
    for name in arms.iter().map(|arm| &arm.name) {
        let camel = upper_camel_case(&name.text);
        if camel == "Self" || !camel.starts_with(|first: char| first.is_alphabetic()) {
            return Err(reserved(
                name,
                "an arm's name must also make a variant's name in Rust",
            )
            .into());
        }
        if let Some(first) = seen.insert(camel.clone(), name.span) {
            let message = format!("two arms would both be `{camel}` in Rust");
            let clash = mistake(codes::GENERATED_NAME, message, name.span, "this one")
                .label(first, "and this one");
            return Err(clash.hint("rename one of them").into());
        }
    }
    Ok(())
}

/// Rejects clashes among the declared names and those that the Rust back end makes from them.
pub(super) fn check_generated(globals: &Globals, mistakes: &mut Mistakes) {
    let mut made: HashMap<String, Span> = HashMap::new();
    for (index, shape) in globals.shapes.iter().enumerate() {
        let item = globals.structs[index].ast;
        let owner = &item.name;
        if globals.names[owner.text.as_str()].1 != owner.span {
            continue;
        }
        let params = (!item.params.is_empty()).then_some("Params");
        let suffixes = ["View", "Editor"].into_iter().chain(params);
        let mut names: Vec<(String, &Name)> = suffixes
            .map(|suffix| (format!("{}{suffix}", owner.text), owner))
            .collect();
        for field in shape
            .fields()
            .filter(|field| matches!(field.ty.content().kind, TypeKind::Match(..)))
        {
            let stem = format!("{}{}", owner.text, upper_camel_case(&field.name.text));
            names.extend([
                (stem.clone(), &field.name),
                (format!("{stem}View"), &field.name),
            ]);
        }
        let clash = names.into_iter().find_map(|(name, source)| {
            let declared = globals.names.get(name.as_str()).map(|item| item.1);
            let other = declared.or_else(|| made.insert(name.clone(), source.span))?;
            let message = format!("two things would be called `{name}` in Rust");
            Some(
                mistake(
                    codes::GENERATED_NAME,
                    message,
                    other,
                    format!("this needs the name `{name}`"),
                )
                .label(source.span, format!("`{name}` is also generated for this"))
                .hint("rename one of them"),
            )
        });
        mistakes.0.extend(clash);
    }
}

impl Globals<'_> {
    /// The item of this name, unless there is none.
    pub(super) fn item(&self, name: &str) -> Lowered<Option<Item>> {
        match self.names.get(name) {
            Some((item, _)) if self.broken.contains(item) => Err(Failure::Consequence),
            found => Ok(found.map(|found| found.0)),
        }
    }

    pub(super) fn unknown_type(&self, name: &str, span: Span) -> Diagnostic {
        if let Some(&(_, declared)) = self.names.get(name) {
            return mistake(
                codes::UNKNOWN_TYPE,
                format!("`{name}` is not a type"),
                span,
                "expected a type",
            )
            .label(declared, "it is a constant")
            .hint(format!(
                "for a field that always has this value, write `u32 = {name}`"
            ));
        }
        let unknown = mistake(
            codes::UNKNOWN_TYPE,
            format!("unknown type `{name}`"),
            span,
            "not declared",
        );
        if let Some(advice) = advice(name) {
            return unknown.hint(advice);
        }
        let declared = self
            .names
            .iter()
            .filter(|(_, (item, _))| !matches!(item, Item::Const(_)));
        suggest(
            unknown,
            name,
            declared
                .map(|(name, _)| *name)
                .chain(scalar::built_in_types().map(|name| -> &str { name })),
        )
    }
}
