//! Constructs that meet. Each test reads literal bytes, edits the value, and expects other literal bytes.

use std::fmt::Debug;

use bytespec::Layout;
use bytespec::order::{OrderFor, Unset};
use bytespec::prelude::*;
use generated_tests::combined::*;

use crate::{assert_encoding, failure, hex};

#[track_caller]
fn assert_edit<T>(before: &str, edit: impl FnOnce(&mut T), after: &str)
where
    T: Layout<Params = ()> + Encode + for<'a> Decode<'a> + PartialEq + Debug,
    Unset: OrderFor<T::Order>,
{
    let mut value = T::from_bytes(&hex(before)).unwrap();
    assert_encoding(&value, before);
    edit(&mut value);
    assert_encoding(&value, after);
    let mut buffer = vec![0xee; hex(after).len()];
    assert_eq!(value.write_into(&mut buffer), Ok(buffer.len()));
    assert_eq!(buffer, hex(after));
}

#[test]
fn digits_of_one_width_are_filled_in_afterwards() {
    let rename = |record: &mut Record| record.title = "".into();
    assert_edit("303130 313020 6100 6200", rename, "303039 372020 00 6200");
}

#[test]
fn a_size_that_has_too_many_digits_is_refused() {
    let mut record = Record::default();
    record.data = "a".repeat(992);
    assert_eq!(failure(record.to_bytes()).1, "size");
    assert_eq!(failure(record.write_into(&mut [0; 2000])).1, "size");
    assert_eq!(failure(record.encoded_size()).1, "size");
}

#[test]
fn a_masked_or_coded_size_is_filled_in_before_it_is_summed() {
    let grow = |masked: &mut Masked| masked.text = "abc".into();
    assert_edit(
        "10 1011 0009 0009 43 61",
        grow,
        "10 1013 0011 000b 4f 616263",
    );
}

#[test]
fn sizes_in_digits_follow_their_elements() {
    let grow = |listed: &mut Listed| listed.names[0] = "aaaaaaaaaa".into();
    assert_edit(
        "02 312c 302c 61 05 00 06",
        grow,
        "02 31302c 302c 61616161616161616161 05 00 06",
    );
}

#[test]
fn signed_sizes_follow_their_elements() {
    let grow = |signed: &mut Signed| signed.names[1].push('b');
    assert_edit("01 00 61", grow, "01 01 61 62");
}

#[test]
fn a_varint_offset_makes_room_for_itself() {
    let grow = |handles: &mut Handles| handles.data = vec![0xaa; 125];
    let after = format!("04 8101 7d {} 6100", "aa".repeat(125));
    assert_edit("03 04 01 aa 6100", grow, &after);
}

#[test]
fn data_with_no_offset_moves_when_that_before_it_grows() {
    let grow = |directory: &mut Directory| directory.entries[0].data.push(0xab);
    assert_edit("02 0701 0802 aa bbcc", grow, "02 0702 0802 aaab bbcc");
    let bytes = hex("02 0701 0802 aa bbcc");
    let entries = DirectoryView::from_bytes(&bytes).unwrap().entries();
    let last = entries.iter().last().unwrap();
    assert_eq!(last.data().unwrap(), [0xbb, 0xcc]);
}

#[test]
fn a_position_in_decoded_bytes_can_have_a_varint_size_before_it() {
    let grow = |packed: &mut Packed| packed.body.text.push('b');
    assert_edit("02 03 60", grow, "03 02 6063");
}

#[test]
fn bytes_carry_a_value_and_a_zero_can_follow_an_empty_region_of_zeros() {
    let add = |summed: &mut Summed| summed.steps.push(0xff);
    assert_edit("01 02 00 0002", add, "02 02ff 00 0101");
}

#[test]
fn a_peek_can_start_inside_a_byte() {
    // 1 0001, 0, 001, no `extra`, 1000 0001; and then with 00100 as that.
    let add = |stream: &mut Stream| stream.extra = Some(3);
    assert_edit("88 c0 80", add, "88 92 04");
    let bytes = hex("88 92 04");
    assert_eq!(StreamView::from_bytes(&bytes).unwrap().next(), 0x24);

    let mut stream = Stream::from_bytes(&bytes).unwrap();
    stream.extra = Some(2);
    assert_eq!(failure(stream.to_bytes()).1, "extra");
}

#[test]
fn a_peek_has_the_order_of_bits_of_its_place() {
    let grow = |lengths: &mut Lengths| lengths.body.values.push(2);
    assert_edit("10 01 01", grow, "10 02 21 00");
    assert_eq!(failure(Lengths::from_bytes(&hex("01 01 01"))).1, "low");
}
