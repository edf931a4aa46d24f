//! A checked spec, ready to run.

use std::fmt;
use std::sync::Arc;

use bytespec::custom::Externs;
use bytespec_front::{Report, ir};

use crate::compiled::Compiled;

/// A checked spec, ready to run. Clones share it.
#[derive(Clone)]
pub struct Spec(pub(crate) Arc<Compiled>);

impl Spec {
    /// Prepares a spec that the front end has checked.
    pub fn new(spec: ir::Spec) -> Self {
        Self(Arc::new(Compiled::new(spec, Externs::new())))
    }

    /// The same spec with the code of its `extern` items, without which it has no [`format`](Self::format).
    #[must_use]
    pub fn with_externs(&self, externs: Externs) -> Self {
        Self(Arc::new(Compiled::new(self.ir().clone(), externs)))
    }

    /// Compiles a spec that uses no other file. `name` is what messages call it.
    ///
    /// # Errors
    ///
    /// Reports the spec's mistakes.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Report> {
        bytespec_front::compile(name, text).map(Self::new)
    }

    /// Compiles a file on disk, and the files that it uses.
    ///
    /// # Errors
    ///
    /// Reports the spec's mistakes, or a file that cannot be read.
    pub fn from_file(path: impl AsRef<std::path::Path>) -> Result<Self, Report> {
        bytespec_front::compile_file(path.as_ref()).map(Self::new)
    }

    /// Compiles `(name, text)` pairs, root first, such as the `SPEC` of a generated module.
    ///
    /// # Errors
    ///
    /// Reports the spec's mistakes.
    pub fn from_sources(files: &[(&str, &str)]) -> Result<Self, Report> {
        bytespec_front::compile_files(files).map(Self::new)
    }

    /// The declarations.
    pub fn ir(&self) -> &ir::Spec {
        &self.0.ir
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = self.ir().sources.files.iter().map(|file| &file.name);
        f.debug_tuple("Spec")
            .field(&files.collect::<Vec<_>>())
            .finish()
    }
}
