//! What the page says of a file as a whole.

use std::path::Path;

use bytespec_executor::{Error, ErrorKind, Flow, Format, Group, Node, Visitor};
use bytespec_output::printable;
use serde::Serialize;

use crate::failure::input_name;
use crate::show;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Summary {
    file: String,
    size: usize,
    /// The name of the spec's file, if there is a spec.
    spec: Option<String>,
    about: String,
    is_checked: bool,
    damages: Vec<Damage>,
}

impl Summary {
    /// With no verdict, the file has not been checked as a whole.
    pub(crate) fn new(
        path: &Path,
        bytes: &[u8],
        format: Option<&Format>,
        verdict: Option<&Verdict>,
    ) -> Self {
        let spec = format.map(|format| format.spec().ir());
        let root = spec.and_then(|spec| spec.sources.files.first());
        let errors = verdict
            .into_iter()
            .flat_map(|verdict| verdict.error.iter().chain(&verdict.flaws));
        Self {
            file: printable(&input_name(path.file_name().map_or(path, AsRef::as_ref))).into_owned(),
            size: bytes.len(),
            spec: root.map(|file| printable(&file.name).into_owned()),
            about: spec
                .map(|spec| show::summary(&spec.docs))
                .unwrap_or_default(),
            is_checked: verdict.is_some(),
            damages: errors.map(Damage::new).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Damage {
    message: String,
    path: String,
    offset: u64,
    /// What is wrong is that the file ends too soon.
    is_cut: bool,
}

impl Damage {
    pub(super) fn new(error: &Error) -> Self {
        Self {
            message: printable(&error.to_string()).into_owned(),
            path: error.path().to_owned(),
            offset: error.offset(),
            is_cut: error.kind() == ErrorKind::Truncated,
        }
    }
}

/// What a check of all of a file finds.
#[derive(Default)]
pub(crate) struct Verdict {
    pub(crate) error: Option<Error>,
    /// The errors that reading went on after.
    pub(crate) flaws: Vec<Error>,
}

impl Verdict {
    pub(crate) fn of(format: &Format, bytes: &[u8]) -> Self {
        let mut verdict = Self::default();
        verdict.error = format.inspect(bytes, &mut verdict).err();
        verdict
    }
}

impl<'a> Visitor<'a> for Verdict {
    fn enter(&mut self, _: &Node<'a>, _: Group<'a>, _: usize) -> Flow {
        Flow::Skip
    }

    fn flaw(&mut self, error: &Error) {
        self.flaws.push(error.clone());
    }
}
