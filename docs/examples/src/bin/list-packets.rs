//! Lists the packets in a pcap capture of Ethernet traffic.
//!
//! It shows a byte order that the data selects, enums with data, bit fields and conversions.

use std::io::Write;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::process::ExitCode;

use bytespec::prelude::*;
use bytespec_examples::Outcome;

#[bytespec::layout(magic = 0xA1B2_C3D4_u32, selects_endian, tests)]
#[derive(Debug)]
struct Capture<'a> {
    order: ByteOrder,
    #[bytespec(assert = major_version == 2 else unsupported)]
    major_version: u16,
    minor_version: u16,
    #[bytespec(pad_before = 8)]
    snapshot_length: u32,
    /// 1 is Ethernet.
    #[bytespec(assert = link_type == 1 else unsupported)]
    link_type: u32,
    #[bytespec(rest)]
    packets: Vec<Packet<'a>>,
}

#[bytespec::layout]
#[derive(Debug)]
struct Packet<'a> {
    seconds: u32,
    microseconds: u32,
    captured_length: u32,
    length: u32,
    #[bytespec(count = captured_length)]
    frame: &'a [u8],
}

/// The start of an Ethernet frame. The two hardware addresses are skipped.
#[derive(bytespec::Layout, Debug)]
#[bytespec(endian = big, before(_: [u8; 12]), tag = u16, bit_order = msb, tests)]
enum Frame {
    #[bytespec(tag = 0x0800)]
    Ipv4 {
        #[bytespec(bits = 4, pad_bits_after = 4, assert = version == 4)]
        version: u8,
        #[bytespec(pad_before = 8, pad_after = 2)]
        protocol: Protocol,
        #[bytespec(as = u32)]
        from: Ipv4Addr,
        #[bytespec(as = u32)]
        to: Ipv4Addr,
    },
    #[bytespec(tag = 0x86DD)]
    Ipv6 {
        #[bytespec(pad_before = 6, pad_after = 1)]
        protocol: Protocol,
        #[bytespec(as = u128)]
        from: Ipv6Addr,
        #[bytespec(as = u128)]
        to: Ipv6Addr,
    },
    #[bytespec(other)]
    Other(u16),
}

#[derive(bytespec::Layout, Debug)]
#[repr(u8)]
enum Protocol {
    Icmp = 1,
    Tcp = 6,
    Udp = 17,
    #[bytespec(other)]
    Other(u8),
}

fn list(bytes: &[u8], out: &mut dyn Write) -> Outcome {
    for packet in Capture::from_bytes(bytes)?.packets {
        let summary = match Frame::from_prefix(packet.frame) {
            Ok((
                Frame::Ipv4 {
                    protocol, from, to, ..
                },
                _,
            )) => format!("{protocol:?} {from} > {to}"),
            Ok((Frame::Ipv6 { protocol, from, to }, _)) => format!("{protocol:?} {from} > {to}"),
            Ok((Frame::Other(ether_type), _)) => format!("EtherType {ether_type:#06x}"),
            Err(error) => error.to_string(),
        };
        let Packet {
            seconds,
            microseconds,
            length,
            ..
        } = packet;
        writeln!(
            out,
            "{seconds}.{microseconds:06} {length:5} bytes  {summary}"
        )?;
    }
    Ok(())
}

fn main() -> ExitCode {
    bytespec_examples::run("list-packets FILE.pcap", list)
}
