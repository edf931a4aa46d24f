//! Runs a file through the generated code and the executor, and holds them to each other.

use bytespec::prelude::*;
use bytespec_executor::{Format, Options, Spec, testing};
use bytespec_formats::{BUNDLED, dtb, elf, gzip, mo, png, ttf, tzif, zip};

/// Validates a view, reads the owned value and writes it, and checks that it reads back.
type Rewrite = fn(&[u8]) -> Result<Vec<u8>, String>;

macro_rules! rewrite {
    ($owned:ty, $view:ty) => {
        |bytes| {
            let cycle = || -> bytespec::Result<_> {
                <$view>::from_bytes(bytes)?.validate()?;
                let value = <$owned>::from_bytes(bytes)?;
                let written = value.to_bytes()?;
                let is_kept = written == bytes || <$owned>::from_bytes(&written)? == value;
                Ok(is_kept.then_some(written))
            };
            let written = cycle().map_err(|error| error.to_string())?;
            written.ok_or_else(|| "what was written reads back differently".into())
        }
    };
}

/// Both engines for one format.
pub(crate) struct Engines {
    pub(crate) executor: Format,
    generated: Rewrite,
}

impl Engines {
    pub(crate) fn new(name: &str) -> Option<Self> {
        let generated: Rewrite = match name {
            "dtb" => rewrite!(dtb::DeviceTree, dtb::DeviceTreeView),
            "elf" => rewrite!(elf::Elf, elf::ElfView),
            "gzip" => rewrite!(gzip::Gzip, gzip::GzipView),
            "mo" => rewrite!(mo::Catalog, mo::CatalogView),
            "png" => rewrite!(png::Png, png::PngView),
            "ttf" => rewrite!(ttf::Font, ttf::FontView),
            "tzif" => rewrite!(tzif::TimeZone, tzif::TimeZoneView),
            "zip" => rewrite!(zip::Archive, zip::ArchiveView),
            _ => return None,
        };
        let files = BUNDLED.iter().find(|bundled| bundled.name == name)?.files;
        let executor = Spec::from_sources(files)
            .ok()?
            .format(&Options::new())
            .ok()?;
        Some(Self {
            executor,
            generated,
        })
    }

    /// The bytes that both engines write after checking and reading all of `bytes`. If those differ,
    /// the dump must still give `bytes` back.
    pub(crate) fn rewrite(&self, bytes: &[u8]) -> Result<Vec<u8>, String> {
        let written = (self.generated)(bytes)?;
        let value = self
            .executor
            .validate(bytes)
            .and_then(|()| self.executor.read(bytes));
        match value.and_then(|value| self.executor.write(&value)) {
            Ok(executed) if executed == written && written == bytes => Ok(written),
            Ok(executed) if executed == written => {
                testing::lossless(&self.executor, bytes).map(|()| written)
            }
            Ok(_) => Err("the engines write different bytes".into()),
            Err(error) => Err(format!("in the executor alone: {error}")),
        }
    }
}
