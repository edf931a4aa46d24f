use bytespec::prelude::*;
use bytespec_formats::profdata::{
    FunctionEntryDataView, FunctionEntryView, FunctionRecordView, FunctionTableView,
    IndexedProfileView,
};
use bytespec_formats::profraw::ValueBlockView;

use crate::chunk::ChunkCache;
use crate::error::{Error, explain_version, unknown_variant};
use crate::heap::HeapProfile;
use crate::name::Name;
use crate::profile::{Flags, Format, Function, Profile, Trace, ValueCount, ValueKind, ValueSites};
use crate::slots::slot_of;
use crate::uniformity::Uniformity;

pub(crate) fn read(bytes: &[u8]) -> Result<Profile, Error> {
    let view = IndexedProfileView::from_bytes(bytes).map_err(explain_version)?;
    let mut profile = Profile {
        sources: [Format::Indexed(view.format().version())].into(),
        flags: Flags::from_word(view.format()),
        functions: read_table(view.table())?,
        heap: view.heap().map(HeapProfile::from_section).transpose()?,
        ..Profile::default()
    };
    if let Some(section) = view.binary_ids() {
        profile.binary_ids = section.ids().iter().map(|id| id.bytes().to_vec()).collect();
    }
    if let Some(section) = view.vtable_names() {
        let lists = ChunkCache::default().read(section.chunks().iter());
        let lists = lists.map_err(|error| error.in_field("vtable_names.chunks"))?;
        profile.vtable_names = lists.iter().flat_map(|list| list.names()).collect();
    }
    if let Some(section) = view.traces() {
        profile.traces.seen = section.seen();
        profile
            .traces
            .sample
            .extend(section.sample().iter().map(|trace| Trace {
                weight: trace.weight(),
                functions: trace.functions().iter().collect(),
            }));
    }
    Ok(profile)
}

/// Reads every function, and makes sure that a compiler would find each.
fn read_table(table: FunctionTableView) -> Result<Vec<Function>, Error> {
    let corrupt = |problem| Error::corrupt("table", table.byte_range().start, problem);
    let slots = table.slots().len();
    if !slots.is_power_of_two() {
        return Err(corrupt(format!("its {slots} slots are not a power of two")));
    }
    let (mut functions, mut names) = (Vec::new(), 0);
    for (index, slot) in table.slots().iter().enumerate() {
        let bucket = slot
            .bucket()
            .map_err(|error| error.in_element(index).in_field("table.slots"))?;
        for (place, entry) in bucket
            .iter()
            .flat_map(|bucket| bucket.entries())
            .enumerate()
        {
            names += 1;
            let result = if slot_of(entry.name_md5(), slots) == index {
                read_entry(entry, &mut functions)
            } else {
                Err("its MD5 belongs in another slot".to_owned())
            };
            result.map_err(|problem| {
                let path = format_args!("table.slots[{index}].bucket.entries[{place}]");
                Error::corrupt(path, entry.byte_range().start, problem)
            })?;
        }
    }
    if names != table.num_names() {
        return Err(corrupt(format!(
            "it has {names} names, but says {}",
            table.num_names()
        )));
    }
    Ok(functions)
}

fn read_entry(entry: FunctionEntryView, functions: &mut Vec<Function>) -> Result<(), String> {
    let name = Name::new(entry.name());
    if name.md5() != entry.name_md5() {
        return Err(format!("the name `{name:.60}` does not have its MD5"));
    }
    let first = functions.len();
    match entry.data() {
        FunctionEntryDataView::Single(record) => {
            functions.push(Function::new(
                name,
                record.hash(),
                record.counters().iter().collect(),
            ));
        }
        FunctionEntryDataView::Records(records) => {
            for record in records {
                functions.push(read_record(name.clone(), record)?);
            }
        }
        _ => return Err(unknown_variant().to_string()),
    }
    let added = &functions[first..];
    if added.is_empty() || added.iter().any(|function| function.counters.is_empty()) {
        return Err("it has no counters".to_owned());
    }
    Ok(())
}

fn read_record(name: Name, record: FunctionRecordView) -> Result<Function, String> {
    let mut function = Function::new(name, record.hash(), record.counters().iter().collect());
    let bitmap: Result<Vec<u8>, _> = record.bitmap().iter().map(u8::try_from).collect();
    function.bitmap = bitmap.map_err(|_| "a bitmap byte is above 255")?;
    if let Some(bitmap) = record.packed_bitmap() {
        function.bitmap = bitmap.bytes().to_vec();
    }
    if let Some(bits) = record.uniformity() {
        function.uniformity = Uniformity::from_bits(bits.bytes(), function.counters.len());
    }
    if let Some(block) = record.values() {
        function.values = read_values(block)?;
    }
    Ok(function)
}

fn read_values(block: ValueBlockView<Le>) -> Result<Vec<ValueSites>, String> {
    let mut values: Vec<ValueSites> = Vec::new();
    for part in block.kinds().iter().filter(|part| part.num_sites() > 0) {
        let kind = part
            .kind()
            .and_then(ValueKind::from_stored)
            .map_err(|error| error.to_string())?;
        if values.iter().any(|earlier| earlier.kind == kind) {
            return Err(format!("it has values of kind {} twice", kind as u32));
        }
        let mut counts = part.values().iter().map(|seen| ValueCount {
            value: seen.value(),
            count: seen.count(),
        });
        let sites = part
            .site_sizes()
            .iter()
            .map(|&size| counts.by_ref().take(size.into()).collect());
        values.push(ValueSites {
            kind,
            sites: sites.collect(),
        });
    }
    values.sort_by_key(|values| values.kind);
    Ok(values)
}
