//! The files as the editor has them: what is open comes before what is on disk.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use bytespec_front::source::SourceFile;
use bytespec_front::{Fallback, Folder, Loader};

use super::client::Client;
use super::document::Document;
use super::uri::identity;

pub(super) struct Workspace<'a> {
    pub(super) client: Client,
    /// Supplies the used files that are neither open nor on disk.
    pub(super) fallback: &'a dyn Loader,
    /// By URI.
    pub(super) open: BTreeMap<String, Document>,
}

impl Workspace<'_> {
    /// Runs `work` with what finds the files that `document` uses.
    pub(super) fn with_loader<T>(
        &self,
        document: &Document,
        work: impl FnOnce(&dyn Loader) -> T,
    ) -> T {
        match document.file.path.as_deref().and_then(Path::parent) {
            Some(folder) => work(&Fallback(&Unsaved(self, folder), self.fallback)),
            None => work(self.fallback),
        }
    }

    /// A used file, with the URI and the columns that it has in the editor if it is open.
    pub(super) fn document(&self, file: SourceFile) -> Document {
        let Some(open) = file.path.as_deref().and_then(|path| self.open_at(path)) else {
            return Document::loaded(file, self.client.encoding);
        };
        let mut document = open.clone();
        document.file.name = file.name;
        document
    }

    fn open_at(&self, path: &Path) -> Option<&Document> {
        let wanted = Some(identity(path));
        let mut open = self.open.values();
        open.find(|open| open.file.path.as_deref().map(identity) == wanted)
    }
}

struct Unsaved<'a>(&'a Workspace<'a>, &'a Path);

impl Loader for Unsaved<'_> {
    fn load(&self, name: &str) -> io::Result<SourceFile> {
        let path = self.1.join(name);
        match self.0.open_at(&path) {
            Some(open) => Ok(SourceFile::new(name, Some(path), &open.file.text)),
            None => Folder(self.1).load(name),
        }
    }
}
