//! GNU gettext's message catalogs.

use alloc::string::String;
use alloc::vec::Vec;

bytespec::include_spec!("mo.bspec");

impl Catalog {
    /// The forms of a message's translation. `original` is the singular, after any context.
    pub fn translation(&self, original: &str) -> Option<&[String]> {
        Some(&self.translations.get(self.index_of(original)?)?.forms)
    }

    /// [`translation`](Self::translation), to change it. The hash table stays valid.
    pub fn translation_mut(&mut self, original: &str) -> Option<&mut Vec<String>> {
        let index = self.index_of(original)?;
        Some(&mut self.translations.get_mut(index)?.forms)
    }

    fn index_of(&self, original: &str) -> Option<usize> {
        // Not a binary search: the order is that of the bytes, which in a legacy character set is
        // not that of the strings.
        self.originals
            .iter()
            .position(|message| message.forms.first().is_some_and(|form| form == original))
    }
}
