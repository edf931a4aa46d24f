//! Reading, changing and writing dynamic values.

use bytespec_executor::{ByteOrder, ErrorKind, Options, Value};

use crate::{ARCHIVE, archive_bytes, format, spec};

#[test]
fn raw_utf8_keeps_every_byte() {
    let format = crate::format("struct A { text: raw_utf8 }");
    let cases: [(&[u8], &str); 3] = [
        ("é日".as_bytes(), "é日"),
        (b"a\xe9b\xe6\x97", "a\u{10ffe9}b\u{10ffe6}\u{10ff97}"),
        (
            "\u{10ff80}".as_bytes(),
            "\u{10fff4}\u{10ff8f}\u{10ffbe}\u{10ff80}",
        ),
    ];
    for (bytes, text) in cases {
        let value = format.read(bytes).unwrap();
        assert_eq!(value.at("text"), Some(&Value::Text(text.into())));
        assert_eq!(format.write(&value).unwrap(), bytes);
    }
    let spelt = crate::encode(&format, "{\"text\": \"\u{10ffc3}\u{10ffa9}\"}");
    assert!(spelt.unwrap_err().message().contains("spell a character"));
}

#[test]
fn a_shared_pool_reuses_the_first_entry_with_the_same_ending() {
    let format = crate::format(
        "struct A { names: [Name(strings); 5], strings: pool(from struct, shared) }
         struct Name(strings: pool) { offset: u8, text: cstr at offset in strings }",
    );
    let names = ["zb", "ab", "b", "ab", "cab"].map(|text| format!(r#"{{"text": "{text}"}}"#));
    let bytes = crate::encode(&format, &format!(r#"{{"names": [{}]}}"#, names.join(",")));
    assert_eq!(bytes.unwrap(), b"\x05\x08\x06\x08\x0bzb\0ab\0cab\0");
}

#[test]
fn a_value_has_its_stored_fields_by_name_and_path() {
    let archive = format(ARCHIVE).read(&archive_bytes()).unwrap();
    assert_eq!(archive.get("version"), Some(&Value::Int(1)));
    assert_eq!(archive.get("count"), None);
    assert_eq!(
        archive.at("entries[0].body.text"),
        Some(&Value::Text("hi".into()))
    );
    assert_eq!(archive.at("entries[0].flags.level"), Some(&Value::Int(2)));
    assert_eq!(archive.at("entries[0].stamp"), Some(&Value::Absent));
    assert_eq!(
        archive.at("entries[2].kind").and_then(Value::number),
        Some(9)
    );
    assert_eq!(archive.at("entries[3]"), None);
}

#[test]
fn counts_sizes_padding_and_sums_follow_a_change() {
    let format = format(ARCHIVE);
    let mut archive = format.read(&archive_bytes()).unwrap();
    assert_eq!(format.write(&archive).unwrap(), archive_bytes());

    let Some(Value::Array(entries)) = archive.get_mut("entries") else {
        panic!()
    };
    entries.truncate(1);
    let Some(Value::Enum(kind)) = entries[0].get_mut("kind") else {
        panic!()
    };
    *kind = kind.sibling("Blob").unwrap();
    *archive.at_mut("entries[0].body").unwrap() = Value::arm("data", Value::Bytes(vec![1; 5]));
    let bytes = format.write(&archive).unwrap();
    assert_eq!(
        bytes,
        b"ARCH\x01\0\x01\0\x02\x05\x05\0\x01\x01\x01\x01\x01\0\0\0\x31"
    );
    assert_eq!(format.encoded_size(&archive).unwrap(), bytes.len());
}

#[test]
fn a_value_of_the_wrong_kind_is_an_error_at_its_path() {
    let format = format(ARCHIVE);
    let archive = format.read(&archive_bytes()).unwrap();
    let paths = [
        "version",
        "entries",
        "entries[1]",
        "entries[0].kind",
        "entries[0].flags",
        "entries[0].flags.level",
        "entries[0].body",
        "entries[0].body.text",
        "entries[1].body.mark",
    ];
    for path in paths {
        for wrong in [Value::F32(1.0), Value::Int(1 << 40), archive.clone()] {
            let mut changed = archive.clone();
            *changed.at_mut(path).unwrap() = wrong;
            assert_eq!(format.write(&changed).unwrap_err().path(), path);
        }
    }
}

#[test]
fn a_prefix_read_leaves_the_rest() {
    let format = format("struct A { n: u8, data: [u8; n] }");
    assert_eq!(format.read_prefix(&[1, 7, 9]).unwrap().1, 2);
    let error = format.read(&[1, 7, 9]).unwrap_err();
    assert_eq!((error.kind(), error.offset()), (ErrorKind::Invalid, 2));
}

#[test]
fn a_selected_order_stays_in_the_value_and_can_change() {
    let format = format("struct A { magic: u16 = 0x0102 selects endian, n: u16 }");
    let mut value = format.read(&[1, 2, 0, 7]).unwrap();
    let Value::Record(record) = &mut value else {
        panic!()
    };
    assert_eq!(record.set_endian(ByteOrder::Little), Some(ByteOrder::Big));
    assert_eq!(format.write(&value).unwrap(), [2, 1, 7, 0]);
}

#[test]
fn many_plain_records_read_as_each_does_alone() {
    let spec = spec(
        "endian big; enum E: u8 { A, B } bits F: u8 { a: 3 signed, _: 5 }
         struct All(w: 2 | 4) { records: [Record(w); ..] }
         struct Record(w: 2 | 4) { p: int(w), q: u16 if w == 4 else 7, e: E, align 4, inner: Inner }
         struct Inner { f: F, v: [i16; 2] endian little, _: u8, tag: [u8; 2] }",
    );
    for (width, stride, enum_offset) in [(2, 12, 2), (4, 16, 6)] {
        let options = Options::new().param("w", width);
        let all = spec.format(&options).unwrap();
        let one = spec.format(&options.type_name("Record")).unwrap();
        let mut bytes: Vec<u8> = (0..8 * stride)
            .map(|index| (index * 37 + 200) as u8)
            .collect();
        bytes
            .chunks_mut(stride)
            .for_each(|record| record[enum_offset] %= 2);
        let each = bytes.chunks(stride).map(|record| one.read(record).unwrap());
        assert_eq!(
            all.read(&bytes).unwrap().get("records"),
            Some(&Value::Array(each.collect()))
        );

        bytes[5 * stride + enum_offset] = 2;
        assert_eq!(all.read(&bytes).unwrap_err().path(), "records[5].e");
        assert_eq!(all.validate(&bytes).unwrap_err().path(), "records[5].e");
    }
}

#[test]
fn a_pool_whose_entries_change_after_it_is_written_settles() {
    let format = format(
        "struct All {
             items_at: u8, names_at: u8,
             bodies: pool(from struct),
             items: [Item(bodies, names); 2] at items_at,
             names: pool(from struct) at names_at,
         }
         struct Item(bodies: pool, names: pool) { offset: u8, body: Body(names) at offset in bodies }
         struct Body(names: pool) { tag: u8, offset: u8, name: cstr at offset in names }",
    );
    let bytes = b"\x06\x08\xaa\x08\xbb\x0a\x02\x04a\0b\0";
    assert_eq!(format.write(&format.read(bytes).unwrap()).unwrap(), bytes);
}

#[test]
fn a_vlq_has_its_most_significant_bits_first() {
    let spec = spec("struct V { n: vlq }");
    let format = spec.format(&Options::new()).unwrap();
    let largest = [&[0x81][..], &[0xff; 8], &[0x7f]].concat();
    let cases: [(&[u8], i128); 4] = [
        (&[0], 0),
        (&[0x81, 0x48], 200),
        (&[0xff, 0xff, 0xff, 0x7f], 0x0fff_ffff),
        (&largest, u64::MAX.into()),
    ];
    for (bytes, number) in cases {
        let tape = format.read_tape(bytes).unwrap();
        assert_eq!(tape.root().get("n").unwrap().number(), Some(number));
        assert_eq!(tape.to_bytes().unwrap(), bytes);
    }
    let too_large = [&[0x82][..], &largest[1..]].concat();
    for bad in [&too_large[..], &[0x80; 11], &[0x81]] {
        assert!(format.read(bad).is_err(), "{bad:x?}");
    }
}

#[test]
fn an_expression_looks_inside_decoded_bytes() {
    let format = format(
        "struct A { head: Head via xor(0xff), data: [u8; head.size], frames: [Head via cobs; until it.size == 0] }
         struct Head { size: u8 }",
    );
    let bytes = [0xfd, 7, 8, 2, 5, 0, 1, 1, 0];
    let tape = format.read_tape(&bytes).unwrap();
    assert_eq!(tape.root().get("data").unwrap().bytes(), Some(&[7, 8][..]));
    assert_eq!(tape.root().at("frames[0].size").unwrap().number(), Some(5));
    assert_eq!(tape.to_bytes().unwrap(), bytes);
}
