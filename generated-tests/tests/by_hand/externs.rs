//! Types, numbers, codecs and checksums that are written in Rust.

use bytespec::custom::{Externs, Number};
use bytespec::prelude::*;
use bytespec::{ErrorKind, Limits};
use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{Format, Options, Spec};
use generated_tests::custom::Address;
use generated_tests::externs::*;

use crate::{assert_encoding, failure, hex};

/// Its sum is Fletcher-16 of the bytes before it.
const ROUTE: &str = "01 0a000001  10  06 0411 0277 0110  c127";
const JSON: &str =
    r#"{"hops": ["10.0.0.1"], "key": 16, "note": {"gateway": "1.1.1.1", "text": "gg"}}"#;

fn format(text: &str, externs: Externs) -> Format {
    Spec::from_text("test.bspec", text)
        .unwrap()
        .with_externs(externs)
        .format(&Options::new())
        .unwrap()
}

#[test]
fn both_engines_derive_counts_sizes_and_sums_through_them() {
    let (mut value, bytes) = (Route::default(), hex(ROUTE));
    (value.hops, value.key) = (vec![Address([10, 0, 0, 1])], 16);
    (value.note.gateway, value.note.text) = (Address([1; 4]), "gg".into());
    assert_encoding(&value, ROUTE);
    let hop = RouteView::from_bytes(&bytes)
        .unwrap()
        .hops()
        .get(0)
        .unwrap();
    assert_eq!(hop.value(), Ok(Address([10, 0, 0, 1])));

    let format = format(SPEC[0].1, externs());
    assert_eq!(
        Document::parse(JSON.as_bytes())
            .unwrap()
            .encode(&format)
            .unwrap(),
        bytes
    );
    let wrong = JSON.replace("10.0.0.1", "10.0.0");
    let error = Document::parse(wrong.as_bytes())
        .unwrap()
        .encode(&format)
        .unwrap_err();
    assert!(error.to_string().contains("hops[0]"), "{error}");
}

#[test]
fn bytes_that_end_too_early_are_truncated() {
    assert_eq!(
        failure(Route::from_bytes(&hex("ff ff"))),
        (ErrorKind::Truncated, "count".into(), 0)
    );
    assert_eq!(
        failure(Route::from_bytes(&hex("01 0a00"))),
        (ErrorKind::Truncated, "hops[0]".into(), 1)
    );
}

const RUNS: &str = "extern codec runs(key); struct S { data: [u8; ..] via runs(0) }";

#[test]
fn a_dump_keeps_another_coding_of_the_same_bytes() {
    let (format, mut dump) = (format(RUNS, externs()), Vec::new());
    Dump::new(&format).write(&[1, 7, 1, 7], &mut dump).unwrap();
    assert_eq!(
        Document::parse(&dump).unwrap().encode(&format).unwrap(),
        [1, 7, 1, 7]
    );
    assert_eq!(
        format.write(&format.read(&[1, 7, 1, 7]).unwrap()),
        Ok(vec![2, 7])
    );
}

#[test]
fn a_codec_is_held_to_the_limits() {
    let spec = Spec::from_text("test.bspec", RUNS)
        .unwrap()
        .with_externs(externs());
    let format = spec
        .format(&Options::new().limits(Limits::new().memory(1000)))
        .unwrap();
    assert_eq!(failure(format.read(&[255; 200])).0, ErrorKind::Limit);
}

#[test]
fn a_number_that_does_not_come_back_is_refused() {
    struct Lossy;

    impl Number for Lossy {
        type Value = u64;

        fn read(bytes: &[u8]) -> bytespec::Result<(u64, usize)> {
            Ok((
                (*bytes.first().ok_or_else(bytespec::custom::truncated)?).into(),
                1,
            ))
        }

        fn write(value: u64, output: &mut Vec<u8>) -> bytespec::Result<()> {
            output.push(value as u8);
            Ok(())
        }
    }

    let format = format(
        "extern number lossy: u64; struct S { x: lossy }",
        Externs::new().with_number::<Lossy>("lossy"),
    );
    let encode = |json: &str| Document::parse(json.as_bytes()).unwrap().encode(&format);
    assert_eq!(encode(r#"{"x": 255}"#).unwrap(), [255]);
    assert!(
        encode(r#"{"x": 256}"#)
            .unwrap_err()
            .to_string()
            .contains("reads back")
    );
}

#[test]
fn the_executor_names_the_code_that_it_lacks() {
    let error = Spec::from_sources(SPEC)
        .unwrap()
        .format(&Options::new())
        .unwrap_err();
    assert!(
        error.to_string().contains("`extern type Address`"),
        "{error}"
    );
}
