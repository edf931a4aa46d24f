//! The text of the specs, for programs that run them instead of compiling them.

/// The text of one format's spec.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bundled {
    /// The format's name, which is also that of its module and feature.
    pub name: &'static str,
    /// The name and text of the spec's file, and then of each file that it uses.
    pub files: &'static [(&'static str, &'static str)],
}

macro_rules! bundled {
    ($name:literal $(, $used:literal)*) => {
        Bundled { name: $name, files: &[bundled!(@file $name) $(, bundled!(@file $used))*] }
    };
    (@file $name:literal) => {
        (concat!($name, ".bspec"), include_str!(concat!("../", $name, ".bspec")))
    };
}

/// Every format of this crate, whichever features are on, in the order of their names.
pub const BUNDLED: &[Bundled] = &[
    bundled!("dtb"),
    bundled!("elf"),
    bundled!("gzip"),
    bundled!("memprof"),
    bundled!("mo"),
    bundled!("png"),
    bundled!("profdata", "heap_index", "memprof", "profraw"),
    bundled!("profraw"),
    bundled!("pseudo_probe"),
    bundled!("rseq"),
    bundled!("sampleprof"),
    bundled!("ttf"),
    bundled!("tzif"),
    bundled!("zip"),
];
