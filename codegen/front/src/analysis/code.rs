//! The codes of the analysis's diagnostics: `E04xx` for layout, `E05xx` for plans.

pub(crate) const UNPROVEN_ALIGNMENT: u16 = 401;
pub(crate) const SIZE_ASSERTION: u16 = 402;
pub(crate) const MISSING_ARM: u16 = 403;
pub(crate) const UNREACHABLE_ARM: u16 = 404;
pub(crate) const MAY_BE_ABSENT: u16 = 405;
pub(crate) const BAD_ARGUMENT: u16 = 406;
pub(crate) const BAD_WIDTH: u16 = 407;
pub(crate) const NEGATIVE: u16 = 408;
pub(crate) const BAD_ALIGNMENT: u16 = 409;
pub(crate) const EMPTY_ELEMENTS: u16 = 410;
pub(crate) const NEVER_FILLS: u16 = 411;
pub(crate) const NEVER_FITS: u16 = 412;
pub(crate) const NEVER_PASSES: u16 = 413;
pub(crate) const NO_VALUE: u16 = 414;
pub(crate) const OPEN_NOT_LAST: u16 = 415;
pub(crate) const OPEN_ELEMENT: u16 = 416;
pub(crate) const OPEN_TARGET: u16 = 417;
pub(crate) const ENDLESS_RECURSION: u16 = 418;
pub(crate) const RECURSIVE_POOL: u16 = 419;
pub(crate) const UNFINDABLE_TRAILER: u16 = 420;
pub(crate) const SECOND_FILE_CHECKSUM: u16 = 421;
pub(crate) const TOO_LARGE: u16 = 422;
pub(crate) const TOO_HEAVY: u16 = 423;
pub(crate) const TOO_DEEP: u16 = 424;

pub(crate) const CIRCULAR_DEFINITION: u16 = 501;
pub(crate) const CIRCULAR_CHECKSUMS: u16 = 502;
pub(crate) const NEEDED_TOO_EARLY: u16 = 503;
pub(crate) const UNSTAGEABLE: u16 = 504;
pub(crate) const UNSETTLED_POOL_ENTRY: u16 = 505;

pub(crate) const STARTS_INSIDE_BYTE: u16 = 651;
pub(crate) const ENDS_INSIDE_BYTE: u16 = 652;
pub(crate) const MIXED_BIT_ORDER: u16 = 653;

/// Whether this mistake can leave a struct without any value.
pub(super) fn leaves_no_value(code: u16) -> bool {
    (BAD_ARGUMENT..=NO_VALUE).contains(&code)
}
