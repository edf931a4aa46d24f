//! Layouts against the fact sheet, and headers against C compilers and the kernel.

mod c_headers;
mod fact_sheet;

use bytespec_front::ir::Spec;

fn bundled(name: &str) -> Spec {
    let found = bytespec_formats::BUNDLED
        .iter()
        .find(|spec| spec.name == name);
    bytespec_front::compile_files(found.unwrap().files).unwrap()
}
