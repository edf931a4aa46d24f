//! Removing files from a signal handler, which may neither lock nor allocate.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;
use std::sync::Once;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::SeqCst;

/// Those that end a process unless it handles them, apart from its own faults.
const SIGNALS: [c_int; 13] = [
    libc::SIGABRT,
    libc::SIGALRM,
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGPIPE,
    libc::SIGPROF,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGVTALRM,
    libc::SIGXCPU,
    libc::SIGXFSZ,
];

/// Far more than a command has outputs at once. Whoever swaps a path out of its slot owns it.
static PATHS: [AtomicPtr<c_char>; 64] = [const { AtomicPtr::new(ptr::null_mut()) }; 64];

/// While this lives, a file is removed if the process ends early.
#[derive(Debug)]
pub(crate) struct Leftover(Option<&'static AtomicPtr<c_char>>);

impl Leftover {
    pub(crate) fn new(path: &Path) -> Self {
        static HANDLERS: Once = Once::new();
        HANDLERS.call_once(|| SIGNALS.into_iter().for_each(handle));
        let Ok(path) = CString::new(path.as_os_str().as_bytes()).map(CString::into_raw) else {
            return Self(None);
        };
        let claim = |slot: &&AtomicPtr<c_char>| {
            let claimed = slot.compare_exchange(ptr::null_mut(), path, SeqCst, SeqCst);
            claimed.is_ok()
        };
        let slot = PATHS.iter().find(claim);
        if slot.is_none() {
            // SAFETY: it comes from `into_raw`, and no slot has it.
            drop(unsafe { CString::from_raw(path) });
        }
        Self(slot)
    }
}

impl Drop for Leftover {
    fn drop(&mut self) {
        if let Some(path) = self.0.and_then(take) {
            // SAFETY: it comes from `into_raw`, and `take` gives it out once.
            drop(unsafe { CString::from_raw(path) });
        }
    }
}

fn take(slot: &AtomicPtr<c_char>) -> Option<*mut c_char> {
    Some(slot.swap(ptr::null_mut(), SeqCst)).filter(|path| !path.is_null())
}

fn remove_leftovers() {
    for path in PATHS.iter().filter_map(take) {
        // SAFETY: it is a C string that nobody else can free now, and a handler may call `unlink`.
        unsafe { libc::unlink(path) };
    }
}

/// A signal that is ignored, as under `nohup`, or that the program handles itself, is left alone.
fn handle(signal: c_int) {
    extern "C" fn clean_up(signal: c_int) {
        remove_leftovers();
        // SAFETY: a handler may make both calls. A shell sees the end that it would have seen.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    // SAFETY: zeros are a valid `sigaction`, the first call only fills it in, and `clean_up` has the
    // signature of a handler.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        let is_known = libc::sigaction(signal, ptr::null(), &raw mut current) == 0;
        if is_known && current.sa_sigaction == libc::SIG_DFL {
            libc::signal(signal, clean_up as *const () as libc::sighandler_t);
        }
    }
}

pub(super) fn fail(parts: [&str; 3]) -> ! {
    remove_leftovers();
    // SAFETY: a handler may make both calls, and each part is valid for its length.
    unsafe {
        for part in parts {
            libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len());
        }
        libc::_exit(1)
    }
}
