//! Values beside bytes that were worked out by hand.

use bytespec::prelude::*;
use bytespec::{Compressed, Options};
use generated_tests::{archive, arrays, elf, log, places, profraw, scalars};

use crate::{ARCHIVE, LOG, assert_encoding, hex};

#[test]
fn archive_gets_its_count_sizes_padding_and_checksum() {
    let mut value = archive::Archive::default();
    value.version = 2;
    value.entries = vec![archive::Entry::default(); 2];
    let [text, blob] = &mut value.entries[..] else {
        unreachable!()
    };
    (text.kind, text.stamp) = (archive::Kind::Text, Some(7));
    text.flags = archive::Flags::URGENT.with_level(1).unwrap();
    text.body = archive::EntryBody::Text("hi".into());
    (blob.kind, blob.stamp) = (archive::Kind::Blob, Some(8));
    blob.body = archive::EntryBody::Data(vec![0xff]);
    assert_encoding(&value, ARCHIVE);
}

#[test]
fn log_keeps_the_order_and_width_that_its_magic_selects() {
    let mut value = log::Log::from_bytes(&hex(LOG)).unwrap();
    assert_eq!(
        (value.endian, value.magic),
        (ByteOrder::Little, log::Magic::Narrow)
    );
    assert_eq!(value.ids[0].bytes, [0xaa, 0xbb, 0xcc]);
    assert_eq!(
        (value.events[0].address, value.events[0].delta),
        (0x1234_5678, -2)
    );
    assert_encoding(&value, LOG);

    (value.endian, value.magic) = (ByteOrder::Big, log::Magic::Wide);
    assert_encoding(
        &value,
        "4c4f4738 00000010  0000000000000003 aabbcc 0000000000
         0000000012345678 fffe 0000  0000000000000001 0002 0000",
    );
}

#[test]
fn a_length_that_also_picks_the_layout_is_written_back() {
    let link = arrays::Label::from_bytes(&hex("c0 0c ff")).unwrap();
    assert_eq!((link.length, link.size, &link.note), (0xc0, -1, &None));
    assert_encoding(&link, "c0 0c ff");

    let mut text = arrays::Label::from_bytes(&hex("02 6869 00")).unwrap();
    assert_eq!(text.note, Some(Vec::new()));
    text.body = arrays::LabelBody::Text("longer".into());
    assert_eq!(text.to_bytes().unwrap_err().path(), "body");
}

#[test]
fn every_scalar_has_its_width_and_order() {
    let mut value = scalars::Scalars::default();
    (value.tiny, value.short, value.odd, value.signed_odd) = (1, -2, 0x01_0203, -3);
    (value.five, value.seven, value.long) = (0x01_0203_0405, -4, 5);
    (value.huge, value.signed_huge) = (1 << 127, -1);
    (value.single, value.double, value.flag) = (1.0, -2.0, true);
    (value.tag, value.wide_enum) = (scalars::Tag::End, scalars::WideEnum::Many);
    (value.network, value.unsigned, value.signed) = (0x0102, 624_485, -123_456);
    value.header = scalars::Header::MORE
        .with_version(4)
        .and_then(|bits| bits.with_delta(-1))
        .unwrap();
    value.odd_bits = scalars::OddBits::HIGH;
    let bytes = hex(
        "01 feff 030201 fdffff 0504030201 fcffffffffffff 0500000000000000
         00000000000000000000000000000080 ffffffffffffffffffffffffffffffff
         0000803f 00000000000000c0 01 ff 49454e44 6f6b 000001 0102 e58e26 c0bb78
         fc4f 000080 07 00 0000",
    );
    assert_eq!(value.to_bytes_as(Le), Ok(bytes.clone()));
    assert_eq!(scalars::Scalars::from_bytes_as(&bytes, Le), Ok(value));
}

#[test]
fn strings_have_their_encodings_and_framing() {
    let mut value = scalars::Strings::default();
    (value.name, value.line, value.latin) = ("é".into(), "a".into(), "é".into());
    (value.label, value.room, value.wide) = ("b".into(), "c".into(), "🦀".into());
    (value.wide_room, value.wide_rest, value.rest) = ("d".into(), "e".into(), "z".into());
    value.names = ["fgh".into(), "i".into()];
    let bytes = hex(
        "c3a900 610a e900 00 622020202020 6300000000000000 d83edd800000 006400000000 02 0065 666768 690000 7a",
    );
    assert_eq!(value.to_bytes_as(Be), Ok(bytes.clone()));
    assert_eq!(scalars::Strings::from_bytes_as(&bytes, Be), Ok(value));
}

#[test]
fn derived_fields_follow_from_the_data() {
    let mut value = arrays::Derived::default();
    (value.pairs, value.words, value.tail) = (vec![1, 2], vec![3], vec![4, 5]);
    value.name = "abc".into();
    value.row.cells = vec![6];
    value.blocks = vec![arrays::Block::default()];
    value.blocks[0].data = vec![9; 129];
    let bytes = hex(&format!(
        "009c 01 0004 06 03 01 0006 0012  0102 00000003 616263 0405 06  8201 81{}",
        "09".repeat(129)
    ));
    assert_eq!(value.to_bytes_as(Be), Ok(bytes.clone()));
    assert_eq!(arrays::Derived::from_bytes_as(&bytes, Be), Ok(value));
}

