//! The packets of a capture, down to TCP and UDP.

use bytespec::prelude::*;
use bytespec_formats::pcap::*;
use etherparse::{PacketBuilder, SlicedPacket, TransportSlice};

const HEADER_SIZE: usize = 24;
const PACKETS: usize = 10_000;

fn sample() -> Vec<u8> {
    std::fs::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../../shared/cases/samples/dns.pcap"
    ))
    .unwrap()
}

/// The packets of a small capture, many times over.
pub(crate) fn recorded() -> Vec<u8> {
    let sample = sample();
    let (header, packets) = sample.split_at(HEADER_SIZE);
    [header, &packets.repeat(PACKETS / 4)].concat()
}

/// TCP over IPv4 and UDP over IPv6, with payloads of all sizes.
pub(crate) fn made() -> Vec<u8> {
    let mut file = sample()[..HEADER_SIZE].to_vec();
    for index in 0..PACKETS {
        let (link, payload, mut packet) = (
            PacketBuilder::ethernet2([2; 6], [4; 6]),
            vec![7; index * 37 % 1400],
            Vec::new(),
        );
        match index % 4 {
            0 => link
                .ipv6([1; 16], [2; 16], 64)
                .udp(443, 4000)
                .write(&mut packet, &payload),
            _ => link
                .ipv4([10, 0, 0, 1], [10, 0, 0, 2], 64)
                .tcp(80, 4000, 1, 512)
                .write(&mut packet, &payload),
        }
        .unwrap();
        let size = (packet.len() as u32).to_le_bytes();
        file.extend([&[0; 8][..], &size, &size, &packet].concat());
    }
    file
}

pub(crate) fn ours(bytes: &[u8]) -> u64 {
    let tcp = |tcp: TcpView<'_>| u64::from(tcp.source_port()) + tcp.data().len() as u64;
    let udp = |udp: UdpView<'_>| u64::from(udp.source_port()) + u64::from(udp.length());
    let sum = |captured: CapturedView<'_, Le>| {
        let CapturedContentView::Whole(whole) = captured.content() else {
            return 0;
        };
        let WholePacketView::Read(packet) = whole.packet().unwrap() else {
            return 0;
        };
        let PacketLayerView::Ethernet(frame) = packet.layer() else {
            return 0;
        };
        match frame.payload() {
            EthernetPayloadView::Ipv4(ip) => match ip.payload().unwrap() {
                Ipv4PayloadView::Tcp(segment) => tcp(segment),
                Ipv4PayloadView::Udp(datagram) => udp(datagram),
                _ => 0,
            },
            EthernetPayloadView::Ipv6(ip) => match ip.payload().unwrap() {
                Ipv6PayloadView::Tcp(segment) => tcp(segment),
                Ipv6PayloadView::Udp(datagram) => udp(datagram),
                _ => 0,
            },
            _ => 0,
        }
    };
    // A view of the whole capture would first go through it once, to check where each packet ends.
    let options = bytespec::Options::new()
        .endian(Le)
        .params(CapturedParams::new(Link::Ethernet));
    CapturedView::each_in_with(&bytes[HEADER_SIZE..], options)
        .map(|captured| sum(captured.unwrap()))
        .sum()
}

/// etherparse knows no captures, so their records are cut by hand.
pub(crate) fn theirs(bytes: &[u8]) -> u64 {
    let (mut rest, mut sum) = (&bytes[HEADER_SIZE..], 0);
    while let Some((header, after)) = rest.split_first_chunk::<16>() {
        let (packet, next) = after.split_at(u32::from_le_bytes(header.as_chunks().0[2]) as usize);
        sum += match SlicedPacket::from_ethernet(packet).unwrap().transport {
            Some(TransportSlice::Tcp(tcp)) => {
                u64::from(tcp.source_port()) + tcp.payload().len() as u64
            }
            Some(TransportSlice::Udp(udp)) => {
                u64::from(udp.source_port()) + u64::from(udp.length())
            }
            _ => 0,
        };
        rest = next;
    }
    sum
}
