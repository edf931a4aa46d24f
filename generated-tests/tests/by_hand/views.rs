//! Views borrow, read on demand and allocate nothing.

use bytespec::prelude::*;
use bytespec::{ErrorKind, Options};
use generated_tests::{archive, arrays, log, profraw};

use crate::{ARCHIVE, LOG, failure, hex};

#[test]
fn a_view_has_derived_fields_and_borrows_its_data() {
    let bytes = hex(ARCHIVE);
    let view = archive::ArchiveView::from_bytes(&bytes).unwrap();
    assert_eq!(
        (view.magic(), view.version(), view.count()),
        (b"ARCH", 2, 2)
    );
    let entry = view.entries().get(0).unwrap();
    assert_eq!(
        (entry.size(), entry.stamp(), entry.byte_range()),
        (2, Some(7), 8..24)
    );
    let archive::EntryBodyView::Text(text) = entry.body() else {
        panic!("{entry:?}")
    };
    assert!(std::ptr::eq(
        text.to_str().unwrap().as_bytes(),
        &bytes[20..22]
    ));
    assert_eq!(view.to_value(), archive::Archive::from_bytes(&bytes));
}

#[test]
fn making_a_view_checks_extents_and_validating_checks_the_rest() {
    let mut bytes = hex(ARCHIVE);
    bytes[43] ^= 1;
    let view = archive::ArchiveView::from_bytes(&bytes).unwrap();
    assert_eq!(
        failure(view.validate()),
        (ErrorKind::Invalid, "crc".into(), 40)
    );
    assert_eq!(
        failure(archive::ArchiveView::from_bytes(&bytes[..37])).0,
        ErrorKind::Truncated
    );
}

#[test]
fn an_element_of_fixed_size_is_checked_when_it_is_asked_for() {
    let bytes = hex("01  01 00 0500  07 02 0600");
    let view = arrays::StridedArrayView::from_bytes_as(&bytes, Le).unwrap();
    let [good, bad] = [0, 1].map(|index| view.items().get(index).unwrap());
    assert_eq!(good.kind(), Ok(arrays::Kind::A));
    assert_eq!(failure(bad.kind()), (ErrorKind::Invalid, "kind".into(), 5));
    assert_eq!(
        failure(bad.flags()),
        (ErrorKind::Invalid, "flags[0]".into(), 6)
    );
    assert_eq!(
        failure(view.validate()),
        (ErrorKind::Invalid, "items[1].kind".into(), 5)
    );
}

#[test]
fn an_array_of_records_is_indexed_and_sliced() {
    let bytes = hex(LOG);
    let events = log::LogView::from_bytes(&bytes).unwrap().events();
    assert_eq!(
        (events.len(), events.stride(), events.byte_range()),
        (2, 8, 24..40)
    );
    assert_eq!(events.get(1).map(|event| event.delta()), Some(2));
    assert!(
        events.get(2).is_none() && events.get(usize::MAX).is_none() && events.slice(1..3).is_none()
    );
    assert_eq!(
        events.slice(1..).map(|rest| rest.as_bytes()),
        Some(&bytes[32..])
    );
    assert_eq!(
        events
            .iter()
            .rev()
            .map(|event| event.address())
            .collect::<Vec<_>>(),
        [1, 0x1234_5678]
    );
}

#[test]
fn byte_order_is_a_type_or_a_value() {
    let (bytes, options) = (
        hex("00000001 0002 0000"),
        Options::new().params(log::EventParams::new(4)),
    );
    assert_eq!(
        log::EventView::from_bytes_with(&bytes, options.endian(Be))
            .unwrap()
            .address(),
        1
    );
    assert_eq!(
        log::EventView::from_bytes_with(&bytes, options.endian(ByteOrder::Little))
            .unwrap()
            .address(),
        1 << 24
    );
    let bad_width = options.endian(Be).params(log::EventParams::new(5));
    assert_eq!(
        log::EventView::from_bytes_with(&bytes, bad_width)
            .unwrap_err()
            .expected(),
        "word in 4 | 8"
    );
}

#[test]
fn views_are_made_one_at_a_time_until_an_error() {
    let bytes = hex("01 aa  02 bbcc  03 dd");
    let blocks: Vec<_> = arrays::BlockView::each_in(&bytes)
        .map(|block| block.map(|block| block.data()))
        .collect();
    assert_eq!(blocks[..2], [Ok(&bytes[1..2]), Ok(&bytes[3..5])]);
    assert_eq!(
        (blocks.len(), failure(blocks[2].clone())),
        (3, (ErrorKind::Truncated, "[2].data".into(), 6))
    );
}

#[test]
fn views_that_are_made_one_at_a_time_can_be_validated_on_the_way() {
    let mut bytes = hex(ARCHIVE);
    let count = |bytes: &[u8]| {
        let each = archive::ArchiveView::each_in(bytes);
        (
            each.clone().flatten().count(),
            each.validating().flatten().count(),
        )
    };
    assert_eq!(count(&bytes), (1, 1));
    // Only the checksum shows this change of a text.
    bytes[20] ^= 1;
    assert_eq!(count(&bytes), (1, 0));
}

#[test]
fn viewing_and_validating_a_profile_allocates_nothing() {
    let bytes = include_bytes!("../../samples/profraw/v10-be64-ir-vtables.profraw");
    let mut total = 0;
    let allocations = allocation_counter::measure(|| {
        let file = profraw::RawFileView::from_bytes(bytes).unwrap();
        file.validate().unwrap();
        for profile in file.profiles() {
            total += profile
                .records()
                .iter()
                .map(|record| u64::from(record.num_counters()))
                .sum::<u64>();
            total += profile
                .values()
                .iter()
                .flat_map(|block| block.kinds())
                .count() as u64;
        }
    });
    assert!(total > 0);
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn a_count_allocates_no_more_than_the_bytes_could_fill() {
    let bytes = hex("41524348 0100 ffff 02 00 0000");
    let allocations =
        allocation_counter::measure(|| assert!(archive::Archive::from_bytes(&bytes).is_err()));
    assert!(allocations.bytes_max < 1024, "{allocations:?}");
}
