//! Integers that are not simply whole bytes, beside bytes that were worked out by hand.

use bytespec::ErrorKind::{Invalid, Truncated};
use bytespec::prelude::*;
use generated_tests::numbers::*;

use crate::{assert_encoding, failure, hex};

/// A value with these fields set.
macro_rules! with {
    ($base:expr, $($field:ident: $value:expr),*) => {{
        let mut whole = $base;
        $(whole.$field = $value;)*
        whole
    }};
}

fn reading(samples: Vec<u16>) -> Reading {
    with!(Reading::default(), class: Class::Urgent, samples: samples, delay: 200, change: -2, note: "hi".into())
}

#[test]
fn bits_follow_the_byte_order() {
    assert_encoding(
        &reading(vec![1, 0xabc, 0xfff]),
        "43 001abcfff0 8148 03 02 6869",
    );
}

#[test]
fn a_long_array_has_the_same_bits_as_a_short_one() {
    let samples: Vec<u16> = (0..21).map(|index| 0x100 + 0xab * index).collect();
    let digits: String = samples
        .iter()
        .map(|sample| format!("{sample:03x}"))
        .collect();
    let digits = format!("55 {digits}0 8148 03 02 6869");
    assert_encoding(&reading(samples.clone()), &digits);

    let bytes = hex(&digits);
    let view = ReadingView::from_bytes(&bytes).unwrap();
    assert_eq!(view.samples().iter().collect::<Vec<_>>(), samples);
    assert_eq!(view.samples().byte_range(), 1..33);
    assert_eq!(
        failure(Reading::from_bytes(&bytes[..20])),
        (Truncated, "samples[12]".into(), 19)
    );

    let mut wide = samples;
    wide[10] = 0x1000;
    assert_eq!(
        failure(reading(wide).to_bytes()),
        (Invalid, "samples[10]".into(), 16)
    );
    assert_eq!(failure(reading(vec![0; 64]).to_bytes()).1, "count");
}

#[test]
fn a_packed_size_is_filled_in_afterwards() {
    let header = with!(Header::default(), level: Level::High, delta: -2, flags: Flags(0)
            .with_class(Class::Urgent)
            .unwrap()
            .with_urgent(true), port: 0x1234, points: vec![with!(Point::default(), x: -1, y: 2)]);
    // 0100 000000010 10 00 1111110 00101 0001001000110100 000
    assert_encoding(&header, "40 14 7e 28 91 a0  f802");
    assert_eq!(Point::ALLOCATED_SIZE, 2);
    assert_eq!(header.flags.class(), Class::Urgent);
    assert_eq!(
        failure(Header::from_bytes(&hex("40 16 7e 28 91 a0 f802"))),
        (Invalid, "level".into(), 1)
    );
}

#[test]
fn a_struct_inside_a_byte_is_a_view_like_any_other() {
    let leaf = |symbol| with!(Node::default(), is_leaf: 1, symbol: Some(symbol), children: None);
    let root = with!(Node::default(), is_leaf: 0, symbol: None, children: Some(vec![leaf(0xab), leaf(0xcd)]));
    // 0, then 1 10101011, then 1 11001101
    assert_encoding(&with!(Forest::default(), root: root.clone()), "6a f9 a0");

    let bytes = hex("6a f9 a0");
    let forest = ForestView::from_bytes(&bytes).unwrap();
    let second = forest.root().children().unwrap().get(1).unwrap();
    assert_eq!((second.symbol(), second.byte_range()), (Some(0xcd), 1..3));
    assert_eq!(second.validate(), Ok(()));
    assert_eq!(second.to_value(), Ok(leaf(0xcd)));
    assert_eq!(failure(root.to_bytes()).0, Invalid);
}

fn codes(half: f32) -> Codes {
    with!(Codes::default(), shifts: vec![1, -2], year: 2026, half: half, brains: [1.0, -2.5], step: -128, unit: Unit::Second, narrow: Unit::Meter, key: 5, body: CodesBody::Delay(9))
}

#[test]
fn codes_have_their_published_bits() {
    // 011 010 00101, then 2026 and five bits of padding
    let head = "68 a4 04 c0";
    for (half, bits) in [
        (1.5, "3e00"),
        (65504.0, "7bff"),
        (-0.0, "8000"),
        (2f32.powi(-24), "0001"),
        (f32::INFINITY, "7c00"),
    ] {
        assert_encoding(
            &codes(half),
            &format!("{head} {bits} 3f80 c020 ff ac02 01 05 09"),
        );
    }
}

