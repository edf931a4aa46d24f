//! Values that must not be lost, and layouts that must be writable, in both engines.

use std::fmt::Debug;
use std::sync::LazyLock;

use bytespec::order::{OrderFor, Unset};
use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout};
use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{Format, Options, Spec};
use generated_tests::derived::*;

use crate::{failure, hex};

static COMPILED: LazyLock<Spec> = LazyLock::new(|| Spec::from_sources(SPEC).unwrap());

fn executor<T>() -> Format {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap();
    COMPILED.format(&Options::new().type_name(name)).unwrap()
}

fn encode<T>(json: &str) -> Result<Vec<u8>, bytespec_executor::json::Error> {
    Document::parse(json.as_bytes())?.encode(&executor::<T>())
}

/// Generated code, the executor and its JSON each read `input`, and write `output`.
#[track_caller]
fn assert_rewritten<T>(input: &str, output: &str)
where
    T: Layout<Params = ()> + Encode + for<'a> Decode<'a> + PartialEq + Debug,
    Unset: OrderFor<T::Order>,
{
    let (input, output, format) = (hex(input), hex(output), executor::<T>());
    let value = T::from_bytes(&input).unwrap();
    assert_eq!(value.to_bytes().unwrap(), output);
    assert_eq!(T::from_bytes(&output).unwrap(), value);
    assert_eq!(format.write(&format.read(&input).unwrap()).unwrap(), output);
    let mut json = Vec::new();
    Dump::new(&format).write(&input, &mut json).unwrap();
    let json = Document::parse(&json).unwrap();
    assert_eq!(json.encode_canonical(&format), Ok(output));
    assert_eq!(json.encode(&format), Ok(input));
}

#[track_caller]
fn assert_kept<T>(digits: &str)
where
    T: Layout<Params = ()> + Encode + for<'a> Decode<'a> + PartialEq + Debug,
    Unset: OrderFor<T::Order>,
{
    assert_rewritten::<T>(digits, digits);
}

