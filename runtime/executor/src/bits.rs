//! The arithmetic of `bits` types.

use bytespec::{Error, Result};
use bytespec_front::ir::{self, Interval};

/// The bits of a run, in their places.
pub(crate) fn run_mask(run: &ir::BitRun) -> u128 {
    ((1 << run.width) - 1) << run.shift
}

pub(crate) fn run_bounds(run: &ir::BitRun) -> Interval {
    let count = 1 << run.width;
    let min = if run.is_signed { -count / 2 } else { 0 };
    Interval::new(min, min + count - 1)
}

pub(crate) fn run_value(run: &ir::BitRun, number: u128) -> i128 {
    let at_top = number << (128 - run.shift - run.width);
    if run.is_signed {
        at_top.cast_signed() >> (128 - run.width)
    } else {
        (at_top >> (128 - run.width)).cast_signed()
    }
}

/// The bits that some run covers.
pub(crate) fn named_bits(bits: &ir::Bits) -> u128 {
    bits.runs
        .iter()
        .map(run_mask)
        .fold(0, |all, mask| all | mask)
}

/// Passes bits that no run covers. `None` stands for a negative number.
pub(crate) fn check_unnamed(declaration: &ir::Bits, bits: Option<u128>) -> Result<u128> {
    let all = u128::MAX >> (128 - declaration.width());
    let free = all & !named_bits(declaration);
    bits.filter(|bits| bits & !free == 0)
        .ok_or_else(|| Error::invalid(format_args!("no bits outside {free:#x}"), "others"))
}
