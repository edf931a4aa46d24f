//! Generates the module `capture`.

use bytespec_codegen::{Build, BuildError};

fn main() -> Result<(), BuildError> {
    Build::new("specs/capture.bspec")
        .crate_path("::binary")
        .module("parts.bspec", "crate::parts")
        .serde("::serde")
        .tests()
        .run()
}
