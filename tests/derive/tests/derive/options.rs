//! The options of the spec macros.

use std::collections::BTreeSet;

use bytespec::prelude::*;

#[test]
fn derive_reaches_every_owned_type() {
    bytespec::spec! {
        #![bytespec(derive(Eq, Hash, PartialOrd, ::core::cmp::Ord, Clone))]
        enum Kind: u8 { Plain, Marked }
        enum Open: u8 { Known, .. }
        bits Flags: u8 { urgent: 1, _: 7 }
        struct Item { kind: Kind, body: match kind { Kind::Plain => open: Open, Kind::Marked => flags: Flags } }
    }
    let items = [[1, 1], [0, 9], [1, 1]].map(|bytes| Item::from_bytes(&bytes).unwrap());
    let kinds: Vec<Kind> = BTreeSet::from(items).iter().map(|item| item.kind).collect();
    assert_eq!(kinds, [Kind::Plain, Kind::Marked]);
}

#[test]
fn constructors_take_the_stored_fields_in_order() {
    bytespec::spec! {
        #![bytespec(constructors)]
        enum Short: [u8; 3] { Abc = b"abc", .. }
        enum Closed: [u8; 2] { Ok = b"OK" }
        struct File { magic: u16 = 0x102 selects endian, tag: Short, len: u8, data: [u8; len], order: u8 if len > 0 }
    }
    let file = File::new(ByteOrder::Big, Short::from(*b"xyz"), vec![7], Some(8));
    assert_eq!(file.to_bytes().unwrap(), b"\x01\x02xyz\x01\x07\x08");
    assert_eq!(<[u8; 3]>::from(Short::Abc), *b"abc");
    assert_eq!(
        (Closed::try_from(*b"OK"), <[u8; 2]>::from(Closed::Ok)),
        (Ok(Closed::Ok), *b"OK")
    );
    assert!(Closed::try_from(*b"NO").is_err());
}

#[test]
fn a_spec_uses_a_bundled_one_with_no_copy() {
    bytespec::spec! {
        #![bytespec(owned_only)]
        use "rseq.bspec";
        struct Marked { mark: b"!" }
    }
    let bundled = bytespec_formats::BUNDLED
        .iter()
        .find(|format| format.name == "rseq");
    assert_eq!(SPEC[1], bundled.unwrap().files[0]);
    assert_eq!(Marked::default().to_bytes().unwrap(), b"!");
}
