//! The forms of a file, and the choices in writing one.

/// The form of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Lines of text. It has no list of symbols, and does not say that it is partial or flow-sensitive.
    Text,
    /// The older binary form. It has none of those either, and no contexts, probes, attributes or vtables.
    Binary,
    /// The extensible binary form, which holds everything.
    #[default]
    Extensible,
}

/// How to write a profile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The form of the file.
    pub format: Format,
    /// Compresses each section of an extensible file.
    pub compress: bool,
    /// Keeps only the MD5 of each name in an extensible file. That happens anyway if the profile has no more.
    pub md5_names: bool,
    /// Sets apart the functions into which nothing is inlined: in a section of their own, or marked `!Flat`.
    pub split: bool,
    /// Keeps the counts of virtual tables in an extensible file, which then needs LLVM 22.
    pub vtables: bool,
}

impl WriteOptions {
    /// The plain form of `format`.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            ..Self::default()
        }
    }
}
