//! Generating from a build script.

use std::fmt;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use quote::ToTokens;

use crate::config::Config;
use crate::context::Context;
use crate::{format, module};

/// Generates the Rust for a spec, from a build script.
///
/// ```no_run
/// // build.rs
/// fn main() -> Result<(), bytespec_codegen::BuildError> {
///     bytespec_codegen::Build::new("specs/archive.bspec").tests().run()
/// }
/// ```
///
/// The crate then has `mod archive { include!(concat!(env!("OUT_DIR"), "/archive.rs")); }`.
#[derive(Clone, Debug)]
#[must_use = "nothing is generated until `run` is called"]
pub struct Build {
    spec: PathBuf,
    output: Option<PathBuf>,
    config: Config,
    /// The first option that was not a Rust path or type.
    mistake: Option<String>,
}

/// Why a [`Build`] failed. Its `Debug` form is the message too, so `main` can return it.
#[derive(Clone)]
pub struct BuildError(String);

impl Build {
    /// For the spec at this path, which is relative to the crate's `Cargo.toml`.
    pub fn new(spec: impl Into<PathBuf>) -> Self {
        Self {
            spec: spec.into(),
            output: None,
            config: Config {
                blank_docs: true,
                ..Config::default()
            },
            mistake: None,
        }
    }

    /// Names the file to write, relative to `OUT_DIR`. The default is the spec's name with `.rs`.
    pub fn output(mut self, name: impl Into<PathBuf>) -> Self {
        self.output = Some(name.into());
        self
    }

    /// Adds round-trip tests to the crate's `cargo test`.
    pub fn tests(mut self) -> Self {
        self.config.tests = true;
        self
    }

    /// Lets the types make random valid values, outside tests too.
    pub fn random(mut self) -> Self {
        self.config.random = true;
        self
    }

    /// Leaves out owned values and writers, which need an allocator.
    pub fn views_only(mut self) -> Self {
        self.config.views_only = true;
        self
    }

    /// Makes values that borrow their bytes, text and arrays, and so are read and written without an allocator.
    pub fn borrowed(mut self) -> Self {
        self.config.borrowed = true;
        self
    }

    /// Gives a field a Rust type, as in `field_type("Packet.source", "std::net::Ipv4Addr")`.
    pub fn field_type(mut self, field: &str, ty: &str) -> Self {
        match (field.parse(), syn::parse_str::<syn::Type>(ty)) {
            (Ok(field), Ok(ty)) => self.config.types.push((field, ty.into_token_stream())),
            _ => drop(self.mistake.get_or_insert(format!(
                "{field:?} and {ty:?} are not a field and a Rust type"
            ))),
        }
        self
    }

    /// Leaves out views.
    pub fn owned_only(mut self) -> Self {
        self.config.owned_only = true;
        self
    }

    /// Derives `Serialize` and `Deserialize` for owned values, through the `serde` crate at this path.
    pub fn serde(mut self, path: &str) -> Self {
        self.config.serde = Some(self.rust_path(path));
        self
    }

    /// Names the `bytespec` crate, if it was renamed.
    pub fn crate_path(mut self, path: &str) -> Self {
        self.config.crate_path = self.rust_path(path);
        self
    }

    /// Takes the types of a file that the spec uses from the module at `path`, which has them already.
    pub fn module(mut self, file: &str, path: &str) -> Self {
        let path = self.rust_path(path);
        self.config.modules.push((file.to_owned(), path));
        self
    }

    /// Derives a further trait for owned values, enums and `bits`, as in `derive("Eq").derive("Hash")`.
    pub fn derive(mut self, path: &str) -> Self {
        let path = self.rust_path(path);
        self.config.derives.push(path);
        self
    }

    /// Gives each owned struct a `new`, and each enum of byte strings conversions from and to its bytes.
    pub fn constructors(mut self) -> Self {
        self.config.constructors = true;
        self
    }

