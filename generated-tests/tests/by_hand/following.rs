//! What follows when something before it grows.

use bytespec::Target;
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
fn an_offset_needs_exactly_one_owner() {
    let book = Book::from_bytes(b"\x03a\0b\0").unwrap();
    let [first, named] = [0, 1].map(|index| book.titles[index].clone());
    let mut alike = named.clone();
    alike.start = 0;
    for titles in [
        vec![first.clone()],
        vec![first, alike],
        vec![named.clone(), named],
    ] {
        let mut edited = book.clone();
        edited.titles = titles;
        assert_eq!(edited.to_bytes().unwrap_err().path(), "favourite");
    }
}

#[test]
fn offsets_into_bytes_name_their_owner_and_stay_inside_it() {
    let bytes = b"a\0\x03\0\x09\0\x0b\xff\xffxyz";
    let mut movie = Movie::from_bytes(bytes).unwrap();
    let inside = |offset| Target::new(movie.media, offset);
    assert_eq!(movie.chunks, [inside(0), inside(2), Target::new(0, 0xffff)]);
    assert_eq!(
        MovieView::from_bytes(bytes)
            .unwrap()
            .to_value::<Movie>()
            .as_ref(),
        Ok(&movie)
    );
    movie.title.push_str("bc");
    assert_eq!(
        movie.to_bytes().unwrap(),
        b"abc\0\x03\0\x0b\0\x0d\xff\xffxyz"
    );
    movie.chunks[2].offset = 12;
    assert_eq!(movie.to_bytes().unwrap_err().path(), "chunks[2]");
    movie.data.truncate(1);
    assert_eq!(movie.to_bytes().unwrap_err().path(), "chunks[1]");
}

#[test]
fn a_value_is_built_from_nothing_with_names_of_its_own() {
    let mut log = Log::default();
    for (start, text) in [(70, "a".repeat(127)), (60, "b".into()), (0, "c".into())] {
        let mut entry = Entry::default();
        (entry.start, entry.parent, entry.text) = (start, Target::new(70, 0), text);
        log.entries.push(entry);
    }
    log.entries[2].parent.owner = 60;
    let bytes = log.to_bytes().unwrap();
    assert_eq!((bytes[0], &bytes[129..]), (0, &b"\x81\x01b\0\x04c\0"[..]));
    let mut exact = vec![0; bytes.len()];
    assert_eq!(
        (log.write_into(&mut exact), log.encoded_size()),
        (Ok(136), Ok(136))
    );
    assert_eq!(exact, bytes);
    log.entries.swap(1, 2);
    assert_eq!(log.to_bytes().unwrap_err().path(), "entries[1].parent");
}

#[test]
fn each_copy_of_a_message_keeps_its_own_owner() {
    let mut shelf = Shelf::from_bytes(b"\x05\x01\0\x01\x05\x07\x02a\0").unwrap();
    assert_eq!(shelf.packed.chunks, [Target::new(shelf.packed.media, 0)]);
    let mut copy = shelf.notes[0].clone();
    copy.other = Some(Target::default());
    copy.title.text = "bc".into();
    shelf.notes.insert(0, copy);
    assert_eq!(shelf.to_bytes().unwrap()[6..], *b"\x03\xfabc\0\x02a\0");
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
