//! The macros in a crate with no allocator. Built alone, it gets `bytespec` without `alloc` and `std`.

#![no_std]

/// Views of a spec.
pub mod frames {
    bytespec::spec! {
        #![bytespec(views_only)]
        enum Port: u8 { Console, Radio }
        struct Frame { size: u8, data: [u8; size] }
    }
}

/// Values that borrow.
pub mod telemetry {
    bytespec::include_spec!(
        "../specs/telemetry.bspec",
        borrowed,
        constructors,
        type Peer.address = core::net::Ipv4Addr,
    );
}

/// Answers a report with its own samples and a note.
///
/// # Errors
///
/// Fails if the report is invalid, or the answer does not fit.
pub fn answer(report: &[u8], note: &str, buffer: &mut [u8]) -> bytespec::Result<usize> {
    use bytespec::{Decode, Encode};
    let mut report = telemetry::Report::from_bytes(report)?;
    let peers = [telemetry::Peer::new(core::net::Ipv4Addr::LOCALHOST, 7)];
    report.kind = telemetry::Kind::Peers;
    report.body = telemetry::ReportBody::Peers(bytespec::Items::new(&peers));
    report.name = note;
    report.write_into(buffer)
}

/// What a sensor measures.
#[derive(bytespec::Layout, Debug, PartialEq)]
#[repr(u8)]
pub enum Unit {
    /// Degrees Celsius.
    Celsius,
    /// Pascals.
    Pascal,
}

/// Writes a message, which needs no allocator.
///
/// # Errors
///
/// Fails if the message is invalid, or does not fit.
pub fn send(reading: &Reading<'_>, buffer: &mut [u8]) -> bytespec::Result<usize> {
    let options = bytespec::Options::new().params(ReadingParams::new(1));
    bytespec::Encode::write_into_with(reading, buffer, options)
}

/// A sensor's message.
#[bytespec::layout(endian = big, magic = b"S", params(scale: u8))]
#[derive(Debug, PartialEq)]
pub struct Reading<'a> {
    /// Where it came from.
    pub port: frames::Port,
    /// The units of `values`.
    pub units: [Unit; 2],
    /// The measurements.
    #[bytespec(assert = values[0] >= scale)]
    pub values: [i16; 2],
    /// The sensor's name.
    #[bytespec(count = u8)]
    pub name: &'a str,
    #[bytespec(checksum = xor8(..))]
    sum: u8,
}

#[test]
fn it_reads_from_a_slice() {
    use bytespec::Decode;
    let options = bytespec::Options::new().params(ReadingParams::new(1));
    let reading = Reading::from_bytes_with(b"S\x01\0\x01\0\x02\0\x03\x01a\x32", options).unwrap();
    assert_eq!(
        (reading.port, reading.values, reading.name),
        (frames::Port::Radio, [2, 3], "a")
    );
}

#[test]
fn it_writes_into_a_slice() {
    let reading = Reading {
        port: frames::Port::Radio,
        units: [Unit::Celsius, Unit::Pascal],
        values: [2, 3],
        name: "a",
    };
    let mut buffer = [0; 16];
    let size = send(&reading, &mut buffer).unwrap();
    assert_eq!(&buffer[..size], b"S\x01\0\x01\0\x02\0\x03\x01a\x32");
}

#[test]
fn a_specs_value_is_read_changed_and_written() {
    let report = b"TM\x01\0\x01a\x01\x01\x02\0\0\0\0\0\0\0\x49\xd7";
    let mut buffer = [0; 32];
    let size = answer(report, "ok", &mut buffer).unwrap();
    assert_eq!(
        &buffer[..size],
        b"TM\x01\x40\x02ok\x01\x01\x02\0\0\0\x06\x7f\0\0\x01\0\x07\x58\x0f"
    );
}
