//! Everything that a call can be told.

use crate::endian::Endian;
use crate::limits::Limits;
use crate::order::Unset;

/// A byte order, parameters and limits, for the calls whose names end in `_with`.
///
/// A type takes a byte order exactly when its spec leaves that open, and parameters exactly when it
/// declares some. The compiler checks both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<O = Unset, P = ()> {
    pub(crate) order: O,
    pub(crate) params: P,
    pub(crate) limits: Limits,
}

impl Options {
    /// No byte order, no parameters and the default limits.
    pub const fn new() -> Self {
        Self {
            order: Unset,
            params: (),
            limits: Limits::new(),
        }
    }
}

impl<O, P> Options<O, P> {
    /// Sets the byte order.
    pub fn endian<E: Endian>(self, order: E) -> Options<E, P> {
        Options {
            order,
            params: self.params,
            limits: self.limits,
        }
    }

    /// Sets the parameters.
    pub fn params<Q>(self, params: Q) -> Options<O, Q> {
        Options {
            order: self.order,
            params,
            limits: self.limits,
        }
    }

    /// Sets the limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}
