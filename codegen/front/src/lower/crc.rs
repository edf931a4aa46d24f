//! `checksum name = crc(...);`

use std::collections::HashMap;

use super::body::Lowerer;
use super::failure::{Lowered, Mistakes, mistake};
use super::globals::Globals;
use super::literals::check_fit;
use super::{build, names};
use crate::ast::{self, ItemKind};
use crate::codes;
use crate::ir::{Algorithm, Crc, Interval, ValueType};
use crate::spelling::suggest;

const SETTINGS: [&str; 7] = [
    "width",
    "poly",
    "init",
    "xor_out",
    "reflect",
    "reflect_in",
    "reflect_out",
];
const USAGE: &str =
    "write `crc(width: 16, poly: 0x1021, init: 0xFFFF, reflect: false, xor_out: 0)`";

/// The checksums that a spec declares. One with a mistake is `None`.
pub(super) fn declared<'a>(
    globals: &Globals<'a>,
    files: &'a [ast::File],
    mistakes: &mut Mistakes,
) -> HashMap<&'a str, Option<Algorithm>> {
    let items = files.iter().flat_map(|file| &file.items);
    let checksums: Vec<&ast::Checksum> = items
        .filter_map(|item| match &item.kind {
            ItemKind::Checksum(checksum) => Some(checksum),
            _ => None,
        })
        .collect();
    mistakes.keep(names::check_distinct(
        (globals.spec.externs.iter().map(|item| &item.name))
            .chain(checksums.iter().map(|checksum| &checksum.name)),
    ));
    let lower = |checksum: &'a ast::Checksum| {
        let crc = Lowerer::outside_structs(globals, |lowerer| lowerer.crc(checksum));
        (
            checksum.name.text.as_str(),
            mistakes.keep(crc).map(Algorithm::of_crc),
        )
    };
    checksums.into_iter().map(lower).collect()
}

/// Rejects a name that no checksum can have.
pub(super) fn check_name(name: &ast::Name) -> Lowered<()> {
    if super::checksum::WORDS.contains(&name.text.as_str()) || super::calls::is_function(&name.text)
    {
        return Err(names::reserved(name, "this is a built-in function").into());
    }
    Ok(())
}

impl Lowerer<'_> {
    fn crc(&mut self, checksum: &ast::Checksum) -> Lowered<Crc> {
        let (name, family) = (&checksum.name, &checksum.family);
        check_name(name)?;
        if family.text != "crc" {
            let other = mistake(
                codes::BAD_CRC,
                "only a CRC can be declared",
                family.span,
                "expected `crc`",
            );
            return Err(other.hint(USAGE).into());
        }
        names::check_distinct(checksum.settings.iter().map(|setting| &setting.name))?;
        let mut given = HashMap::new();
        for ast::Definition { name, value } in &checksum.settings {
            let key = name.text.as_str();
            if !SETTINGS.contains(&key) {
                let unknown = mistake(
                    codes::BAD_CRC,
                    format!("a CRC has no `{key}`"),
                    name.span,
                    "",
                );
                return Err(suggest(unknown.hint(USAGE), key, SETTINGS.into_iter()).into());
            }
            let ty = if key.starts_with("reflect") {
                ValueType::Bool
            } else {
                ValueType::Int
            };
            given.insert(
                key,
                (
                    build::require_constant(&self.typed(value, &ty)?)?,
                    value.span,
                ),
            );
        }
        let number = |key: &str, range, default: Option<u64>| -> Lowered<u64> {
            match (given.get(key), default) {
                (Some(&(value, span)), _) => {
                    check_fit(value, range, &format!("`{key}`"), span).map(|()| value as u64)
                }
                (None, Some(default)) => Ok(default),
                (None, None) => {
                    let missing = mistake(
                        codes::BAD_CRC,
                        format!("this CRC needs `{key}`"),
                        family.span,
                        "",
                    );
                    Err(missing.hint(USAGE).into())
                }
            }
        };
        let width = number("width", Interval::new(1, 64), None)?;
        let register = Interval::new(0, (1 << width) - 1);
        let reflect = number("reflect", Interval::BOOL, Some(0))?;
        Ok(Crc {
            width: width as u8,
            poly: number("poly", register, None)?,
            init: number("init", register, Some(0))?,
            reflect_in: number("reflect_in", Interval::BOOL, Some(reflect))? == 1,
            reflect_out: number("reflect_out", Interval::BOOL, Some(reflect))? == 1,
            xor_out: number("xor_out", register, Some(0))?,
        })
    }
}
