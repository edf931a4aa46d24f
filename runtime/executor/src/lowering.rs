//! From the IR's descriptions of encodings to the runtime's, and the arithmetic of bits.

use bytespec::__v1::{self as rt, Load};
use bytespec::ByteOrder;
use bytespec_front::ir::{self, Interval};

pub(crate) fn codec(codec: &ir::Codec) -> rt::Codec {
    match codec.runtime {
        "Zlib" => rt::Codec::Zlib,
        _ => rt::Codec::Deflate,
    }
}

pub(crate) fn encoding(encoding: ir::Encoding, order: ByteOrder) -> rt::Encoding {
    match encoding {
        ir::Encoding::Ascii => rt::Encoding::Ascii,
        ir::Encoding::Latin1 => rt::Encoding::Latin1,
        ir::Encoding::Utf8 => rt::Encoding::Utf8,
        ir::Encoding::RawUtf8 => rt::Encoding::RawUtf8,
        ir::Encoding::Utf16 => rt::Encoding::Utf16(order),
    }
}

pub(crate) fn checksum(sum: &ir::Checksum, size: usize, order: ByteOrder) -> rt::Checksum {
    let algorithm = match sum.algorithm.runtime {
        "Crc32" => rt::Algorithm::Crc32,
        "Crc32c" => rt::Algorithm::Crc32c,
        "Crc16" => rt::Algorithm::Crc16,
        "Crc16Xmodem" => rt::Algorithm::Crc16Xmodem,
        "Adler32" => rt::Algorithm::Adler32,
        "Internet" => rt::Algorithm::Internet,
        "Sum8" => rt::Algorithm::Sum8,
        "Sum16" => rt::Algorithm::Sum16,
        "Sum32" => rt::Algorithm::Sum32,
        _ => rt::Algorithm::Xor8,
    };
    let plain = rt::Checksum::new(algorithm, size, order);
    if sum.is_negated {
        plain.taken_from(sum.addend)
    } else {
        plain.added_to(sum.addend)
    }
}

/// The integer whose bits a scalar is stored as.
#[inline]
pub(crate) fn repr(spec: &ir::Spec, scalar: ir::Scalar) -> ir::Int {
    let unsigned = |bytes| ir::Int {
        bytes,
        is_signed: false,
    };
    match scalar {
        ir::Scalar::Int(int) => int,
        ir::Scalar::F32 => unsigned(4),
        ir::Scalar::F64 => unsigned(8),
        ir::Scalar::Bool => unsigned(1),
        ir::Scalar::Enum(id) => spec[id].repr,
        ir::Scalar::Bits(id) => spec[id].repr,
    }
}

/// The order of a scalar's bytes where the order is `order`.
#[inline]
pub(crate) fn scalar_order(spec: &ir::Spec, scalar: ir::Scalar, order: ByteOrder) -> ByteOrder {
    match scalar {
        ir::Scalar::Enum(id) if spec[id].is_byte_string => ByteOrder::Big,
        _ => order,
    }
}

/// The integer in 1 to 8 or 16 bytes. A `u128` wraps around.
#[inline(always)]
pub(crate) fn load(bytes: &[u8], is_signed: bool, order: ByteOrder) -> i128 {
    match (bytes.len(), is_signed) {
        (16, _) => order.get::<i128>(bytes, 0),
        (_, true) => order.int(bytes).into(),
        (_, false) => order.uint(bytes).into(),
    }
}

/// The bits of a run, in their places.
pub(crate) fn run_mask(run: &ir::BitRun) -> u128 {
    ((1 << run.width) - 1) << run.shift
}

pub(crate) fn run_bounds(run: &ir::BitRun) -> Interval {
    let count = 1 << run.width;
    let min = if run.is_signed { -count / 2 } else { 0 };
    Interval::new(min, min + count - 1)
}

pub(crate) fn run_value(run: &ir::BitRun, number: u128) -> i128 {
    let at_top = number << (128 - run.shift - run.width);
    if run.is_signed {
        at_top.cast_signed() >> (128 - run.width)
    } else {
        (at_top >> (128 - run.width)).cast_signed()
    }
}

/// The bits that some run covers.
pub(crate) fn named_bits(bits: &ir::Bits) -> u128 {
    bits.runs
        .iter()
        .map(run_mask)
        .fold(0, |all, mask| all | mask)
}

/// The values of an integer type of any framing.
pub(crate) fn int_bounds(ty: &ir::Type) -> Option<Interval> {
    Some(ty.content().as_number()?.int()?.bounds())
}

/// The type inside any `within`.
pub(crate) fn unsized_type(ty: &ir::Type) -> &ir::Type {
    ty.as_sized().map_or(ty, |sized| sized.1)
}

/// The encoding and the end of a string that is in no `within`.
pub(crate) fn text(ty: &ir::Type) -> Option<(ir::Encoding, Option<&ir::Source>)> {
    match (ty.content(), ty.as_sized()) {
        (ir::Type::Text(encoding), None) => {
            Some((*encoding, ty.as_region().map(|region| &region.source)))
        }
        _ => None,
    }
}
