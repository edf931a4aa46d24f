//! Hostile bytes, values and JSON get the same quick error from both engines, in little memory.

use bytespec::ErrorKind::{self, Invalid, Limit, Truncated};
use bytespec::prelude::*;
use bytespec::{Compressed, Error, Limits, Options};
use bytespec_executor::json::{self, Document, Dump};
use bytespec_executor::testing::Generated;
use bytespec_executor::{Format, Spec};
use generated_tests::hostile::*;

use crate::{failure, hex};

/// Far below the defaults, which keeps the cases that must reach a limit quick.
const TIGHT: Limits = Limits::new().work(8 << 20).memory(1 << 20);
const MOST_MEMORY: u64 = 4 << 20;

/// A type of `hostile.bspec` that needs no parameters.
trait Root: Generated<Params = ()> {
    fn executor(limits: Limits) -> Format {
        let name = std::any::type_name::<Self>().rsplit(':').next().unwrap();
        let options = bytespec_executor::Options::new()
            .type_name(name)
            .limits(limits);
        static COMPILED: std::sync::LazyLock<Spec> =
            std::sync::LazyLock::new(|| Spec::from_sources(SPEC).unwrap());
        COMPILED.format(&options).unwrap()
    }
}

impl<T: Generated<Params = ()>> Root for T {}

#[track_caller]
fn in_little_memory<T>(run: impl FnOnce() -> T) -> T {
    let mut result = None;
    let used = allocation_counter::measure(|| result = Some(run())).bytes_max;
    assert!(used < MOST_MEMORY, "it took {used} bytes");
    result.unwrap()
}

/// The error that every way of reading gives.
#[track_caller]
fn refusal<T: Root>(bytes: &[u8], limits: Limits) -> Error {
    let (format, reader) = (T::executor(limits), || bytespec::Reader::new(bytes, limits));
    let error = in_little_memory(|| reader().whole(|r| T::decode(r, Le, ())).unwrap_err());
    assert_eq!(in_little_memory(|| format.read(bytes)).unwrap_err(), error);
    assert_eq!(
        in_little_memory(|| Dump::new(&format).write(bytes, std::io::sink())).unwrap_err(),
        error
    );

    let mut viewer = reader().viewing(bytespec::__v1::Checks::All);
    let invalid = in_little_memory(|| {
        viewer
            .whole(|r| T::view(r, bytespec::ByteOrder::Little, (), false))
            .unwrap_err()
    });
    assert_eq!(
        in_little_memory(|| format.validate(bytes)).unwrap_err(),
        invalid
    );
    assert_eq!(invalid.kind(), error.kind());
    error
}

#[track_caller]
fn assert_refused<T: Root>(digits: &str, kind: ErrorKind, path: &str, cause: &str) {
    let error = refusal::<T>(&hex(digits), Limits::new());
    assert_eq!((error.kind(), error.path()), (kind, path));
    assert!(error.to_string().contains(cause), "{error}");
}

#[track_caller]
fn assert_over(error: &Error, limit: &str) {
    assert!(
        error.kind() == Limit && error.expected().contains(limit),
        "{error}"
    );
}

fn encode<T: Root>(text: &str) -> Result<Vec<u8>, json::Error> {
    let format = T::executor(Limits::new());
    in_little_memory(|| Document::parse(text.as_bytes())?.encode(&format))
}

#[test]
fn a_count_of_2_to_the_60_in_20_bytes() {
    let huge = "0000000000000010";
    let end = "the end of the input";
    assert_refused::<Numbers>(
        &format!("{huge} 01000000 02000000 03000000"),
        Truncated,
        "items[3]",
        end,
    );
    assert_refused::<Names>(
        &format!("{huge} 61000000 00000000 00000000"),
        Truncated,
        "items[11]",
        end,
    );
    assert_refused::<Lists>(
        &format!("{huge} {huge} 01000000"),
        Truncated,
        "lists[0].items[1]",
        end,
    );
    assert_refused::<Cells>(
        &format!("{huge} 00000000 00000000 00000000"),
        Invalid,
        "cells[0]",
        "at least one byte",
    );
}

/// Cut to 32 bits, each of these would be a valid file.
#[test]
fn a_length_keeps_its_high_bits_on_any_host() {
    let (length, end) = ("0100000001000000", "the end of the input");
    assert_refused::<Numbers>(&format!("{length} 07000000"), Truncated, "items[1]", end);
    assert_refused::<Names>(&format!("{length} 6100"), Truncated, "items[1]", end);
    assert_refused::<Padded>(&format!("{length} 00"), Truncated, "_", end);
}

#[test]
fn deep_recursion() {
    let error = refusal::<Nest>(&vec![1; 100_000], Limits::new());
    assert_over(&error, "depth");
    assert_eq!(error.offset(), 129);
    assert_eq!(refusal::<Nest>(&[1; 9], Limits::new().depth(3)).offset(), 4);
}

#[test]
fn offsets_that_form_a_cycle() {
    let bytes = hex("05000000 01 00000000  01 00000000");
    assert_over(&refusal::<Chain>(&bytes, Limits::new()), "depth");
}