    fn rust_path(&mut self, text: &str) -> TokenStream {
        let path = syn::parse::Parser::parse_str(syn::Path::parse_mod_style, text).ok();
        if path.is_none() {
            self.mistake
                .get_or_insert(format!("{text:?} is not a Rust path"));
        }
        path.into_token_stream()
    }

    /// Writes the code, and tells Cargo to run the script again when the spec or a file that it uses
    /// changes.
    ///
    /// # Errors
    ///
    /// Fails if the spec or an option has a mistake, a file cannot be read or written, or this is not a
    /// build script.
    pub fn run(self) -> Result<(), BuildError> {
        let folder = |name: &str| {
            let missing = || {
                BuildError(format!(
                    "`{name}` is not set; call this from a build script"
                ))
            };
            std::env::var_os(name)
                .map(PathBuf::from)
                .ok_or_else(missing)
        };
        for input in self.write(&folder("CARGO_MANIFEST_DIR")?, &folder("OUT_DIR")?)? {
            // A path that cannot be spelled on one line names no file, so Cargo runs the script every time.
            println!(
                "cargo:rerun-if-changed={}",
                input.to_string_lossy().replace('\n', "?")
            );
        }
        Ok(())
    }

    /// Returns the files that it read.
    fn write(
        self,
        manifest_folder: &Path,
        output_folder: &Path,
    ) -> Result<Vec<PathBuf>, BuildError> {
        if let Some(mistake) = self.mistake {
            return Err(BuildError(mistake));
        }
        let spec = bytespec_front::compile_file(&manifest_folder.join(&self.spec))
            .map_err(|report| BuildError(format!("the spec has a mistake\n\n{report}")))?;
        self.config.check(&spec).map_err(BuildError)?;
        let items = module::generate(Context::new(&spec, &self.config, None))
            .map_err(|refusal| BuildError(refusal.message))?;
        let code = format::source(&self.spec.to_string_lossy(), items)
            .map_err(|error| BuildError(format!("the generated code does not parse: {error}")))?;
        let name = || Path::new(self.spec.file_name().unwrap_or_default()).with_extension("rs");
        let output = output_folder.join(self.output.unwrap_or_else(name));
        std::fs::create_dir_all(output.parent().unwrap_or(output_folder))
            .and_then(|()| std::fs::write(&output, code))
            .map_err(|error| BuildError(format!("cannot write `{}`: {error}", output.display())))?;
        Ok(spec
            .sources
            .files
            .into_iter()
            .filter_map(|file| file.path)
            .collect())
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BuildError {}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(build: Build) -> String {
        build
            .write(Path::new("no such folder"), Path::new("nor this"))
            .unwrap_err()
            .to_string()
    }

    #[test]
    fn a_missing_spec_is_named() {
        let message = failure(Build::new("gone.bspec"));
        assert!(
            message.contains("cannot read") && message.contains("gone.bspec"),
            "{message}"
        );
    }

    #[test]
    fn values_can_borrow_and_have_a_users_types() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, build) = (folder.path(), || Build::new("a.bspec").borrowed());
        std::fs::write(folder.join("a.bspec"), "struct A { id: u8, name: cstr }").unwrap();
        build()
            .field_type("A.id", "crate::Id")
            .write(folder, folder)
            .unwrap();
        let code = std::fs::read_to_string(folder.join("a.rs")).unwrap();
        assert!(
            code.contains("type Is = crate::Id;") && code.contains("pub name: &'a "),
            "{code}"
        );
        let unnamed = build().field_type("id", "u8").write(folder, folder);
        assert_eq!(
            unnamed.unwrap_err().to_string(),
            "a field is named with its struct, as in `Packet.source`"
        );
    }

    #[test]
    fn an_option_that_is_no_path_is_refused() {
        assert_eq!(
            failure(Build::new("a.bspec").crate_path("my-crate")),
            "\"my-crate\" is not a Rust path"
        );
    }
}
