//! Sizes that are added up while the user's crate compiles.

use crate::layout::Layout;

/// The sizes that some bytes can have.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// None is smaller.
    pub min: u64,
    remainder: u64,
    /// Each is `remainder` plus a multiple of this, so 0 means one exact size.
    modulus: u64,
}

const fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Sizes {
    /// Nothing is known.
    pub const ANY: Self = Self::new(0, 0, 1);

    /// At least `min`, and `remainder` plus a multiple of `modulus`.
    pub const fn new(min: u64, remainder: u64, modulus: u64) -> Self {
        let remainder = if modulus == 0 {
            remainder
        } else {
            remainder % modulus
        };
        Self {
            min,
            remainder,
            modulus,
        }
    }

    /// One size.
    pub const fn exact(size: u64) -> Self {
        Self::new(size, size, 0)
    }

    /// Those of a type.
    pub const fn of<T: Layout>() -> Self {
        Self::new(T::MIN_SIZE, T::SIZE_MODULO.0, T::SIZE_MODULO.1)
    }

    /// Those of a type, without asking for its `SIZE_MODULO`, which may depend on the asker's sizes.
    pub const fn bounds_of<T: Layout>() -> Self {
        match T::SIZE {
            Some(size) => Self::exact(size),
            None => Self::new(T::MIN_SIZE, 0, 1),
        }
    }

    /// These bytes, and then others.
    #[must_use]
    pub const fn then(self, next: Self) -> Self {
        let modulus = gcd(self.modulus, next.modulus);
        Self::new(
            self.min + next.min,
            self.remainder + next.remainder,
            modulus,
        )
    }

    /// These bytes, or others.
    #[must_use]
    pub const fn or(self, other: Self) -> Self {
        let gap = self.remainder.abs_diff(other.remainder);
        let min = if self.min < other.min {
            self.min
        } else {
            other.min
        };
        Self::new(
            min,
            self.remainder,
            gcd(gcd(self.modulus, other.modulus), gap),
        )
    }

    /// `count` elements of these sizes.
    #[must_use]
    pub const fn times(self, count: u64) -> Self {
        let modulus = if count == 0 { 0 } else { self.modulus };
        Self::new(self.min * count, self.remainder * count, modulus)
    }

    /// Any number of elements of these sizes.
    #[must_use]
    pub const fn repeated(self) -> Self {
        Self::new(0, 0, gcd(self.modulus, self.remainder))
    }

    /// These bytes, padded to a multiple of `to`.
    #[must_use]
    pub const fn aligned(self, to: u64) -> Self {
        let min = self.min.next_multiple_of(to);
        if self.modulus.is_multiple_of(to) {
            Self::new(min, self.remainder.next_multiple_of(to), self.modulus)
        } else {
            Self::new(min, 0, to)
        }
    }

    /// The size, if there is only one.
    pub const fn size(self) -> Option<u64> {
        if self.modulus == 0 {
            Some(self.remainder)
        } else {
            None
        }
    }

    /// As [`Layout::SIZE_MODULO`].
    pub const fn modulo(self) -> (u64, u64) {
        (self.remainder, self.modulus)
    }

    /// Whether this is the only size.
    pub const fn is(self, size: u64) -> bool {
        self.modulus == 0 && self.remainder == size
    }

    /// Whether every size is a multiple of `to`.
    pub const fn is_multiple_of(self, to: u64) -> bool {
        self.modulus.is_multiple_of(to) && self.remainder.is_multiple_of(to)
    }
}
