//! Where a binary's instructions start, and which of them change the flow.

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind};

/// What llvm-profgen puts in the place of an external address.
pub(crate) const EXTERNAL: u64 = 1;

/// No linker leaves more than this between two sections that belong together.
const MAX_PADDING: usize = 256;

/// What starts at a byte of code: the size of an instruction, or 0, and some flags.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Mark(u8);

impl Mark {
    const NOTHING: Self = Self(0);
    const SIZE: u8 = 0x0f;
    const CALL: u8 = 0x10;
    const RETURN: u8 = 0x20;
    /// One of a function's first two instructions, a return, or the instruction before one.
    const FRAME_EDGE: u8 = 0x40;

    fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }
}

/// An executable section.
pub(super) struct Text<'a> {
    pub(super) address: u64,
    pub(super) bytes: &'a [u8],
    /// Decoding starts afresh at each of these addresses, and skips what comes before the first.
    pub(super) labels: Vec<u64>,
}

#[derive(Debug)]
struct Stretch {
    address: u64,
    marks: Vec<Mark>,
}

#[derive(Debug, Default)]
pub(crate) struct Code {
    /// In order, and apart.
    stretches: Vec<Stretch>,
    /// The calls, returns and direct unconditional jumps, in order. llvm-profgen lets a range run over
    /// an indirect jump.
    barriers: Vec<u64>,
}

impl Code {
    /// `texts` are in order and apart, and none wraps around the address space.
    pub(super) fn decode(texts: Vec<Text<'_>>, function_starts: &[u64]) -> Self {
        let mut code = Self::default();
        let mut sweep = Sweep {
            function_starts,
            previous: None,
            previous_starts_function: false,
            edges: Vec::new(),
            barriers: Vec::new(),
        };
        for text in texts {
            code.push(sweep.decode(text));
        }
        for edge in sweep.edges {
            if let Some((stretch, offset)) = code.locate(edge) {
                code.stretches[stretch].marks[offset].0 |= Mark::FRAME_EDGE;
            }
        }
        code.barriers = sweep.barriers;
        code
    }

    /// Joins sections that only padding parts, so that most binaries need no search.
    fn push(&mut self, stretch: Stretch) {
        match self.stretches.last_mut() {
            Some(last)
                if stretch.address - last.address - last.marks.len() as u64
                    <= MAX_PADDING as u64 =>
            {
                let offset = (stretch.address - last.address) as usize;
                last.marks.resize(offset, Mark::NOTHING);
                last.marks.extend(stretch.marks);
            }
            _ => self.stretches.push(stretch),
        }
    }

    #[inline]
    fn locate(&self, address: u64) -> Option<(usize, usize)> {
        let index = self
            .stretches
            .partition_point(|stretch| stretch.address <= address)
            .checked_sub(1)?;
        let stretch = &self.stretches[index];
        let offset = usize::try_from(address - stretch.address).ok()?;
        (offset < stretch.marks.len()).then_some((index, offset))
    }

    #[inline]
    fn mark(&self, address: u64) -> Mark {
        self.locate(address)
            .map_or(Mark::NOTHING, |(stretch, offset)| {
                self.stretches[stretch].marks[offset]
            })
    }

    #[inline]
    pub(crate) fn is_instruction(&self, address: u64) -> bool {
        self.mark(address) != Mark::NOTHING
    }

    #[inline]
    pub(crate) fn is_frame_edge(&self, address: u64) -> bool {
        self.mark(address).has(Mark::FRAME_EDGE)
    }

    pub(crate) fn is_call(&self, address: u64) -> bool {
        self.mark(address).has(Mark::CALL)
    }

    pub(crate) fn is_return(&self, address: u64) -> bool {
        self.mark(address).has(Mark::RETURN)
    }

    /// The address itself, or [`EXTERNAL`].
    #[inline]
    pub(crate) fn or_external(&self, address: u64) -> u64 {
        if self.is_instruction(address) {
            address
        } else {
            EXTERNAL
        }
    }

