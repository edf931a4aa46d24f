//! The budget that reading and writing run under.

use crate::error::{Error, Result};

/// Bounds on what one call may use, so that any bytes are safe to read.
///
/// | Limit | Counts | Default |
/// |---|---|---|
/// | work | bytes of values visited, summed or inflated | 1 GiB, and 64 for each byte of input |
/// | memory | bytes of values kept; on writing, bytes of padding | 256 MiB, and 32 for each byte of input; or 512 for each, up to 1 GiB |
/// | depth | recursive fields inside one another | 128 |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    work: Option<u64>,
    memory: Option<u64>,
    depth: Option<u32>,
}

impl Limits {
    /// The defaults.
    pub const fn new() -> Self {
        Self {
            work: None,
            memory: None,
            depth: None,
        }
    }

    /// Sets the limit on work, whatever the size of the input.
    #[must_use]
    pub const fn work(self, bytes: u64) -> Self {
        Self {
            work: Some(bytes),
            ..self
        }
    }

    /// Sets the limit on memory, whatever the size of the input.
    #[must_use]
    pub const fn memory(self, bytes: u64) -> Self {
        Self {
            memory: Some(bytes),
            ..self
        }
    }

    /// Sets the limit on depth. Each level takes room on the stack.
    #[must_use]
    pub const fn depth(self, levels: u32) -> Self {
        Self {
            depth: Some(levels),
            ..self
        }
    }

    /// The limit on depth.
    #[inline]
    pub fn max_depth(self) -> u32 {
        self.depth.unwrap_or(128)
    }

    #[inline]
    pub(crate) fn budget(self, input_size: usize) -> Budget {
        let scaled = |base: u64, factor| {
            (input_size as u64)
                .saturating_mul(factor)
                .saturating_add(base)
        };
        // Logs inflate a few hundred times, and a run of one byte a thousand.
        let memory = || scaled(256 << 20, 32).max(scaled(0, 512).min(1 << 30));
        Budget {
            work: self.work.unwrap_or(scaled(1 << 30, 64)),
            memory: self.memory.unwrap_or_else(memory),
            depth: self.max_depth(),
        }
    }
}

/// What is left of the limits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    pub(crate) work: u64,
    pub(crate) memory: u64,
    pub(crate) depth: u32,
}

impl Budget {
    /// For bytes that were read under a budget before.
    pub(crate) const UNLIMITED: Self = Self {
        work: u64::MAX,
        memory: u64::MAX,
        depth: u32::MAX,
    };

    #[inline(always)]
    pub(crate) fn spend_work(&mut self, amount: u64) -> Result<()> {
        self.work = self
            .work
            .checked_sub(amount)
            .ok_or_else(|| Error::limit("work"))?;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn spend_memory(&mut self, amount: u64) -> Result<()> {
        self.memory = self
            .memory
            .checked_sub(amount)
            .ok_or_else(|| Error::limit("memory"))?;
        Ok(())
    }

    #[inline]
    pub(crate) fn descend(&mut self) -> Result<()> {
        self.depth = self
            .depth
            .checked_sub(1)
            .ok_or_else(|| Error::limit("depth"))?;
        Ok(())
    }
}
