//! Running out of memory as an ordinary failure.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{Cursor, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::exit::exit_at_once;

/// The system's allocator. Where that has no more to give, the process says so and exits with status 1,
/// as [`exit_at_once`] does, instead of aborting. That holds for `try_reserve` too.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: bytespec_output::Allocator = bytespec_output::Allocator;
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Allocator;

// SAFETY: each call goes to `System` as it is, and either returns its result or ends the process.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are the same, and the block is from `System`.
        checked(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same, and the block is from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn checked(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        give_up(size);
    }
    block
}

#[cold]
fn give_up(size: usize) -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    // Threads tend to run out together, and one message is enough.
    while IS_ENDING.swap(true, Ordering::SeqCst) {
        std::thread::sleep(Duration::from_secs(1));
    }
    let mut message = Cursor::new([0; 100]);
    // Any number fits.
    let _ = write!(
        message,
        "out of memory: the system refused a block of {size} bytes"
    );
    let message = &message.get_ref()[..message.position() as usize];
    exit_at_once(str::from_utf8(message).unwrap_or_default())
}
