use std::path::PathBuf;

use bytespec_codegen::Config;
use proc_macro2::TokenStream;

use crate::failure::{Failure, Result};
use crate::select;

/// Generate Rust that needs no macros, to check in
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bytespec gen archive.bspec -o src/archive.rs
  bytespec gen notes.bspec --use elf.bspec=bytespec_formats::elf --tests")]
pub(crate) struct Args {
    /// A spec file, or a bundled spec
    spec: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE.rs", default_value = "-")]
    output: PathBuf,
    /// The path of the `bytespec` crate
    #[arg(long = "crate", value_name = "PATH", default_value = "::bytespec", value_parser = rust_path)]
    crate_path: String,
    /// Take the types of a file that the spec uses from a module; may be repeated
    #[arg(long = "use", value_name = "FILE=MODULE", value_parser = file_and_module)]
    modules: Vec<(String, String)>,
    /// Make values that borrow their bytes, text and arrays, and need no allocator
    #[arg(long, conflicts_with_all = ["random", "serde", "tests", "views_only"])]
    borrowed: bool,
    /// Give a field a Rust type; may be repeated
    #[arg(long = "type", value_name = "STRUCT.FIELD=TYPE", value_parser = field_and_type, conflicts_with = "views_only")]
    types: Vec<(String, String)>,
    /// Leave out owned values and writers
    #[arg(long, conflicts_with_all = ["random", "serde", "tests"])]
    views_only: bool,
    /// Leave out views
    #[arg(long, conflicts_with = "views_only")]
    owned_only: bool,
    /// Let the types make random valid values
    #[arg(long)]
    random: bool,
    /// Derive `Serialize` and `Deserialize` for owned values
    #[arg(long)]
    serde: bool,
    /// Add a module of round-trip tests
    #[arg(long)]
    tests: bool,
    /// Derive further traits for owned values, enums and `bits`
    #[arg(long, value_name = "PATH", value_delimiter = ',', value_parser = rust_path)]
    derive: Vec<String>,
    /// Give each owned struct a `new`, and each enum of byte strings conversions from and to its bytes
    #[arg(long)]
    constructors: bool,
}

fn rust_path(text: &str) -> std::result::Result<String, &'static str> {
    let path = syn::parse::Parser::parse_str(syn::Path::parse_mod_style, text);
    path.map(|_| text.to_owned())
        .map_err(|_| "expected a Rust path such as crate::elf")
}

fn file_and_module(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (file, module) = text.rsplit_once('=').ok_or("expected FILE=MODULE")?;
    Ok((file.trim().to_owned(), rust_path(module)?))
}

fn field_and_type(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (field, ty) = text.split_once('=').ok_or("expected STRUCT.FIELD=TYPE")?;
    syn::parse_str::<syn::Type>(ty)
        .map_err(|_| "expected a Rust type such as std::net::Ipv4Addr")?;
    Ok((field.to_owned(), ty.to_owned()))
}

impl Args {
    pub(super) fn run(&self) -> Result {
        let spec = select::compile(&self.spec)?;
        let config = self.config()?;
        config.check(&spec).map_err(Failure::Usage)?;
        // The file's name alone, so that the output does not depend on where the command runs.
        let origin = spec.sources.files.first().map_or("", |root| &root.name);
        let items = bytespec_codegen::try_generate(&spec, &config)
            .map_err(|refusal| Failure::in_file(&self.spec, refusal.message))?;
        let source = bytespec_codegen::source(origin, items).map_err(|error| {
            Failure::in_file(
                &self.spec,
                format_args!("the generated code does not parse: {error}"),
            )
        })?;
        bytespec_output::write(&self.output, source)
            .map_err(|error| Failure::writing(&self.output, error))
    }

    fn config(&self) -> Result<Config> {
        let tokens = |path: &str| {
            path.parse::<TokenStream>()
                .map_err(|error| Failure::Usage(error.to_string()))
        };
        let mut config = Config::default();
        config.crate_path = tokens(&self.crate_path)?;
        config.owned_only = self.owned_only;
        config.views_only = self.views_only;
        config.borrowed = self.borrowed;
        config.random = self.random;
        config.tests = self.tests;
        config.constructors = self.constructors;
        config.derives = self
            .derive
            .iter()
            .map(|path| tokens(path))
            .collect::<Result<_>>()?;
        config.serde = self.serde.then(|| tokens("::serde")).transpose()?;
        for (file, module) in &self.modules {
            config.modules.push((file.clone(), tokens(module)?));
        }
        for (field, ty) in &self.types {
            config.types.push((tokens(field)?, tokens(ty)?));
        }
        Ok(config)
    }
}
