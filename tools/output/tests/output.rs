//! What happens to each kind of destination.

use std::fs;
use std::io::{self, Write};

use bytespec_output::{Output, is_closed_pipe, printable, write};

#[test]
fn a_file_keeps_its_content_until_the_commit() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("a file");
    write(&path, "old")?;

    let mut abandoned = Output::create(&path)?;
    abandoned.write_all(b"half")?;
    abandoned.flush()?;
    assert_eq!(fs::read(&path)?, b"old");
    drop(abandoned);
    assert_eq!(fs::read_dir(&folder)?.count(), 1);

    write(&path, "new")?;
    assert_eq!(fs::read(&path)?, b"new");
    Ok(())
}

#[test]
fn a_folder_and_a_missing_folder_are_refused() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    assert!(write(&folder, "x").is_err());
    let error = write(folder.path().join("missing/file"), "x").unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::NotFound);
    Ok(())
}

#[test]
fn a_closed_pipe_is_told_from_other_errors() -> io::Result<()> {
    let (reader, mut writer) = io::pipe()?;
    drop(reader);
    assert!(is_closed_pipe(&writer.write_all(b"x").unwrap_err()));
    assert!(!is_closed_pipe(&io::Error::other("full")));
    Ok(())
}

#[test]
fn only_active_characters_are_escaped() {
    assert_eq!(printable("naïve \\ \"名\""), "naïve \\ \"名\"");
    assert_eq!(
        printable("\x1b[2J\n\u{9b}\u{202e}"),
        r"\u{1b}[2J\n\u{9b}\u{202e}"
    );
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn permissions_are_kept_or_the_usual_ones() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let (ours, usual) = (folder.path().join("ours"), folder.path().join("usual"));
        write(&ours, "x")?;
        fs::write(&usual, "x")?;
        assert_eq!(
            ours.metadata()?.permissions(),
            usual.metadata()?.permissions()
        );

        fs::set_permissions(&ours, fs::Permissions::from_mode(0o750))?;
        write(&ours, "y")?;
        assert_eq!(ours.metadata()?.permissions().mode() & 0o777, 0o750);
        Ok(())
    }

    #[test]
    fn a_link_stays_even_if_its_target_is_new() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let link = folder.path().join("link");
        symlink("target", &link)?;
        for content in ["first", "second"] {
            write(&link, content)?;
            assert!(link.is_symlink());
            assert_eq!(fs::read_to_string(folder.path().join("target"))?, content);
        }
        Ok(())
    }

    #[test]
    fn devices_are_written_directly() -> io::Result<()> {
        let output = Output::create("/dev/null")?;
        assert!(!output.is_terminal());
        output.commit()?;
        assert!(fs::metadata("/dev/null")?.file_type().is_char_device());
        Ok(())
    }

    #[test]
    fn open_descriptors_are_written_directly() -> io::Result<()> {
        let (reader, writer) = io::pipe()?;
        write(format!("/dev/fd/{}", writer.as_raw_fd()), "piped")?;
        drop(writer);
        assert_eq!(io::read_to_string(reader)?, "piped");

        let mut log = tempfile::NamedTempFile::new()?;
        log.write_all(b"one ")?;
        write(format!("/dev/fd/{}", log.as_raw_fd()), "two")?;
        assert_eq!(fs::read(&log)?, b"one two");
        Ok(())
    }
}
