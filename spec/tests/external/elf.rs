use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use bytespec::prelude::*;
use bytespec_formats::elf::{Elf, ElfView, SectionIndex};

use crate::engines::Engines;
use crate::json;
use crate::support::{assert_unchanged, installed, judge, run, says, script};

const MAGIC: &[u8] = b"\x7fELF";
const PACKAGES: [&str; 3] = ["libc6", "libc6-i386", "libc6-s390x-cross"];
/// `readelf` skips this file's note, which lacks its last padding.
const ODD_ID: &str = "notes-be32-ppc-oddid.elf";

fn corpus() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/elf");
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().unwrap() != "txt")
        .collect()
}

/// The C library in both classes and orders, and the corpus.
fn varied_files() -> Vec<Vec<u8>> {
    let libraries = installed(&PACKAGES, MAGIC)
        .into_iter()
        .filter(|path| path.ends_with("libc.so.6"));
    let paths = libraries
        .chain(corpus())
        .filter(|path| !path.ends_with(ODD_ID));
    paths.map(|path| fs::read(path).unwrap()).collect()
}

fn readelf_build_id(bytes: &[u8]) -> Option<String> {
    let notes = judge(&["readelf", "--notes", "{}"], bytes);
    Some(
        notes
            .split_once("Build ID: ")?
            .1
            .split_whitespace()
            .next()?
            .into(),
    )
}

#[test]
fn real_files_come_back_unchanged() {
    assert_unchanged("elf", &[installed(&PACKAGES, MAGIC), corpus()].concat());
}

#[test]
fn build_ids_agree_with_readelf() {
    for bytes in varied_files() {
        let id = ElfView::from_bytes(&bytes).unwrap().build_id().unwrap();
        assert_eq!(id.map(json::hex), readelf_build_id(&bytes));
    }
}

#[test]
fn symbols_agree_with_readelf() {
    for bytes in varied_files() {
        let elf = ElfView::from_bytes(&bytes).unwrap();
        let symbols: Vec<_> = elf
            .dynamic_symbols()
            .unwrap()
            .chain(elf.symbols().unwrap())
            .collect();
        let listing = judge(
            &["readelf", "--wide", "--syms", "--sym-base=10", "{}"],
            &bytes,
        );
        let rows = listing
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>());
        let rows: Vec<_> = rows
            .filter(|row| row.len() >= 7 && row[0].ends_with(':') && row[0] != "Num:")
            .collect();
        assert_eq!(symbols.len(), rows.len());
        for (symbol, row) in symbols.iter().zip(rows) {
            assert_eq!(symbol.value(), u64::from_str_radix(row[1], 16).unwrap());
            assert_eq!(symbol.size().to_string(), row[2]);
            let name = symbol.name().unwrap().to_string();
            let has_name = |word: &&str| word.split('@').next() == Some(&name);
            assert!(
                name.is_empty() || row.iter().any(has_name),
                "{name}: {row:?}"
            );
        }
    }
}

#[test]
fn a_build_id_is_changed_in_place() {
    for bytes in varied_files() {
        let mut elf = Elf::from_bytes(&bytes).unwrap();
        let Some(old) = elf.build_id().unwrap() else {
            continue;
        };
        let new: Vec<u8> = old.iter().map(|byte| !byte).collect();
        elf.set_build_id(&new).unwrap();
        let edited = elf.to_bytes().unwrap();
        assert_eq!(readelf_build_id(&edited), Some(json::hex(&new)));
        assert_eq!(
            bytes
                .iter()
                .zip(&edited)
                .filter(|(old, new)| old != new)
                .count(),
            old.len()
        );
        if bytes.len() < 1 << 16 {
            let through_json = json::edit("elf", &bytes, |file| {
                let table = if elf.section_count == 0 {
                    "segments"
                } else {
                    "sections"
                };
                let lists = json::array(&mut file[table])
                    .iter_mut()
                    .filter_map(|entry| entry.get_mut("notes"));
                let note = lists
                    .flat_map(json::array)
                    .find(|note| note["descriptor"] == json::hex(&old));
                note.unwrap()["descriptor"] = json::hex(&new).into();
            });
            assert_eq!(through_json, edited);
        }
    }
}

#[test]
fn an_object_with_more_sections_than_the_header_can_count() {
    const COUNT: usize = 0xff10;
    let folder = tempfile::tempdir().unwrap();
    let (source, object) = (folder.path().join("many.s"), folder.path().join("many.o"));
    let mut text = String::new();
    for index in 0..COUNT {
        writeln!(text, ".section .s{index},\"a\"").unwrap();
    }
    fs::write(&source, text + "last: .byte 7\n").unwrap();
    run("as", &[&source, Path::new("-o"), &object]);
    let bytes = fs::read(object).unwrap();
    assert!(Engines::new("elf").unwrap().rewrite(&bytes).unwrap() == bytes);

    let elf = ElfView::from_bytes(&bytes).unwrap();
    assert_eq!((elf.section_count(), elf.names_index()), (0, 0xffff));
    let section = elf.section(&format!(".s{}", COUNT - 1)).unwrap().unwrap();
    assert_eq!(elf.section_bytes(&section).unwrap(), [7]);
    assert_eq!(
        elf.symbols().unwrap().last().unwrap().section(),
        SectionIndex::Extended
    );
}

#[test]
fn a_section_of_an_object_grows_and_it_still_links() {
    let source =
        b"const char text[] = \"hi\"; int puts(const char *); int main(void) { puts(text); }";
    let object = script("gcc -x c -c in -o a.o; cat a.o", source);
    let grown = json::edit("elf", &object, |file| {
        let mut sections = json::array(&mut file["sections"]).iter_mut();
        let constants = sections
            .find(|section| section["name"] == ".rodata")
            .unwrap();
        constants["data"] = json::hex(b"a longer text\0").into();
    });
    assert_eq!(
        says("cp in a.o; gcc a.o; ./a.out", &grown),
        "a longer text\n"
    );
}

#[test]
fn relocations_and_dynamic_entries_agree_with_readelf() {
    for bytes in varied_files() {
        let sections = ElfView::from_bytes(&bytes).unwrap().sections().unwrap();
        let relocations = sections
            .iter()
            .flat_map(|section| section.relocations().unwrap())
            .flatten();
        let listed = says("readelf -W -r in | awk '$3 ~ /^R_/ { print $1 }'", &bytes);
        let listed = listed
            .lines()
            .map(|offset| u64::from_str_radix(offset, 16).unwrap());
        assert!(relocations.map(|relocation| relocation.offset()).eq(listed));

        let entries = sections
            .iter()
            .flat_map(|section| section.dynamic().unwrap())
            .flatten();
        let needed = entries.filter(|entry| entry.number() == 1).count();
        if sections.iter().next().is_some() {
            assert_eq!(
                needed,
                says("readelf -d in", &bytes).matches("(NEEDED)").count()
            );
        }
    }
}