#[test]
fn offsets_point_at_where_the_writer_puts_their_targets() {
    let mut value = places::Offsets::default();
    (value.first, value.second) = (vec![0x0102], "a".into());
    assert_encoding(&value, "04 0006 01 0102 6100");
    // A reader follows them wherever they lead.
    assert_eq!(
        places::Offsets::from_bytes(&hex("07 0004 01 6100 ee 0102")),
        Ok(value)
    );
}

#[test]
fn a_shared_pool_holds_each_entry_once() {
    let mut value = places::Names::default();
    value.names = vec![places::Name::default(); 3];
    for (name, text) in value.names.iter_mut().zip(["a", "bc", "a"]) {
        name.text = text.into();
    }
    assert_encoding(&value, "03 000b 0005 0000 0002 0000 6100 626300");
}

#[test]
fn a_pool_after_its_offsets_is_aligned_and_summed() {
    let mut value = places::Tables::default();
    value.tables = vec![places::Table::default(); 2];
    (value.tables[0].body, value.tables[1].body) = (vec![1, 2, 3, 4, 5], vec![6]);
    assert_encoding(
        &value,
        "02 06020304 0014 0005 06000000 001c 0001 000000 0102030405000000 06000000",
    );
}

#[test]
fn a_trailer_describes_what_comes_before_it() {
    let mut value = places::Directory::default();
    value.entries = vec![places::Member::default(); 2];
    (value.entries[0].data, value.entries[1].data) = (vec![0xaa], vec![0xbb, 0xcc]);
    value.comment = "x".into();
    assert_encoding(
        &value,
        "aa bbcc 0000 01 0001 02 454e4421 02 0006 0003 01 78",
    );
}

#[test]
fn a_checksum_takes_itself_and_the_file_sum_as_zeros() {
    let mut packet = places::Packet::default();
    packet.payload = [0x0102, 0x0304, 0x0506];
    assert_encoding(&packet, "0a ec08 eb 0102 0304 0506");

    let mut file = places::Adjusted::default();
    (file.head.version, file.rest) = (0x10, vec![1]);
    assert_encoding(&file, "00000010 00000010 b0b0af9a 01");
}

#[test]
fn stored_compressed_bytes_are_reused_until_the_content_changes() {
    // Stored blocks, which no compressor would choose for this content.
    let bytes = hex("0001 000c 7801 010100feff61 00620062  010100feff61 e8b7be43 01 00");
    let mut value = places::Compression::from_bytes(&bytes).unwrap();
    assert_eq!(
        (&value.packed, &value.stream),
        (&Compressed::new("a"), &Compressed::new("a"))
    );
    assert_eq!(value.to_bytes(), Ok(bytes));

    value.stream.plain = vec![b'b'; 300];
    assert_eq!(
        places::Compression::from_bytes(&value.to_bytes().unwrap()),
        Ok(value)
    );
}

#[test]
fn a_note_is_aligned_by_position_and_may_lack_its_last_padding() {
    let options = |align| {
        Options::new()
            .endian(Le)
            .params(elf::NoteParams::new(align))
    };
    let mut note = elf::Note::default();
    (note.r#type, note.name, note.descriptor) = (3, b"four\0".to_vec(), vec![1, 2, 3, 4, 5]);
    let head = "05000000 05000000 03000000 666f757200";
    let narrow = hex(&format!("{head} 000000 0102030405 000000"));
    assert_eq!(note.to_bytes_with(options(4)), Ok(narrow.clone()));
    assert_eq!(
        note.to_bytes_with(options(8)),
        Ok(hex(&format!("{head} 00000000000000 0102030405 000000")))
    );
    assert_eq!(
        elf::Note::from_bytes_with(&narrow[..25], options(4)),
        Ok(note)
    );
}

#[test]
fn a_data_record_has_the_stride_of_its_version_and_width() {
    let strides = [
        (5, 48, 40),
        (7, 48, 40),
        (8, 48, 40),
        (9, 64, 48),
        (10, 64, 48),
        (11, 72, 56),
    ];
    for (version, wide, narrow) in strides {
        let stride = |word| profraw::DataRecordParams::new(version, word).stride();
        assert_eq!(
            (stride(8), stride(4)),
            (Ok(wide), Ok(narrow)),
            "version {version}"
        );
    }
    let mut record = profraw::DataRecord::default();
    (
        record.name_md5,
        record.hash,
        record.counter_ptr,
        record.bitmap_ptr,
    ) = (1, 2, 3, 4);
    (record.function_ptr, record.values_ptr, record.num_counters) = (5, 6, 7);
    (
        record.call_sites,
        record.size_sites,
        record.vtable_sites,
        record.num_bitmap_bytes,
    ) = (8, 9, 10, 11);
    let options = Options::new()
        .endian(Be)
        .params(profraw::DataRecordParams::new(10, 4));
    let bytes = hex(
        "0000000000000001 0000000000000002 00000003 00000004 00000005 00000006
         00000007 0008 0009 000a 0000 0000000b",
    );
    assert_eq!(record.to_bytes_with(options), Ok(bytes.clone()));
    assert_eq!(
        profraw::DataRecord::from_bytes_with(&bytes, options),
        Ok(record)
    );
}
