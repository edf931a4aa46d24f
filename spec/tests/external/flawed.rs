//! Ordinary files with a flaw that their usual readers put up with.

use bytespec::prelude::*;
use bytespec_executor::testing::lossless;
use bytespec_formats::gzip::Gzip;

use crate::engines::Engines;
use crate::support::{case, script};

#[test]
fn each_reads_and_comes_back() {
    for (format, name) in [
        ("ttf", "public/fa-regular-400.ttf"),
        ("elf", "public/dwarf_phantombytes.elf"),
        ("png", "public/broken_iccp.png"),
        ("dtb", "samples/trail.dtb"),
        ("dtb", "public/riscv64-virt.dtb"),
        ("tzif", "samples/v5.tzif"),
        ("mo", "public/admin.mo"),
    ] {
        let (engines, bytes) = (Engines::new(format).unwrap(), case(name));
        let checked = engines
            .rewrite(&bytes)
            .and_then(|_| lossless(&engines.executor, &bytes));
        assert_eq!(checked, Ok(()), "{name}");
    }
}

#[test]
fn logs_inflate_under_the_default_limits_and_as_many_zeros_do_not() {
    let inflated = |source: &str| {
        let bytes = script(&format!("head -c 310M < <({source}) | gzip"), b"");
        let file = Gzip::from_bytes(&bytes);
        file.map(|file| file.members[0].data.plain.len())
            .map_err(|error| error.kind())
    };
    assert_eq!(
        inflated("yes 'GET /index.html HTTP/1.1 200'"),
        Ok(310 << 20)
    );
    assert_eq!(inflated("cat /dev/zero"), Err(bytespec::ErrorKind::Limit));
}
