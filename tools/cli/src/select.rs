//! Choosing a spec, a type in it, a byte order and parameters.

use std::path::{Path, PathBuf};

use bytespec_executor::{ByteOrder, Options};
use bytespec_front::source::SourceFile;
use bytespec_front::{Fallback, Folder, ir};

use crate::bundled::{Bundled, BundledFiles};
use crate::failure::{self, Failure, Result, is_standard_stream};
use crate::input;

/// Compiles what a command line calls a spec: a bundled spec's name, a `.bspec` or `.ksy` file, or `-`.
pub(crate) fn compile(spec: &Path) -> Result<ir::Spec> {
    let spec = load(spec)?;
    let files = spec.sources.files.iter();
    files
        .filter_map(|file| file.path.as_ref())
        .for_each(bytespec_output::note_input);
    Ok(spec)
}

fn load(spec: &Path) -> Result<ir::Spec> {
    if let Some(bundled) = as_bundled(spec) {
        return Ok(bundled.compile()?);
    }
    if is_standard_stream(spec) {
        let text = input::read_text(spec)?;
        let loader = Fallback(&Folder(Path::new("")), &BundledFiles);
        return Ok(bytespec_front::compile_with("<stdin>", &text, &loader)?);
    }
    if spec
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("ksy"))
    {
        let name = spec.file_name().unwrap_or_default().to_string_lossy();
        let file = SourceFile::new(&name, Some(spec.to_owned()), &import(spec, &[])?);
        return Ok(bytespec_front::compile_source(file, &BundledFiles)?);
    }
    if spec.extension().is_none() && !spec.exists() {
        let message = format_args!("{} is neither a file nor a bundled spec", spec.display());
        let help = format_args!("the bundled specs are {}", Bundled::names());
        return Err(Failure::new(message).help(help));
    }
    Ok(bytespec_front::compile_file_with(spec, &BundledFiles)?)
}

/// The spec for a Kaitai Struct format. It warns of what that leaves out.
pub(crate) fn import(format: &Path, folders: &[PathBuf]) -> Result<String> {
    let imported = bytespec_import::import(format, folders).map_err(Failure::new)?;
    imported.files.iter().for_each(bytespec_output::note_input);
    imported.warnings.iter().for_each(failure::warning);
    Ok(imported.text)
}

/// A bundled spec's bare name always means that spec. `./elf` is a file.
pub(crate) fn as_bundled(spec: &Path) -> Option<Bundled> {
    Bundled::named(spec.to_str()?)
}

/// `--type`, `--endian` and `-P`.
#[derive(clap::Args, Clone)]
pub(crate) struct TypeArgs {
    /// The struct to use [default: the spec's first]
    #[arg(long = "type", value_name = "T")]
    pub(crate) type_name: Option<String>,
    /// The byte order, for a type that leaves it open
    #[arg(long, value_name = "ORDER")]
    pub(crate) endian: Option<Endian>,
    /// Set a parameter of the type; may be repeated
    #[arg(short = 'P', long = "param", value_name = "NAME=VALUE", value_parser = assignment)]
    pub(crate) params: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Endian {
    Little,
    Big,
}

impl From<Endian> for ByteOrder {
    fn from(endian: Endian) -> Self {
        Self::big_if(endian == Endian::Big)
    }
}

fn assignment(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl TypeArgs {
    /// Puts the flags on top of `options`.
    pub(crate) fn apply(&self, mut options: Options) -> Options {
        if let Some(name) = &self.type_name {
            options = options.type_name(name);
        }
        if let Some(endian) = self.endian {
            options = options.endian(endian.into());
        }
        for (name, value) in &self.params {
            options = options.param(name, value);
        }
        options
    }
}
