//! Pinned fields that the layout names, searches, and parameters that are no numbers.

use bytespec::prelude::*;
use bytespec::{ErrorKind, Limits, Options};
use generated_tests::loans::*;

use crate::{assert_encoding, failure, hex};

#[test]
fn a_writer_checks_a_pinned_tag_against_the_finished_bytes() {
    let mut message = LateTag::from_bytes(&hex("5000 02")).unwrap();
    assert_eq!(message.head, LateTagHead::Port(80));
    assert_encoding(&message, "5000 02");

    message.rest = vec![1];
    assert_eq!(failure(message.to_bytes()).1, "head");
    message.rest.clear();
    assert_eq!(
        failure(message.to_bytes()),
        (ErrorKind::Truncated, "kind".into(), 2)
    );
}

#[test]
fn a_pinned_field_in_the_value_must_be_in_the_bytes() {
    let mut kept = Kept::from_bytes(&hex("01 3412")).unwrap();
    assert_eq!((kept.wide, kept.cell.value), (true, 0x1234));
    kept.first = false;
    assert_eq!(failure(kept.to_bytes()).1, "wide");
    (kept.wide, kept.cell.value) = (false, 7);
    assert_encoding(&kept, "00 07");
}

#[test]
fn an_open_ended_pinned_field_ends_with_its_region() {
    let bytes = hex("03 01aabb 02cc");
    let view = TailsView::from_bytes(&bytes).unwrap();
    assert_eq!(view.first().tail(), Ok(&[0xaa, 0xbb][..]));
    assert_eq!(view.second().tail(), Ok(&[0xcc][..]));
    assert_eq!(view.first().all(), Ok(&bytes[..]));
}

const ROW: &str = "aa 01 0200 07 6100 09 bb";

/// Two rows, under two spans whose lengths are 1 and 2.
fn tables(spans: &str) -> Vec<u8> {
    hex(&format!(
        "02 {spans} 0000 0001 6100 6200  03 {ROW}  04 {ROW}  0500"
    ))
}

#[test]
fn a_view_and_an_owned_value_find_the_same_element_of_a_parameter() {
    let bytes = tables("0001 0502");
    let owned = Tables::from_bytes(&bytes).unwrap();
    assert_eq!(owned.rows[1].data, Some(vec![0xaa]));
    assert_eq!(owned.rows[1].cells, [1, 2]);
    assert_eq!(owned.rows[1].known, Some(9));
    assert_eq!(owned.to_bytes(), Ok(bytes.clone()));

    let row = TablesView::from_bytes(&bytes)
        .unwrap()
        .rows()
        .get(1)
        .unwrap();
    assert_eq!(row.data(), Some(&[0xaa][..]));
    assert!(row.cells().iter().eq([1, 2]));
    assert_eq!(row.inner().longest(), 1);
}

#[test]
fn a_search_pays_for_the_elements_that_it_looks_at() {
    let least_work = |bytes: &[u8]| {
        let reads = |&work: &u64| {
            Tables::from_bytes_with(bytes, Options::new().limits(Limits::new().work(work))).is_ok()
        };
        (0..10_000).find(reads).unwrap()
    };
    // With the spans the other way round, `any` and `find` pass one by in each row, and `longest` is the first.
    let later = hex(&format!(
        "02 0502 0001 0000 0001 6100 6200  03 {0}  04 {0}  0500",
        ROW.replace(" bb", "")
    ));
    assert_eq!(
        least_work(&tables("0001 0502")) - least_work(&later),
        2 * (3 + 1 - 2)
    );
}

#[test]
fn a_struct_that_borrows_is_refused_without_its_holder() {
    let params = InnerParams::new(Default::default());
    assert_eq!(
        failure(Inner::from_bytes_with(&[], Options::new().params(params))).0,
        ErrorKind::Unsupported
    );
}

#[test]
fn a_trailer_sums_the_range_before_it() {
    let mut tailed = Tailed::default();
    (tailed.kind, tailed.body) = (9, vec![1, 2]);
    assert_encoding(&tailed, "09 0102 03");
    let wrong = failure(Tailed::from_bytes(&hex("09 0102 0c")));
    assert_eq!(wrong, (ErrorKind::Invalid, "tail.sum".into(), 3));
}
