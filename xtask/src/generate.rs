//! `cargo xtask gen`: the Rust and the tests of the bundled specs and of those that exercise the
//! language, a reference page for each bundled spec, and the language's parser.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytespec_codegen::Config;
use bytespec_front::ir::Spec;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::outputs::{Outputs, files_in};

const BUNDLED_FOLDER: &str = "spec";
const SPEC_FOLDERS: [&str; 2] = [BUNDLED_FOLDER, "generated-tests/specs"];
/// Files that are no format of their own. The spec that uses one has its code and its tests.
const PARTS: [&str; 3] = ["captured", "heap_index", "packet"];
/// Formats that are tested on real files alone, in the external suite, which keeps the other tests quick to build.
const JUDGED_OUTSIDE: &str =
    "ar class gitpack h264 jpeg midi mp4 msgpack pcap pcapng pe protobuf sqlite tar ttc wasm wav";
const CODE_FOLDER: &str = "generated-tests/src/generated";
const TESTS_FOLDER: &str = "generated-tests/tests/round_trips/generated";
const GRAMMAR: &str = include_str!("../../codegen/front/src/syntax/grammar.pest");
const PARSER: &str = "codegen/front/src/syntax/generated/parser.rs";
const MACROS: &str = "codegen/macros";
/// The command prints from this page, so its package must hold it.
const ERRORS: &str = include_str!("../../tools/cli/errors.md");
const REFERENCE_FOLDER: &str = "docs/reference";
const SAMPLES_FOLDER: &str = "generated-tests/samples";

pub(crate) fn run(root: &Path, check: bool) -> Result<()> {
    let outputs = outputs(root)?;
    let stale = outputs.stale()?;
    for path in &stale {
        let shown = path.strip_prefix(root).unwrap_or(path).display();
        if check {
            eprintln!("stale: {shown}");
        } else {
            outputs.refresh(path)?;
            eprintln!("updated: {shown}");
        }
    }
    if check && !stale.is_empty() {
        bail!("generated files are stale; run `cargo xtask gen`");
    }
    Ok(())
}