    /// The instruction before the one at `address`, if that is a call.
    #[inline]
    pub(crate) fn call_before(&self, address: u64) -> Option<u64> {
        let (stretch, offset) = self.locate(address)?;
        let before = self.stretches[stretch].marks[..offset].iter().rev();
        let mut before = before.take(2 * MAX_PADDING).zip(1..);
        let (mark, distance) = before.find(|(mark, _)| **mark != Mark::NOTHING)?;
        mark.has(Mark::CALL).then_some(address - distance)
    }

    /// The address and the size of each instruction that starts in `range`.
    pub(crate) fn instructions(&self, range: Range<u64>) -> impl Iterator<Item = (u64, u8)> {
        let Range { start, end } = range;
        let after = self
            .stretches
            .partition_point(|stretch| stretch.address <= start);
        let stretches = self.stretches[after.saturating_sub(1)..].iter();
        stretches
            .take_while(move |stretch| stretch.address < end)
            .flat_map(move |Stretch { address, marks }| {
                let offset = |at: u64| at.saturating_sub(*address).min(marks.len() as u64) as usize;
                (offset(start)..offset(end))
                    .filter(|&offset| marks[offset] != Mark::NOTHING)
                    .map(move |offset| (address + offset as u64, marks[offset].0 & Mark::SIZE))
            })
    }

    /// Whether the code can run from `start` to `end` without a taken branch.
    pub(crate) fn falls_through(&self, start: u64, end: u64) -> bool {
        let next = self.barriers.partition_point(|&barrier| barrier < start);
        start <= end
            && self
                .barriers
                .get(next)
                .is_none_or(|&barrier| barrier >= end)
    }
}

/// One pass over all instructions, by rising address.
struct Sweep<'a> {
    /// In order. Those behind the pass are cut off.
    function_starts: &'a [u64],
    previous: Option<u64>,
    previous_starts_function: bool,
    edges: Vec<u64>,
    barriers: Vec<u64>,
}

impl Sweep<'_> {
    fn decode(&mut self, text: Text<'_>) -> Stretch {
        const LOCK: u8 = 0xf0;
        let Text { address, bytes, .. } = text;
        let mut marks = vec![Mark::NOTHING; bytes.len()];
        let mut starts: Vec<usize> = text
            .labels
            .iter()
            .filter_map(|label| usize::try_from(label.checked_sub(address)?).ok())
            .filter(|&offset| offset < bytes.len())
            .chain([bytes.len()])
            .collect();
        starts.sort_unstable();

        let mut decoder = Decoder::new(64, bytes, DecoderOptions::NO_INVALID_CHECK);
        for pair in starts.windows(2) {
            let mut offset = pair[0];
            while offset < pair[1] && decoder.set_position(offset).is_ok() {
                let instruction = decoder.decode();
                if instruction.is_invalid() {
                    offset += 1;
                    continue;
                }
                let flags = self.visit(address + offset as u64, &instruction);
                // LLVM takes this prefix for an instruction of its own, and some code jumps over it.
                let length = if bytes[offset] == LOCK {
                    1
                } else {
                    instruction.len()
                };
                marks[offset] = Mark(flags | length as u8);
                offset += length;
            }
        }
        Stretch { address, marks }
    }

    /// Gives the flags that the instruction has by itself.
    fn visit(&mut self, address: u64, instruction: &Instruction) -> u8 {
        let returns = matches!(
            instruction.mnemonic(),
            Mnemonic::Ret | Mnemonic::Retf | Mnemonic::Iret | Mnemonic::Iretd | Mnemonic::Iretq
        );
        let leaves = match instruction.mnemonic() {
            Mnemonic::Call => true,
            Mnemonic::Jmp => instruction.op0_kind() == OpKind::NearBranch64,
            _ => returns,
        };
        while let [passed, rest @ ..] = self.function_starts
            && *passed < address
        {
            self.function_starts = rest;
        }
        let starts_function = self.function_starts.first() == Some(&address);

        if leaves {
            self.barriers.push(address);
        }
        if returns {
            self.edges.extend(self.previous);
        }
        if returns || starts_function || self.previous_starts_function {
            self.edges.push(address);
        }
        self.previous = Some(address);
        self.previous_starts_function = starts_function;
        match instruction.mnemonic() {
            Mnemonic::Call => Mark::CALL,
            _ if returns => Mark::RETURN,
            _ => 0,
        }
    }
}
