//! A file that is written beside its destination, and leaves nothing behind if the process ends early.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

use tempfile::TempPath;

use crate::exit::Leftover;

#[derive(Debug)]
pub(crate) struct Draft {
    pub(crate) file: File,
    /// Where the system allows it, a draft has no name until it is whole, so even `kill -9` removes it.
    name: Option<Name>,
}

/// The file goes before its entry among the leftovers does.
type Name = (TempPath, Leftover);

impl Draft {
    /// A draft that will replace a file stays private until it gets that file's permissions.
    pub(crate) fn new(folder: &Path, is_private: bool) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        options.write(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if is_private { 0o600 } else { 0o666 },
        );
        #[cfg(not(unix))]
        let _ = is_private;
        match nameless::open(folder, &options) {
            Some(file) => Ok(Self { file, name: None }),
            None => Self::named(folder, options),
        }
    }

    fn named(folder: &Path, mut options: OpenOptions) -> io::Result<Self> {
        let (file, name) = with_name(folder, |path| options.create_new(true).open(path))?;
        let name = Some(name);
        Ok(Self { file, name })
    }

    /// Takes the place of `path`, which is in `folder`.
    pub(crate) fn replace(self, folder: &Path, path: &Path) -> io::Result<()> {
        if let Ok(old) = fs::metadata(path) {
            self.inherit(&old)?;
            // Some file systems report a full disk only now, while the old content can be saved.
            self.file.sync_data()?;
        }
        let (name, _leftover) = match self.name {
            Some(name) => name,
            None => with_name(folder, |path| nameless::link(&self.file, path))?.1,
        };
        Ok(name.persist(path)?)
    }

    #[cfg(unix)]
    fn inherit(&self, old: &Metadata) -> io::Result<()> {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        const SET_USER: u32 = 0o4000;
        const SET_GROUP: u32 = 0o2000;

        // Only root can give a file away, and then it must not run as whoever wrote it instead.
        let mut mode = old.mode();
        if fchown(&self.file, None, Some(old.gid())).is_err() {
            mode &= !SET_GROUP;
        }
        if fchown(&self.file, Some(old.uid()), None).is_err() {
            mode &= !SET_USER;
        }
        self.file.set_permissions(fs::Permissions::from_mode(mode))
    }

    #[cfg(not(unix))]
    fn inherit(&self, old: &Metadata) -> io::Result<()> {
        self.file.set_permissions(old.permissions())
    }
}

/// Has `make` create a file under a fresh name in `folder`.
fn with_name<T>(
    folder: &Path,
    mut make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, Name)> {
    let made = tempfile::Builder::new()
        .prefix(".bytespec-")
        .make_in(folder, |path| {
            let leftover = Leftover::new(path);
            Ok((make(path)?, leftover))
        })?;
    let ((made, leftover), path) = made.into_parts();
    Ok((made, (path, leftover)))
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    use rustix::fs::{AtFlags, CWD, linkat};

    use super::{File, OpenOptions, Path, io};

    fn descriptor(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    /// Some file systems have no such files, and without `/proc` they cannot get a name.
    pub(super) fn open(folder: &Path, options: &OpenOptions) -> Option<File> {
        let file = options.clone().custom_flags(libc::O_TMPFILE).open(folder);
        file.ok()
            .filter(|file| Path::new(&descriptor(file)).exists())
    }

    pub(super) fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(
            CWD,
            descriptor(file),
            CWD,
            path,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, OpenOptions, Path, io};

    pub(super) fn open(_: &Path, _: &OpenOptions) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command, Stdio};

    use super::*;

    const ROLE: &str = "DRAFT_TEST_ROLE";

    /// In a child, holds a draft open in the current folder until its standard input ends.
    fn play_child() -> io::Result<bool> {
        let Ok(role) = std::env::var(ROLE) else {
            return Ok(false);
        };
        let mut draft = match role.as_str() {
            "usual" => Draft::new(".".as_ref(), false)?,
            _ => Draft::named(".".as_ref(), File::options().write(true).clone())?,
        };
        draft.file.write_all(b"new")?;
        io::stderr().write_all(b"ready\n")?;
        io::read_to_string(io::stdin())?;
        if role == "exiting" {
            crate::exit::exit_at_once("gone");
        }
        draft.replace(".".as_ref(), "file".as_ref())?;
        Ok(true)
    }

    fn start(folder: &Path, role: &str, setup: &str) -> io::Result<Child> {
        let mut child = Command::new("sh")
            .args(["-c", &format!("ulimit -c 0; {setup} exec \"$0\" early_end")])
            .arg(std::env::current_exe()?)
            .env(ROLE, role)
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        let stderr = child.stderr.as_mut().expect("it is piped");
        BufReader::new(stderr).read_line(&mut String::new())?;
        Ok(child)
    }

    fn signal(child: &Child, signal: i32) -> io::Result<()> {
        let script = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &script]).status()?.success());
        Ok(())
    }

    #[test]
    fn an_early_end_leaves_no_draft() -> io::Result<()> {
        if play_child()? {
            return Ok(());
        }
        let folder = tempfile::tempdir()?;
        let count = || fs::read_dir(&folder).map(Iterator::count);
        // Ctrl-C is left out, since a shell has its background jobs ignore it.
        for number in [libc::SIGTERM, libc::SIGXCPU, libc::SIGABRT] {
            let mut child = start(folder.path(), "named", "")?;
            let _open = child.stdin.take();
            assert_eq!(count()?, 1);
            signal(&child, number)?;
            assert_eq!((child.wait()?.signal(), count()?), (Some(number), 0));
        }

        let exited = start(folder.path(), "exiting", "")?.wait_with_output()?;
        assert_eq!((exited.status.code(), count()?), (Some(1), 0));
        assert_eq!(exited.stderr, b"error: gone\n");

        if nameless::open(folder.path(), File::options().write(true)).is_some() {
            let mut child = start(folder.path(), "usual", "")?;
            child.kill()?;
            assert_eq!((child.wait()?.signal(), count()?), (Some(libc::SIGKILL), 0));
        }

        // As under `nohup`.
        let mut child = start(folder.path(), "named", "trap '' HUP;")?;
        signal(&child, libc::SIGHUP)?;
        assert_eq!((child.wait()?.code(), count()?), (Some(0), 1));
        assert_eq!(fs::read(folder.path().join("file"))?, b"new");
        Ok(())
    }
}
