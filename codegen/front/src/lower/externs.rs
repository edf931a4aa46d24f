//! `extern` items, each of which becomes a row like those of the built-in tables.

use std::sync::{Mutex, PoisonError};

use super::failure::{Failure, Lowered, mistake};
use super::globals::{Globals, Item};
use super::literals::byte_count;
use super::names::{self, upper_camel_case};
use super::scalar::integer;
use crate::ir::{Algorithm, Codec, Extern, ExternKind, Number, NumberCode, NumberEncoding, Reach};
use crate::source::Span;
use crate::{ast, codes};

/// A codec has room for this many arguments.
const MOST_PARAMS: usize = 3;
/// A checksum has room for a digest of this many bytes.
const LONGEST_DIGEST: i128 = 32;

/// Rows live for ever, so each distinct one is kept once, however often an editor compiles its spec.
fn kept<T: PartialEq>(known: &Mutex<Vec<&'static T>>, row: T) -> &'static T {
    let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
    known
        .iter()
        .copied()
        .find(|&other| *other == row)
        .unwrap_or_else(|| {
            let row = &*Box::leak(Box::new(row));
            known.push(row);
            row
        })
}

fn kept_text(text: &str) -> &'static str {
    static TEXTS: Mutex<Vec<&String>> = Mutex::new(Vec::new());
    kept(&TEXTS, text.to_owned()).as_str()
}

fn wrong(span: Span, remark: &str) -> Failure {
    mistake(codes::BAD_EXTERN, "this `extern` is not valid", span, remark)
        .hint("write `extern type Name;`, `extern number name: u64;`, `extern codec name(key);` or `extern checksum name: u32;`")
        .into()
}

fn is_path(text: &str) -> bool {
    let is_segment = |(index, word): (usize, &str)| {
        let is_name = word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && word
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        is_name
            && (!names::is_rust_keyword(word)
                || word == "super"
                || (index == 0 && matches!(word, "crate" | "self")))
    };
    let text = text.strip_prefix("::").unwrap_or(text);
    text.split("::").enumerate().all(is_segment)
        && !text.rsplit("::").next().is_some_and(names::is_rust_keyword)
}

/// Makes an item known. A type or a number comes back, to be given its name among the others.
pub(super) fn declare<'a>(
    globals: &mut Globals<'a>,
    item: &'a ast::Extern,
) -> Lowered<Option<Item>> {
    let kind = ExternKind::ALL
        .into_iter()
        .find(|kind| kind.word() == item.kind.text);
    let kind = kind.ok_or_else(|| {
        wrong(
            item.kind.span,
            "expected `type`, `number`, `codec` or `checksum`",
        )
    })?;
    let (path, span) =
        (item.path.clone()).unwrap_or_else(|| (upper_camel_case(&item.name.text), item.name.span));
    if !is_path(&path) {
        return Err(wrong(
            span,
            "expected the path of a Rust type, such as \"crate::codecs::Rle\"",
        ));
    }
    let of_codec = item
        .params
        .first()
        .map(|param| param.span)
        .or(item.terminated);
    if let Some(span) = of_codec.filter(|_| kind != ExternKind::Codec) {
        return Err(wrong(span, "only a codec has this"));
    }
    if let (Some(value), ExternKind::Type | ExternKind::Codec) = (&item.value, kind) {
        return Err(wrong(value.span, "only a number or a checksum has a type"));
    }
    let earlier = globals
        .spec
        .externs
        .iter()
        .find(|other| other.name.text == item.name.text);
    if let Some(earlier) = earlier {
        return Err(names::duplicate(&item.name.text, item.name.span, earlier.name.span).into());
    }
    let (name, path) = (kept_text(&item.name.text), kept_text(&path));
    let declared = match kind {
        ExternKind::Type => {
            globals.extern_types.push(codec(item, kind, path)?);
            Some(Item::Extern(globals.extern_types.len() - 1))
        }
        ExternKind::Number => {
            globals.numbers.push(Some(number(item, path)?));
            Some(Item::Number(globals.numbers.len() - 1))
        }
        ExternKind::Codec => {
            globals.codecs.insert(name, codec(item, kind, path)?);
            None
        }
        ExternKind::Checksum => {
            globals.checksums.insert(name, Some(checksum(item, path)?));
            None
        }
    };
    globals.spec.externs.push(Extern {
        name: item.name.clone(),
        kind,
        path,
    });
    Ok(declared)
}

fn codec(item: &ast::Extern, kind: ExternKind, path: &'static str) -> Lowered<&'static Codec> {
    static CODECS: Mutex<Vec<&Codec>> = Mutex::new(Vec::new());
    static LISTS: Mutex<Vec<&Vec<&str>>> = Mutex::new(Vec::new());
    let param = |(index, param): (usize, &ast::Expr)| match param.as_name() {
        Some(name) if index < MOST_PARAMS => Ok(kept_text(name)),
        _ => Err(wrong(
            param.span,
            "a codec has up to three parameters, each of which is a name",
        )),
    };
    let params = kept(
        &LISTS,
        item.params
            .iter()
            .enumerate()
            .map(param)
            .collect::<Lowered<_>>()?,
    );
    let ends_itself = kind == ExternKind::Type || item.terminated.is_some();
    Ok(kept(
        &CODECS,
        Codec {
            name: kept_text(&item.name.text),
            runtime: path,
            params,
            required: params.len(),
            reach: if ends_itself {
                Reach::Frame(1)
            } else {
                Reach::Region
            },
            external: Some(kind),
        },
    ))
}

fn number(item: &ast::Extern, path: &'static str) -> Lowered<Number> {
    static CODES: Mutex<Vec<&NumberCode>> = Mutex::new(Vec::new());
    let is_signed = match item.value.as_ref().and_then(ast::Type::as_name) {
        Some("u64") => false,
        Some("i64") => true,
        _ => return Err(wrong(item.name.span, "a number is `u64` or `i64`")),
    };
    let code = NumberCode {
        name: kept_text(&item.name.text),
        runtime: path,
        is_signed,
        min_size: 1,
        is_padding: false,
        is_extern: true,
    };
    Ok(Number::wide(
        is_signed,
        NumberEncoding::Code(kept(&CODES, code)),
    ))
}

fn checksum(item: &ast::Extern, path: &'static str) -> Lowered<Algorithm> {
    super::crc::check_name(&item.name)?;
    let value = item.value.as_ref();
    let int = value
        .and_then(ast::Type::as_name)
        .and_then(integer)
        .filter(|int| !int.is_signed && int.bytes <= 8);
    let bytes = match (int, value.and_then(byte_count).map(|count| &count.kind)) {
        (Some(int), _) => int.bytes,
        (_, Some(&ast::ExprKind::Int(count @ 1..=LONGEST_DIGEST))) => count as u8,
        _ => {
            return Err(wrong(
                item.name.span,
                "a checksum is an unsigned integer of up to 64 bits, or `[u8; 1]` to `[u8; 32]`",
            ));
        }
    };
    Ok(Algorithm {
        name: kept_text(&item.name.text),
        runtime: path,
        bytes,
        has_order: false,
        is_digest: int.is_none(),
        crc: None,
        is_extern: true,
    })
}
