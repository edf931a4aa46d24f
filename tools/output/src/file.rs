use std::error::Error;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::iter;
use std::path::{Path, PathBuf};

use crate::draft::Draft;
use crate::inputs::check_output;

const BUFFER_SIZE: usize = 64 * 1024;

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// A buffered destination named on a command line.
///
/// A regular file keeps its old content until [`commit`](Self::commit), and for good if that is never
/// called. `-` is standard output. Devices and pipes are written directly.
///
/// On Unix, a signal that ends the process removes the new content first. For that, this sets a handler for
/// each such signal that is neither handled nor ignored.
#[derive(Debug)]
#[must_use = "a file is only replaced by `commit`"]
pub struct Output(BufWriter<Sink>);

#[derive(Debug)]
enum Sink {
    Stdout(io::Stdout),
    Direct(File),
    Staged { draft: Draft, path: PathBuf },
}

impl Output {
    /// Starts writing to `path`. A symbolic link stays, and the file that it points at is replaced.
    /// A [noted input](crate::note_input) is refused.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        check_output(&path)?;
        Self::in_place(path)
    }

    /// As [`create`](Self::create), for a command that means to replace its input.
    pub fn in_place(path: impl AsRef<Path>) -> io::Result<Self> {
        let sink = Sink::open(path.as_ref())?;
        Ok(Self(BufWriter::with_capacity(BUFFER_SIZE, sink)))
    }

    /// Whether a person is looking at the output.
    pub fn is_terminal(&self) -> bool {
        match self.0.get_ref() {
            Sink::Stdout(stdout) => stdout.is_terminal(),
            Sink::Direct(file) => file.is_terminal(),
            Sink::Staged { .. } => false,
        }
    }

    /// Finishes writing. A file takes the place of the old one, and keeps its permissions, and its owner
    /// and group as far as the user may set them.
    pub fn commit(mut self) -> io::Result<()> {
        self.0.flush()?;
        if let (Sink::Staged { draft, path }, _) = self.0.into_parts() {
            draft.replace(folder_of(&path), &path)?;
        }
        Ok(())
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Makes `bytes` the whole content of `path`, as [`Output`] does.
pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(bytes.as_ref())?;
    output.commit()
}

/// Whether `error`, or one of its causes, says that the reader has gone, as `head` does once it has
/// enough. A tool should then end quietly.
pub fn is_closed_pipe(error: &(dyn Error + 'static)) -> bool {
    iter::successors(Some(error), |&error| error.source())
        .filter_map(|error| error.downcast_ref::<io::Error>())
        .any(|error| error.kind() == ErrorKind::BrokenPipe)
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::Stdout(io::stdout()));
        }
        // Opening what is there also refuses a folder, or a file that the user may not write.
        let existing = match OpenOptions::new().append(true).open(path) {
            Ok(file) => Some(file),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let path = follow_links(path);
        let is_replacement = match existing {
            Some(file) if !file.metadata()?.is_file() || is_descriptor(&path) => {
                return Ok(Self::Direct(file));
            }
            existing => existing.is_some(),
        };
        let folder = folder_of(&path);
        // Without this, the error would name the draft, of which the user knows nothing.
        fs::metadata(folder)?;
        let draft = Draft::new(folder, is_replacement)?;
        Ok(Self::Staged { draft, path })
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stdout(stdout) => stdout,
            Self::Direct(file) => file,
            Self::Staged { draft, .. } => &mut draft.file,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// Unlike `canonicalize`, this also works when the last link points at nothing yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor(&path) => path = folder_of(&path).join(target),
            _ => break,
        }
    }
    path
}

/// `/dev/stdout` leads to such a name. Its file is open elsewhere, so it must not be replaced.
fn is_descriptor(path: &Path) -> bool {
    fs::canonicalize(folder_of(path))
        .is_ok_and(|folder| folder.starts_with("/proc") || folder == Path::new("/dev/fd"))
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}
