use std::io;
use std::path::PathBuf;

/// Why debug information cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// An ELF file is damaged.
    #[error(transparent)]
    Elf(#[from] bytespec::Error),
    /// The DWARF is damaged.
    #[error("damaged debug info: {0}")]
    Dwarf(gimli::Error),
    /// The section of this name is compressed, and not with zlib.
    #[error(
        "`{0}` is compressed, and only zlib is read, not zstd; run \
         `llvm-objcopy --decompress-debug-sections` on a copy"
    )]
    Compression(String),
    /// The `.dwo` file of this name is needed, and was not found.
    #[error("the split debug info `{0}` of the profiled binary is missing, or is of another build")]
    MissingSplit(String),
    /// A `.dwo` or `.dwp` file has this fault.
    #[error("in {}", .0.display())]
    InFile(PathBuf, #[source] Box<Self>),
}

impl From<gimli::Error> for Error {
    fn from(error: gimli::Error) -> Self {
        Self::Dwarf(error)
    }
}
