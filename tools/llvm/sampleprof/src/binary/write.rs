use bytespec::Options;
use bytespec::prelude::*;
use bytespec_formats::sampleprof as spec;
use spec::{SectionContentContent as Content, SectionDataData, SectionKind, SectionPlace};

use super::records::{self, Tables};
use super::section::LIMITS;
use crate::error::{Error, ErrorKind};
use crate::format::WriteOptions;
use crate::name::{Context, Name};
use crate::profile::{SampleProfile, Samples};

const VERSION: u64 = 103;

pub(crate) fn write_plain(profile: &SampleProfile) -> Result<Vec<u8>, Error> {
    if profile.flags.contexts || profile.flags.probes {
        let problem =
            "the binary format has no room for contexts or probes; the extensible one has";
        return Err(Error::new(ErrorKind::WouldLoseData, problem));
    }
    let tables = Tables::new(profile, false);
    let functions = profile.hottest_first().into_iter();
    let functions = functions.map(|(context, samples)| tables.function(context, samples));
    let body = spec::BinaryProfile::new(
        records::summary(profile.summary()),
        tables.name_table()?,
        functions.collect::<Result<_, _>>()?,
    );
    file(spec::Form::Binary, spec::SampleFileProfile::Binary(body))
}

pub(crate) fn write_extensible(
    profile: &SampleProfile,
    options: &WriteOptions,
) -> Result<Vec<u8>, Error> {
    if options.split && profile.flags.contexts {
        let problem = "the split layout has no room for contexts";
        return Err(Error::new(ErrorKind::WouldLoseData, problem));
    }
    let flags = spec::ProfileFlags::default()
        .with_partial(profile.flags.partial)
        .with_contexts(profile.flags.contexts)
        .with_flow_sensitive(profile.flags.flow_sensitive)
        .with_pre_inlined(profile.flags.pre_inlined)
        .with_vtables(options.vtables);
    let mut writer = Writer {
        profile,
        options,
        flags,
        tables: Tables::new(profile, options.vtables),
        sections: Vec::new(),
    };
    writer.add_sections()?;
    let body = spec::ExtensibleProfile::new(writer.sections.remove(0), writer.sections);
    file(
        spec::Form::Extensible,
        spec::SampleFileProfile::Extensible(body),
    )
}

fn file(form: spec::Form, profile: spec::SampleFileProfile) -> Result<Vec<u8>, Error> {
    let file = spec::SampleFile::new(form, VERSION, profile);
    Ok(file.to_bytes_with(Options::new().limits(LIMITS))?)
}

struct Writer<'a> {
    profile: &'a SampleProfile,
    options: &'a WriteOptions,
    flags: spec::ProfileFlags,
    tables: Tables<'a>,
    sections: Vec<spec::Section>,
}

/// A section with no flags, which has yet to be given its place.
fn blank(kind: SectionKind) -> spec::Section {
    let mut section = spec::Section::default();
    section.kind = kind;
    section
}

/// Which of the spec's pools a section goes to.
type Place = fn(spec::SectionData) -> SectionPlace;

