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
    pub(crate) marks: &'static [(usize, &'static [u8])],
}

impl Bundled {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let specs = bytespec_formats::BUNDLED.iter();
        specs.map(|spec| Self {
            name: spec.name,
            files: spec.files,
            marks: spec.marks,
        })
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|spec| spec.name == name)
    }

    /// The spec with the longest mark that a file has.
    pub(crate) fn marking(file: &[u8]) -> Option<Self> {
        let marks = Self::all().flat_map(|spec| spec.marks.iter().map(move |mark| (spec, mark)));
        let found = marks
            .filter(|(_, (at, mark))| file.get(*at..).is_some_and(|rest| rest.starts_with(mark)));
        found
            .max_by_key(|(_, (_, mark))| mark.len())
            .map(|(spec, _)| spec)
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
