//! Delimiters, looking ahead, carried values and `derived`, in both engines.

use std::fmt::Debug;
use std::sync::LazyLock;

use bytespec::order::{OrderFor, Unset};
use bytespec::prelude::*;
use bytespec::{ErrorKind, Layout, Limits};
use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{Format, Options, Spec};
use generated_tests::ahead::*;

use crate::hex;

static COMPILED: LazyLock<Spec> = LazyLock::new(|| Spec::from_sources(SPEC).unwrap());

fn executor<T>() -> Format {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap();
    COMPILED.format(&Options::new().type_name(name)).unwrap()
}

fn encode<T>(json: &str) -> Result<Vec<u8>, String> {
    let bytes = Document::parse(json.as_bytes()).and_then(|json| json.encode(&executor::<T>()));
    bytes.map_err(|error| error.to_string())
}

/// The JSON encodes to the bytes, and each engine writes back what it reads from them.
#[track_caller]
fn read<T>(json: &str, digits: &str) -> T
where
    T: Layout<Params = ()> + Encode + for<'a> Decode<'a> + Debug,
    Unset: OrderFor<T::Order>,
{
    let (bytes, format) = (hex(digits), executor::<T>());
    assert_eq!(encode::<T>(json).as_ref(), Ok(&bytes));
    let value = T::from_bytes(&bytes).unwrap();
    assert_eq!(value.to_bytes().unwrap(), bytes);
    assert_eq!(format.write(&format.read(&bytes).unwrap()).unwrap(), bytes);
    let mut dump = Vec::new();
    Dump::new(&format).write(&bytes, &mut dump).unwrap();
    assert_eq!(encode::<T>(str::from_utf8(&dump).unwrap()), Ok(bytes));
    value
}

/// Both engines refuse to write a value, at this path.
#[track_caller]
fn assert_refused<T>(value: &T, json: &str, path: &str)
where
    T: Layout<Params = ()> + Encode,
    Unset: OrderFor<T::Order>,
{
    let error = value.to_bytes().unwrap_err();
    assert_eq!(error.path(), path);
    let other = encode::<T>(json).unwrap_err();
    assert!(other.contains(error.expected()), "{other}");
}

/// Both engines refuse to read some bytes, with the same error.
#[track_caller]
fn assert_unreadable<T>(digits: &str, kind: ErrorKind, path: &str)
where
    T: Layout<Params = ()> + for<'a> Decode<'a> + Debug,
    Unset: OrderFor<T::Order>,
{
    let error = T::from_bytes(&hex(digits)).unwrap_err();
    assert_eq!((error.kind(), error.path()), (kind, path));
    assert_eq!(executor::<T>().read(&hex(digits)).unwrap_err(), error);
}

