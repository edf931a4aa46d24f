//! A profile's parts as the spec's types, with indexes in place of names.

use std::collections::HashMap;

use bytespec_formats::sampleprof as spec;

use super::section::name_for_table;
use crate::error::{Error, ErrorKind};
use crate::name::{Context, Location, Name};
use crate::profile::{SampleProfile, Samples};
use crate::summary::Summary;

/// The tables of one file.
pub(super) struct Tables<'a> {
    profile: &'a SampleProfile,
    has_vtables: bool,
    pub(super) names: Vec<&'a Name>,
    name_indexes: HashMap<&'a Name, u64>,
    context_indexes: HashMap<&'a Context, u64>,
}

impl<'a> Tables<'a> {
    pub(super) fn new(profile: &'a SampleProfile, has_vtables: bool) -> Self {
        let names = Vec::from_iter(profile.names(has_vtables));
        let contexts = profile.functions.keys().filter(|_| profile.flags.contexts);
        Self {
            profile,
            has_vtables,
            name_indexes: names.iter().copied().zip(0..).collect(),
            context_indexes: contexts.zip(0..).collect(),
            names,
        }
    }

    pub(super) fn name_table(&self) -> Result<spec::NameTable, Error> {
        Ok(spec::NameTable::new(strings(self.names.iter().copied())?))
    }

    pub(super) fn context_table(&self) -> Result<spec::ContextTable, Error> {
        let mut table = spec::ContextTable::default();
        for context in self
            .profile
            .functions
            .keys()
            .filter(|_| self.profile.flags.contexts)
        {
            let mut stored = spec::Context::default();
            for frame in context.frames() {
                stored.frames.push(spec::Frame::new(
                    self.name_indexes[&frame.name],
                    line_location(frame.location).map_err(in_function(context))?,
                ));
            }
            table.contexts.push(stored);
        }
        Ok(table)
    }

    pub(super) fn function_index(&self, context: &Context) -> u64 {
        match self.profile.flags.contexts {
            true => self.context_indexes[context],
            false => self.name_indexes[context.name()],
        }
    }

    pub(super) fn function(
        &self,
        context: &Context,
        samples: &Samples,
    ) -> Result<spec::Function, Error> {
        let stored = self.samples(self.function_index(context), samples);
        Ok(spec::Function::new(
            samples.head,
            stored.map_err(in_function(context))?,
        ))
    }

    fn samples(&self, name: u64, samples: &Samples) -> Result<spec::Samples, Error> {
        let mut stored =
            spec::Samples::new(name, samples.total, Vec::new(), Vec::new(), Vec::new());
        for (&at, line) in &samples.lines {
            stored.lines.push(spec::Line::new(
                line_location(at)?,
                line.count,
                self.targets(line.hottest_calls()),
            ));
        }
        for ((at, name), inlinee) in &samples.inlinees {
            stored.inlinees.push(spec::Inlinee::new(
                location(*at),
                self.samples(self.name_indexes[name], inlinee)?,
            ));
        }
        for (&at, vtables) in samples.vtables.iter().filter(|_| self.has_vtables) {
            stored.vtable_sites.push(spec::VTableSite::new(
                line_location(at)?,
                self.targets(vtables.iter().map(|(name, &count)| (name, count))),
            ));
        }
        Ok(stored)
    }

    fn targets<'n>(&self, targets: impl IntoIterator<Item = (&'n Name, u64)>) -> Vec<spec::Target> {
        let target = |(name, count)| spec::Target::new(self.name_indexes[name], count);
        targets.into_iter().map(target).collect()
    }

    pub(super) fn metadata(
        &self,
        name: u64,
        samples: &Samples,
        flags: spec::MetadataFlags,
    ) -> spec::Metadata {
        let inlinees = samples
            .inlinees
            .iter()
            .filter(|_| !self.profile.flags.contexts);
        let inlinees = inlinees.map(|((at, name), inlinee)| {
            spec::InlineeMetadata::new(
                location(*at),
                self.metadata(self.name_indexes[name], inlinee, flags),
            )
        });
        spec::Metadata::new(
            name,
            if flags.probes() { samples.checksum } else { 0 },
            if flags.attributes() {
                samples.attributes.0.into()
            } else {
                0
            },
            inlinees.collect(),
        )
    }
}

pub(super) fn strings<'a>(names: impl IntoIterator<Item = &'a Name>) -> Result<Vec<String>, Error> {
    let string = |name: &Name| {
        if name.spelling().contains(&0) {
            let problem = format_args!("a binary profile cannot hold the name {name:?}");
            return Err(Error::new(ErrorKind::WouldLoseData, problem));
        }
        name_for_table(name)
    };
    names.into_iter().map(string).collect()
}

pub(super) fn summary(summary: Summary) -> spec::Summary {
    let cutoffs = summary.cutoffs.iter().map(|cutoff| {
        spec::Cutoff::new(
            cutoff.parts_per_million.into(),
            cutoff.min_count,
            cutoff.counts,
        )
    });
    spec::Summary::new(
        summary.total,
        summary.max_count,
        summary.max_head,
        summary.lines,
        summary.functions,
        cutoffs.collect(),
    )
}

fn location(location: Location) -> spec::Location {
    spec::Location::new(location.line.into(), location.discriminator.into())
}

fn line_location(at: Location) -> Result<spec::Location, Error> {
    at.check_line()?;
    Ok(location(at))
}

fn in_function(context: &Context) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("`{context}`"))
}
