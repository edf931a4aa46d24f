use bytespec::Options;
use bytespec::prelude::*;
use bytespec_formats::sampleprof as spec;
use spec::{SectionContentContent as Content, SectionDataData, SectionPlace, SectionPlaceView};

use super::section::{LIMITS, SectionInfo, name_from_table};
use crate::error::{Error, ErrorKind};
use crate::format::Format;
use crate::name::{Context, Frame, Location, Name};
use crate::profile::{Attributes, MergeOutcome, SampleProfile, Samples, Targets};
use crate::summary::{Cutoff, Summary};

const MAGIC_SIZE: usize = 8;

pub(crate) fn has_magic(bytes: &[u8]) -> bool {
    // Given only a magic, the reader asks for more, or says that the form is too old.
    let error = spec::SampleFileView::from_bytes(&bytes[..bytes.len().min(MAGIC_SIZE)]).err();
    bytes.len() >= MAGIC_SIZE
        && error.is_some_and(|error| error.kind() != bytespec::ErrorKind::Invalid)
}

/// What has been read so far.
#[derive(Default)]
pub(crate) struct Reader {
    pub(crate) profile: SampleProfile,
    pub(crate) summary: Option<Summary>,
    pub(crate) sections: Vec<SectionInfo>,
    tables: Tables,
}

/// What indexes refer to. A later table replaces an earlier one.
#[derive(Default)]
struct Tables {
    names: Vec<Name>,
    contexts: Vec<Context>,
}

pub(crate) fn read(bytes: &[u8]) -> Result<(Format, Reader), Error> {
    let mut reader = Reader::default();
    let file = spec::SampleFile::from_bytes_with(bytes, Options::new().limits(LIMITS))?;
    match file.profile {
        spec::SampleFileProfile::Binary(file) => {
            reader.summary = Some(summary(file.summary));
            reader.tables.names = text_names(file.names.names)?;
            reader.add_functions(file.functions)?;
            Ok((Format::Binary, reader))
        }
        spec::SampleFileProfile::Extensible(file) => {
            reader.add_sections(file, extents(bytes)?)?;
            Ok((Format::Extensible, reader))
        }
        _ => Err(unknown_variant()),
    }
}

/// The offset and size of each section, which only a view has.
fn extents(bytes: &[u8]) -> Result<Vec<(u64, u64)>, Error> {
    let file = spec::SampleFileView::from_bytes(bytes)?;
    let spec::SampleFileProfileView::Extensible(table) = file.profile() else {
        return Err(unknown_variant());
    };
    let extent = |section: spec::SectionView| match section.place() {
        SectionPlaceView::Early(data)
        | SectionPlaceView::Middle(data)
        | SectionPlaceView::Late(data) => Ok((data.offset(), data.size())),
        _ => Err(unknown_variant()),
    };
    [table.first()]
        .into_iter()
        .chain(table.others())
        .map(extent)
        .collect()
}

impl Reader {
    fn add_sections(
        &mut self,
        file: spec::ExtensibleProfile,
        extents: Vec<(u64, u64)>,
    ) -> Result<(), Error> {
        let layout = file.first.profile;
        let sections = [file.first].into_iter().chain(file.others);
        for (section, (offset, size)) in sections.zip(extents) {
            let info = SectionInfo::new(&section, offset, size);
            self.add_section(section, layout)
                .map_err(|error| error.within(format_args!("{} at offset {offset}", info.name)))?;
            self.sections.push(info);
        }
        // Of several tables, some may have spelled their names out.
        let is_text = |context: &Context| matches!(context.name(), Name::Text(_));
        if self.profile.has_md5_names() && self.profile.functions.keys().any(is_text) {
            self.profile.hash_names();
        }
        Ok(())
    }

    fn add_section(
        &mut self,
        section: spec::Section,
        layout: spec::ProfileFlags,
    ) -> Result<(), Error> {
        let (flags, stated) = (&mut self.profile.flags, section.profile);
        if stated.contexts() && !layout.contexts() || stated.vtables() && !layout.vtables() {
            let problem = "a summary that changes the layout, and is not the first section";
            return Err(Error::new(ErrorKind::Unsupported, problem));
        }
        flags.contexts |= stated.contexts();
        flags.partial |= stated.partial();
        flags.pre_inlined |= stated.pre_inlined();
        flags.flow_sensitive |= stated.flow_sensitive();
        flags.probes |= section.metadata.probes();
        flags.unique_suffixes |= section.names.md5() && section.names.unique_suffixes();
        let (SectionPlace::Early(data) | SectionPlace::Middle(data) | SectionPlace::Late(data)) =
            section.place
        else {
            return Err(unknown_variant());
        };
        match data.data {
            SectionDataData::Plain(plain) => self.add_content(plain.content),
            SectionDataData::Packed(packed) => packed
                .into_iter()
                .try_for_each(|packed| self.add_content(packed.inflated.content)),
            _ => Err(unknown_variant()),
        }
    }

