//! From counters by address to a flat profile by source.

mod coverage;
mod tree;

use bytespec_debuginfo::without_suffixes;
use bytespec_sampleprof::{Name, SampleProfile};

use crate::binary::{Binary, LATE_SUFFIXES, ProbeSections};
use crate::counters::{Counters, add};
use crate::error::ProfileError;
use crate::source::{Discriminators, Lines, Probes};
use tree::Tree;

/// The index of the probe in a function's first block.
const ENTRY_PROBE: u32 = 1;

/// The flat profile that llvm-profgen makes of the `counters` of `binary`: by pseudo probe if the binary has
/// them, and otherwise by line. A count stops at `u64::MAX`.
pub fn sample_profile(counters: &Counters, binary: &Binary) -> Result<SampleProfile, ProfileError> {
    let mut profile = match binary.probes() {
        Some(sections) => by_probe(counters, binary, sections)?,
        None if binary.has_source_places() => by_line(counters, binary)?,
        None => return Err(ProfileError::NoDebugInfo),
    };
    profile.flags.probes = binary.probes().is_some();
    profile.flags.flow_sensitive = binary.is_flow_sensitive();
    Ok(profile)
}

/// A line counts as its hottest instruction does, and a total counts each byte of code.
fn by_line(counters: &Counters, binary: &Binary) -> Result<SampleProfile, ProfileError> {
    let discriminators = Discriminators::new(binary.is_flow_sensitive());
    let mut lines = Lines::new(binary, discriminators)?;
    let mut tree = Tree::default();
    for (addresses, count) in coverage::stretches(&counters.ranges, binary.functions()) {
        for (address, size) in binary.code().instructions(addresses) {
            let Some(mut spot) = lines.spot(address)? else {
                continue;
            };
            let runs = count.saturating_mul(discriminators.factor(spot.location.discriminator));
            spot.location.discriminator = discriminators.base(spot.location.discriminator);
            let samples = tree.samples(spot.copy);
            add(&mut samples.total, count.saturating_mul(size.into()));
            let line = samples.line(spot.location);
            line.count = line.count.max(runs);
        }
    }
    for &(from, to, count) in &counters.branches {
        let Some(function) = binary.functions().entered_at(to) else {
            continue;
        };
        let callee = early_name(&function.name);
        if binary.code().is_instruction(from)
            && let Some(mut call) = lines.spot(from)?
        {
            call.location.discriminator = discriminators.base(call.location.discriminator);
            tree.add_call(call, callee.clone(), count);
        }
        add(
            &mut tree.samples(lines.copies.add(None, callee)).head,
            count,
        );
    }
    tree.nest(&lines.copies, &[])
}

/// A probe counts as all its copies do together, and a total is the sum of the probes.
fn by_probe(
    counters: &Counters,
    binary: &Binary,
    sections: &ProbeSections,
) -> Result<SampleProfile, ProfileError> {
    let functions = binary.functions();
    let starts = counters.ranges.iter().map(|&(first, ..)| first);
    let ends = counters
        .branches
        .iter()
        .flat_map(|&(from, to, _)| [from, to]);
    let probes = Probes::read(sections, functions, starts.chain(ends))?;
    let mut tree = Tree::default();
    for (addresses, count) in coverage::stretches(&counters.ranges, functions) {
        let within = probes.within(addresses);
        for probe in within.filter(|probe| binary.code().is_instruction(probe.address)) {
            let samples = tree.samples(probe.spot.copy);
            add(&mut samples.total, count);
            add(&mut samples.line(probe.spot.location).count, count);
            if probe.spot.location.line == ENTRY_PROBE
                && probes.copies.call(probe.spot.copy).is_none()
            {
                add(&mut samples.head, count);
            }
        }
    }
    for &(from, to, count) in &counters.branches {
        if let Some(function) = functions.entered_at(to)
            && let Some(probe) = probes
                .within(from..from.saturating_add(1))
                .find(|probe| probe.is_call)
        {
            // Of a function's several names, the compiler knows it by the one that its probes have.
            let entries = function
                .ranges
                .iter()
                .filter(|_| !function.aliases.is_empty());
            let first = entries
                .flat_map(|range| probes.within(range.clone()))
                .next();
            let name = first.map_or(&function.name, |first| probes.copies.name(first.function));
            let mut call = probe.spot;
            call.location.discriminator = 0;
            tree.add_call(call, early_name(name), count);
        }
    }
    tree.nest(&probes.copies, &probes.checksums)
}

fn early_name(name: &Name) -> Name {
    Name::new(without_suffixes(&name.spelling(), &LATE_SUFFIXES))
}
