//! `cargo xtask circles`: no modules of a crate import each other in a circle.
//!
//! A file imports the module that a path in it names last, so `crate::Error` is an import of the crate's root
//! even if that only passes the name on. A folder counts as one module to its neighbours.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use serde_json::Value;

use crate::process::cargo;

/// A module's path from the root of its crate.
type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

pub(crate) fn check(root: &Path) -> Result<()> {
    let output = cargo(root, &["metadata", "--no-deps", "--format-version=1"]).output()?;
    let metadata: Value =
        serde_json::from_slice(&output.stdout).context("cannot list the crates")?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let targets = list(&metadata["packages"])
        .into_iter()
        .flat_map(|package| list(&package["targets"]));
    let (mut crates, mut found) = (0, 0);
    for target in targets {
        let file = PathBuf::from(
            target["src_path"]
                .as_str()
                .context("a target has no source")?,
        );
        crates += 1;
        for circle in circles_in(&file)? {
            eprintln!(
                "{}: {circle}",
                file.strip_prefix(root).unwrap_or(&file).display()
            );
            found += 1;
        }
    }
    ensure!(crates > 0, "the workspace has no crates");
    ensure!(
        found == 0,
        "{found} circles; move what both sides need into a module of its own, and import it from there"
    );
    println!("the modules of {crates} crates form no circle");
    Ok(())
}

fn circles_in(root_file: &Path) -> Result<Vec<String>> {
    let mut scan = Scan::default();
    scan.file(&Module::new(), root_file)?;
    let (mut files, mut folders) = (Imports::new(), Imports::new());
    for (scope, path) in &scan.paths {
        let (Some(from), Some(to)) = (scan.file_of(scope), scan.resolve(scope, path)) else {
            continue;
        };
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        if let Some((from, to)) = from.get(..=shared).zip(to.get(..=shared)) {
            folders
                .entry(from.to_vec())
                .or_default()
                .insert(to.to_vec());
        }
        if from != to {
            files.entry(from).or_default().insert(to);
        }
    }
    let mut all = [circles(&files), circles(&folders)].concat();
    all.sort();
    all.dedup();
    Ok(all)
}

/// The shortest circle through each module, unless an earlier one has that module.
fn circles(imports: &Imports) -> Vec<String> {
    let (mut seen, mut all) = (BTreeSet::new(), Vec::new());
    for start in imports.keys() {
        let (mut ways, mut reached) = (vec![vec![start]], BTreeSet::new());
        while let Some(way) = (!seen.contains(start) && !ways.is_empty()).then(|| ways.remove(0)) {
            for next in imports
                .get(way[way.len() - 1])
                .into_iter()
                .flatten()
                .filter(|&next| reached.insert(next))
            {
                let longer = [&way[..], &[next]].concat();
                if next == start {
                    let name = |module: &&Module| {
                        if module.is_empty() {
                            "crate".to_owned()
                        } else {
                            module.join("::")
                        }
                    };
                    all.push(longer.iter().map(name).collect::<Vec<_>>().join(" -> "));
                    seen.extend(way.iter().copied());
                }
                ways.push(longer);
            }
        }
    }
    all
}

#[derive(Default)]
struct Scan {
    /// Each module, and whether it has a file of its own.
    modules: BTreeMap<Module, bool>,
    /// Each path, with the module that it stands in.
    paths: Vec<(Module, Vec<String>)>,
}

impl Scan {
    fn file(&mut self, module: &Module, file: &Path) -> Result<()> {
        let text =
            fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        let tokens = text
            .parse()
            .ok()
            .with_context(|| format!("{} is not Rust", file.display()))?;
        let owns_folder = module.is_empty() || file.ends_with("mod.rs");
        let folder = if owns_folder {
            file.with_file_name("")
        } else {
            file.with_extension("")
        };
        self.modules.insert(module.clone(), true);
        self.tokens(module, &folder, tokens, &[])
    }

