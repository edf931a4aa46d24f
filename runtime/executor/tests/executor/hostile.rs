//! Bad input to digits, delimiters, looking ahead and searches.

use bytespec_executor::{ErrorKind, Limits, Options};

use crate::{encode, format, spec};

#[test]
fn bad_digits_and_a_missing_delimiter_are_named() {
    let format = format("struct S { size: decimal terminated(b'\\n') }");
    let overflowing = b"18446744073709551616\n";
    for (bytes, kind) in [
        (&overflowing[..], ErrorKind::Invalid),
        (&[&[b'9'; 5000][..], b"\n"].concat(), ErrorKind::Invalid),
        (b"1x\n", ErrorKind::Invalid),
        (b"12", ErrorKind::Truncated),
    ] {
        let error = format.read(bytes).unwrap_err();
        assert_eq!((error.kind(), error.path()), (kind, "size"), "{error}");
    }
    assert!(format.read(b"18446744073709551615\n").is_ok());
}

/// Each would take work that grows with the square of the input.
#[test]
fn looking_again_and_again_meets_the_limit_on_work() {
    let bytes = [vec![1; 20_000], vec![0]].concat();
    for text in [
        "struct S { items: [u8; while len(peek(cstr)) > 0], _: b\"\\0\" }",
        "struct S { items: [Item; ..] } struct Item { rest: [u8; ..] at 0 pinned, x: u8, assert len(rest) > 0 }",
        "struct S { all: [u8; 10000], items: [Item(all); ..] } struct Item(all: [u8]) { x: u8 where !any(all, it == 9) }",
        "struct S { all: [u8; 10000], items: [Item(all, all); ..] } struct Item(a: [u8], b: [u8]) { x: u8 where a == b }",
        "struct S { all: [u8; 10000], grid: [[[u8; 0] for a in all] for b in all], rest: [u8; ..] }",
    ] {
        let options = Options::new().limits(Limits::new().work(32 * bytes.len() as u64));
        let error = spec(text)
            .format(&options)
            .unwrap()
            .read(&bytes)
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{text}: {error}");
    }
}

#[test]
fn a_dump_cannot_change_the_layout_through_a_pinned_copy() {
    let format = format(
        "struct S { kind: u8 at 1 pinned, head: match kind { 0 => a: u8, _ => b: i8 }, rest: [u8; ..] }",
    );
    let edited = crate::edit(&crate::dump(&format, &[5, 0]), "\"kind\": 0", "\"kind\": 1");
    let error = encode(&format, &edited).unwrap_err().to_string();
    assert!(
        error.contains("the layout depends on these bytes"),
        "{error}"
    );
}

#[test]
fn advisory_checksums_cannot_make_work_grow_faster_than_the_input() {
    let spec = crate::spec(
        "struct File { data: [u8; 1000], sums: [Sum(data); ..] } struct Sum(all: range) { sum: u8 = sum8(all) advisory }",
    );
    let options = bytespec_executor::Options::new().limits(bytespec::Limits::new().work(10_000));
    let format = spec.format(&options).unwrap();
    assert!(format.read(&[0; 1020]).is_ok());
    assert_eq!(
        format.read(&[0; 1200]).unwrap_err().kind(),
        bytespec::ErrorKind::Limit
    );
}
