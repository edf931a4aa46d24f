//! Runs the first release's generated code on literal bytes. It is never edited.

mod generated;

use std::fmt::Debug;

use bytespec::prelude::*;
use bytespec::testing::{Random, Rng};
use bytespec::{Error, ErrorKind};
use frozen_runtime::views::TableView;
use generated::places::*;
use generated::shared::*;
use generated::stored::Stored;
use generated::values::*;

fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}

/// Reads the bytes as a value and as a view, and checks that the value writes them again.
macro_rules! both {
    ($value:ident, $view:ident, $bytes:expr) => {{
        let (value, view) = (
            $value::from_bytes_as($bytes, Le)?,
            $view::from_bytes_as($bytes, Le)?,
        );
        view.validate()?;
        assert_eq!(value.to_bytes_as(Le)?, *$bytes);
        (value, view)
    }};
    ($value:ident, $view:ident, $bytes:expr, fixed) => {{
        let (value, view) = ($value::from_bytes($bytes)?, $view::from_bytes($bytes)?);
        view.validate()?;
        assert_eq!(value.to_bytes()?, *$bytes);
        (value, view)
    }};
}

#[track_caller]
fn assert_fails<T: Debug>(result: Result<T, Error>, kind: ErrorKind, path: &str, offset: u64) {
    let error = result.unwrap_err();
    assert_eq!(
        (error.kind(), error.path(), error.offset()),
        (kind, path, offset)
    );
}

#[test]
fn numbers() -> Result<(), Error> {
    let mut bytes = hex(
        "0201 feffff 010203 05000000000000000000000000000000 0000803f 6f6b 1f \
                         ac02 7e 02 0201 feff 09 0000 0000",
    );
    let (value, view) = both!(Numbers, NumbersView, &bytes, fixed);
    assert_eq!(
        (value.odd, value.wide, value.huge, value.ratio),
        (-2, [0x030201], 5, 1.0)
    );
    assert_eq!(
        (value.unsigned, value.signed, value.extra, value.native),
        (300, -2, 7, 9)
    );
    assert_eq!(
        (view.narrow(), view.negative(), view.flags().delta()),
        (0x0102, -2, -1)
    );
    assert_eq!(Numbers::from_bytes(&bytes[..42])?, value);

    let patch = view.edit().odd(-3)?;
    patch.apply(&mut bytes)?;
    assert_eq!(bytes[2..5], [0xfd, 0xff, 0xff]);
    bytes[34] = 9;
    assert_fails(
        Numbers::from_bytes(&bytes),
        ErrorKind::Unsupported,
        "width",
        34,
    );
    Ok(())
}

#[test]
fn text() -> Result<(), Error> {
    let bytes = hex("01 610a e92020 ff00 00680000 0000 01 7a");
    let (value, view) = both!(Texts, TextsView, &bytes, fixed);
    assert_eq!(
        [&value.line, &value.latin, &value.raw, &value.wide],
        ["a", "é", "\u{10ffff}", "h"]
    );
    assert_eq!((value.gap, view.repeated()), (2, 1));
    assert!(view.rest() == "z");
    Ok(())
}

#[test]
fn checked_arithmetic() -> Result<(), Error> {
    let bytes = hex("0000000000000003 02 6f6b 29 01 02");
    let (value, view) = both!(Arithmetic, ArithmeticView, &bytes, fixed);
    assert_eq!((view.low(), value.last), (41, Some(2)));
    let by_zero = Arithmetic { b: 0, ..value };
    assert_eq!(by_zero.to_bytes().unwrap_err().kind(), ErrorKind::Invalid);
    Ok(())
}

#[test]
fn arms_and_recursion() -> Result<(), Error> {
    let bytes = hex("02 04 01016100 01 07");
    let (mut value, view) = both!(Choice, ChoiceView, &bytes, fixed);
    assert!(
        matches!(&value.body, ChoiceBody::Child(child) if child.body == ChoiceBody::Text("a".into()))
    );
    assert!(matches!(view.tail(), ChoiceTailView::Number(7)));
    value.kind = Kind::Leaf;
    assert_eq!(value.to_bytes().unwrap_err().path(), "body");
    Ok(())
}

