//! `cargo xtask api`: the public API of each library, against the list that the release left.
//!
//! An API is a set of lines, and each line of the release must still be there. An addition that breaks
//! programs, such as a variant of an exhaustive enum, changes a line too.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use public_api::PublicItem;
use public_api::tokens::Token;
use serde_json::Value;

use crate::outputs::files_in;
use crate::process::{cargo, run_command};

const RELEASED: &str = "tests/frozen/api";
const COMPATIBLE: &str = "xtask/compatible-changes.txt";

/// What `docs/stability.md` lets change, with whatever names it.
const UNSTABLE: [&str; 2] = ["bytespec_front::ast", "bytespec_front::ir"];

/// The library whose structs and enums may grow.
const GROWING: &str = "bytespec_formats";

/// Traits that the compiler implements, and that no program should count on.
const INCIDENTAL: [&str; 6] = [
    "Freeze",
    "RefUnwindSafe",
    "StructuralPartialEq",
    "Unpin",
    "UnsafeUnpin",
    "UnwindSafe",
];

type Api = BTreeSet<String>;

/// Fails if a program that was written against the release may no longer build.
pub(crate) fn check(root: &Path) -> Result<()> {
    let (documents, compatible) = (document(root)?, fs::read_to_string(root.join(COMPATIBLE))?);
    let (mut checked, mut broken) = (0, 0);
    for list in files_in(&root.join(RELEASED))? {
        let name = list.file_name().context("a list has no name")?;
        let current = api(&documents.join(name).with_extension("json"))?;
        let released = fs::read_to_string(&list)?;
        checked += released.lines().count();
        for line in lost(&released, &current, &compatible) {
            eprintln!("gone or changed: {line}");
            broken += 1;
        }
    }
    ensure!(checked > 0, "{RELEASED} lists nothing");
    ensure!(
        broken == 0,
        "{broken} released items are gone or changed; if that breaks no program, say why in {COMPATIBLE}"
    );
    println!("{checked} released items are kept");
    Ok(())
}

/// Adds the API of the release in `source` to the lists.
pub(crate) fn record(root: &Path, source: &Path) -> Result<()> {
    fs::create_dir_all(root.join(RELEASED))?;
    for json in files_in(&document(source)?)? {
        let name = json.file_name().unwrap_or_default();
        if name.to_string_lossy().ends_with(".json") && name != "bytespec_examples.json" {
            let list = root.join(RELEASED).join(name).with_extension("txt");
            let mut lines = api(&json)?;
            if list.exists() {
                lines.extend(fs::read_to_string(&list)?.lines().map(String::from));
            }
            let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
            bytespec_output::write(list, text)?;
        }
    }
    Ok(())
}

fn lost<'a>(released: &'a str, current: &Api, compatible: &str) -> Vec<&'a str> {
    let is_kept = |line: &str| {
        current.contains(line)
            || current.contains(&line.replacen("pub fn ", "pub const fn ", 1))
            || compatible.lines().any(|excused| excused == line)
    };
    released.lines().filter(|line| !is_kept(line)).collect()
}

/// Has rustdoc describe the libraries of a workspace, and returns the folder of its JSON.
fn document(workspace: &Path) -> Result<PathBuf> {
    let target = workspace.join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let (documents, rustdoc) = (target.join("doc"), target.join("rustdoc-json"));
    // Were the variable set for Cargo too, it would build the dependencies again.
    let script = "#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc \"$@\"\n";
    fs::create_dir_all(&target)?;
    fs::write(&rustdoc, script)?;
    run_command(std::process::Command::new("chmod").arg("+x").arg(&rustdoc))?;
    let mut command = cargo(workspace, &["doc", "--quiet", "--lib", "--no-deps"]);
    command.args(["--all-features", "--package", "bytespec*"]);
    command.env("RUSTDOCFLAGS", "-Zunstable-options --output-format json");
    run_command(command.env("RUSTDOC", rustdoc))?;
    Ok(documents)
}

fn api(json: &Path) -> Result<Api> {
    let context = || format!("cannot read {}", json.display());
    let library = json.file_stem().unwrap_or_default().to_string_lossy();
    let items = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .build()
        .with_context(context)?;
    let document: Value = serde_json::from_slice(&fs::read(json)?).with_context(context)?;
    let index = &document["index"];
    let module = |item: &PublicItem| Some(item.to_string().strip_prefix("pub mod ")?.to_owned());
    let modules: BTreeSet<String> = items.items().filter_map(module).collect();
    let mut lines = Api::new();
    for item in items.items() {
        let entry = &index[item.id().0.to_string()];
        let holder = item.parent_id().map(|id| &index[id.0.to_string()]["inner"]);
        // The trait has the signatures of its methods.
        let is_implied = holder.is_some_and(|holder| holder["impl"]["trait"].is_object())
            && entry["inner"]["assoc_type"].is_null();
        let implemented = &entry["inner"]["impl"];
        let is_incidental = implemented["is_negative"] == true
            || INCIDENTAL
                .iter()
                .any(|name| implemented["trait"]["path"] == *name);
        let is_unstable = UNSTABLE.iter().any(|path| item.to_string().contains(path));
        if is_implied || is_incidental || is_unstable {
            continue;
        }
        let line = spelled(item, &modules);
        if let Some(names) = closed_members(entry, index).filter(|_| library != GROWING) {
            lines.insert(format!("{line} needs exactly {{ {} }}", names.join(", ")));
        }
        lines.insert(line);
    }
    Ok(lines)
}

