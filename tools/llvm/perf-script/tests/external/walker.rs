//! Makes a trace of any program without hardware that records branches, by a random walk through its code.
//! The benchmarks use it too.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

const RECORDED_BRANCHES: usize = 32;
const RECORDED_FRAMES: usize = 127;
const LIBRARY: u64 = 0x7f00_0000_1000;
const KERNEL: u64 = 0xffff_ffff_8100_0000;

/// Where an instruction leads. A target is `None` if it is computed.
#[derive(Clone, Copy)]
enum Flow {
    Next,
    Conditional(u64),
    Jump(Option<u64>),
    Call(Option<u64>),
    Return,
    Trap,
}

/// What a trace is like.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    /// Whether samples have call stacks.
    pub(crate) has_stacks: bool,
    /// Whether some samples have lost or repeated branches, interrupts, broken stacks and weights.
    pub(crate) has_faults: bool,
    /// No call goes deeper.
    pub(crate) max_depth: usize,
}

pub(crate) struct Walker {
    /// For each byte from `start` on where an instruction starts, its flow and the address of the next.
    code: Vec<Option<(Flow, u64)>>,
    start: u64,
    functions: Vec<u64>,
    style: Style,
    random: fastrand::Rng,
    at: u64,
    returns: Vec<u64>,
    /// Newest first.
    branches: VecDeque<(u64, u64)>,
}

impl Walker {
    pub(crate) fn new(binary: &Path, style: Style) -> io::Result<Self> {
        let output = Command::new("llvm-objdump-22")
            .args(["--disassemble", "--no-show-raw-insn", "--section=.text"])
            .args(["--section=.text.split", "--section=.text.unlikely"])
            .arg(binary)
            .output()?;
        let hex = |word: &str| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok();
        let (mut listing, mut functions) = (Vec::new(), Vec::new());
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            let mut words = line.split_whitespace().filter(|&word| word != "notrack");
            let (Some(first), Some(mnemonic)) = (words.next(), words.next()) else {
                continue;
            };
            let Some(address) = first.strip_suffix(':').and_then(hex) else {
                functions.extend(hex(first));
                continue;
            };
            let flow = match (mnemonic, words.next().and_then(hex)) {
                ("callq", target) => Flow::Call(target),
                ("jmp" | "jmpq", target) => Flow::Jump(target),
                ("retq", _) => Flow::Return,
                ("ud2" | "int3" | "hlt", _) => Flow::Trap,
                (_, Some(target)) if mnemonic.starts_with('j') => Flow::Conditional(target),
                _ => Flow::Next,
            };
            listing.push((address, flow));
        }
        listing.sort_by_key(|&(address, _)| address);
        let [(start, _), .., (end, _)] = listing[..] else {
            return Err(io::Error::other(format!("no code in {}", binary.display())));
        };
        let mut code = vec![None; (end - start + 1) as usize];
        for (&(address, flow), &(next, _)) in listing.iter().zip(&listing[1..]) {
            code[(address - start) as usize] = Some((flow, next));
        }
        Ok(Self {
            code,
            start,
            functions,
            style,
            random: fastrand::Rng::with_seed(1),
            at: LIBRARY,
            returns: Vec::new(),
            branches: VecDeque::new(),
        })
    }

    /// Walks on, and prints a sample as perf does, with the binary's own addresses.
    pub(crate) fn sample(&mut self, out: &mut impl Write) -> io::Result<()> {
        for _ in 0..self.random.usize(100..300) {
            self.step();
        }
        let mut frames = vec![self.at];
        frames.extend(self.returns.iter().rev().take(RECORDED_FRAMES - 1));
        let mut branches = self.branches.clone();
        if self.style.has_faults && !branches.is_empty() {
            let (frame, branch) = (
                self.random.usize(..frames.len()),
                self.random.usize(..branches.len()),
            );
            match self.random.u8(..20) {
                0 if branches.len() > 2 => drop(branches.remove(branch)),
                1 => branches.insert(branch, branches[branch]),
                2 => branches.insert(branch, (KERNEL, branches[branch].1)),
                3 if frames.len() > 1 => drop(frames.remove(frame)),
                4 => frames[frame] = branches[branch].0,
                5 => frames.insert(0, KERNEL),
                6 => writeln!(out, "{}", self.random.u32(1..1000))?,
                _ => {}
            }
        }
        if self.style.has_stacks {
            frames
                .iter()
                .try_for_each(|frame| writeln!(out, "\t{frame:16x}"))?;
        } else {
            write!(out, " {:16x}", self.at)?;
        }
        for (from, to) in branches {
            write!(out, " {from:#x}/{to:#x}/P/-/-/{} ", self.random.u8(..40))?;
        }
        out.write_all(if self.style.has_stacks {
            b"\n\n"
        } else {
            b"\n"
        })
    }

    fn step(&mut self) {
        let is_deep = self.returns.len() >= self.style.max_depth;
        let offset = usize::try_from(self.at.wrapping_sub(self.start)).unwrap_or(usize::MAX);
        let Some(&Some((flow, next))) = self.code.get(offset) else {
            // A library, which now and then calls back.
            self.branch(LIBRARY);
            if self.returns.is_empty() || !is_deep && self.random.u8(..8) == 0 {
                self.returns.push(LIBRARY + 5);
                return self.enter(None);
            }
            return self.leave();
        };
        match flow {
            Flow::Next => self.at = next,
            // Each has a side that it prefers.
            Flow::Conditional(target) if self.random.u64(..8) < 1 + self.at % 6 => {
                self.branch(target)
            }
            Flow::Conditional(_) => self.at = next,
            Flow::Jump(target) => self.enter(target),
            Flow::Call(target) => {
                self.returns.push(next);
                self.enter(if is_deep { Some(LIBRARY) } else { target });
            }
            // Now and then the walk starts anew, or it would never get out of some recursions.
            Flow::Return if self.random.u8(..100) > 0 => self.leave(),
            Flow::Return | Flow::Trap => {
                self.returns.clear();
                self.branch(KERNEL);
            }
        }
    }

    fn enter(&mut self, target: Option<u64>) {
        let any = self.functions[self.random.usize(..self.functions.len())];
        self.branch(target.unwrap_or(any));
    }

    fn leave(&mut self) {
        let target = self.returns.pop().unwrap_or(LIBRARY);
        self.branch(target);
    }

    fn branch(&mut self, to: u64) {
        self.branches.truncate(RECORDED_BRANCHES - 1);
        self.branches.push_front((self.at, to));
        self.at = to;
    }
}
