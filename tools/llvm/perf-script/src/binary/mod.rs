//! The program that was profiled.

mod code;
mod functions;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use bytespec::prelude::*;
use bytespec_debuginfo::{DebugInfo, DebugSections};
use bytespec_formats::elf::{
    Class, ElfView, Encoding, Machine, SECTION_EXECUTE, SectionType, SegmentType,
};

use crate::trace::Mapping;
use code::Text;
pub(crate) use code::{Code, EXTERNAL};
use functions::Symbol;
pub(crate) use functions::{Functions, LATE_SUFFIXES};

const PAGE_SIZE: u64 = 4096;

/// A compiler defines this when its code generator adds bits to discriminators.
const FLOW_SENSITIVE_SYMBOL: &[u8] = b"__llvm_fs_discriminator__";

/// The two sections of pseudo probes, as they are stored.
#[derive(Debug)]
pub(crate) struct ProbeSections {
    pub(crate) probes: Vec<u8>,
    pub(crate) descriptors: Vec<u8>,
}

/// Why a binary cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BinaryError {
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is not an ELF file, or a damaged one.
    #[error("not a valid ELF file")]
    Elf(#[from] bytespec::Error),
    /// It is for the machine with this name.
    #[error("it is for {0}, and only x86-64 is supported")]
    Machine(String),
    /// It has no executable segment.
    #[error("it has no executable segment; give the linked program or library")]
    NotLinked,
    /// It has no section that holds instructions.
    #[error("it has no section with code; give the program as the linker wrote it")]
    NoCode,
    /// Its executable sections overlap, in memory or in the file.
    #[error("its sections of code overlap")]
    Overlap,
}

/// A disassembled x86-64 ELF program or library.
#[derive(Debug)]
pub struct Binary {
    /// What a trace may call it.
    file_names: Vec<OsString>,
    /// The first page of the first executable segment, in memory and in the file.
    preferred_base: u64,
    base_offset: u64,
    code: Code,
    functions: Functions,
    /// Flat counters can do without it, so a fault is kept for whatever cannot.
    debug: Result<DebugSections, Arc<bytespec_debuginfo::Error>>,
    probes: Option<ProbeSections>,
    is_flow_sensitive: bool,
}

impl Binary {
    /// Reads a file. A trace must map it under its own name, or that of the file that it links to.
    /// Split debug information is looked for where it was compiled, and beside the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, BinaryError> {
        let path = path.as_ref();
        let mut binary = Self::read(
            path.file_name().unwrap_or_default().into(),
            &fs::read(path)?,
            Some(path),
        )?;
        if let Ok(target) = fs::canonicalize(path) {
            binary.file_names.extend(target.file_name().map(Into::into));
        }
        Ok(binary)
    }

    /// Reads the content of a file that traces map as `file_name`, in any folder.
    pub fn from_bytes(file_name: impl Into<OsString>, bytes: &[u8]) -> Result<Self, BinaryError> {
        Self::read(file_name.into(), bytes, None)
    }

    fn read(file_name: OsString, bytes: &[u8], path: Option<&Path>) -> Result<Self, BinaryError> {
        let elf = ElfView::from_bytes(bytes)?;
        check_machine(&elf)?;
        let segment = elf
            .segments()?
            .iter()
            .find(|segment| segment.r#type() == SegmentType::Load && segment.flags().execute())
            .ok_or(BinaryError::NotLinked)?;
        let preferred_base = segment.address() / PAGE_SIZE * PAGE_SIZE;
        let texts = texts(&elf)?;
        let symbols: Vec<_> = elf.symbols()?.map(Symbol::new).collect();
        let probes = probe_sections(&elf)?;

        let has_probes = probes.is_some();
        let read_debug = || {
            let sections = debug_sections(&elf, path)?;
            let functions = Functions::new(
                Some(DebugInfo::new(&sections)?.functions()?),
                &symbols,
                has_probes,
                preferred_base,
            );
            Ok((sections, functions))
        };
        let (debug, functions) = match read_debug() {
            Ok((sections, functions)) => (Ok(sections), functions),
            Err(error) => (
                Err(Arc::new(error)),
                Functions::new(None, &symbols, has_probes, preferred_base),
            ),
        };
        Ok(Self {
            file_names: vec![file_name],
            preferred_base,
            base_offset: segment.offset() / PAGE_SIZE * PAGE_SIZE,
            code: Code::decode(texts, &functions.starts()),
            functions,
            debug,
            probes,
            is_flow_sensitive: symbols
                .iter()
                .any(|symbol| symbol.name == FLOW_SENSITIVE_SYMBOL),
        })
    }

    /// The address of the first executable page, from which a profile's addresses count.
    pub fn preferred_base(&self) -> u64 {
        self.preferred_base
    }

    /// Whether its debug information or its pseudo probes say where its code comes from.
    pub fn has_source_places(&self) -> bool {
        self.probes.is_some() || self.functions.any_is_described()
    }

    /// The files of split debug information that were read with it.
    pub fn split_files(&self) -> &[PathBuf] {
        self.debug.as_ref().map_or(&[], DebugSections::files)
    }

    pub(crate) fn functions(&self) -> &Functions {
        &self.functions
    }

    pub(crate) fn debug(&self) -> Result<&DebugSections, Arc<bytespec_debuginfo::Error>> {
        self.debug.as_ref().map_err(Arc::clone)
    }

    pub(crate) fn probes(&self) -> Option<&ProbeSections> {
        self.probes.as_ref()
    }

    pub(crate) fn is_flow_sensitive(&self) -> bool {
        self.is_flow_sensitive
    }

    pub(crate) fn code(&self) -> &Code {
        &self.code
    }

    /// How far `mapping` moves the binary, if it holds its first executable page.
    pub(crate) fn load_bias(&self, mapping: &Mapping) -> Option<u64> {
        let mut names = self.file_names.iter();
        let is_this_file = names.any(|name| name.as_encoded_bytes() == mapping.file_name());
        let into_mapping = self.base_offset.checked_sub(mapping.offset)?;
        let base = mapping.address.wrapping_add(into_mapping);
        (is_this_file && into_mapping < mapping.length)
            .then_some(base.wrapping_sub(self.preferred_base))
    }
}

