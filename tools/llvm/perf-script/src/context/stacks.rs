//! Stacks of callers, each known by a number.

use foldhash::HashMap;

use crate::binary::{Code, EXTERNAL};

/// The calls that are under way, without the function that is running.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Stack(u32);

impl Stack {
    pub(super) const EMPTY: Self = Self(0);
    /// Branches are missing from the sample, so nothing is known of the callers before that.
    const LOST: Self = Self(1);
}

/// Stands for the call of a return that comes back after no call. It is in no context.
const NO_CALL: u64 = 0;

/// What going back over a branch does to the callers.
#[derive(Debug, Clone, Copy)]
pub(super) enum Undo {
    Jump,
    /// The call at this address has not been made yet.
    Call(u64),
    /// The call at this address is under way again.
    Return(u64),
    Gap,
}

impl Undo {
    /// Either address may be [`EXTERNAL`].
    pub(super) fn branch(code: &Code, from: u64, to: u64) -> Self {
        let call = if to == EXTERNAL {
            Some(EXTERNAL)
        } else {
            code.call_before(to)
        };
        match call {
            Some(call) if from == EXTERNAL => Self::Return(call),
            _ if from == EXTERNAL || code.is_call(from) => Self::Call(from),
            _ if code.is_return(from) => Self::Return(call.unwrap_or(NO_CALL)),
            _ => Self::Jump,
        }
    }
}

#[derive(Debug)]
pub(super) struct Stacks {
    /// The innermost call of each, and the stack around it.
    calls: Vec<(u64, Stack)>,
    by_call: HashMap<(u64, Stack), Stack>,
    scratch: Vec<u64>,
}

impl Stacks {
    pub(super) fn new() -> Self {
        Self {
            calls: vec![(EXTERNAL, Stack::EMPTY), (EXTERNAL, Stack::LOST)],
            by_call: HashMap::default(),
            scratch: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.calls.len()
    }

    pub(super) fn clear(&mut self) {
        self.calls.truncate(2);
        self.by_call.clear();
    }

    /// The stack of some return addresses, innermost first. External ones in a row are one. An address after
    /// no call is a sign of a broken chain of frame pointers, and ends the stack.
    pub(super) fn sampled(&mut self, code: &Code, returns: &[u64]) -> Stack {
        let mut calls = std::mem::take(&mut self.scratch);
        for &address in returns {
            let call = match code.or_external(address) {
                EXTERNAL if calls.last() == Some(&EXTERNAL) => continue,
                EXTERNAL => Some(EXTERNAL),
                address => code.call_before(address),
            };
            let Some(call) = call else { break };
            calls.push(call);
        }
        let callers = calls.drain(..).rev();
        let stack = callers.fold(Stack::EMPTY, |stack, call| self.push(stack, call));
        self.scratch = calls;
        stack
    }

    #[inline]
    pub(super) fn undo(&mut self, stack: Stack, undo: Undo) -> Stack {
        match undo {
            Undo::Jump => stack,
            // The stack lacks the call if the callee had not built its frame yet.
            Undo::Call(call) => match self.calls[stack.0 as usize] {
                (innermost, outer) if innermost == call => outer,
                _ => stack,
            },
            Undo::Return(call) if stack != Stack::LOST => self.push(stack, call),
            Undo::Return(_) | Undo::Gap => Stack::LOST,
        }
    }

    #[inline]
    fn push(&mut self, outer: Stack, call: u64) -> Stack {
        *self.by_call.entry((call, outer)).or_insert_with(|| {
            self.calls.push((call, outer));
            Stack(self.calls.len() as u32 - 1)
        })
    }

    /// The calls from the innermost, up to the first external one: a compiler sees no further.
    pub(super) fn calls(&self, stack: Stack) -> impl Iterator<Item = u64> {
        let link =
            |stack: Stack| Some(self.calls[stack.0 as usize]).filter(|&(call, _)| call != EXTERNAL);
        let links = std::iter::successors(link(stack), move |&(_, outer)| link(outer));
        links.map(|(call, _)| call).filter(|&call| call != NO_CALL)
    }
}
