//! Bugs that shipped in LLVM's hand-written code.

use bytespec::prelude::*;
use generated_tests::{memprof, profraw, rseq};

use crate::assert_encoding;

const PROFILE: &[u8] = include_bytes!("../../samples/profraw/v10-le64-fe-basic.profraw");

/// Build IDs were written without padding, so the next header was misaligned.
#[test]
fn build_id_padding_keeps_the_next_header_aligned() {
    let original = profraw::RawFile::from_bytes(PROFILE).unwrap();
    for length in 1..=64_usize {
        let mut file = original.clone();
        file.profiles[0].binary_ids[0].bytes = vec![0xab; length];
        file.profiles.push(file.profiles[0].clone());
        let bytes = file.to_bytes().unwrap();

        let padded = 8 + length.next_multiple_of(8);
        assert_eq!(
            bytes[16..24],
            (padded as u64).to_le_bytes(),
            "the size of the IDs"
        );
        assert!(
            bytes[128 + 8 + length..128 + padded]
                .iter()
                .all(|&byte| byte == 0)
        );
        let second = profraw::RawFileView::from_bytes(&bytes)
            .unwrap()
            .profiles()
            .get(1)
            .unwrap();
        assert_eq!(second.byte_range().start % 8, 0, "an ID of {length} bytes");
        assert_eq!(profraw::RawFile::from_bytes(&bytes), Ok(file));
    }
}

#[test]
fn build_id_without_padding_does_not_compile() {
    let (name, spec) = profraw::SPEC[0];
    let unpadded = spec.replacen("align 8 if is_padded,", "", 1);
    assert!(bytespec_front::compile(name, spec).is_ok());
    let report = bytespec_front::compile(name, &unpadded)
        .unwrap_err()
        .to_string();
    assert!(
        report.contains("E0401") && report.contains("aligned 8 if version >= 8"),
        "{report}"
    );
}

/// Little-endian frames were read by casting a pointer, which failed on big-endian hosts.
#[test]
fn heap_frame_is_17_little_endian_bytes_on_every_host() {
    let mut frame = memprof::Frame::default();
    (frame.function, frame.line_offset, frame.column) = (0xdb95_6436_e78d_d5fa, 2, 10);
    assert_encoding(&frame, "fad58de7366495db 02000000 0a000000 00");
    assert_eq!(
        (
            memprof::Frame::ALLOCATED_SIZE,
            size_of::<memprof::Frame>() > 17
        ),
        (17, true)
    );

    // At an odd address, where no cast would do.
    let bytes = [&[0][..], &frame.to_bytes().unwrap()].concat();
    let view = memprof::FrameView::from_bytes(&bytes[1..]).unwrap();
    assert_eq!(
        (view.function(), view.column(), view.is_inline()),
        (frame.function, 10, Ok(false))
    );
}

/// The area was unregistered with its 20 used bytes, not its 32 allocated ones.
#[test]
fn rseq_used_size_is_not_its_allocated_size() {
    assert_eq!(
        (rseq::Rseq::USED_SIZE, rseq::Rseq::ALLOCATED_SIZE),
        (20, 32)
    );
    assert_eq!(
        (rseq::RseqCs::USED_SIZE, rseq::RseqCs::ALLOCATED_SIZE),
        (32, 32)
    );
    assert_eq!(
        rseq::Rseq::default().to_bytes().map(|bytes| bytes.len()),
        Ok(32)
    );
}
