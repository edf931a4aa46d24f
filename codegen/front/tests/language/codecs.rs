//! Mistakes in codecs and checksums.

crate::mistakes! {
    misspelt_codec: 801, "struct A { x: u8 via zlip }";
    codec_without_its_key: 305, "struct A { x: u8 via xor }";
    key_too_large_for_a_byte: 302, "struct A { x: u8 via xor(256) }";
    escape_that_is_not_escaped: 305, r#"struct A { x: utf8 via escaped(1, b"a", b"b") }"#;
    pool_outside_decoded_bytes: 802,
        "struct A { n: u8, p: pool within n, b: B(p) via zlib }\nstruct B(p: pool) { o: u8, s: cstr at o in p }";
    codec_that_runs_to_the_end: 415, "struct A { x: u8 via base64, y: u8 }";
    crc_without_polynomial: 803, "checksum c = crc(width: 8);";
    misspelt_crc_setting: 803, "checksum c = crc(width: 8, poly: 7, xorout: 0);";
    polynomial_wider_than_its_crc: 302, "checksum c = crc(width: 8, poly: 0x107);";
    misspelt_catalogue_name: 204, "struct A { x: u8, c: u16 = crc16_modbu(x) }";
    digest_in_a_number: 312, "struct A { x: u8, c: u64 = sha1(x) }";
    seeded_digest: 312, "struct A { x: u8, c: [u8; 16] = md5(seed(1), x) }";
}
