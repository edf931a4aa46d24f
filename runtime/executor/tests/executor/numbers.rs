//! The spelling of numbers that are not simply whole bytes.

use bytespec_executor::testing;
use serde_json::json;

use crate::format;
use crate::lossless::{assert_hex, bytes, edited};

const LENGTH: &str = "number Length { { _: u1 = 0, value: u7 }, { _: u8 = 0x82, value: u16 } }";

#[test]
fn other_forms_and_skipped_bits_come_back() {
    for (members, file) in [
        ("a: u3, _: u5", "35"),
        ("n: u2, a: [u3; n], align 1", "6f"),
        ("a: u4, b: Length, align 1", "1 820002 f"),
        ("a: u4, b: [Length; 3], c: u4", "1 05 820005 06 f"),
        ("endian little, a: u4, b: uleb128, c: u4", "21 08 f0"),
        ("a: zigzag(uleb128)", "8300"),
        ("a: hex within 4, b: decimal", "20314620 303037"),
    ] {
        let format = format(&format!("endian big; struct S {{ {members} }} {LENGTH}"));
        assert_hex(&edited(&format, file, |_| {}), file);
        assert_eq!(
            testing::lossless(&format, &bytes(file)),
            Ok(()),
            "{members}"
        );
    }
}

#[test]
fn an_edited_number_keeps_its_form() {
    let members = "a: u4, b: Length, _: u4, c: decimal";
    let format = format(&format!("endian big; struct S {{ {members} }} {LENGTH}"));
    let set = |key: &str| edited(&format, "1 820002 f 303037", |json| json[key] = json!(12));
    assert_hex(&set("a"), "c 820002 f 303037");
    assert_hex(&set("b"), "1 82000c f 303037");
    assert_hex(&set("c"), "1 820002 f 303132");
}