    /// `prefix` is what stands before the braces of a `use`.
    fn tokens(
        &mut self,
        module: &Module,
        folder: &Path,
        tokens: TokenStream,
        prefix: &[String],
    ) -> Result<()> {
        let tokens = Vec::from_iter(tokens);
        let is = |index: usize, text: &str| {
            tokens.get(index).is_some_and(|token| {
                !matches!(token, TokenTree::Group(_)) && token.to_string() == text
            })
        };
        let (mut path, mut given_file) = (Vec::new(), None);
        for (index, token) in tokens.iter().enumerate() {
            let after = |text: &str| index > 0 && is(index - 1, text);
            let continues = index > 1 && after(":") && is(index - 2, ":");
            match token {
                TokenTree::Ident(name) if after("mod") => {
                    let (name, given) = (name.to_string(), given_file.take());
                    let child = [&module[..], std::slice::from_ref(&name)].concat();
                    let files = [
                        folder.join(format!("{name}.rs")),
                        folder.join(&name).join("mod.rs"),
                    ];
                    match (
                        tokens.get(index + 1),
                        given.into_iter().chain(files).find(|file| file.exists()),
                    ) {
                        (Some(TokenTree::Group(body)), _) => {
                            self.modules.insert(child.clone(), false);
                            self.tokens(&child, &folder.join(&name), body.stream(), &[])?;
                        }
                        (_, Some(file)) => self.file(&child, &file)?,
                        (_, None) => {}
                    }
                }
                TokenTree::Ident(name) => {
                    if !continues {
                        // `$crate` is for the users of a macro, and `as` gives a name.
                        path = if after("$") || after("as") {
                            vec![String::new()]
                        } else {
                            prefix.to_vec()
                        };
                    }
                    path.push(name.to_string());
                    let goes_on = is(index + 1, ":")
                        && is(index + 2, ":")
                        && !is(index + 3, "*")
                        && !is(index + 3, "<");
                    // An exported macro is named from the root, wherever it stands.
                    let is_exported = path.len() == 2 && path[0] == "crate" && is(index + 1, "!");
                    if !goes_on
                        && !is_exported
                        && (path.len() > 1
                            || is(index + 3, "*") && is(index + 1, ":") && is(index + 2, ":"))
                    {
                        self.paths.push((module.clone(), path.clone()));
                    }
                }
                TokenTree::Group(group) => match &Vec::from_iter(group.stream())[..] {
                    _ if index > 1 && is(index - 2, "mod") => {}
                    // A macro's output belongs to another crate.
                    _ if index > 1
                        && after("!")
                        && (is(index - 2, "quote") || is(index - 2, "quote_spanned")) => {}
                    [TokenTree::Ident(key), _, TokenTree::Literal(file)]
                        if key == "path" && after("#") =>
                    {
                        given_file = Some(folder.join(file.to_string().trim_matches('"')));
                    }
                    _ if continues && group.delimiter() == Delimiter::Brace => {
                        self.tokens(module, folder, group.stream(), &path)?
                    }
                    _ => self.tokens(module, folder, group.stream(), &[])?,
                },
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
        }
        Ok(())
    }

    /// The module whose file has this one.
    fn file_of(&self, module: &[String]) -> Option<Module> {
        let outward = (0..=module.len()).rev().map(|len| module[..len].to_vec());
        outward
            .into_iter()
            .find(|module| self.modules.get(module) == Some(&true))
    }

    /// The file that a path leads into, if that is one of this crate's.
    fn resolve(&self, scope: &Module, path: &[String]) -> Option<Module> {
        let mut module = scope.clone();
        for (index, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => module.clear(),
                "self" => {}
                "super" => drop(module.pop()?),
                _ if self
                    .modules
                    .contains_key(&[&module[..], std::slice::from_ref(name)].concat()) =>
                {
                    module.push(name.clone())
                }
                _ if index == 0 => return None,
                _ => break,
            }
        }
        self.file_of(&module)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        circles_in(&folder.path().join("lib.rs")).unwrap()
    }

    #[test]
    fn neighbours_a_parent_and_folders_each_form_one() {
        let siblings = [
            ("lib.rs", "mod a; mod b;"),
            ("a.rs", "use crate::{b::{self, B}};"),
            ("b.rs", "fn f() { super::a::g() }"),
        ];
        assert_eq!(found(&siblings), ["a -> b -> a"]);
        assert_eq!(
            found(&[
                ("lib.rs", "mod a; pub use a::*;"),
                ("a.rs", "use super::*;")
            ]),
            ["crate -> a -> crate"]
        );
        let folders = [
            ("lib.rs", "mod a; mod b;"),
            ("a/mod.rs", "mod x; mod y;"),
            ("a/x.rs", "use crate::b::B;"),
            ("a/y.rs", ""),
            ("b.rs", "use crate::a::y::Y;"),
        ];
        assert_eq!(found(&folders), ["a -> b -> a"]);
    }

    #[test]
    fn declarations_comments_and_inner_modules_form_none() {
        let inner = "/// [`crate::b`]\npub(crate) fn f() { crate::m!() } mod tests { use super::*; } macro_rules! m { () => { $crate::b::g() } }";
        assert_eq!(
            found(&[
                ("lib.rs", "mod a; mod b; use b::g;"),
                ("a.rs", inner),
                ("b.rs", "use crate::a::f;")
            ]),
            [""; 0]
        );
    }
}
