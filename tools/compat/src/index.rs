//! Finding things in a spec without going through all of it.

use std::collections::HashMap;

use bytespec_front::ir::{Spec, StructId};
use bytespec_front::source::Span;

use crate::report::Location;

pub(crate) struct Index<'a> {
    pub(crate) spec: &'a Spec,
    structs: HashMap<&'a str, StructId>,
    /// For each file, where its line breaks are.
    breaks: Vec<Vec<usize>>,
}

impl<'a> Index<'a> {
    pub(crate) fn new(spec: &'a Spec) -> Self {
        let names = spec.structs.iter().map(|item| &*item.name.text);
        let breaks = |text: &str| text.match_indices('\n').map(|(at, _)| at).collect();
        let files = spec.sources.files.iter();
        Self {
            spec,
            structs: names.zip((0..).map(StructId)).collect(),
            breaks: files.map(|file| breaks(&file.text)).collect(),
        }
    }

    pub(crate) fn struct_named(&self, name: &str) -> Option<StructId> {
        self.structs.get(name).copied()
    }

    pub(crate) fn locate(&self, span: Span) -> Location {
        let file = &self.spec.sources[span.file];
        let path = file.path.as_ref().map(|path| path.display().to_string());
        Location {
            file: path.unwrap_or_else(|| file.name.clone()),
            line: 1 + self.breaks[span.file.0].partition_point(|&at| at < span.start),
        }
    }
}
