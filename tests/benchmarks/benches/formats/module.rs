//! The sections of a WebAssembly module, with its exports and the extent of each function.

use bytespec::prelude::*;
use bytespec_formats::wasm::{ModuleView, SectionContentView};
use wasmparser::Payload;

pub(crate) fn file() -> Vec<u8> {
    crate::shell::printed(
        r#"set -e; cd "$(mktemp -d)"; trap 'rm -r "$PWD"' EXIT
        for i in $(seq 5000); do echo "int step$i(int x) { return x * $i + 1; }"; done > a.c
        clang-22 --target=wasm32 -c a.c; wasm-ld-22 --no-entry --export-all --strip-all a.o -o a.wasm; cat a.wasm"#,
    )
}

pub(crate) fn ours(bytes: &[u8]) -> u64 {
    let sections = ModuleView::from_bytes(bytes)
        .unwrap()
        .sections()
        .into_iter();
    let sums = sections.map(|section| match section.content() {
        SectionContentView::Code(code) => code.bodies().iter().map(|body| body.code().len()).sum(),
        SectionContentView::Exports(exports) => exports
            .entries()
            .iter()
            .map(|export| export.name().text().to_str().unwrap().len())
            .sum(),
        _ => 0,
    });
    sums.sum::<usize>() as u64
}

pub(crate) fn theirs(bytes: &[u8]) -> u64 {
    let sums = wasmparser::Parser::new(0)
        .parse_all(bytes)
        .map(|payload| match payload.unwrap() {
            Payload::CodeSectionEntry(body) => body.as_bytes().len(),
            Payload::ExportSection(exports) => exports
                .into_iter()
                .map(|export| export.unwrap().name.len())
                .sum(),
            _ => 0,
        });
    sums.sum::<usize>() as u64
}