fn outputs(root: &Path) -> Result<Outputs> {
    let (mut outputs, mut modules) = (Outputs::default(), Vec::new());
    outputs.add(root.join(PARSER), crate::parser::source(GRAMMAR)?);
    outputs.add(
        root.join(MACROS).join("src/generated/bundled.rs"),
        bundled(root)?,
    );
    outputs.add(root.join(REFERENCE_FOLDER).join("errors.md"), format!("<!-- Copied from tools/cli/errors.md by `cargo xtask gen`. Do not edit. -->\n\n{ERRORS}"));
    for folder in SPEC_FOLDERS {
        for path in files_in(&root.join(folder))? {
            let Some(name) = file_name(&path)?.strip_suffix(".bspec") else {
                continue;
            };
            if PARTS.contains(&name) {
                continue;
            }
            let spec = bytespec_front::compile_file(&path)
                .map_err(|report| anyhow!("in {folder}:\n{report}"))?;
            let (origin, module) = (format!("{folder}/{name}.bspec"), format_ident!("{name}"));
            if folder == BUNDLED_FOLDER {
                let page = root.join(REFERENCE_FOLDER).join(format!("{name}.md"));
                outputs.add(page, reference(&origin, &spec));
                if JUDGED_OUTSIDE.split(' ').any(|judged| judged == name) {
                    continue;
                }
            }
            let config = config(&spec);
            let code = bytespec_codegen::generate(&spec, &config);
            let tests = tests(root, &spec, &config, &module)?;
            for (target, items) in [(CODE_FOLDER, code), (TESTS_FOLDER, tests)] {
                let text = source(&origin, items).with_context(|| origin.clone())?;
                outputs.add(root.join(target).join(format!("{name}.rs")), text);
            }
            modules.push((module, format!(" The types of `{origin}`.")));
        }
    }
    let (modules, docs): (Vec<Ident>, Vec<String>) = modules.into_iter().unzip();
    for (target, items) in [
        (CODE_FOLDER, quote!(#(#[doc = #docs] pub mod #modules;)*)),
        (TESTS_FOLDER, quote!(#(mod #modules;)*)),
    ] {
        outputs.add(
            root.join(target).join("mod.rs"),
            source("the list of specs", items)?,
        );
    }
    Ok(outputs)
}

/// The list of the bundled specs for the macros. A package cannot reach outside its folder, so each goes
/// through a link, which Cargo packs as a copy.
fn bundled(root: &Path) -> Result<String> {
    let (links, mut list) = (root.join(MACROS).join("bundled"), String::new());
    for path in files_in(&root.join(BUNDLED_FOLDER))? {
        let name = file_name(&path)?;
        if name.ends_with(".bspec") {
            list += &format!("    (\"{name}\", include_str!(\"../../bundled/{name}\")),\n");
            #[cfg(unix)]
            if !links.join(name).exists() {
                std::os::unix::fs::symlink(
                    format!("../../../{BUNDLED_FOLDER}/{name}"),
                    links.join(name),
                )?;
            }
        }
    }
    Ok(format!(
        "// Generated by `cargo xtask gen`. Do not edit.\n\n/// The files that a spec can `use` with no copy beside it.\n\
         #[rustfmt::skip]\npub(crate) const BUNDLED: &[(&str, &str)] = &[\n{list}];\n"
    ))
}

/// A used file that has a module of its own is not generated twice.
fn config(spec: &Spec) -> Config {
    let used = spec.sources.files.iter().skip(1).filter_map(|file| {
        let name = file
            .name
            .strip_suffix(".bspec")
            .filter(|name| !PARTS.contains(name))?;
        let module = format_ident!("{name}");
        Some((file.name.clone(), quote!(crate::#module)))
    });
    let mut config = Config::default();
    config.random = true;
    config.modules = used.collect();
    config
}

fn reference(origin: &str, spec: &Spec) -> String {
    let page = bytespec_layout::Selection::all(spec).markdown();
    format!("<!-- Generated from {origin} by `cargo xtask gen`. Do not edit. -->\n\n{page}")
}

/// A test for each struct, and one for each of the spec's sample files.
fn tests(root: &Path, spec: &Spec, config: &Config, module: &Ident) -> Result<TokenStream> {
    let with_executor = |name: &str| {
        let ty = format_ident!("{name}");
        match spec.externs.is_empty() {
            true => quote!(.also(&::bytespec_executor::testing::agreement::<#ty>(SPEC, #name))),
            false => {
                quote!(.also(&::bytespec_executor::testing::agreement_of(::bytespec_executor::testing::Engines::<#ty>::new(SPEC, #name).with_externs(externs()))))
            }
        }
    };
    let laws = bytespec_codegen::generate_tests(spec, config, &|name| {
        let with_executor = with_executor(name);
        // Made-up values hardly ever have the four bytes of a ZIP64 escape twice. The external suite has real ones.
        match module == "zip" && name == "Archive" {
            true => quote!(.covering(&[]) #with_executor),
            false => quote!(.strictly() #with_executor),
        }
    });
    let mut samples = TokenStream::new();
    for path in files_in(&root.join(SAMPLES_FOLDER).join(module.to_string()))? {
        let name = file_name(&path)?;
        let test = format_ident!(
            "sample_{}",
            name.to_lowercase()
                .replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
        );
        let root = &spec[spec.root().context("a spec with samples needs a struct")?]
            .name
            .text;
        let (ty, with_executor) = (format_ident!("{root}"), with_executor(root));
        let path = format!("../../../samples/{module}/{name}");
        samples.extend(quote! {
            #[test]
            fn #test() {
                ::bytespec::testing::Laws::<#ty>::new() #with_executor.check_file(include_bytes!(#path));
            }
        });
    }
    Ok(quote!(use generated_tests::#module::*; #laws #samples))
}

/// The items as `cargo fmt` would leave them.
fn source(origin: &str, items: TokenStream) -> Result<String> {
    let text = bytespec_codegen::source(origin, items)?;
    let mut rustfmt = Command::new("rustfmt");
    rustfmt
        .args(["--edition", "2024"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut rustfmt = rustfmt.spawn().context("cannot run rustfmt")?;
    rustfmt
        .stdin
        .take()
        .context("rustfmt has no input")?
        .write_all(text.as_bytes())?;
    let output = rustfmt.wait_with_output()?;
    ensure!(output.status.success(), "rustfmt failed");
    Ok(String::from_utf8(output.stdout)?)
}

fn file_name(path: &Path) -> Result<&str> {
    path.file_name()
        .and_then(|name| name.to_str())
        .with_context(|| format!("{} is not a UTF-8 name", path.display()))
}

#[cfg(test)]
#[path = "../../tools/cli/tests/cli/evolving/edit.rs"]
mod edit;

#[cfg(test)]
mod tests {
    use std::fs;

    use super::edit::{PAGE, VERSION_11, version_10};
    use super::*;

    #[test]
    fn the_edit_of_the_manual_updates_what_it_says() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let (root, samples) = (
            folder.path(),
            folder.path().join(SAMPLES_FOLDER).join("profraw"),
        );
        fs::create_dir_all(&samples)?;
        fs::create_dir(root.join(BUNDLED_FOLDER))?;
        fs::create_dir_all(root.join(MACROS).join("bundled"))?;
        let tests = || fs::read_to_string(root.join(TESTS_FOLDER).join("profraw.rs"));
        fs::write(root.join("spec/profraw.bspec"), version_10())?;
        run(root, false)?;
        let before = tests()?;

        fs::write(root.join("spec/profraw.bspec"), VERSION_11)?;
        fs::write(samples.join("v11-le64-ir-values.profraw"), [])?;
        let updated = PAGE
            .lines()
            .filter_map(|line| line.strip_prefix("updated: "));
        let updated: Vec<_> = updated.map(|path| root.join(path)).collect();
        assert_eq!(outputs(root)?.stale()?, updated);
        run(root, false)?;
        let after = tests()?;
        for news in [
            "DataRecordParams.version = 11",
            "sample_v11_le64_ir_values_profraw",
        ] {
            assert!(
                PAGE.contains(news) && after.contains(news) && !before.contains(news),
                "{news}"
            );
        }
        Ok(())
    }
}
