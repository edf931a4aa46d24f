//! The code of `extern` items, by name.

use alloc::collections::BTreeMap;
use alloc::string::String;
use core::fmt;

use super::calls::{self, Custom};
use super::traits::{Codec, Number, Type};
use crate::checksum::Checksum;
use crate::checksum::digest::Sum;
use crate::checksum::field::Starter;
use crate::codes::AnyCode;
use crate::via::codec::Via;

/// The code of `extern` items by their names in a spec, for the executor. A generated module has `externs()`.
#[derive(Clone, Default)]
pub struct Externs {
    types: BTreeMap<String, Via<'static>>,
    numbers: BTreeMap<String, AnyCode>,
    /// Each as it is without `terminated`, and with it.
    codecs: BTreeMap<String, [Via<'static>; 2]>,
    checksums: BTreeMap<String, Starter>,
}

impl Externs {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an `extern type`.
    #[must_use]
    pub fn with_type<T: Type>(mut self, name: &str) -> Self {
        self.types.insert(name.into(), calls::text::<T>());
        self
    }

    /// Adds an `extern number`.
    #[must_use]
    pub fn with_number<N: Number>(mut self, name: &str) -> Self {
        self.numbers.insert(name.into(), Custom::<N>::ANY);
        self
    }

    /// Adds an `extern codec`.
    #[must_use]
    pub fn with_codec<C: Codec>(mut self, name: &str) -> Self {
        self.codecs.insert(
            name.into(),
            [calls::codec::<C, false>(), calls::codec::<C, true>()],
        );
        self
    }

    /// Adds an `extern checksum`.
    #[must_use]
    pub fn with_checksum<C: Checksum<Output: Sum> + 'static>(mut self, name: &str) -> Self {
        self.checksums.insert(name.into(), calls::sum::<C>);
        self
    }
}

/// For the executor.
#[doc(hidden)]
impl Externs {
    pub fn text(&self, name: &str) -> Option<Via<'static>> {
        self.types.get(name).copied()
    }

    pub fn number(&self, name: &str) -> Option<AnyCode> {
        self.numbers.get(name).copied()
    }

    pub fn codec(&self, name: &str, is_terminated: bool) -> Option<Via<'static>> {
        Some(self.codecs.get(name)?[usize::from(is_terminated)])
    }

    pub fn checksum(&self, name: &str) -> Option<Starter> {
        self.checksums.get(name).copied()
    }
}

impl fmt::Debug for Externs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self
            .types
            .keys()
            .chain(self.numbers.keys())
            .chain(self.codecs.keys());
        f.debug_set()
            .entries(names.chain(self.checksums.keys()))
            .finish()
    }
}
