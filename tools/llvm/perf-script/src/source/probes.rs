//! Places by pseudo probe.

use std::ops::Range;

use bytespec::prelude::*;
use bytespec::{Limits, Options};
use bytespec_formats::pseudo_probe::{DescriptorSection, ProbeSection, ProbedFunction};
use bytespec_sampleprof::{Location, MAX_DEPTH, Name};
use foldhash::{HashMap, HashSet};

use super::copies::{Copies, CopyId, Spot};
use crate::binary::{Functions, ProbeSections};
use crate::error::ProfileError;

const BLOCK: u8 = 0;

#[derive(Debug)]
pub(crate) struct Probe {
    pub(crate) address: u64,
    /// Its line is its index.
    pub(crate) spot: Spot,
    pub(crate) is_call: bool,
    /// The function whose own code it is in.
    pub(crate) function: CopyId,
}

/// The probes of some functions.
#[derive(Debug, Default)]
pub(crate) struct Probes {
    /// By address, and then as the section has them.
    probes: Vec<Probe>,
    pub(crate) copies: Copies,
    /// For each copy.
    pub(crate) checksums: Vec<u64>,
}

impl Probes {
    /// Places the probes of the functions that hold `addresses`.
    pub(crate) fn read(
        sections: &ProbeSections,
        functions: &Functions,
        addresses: impl Iterator<Item = u64>,
    ) -> Result<Self, ProfileError> {
        if !functions.has_labels() {
            return Err(ProfileError::NoSymbols);
        }
        // Each level of inlining is a call and a function.
        let options = Options::new().limits(Limits::new().depth(2 * MAX_DEPTH as u32 + 2));
        let section = ProbeSection::from_bytes_with(&sections.probes, options)
            .map_err(|error| ProfileError::Probes(".pseudo_probe", error))?;
        let descriptors = DescriptorSection::from_bytes(&sections.descriptors)
            .map_err(|error| ProfileError::Probes(".pseudo_probe_desc", error))?;

        let mut placer = Placer::default();
        for descriptor in descriptors.functions {
            let describe = || (Name::new(&descriptor.name), descriptor.checksum);
            placer
                .descriptors
                .entry(descriptor.guid)
                .or_insert_with(describe);
        }
        let mut wanted = HashSet::default();
        for function in functions.holding(addresses) {
            wanted.extend(
                function
                    .aliases
                    .iter()
                    .chain([&function.name])
                    .map(Name::md5),
            );
            for &Range { start, .. } in &function.ranges {
                let labels = functions.labels_at(start);
                placer
                    .starts
                    .extend(labels.map(|label| (label.md5(), start)));
            }
        }
        for function in &section.functions {
            if !wanted.contains(&function.guid) {
                placer.skip(function);
                continue;
            }
            if !placer.has_addresses {
                placer.last = placer.starts.get(&function.guid).copied();
            }
            let copy = placer.copy(None, function.guid)?;
            placer.place(function, copy, copy)?;
        }
        placer.placed.probes.sort_by_key(|probe| probe.address);
        Ok(placer.placed)
    }

    pub(crate) fn within(&self, addresses: Range<u64>) -> impl Iterator<Item = &Probe> {
        let from = self
            .probes
            .partition_point(|probe| probe.address < addresses.start);
        self.probes[from..]
            .iter()
            .take_while(move |probe| probe.address < addresses.end)
    }
}

/// One pass over the section, in which each address counts from the one before.
#[derive(Default)]
struct Placer {
    /// The name and the checksum for each GUID.
    descriptors: HashMap<u64, (Name, u64)>,
    /// The address for the GUID of each symbol.
    starts: HashMap<u64, u64>,
    last: Option<u64>,
    /// Whether it is an old section, in which a function does not count from its symbol.
    has_addresses: bool,
    placed: Probes,
}

impl Placer {
    fn copy(&mut self, call: Option<Spot>, guid: u64) -> Result<CopyId, ProfileError> {
        let (name, checksum) = self
            .descriptors
            .get(&guid)
            .ok_or(ProfileError::NoDescriptor(guid))?;
        let copy = self.placed.copies.add(call, name.clone());
        self.placed
            .checksums
            .resize(self.placed.copies.len(), *checksum);
        Ok(copy)
    }

    fn place(
        &mut self,
        body: &ProbedFunction,
        copy: CopyId,
        function: CopyId,
    ) -> Result<(), ProfileError> {
        for probe in &body.probes {
            self.advance(probe);
            if let Some(address) = self.last.filter(|_| !probe.flags.is_sentinel()) {
                let location =
                    Location::new(probe.index as u32, probe.discriminator.unwrap_or(0) as u32);
                self.placed.probes.push(Probe {
                    address,
                    spot: Spot { copy, location },
                    is_call: probe.flags.kind() != BLOCK,
                    function,
                });
            }
        }
        for inlined in &body.inlined {
            // What was inlined at an unknown call counts for the function itself.
            let location = Location::new(inlined.index as u32, 0);
            let call = (inlined.index != 0).then_some(Spot { copy, location });
            let callee = self.copy(call, inlined.callee.guid)?;
            self.place(&inlined.callee, callee, function)?;
        }
        Ok(())
    }

    fn skip(&mut self, body: &ProbedFunction) {
        body.probes.iter().for_each(|probe| self.advance(probe));
        body.inlined.iter().for_each(|call| self.skip(&call.callee));
    }

    fn advance(&mut self, probe: &bytespec_formats::pseudo_probe::Probe) {
        self.last = match probe.anchor {
            Some(guid) if probe.flags.is_sentinel() => self.starts.get(&guid).copied(),
            Some(address) => {
                self.has_addresses = true;
                Some(address)
            }
            None => self
                .last
                .zip(probe.distance)
                .map(|(last, distance)| last.wrapping_add_signed(distance)),
        };
    }
}
