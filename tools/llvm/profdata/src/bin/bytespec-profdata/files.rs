//! The files that every subcommand reads and writes.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytespec_output::{Output, printable};
use bytespec_profdata::{Binary, Correlation, ProfiledBinary};

/// The programs that hold what correlated profiles and raw heap profiles leave out.
#[derive(clap::Args)]
pub(crate) struct BinaryArgs {
    /// An unstripped ELF file built with -profile-correlate=binary; may be repeated
    #[arg(long, value_name = "ELF")]
    binary_file: Vec<PathBuf>,
    /// An ELF file with the DWARF of -profile-correlate=debug-info; may be repeated
    #[arg(long, value_name = "ELF")]
    debug_info: Vec<PathBuf>,
    /// The ELF file, with DWARF, that wrote a raw heap profile; may be repeated
    #[arg(long, value_name = "ELF")]
    profiled_binary: Vec<PathBuf>,
}

impl BinaryArgs {
    pub(crate) fn load_profiled(&self) -> Result<Vec<ProfiledBinary>> {
        let load = |path: &PathBuf| {
            let mut binary = ProfiledBinary::from_elf(&read(path)?).in_file(path)?;
            binary.load_split_dwarf(path).in_file(path)?;
            Ok(binary)
        };
        self.profiled_binary.iter().map(load).collect()
    }

    pub(crate) fn load(&self) -> Result<Vec<Binary>> {
        let sections = self
            .binary_file
            .iter()
            .map(|path| (path, Correlation::Sections));
        let dwarf = self
            .debug_info
            .iter()
            .map(|path| (path, Correlation::DebugInfo));
        sections
            .chain(dwarf)
            .map(|(path, correlation)| Binary::from_elf(&read(path)?, correlation).in_file(path))
            .collect()
    }
}

/// Names the file that an error is about.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: std::error::Error + Send + Sync + 'static> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.with_context(|| path.display().to_string())
    }
}

/// Reads a file, or standard input for `-`. No output may replace it.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    bytespec_output::note_input(path);
    read_replaceable(path).in_file(path)
}

/// The same for a profile that the output may replace.
pub(crate) fn read_replaceable(path: &Path) -> io::Result<Vec<u8>> {
    if path != Path::new("-") {
        return std::fs::read(path);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn write_binary(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut output = Output::create(path).in_file(path)?;
    ensure!(
        !output.is_terminal(),
        "will not write a binary profile to a terminal; name a file with -o"
    );
    output
        .write_all(bytes)
        .and_then(|()| output.commit())
        .in_file(path)
}

/// Names keep their exact bytes in a file, but cannot send commands to a terminal.
pub(crate) fn write_text(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let mut output = Output::create(path).in_file(path)?;
    let written = if output.is_terminal() {
        let mut text = Vec::new();
        write(&mut text).and_then(|()| {
            String::from_utf8_lossy(&text).lines().try_for_each(|line| {
                let cells: Vec<_> = line.split('\t').map(printable).collect();
                writeln!(output, "{}", cells.join("\t"))
            })
        })
    } else {
        write(&mut output)
    };
    written.and_then(|()| output.commit()).in_file(path)
}

/// The lines of a list or a response file, whichever way an editor saved it.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    text.split(|&byte| byte == b'\n').flat_map(|line| {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        line.split(|&byte| byte == b'\r')
    })
}

/// A path or an argument from its bytes, which on Unix need not be UTF-8.
pub(crate) fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
