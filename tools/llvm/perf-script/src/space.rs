//! Where the program is in each process.

use foldhash::HashMap;

use crate::binary::Binary;
use crate::trace::Mapping;

/// Linux gives no larger pid, which bounds the table of processes.
const MAX_PID: u32 = 1 << 22;

/// The program's place in one process.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Placement<'a> {
    /// The binary's addresses are `bias` below the process's.
    Binary {
        binary: &'a Binary,
        bias: u64,
    },
    Mapped {
        start: u64,
        length: u64,
    },
    Unknown,
}

impl Placement<'_> {
    /// How far the process's addresses are above the binary's.
    #[inline]
    pub(crate) fn bias(self) -> u64 {
        match self {
            Self::Binary { bias, .. } => bias,
            Self::Mapped { .. } | Self::Unknown => 0,
        }
    }

    #[inline]
    pub(crate) fn is_external(self, address: u64) -> bool {
        match self {
            Self::Binary { binary, bias } => {
                !binary.code().is_instruction(address.wrapping_sub(bias))
            }
            Self::Mapped { start, length } => address.wrapping_sub(start) >= length,
            Self::Unknown => false,
        }
    }
}

/// Follows the mappings of the binary, or else those of the first file that a process executes.
#[derive(Debug)]
pub(crate) struct AddressSpaces<'a> {
    binary: Option<&'a Binary>,
    first: Option<Mapping>,
    latest: Option<Placement<'a>>,
    by_pid: HashMap<u32, Placement<'a>>,
}

impl<'a> AddressSpaces<'a> {
    pub(crate) fn new(binary: Option<&'a Binary>) -> Self {
        Self {
            binary,
            first: None,
            latest: None,
            by_pid: HashMap::default(),
        }
    }

    pub(crate) fn add(&mut self, mapping: &Mapping) {
        let Some(pid) = mapping.pid.filter(|_| mapping.executable) else {
            return;
        };
        if let Some(placement) = self.placement_by(mapping) {
            self.latest = Some(placement);
            if pid <= MAX_PID {
                self.by_pid.insert(pid, placement);
            }
        }
    }

    fn placement_by(&mut self, mapping: &Mapping) -> Option<Placement<'a>> {
        if let Some(binary) = self.binary {
            let bias = binary.load_bias(mapping)?;
            return Some(Placement::Binary { binary, bias });
        }
        let first = self.first.get_or_insert_with(|| mapping.clone());
        (first.path == mapping.path && first.offset == mapping.offset).then_some(
            Placement::Mapped {
                start: mapping.address,
                length: mapping.length,
            },
        )
    }

    pub(crate) fn is_mapped(&self) -> bool {
        self.latest.is_some()
    }

    /// A process with no mapping of its own is taken for a fork of the last that had one.
    #[inline]
    pub(crate) fn placement(&self, pid: Option<u32>) -> Placement<'a> {
        let own = pid.and_then(|pid| self.by_pid.get(&pid).copied());
        own.or(self.latest).unwrap_or(match self.binary {
            Some(binary) => Placement::Binary { binary, bias: 0 },
            None => Placement::Unknown,
        })
    }
}
