//! The symbol table of this program.

use bytespec::prelude::*;
use bytespec_formats::elf::ElfView;
use object::read::elf::{FileHeader, Sym};

pub(crate) fn file() -> Vec<u8> {
    std::fs::read(std::env::current_exe().unwrap()).unwrap()
}

pub(crate) fn ours(bytes: &[u8]) -> u64 {
    let symbols = ElfView::from_bytes(bytes).unwrap().symbols().unwrap();
    symbols
        .map(|symbol| symbol.value() + symbol.name().unwrap().to_str().unwrap().len() as u64)
        .sum()
}

pub(crate) fn theirs(bytes: &[u8]) -> u64 {
    let header = object::elf::FileHeader64::<object::Endianness>::parse(bytes).unwrap();
    let order = header.endian().unwrap();
    let sections = header.sections(order, bytes).unwrap();
    let table = sections
        .symbols(order, bytes, object::elf::SHT_SYMTAB)
        .unwrap();
    let sums = table.iter().map(|symbol| {
        let name = str::from_utf8(symbol.name(order, table.strings()).unwrap()).unwrap();
        symbol.st_value(order) + name.len() as u64
    });
    sums.sum()
}