fn check_machine(elf: &ElfView<'_>) -> Result<(), BinaryError> {
    let name = match (elf.machine(), elf.class()?, elf.encoding()?) {
        (Machine::X86_64, Class::Elf64, Encoding::Little) => return Ok(()),
        (Machine::X86_64, Class::Elf32, _) => "x32".to_owned(),
        (Machine::X86_64, ..) => "big-endian x86-64".to_owned(),
        (machine, ..) => format!("{machine:?}"),
    };
    Err(BinaryError::Machine(name))
}

fn debug_sections(
    elf: &ElfView<'_>,
    path: Option<&Path>,
) -> Result<DebugSections, bytespec_debuginfo::Error> {
    let mut sections = DebugSections::read(elf)?;
    if let Some(path) = path {
        sections.load_split(path)?;
    }
    Ok(sections)
}

fn probe_sections(elf: &ElfView<'_>) -> bytespec::Result<Option<ProbeSections>> {
    let bytes = |name| {
        elf.section(name)?
            .map(|section| elf.section_bytes(&section))
            .transpose()
    };
    let both = bytes(".pseudo_probe")?.zip(bytes(".pseudo_probe_desc")?);
    Ok(both.map(|(probes, descriptors)| ProbeSections {
        probes: probes.into(),
        descriptors: descriptors.into(),
    }))
}

/// The executable sections in order, without the PLT, which belongs to the calls that go through it.
fn texts<'a>(elf: &ElfView<'a>) -> Result<Vec<Text<'a>>, BinaryError> {
    let is_stripped = elf.symbols()?.next().is_none();
    let mut texts = BTreeMap::new();
    for (index, section) in elf.sections()?.iter().enumerate() {
        let is_code = section.flags() & SECTION_EXECUTE != 0
            && section.r#type() != SectionType::NoBits
            && section.size() > 0;
        if !is_code {
            continue;
        }
        let name = section.name()?.map_or(&[][..], |name| name.as_bytes());
        // `.plt.got` and `.plt.sec` are otherwise left out by having no symbols.
        if name == b".plt" || is_stripped && name.starts_with(b".plt.") {
            continue;
        }
        let text = Text {
            address: section.address(),
            bytes: elf.section_bytes(&section)?,
            labels: Vec::from_iter(is_stripped.then_some(section.address())),
        };
        texts.insert(index, text);
    }
    for symbol in elf.symbols()? {
        if let Some(text) = texts.get_mut(&usize::from(symbol.section().0)) {
            text.labels.push(symbol.value());
        }
    }

    let mut texts: Vec<_> = texts.into_values().collect();
    texts.sort_by_key(|text| text.address);
    check_apart(&texts, elf.as_bytes().len())?;
    if texts.is_empty() {
        return Err(BinaryError::NoCode);
    }
    Ok(texts)
}

/// This also bounds the work of disassembling by the size of the file.
fn check_apart(texts: &[Text<'_>], file_size: usize) -> Result<(), BinaryError> {
    let (mut end, mut room) = (0, file_size);
    for text in texts {
        let next_end = text.address.checked_add(text.bytes.len() as u64);
        (end, room) = next_end
            .filter(|_| text.address >= end)
            .zip(room.checked_sub(text.bytes.len()))
            .ok_or(BinaryError::Overlap)?;
    }
    Ok(())
}
