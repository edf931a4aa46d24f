//! A thread's registration, and the guard that lifts it.

use std::io;
use std::process::ExitStatus;

use bytespec::FixedSize;
use bytespec_formats::rseq::Rseq;

use crate::absence::NotRegistered;
use crate::size::registered_size;
use crate::snapshot::Snapshot;
use crate::system::Area;

/// The area that the C library registered for the calling thread. It cannot leave that thread.
#[derive(Debug)]
pub struct Registration(Area);

impl Registration {
    /// Finds the calling thread's area.
    pub fn current() -> Result<Self, NotRegistered> {
        let registration = Self(Area::find()?);
        match registration.read().cpu_id {
            0.. => Ok(registration),
            -1 => Err(NotRegistered::Unregistered),
            _ => Err(NotRegistered::Disabled),
        }
    }

    /// Where the area is.
    pub fn address(&self) -> usize {
        self.0.address()
    }

    /// The bytes that the C library gives a meaning: `__rseq_size`.
    pub fn used_size(&self) -> usize {
        self.0.used_size()
    }

    /// The length that the area was registered with, and must be unregistered with.
    pub fn registered_size(&self) -> usize {
        registered_size(self.used_size())
    }

    /// The bytes that the kernel gives a meaning. It does not tell the registered length.
    pub fn feature_size(&self) -> usize {
        self.0.feature_size().unwrap_or(Rseq::USED_SIZE)
    }

    /// Copies the area and decodes it.
    pub fn read(&self) -> Snapshot {
        let live_size = self.feature_size().min(self.registered_size());
        // The thread may move to another CPU in the middle of a copy.
        let mut bytes = self.0.copy();
        loop {
            let again = self.0.copy();
            if again == bytes {
                return Snapshot::decode(&bytes, live_size);
            }
            bytes = again;
        }
    }

    /// Makes the kernel leave the area alone until the guard is dropped.
    ///
    /// glibc registers no area for a thread that this one starts meanwhile.
    pub fn unregister(&mut self) -> io::Result<Unregistered<'_>> {
        self.unregister_with_length(self.registered_size())
    }

    /// As [`unregister`](Self::unregister), for an area that other code has registered again with
    /// another length. The kernel refuses any but the registered one with `EINVAL`.
    pub fn unregister_with_length(&mut self, length: usize) -> io::Result<Unregistered<'_>> {
        self.0.unregister(length)?;
        Ok(Unregistered {
            registration: self,
            length,
        })
    }

    /// Shows whether a process would outlive its area, and leaves this one as it is.
    ///
    /// A forked child tries to unregister with `unregister_length`, if there is one. Then it makes the
    /// area's page inaccessible, sleeps and exits 0, unless the kernel kills it with `SIGSEGV`.
    pub fn rehearse_unmapping(&self, unregister_length: Option<usize>) -> io::Result<ExitStatus> {
        self.0.rehearse_unmapping(unregister_length)
    }
}

/// While this lives, the kernel does not touch the area. Dropping it registers the area again; pass it
/// to [`std::mem::forget`] to stay unregistered.
#[derive(Debug)]
#[must_use = "dropping the guard registers the area again"]
pub struct Unregistered<'a> {
    registration: &'a Registration,
    length: usize,
}

impl Unregistered<'_> {
    /// Copies the area and decodes it.
    pub fn read(&self) -> Snapshot {
        self.registration.read()
    }

    /// Registers the area again. Unlike a drop, this tells of a failure.
    pub fn restore(self) -> io::Result<()> {
        std::mem::ManuallyDrop::new(self).register()
    }

    fn register(&self) -> io::Result<()> {
        self.registration.0.register(self.length)
    }
}

impl Drop for Unregistered<'_> {
    fn drop(&mut self) {
        // After a failure `cpu_id` stays -1, which tells the area's users to do without it.
        let _ = self.register();
    }
}
