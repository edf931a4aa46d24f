//! What to write for the settings of binrw and deku.

/// Their names, and ours for the same.
const COUNTERPARTS: &[(&str, &str)] = &[
    (
        "align_before",
        "write `align = 8`, which counts from the type's start",
    ),
    ("args_raw", "write `args(version)`"),
    (
        "assert_eq",
        "write `assert = field == 1`, or `value = 1` for a constant",
    ),
    ("big little", "write `endian = big` or `endian = little`"),
    ("bits_read", "write `size = n`, in bytes"),
    (
        "bytes",
        "write `as = u24`, or `size = n` for text or a `Vec`",
    ),
    (
        "bytes_read within pad_size_to",
        "write `size = n`; text may also be `padded`",
    ),
    (
        "calc try_calc temp_value update",
        "write `value = expression`; a count, a size or an offset follows by itself",
    ),
    ("cond", "write `if = version >= 2`"),
    (
        "ctx import import_raw",
        "write `params(version: u8)` on a type, and `args(version)` on a field that holds it",
    ),
    (
        "ctx_default",
        "give the parameters with `from_bytes_with`, or with `args(1)` on a field",
    ),
    (
        "dbg err_context return_all_errors return_unexpected_error",
        "leave it out: every error has its field's path and offset",
    ),
    (
        "default",
        "write `else = 0` beside an `if`, or `ignore` for a field with no bytes",
    ),
    (
        "id id_pat pre_assert",
        "write `tag = 1` or `tag = 3..=9` on a variant, and `other` on the last",
    ),
    (
        "id_endian",
        "write `endian = big` on the enum, and another order on its variants",
    ),
    (
        "id_type repr",
        "write `tag = u8` on an enum, or `as = u8` on a field",
    ),
    (
        "is_big is_little",
        "write `before(endian if test { big } else { little })`",
    ),
    (
        "len length",
        "write `count = u16` for a prefix, or `count = field`",
    ),
    (
        "map try_map",
        "write `as = u16` for what is stored, with `decode = |raw| ...` and `encode = |value| ...`",
    ),
    (
        "map_stream stream",
        "write `size = n` to bound a field, or `checksum = crc32(..)` to sum bytes",
    ),
    (
        "offset seek_before seek_from_start",
        "write `at = offset`, which counts from the type's start",
    ),
    ("pad_bytes_after", "write `pad_after = 2`"),
    (
        "pad_bytes_before seek_from_current",
        "write `pad_before = 2`",
    ),
    (
        "parse_with write_with reader writer",
        "write `rest`, `until = it == 0` or `as = Stored` with `decode` and `encode`, or give the field a type that implements `Layout`, `Decode` and `Encode`",
    ),
    ("read_all", "write `rest`"),
    (
        "restore_position seek_rewind",
        "write `at = offset, pinned`, which reads bytes without taking them",
    ),
    (
        "seek_from_end",
        "write a spec, whose trailer is read `from end`",
    ),
    ("skip", "write `ignore`"),
    (
        "temp",
        "put `#[bytespec::layout]` on the type, which takes counts and sizes out of it",
    ),
    (
        "try",
        "write `if = test`: a reader never tries a field and goes back",
    ),
    ("where", "write `assert = test`"),
];

/// What to write for another library's setting.
pub(super) fn counterpart(name: &str) -> Option<&'static str> {
    let found = COUNTERPARTS
        .iter()
        .find(|(names, _)| names.split(' ').any(|known| known == name));
    found.map(|&(_, advice)| advice)
}
