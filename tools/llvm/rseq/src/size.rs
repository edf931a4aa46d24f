//! The length of a registered area.

use bytespec::FixedSize;
use bytespec_formats::rseq::Rseq;

/// The length that glibc registers for an area of which `used_size` bytes (`__rseq_size`) are used.
///
/// It is never below the allocated size of the first layout, and is not rounded up above it.
///
/// ```
/// assert_eq!([20, 28, 32, 33].map(bytespec_rseq::registered_size), [32, 32, 32, 33]);
/// ```
pub fn registered_size(used_size: usize) -> usize {
    used_size.max(Rseq::ALLOCATED_SIZE)
}