#[test]
fn a_list_goes_up_to_a_marker() {
    let mut list: UpToMarker = read(r#"{"items": [1, 2]}"#, "0100 0200 ffff");
    list.items = vec![0xffff];
    assert_refused(&list, r#"{"items": [65535]}"#, "items[0]");
    assert_unreadable::<UpToMarker>("0100 02", ErrorKind::Truncated, "items");
}

#[test]
fn items_are_padded_to_a_stride() {
    let mut list: Strided = read(r#"{"stride": 3, "items": [1, 2]}"#, "03 02 010000 020000");
    list.stride = 1;
    assert_refused(&list, r#"{"stride": 1, "items": [1, 2]}"#, "items[0]");
}

#[test]
fn arrays_of_sizes_and_offsets_are_derived() {
    read::<Offsets>(r#"{"names": ["a", "b"]}"#, "02 00 02 6100 6200");
    read::<Spans>(r#"{"names": ["a", "bc"]}"#, "02 0102 0506 61 6263");
    read::<Ends>(r#"{"names": ["a", "", "bc"]}"#, "03 010103 61 6263");
    read::<TwoLengths>(r#"{"rows": [[], [7]]}"#, "0000 0100 0700");
    assert!(encode::<TwoLengths>(r#"{"rows": [[7]]}"#).is_err());
    assert_unreadable::<Ends>("02 0201 6162", ErrorKind::Invalid, "names[1]");
    let mut lengths: Lengths = read(r#"{"names": ["", "a"]}"#, "02 0001 61");
    lengths.names[1] = "x".repeat(256);
    let json = format!(r#"{{"names": ["", "{}"]}}"#, lengths.names[1]);
    assert_refused(&lengths, &json, "names[1]");
}

#[test]
fn a_view_has_the_empty_elements_too() {
    let bytes = hex("04 00010000 61");
    let names = LengthsView::from_bytes(&bytes).unwrap().names();
    let sizes: Vec<_> = names.iter().map(|name| name.as_bytes().len()).collect();
    assert_eq!(sizes, [0, 1, 0, 0]);
}

#[test]
fn a_field_is_there_if_bytes_remain() {
    read::<Reply>(r#"{"code": 7}"#, "07");
    read::<Reply>(r#"{"code": 7, "detail": 1}"#, "07 0100");
    read::<Replies>(r#"{"reply": {"code": 7}, "after": 9}"#, "01 07 09");
    read::<Growing>(r#"{"a": 1, "b": 2}"#, "");
    read::<Growing>(r#"{"a": 1, "b": 3}"#, "01 03");
}

#[test]
fn an_end_offset_is_derived() {
    read::<EndOffset>(r#"{"items": "0a0b", "after": 9}"#, "03 0a0b 09");
    assert_unreadable::<EndOffset>("00 09", ErrorKind::Invalid, "items");
}

#[test]
fn legacy_text_is_decoded() {
    let mut value: Japanese = read(r#"{"text": "あ"}"#, "82a0 3b");
    value.text = "é".to_owned();
    assert_refused(&value, r#"{"text": "é"}"#, "text");
    assert_unreadable::<Japanese>("ff 3b", ErrorKind::Invalid, "text");
    read::<Dos>(r#"{"text": "é░"}"#, "82b0");
}

#[test]
fn a_delimiter_ends_any_type() {
    let json = r#"{"line": {"verb": "GET", "path": "/"}, "key": "k", "rest": "01ffd9"}"#;
    let mut request: Request = read(json, "474554 20 2f 0d0a 6b 3a 01ffd9");
    request.line.path = "\r\n".to_owned();
    assert_refused(&request, &json.replace('/', "\\r\\n"), "line");
    assert_unreadable::<Request>("47 20 2f 0a", ErrorKind::Truncated, "line");

    let mut scan: Scan = read(r#"{"data": "12ff0034ffd056"}"#, "12 ff00 34 ffd0 56 ffd9");
    scan.data = vec![0xff];
    assert_refused(&scan, r#"{"data": "ff"}"#, "data");

    let mut lines = Lines::from_bytes(b"a\r\n\nb").unwrap();
    assert_eq!(lines.lines, ["a", "", "b"]);
    lines.lines = vec!["a\r".to_owned()];
    assert_refused(&lines, r#"{"lines": ["a\r"]}"#, "lines[0]");
}

#[test]
fn text_selects_an_arm() {
    let json = r#"{"entries": [{"key": "x", "value": {"number": 7}}, {"key": "end", "value": {"nothing": null}}]}"#;
    read::<Settings>(json, "78 3d 07 656e64 3d");
    read::<Command>(r#"{"body": {"go": 7}}"#, "474f 20 07");
    assert_unreadable::<Command>("4e4f 20", ErrorKind::Invalid, "name");
}

#[test]
fn a_tag_and_a_width_follow_from_the_value() {
    read::<Message>(
        r#"{"body": {"ping": null}, "other": {"second": 5}}"#,
        "01 6364 05",
    );
    assert_unreadable::<Message>("03 6162", ErrorKind::Invalid, "kind");
    read::<Scaled>(r#"{"value": 4660}"#, "01 3412");
    read::<Scaled>(r#"{"value": 65536}"#, "02 00000100");
}

#[test]
fn only_the_last_element_is_open_ended() {
    let json = r#"{"parts": [{"body": {"data": "aa"}}, {"body": {"rest": "bb"}}]}"#;
    let mut file: Parts = read(json, "02 aa 00 bb");
    file.parts.reverse();
    let json = r#"{"parts": [{"body": {"rest": "bb"}}, {"body": {"data": "aa"}}]}"#;
    assert_refused(&file, json, "parts[1]");
    assert_eq!(
        Boxes::from_bytes(&hex("02 aa 00 bbcc")).unwrap().boxes[1].data,
        [0xbb, 0xcc]
    );
}

#[test]
fn values_are_carried() {
    let json =
        r#"{"names": ["a", ""], "rows": [{"step": 5}, {"step": 2}], "mask_bits": 7, "mask": "7f"}"#;
    let digits = "0008 02 0100 61 0502 07 7f";
    let table: Table = read(json, digits);
    assert_eq!(table.rows[1].total(RowParams::new(5)), 7);
    let bytes = hex(digits);
    let rows = TableView::from_bytes(&bytes).unwrap().rows();
    assert_eq!(
        rows.iter().map(|row| row.total()).collect::<Vec<_>>(),
        [5, 7]
    );

    read::<Constants>(r#"{"entries": [{"kind": 2}, {"kind": 1}]}"#, "04 02 01");
    let json = r#"{"steps": [2, 4], "rising": [5, 1], "fixed": [1, 2, 3]}"#;
    let bytes = read::<Totals>(json, "04 0200 0400 08 0500 0100 01 0200 030000")
        .to_bytes()
        .unwrap();
    assert_eq!(TotalsView::from_bytes(&bytes).unwrap().mean(), 3);
}

#[test]
fn a_running_status_is_left_out_only_where_a_reader_can_tell() {
    let json = r#"{"events": [{"own": 144, "data": "3c40"}, {"data": "3e40"}]}"#;
    let mut track: Track = read(json, "90 3c40 3e40");
    track.events[1].data[0] = 0x80;
    assert_refused(&track, &json.replace("3e40", "8040"), "events[1].own");
}

#[test]
fn a_view_looks_past_its_own_end_again() {
    let bytes = hex("61 62 81 00");
    let words = WordsView::from_bytes(&bytes).unwrap().words();
    let accents: Vec<_> = words.iter().map(|word| word.accent()).collect();
    assert_eq!(accents, [None, Some(0x81)]);
    let first = words.get(0).unwrap();
    first.validate().unwrap();
    assert_eq!(first.to_value::<Word>().unwrap().letter, b'a');
}

#[test]
fn empty_elements_count_against_the_budget() {
    let bytes = [[255].as_slice(), &[0; 255]].concat();
    let limits = Limits::new().memory(1000);
    let error =
        Lengths::from_bytes_with(&bytes, bytespec::Options::new().limits(limits)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn digits_are_framed_like_text() {
    let json = r#"{"members": [{"name": "mode", "body": {"mode": 420}}, {"name": "x", "body": {"data": "2a"}}], "comment": "ok"}"#;
    let bundle: Bundle = read(json, "6d6f6465 20 33 0a 363434 78 20 31 0a 2a 454e44 6f6b");
    assert_eq!(bundle.to_bytes().unwrap(), b"mode 3\n644x 1\n*ENDok");
    read::<Spaced>(r#"{"data": "aa"}"#, "31202020 aa");
}

#[test]
fn a_width_in_three_bits_is_derived() {
    read::<Narrow>(r#"{"value": 4660}"#, "02 3412");
}

#[test]
fn an_odd_byte_follows_half_floats() {
    read::<Halves>(r#"{"items": [1.0, 2.0], "flag": 1}"#, "003c 0040 01");
}
