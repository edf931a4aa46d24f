//! The edits that people make without meaning to change a byte, on every bundled spec.

use std::collections::HashSet;

use bytespec_compat::{Impact, Verdict, compare, samples};
use bytespec_executor::{Spec, ir};
use bytespec_formats::{BUNDLED, Bundled};

use crate::support::{edited, followed, summary, tokens};

fn original(bundled: &Bundled) -> Spec {
    Spec::from_sources(bundled.files).unwrap()
}

#[track_caller]
fn assert_compatible(name: &str, old: &Spec, new: &Spec) -> Vec<Impact> {
    let report = compare(old, new, None).unwrap();
    assert_eq!(
        report.verdict(),
        Verdict::Compatible,
        "{name}:\n{}",
        summary(&report)
    );
    report.changes.iter().map(|change| change.impact).collect()
}

#[test]
fn comments_and_line_ends_change_nothing() {
    for bundled in BUNDLED {
        let new = edited(bundled.files, |_, text| {
            text.replace(",\n", ", // a remark\r\n\r\n")
        })
        .unwrap();
        assert_eq!(
            assert_compatible(bundled.name, &original(bundled), &new),
            [],
            "{}",
            bundled.name
        );
    }
}

#[test]
fn renaming_types_and_fields_breaks_only_callers() {
    for bundled in followed() {
        let old = original(bundled);
        let vars = old.ir().structs.iter().flat_map(|item| &item.vars);
        // A name with `_` in it is no keyword.
        let mut names: HashSet<&str> = vars
            .map(|var| &*var.name.text)
            .filter(|name| name.len() > 1 && name.contains('_'))
            .collect();
        names.extend(old.ir().structs.iter().map(|item| &*item.name.text));
        let rename = |word: &str| {
            if names.contains(word) {
                format!("{word}2")
            } else {
                word.to_owned()
            }
        };
        let new = edited(bundled.files, |_, text| {
            tokens(text).into_iter().map(rename).collect()
        })
        .unwrap();
        let impacts = assert_compatible(bundled.name, &old, &new);
        assert!(impacts.contains(&Impact::Callers), "{}", bundled.name);
    }
}

/// Before each field of each struct that follows a narrowed number, such as a version, this puts a
/// field for a value that the number did not have.
#[test]
fn fields_for_a_value_that_old_files_lack_are_compatible() {
    let mut additions = 0;
    for bundled in followed() {
        let old = original(bundled);
        let mut insertions = Vec::new();
        for item in old
            .ir()
            .structs
            .iter()
            .filter(|item| item.trailer.is_none())
        {
            let is_plain = |member: &&ir::Member| member.condition.is_none();
            let checked = item.members.iter().filter(is_plain).find_map(|member| {
                let field = member.as_field().filter(|field| field.check.is_some())?;
                let var = Some(&item[field.var]).filter(|var| {
                    var.ty == ir::ValueType::Int && matches!(field.role, ir::Role::Stored)
                })?;
                let unused = (1..100).find(|&value| !var.values.contains(value))?;
                Some((
                    member.span,
                    format!(", added: u64 if {} == {unused}", var.name.text),
                ))
            });
            insertions.extend(checked);
        }
        insertions.sort();
        insertions.dedup();
        for (span, text) in insertions {
            let file = &old.ir().sources[span.file].name;
            let insert = |name: &str, source: &str| match name == file {
                true => [&source[..span.end], &text, &source[span.end..]].concat(),
                false => source.to_owned(),
            };
            // The checker refuses a field that upsets one of its claims.
            if let Ok(new) = edited(bundled.files, insert) {
                assert_compatible(bundled.name, &old, &new);
                additions += 1;
            }
        }
    }
    assert!(additions >= 5, "{additions}");
}

#[test]
fn a_new_version_of_each_profile_format_is_compatible() {
    let edits: [(&str, &[(&str, &str)]); 2] = [
        (
            "profraw",
            &[
                ("7..=11", "7..=12"),
                (
                    "    names_size: u64,",
                    "    num_paths: u64 if version >= 12 else 0,\n    names_size: u64,",
                ),
                (
                    "    align 4,",
                    "    path_sites: u16 if version >= 12 else 0,\n    align 4,",
                ),
                ("r.vtable_sites > 0", "r.vtable_sites + r.path_sites > 0"),
                (
                    "    vtables: [",
                    "    paths: [u64; num_paths],\n    vtables: [",
                ),
                ("    VTable = 2,", "    VTable = 2,\n    Path = 3,"),
            ],
        ),
        (
            "profdata",
            &[
                ("1..=14", "1..=15"),
                (
                    "    hash_type: u64",
                    "    paths_offset: u64 if version >= 15 else 0,\n    hash_type: u64",
                ),
                (
                    "    num_bitmap_bytes: u64",
                    "    weight: u64 if version >= 15,\n    num_bitmap_bytes: u64",
                ),
            ],
        ),
    ];
    for (name, edits) in edits {
        let bundled = BUNDLED.iter().find(|bundled| bundled.name == name).unwrap();
        let edit = |file: &str, text: &str| {
            let edits = edits.iter().filter(|_| file == bundled.files[0].0);
            edits.fold(text.to_owned(), |text, (from, to)| {
                assert!(text.contains(from), "{from}");
                text.replace(from, to)
            })
        };
        let (old, new) = (original(bundled), edited(bundled.files, edit).unwrap());
        assert!(assert_compatible(name, &old, &new).contains(&Impact::None));
        let backwards = compare(&new, &old, None).unwrap();
        assert!(
            backwards.witness.is_some(),
            "{name}:\n{}",
            summary(&backwards)
        );
    }
}

#[test]
fn random_files_of_each_format_are_found() {
    for bundled in followed() {
        let spec = original(bundled);
        let root = &spec.ir()[spec.ir().root().unwrap()].name.text;
        let count = samples(&spec, root, 0, 100).len();
        assert!(count >= 1, "{}: {count} of 100 tries", bundled.name);
    }
}