    fn add_content(&mut self, content: Content) -> Result<(), Error> {
        match content {
            Content::Summary(stored) => self.summary = Some(summary(stored)),
            Content::Names(names) => self.tables.names = table_names(names.table)?,
            Content::Symbols(symbols) => self.profile.symbols.extend(text_names(symbols)?),
            Content::Contexts(table) => {
                let contexts = table
                    .contexts
                    .iter()
                    .map(|stored| self.tables.chain(stored));
                self.tables.contexts = contexts.collect::<Result<_, _>>()?;
            }
            Content::Functions(functions) => self.add_functions(functions)?,
            Content::Metadata(entries) => {
                for entry in entries {
                    let context = self
                        .tables
                        .function(entry.name, self.profile.flags.contexts)?;
                    if let Some(samples) = self.profile.functions.get_mut(&context) {
                        self.tables.add_metadata(samples, entry)?;
                    }
                }
            }
            // All functions are read, so their offsets are of no use.
            _ => {}
        }
        Ok(())
    }

    fn add_functions(&mut self, functions: Vec<spec::Function>) -> Result<(), Error> {
        for (index, function) in functions.into_iter().enumerate() {
            let add_function = || {
                let has_contexts = self.profile.flags.contexts;
                let context = self.tables.function(function.samples.name, has_contexts)?;
                let samples = self.profile.function(context);
                add(&mut samples.head, function.head);
                self.tables.add_samples(samples, function.samples)
            };
            add_function().map_err(|error| error.within(format_args!("`functions[{index}]`")))?;
        }
        Ok(())
    }
}

impl Tables {
    fn name(&self, index: u64) -> Result<Name, Error> {
        look_up(&self.names, index, "names")
    }

    fn function(&self, index: u64, has_contexts: bool) -> Result<Context, Error> {
        match has_contexts {
            true => look_up(&self.contexts, index, "contexts"),
            false => self.name(index).map(Context::of),
        }
    }

    fn chain(&self, stored: &spec::Context) -> Result<Context, Error> {
        let Some((last, callers)) = stored.frames.split_last() else {
            return Err(Error::corrupt("a context has no frames"));
        };
        let frame = |frame: &spec::Frame| {
            let (name, location) = (self.name(frame.name)?, location(&frame.location));
            Ok(Frame { name, location })
        };
        let callers = callers
            .iter()
            .map(frame)
            .collect::<Result<Vec<_>, Error>>()?;
        Ok(Context::new(callers, self.name(last.name)?))
    }

    fn add_samples(&self, sums: &mut Samples, stored: spec::Samples) -> Result<(), Error> {
        add(&mut sums.total, stored.total);
        for line in stored.lines {
            let sum = sums.line(location(&line.location));
            add(&mut sum.count, line.count);
            self.add_targets(&mut sum.calls, line.calls)?;
        }
        for inlinee in stored.inlinees {
            let name = self.name(inlinee.samples.name)?;
            self.add_samples(
                sums.inlinee(location(&inlinee.location), name),
                inlinee.samples,
            )?;
        }
        for site in stored.vtable_sites {
            let sum = sums.vtables.entry(location(&site.location)).or_default();
            self.add_targets(sum, site.vtables)?;
        }
        Ok(())
    }

    fn add_targets(&self, sums: &mut Targets, targets: Vec<spec::Target>) -> Result<(), Error> {
        for target in targets {
            add(
                sums.entry(self.name(target.name)?).or_default(),
                target.count,
            );
        }
        Ok(())
    }

    fn add_metadata(&self, samples: &mut Samples, stored: spec::Metadata) -> Result<(), Error> {
        samples.checksum = stored.checksum;
        samples.attributes = Attributes(stored.attributes as u32);
        for inlinee in stored.inlinees {
            let name = self.name(inlinee.metadata.name)?;
            self.add_metadata(
                samples.inlinee(location(&inlinee.location), name),
                inlinee.metadata,
            )?;
        }
        Ok(())
    }
}

fn look_up<T: Clone>(table: &[T], index: u64, what: &str) -> Result<T, Error> {
    let entry = usize::try_from(index)
        .ok()
        .and_then(|index| table.get(index));
    entry.cloned().ok_or_else(|| {
        let count = table.len();
        Error::corrupt(format_args!(
            "the index {index} is past the table of {count} {what}"
        ))
    })
}

fn add(sum: &mut u64, count: u64) {
    MergeOutcome::default().add(sum, count, 1);
}

/// The spec has checked that the numbers fit.
fn location(stored: &spec::Location) -> Location {
    Location::new(stored.line as u32, stored.discriminator as u32)
}

fn table_names(table: spec::NamesTable) -> Result<Vec<Name>, Error> {
    let hashes = match table {
        spec::NamesTable::Text(table) => return text_names(table.names),
        spec::NamesTable::Varints(table) => table.hashes,
        spec::NamesTable::Md5(table) => table.hashes,
        _ => return Err(unknown_variant()),
    };
    Ok(hashes.into_iter().map(Name::Md5).collect())
}

fn text_names(names: Vec<String>) -> Result<Vec<Name>, Error> {
    names.into_iter().map(name_from_table).collect()
}

fn summary(stored: spec::Summary) -> Summary {
    let cutoff = |cutoff: &spec::Cutoff| Cutoff {
        parts_per_million: cutoff.parts_per_million.try_into().unwrap_or(u32::MAX),
        min_count: cutoff.min_count,
        counts: cutoff.lines,
    };
    Summary {
        total: stored.total,
        max_count: stored.max_count,
        max_head: stored.max_head,
        lines: stored.lines,
        functions: stored.functions,
        cutoffs: stored.cutoffs.iter().map(cutoff).collect(),
    }
}

/// For the last arm of a `match` on a generated enum, which a later spec may extend.
fn unknown_variant() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "a form that this library does not know",
    )
}
