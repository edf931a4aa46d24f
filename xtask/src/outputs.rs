//! Keeping folders of generated files up to date.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The files that should exist. Their folders should hold no others.
#[derive(Default)]
pub(crate) struct Outputs(BTreeMap<PathBuf, String>);

/// The files in a folder, sorted; none if there is no such folder.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}

impl Outputs {
    pub(crate) fn add(&mut self, path: PathBuf, text: String) {
        self.0.insert(path, text);
    }

    /// The files that are missing, different or left over.
    pub(crate) fn stale(&self) -> Result<Vec<PathBuf>> {
        let is_current = |path: &Path, text: &str| {
            fs::read_to_string(path).is_ok_and(|found| found.lines().eq(text.lines()))
        };
        let changed = self.0.iter().filter(|(path, text)| !is_current(path, text));
        let mut stale: Vec<PathBuf> = changed.map(|(path, _)| path.clone()).collect();
        for folder in self
            .0
            .keys()
            .filter_map(|path| path.parent())
            .collect::<BTreeSet<_>>()
        {
            stale.extend(
                files_in(folder)?
                    .into_iter()
                    .filter(|path| !self.0.contains_key(path)),
            );
        }
        Ok(stale)
    }

    /// Writes or removes one stale file.
    pub(crate) fn refresh(&self, path: &Path) -> Result<()> {
        let result = match (self.0.get(path), path.parent()) {
            (Some(text), Some(folder)) => fs::create_dir_all(folder)
                .and_then(|()| bytespec_output::write(path, text.as_bytes())),
            _ => fs::remove_file(path),
        };
        result.with_context(|| format!("cannot update {}", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_changed_and_leftover_files_are_stale_until_refreshed() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let path = |name: &str| folder.path().join(name);
        let mut outputs = Outputs::default();
        for name in ["changed", "current", "missing"] {
            outputs.add(path(name), "new\n".into());
        }
        fs::write(path("changed"), "old\n")?;
        fs::write(path("current"), "new\r\n")?;
        fs::write(path("leftover"), "new\n")?;

        let stale = outputs.stale()?;
        assert_eq!(stale, [path("changed"), path("missing"), path("leftover")]);
        stale.iter().try_for_each(|path| outputs.refresh(path))?;
        assert_eq!(outputs.stale()?, Vec::<PathBuf>::new());
        Ok(())
    }
}
