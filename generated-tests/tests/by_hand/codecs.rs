//! Codecs and checksums, against bytes that other programs made.

use bytespec::prelude::*;
use bytespec::{ErrorKind, Limits, Options};
use generated_tests::codecs::*;

use crate::{assert_encoding, failure, hex};

/// A struct expression, which a type that may gain fields does not have.
macro_rules! make {
    ($ty:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let mut made = $ty::default();
        $(made.$field = make!(@value $field $($value)?);)*
        made
    }};
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
}

fn settings() -> Settings {
    make!(Settings {
        name: "hi".into(),
        level: 7,
    })
}

#[test]
fn a_frame_is_stuffed_masked_and_summed() {
    let frames = vec![make!(Frame {
        body: FrameBody::Masked(90),
    })];
    assert_encoding(&make!(Capture { frames }), "02 02 04 5a d3 84 00");
}

#[test]
fn bytes_are_written_as_hex_digits_and_as_lines_of_base64() {
    let value = make!(Printable {
        lower: vec![0xab, 1],
        upper: 0xbeef,
        lines: b"two lines".to_vec()
    });
    let text = b"ab01 BEEFdHdvIGxp\r\nbmVz";
    assert_eq!(value.to_bytes().unwrap(), text);
    assert_eq!(Printable::from_bytes(b"AB01 beefdHdv\nIGxpbmVz"), Ok(value));
    for (wrong, offset) in [(&b"ag01 BEEF"[..], 1), (b"ab0 BEEF", 3)] {
        assert_eq!(
            failure(Printable::from_bytes(wrong)),
            (ErrorKind::Invalid, "lower".into(), offset)
        );
    }
}

#[test]
fn a_view_has_coded_bytes_that_a_view_can_be_made_from() {
    let bytes = hex("02 02 04 5a d3 84 00");
    let capture = CaptureView::from_bytes(&bytes).unwrap();
    let coded = capture.frames().iter().next().unwrap();
    assert_eq!(coded.stored(), bytes);
    let plain = coded.decode().unwrap();
    assert!(matches!(
        FrameView::from_bytes(&plain).unwrap().body(),
        FrameBodyView::Masked(90)
    ));
}

#[test]
fn an_error_in_decoded_bytes_has_both_offsets() {
    let error =
        Capture::from_bytes(&hex("02 02 04 5a d3 84 00  02 02 04 5a d3 85 00")).unwrap_err();
    assert_eq!(
        (error.path(), error.offset(), error.decoded_offset()),
        ("frames[1].crc", 7, Some(3))
    );
    assert!(
        error
            .to_string()
            .contains("at offset 3 of the bytes decoded from offset 7"),
        "{error}"
    );
}

#[test]
fn a_broken_frame_or_escape_is_named() {
    assert_eq!(
        failure(Capture::from_bytes(&hex("02 02 04"))),
        (ErrorKind::Truncated, "frames[0]".into(), 0)
    );
    assert_eq!(
        failure(Capture::from_bytes(&hex("02 02 04 5a 00"))),
        (ErrorKind::Invalid, "frames[0]".into(), 2)
    );
    assert_eq!(
        failure(Serial::from_bytes(&hex("68 db 01 c0"))),
        (ErrorKind::Invalid, "slip".into(), 1)
    );
    assert_eq!(
        failure(Serial::from_bytes(&hex("00 07 c0 0000 0200 ff 01"))),
        (ErrorKind::Invalid, "scan".into(), 8)
    );
}

#[test]
fn xor_takes_what_its_content_takes_however_long() {
    let masked = make!(Masked {
        key: [0x20, 0],
        shift: 0xf0,
        names: vec!["ab".into(), String::new()],
        rest: vec![0; 4],
    });
    assert_encoding(&masked, "2000 f0 f2 416220 20 01020301");
    let long = make!(Masked {
        names: vec!["x".repeat(1000), "y".into()],
        rest: vec![9; 500],
        key: masked.key,
    });
    assert_eq!(Masked::from_bytes(&long.to_bytes().unwrap()), Ok(long));
}

