//! The keys that carry what else it takes to write a file.

pub(super) const SPEC: &str = "$spec";
pub(super) const TYPE: &str = "$type";
pub(super) const PARAMS: &str = "$params";
pub(super) const ENDIAN: &str = "$endian";
/// The order that a root is given, if `$endian` is the one that it selects.
pub(super) const OUTER_ENDIAN: &str = "$outer_endian";
/// The keys that choose the format.
pub(super) const OPTIONS: [&str; 5] = [SPEC, TYPE, PARAMS, ENDIAN, OUTER_ENDIAN];
pub(super) const PINNED: &str = "$pinned";
pub(super) const MIRRORED: &str = "$mirrored";
pub(super) const SPELLING: &str = "$spelling";
/// The one key of what stands for a part that did not read.
pub(super) const RAW: &str = "$raw";
pub(super) const STORED: &str = "$stored";
pub(super) const ERROR: &str = "$error";
pub(super) const PLAIN: &str = "plain";
