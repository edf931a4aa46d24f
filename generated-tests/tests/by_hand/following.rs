//! What follows when something before it grows.

use bytespec::prelude::*;
use generated_tests::derived::Gazetteer;
use generated_tests::following::*;

#[test]
fn an_offset_moves_with_its_anchor() {
    let mut book = Book::from_bytes(b"\x03a\0b\0").unwrap();
    book.titles[0].text = "abc".into();
    assert_eq!(book.to_bytes().unwrap(), b"\x05abc\0b\0");
    book.titles.swap(0, 1);
    assert_eq!(book.to_bytes().unwrap(), b"\x01b\0abc\0");
}

#[test]
fn an_offset_whose_anchor_is_gone_is_refused() {
    let mut book = Book::from_bytes(b"\x01a\0b\0").unwrap();
    book.titles.remove(0);
    assert_eq!(book.to_bytes().unwrap_err().path(), "favourite");
}

#[test]
fn offsets_into_bytes_keep_their_distance_from_the_anchor() {
    let mut movie = Movie::from_bytes(b"a\0\x02\0\x07\0\x09xyz").unwrap();
    movie.title.push_str("bc");
    assert_eq!(movie.to_bytes().unwrap(), b"abc\0\x02\0\x09\0\x0bxyz");
}

#[test]
fn only_the_last_part_can_be_too_large_for_its_size() {
    let mut file = Parts::from_bytes(b"\x02\x07\x01").unwrap();
    file.parts[1].data = vec![9; 300];
    assert_eq!(file.to_bytes().unwrap()[..4], [2, 7, 0, 9]);
    file.parts.reverse();
    assert_eq!(file.to_bytes().unwrap_err().path(), "parts[0].data");
}

#[test]
fn an_offset_goes_in_the_field_that_is_there() {
    let mut list = Gazetteer::from_bytes(b"\x02\0\x08\x01\0\0\0\x0aa\0b\0").unwrap();
    assert_eq!(list.entries[1].name, "b");
    list.entries[0].name.push('z');
    assert_eq!(list.to_bytes().unwrap(), b"\x02\0\x08\x01\0\0\0\x0baz\0b\0");
}