/// An item's signature. Types from outside the public `modules` go by their last name, since they may move.
fn spelled(item: &PublicItem, modules: &BTreeSet<String>) -> String {
    let is_public = |path: &str| {
        let folders = path
            .split("::")
            .take_while(|name| name.starts_with(char::is_lowercase));
        modules.contains(&folders.collect::<Vec<_>>().join("::"))
    };
    let (mut line, mut path) = (String::new(), String::new());
    for token in item.tokens().chain([&Token::Whitespace]) {
        let is_name = matches!(
            token,
            Token::Identifier(_) | Token::Type(_) | Token::Function(_)
        );
        if is_name || token.text() == "::" && !path.is_empty() {
            path += token.text();
            continue;
        }
        line += match path.rsplit_once("::") {
            Some((holder, name)) if !is_public(holder) => name,
            _ => &path,
        };
        line += token.text();
        path.clear();
    }
    // How many private fields a tuple struct has is no program's business.
    // Nor is the name that one of our macros gives to a type parameter.
    let line = line.replace("__E", "E");
    let line = line.trim_end();
    match line.rsplit_once("(_") {
        Some((name, fields))
            if fields.chars().all(|c| "_, )".contains(c)) && line.contains("pub struct") =>
        {
            name.to_owned()
        }
        _ => line.to_owned(),
    }
}

/// The members that a program must name in full: to match an enum, to make a struct or a variant, or to
/// implement a trait. Nothing, if the item is declared to grow.
fn closed_members(entry: &Value, index: &Value) -> Option<Vec<String>> {
    if entry["attrs"]
        .as_array()?
        .contains(&"non_exhaustive".into())
    {
        return None;
    }
    let (kind, inner) = entry["inner"].as_object()?.iter().next()?;
    let (holder, key) = match kind.as_str() {
        "enum" => (inner, "variants"),
        "struct" => (&inner["kind"]["plain"], "fields"),
        "variant" => (&inner["kind"]["struct"], "fields"),
        "trait" => (inner, "items"),
        _ => return None,
    };
    if holder[format!("has_stripped_{key}")] == true {
        return None;
    }
    let has_default = |inner: &Value| {
        inner["function"]["has_body"] == true
            || !inner["assoc_const"]["value"].is_null()
            || !inner["assoc_type"]["type"].is_null()
    };
    let members = holder[key].as_array()?.iter();
    let names: BTreeSet<&str> = members
        .map(|id| &index[id.to_string()])
        .filter(|member| !has_default(&member["inner"]))
        .filter_map(|member| member["name"].as_str())
        .collect();
    Some(names.into_iter().map(String::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELEASE: &str = "
        pub enum Closed { A }
        #[non_exhaustive] pub enum Open { A }
        pub struct Literal { pub a: u8 }
        pub struct Shared(u8);
        pub trait Trait { fn required(); }
        pub fn function(count: u8) -> Option<u8> { Some(count) }";

    fn api_of(source: &str) -> Result<Api> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("sample.rs"), source)?;
        let mut rustdoc = std::process::Command::new("rustdoc");
        rustdoc.args(["-Zunstable-options", "--output-format=json", "sample.rs"]);
        run_command(rustdoc.env("RUSTC_BOOTSTRAP", "1").current_dir(&folder))?;
        api(&folder.path().join("doc/sample.json"))
    }

    #[test]
    #[ignore = "rustdoc's JSON changes with the compiler, so only CI runs this"]
    fn breaks_are_told_from_additions() -> Result<()> {
        let released = Vec::from_iter(api_of(RELEASE)?).join("\n");
        for (old, new, breaks) in [
            ("Open { A }", "Open { A, B }", false),
            ("required();", "required(); fn provided() {}", false),
            ("pub fn", "pub const fn", false),
            ("count", "size", false),
            ("Closed { A }", "Closed { A, B }", true),
            ("pub a: u8", "pub a: u8, b: u8", true),
            ("pub a: u8", "pub a: u16", true),
            ("Shared(u8)", "Shared(*const u8)", true),
            ("required();", "required(); fn another();", true),
            ("pub fn", "fn", true),
        ] {
            let lost = lost(&released, &api_of(&RELEASE.replace(old, new))?, "");
            assert_eq!(!lost.is_empty(), breaks, "{new}: {lost:?}");
        }
        Ok(())
    }
}
