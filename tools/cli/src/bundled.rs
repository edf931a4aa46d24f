//! The specs that come with the command.

use std::io;

use bytespec_front::source::SourceFile;
use bytespec_front::{Files, Loader, Report, ir};

/// A spec that comes with the command.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bundled {
    pub(crate) name: &'static str,
    /// Names and texts, root first.
    pub(crate) files: &'static [(&'static str, &'static str)],
}

impl Bundled {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let specs = bytespec_formats::BUNDLED.iter();
        specs.map(|spec| Self {
            name: spec.name,
            files: spec.files,
        })
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|spec| spec.name == name)
    }

    /// What to do when no spec is known.
    pub(crate) fn advice() -> String {
        format!("give --spec a .bspec file, or one of {}", Self::names())
    }

    /// All names, for a message.
    pub(crate) fn names() -> String {
        let names: Vec<&str> = Self::all().map(|spec| spec.name).collect();
        names.join(", ")
    }

    pub(crate) fn source(self) -> &'static str {
        self.files.first().map_or("", |&(_, text)| text)
    }

    pub(crate) fn compile(self) -> Result<ir::Spec, Report> {
        bytespec_front::compile_files(self.files)
    }
}

/// Lets a user's spec `use` a bundled one by its file name.
pub(crate) struct BundledFiles;

impl Loader for BundledFiles {
    fn load(&self, name: &str) -> io::Result<SourceFile> {
        Bundled::all()
            .find_map(|spec| Files(spec.files).load(name).ok())
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}
