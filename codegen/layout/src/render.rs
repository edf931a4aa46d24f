//! What a selection can be shown as.

use crate::c::{self, Header};
use crate::selection::Selection;
use crate::{markdown, table};

impl Selection<'_> {
    /// The layouts as tables of plain text.
    pub fn table(&self) -> String {
        table::render(self)
    }

    /// The layouts as a reference page, with the spec's docs, enums and `bits` types.
    pub fn markdown(&self) -> String {
        markdown::render(self)
    }

    /// A C header for the structs that have a fixed size.
    pub fn c_header(&self) -> Header {
        c::render(self)
    }
}
