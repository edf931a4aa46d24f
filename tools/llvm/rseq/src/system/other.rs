//! Systems where no area can be found.

use std::convert::Infallible;
use std::io;
use std::marker::PhantomData;
use std::process::ExitStatus;

use crate::absence::NotRegistered;
use crate::snapshot::AreaBytes;

/// Has no values. The pointer ties it to one thread, as on Linux.
#[derive(Debug)]
pub(crate) struct Area(Infallible, PhantomData<*mut u8>);

impl Area {
    pub(crate) fn find() -> Result<Self, NotRegistered> {
        Err(NotRegistered::UnsupportedSystem)
    }

    pub(crate) fn address(&self) -> usize {
        match self.0 {}
    }

    pub(crate) fn used_size(&self) -> usize {
        match self.0 {}
    }

    pub(crate) fn feature_size(&self) -> Option<usize> {
        match self.0 {}
    }

    pub(crate) fn copy(&self) -> AreaBytes {
        match self.0 {}
    }

    pub(crate) fn register(&self, _length: usize) -> io::Result<()> {
        match self.0 {}
    }

    pub(crate) fn unregister(&self, _length: usize) -> io::Result<()> {
        match self.0 {}
    }

    pub(crate) fn rehearse_unmapping(&self, _length: Option<usize>) -> io::Result<ExitStatus> {
        match self.0 {}
    }
}
