//! A file mapped into memory, which another program may change or cut short at any time.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::time::SystemTime;

use memmap2::Mmap;

pub(super) struct Mapping {
    file: File,
    map: Mmap,
    version: Version,
}

/// A file's size, and the time of its last change.
type Version = (u64, Option<SystemTime>);

fn version(file: &File) -> io::Result<Version> {
    let metadata = file.metadata()?;
    Ok((metadata.len(), metadata.modified().ok()))
}

impl Mapping {
    pub(super) fn new(file: File) -> io::Result<Self> {
        #[cfg(unix)]
        exit_on_lost_page();
        let version = version(&file)?;
        // SAFETY: no program can rule out that another writes to the file. The bytes are only read, by
        // code that checks every index against the mapping's fixed length. A page that goes missing
        // ends the process, and `has_changed` tells of any other change.
        let map = unsafe { Mmap::map(&file) }?;
        Ok(Self { file, map, version })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub(super) fn has_changed(&self) -> bool {
        !version(&self.file).is_ok_and(|now| now == self.version)
    }
}

/// Turns the signal for a page past the file's new end into an ordinary failure.
#[cfg(unix)]
fn exit_on_lost_page() {
    extern "C" fn exit(_: libc::c_int) {
        bytespec_output::exit_at_once("the input shrank, or its disk failed, while it was read")
    }
    // SAFETY: `exit` has the signature of a handler, and touches none of the program's state.
    unsafe { libc::signal(libc::SIGBUS, exit as *const () as libc::sighandler_t) };
}
