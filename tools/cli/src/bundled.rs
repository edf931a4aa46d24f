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
        std::iter::empty()
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|spec| spec.name == name)
    }

    /// All names, for a message.
    pub(crate) fn names() -> String {
        let names: Vec<&str> = Self::all().map(|spec| spec.name).collect();
        names.join(", ")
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
