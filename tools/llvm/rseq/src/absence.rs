//! Why a thread has no area.

/// Why there is no [`Registration`](crate::Registration).
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotRegistered {
    /// The system is not Linux on x86-64 or AArch64.
    #[error("rseq is supported on Linux for x86-64 and AArch64 only")]
    UnsupportedSystem,
    /// The C library has no `__rseq_size`.
    #[error("the C library has no rseq area (it is musl, or glibc before 2.35)")]
    NoArea,
    /// The C library has an area, but did not register it.
    #[error("glibc registered no area (glibc.pthread.rseq=0, an emulator, or Linux before 4.18)")]
    Disabled,
    /// The area was registered, but is not at present.
    #[error("this thread's area has been unregistered")]
    Unregistered,
}
