use bytespec::prelude::*;
use bytespec_formats::mo::Catalog;

use crate::json;
use crate::support::{assert_unchanged, installed, judge, sample};

const LITTLE_MAGIC: &[u8] = b"\xde\x12\x04\x95";
const ADDITION: &str = " and then some";

fn source(bytes: &[u8]) -> String {
    judge(&["msgunfmt", "--no-wrap", "{}"], bytes)
}

#[test]
fn real_files_come_back_unchanged() {
    assert_unchanged("mo", &installed(&["coreutils"], LITTLE_MAGIC));
}

#[test]
fn a_translation_is_lengthened() {
    let real = installed(&["coreutils"], LITTLE_MAGIC)
        .into_iter()
        .step_by(8);
    for path in real.chain(["mo/big-templates.mo", "mo/latin1-no-hash.mo"].map(sample)) {
        let bytes = std::fs::read(path).unwrap();
        let mut catalog = Catalog::from_bytes(&bytes).unwrap();
        let is_word = |text: &str| !text.is_empty() && text.chars().all(char::is_alphabetic);
        let index = catalog
            .originals
            .iter()
            .position(|message| is_word(&message.forms[0]))
            .unwrap();
        let original = catalog.originals[index].forms[0].clone();
        let translation = &mut catalog.translation_mut(&original).unwrap()[0];
        translation.push_str(ADDITION);
        let through_json = json::edit("mo", &bytes, |file| {
            file["translations"][index]["forms"][0] = translation.as_str().into();
        });
        let edited = catalog.to_bytes().unwrap();
        assert!(through_json == edited);
        let after = source(&edited);
        assert!(after.contains(ADDITION) && after.replacen(ADDITION, "", 1) == source(&bytes));
    }
}

#[test]
fn the_byte_order_is_changed() {
    let bytes = std::fs::read("/usr/share/locale/de/LC_MESSAGES/coreutils.mo").unwrap();
    let mut catalog = Catalog::from_bytes(&bytes).unwrap();
    catalog.endian = ByteOrder::Big;
    let edited = catalog.to_bytes().unwrap();
    assert!(!edited.starts_with(LITTLE_MAGIC) && source(&edited) == source(&bytes));
}