#[test]
fn special_bytes_are_escaped_or_stuffed() {
    let serial = make!(Serial {
        slip: make!(Settings {
            name: String::new(),
            level: 0xc0,
        }),
        escaped: hex("7e 01 7d"),
        scan: hex("ff 01 ff"),
        unit: hex("00 00 01 00 00 04 00 00 00 00 02"),
    });
    assert_encoding(
        &serial,
        "00 dbdc c0  0500 7d5e 01 7d5d  0500 ff00 01 ff00  0000 03 01 0000 04 0000 03 0000 03 02",
    );
}

#[test]
fn streams_of_other_compressors_are_read() {
    let bytes = hex("1f8b0800000000000203cbc864600700fc65b40604000000
        28b52ffd240421000001000200565cf35c
        04224d1868400500000000000000610500008068656c6c6f00000000
        080000007938686b59416341");
    let packed = make!(Packed {
        gzip: settings(),
        zstd: vec![1, 2],
        lz4: "hello".into(),
        nested: settings(),
    });
    assert_eq!(Packed::from_bytes(&bytes), Ok(packed));
    for size in 0..bytes.len() {
        assert_eq!(
            Packed::from_bytes(&bytes[..size]).unwrap_err().kind(),
            ErrorKind::Truncated,
            "{size}"
        );
    }
}

#[test]
fn a_bomb_inside_nested_codecs_meets_the_one_budget() {
    let name = "x".repeat(1 << 20);
    let packed = make!(Packed {
        gzip: settings(),
        zstd: Vec::new(),
        lz4: String::new(),
        nested: make!(Settings { name, level: 0 }),
    });
    let (bytes, options) = (
        packed.to_bytes().unwrap(),
        Options::new().limits(Limits::new().memory(1 << 16)),
    );
    let (kind, path, _) = failure(Packed::from_bytes_with(&bytes, options));
    assert_eq!((kind, path.as_str()), (ErrorKind::Limit, "nested"));
}

#[test]
fn digests_and_catalogued_sums_have_their_published_values() {
    assert_encoding(
        &make!(Digests {
            data: b"123456789".into(),
        }),
        "09313233343536373839
        25f9e794323b453885f5181f1b624d0b
        f7c3bc1d808e04732adf679965ccc34ca7ae3441
        15e2b0d3c33891ebb0f1ef609ec419420c20e320ce94c65fbc8c3312448eb225
        15e2b0d3
        67ad7b936fc6a2777a39a56f374bf4",
    );
}

#[test]
fn a_sum_takes_in_values_and_may_be_left_out() {
    let options = || Options::new().params(DatagramParams::new(0x0a00_0001, 0x0a00_0002));
    let datagram = make!(Datagram {
        ports: [1, 2],
        data: b"hi".into(),
    });
    assert_eq!(
        datagram.to_bytes_with(options()),
        Ok(hex("0001 0002 000a 836b 6869"))
    );
    assert_eq!(
        Datagram::from_bytes_with(&hex("0001 0002 000a 0000 6869"), options()),
        Ok(datagram)
    );
    assert!(Datagram::from_bytes_with(&hex("0001 0002 000a 0001 6869"), options()).is_err());
    let zero = make!(Datagram {
        ports: [1, 0x836d],
        data: b"hi".into(),
    });
    assert_eq!(
        zero.to_bytes_with(options()),
        Ok(hex("0001 836d 000a ffff 6869"))
    );
    assert_encoding(
        &make!(Blanked {
            before: [1, 2, 255],
            after: [4, 5, 6],
        }),
        "0102ff 5101 040506",
    );
}

#[test]
fn a_view_finds_the_numbers_that_it_needs_in_decoded_bytes() {
    let bytes = hex("fd aabb  026100 07  020900 010100");
    let view = PrefacedView::from_bytes(&bytes).unwrap();
    assert_eq!(
        (view.data(), view.level(), view.frames().len()),
        (&[0xaa, 0xbb][..], Some(7), 2)
    );
    assert_eq!(view.preface().decode(), Ok(vec![2]));
}