#[test]
fn every_half_float_comes_back() {
    let mut bytes = hex("68 a4 04 c0 0000 0000 0000 ff ac02 01 05 09");
    for bits in 0..=u16::MAX {
        bytes[4..8].copy_from_slice([bits.to_be_bytes(); 2].as_flattened());
        assert_eq!(
            Codes::from_bytes(&bytes).unwrap().to_bytes().unwrap(),
            bytes
        );
    }
}

#[test]
fn a_value_that_would_change_is_refused() {
    let error = codes(0.1).to_bytes().unwrap_err();
    assert_eq!(
        (error.path(), error.expected()),
        ("half", "a value of `f16`, such as 0.099975586")
    );
    assert_eq!(failure(codes(65520.0).to_bytes()).1, "half");
    assert_eq!(
        failure(with!(codes(1.0), year: 10_000).to_bytes()).1,
        "year"
    );
    assert_eq!(
        failure(with!(codes(1.0), narrow: Unit::Second).to_bytes()).1,
        "narrow"
    );
}

#[test]
fn an_endless_exp_golomb_code_is_an_error() {
    assert_eq!(
        failure(Codes::from_bytes(&[0; 100])),
        (Invalid, "count".into(), 0)
    );
}

#[test]
fn a_number_takes_the_first_form_that_holds_it() {
    let forms = |counts, signed, small| with!(Forms::default(), counts: counts, signed: signed, small: small);
    assert_encoding(&forms([5, 300], -1, 2), "05 c4ac  ff  80");
    assert_encoding(
        &forms([65536, 1 << 35], u64::MAX.into(), 200),
        "fe00000100 ff808080808001  cfffffffffffffffff  e07200",
    );
    assert_eq!(failure(forms([0, 0], 0, 65536).to_bytes()).1, "small");
    assert_eq!(
        failure(Forms::from_bytes(&hex("05 c40c"))),
        (Invalid, "counts[1]".into(), 1)
    );
    assert_eq!(
        failure(Forms::from_bytes(&hex("05 fe00"))),
        (Truncated, "counts[1]".into(), 1)
    );
}

#[test]
fn digits_fill_a_constant_size_and_derive_another() {
    let digits =
        with!(Digits::default(), mode: 0o644, text: "hi".into(), color: 0xfa, offset: i64::MIN);
    let bytes = b"006440002hi\x02FA-9223372036854775808";
    assert_eq!(digits.to_bytes().unwrap(), bytes);
    assert_eq!(Digits::from_bytes(bytes), Ok(digits.clone()));
    assert_eq!(failure(with!(digits, mode: 0o100_000).to_bytes()).1, "mode");
    for wrong in ["9223372036854775808", "", "-", "1 2", "+1"] {
        let bytes = [b"006440002hi\x02FA", wrong.as_bytes()].concat();
        assert_eq!(
            failure(Digits::from_bytes(&bytes)),
            (Invalid, "offset".into(), 14)
        );
    }
}

#[test]
fn the_parts_of_a_join_follow_from_it() {
    let entry = |size, is_wide, blocks| with!(PackEntry::default(), kind: 3, data: vec![0xaa; size], is_wide: is_wide, blocks: blocks);
    assert_encoding(&entry(2, false, 0x34), "32 aaaa 34 00");
    assert_encoding(
        &entry(17, true, 0x1234),
        &format!("b1 01 {} 34 01 12", "aa".repeat(17)),
    );
    assert_eq!(failure(entry(0, false, 0x1234).to_bytes()).1, "blocks");
    assert_eq!(failure(entry(0, true, 0x1_0000).to_bytes()).1, "blocks_low");
}

#[test]
fn an_integer_that_fills_its_region_takes_as_few_bytes_as_hold_it() {
    use MeasureValue::{Signed, Unsigned};
    let measure =
        |kind, value, change| with!(Measure::default(), kind: kind, value: value, change: change);
    assert_encoding(&measure(0, Unsigned(0x80), 0), "00 01 80  00");
    assert_encoding(&measure(1, Signed(0x80), -129), "01 02 0080  7fff");
    assert_encoding(
        &measure(0, Unsigned(u64::MAX), -128),
        "00 08 ffffffffffffffff  80",
    );
    assert_eq!(
        Measure::from_bytes(&hex("01 03 ffff80")),
        Ok(measure(1, Signed(-128), 0))
    );
    let too_large = failure(Measure::from_bytes(&hex("01 09 008000000000000000")));
    assert_eq!(too_large, (Invalid, "value.signed".into(), 2));
}
