//! The daily tasks of a new user, in one program.

use bytespec::prelude::*;
use std::{borrow::Cow, collections::HashSet, io::BufRead, net::Ipv4Addr, time::Duration};

bytespec::spec! {
    #![bytespec(derive(Eq, Hash), constructors)]
    endian big;
    enum Tag: [u8; 4] { Name = b"INAM", .. }
    struct Chunk { tag: Tag, size: u8, data: [u8; size] }
}

#[derive(bytespec::Layout, Debug, PartialEq)]
#[bytespec(endian = big)]
struct Lease<'a> {
    address: Ipv4Addr,
    #[bytespec(as = u16, decode = |s| Duration::from_secs(s.into()), encode = |d| u16::try_from(d.as_secs()))]
    time: Duration,
    #[bytespec(count = u8)]
    host: Cow<'a, str>,
}

#[derive(bytespec::Layout, Debug, PartialEq)]
#[bytespec(endian = big)]
enum Command {
    // no tag: the first variant whose magic is there
    #[bytespec(magic = b"GO")]
    Go(u16),
    #[bytespec(magic = b"STOP")]
    Stop,
}

fn demo(input: &mut impl BufRead, lease: &Lease<'_>) -> Result<(), bytespec::Error> {
    let chunk = Chunk::read_from(input)?; // takes exactly one value's bytes
    let known = HashSet::from([Chunk::new(Tag::from(*b"IART"), vec![1])]);
    println!("{}", known.contains(&chunk));

    let mut buffer = [0; 64];
    let size = lease.write_into(&mut buffer)?; // allocates nothing
    assert_eq!(&Lease::from_bytes(&buffer[..size])?, lease);
    assert_eq!(Command::from_bytes(b"STOP")?, Command::Stop);
    Ok(())
}

#[test]
fn it_runs() {
    let lease = Lease {
        address: Ipv4Addr::LOCALHOST,
        time: Duration::from_secs(60),
        host: "box".into(),
    };
    let mut input = &b"IART\x01\x01rest"[..];
    assert_eq!(demo(&mut input, &lease), Ok(()));
    assert_eq!(input, b"rest");
    assert_eq!(
        crate::counting(|| lease.write_into(&mut [0; 64])),
        (Ok(10), 0)
    );
}
