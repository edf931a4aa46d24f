//! A program written against the first release. It is never edited.

use bytespec::prelude::*;
use bytespec::{ErrorKind, Limits, Options};
use frozen_tests::{archive, log};

mod included {
    bytespec::include_spec!("specs/archive.bspec");
}

#[derive(bytespec::Layout, Debug, PartialEq)]
struct Point {
    x: u16,
    is_visible: bool,
}

#[bytespec::layout(endian = big)]
#[derive(Debug, PartialEq)]
struct Shape {
    #[bytespec(count = u8)]
    points: Vec<Point>,
    #[bytespec(align = 8)]
    weight: u8,
}

#[test]
fn checked_in_code_and_the_macro_agree() -> Result<(), bytespec::Error> {
    let entry = included::Entry {
        kind: included::Kind::Text,
        flags: included::Flags::URGENT.with_level(2)?,
        stamp: Some(7),
        body: included::EntryBody::Text("hi".into()),
    };
    let bytes = included::Archive {
        version: 2,
        entries: vec![entry],
    }
    .to_bytes()?;
    assert_eq!(archive::Archive::from_bytes(&bytes)?.to_bytes()?, bytes);

    let view = archive::ArchiveView::from_bytes(&bytes)?;
    view.validate()?;
    let entry = view.entries().get(0).unwrap();
    assert_eq!(
        (view.count(), entry.stamp(), entry.flags().level()),
        (1, Some(7), 2)
    );
    assert!(matches!(entry.body(), archive::EntryBodyView::Text(text) if text == "hi"));

    let error = archive::Archive::from_bytes(&bytes[..13]).unwrap_err();
    assert_eq!(
        (error.kind(), error.path(), error.offset()),
        (ErrorKind::Truncated, "entries[0].stamp", 12)
    );
    Ok(())
}

#[test]
fn options_and_edits_in_place() -> Result<(), bytespec::Error> {
    let mut bytes = [0, 0, 0, 1, 0, 2, 0, 0];
    let options = Options::new()
        .endian(Be)
        .params(log::EventParams::new(4))
        .limits(Limits::new().depth(8));
    log::EventView::from_bytes_with(&bytes, options)?
        .edit()
        .delta(3)?
        .apply(&mut bytes)?;
    assert_eq!(log::Event::from_bytes_with(&bytes, options)?.delta, 3);
    Ok(())
}

#[test]
fn derived_types() -> Result<(), bytespec::Error> {
    let shape = Shape {
        points: vec![Point {
            x: 2,
            is_visible: true,
        }],
        weight: 9,
    };
    assert_eq!(shape.to_bytes()?, [1, 0, 2, 1, 0, 0, 0, 0, 9]);
    assert_eq!(Point::from_bytes_as(&[2, 0, 1], Le)?, shape.points[0]);
    Ok(())
}
