//! LLVM once wrote build IDs without their padding, which misaligned the next profile's header.

use std::fs;

use bytespec::prelude::*;
use bytespec_formats::elf::ElfView;
use bytespec_formats::profraw::{BinaryId, RawFile};

use crate::common::Scratch;
use crate::corpus;

#[test]
fn llvm_merges_concatenated_profiles_with_ids_of_every_length() {
    let scratch = Scratch::new();
    scratch.write("empty.c", "void _start(void) {}\n");
    scratch.run("clang-22", "-c empty.c").ok();
    let name = "profraw/v10-le64-fe-basic.profraw";
    let sample = RawFile::from_bytes(&fs::read(corpus(name)).unwrap()).unwrap();
    scratch.write("plain", sample.to_bytes().unwrap());
    scratch.llvm("merge plain plain -o twice");
    let twice = scratch.llvm("show --all-functions --counts twice");

    for length in 1..=64 {
        let ids = [0x10, 0x80].map(|first: u8| {
            let bytes = (first..).take(length);
            bytes.map(|byte| format!("{byte:02x}")).collect::<String>()
        });
        let mut file = RawFile::default();
        for id in &ids {
            let link = format!("empty.o --build-id=0x{id} -o program");
            scratch.run("ld", &link).ok();
            let program = scratch.read("program");
            let noted = ElfView::from_bytes(&program).unwrap().build_id().unwrap();
            let mut id = BinaryId::default();
            id.bytes = noted.unwrap().to_vec();
            let mut profile = sample.profiles[0].clone();
            profile.binary_ids = vec![id];
            file.profiles.push(profile);
        }
        scratch.write("raw", file.to_bytes().unwrap());

        scratch.llvm("merge raw -o merged");
        let shown = scratch.llvm("show --all-functions --counts --binary-ids merged");
        let (counts, listed) = shown.split_once("Binary IDs: \n").unwrap();
        assert_eq!(Vec::from_iter(listed.lines()), ids, "length {length}");
        assert_eq!(counts, twice, "length {length}");
    }
}
