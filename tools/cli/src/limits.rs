//! The flags for the three limits.

use std::panic;
use std::thread::{self, Scope, ScopedJoinHandle};

use bytespec_executor::Limits;

use crate::failure::{Failure, Result};

/// The stack for everything but recursion in the data.
const BASE_STACK: usize = 16 << 20;
const STACK_PER_LEVEL: usize = 64 << 10;
const MAX_DEPTH: i64 = 20_000;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LimitArgs {
    /// Bytes to visit, sum or inflate at most [default: 1GiB, and 64 for each byte of input]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_work: Option<u64>,
    /// Bytes of values at most [default: 256MiB, and 32 for each byte of input; or 512 for each, up to 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,
    /// Levels of recursion at most
    #[arg(
        long,
        value_name = "LEVELS",
        default_value_t = Limits::new().max_depth(),
        value_parser = clap::value_parser!(u32).range(..=MAX_DEPTH),
    )]
    max_depth: u32,
}

fn size(text: &str) -> std::result::Result<u64, String> {
    parse_size::parse_size(text).map_err(|_| "expected a size such as 4096, 64KiB or 2GB".into())
}

impl LimitArgs {
    pub(crate) fn limits(&self) -> Limits {
        let limits = Limits::new().depth(self.max_depth);
        let limits = self.max_work.map_or(limits, |bytes| limits.work(bytes));
        self.max_memory.map_or(limits, |bytes| limits.memory(bytes))
    }

    /// A stack with room for the deepest data that the limits allow.
    pub(crate) fn stack_size(&self) -> usize {
        BASE_STACK + STACK_PER_LEVEL * self.max_depth as usize
    }

    /// Runs `job` on such a stack.
    pub(crate) fn with_stack(&self, job: impl FnOnce() -> Result + Send) -> Result {
        thread::scope(|scope| {
            let worker = self.spawn(scope, job)?;
            worker
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause))
        })
    }

    /// Starts `job` on such a stack.
    pub(crate) fn spawn<'scope, T: Send + 'scope>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        job: impl FnOnce() -> T + Send + 'scope,
    ) -> Result<ScopedJoinHandle<'scope, T>> {
        let size = self.stack_size();
        let worker = thread::Builder::new().stack_size(size);
        worker.spawn_scoped(scope, job).map_err(|error| {
            Failure::new(format_args!("cannot get {size} bytes of stack: {error}"))
                .help("lower --max-depth")
        })
    }
}