#[test]
fn arrays() -> Result<(), Error> {
    let bytes = hex(
        "01000200 0100 610000 01 0500 01 040100 6c00 01aa00 0201 010200 bbcc 06 dd01000102 \
             01ee 01ee 01ee",
    );
    let (value, view) = both!(Arrays, ArraysView, &bytes);
    assert_eq!(value.points, [Point { x: 4, y: 1 }]);
    assert_eq!((&*value.marks, &*value.steps), (&[0x0102][..], &[1, 2][..]));
    assert_eq!(
        (value.masked, value.indexed),
        (Some(vec![0xbb, 0xcc]), Some(6))
    );
    assert_eq!(view.marks().iter().collect::<Vec<_>>(), [0x0102]);
    assert_eq!(view.steps().iter().collect::<Vec<_>>(), [1, 2]);
    assert!(matches!(
        view.rows().get(0).unwrap().last()?,
        RowLastView::Kind(Kind::Branch)
    ));
    let point = view.points().get(0).unwrap();
    assert_fails(point.edit().y(13), ErrorKind::Invalid, "y", 14);
    assert_fails(
        Arrays::from_bytes_as(&bytes[..19], Le),
        ErrorKind::Truncated,
        "blocks[0].data",
        19,
    );
    Ok(())
}

#[test]
fn offsets() -> Result<(), Error> {
    let bytes = hex("03 03 01 0a 0000 0b 02 7300 0b");
    let (value, view) = both!(Offsets, OffsetsView, &bytes, fixed);
    assert_eq!((value.first, value.fixed, view.peek()?), (10, 11, 3));
    assert_eq!(value.staged, ["s"]);
    Ok(())
}

#[test]
fn pools() -> Result<(), Error> {
    let bytes = hex("00 0a 0c 02 01020000 6e00 0102 07");
    let (mut value, view) = both!(Pools, PoolsView, &bytes, fixed);
    assert_eq!((&*value.name, value.blob, view.tail()?), ("n", [1, 2], 7));
    value.name = "new".into();
    assert_eq!(
        value.to_bytes()?,
        hex("00 0c 0e 04 01020000 6e657700 0102 07")
    );
    Ok(())
}

#[test]
fn trailers() -> Result<(), Error> {
    let bytes = hex("61 e8c1");
    assert_eq!(both!(Trailed, TrailedView, &bytes, fixed).0.data, b"a");
    let bytes = hex("0102 454e44 02 6e00");
    let (value, _) = both!(Searched, SearchedView, &bytes, fixed);
    assert_eq!((&*value.items, &*value.note), (&[1, 2][..], "n"));
    Ok(())
}

#[test]
fn checksums() -> Result<(), Error> {
    let mut bytes = hex("3132 7355c460 20b5 00960064 cecd 3133 65 7e");
    assert_eq!(both!(Sums, SumsView, &bytes, fixed).0.data, *b"12");
    bytes[17] ^= 1;
    assert_fails(Sums::from_bytes(&bytes), ErrorKind::Invalid, "whole", 17);
    Ok(())
}

#[test]
fn compression() -> Result<(), Error> {
    let bytes = hex("02 0a 789ccbc80400013b00d2 abcc0700 6229ac89 02");
    let (value, view) = both!(Packed, PackedView, &bytes, fixed);
    assert_eq!(
        (&*value.packed.plain, &*value.stream.plain),
        (&b"hi"[..], &b"yo"[..])
    );
    assert_eq!(view.packed().inflate()?, b"hi");
    Ok(())
}

#[test]
fn views_alone() -> Result<(), Error> {
    let bytes = hex("01 0500 6100 abcc0700 89ac2962");
    let view = TableView::from_bytes(&bytes)?;
    view.validate()?;
    assert_eq!(view.cells().get(0), Some(5));
    assert!(view.names().iter().eq(["a"]));
    Ok(())
}

#[test]
fn serde_and_random_values() -> Result<(), Box<dyn std::error::Error>> {
    let value = Stored::from_bytes(&hex(&format!(
        "0102 {} 789ccbc80400013b00d2",
        "01".repeat(66)
    )))?;
    let json = serde_json::to_value(&value)?;
    assert_eq!(json["pairs"], serde_json::json!([vec![1; 33]]));
    assert_eq!(json["packed"]["plain"], serde_json::json!(b"hi"));
    assert_eq!(serde_json::from_value::<Stored>(json)?, value);

    let points: Vec<Point> = (0..8)
        .map(|seed| Point::random(&mut Rng::new(seed)))
        .collect::<Result<_, _>>()?;
    assert!(points.iter().any(|point| *point != points[0]));
    Ok(())
}
