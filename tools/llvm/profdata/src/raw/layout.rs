//! What all runs of one program have in common.

use std::sync::Arc;

use foldhash::HashMap;

use super::module::Module;
use crate::chunk::{ChunkCache, NameList};
use crate::error::Error;
use crate::record::Record;

/// A module's functions, and where their counts are.
pub(crate) struct Layout {
    pub(crate) records: Vec<Record>,
    lists: Vec<Arc<NameList>>,
    /// For each record, its name's list and its place there.
    names: Vec<(usize, usize)>,
}

impl Layout {
    /// Finds the names of a module's [records](Module::records).
    pub(crate) fn new(
        module: &Module,
        records: Vec<Record>,
        chunks: &ChunkCache,
    ) -> Result<Self, Error> {
        let lists = module.names(chunks)?;
        let all = || {
            lists.iter().enumerate().flat_map(|(list_index, list)| {
                list.hashes()
                    .enumerate()
                    .map(move |(index, md5)| (md5, (list_index, index)))
            })
        };
        // Names are often in the order of their records, and then need no index.
        let in_order = records
            .iter()
            .zip(all())
            .take_while(|(record, (md5, _))| record.name_md5 == *md5);
        let mut names = Vec::with_capacity(records.len());
        names.extend(in_order.map(|(_, (_, place))| place));
        let mut places = HashMap::default();
        if names.len() < records.len() {
            places.reserve(records.len());
            places.extend(all());
        }
        for (index, Record { name_md5, .. }) in records.iter().enumerate().skip(names.len()) {
            names.push(*places.get(name_md5).ok_or_else(|| {
                module.corrupt_record(
                    index,
                    format!("none of the names has the MD5 {name_md5:#018x}"),
                )
            })?);
        }
        Ok(Self {
            records,
            lists,
            names,
        })
    }

    pub(crate) fn name(&self, record: usize) -> &[u8] {
        let (list, index) = self.names[record];
        self.lists[list].name(index)
    }

    /// The bytes that it takes, apart from the names, which it shares.
    pub(crate) fn memory(&self) -> usize {
        size_of_val(&self.records[..]) + size_of_val(&self.names[..])
    }
}
