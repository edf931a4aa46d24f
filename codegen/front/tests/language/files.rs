//! Specs in several files, and files as people save them.

use std::fs;

use bytespec_front::ir::{Order, Spec};
use bytespec_front::{Files, compile_file, compile_file_with, compile_files};

use crate::{accept, codes, field, item, reject};

fn names(spec: &Spec) -> Vec<&str> {
    spec.sources
        .files
        .iter()
        .map(|file| file.name.as_str())
        .collect()
}

fn assert_compiles_again(spec: &Spec) {
    let pairs: Vec<(&str, &str)> = spec
        .sources
        .files
        .iter()
        .map(|file| (&*file.name, &*file.text))
        .collect();
    assert_eq!(
        format!("{:?}", compile_files(&pairs).unwrap().structs),
        format!("{:?}", spec.structs)
    );
}

#[test]
fn a_diamond_loads_once_and_its_sources_compile_again() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("my specs/root.bspec");
    fs::create_dir_all(root.with_file_name("sub")).unwrap();
    fs::write(
        &root,
        r#"use "./sub/left.bspec"; use "../base.bspec"; struct Root { l: Left }"#,
    )
    .unwrap();
    fs::write(
        root.with_file_name("sub/left.bspec"),
        r#"use "../../base.bspec"; struct Left { b: Base }"#,
    )
    .unwrap();
    fs::write(folder.path().join("base.bspec"), "struct Base { x: u8 }").unwrap();

    let spec = compile_file(&root).unwrap();
    assert_eq!(
        names(&spec),
        ["root.bspec", "sub/left.bspec", "../base.bspec"]
    );
    assert_eq!(spec.root(), spec.struct_named("Root"));
    assert_compiles_again(&spec);
}

#[test]
fn a_fallback_supplies_only_what_is_not_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("root.bspec");
    fs::write(
        &root,
        r#"use "a.bspec"; use "b.bspec"; struct Root { a: OnDisk, b: Bundled }"#,
    )
    .unwrap();
    fs::write(root.with_file_name("a.bspec"), "struct OnDisk { x: u8 }").unwrap();
    let bundled = Files(&[
        ("a.bspec", "struct Hidden { x: u8 }"),
        ("b.bspec", "struct Bundled { x: u8 }"),
    ]);
    assert_eq!(
        compile_file_with(&root, &bundled)
            .unwrap()
            .struct_named("Hidden"),
        None
    );
}

#[test]
fn a_file_that_is_reached_by_two_names_is_declared_once() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("specs/root.bspec");
    fs::create_dir(folder.path().join("specs")).unwrap();
    fs::write(
        &root,
        r#"use "own.bspec"; use "../outer.bspec"; use "bundled.bspec";"#,
    )
    .unwrap();
    fs::write(root.with_file_name("own.bspec"), "struct Own { x: u8 }").unwrap();
    fs::write(
        folder.path().join("outer.bspec"),
        r#"use "specs/own.bspec"; use "bundled.bspec";"#,
    )
    .unwrap();

    let spec = compile_file_with(
        &root,
        &Files(&[("bundled.bspec", "struct Bundled { x: u8 }")]),
    )
    .unwrap();
    assert_eq!(spec.structs.len(), 2);
    assert_compiles_again(&spec);
}

#[test]
fn each_file_has_its_own_byte_order() {
    let spec = compile_files(&[
        (
            "a",
            r#"endian little; use "b"; use "c"; struct A { inline b: B, inline c: C, a: u16 }"#,
        ),
        ("b", "endian big; struct B { x: u16 }"),
        ("c", "struct C { y: u16 }"),
    ])
    .unwrap();
    let orders = ["x", "y", "a"].map(|name| field(item(&spec, "A"), name).order);
    assert_eq!(orders, [Order::Big, Order::Little, Order::Little]);
}

#[test]
fn cycle_of_use() {
    let report = compile_files(&[
        ("a.bspec", r#"use "b.bspec";"#),
        ("b.bspec", r#"use "a.bspec";"#),
    ])
    .unwrap_err();
    assert_eq!(report.sources.files.len(), 2);
    insta::assert_snapshot!(report);
}

#[test]
fn duplicate_in_another_file() {
    let files = [
        ("a.bspec", "use \"b.bspec\";\nstruct A { x: u8 }"),
        ("b.bspec", "struct A { y: u8 }"),
    ];
    insta::assert_snapshot!(compile_files(&files).unwrap_err());
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.bspec");
    assert_eq!(codes(&compile_file(&path).unwrap_err()), [105]);
    fs::write(&path, b"struct A { x: u8 }\n// gr\xf6\xdfe\n").unwrap();
    let message = compile_file(&path).unwrap_err().to_string();
    assert!(
        message.contains("a.bspec`: line 2 is not UTF-8"),
        "{message}"
    );
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let good = "//! Größe.\n\n/// One.\nstruct A {\n\tx: u8, // note\n}";
    assert_eq!(
        format!("{:?}", accept(&saved(good))),
        format!("{:?}", accept(good))
    );
    let bad = "struct A {\n\t/* é */ x: u9,\n}";
    assert_eq!(reject(&saved(bad)).to_string(), reject(bad).to_string());
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let report = reject("use \"\u{1b}]0;x\u{7}\u{9b}\u{202e}\"; // \u{1b}]0;y\u{7}");
    assert!(report.render(true).contains("\u{1b}["));
    for color in [false, true] {
        let shown = report.render(color).replace("\u{1b}[", "");
        assert!(
            !shown.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'),
            "{shown:?}"
        );
    }
}
