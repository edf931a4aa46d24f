//! The bytespec language: grammar, AST, check passes, IR and diagnostics.
//!
//! [`compile`] turns a spec's text into the checked [`ir::Spec`] that every back end reads.
//! The AST and the IR are **unstable**: any release may change them.
//!
//! ```
//! let spec = bytespec_front::compile("point.bspec", "struct Point { x: i16, y: i16 }")?;
//! assert_eq!(spec.structs[0].name.text, "Point");
//! # Ok::<(), bytespec_front::Report>(())
//! ```

#![forbid(unsafe_code)]

// The generated parser names this crate.
extern crate alloc;

mod analysis;
pub mod ast;
mod codes;
mod congruence;
pub mod diagnostic;
mod graph;
pub mod ir;
mod load;
mod lower;
mod plan;
pub mod program;
mod promises;
mod report;
pub mod source;
pub mod spelling;
mod syntax;

use std::collections::HashSet;
use std::path::Path;

pub use load::{Fallback, Files, Folder, Loader};
pub use lower::{Loss, LossCause, built_in_types, losses, upper_camel_case};
pub use promises::Promises;
pub use report::Report;
pub use syntax::{Lexeme, LexemeKind, has_space, lex, parse};

use diagnostic::Diagnostic;
use lower::Rounded;
use source::{SourceFile, Sources};

/// Compiles a spec that uses no other file. `name` is what messages call it.
pub fn compile(name: &str, text: &str) -> Result<ir::Spec, Report> {
    compile_with(name, text, &Files(&[]))
}

/// Compiles a spec that gets the files that it uses from `loader`.
pub fn compile_with(name: &str, text: &str, loader: &dyn Loader) -> Result<ir::Spec, Report> {
    compile_source(SourceFile::new(name, None, text), loader)
}

/// Compiles the first of these `(name, text)` pairs, which may use the others. The names are those of
/// [`SourceFile::name`].
pub fn compile_files(files: &[(&str, &str)]) -> Result<ir::Spec, Report> {
    let (name, text) = files.first().copied().unwrap_or_default();
    compile_with(name, text, &Files(files))
}

/// Compiles a file on disk.
pub fn compile_file(path: &Path) -> Result<ir::Spec, Report> {
    compile_file_with(path, &Files(&[]))
}

/// Compiles a file on disk, and asks `fallback` for each file that it uses and that is not on disk.
pub fn compile_file_with(path: &Path, fallback: &dyn Loader) -> Result<ir::Spec, Report> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let root = load::read(&name, path).map_err(|error| {
        let message = format!("cannot read `{}`: {error}", path.display());
        let diagnostic = Diagnostic::new(codes::UNREADABLE_FILE, message);
        Report::new(Sources::default(), vec![diagnostic])
    })?;
    let folder = Folder(path.parent().unwrap_or(path));
    compile_source(root, &Fallback(&folder, fallback))
}

/// Compiles `root`, and gets the files that it uses from `loader`.
pub fn compile_source(root: SourceFile, loader: &dyn Loader) -> Result<ir::Spec, Report> {
    let (sources, files) = load::load(root, loader)?;
    check(sources, &files)
}

/// Checks parsed files, root first, as one spec. Their `use` items are not followed.
pub fn check(sources: Sources, files: &[ast::File]) -> Result<ir::Spec, Report> {
    check_with_growable(sources, files, Vec::new())
}

/// [`check`] for Rust types that exist already, and so decide [which arrays grow](ir::Spec::growable).
pub fn check_with_growable(
    sources: Sources,
    files: &[ast::File],
    growable: Vec<source::Span>,
) -> Result<ir::Spec, Report> {
    accept(sources, lower::run(files, growable, Rounded::Stays))
}

/// The same spec, in which a field that only a rounding such as `(n + 7) / 8` tells is derived all the
/// same. That loses the field, so it only serves to make one up where none is given.
pub fn with_rounded_fields_derived(spec: &ir::Spec) -> Result<ir::Spec, Report> {
    let files = spec.sources.files.iter();
    let files: Vec<(&str, &str)> = files.map(|file| (&*file.name, &*file.text)).collect();
    let (name, text) = files.first().copied().unwrap_or_default();
    let (sources, files) = load::load(SourceFile::new(name, None, text), &Files(&files))?;
    let lowered = lower::run(&files, spec.growable.clone(), Rounded::IsDerived);
    accept(sources, lowered)
}

/// What a spec may lose of a file, if anything. A warning rejects nothing.
pub fn warnings(spec: &ir::Spec) -> Option<Report> {
    let of_struct = |item| losses(item).into_iter().map(|loss| loss.warning(item));
    let warnings: Vec<Diagnostic> = spec.structs.iter().flat_map(of_struct).collect();
    (!warnings.is_empty()).then(|| Report::new(spec.sources.clone(), warnings))
}

fn accept(
    sources: Sources,
    (mut spec, mut diagnostics): (ir::Spec, Vec<Diagnostic>),
) -> Result<ir::Spec, Report> {
    spec.sources = sources;
    diagnostics.extend(finish(&mut spec));
    if diagnostics.is_empty() {
        Ok(spec)
    } else {
        Err(Report::new(spec.sources, diagnostics))
    }
}

/// Analyses and plans a lowered spec, and returns its mistakes in the order of their places.
fn finish(spec: &mut ir::Spec) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let graph = analysis::graph::Graph::new(spec);
    analysis::run(spec, &graph, &mut errors);
    if spec.has_bits {
        // A byte that starts inside another has an order too.
        lower::find_open(spec);
    }
    plan::build(spec, &graph, &mut errors);

    // A mistake in an inlined struct is found again wherever it is inlined.
    let place = |error: &Diagnostic| error.labels.first().map(|label| label.span);
    let mut seen = HashSet::new();
    errors.retain(|error| seen.insert((error.code, place(error))));
    errors.sort_by_key(place);
    errors
}
