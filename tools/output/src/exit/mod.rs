//! Ending the process where no destructor can run: in a signal handler, or with no memory left.

#[cfg(unix)]
mod unix;

#[cfg(not(unix))]
mod other {
    use std::io::{self, Write};
    use std::path::Path;

    #[derive(Debug)]
    pub(crate) struct Leftover;

    impl Leftover {
        pub(crate) fn new(_: &Path) -> Self {
            Self
        }
    }

    pub(super) fn fail(parts: [&str; 3]) -> ! {
        for part in parts {
            let _ = io::stderr().write_all(part.as_bytes());
        }
        std::process::exit(1)
    }
}

#[cfg(not(unix))]
use other as system;
pub(crate) use system::Leftover;
#[cfg(unix)]
use unix as system;

/// Prints `error: message`, removes unfinished [outputs](crate::Output) and exits with status 1.
///
/// It allocates nothing, and on Unix a signal handler may call it.
pub fn exit_at_once(message: &str) -> ! {
    system::fail(["error: ", message, "\n"])
}
