//! What an offset points to, and how a reader finds that out.

/// The value of an offset that `points`: an owner, and a place inside it.
///
/// The writer turns it into a number once it knows where the owner is, so it holds through any edit that keeps the owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    /// The value of the owner's `anchor`, or 0 for the start of the file.
    pub owner: u64,
    /// The number of bytes from there.
    pub offset: u64,
}

impl Target {
    /// The place `offset` bytes after the anchor whose value is `owner`.
    pub const fn new(owner: u64, offset: u64) -> Self {
        Self { owner, offset }
    }
}

/// For generated code and the executor.
#[doc(hidden)]
impl Target {
    /// The position that a number counts to from `base`, modulo 2^64, with no owner.
    #[inline]
    pub fn counted(number: impl Into<i128>, base: u64, is_back: bool) -> Self {
        let distance = number.into() as u64;
        match is_back {
            true => Self::new(0, base.wrapping_sub(distance)),
            false => Self::new(0, base.wrapping_add(distance)),
        }
    }

    /// The same position as the name that an anchor there has, if it can have one. Unless one is there, a writer
    /// refuses this until it is [`owned`](Self::owned).
    #[inline]
    pub fn named(number: impl Into<i128>, base: u64, is_back: bool) -> Self {
        let (number, sign) = (number.into(), if is_back { -1 } else { 1 });
        match u64::try_from(i128::from(base) + sign * number + 1) {
            Ok(owner @ 1..) => Self::new(owner, 0),
            _ => Self::counted(number, base, is_back),
        }
    }

    /// Gives what was [`named`](Self::named) to the last anchor that is not after it. `names` has them in order, and
    /// nothing owns what is past the `end`.
    #[must_use]
    pub fn owned(self, names: &[u64], end: usize) -> Self {
        let Some(position) = self.owner.checked_sub(1) else {
            return self;
        };
        match names[..names.partition_point(|&name| name <= self.owner)].last() {
            Some(&owner) if position <= end as u64 => Self::new(owner, self.owner - owner),
            _ => Self::new(0, position),
        }
    }

    /// The executor's form, which is that of a `bits`.
    pub fn to_bits(self) -> i128 {
        i128::from(self.owner) << 64 | i128::from(self.offset)
    }

    /// The reverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: i128) -> Self {
        Self::new((bits >> 64) as u64, bits as u64)
    }
}

/// A part of a value that has to do with anchors.
#[derive(Debug)]
pub enum Link<'v> {
    /// An anchor's name.
    Anchor(u64),
    /// An offset that `points`.
    Offset(&'v mut Target),
}

/// Is shown each [`Link`] of a value, apart from those in decoded bytes.
pub type Links<'f> = dyn FnMut(Link<'_>) + 'f;

/// Gives each offset in a value its owner. Without an allocator, only those that point right at an anchor have one.
pub fn find_owners<T>(mut _value: T, _end: usize, _visit: impl Fn(&mut T, &mut Links<'_>)) -> T {
    #[cfg(feature = "alloc")]
    {
        let mut names = alloc::vec::Vec::new();
        _visit(&mut _value, &mut |link| {
            if let Link::Anchor(name) = link {
                names.push(name);
            }
        });
        names.sort_unstable();
        _visit(&mut _value, &mut |link| {
            if let Link::Offset(target) = link {
                *target = target.owned(&names, _end);
            }
        });
    }
    _value
}
