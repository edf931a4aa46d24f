//! Tells whether a changed spec still reads every file that the old one could write, with the same
//! values.
//!
//! "Compatible" is always proved, for each version and parameter. Where the proof fails, random files
//! of the old spec are tried on both, to find one that shows the break.
//!
//! ```
//! use bytespec_compat::{Verdict, compare};
//! use bytespec_executor::Spec;
//!
//! let spec = |text| Spec::from_text("note.bspec", text);
//! let old = spec("struct Note { version: u8 where version == 1 }")?;
//! let gated = spec("struct Note { version: u8 where version in 1..=2, pitch: u8 if version >= 2 }")?;
//! let ungated = spec("struct Note { version: u8 where version in 1..=2, pitch: u8 }")?;
//!
//! assert_eq!(compare(&old, &gated, None)?.verdict(), Verdict::Compatible);
//! let report = compare(&old, &ungated, None)?;
//! assert_eq!(report.verdict(), Verdict::Incompatible);
//! assert_eq!(report.witness.map(|witness| witness.bytes), Some(vec![1]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod index;
mod items;
mod logic;
mod pairing;
mod proof;
mod report;
mod witness;

use std::{fmt, panic, thread};

use bytespec_executor::Spec;

use index::Index;
pub use report::{Change, Impact, Location, Report, Verdict, Witness};
pub use witness::{Sample, samples};

/// The proof recurses through nested structs and along chains of `let`s and of conditional members.
const STACK: usize = 512 << 20;

/// The old spec does not have the struct to compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoSuchType(Option<String>);

impl fmt::Display for NoSuchType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(name) => write!(f, "the old spec has no struct `{name}`"),
            None => f.write_str("the old spec declares no struct"),
        }
    }
}

impl std::error::Error for NoSuchType {}

/// Compares two specs for files of the struct `type_name`. Without it, that is done for the old spec's
/// first struct and for each other one that no struct holds.
///
/// The same specs always give the same report.
///
/// # Errors
///
/// Fails if the old spec has no such struct.
pub fn compare(old: &Spec, new: &Spec, type_name: Option<&str>) -> Result<Report, NoSuchType> {
    let job = || compare_here(old, new, type_name);
    thread::scope(|scope| {
        match thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, job)
        {
            Ok(worker) => worker
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(_) => job(),
        }
    })
}

fn compare_here(old: &Spec, new: &Spec, type_name: Option<&str>) -> Result<Report, NoSuchType> {
    let (old_ir, new_ir) = (old.ir(), new.ir());
    let main = type_name.map_or(old_ir.root(), |name| old_ir.struct_named(name));
    let main = main.ok_or_else(|| NoSuchType(type_name.map(String::from)))?;
    let indexes = [Index::new(old_ir), Index::new(new_ir)];
    let (mut prover, mut finder) = (proof::Prover::new(&indexes), witness::Finder::new(old, new));
    let (mut types, mut witness) = (Vec::new(), None);
    for (old_id, new_id) in items::roots(&indexes, type_name.map(|_| main)) {
        let name = &old_ir[old_id].name;
        match new_id {
            Some(new_id) => prover.roots(old_id, new_id),
            None if old_id != main => continue,
            None => prover.changes.push(Change {
                impact: Impact::Break,
                path: name.text.clone(),
                message: "the new spec has no struct in its place".into(),
                case: String::new(),
                old: Some(indexes[0].locate(name.span)),
                new: None,
            }),
        }
        types.push(name.text.clone());
        let leads = std::mem::take(&mut prover.leads);
        if let (None, Some(new_id), false) = (&witness, new_id, leads.is_empty()) {
            witness = finder.find((old_id, new_id), &leads);
        }
    }
    let mut changes = prover.changes;
    if type_name.is_none() {
        changes.extend(items::changes(&indexes, &prover.renamed));
    }
    changes.sort_by_key(|change| change.impact);
    // A witness convicts the only suspect.
    let suspects = changes
        .iter()
        .filter(|change| change.impact <= Impact::Undecided);
    if witness.is_some() && suspects.count() == 1 {
        changes[0].impact = Impact::Break;
    }
    Ok(Report {
        types,
        changes,
        witness,
    })
}
