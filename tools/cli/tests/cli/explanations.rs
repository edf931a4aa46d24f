//! `check --explain`, and the page of error codes that it prints from.

use std::collections::BTreeSet;

use crate::support::{Sandbox, assert_has};

const PAGE: &str = include_str!("../../errors.md");

/// The codes of the mistakes in a spec, or else of its warnings.
fn codes(text: &str) -> BTreeSet<String> {
    let report = match bytespec_front::compile_files(&[("example.bspec", text)]) {
        Ok(spec) => bytespec_front::warnings(&spec),
        Err(report) => Some(report),
    };
    let all = report.into_iter().flat_map(|report| report.diagnostics);
    all.map(|found| {
        format!(
            "{}{:04}",
            if found.is_warning() { 'W' } else { 'E' },
            found.code
        )
    })
    .collect()
}

#[test]
fn each_wrong_spec_has_its_code_and_each_right_one_has_none() {
    let mut faults = Vec::new();
    for section in PAGE.split("\n## ").skip(1) {
        let block = |kind| {
            section
                .split_once(kind)
                .unwrap()
                .1
                .split_once("```")
                .unwrap()
                .0
        };
        let (code, wrong, right) = (
            &section[..5],
            codes(block("```bspec,wrong\n")),
            codes(block("```bspec\n")),
        );
        if wrong != BTreeSet::from([code.to_owned()]) || !right.is_empty() {
            faults.push(format!(
                "{code}: the wrong spec has {wrong:?}, and the right one {right:?}"
            ));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_page_has_exactly_the_errors_that_exist() {
    let listed: BTreeSet<&str> = PAGE
        .split("\n## E0")
        .skip(1)
        .map(|rest| &rest[..3])
        .collect();
    let sources = [
        include_str!("../../../../codegen/front/src/codes.rs"),
        include_str!("../../../../codegen/front/src/analysis/code.rs"),
    ];
    let declared = sources
        .iter()
        .flat_map(|source| source.split(": u16 = ").skip(1));
    assert_eq!(listed, declared.map(|rest| &rest[..3]).collect());
}

#[test]
fn a_code_is_explained_however_it_is_typed() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("check --explain E0405").ok();
    assert_has(&text, "E0405: A use of a field that may be absent");
    assert_has(
        &text,
        "Right:\n\n    struct A { version: u8, limit: u8 if version >= 9 else 255",
    );
    assert!(!text.contains("E0406"));
    assert_eq!(sandbox.run("check --explain 405").ok(), text);
    sandbox
        .run("check --explain E9999")
        .fails(2, "no such code");
}