#[test]
fn a_rounded_field_stays_in_the_value() {
    assert_kept::<Bitmap>("08 ff");
    assert_kept::<Shifted>("08 ff");
    assert_kept::<Words>("03 aabbccdd");
    assert_kept::<Split>("03 aabb cc");

    let mut bitmap = Bitmap::from_bytes(&hex("08 ff")).unwrap();
    bitmap.n = 9;
    assert_eq!(failure(bitmap.to_bytes()).1, "data");
    let error = encode::<Bitmap>(r#"{"n": 9, "data": "ff"}"#).unwrap_err();
    assert_eq!(error.path(), "data");
}

#[test]
fn json_without_a_rounded_field_gets_the_least_that_suits() {
    assert_eq!(encode::<Bitmap>(r#"{"data": "ffff"}"#), Ok(hex("09 ffff")));
    assert_eq!(encode::<Bitmap>(r#"{"data": ""}"#), Ok(hex("00")));
    assert_eq!(
        encode::<Words>(r#"{"data": "aabbccdd"}"#),
        Ok(hex("01 aabbccdd"))
    );
    assert_eq!(encode::<Bitmap>("{}").unwrap_err().path(), "data");
    assert_eq!(encode::<Kept>(r#"{"data": "aa"}"#).unwrap_err().path(), "n");
}

#[test]
fn an_exact_place_wins_over_an_earlier_rounded_one() {
    assert_kept::<Masked>("03 aa bbccdd");
    assert_kept::<Halved>("03 aa bbccdd");
    assert_kept::<Passed>("05 aa 0102030405");
    assert_eq!(
        encode::<Masked>(r#"{"m": "aa", "v": "bbcc"}"#),
        Ok(hex("02 aa bbcc"))
    );
}

#[test]
fn a_stored_field_is_kept_and_checked() {
    assert_kept::<Kept>("07 aa");
    assert_kept::<Tagged>("00 2a");
    let error = encode::<Kept>(r#"{"n": 8, "data": "aa"}"#).unwrap_err();
    assert_eq!(error.path(), "data");
}

#[test]
fn data_is_put_where_its_offset_can_say() {
    assert_kept::<Biased>("61626364 01 686900");
    assert_kept::<Sectors>("0100 000000000000 aabb");
    assert_kept::<Scaled>("01 02 0000 686900 00 6900");
    assert_kept::<Scaled>("01 01 0000 686900");
    assert_kept::<Nullable>("01 02 00 686900");
    assert_kept::<Nullable>("00 02");
    assert_kept::<Fenced>("02 00 aa 00 0000");
}

#[test]
fn data_is_put_where_a_stored_offset_says() {
    assert_kept::<Tagged>("01 04 0000 686900");
    assert_kept::<Fixed>("06 03 09 616200 636400 6500");
    assert_kept::<Fixed>("03 04 06 616200 6500");
    for (offsets, cause) in [
        (r#""a": 3, "b": 4"#, "room"),
        (r#""a": 3, "b": 1"#, "starts at 3"),
    ] {
        let json = format!(r#"{{{offsets}, "x": "ab", "y": "cd", "z": ""}}"#);
        let error = encode::<Fixed>(&json).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_u128_can_be_constant_computed_or_have_a_default() {
    let wide = |byte: &str| format!("{byte}{}", "00".repeat(15));
    assert_kept::<Huge>(&format!("{} 00 {}", wide("05"), wide("00")));
    assert_kept::<Huge>(&format!(
        "{} 03 {} {}",
        wide("05"),
        "ff".repeat(16),
        wide("06")
    ));
    for (digits, path) in [
        (format!("{} 00 {}", wide("06"), wide("00")), "h"),
        (format!("{} 00 {}", wide("05"), wide("01")), "twice"),
        (format!("{} 00 {}", wide("05"), "ff".repeat(16)), "twice"),
    ] {
        assert_eq!(failure(Huge::from_bytes(&hex(&digits))).1, path);
        assert_eq!(failure(executor::<Huge>().read(&hex(&digits))).1, path);
    }

    let mut huge = Huge::default();
    (huge.a, huge.d) = (0, 9);
    assert_eq!(failure(huge.to_bytes()).1, "d");
    assert_eq!(
        encode::<Huge>(r#"{"a": 0, "d": 9}"#).unwrap_err().path(),
        "d"
    );
}

#[test]
fn the_internet_sum_may_be_either_zero() {
    assert_kept::<Summed>("ffff 0000");
    assert_rewritten::<Summed>("ffff ffff", "ffff 0000");
    // Words that are all zero do not add up to all ones, as RFC 1071 asks.
    assert_kept::<Summed>("0000 ffff");
    for wrong in ["0000 0000", "0001 ffff"] {
        assert_eq!(
            failure(Summed::from_bytes(&hex(wrong))).0,
            ErrorKind::Invalid
        );
        assert_eq!(failure(executor::<Summed>().read(&hex(wrong))).1, "c");
    }
}

#[test]
fn an_empty_array_that_a_reader_would_refuse_is_not_written() {
    assert_kept::<Grid>("01");
    assert_eq!(failure(Grid::from_bytes(&hex("ff"))).1, "rows");
    let mut grid = Grid::default();
    grid.width = -1;
    assert_eq!(failure(grid.to_bytes()).1, "rows");
    assert_eq!(
        encode::<Grid>(r#"{"width": -1, "rows": []}"#)
            .unwrap_err()
            .path(),
        "rows"
    );
}

#[test]
fn flags_follow_the_fields_that_are_there() {
    assert_kept::<Greeting>("01 04 6100 01 62");
    assert_eq!(encode::<Greeting>(r#"{"level": 7}"#), Ok(hex("00 01 07")));
    let mut greeting = Greeting::default();
    (greeting.name, greeting.note) = (Some("a".into()), Some("b".into()));
    assert_eq!(greeting.to_bytes(), Ok(hex("01 04 6100 01 62")));
    // No value could bring the other bit back.
    let unknown = failure(Greeting::from_bytes(&hex("00 02")));
    assert_eq!(unknown, (ErrorKind::Invalid, "flags".into(), 1));
}
