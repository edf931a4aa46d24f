//! Numbers known as "r modulo m".

/// The integers that leave `remainder` when divided by `modulus`. A modulus of 0 is one exact value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Congruence {
    pub(crate) modulus: i128,
    pub(crate) remainder: i128,
}

/// A larger modulus is weakened to a divisor of this, so that two of them can be multiplied.
const MAX_MODULUS: u128 = 1 << 62;

fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Congruence {
    pub(crate) const ANY: Self = Self {
        modulus: 1,
        remainder: 0,
    };

    pub(crate) const fn exact(value: i128) -> Self {
        Self {
            modulus: 0,
            remainder: value,
        }
    }

    /// `remainder` plus any multiples of the steps.
    pub(crate) fn new(remainder: i128, steps: &[i128]) -> Self {
        let modulus = steps.iter().map(|step| step.unsigned_abs()).fold(0, gcd);
        let modulus = match modulus {
            0 => return Self::exact(remainder),
            1..=MAX_MODULUS => modulus.cast_signed(),
            _ => gcd(modulus, MAX_MODULUS).cast_signed(),
        };
        Self {
            modulus,
            remainder: remainder.rem_euclid(modulus),
        }
    }

    pub(crate) fn multiple_of(step: i128) -> Self {
        Self::new(0, &[step])
    }

    /// Any multiple of any of its values.
    pub(crate) fn multiples(self) -> Self {
        Self::new(0, &[self.modulus, self.remainder])
    }

    pub(crate) fn contains(self, value: i128) -> bool {
        match self.modulus {
            0 => value == self.remainder,
            modulus => value.rem_euclid(modulus) == self.remainder,
        }
    }

    /// The remainder that all of its values leave by a positive `divisor`, if they agree.
    pub(crate) fn remainder_by(self, divisor: i128) -> Option<i128> {
        (divisor > 0 && self.modulus % divisor == 0).then(|| self.remainder.rem_euclid(divisor))
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let sum = self.remainder.checked_add(other.remainder);
        sum.map_or(Self::ANY, |sum| {
            Self::new(sum, &[self.modulus, other.modulus])
        })
    }

    pub(crate) fn times(self, other: Self) -> Self {
        let product = || {
            let steps = [
                self.modulus.checked_mul(other.modulus)?,
                self.modulus.checked_mul(other.remainder)?,
                other.modulus.checked_mul(self.remainder)?,
            ];
            let remainder = self.remainder.checked_mul(other.remainder)?;
            Some(Self::new(remainder, &steps))
        };
        product().unwrap_or(Self::ANY)
    }

    pub(crate) fn scaled(self, factor: i128) -> Self {
        self.times(Self::exact(factor))
    }

    /// The number of low bits that are zero in all of its values, up to 62.
    pub(crate) fn zero_bits(self) -> u32 {
        (self.modulus | self.remainder).trailing_zeros().min(62)
    }

    /// Covers the values of both.
    pub(crate) fn join(self, other: Self) -> Self {
        let gap = self.remainder.checked_sub(other.remainder);
        gap.map_or(Self::ANY, |gap| {
            Self::new(self.remainder, &[self.modulus, other.modulus, gap])
        })
    }

    /// Covers the values that are in both, unless there are none.
    pub(crate) fn meet(self, other: Self) -> Option<Self> {
        for (exact, rest) in [(self, other), (other, self)] {
            if exact.modulus == 0 {
                return rest.contains(exact.remainder).then_some(exact);
            }
        }
        let (coarse, fine) = (self.min(other), self.max(other));
        let shared = Self::new(0, &[coarse.modulus, fine.modulus]).modulus;
        if (coarse.remainder - fine.remainder) % shared != 0 {
            return None;
        }
        let steps = coarse.modulus / shared;
        let common = (0..steps.min(256))
            .map(|step| fine.remainder + step * fine.modulus)
            .find(|&value| coarse.contains(value));
        Some(common.map_or(fine, |value| Self::new(value, &[fine.modulus * steps])))
    }
}
