//! The area on Linux: glibc's symbols, the thread pointer and the system calls.

use std::arch::asm;
use std::ffi::{c_long, c_uint, c_ulong};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::{hint, io, ptr};

use crate::absence::NotRegistered;
use crate::size::registered_size;
use crate::snapshot::AreaBytes;

const AT_RSEQ_FEATURE_SIZE: c_ulong = 27;
const REGISTER: c_long = 0;
const UNREGISTER: c_long = 1;
/// How a child ends that could not protect the page.
const CANNOT_PROTECT: i32 = 1;
const LARGEST_PAGE: usize = 64 * 1024;

/// glibc's `RSEQ_SIG`. On AArch64 it is an instruction, and so always little-endian.
const SIGNATURE: u32 = if cfg!(target_arch = "x86_64") {
    0x5305_3053
} else {
    0xd428_bc00_u32.to_le()
};

/// The calling thread's area. The pointer keeps it on that thread, which the memory outlives.
#[derive(Debug)]
pub(crate) struct Area {
    start: *mut u8,
    used_size: usize,
}

impl Area {
    pub(crate) fn find() -> Result<Self, NotRegistered> {
        let (offset, size) = glibc_symbols();
        // SAFETY: each is null or a constant of this type, which glibc sets before any code of ours runs.
        let (Some(&offset), Some(&size)) = (unsafe { (offset.as_ref(), size.as_ref()) }) else {
            return Err(NotRegistered::NoArea);
        };
        if size == 0 {
            return Err(NotRegistered::Disabled);
        }
        Ok(Self {
            start: thread_pointer().wrapping_offset(offset),
            used_size: size as usize,
        })
    }

    pub(crate) fn address(&self) -> usize {
        self.start.addr()
    }

    pub(crate) fn used_size(&self) -> usize {
        self.used_size
    }

    pub(crate) fn feature_size(&self) -> Option<usize> {
        // SAFETY: any key may be asked for.
        let size = unsafe { libc::getauxval(AT_RSEQ_FEATURE_SIZE) };
        (size != 0).then_some(size as usize)
    }

    /// The registered bytes, then zeros.
    pub(crate) fn copy(&self) -> AreaBytes {
        let mut bytes = [0; size_of::<AreaBytes>()];
        let length = registered_size(self.used_size);
        for (index, byte) in bytes.iter_mut().take(length).enumerate() {
            // SAFETY: the byte is within the area. The kernel may change it, so the read is volatile.
            *byte = unsafe { self.start.add(index).read_volatile() };
        }
        bytes
    }

    pub(crate) fn register(&self, length: usize) -> io::Result<()> {
        self.rseq(length, REGISTER)
    }

    pub(crate) fn unregister(&self, length: usize) -> io::Result<()> {
        self.rseq(length, UNREGISTER)
    }

    fn rseq(&self, length: usize, flags: c_long) -> io::Result<()> {
        // The kernel would drop the high bits.
        let length =
            u32::try_from(length).map_err(|_| io::Error::from_raw_os_error(libc::EINVAL))?;
        let (length, signature) = (c_long::from(length), c_long::from(SIGNATURE));
        // SAFETY: the area is this thread's, and is only ever registered with a length that it had.
        match unsafe { libc::syscall(libc::SYS_rseq, self.start, length, flags, signature) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    pub(crate) fn rehearse_unmapping(&self, length: Option<usize>) -> io::Result<ExitStatus> {
        // SAFETY: the child makes system calls only, so it needs no lock that another thread held.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                if let Some(length) = length {
                    // A refusal shows in how the child ends.
                    let _ = self.unregister(length);
                }
                // A thread's stack can start in the area's page, so go further down.
                let distance = [0_u8; LARGEST_PAGE];
                hint::black_box(&distance);
                self.protect_sleep_and_exit()
            }
            child => match wait_for(child)? {
                status if status.code() == Some(CANNOT_PROTECT) => {
                    Err(io::Error::other("the area's page cannot be protected"))
                }
                status => Ok(status),
            },
        }
    }

    /// The page holds the thread's other data too, such as `errno` and the stack protector's canary.
    /// Only `syscall` is called once it is gone, which touches neither unless it fails.
    #[inline(never)]
    fn protect_sleep_and_exit(&self) -> ! {
        let pause = libc::timespec {
            tv_sec: 0,
            tv_nsec: 20_000_000,
        };
        let no_remainder = ptr::null_mut::<libc::timespec>();
        let zero: c_long = 0;
        // SAFETY: this is a forked child that never returns, so nothing else uses the page.
        unsafe {
            // Die plainly, and leave no core file.
            libc::signal(libc::SIGSEGV, libc::SIG_DFL);
            libc::prctl(libc::PR_SET_DUMPABLE, zero);

            let page_size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let page = self.start.map_addr(|address| address - address % page_size);
            let no_access = c_long::from(libc::PROT_NONE);
            if libc::syscall(libc::SYS_mprotect, page, page_size, no_access) != 0 {
                libc::_exit(CANNOT_PROTECT);
            }
            // The kernel writes to the area when the thread wakes.
            libc::syscall(libc::SYS_nanosleep, &raw const pause, no_remainder);
            loop {
                libc::syscall(libc::SYS_exit_group, zero);
            }
        }
    }
}

fn wait_for(child: libc::pid_t) -> io::Result<ExitStatus> {
    let mut status = 0;
    // SAFETY: `status` can be written to.
    while unsafe { libc::waitpid(child, &raw mut status, 0) } == -1 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(ExitStatus::from_raw(status))
}

/// The addresses of `__rseq_offset` and `__rseq_size`, or null. Looking them up while running lets one
/// build work with any glibc.
#[cfg(not(target_feature = "crt-static"))]
fn glibc_symbols() -> (*const isize, *const c_uint) {
    // SAFETY: the name is a C string.
    let find = |name: &std::ffi::CStr| unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    (find(c"__rseq_offset").cast(), find(c"__rseq_size").cast())
}

/// The addresses of `__rseq_offset` and `__rseq_size`, or null. A static program has no symbols to look
/// up, so the linker fills in weak references.
#[cfg(target_feature = "crt-static")]
fn glibc_symbols() -> (*const isize, *const c_uint) {
    unsafe extern "C" {
        static BYTESPEC_RSEQ_OFFSET: *const isize;
        static BYTESPEC_RSEQ_SIZE: *const c_uint;
    }
    // SAFETY: both are defined below, and never change.
    unsafe { (BYTESPEC_RSEQ_OFFSET, BYTESPEC_RSEQ_SIZE) }
}

#[cfg(target_feature = "crt-static")]
std::arch::global_asm!(
    ".weak __rseq_offset, __rseq_size, BYTESPEC_RSEQ_OFFSET, BYTESPEC_RSEQ_SIZE",
    ".pushsection .data.rel.ro.bytespec_rseq, \"aw\"",
    ".balign 8",
    "BYTESPEC_RSEQ_OFFSET: .quad __rseq_offset",
    "BYTESPEC_RSEQ_SIZE: .quad __rseq_size",
    ".popsection",
);

fn thread_pointer() -> *mut u8 {
    let pointer;
    // SAFETY: the ABI keeps the thread pointer in the first word that it points at.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        asm!("mov {}, fs:0", out(reg) pointer, options(nostack, readonly, preserves_flags));
    }
    // SAFETY: this only reads a register.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nostack, nomem, preserves_flags));
    }
    pointer
}
