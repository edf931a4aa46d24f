//! The counts of each copy of a function, and their nesting into a profile.

use bytespec_sampleprof::{Context, MAX_DEPTH, Name, SampleProfile, Samples};

use crate::counters::add;
use crate::error::ProfileError;
use crate::source::{Copies, CopyId, Spot};

/// Each source file has its own functions of these names, so their sum would fit none.
const AMBIGUOUS_PREFIXES: [&[u8]; 2] = [b"__cxx_global_var_init", b"__tls_init"];

/// For each copy that was seen, what it counted outside its inlinees.
#[derive(Default)]
pub(super) struct Tree(Vec<Option<Samples>>);

impl Tree {
    pub(super) fn samples(&mut self, copy: CopyId) -> &mut Samples {
        let copy = copy as usize;
        if self.0.len() <= copy {
            self.0.resize(copy + 1, None);
        }
        self.0[copy].get_or_insert_default()
    }

    pub(super) fn add_call(&mut self, call: Spot, callee: Name, count: u64) {
        let line = self.samples(call.copy).line(call.location);
        add(line.calls.entry(callee).or_default(), count);
    }

    /// `checksums` has one for each copy, or none.
    pub(super) fn nest(
        mut self,
        copies: &Copies,
        checksums: &[u64],
    ) -> Result<SampleProfile, ProfileError> {
        let mut functions = Vec::new();
        while let Some(samples) = self.0.pop() {
            let (copy, Some(mut samples)) = (self.0.len() as CopyId, samples) else {
                continue;
            };
            let (name, call) = (copies.name(copy), copies.call(copy));
            if copies.chain(call).nth(MAX_DEPTH).is_some() {
                return Err(ProfileError::TooDeep);
            }
            samples.checksum = checksums.get(copy as usize).copied().unwrap_or(0);
            let is_kept = !AMBIGUOUS_PREFIXES
                .iter()
                .any(|prefix| name.spelling().starts_with(prefix));
            if let Some(call) = call {
                let caller = self.samples(call.copy);
                add(&mut caller.total, samples.total);
                if is_kept {
                    caller
                        .inlinees
                        .insert((call.location, name.clone()), samples);
                }
            } else if is_kept {
                raise_to_calls(&mut samples);
                functions.push((Context::of(name.clone()), samples));
            }
        }
        let mut profile = SampleProfile::default();
        profile.functions = functions.into_iter().collect();
        Ok(profile)
    }
}

/// A sample has one branch more than it has ranges, so a line can have made more calls than it has runs.
/// llvm-profgen corrects that only outside inlined code.
fn raise_to_calls(samples: &mut Samples) {
    for line in samples.lines.values_mut() {
        let calls = line
            .calls
            .values()
            .fold(0, |sum: u64, &count| sum.saturating_add(count));
        line.count = line.count.max(calls);
    }
}