#[test]
fn offsets_that_all_point_at_one_large_target() {
    let pointers = hex("00000000 00000100").repeat(50_000);
    let bytes = [hex("00000100"), vec![7; 1 << 16], pointers].concat();
    assert_over(&refusal::<Index>(&bytes, TIGHT), "memory");
    assert_over(
        &IndexView::from_bytes(&bytes)
            .unwrap()
            .validate()
            .unwrap_err(),
        "work",
    );
    assert_over(
        &Index::executor(Limits::new()).validate(&bytes).unwrap_err(),
        "work",
    );
}

#[test]
fn a_zlib_bomb() {
    let mut bomb = Packed::default();
    bomb.data = Compressed::new(vec![0; 16 << 20]);
    assert_over(
        &refusal::<Packed>(&bomb.to_bytes().unwrap(), TIGHT),
        "memory",
    );
}

#[test]
fn overflow_and_division_by_zero() {
    assert_refused::<Arithmetic>(
        "0700000000000000 00 00",
        Invalid,
        "quotient",
        "a divisor that is not zero",
    );
    assert_refused::<Arithmetic>(
        "ffffffffffffffff 70 00",
        Invalid,
        "power",
        "without overflow",
    );
}

/// The generated writer refuses `value`, and the executor the same value as JSON.
#[track_caller]
fn assert_unwritable<T: Root>(value: &T, text: &str, path: &str, cause: &str) {
    let write = |w: &mut bytespec::Writer| value.encode(w, Le, ());
    let error = in_little_memory(|| {
        bytespec::Writer::append_to(&mut Vec::new(), Limits::new(), write).unwrap_err()
    });
    assert!(
        error.path() == path && error.expected().contains(cause),
        "{error}"
    );
    let error = encode::<T>(text).unwrap_err();
    assert!(
        error.path() == path && error.message().contains(cause),
        "{error}"
    );
}

#[test]
fn values_that_cannot_be_written() {
    let check = |left: usize, right: usize, name: &str, path, cause| {
        let mut value = Columns::default();
        (value.left, value.right, value.name) = (vec![0; left], vec![0; right], name.into());
        let name = name.replace('\0', "\\u0000");
        let text = format!(
            r#"{{"left": {:?}, "right": {:?}, "name": "{name}"}}"#,
            value.left, value.right
        );
        assert_unwritable(&value, &text, path, cause);
    };
    check(256, 256, "", "count", "from 0 to 255");
    check(2, 3, "", "right", "the count 2");
    check(1, 1, "a\0b", "name", "without its terminator");

    let mut tagged = Tagged::default();
    tagged.body = TaggedBody::Number(1);
    assert_unwritable(
        &tagged,
        r#"{"tag": 0, "body": {"number": 1}}"#,
        "body",
        "`nothing`, which the tag selects",
    );

    let mut padded = Padded::default();
    padded.size = 1 << 60;
    assert_unwritable(&padded, r#"{"size": 1152921504606846976}"#, "_", "memory");
}

#[test]
fn json_nested_10_000_deep() {
    let nest = |depth| {
        [
            r#"{"more": true, "inner": "#.repeat(depth),
            r#"{"more": false}"#.into(),
            "}".repeat(depth),
        ]
        .concat()
    };
    assert!(
        encode::<Nest>(&nest(10_000))
            .unwrap_err()
            .message()
            .contains("depth")
    );
    assert_eq!(
        encode::<Nest>(&nest(128)).unwrap(),
        [vec![1; 128], vec![0]].concat()
    );

    let brackets = ["[".repeat(10_000), "]".repeat(10_000)].concat();
    assert_eq!(
        encode::<Numbers>(&format!(r#"{{"items": {brackets}}}"#))
            .unwrap_err()
            .path(),
        "items[0]"
    );
    assert_eq!(
        encode::<Numbers>(&format!(r#"{{"count": {brackets}, "items": []}}"#)).unwrap(),
        [0; 8]
    );
    assert!(encode::<Numbers>(&brackets).is_err());
}

#[test]
fn the_deepest_value_that_is_read_is_dumped_and_written() {
    let (bytes, format, mut text) = (
        [vec![1; 128], vec![0]].concat(),
        Nest::executor(Limits::new()),
        Vec::new(),
    );
    Dump::new(&format).write(&bytes, &mut text).unwrap();
    assert_eq!(
        encode::<Nest>(str::from_utf8(&text).unwrap()).unwrap(),
        bytes
    );

    let shallow = Limits::new().depth(5);
    let generated = Nest::from_bytes(&bytes)
        .unwrap()
        .to_bytes_with(Options::new().limits(shallow));
    let executed = Nest::executor(shallow).write(&format.read(&bytes).unwrap());
    assert_eq!(failure(executed), failure(generated));
}

#[test]
fn empty_types_that_double_are_refused_before_they_are_read() {
    let levels =
        (0..30).map(|level| format!("struct T{level} {{ a: T{0}, b: T{0} }}\n", level + 1));
    let text = levels.collect::<String>() + "struct T30 {}";
    let report = Spec::from_text("doubling.bspec", &text)
        .unwrap_err()
        .to_string();
    assert!(report.contains("`T9` is too large"), "{report}");
}
