//! The numbers that LLVM packs into a discriminator of DWARF.

/// How a binary's discriminators are to be read.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Discriminators {
    /// As they are, as with `-mllvm -enable-fs-discriminator`.
    Whole,
    /// As a block's number, then how often its loop was unrolled or vectorised, then more.
    Packed,
}

impl Discriminators {
    pub(crate) fn new(is_flow_sensitive: bool) -> Self {
        if is_flow_sensitive {
            Self::Whole
        } else {
            Self::Packed
        }
    }

    /// The part that a profile has.
    pub(crate) fn base(self, bits: u32) -> u32 {
        const PROBE: u32 = 0b111;
        const PROBE_HAS_BASE: u32 = 1 << 28;
        match self {
            Self::Whole => bits,
            // The call has a pseudo probe, whose number stands in unless there was room for both.
            Self::Packed if bits & PROBE == PROBE => match bits & PROBE_HAS_BASE {
                0 => bits >> 3 & 0xffff,
                _ => bits >> 16 & 0b111,
            },
            Self::Packed => split(bits).0,
        }
    }

    /// How many runs of its line one run of the instruction stands for.
    pub(crate) fn factor(self, bits: u32) -> u64 {
        match self {
            Self::Whole => 1,
            Self::Packed => split(split(bits).1).0.max(1).into(),
        }
    }
}

/// The lowest number, which takes 1, 7 or 14 bits, and the bits above it.
fn split(bits: u32) -> (u32, u32) {
    let low = bits >> 1 & 0x1f;
    match (bits & 1, bits & 0x40) {
        (1, _) => (0, bits >> 1),
        (_, 0) => (low, bits >> 7),
        _ => (bits >> 2 & 0xfe0 | low, bits >> 14),
    }
}