impl Writer<'_> {
    fn add_sections(&mut self) -> Result<(), Error> {
        let summary = Content::Summary(records::summary(self.profile.summary()));
        let mut section = blank(SectionKind::Summary);
        section.profile = self.flags;
        self.add(section, SectionPlace::Early, summary);
        self.add_names()?;
        let functions = self.profile.hottest_first();
        let symbols_place: Place = if self.options.split {
            let is_flat = |(_, samples): &(&Context, &Samples)| samples.inlinees.is_empty();
            let (flat, nested) = functions.into_iter().partition(is_flat);
            self.add_functions(nested, false)?;
            self.add_functions(flat, true)?;
            SectionPlace::Late
        } else {
            let contexts = Content::Contexts(self.tables.context_table()?);
            let section = blank(SectionKind::Contexts);
            self.add(section, SectionPlace::Early, contexts);
            self.add_functions(functions, false)?;
            SectionPlace::Early
        };
        let symbols = Content::Symbols(records::strings(&self.profile.symbols)?);
        let section = blank(SectionKind::Symbols);
        self.add(section, symbols_place, symbols);
        self.add_metadata();
        Ok(())
    }

    fn add_names(&mut self) -> Result<(), Error> {
        let names = &self.tables.names;
        let is_md5 =
            self.options.md5_names || names.iter().any(|name| matches!(name, Name::Md5(_)));
        let has_suffixes = names.iter().any(|name| name.has_unique_suffix());
        let flags = spec::NameFlags::default()
            .with_md5(is_md5)
            .with_fixed_size(is_md5)
            .with_unique_suffixes(has_suffixes || self.profile.flags.unique_suffixes);
        let table = if is_md5 {
            let hashes = names.iter().map(|name| name.md5()).collect();
            spec::NamesTable::Md5(spec::Md5Table::new(hashes))
        } else {
            spec::NamesTable::Text(self.tables.name_table()?)
        };
        let mut section = blank(SectionKind::Names);
        section.names = flags;
        let content = Content::Names(spec::Names::new(table));
        self.add(section, SectionPlace::Early, content);
        Ok(())
    }

    /// Adds a table of offsets, and the functions that it points to.
    fn add_functions(
        &mut self,
        functions: Vec<(&Context, &Samples)>,
        is_flat: bool,
    ) -> Result<(), Error> {
        let params = spec::FunctionParams::new(self.flags.vtables());
        let options = Options::new().limits(LIMITS).params(params);
        let (mut stored, mut table, mut offset) = (Vec::new(), spec::OffsetTable::default(), 0);
        for (context, samples) in functions {
            let function = self.tables.function(context, samples)?;
            let name = function.samples.name;
            table.entries.push(spec::FunctionOffset::new(name, offset));
            offset += function.encoded_size_with(options)? as u64;
            stored.push(function);
        }
        if self.flags.contexts() {
            table.entries.sort_by_key(|entry| entry.name);
        }
        let (offsets_place, functions_place): (Place, Place) = match is_flat {
            true => (SectionPlace::Late, SectionPlace::Middle),
            false => (SectionPlace::Middle, SectionPlace::Early),
        };
        let flags = spec::SectionFlags::default().with_flat(is_flat);
        let mut section = blank(SectionKind::FunctionOffsets);
        section.flags = flags;
        section.offsets = spec::OffsetFlags::default().with_ordered(self.flags.contexts());
        self.add(section, offsets_place, Content::Offsets(table));
        let mut section = blank(SectionKind::Functions);
        section.flags = flags;
        self.add(section, functions_place, Content::Functions(stored));
        Ok(())
    }

    fn add_metadata(&mut self) {
        let flags = spec::MetadataFlags::default()
            .with_probes(self.profile.flags.probes)
            .with_attributes(self.flags.contexts() || self.flags.pre_inlined());
        let functions = self.profile.functions.iter();
        let entries = functions
            .filter(|_| flags.probes() || flags.attributes())
            .map(|(context, samples)| {
                self.tables
                    .metadata(self.tables.function_index(context), samples, flags)
            });
        let content = Content::Metadata(entries.collect());
        let mut section = blank(SectionKind::Metadata);
        section.metadata = flags;
        self.add(section, SectionPlace::Late, content);
    }

    fn add(&mut self, mut section: spec::Section, place: Place, content: Content) {
        let is_empty = match &content {
            Content::Symbols(symbols) => symbols.is_empty(),
            Content::Metadata(entries) => entries.is_empty(),
            Content::Functions(functions) => functions.is_empty(),
            _ => false,
        };
        let content = spec::SectionContent::new(content);
        let data = match self.options.compress {
            true if is_empty => SectionDataData::Packed(Vec::new()),
            true => SectionDataData::Packed(vec![spec::Packed::new(content)]),
            false => SectionDataData::Plain(content),
        };
        section.flags = section.flags.with_compressed(self.options.compress);
        section.place = place(spec::SectionData::new(data));
        self.sections.push(section);
    }
}
