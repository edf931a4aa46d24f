//! A profile's names by their hashes.

use foldhash::HashMap;

use crate::profile::Profile;

/// Finds a profile's names by their hashes.
pub(crate) struct NameIndex<'a>(HashMap<u64, &'a [u8]>);

impl<'a> NameIndex<'a> {
    pub(crate) fn of(profile: &'a Profile) -> Self {
        let functions = profile.functions.iter().map(|function| &function.name);
        let names = functions.chain(&profile.vtable_names);
        Self(names.map(|name| (name.md5(), name.as_bytes())).collect())
    }

    pub(crate) fn get(&self, md5: u64) -> Option<&'a [u8]> {
        self.0.get(&md5).copied()
    }
}
