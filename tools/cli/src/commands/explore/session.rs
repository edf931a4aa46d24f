//! The file, the spec and the edits, as they are now.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytespec_executor::Format;
use bytespec_front::source::Sources;
use tokio::sync::watch;

use super::edit::Edit;
use crate::failure::{Failure, Result, is_standard_stream};
use crate::input::Input;
use crate::page::Verdict;
use crate::select;
use crate::subject::{FormatArgs, Leniency, detect};

/// A larger file is checked as a whole only on request, since that reads all of it.
const MAX_CHECKED: usize = 16 << 20;

/// What the command line says.
pub(super) struct Setup {
    pub(super) file: PathBuf,
    pub(super) format: FormatArgs,
    pub(super) leniency: Leniency,
}

pub(super) struct Session {
    pub(super) setup: &'static Setup,
    latest: watch::Sender<Arc<Snapshot>>,
    /// Held while the next snapshot is made.
    changing: Mutex<()>,
}

/// One state of things. A request keeps to the one that it started with.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) version: u64,
    input: Arc<Input<'static>>,
    /// From the last spec that had no mistake.
    pub(super) format: Option<Format>,
    /// The spec's files on disk.
    pub(super) spec_files: Vec<PathBuf>,
    pub(super) edited: Arc<Edited>,
    /// Why the spec as it is now gives no format.
    mistake: Option<String>,
    /// Why the file could not be read again.
    unreadable: Option<String>,
    verdict: OnceLock<Arc<Verdict>>,
}

/// The edits, and what they have made of the input.
#[derive(Default)]
pub(super) struct Edited {
    pub(super) edits: Vec<Edit>,
    pub(super) bytes: Option<Vec<u8>>,
    /// What was lost on the way.
    losses: Vec<String>,
}

impl Snapshot {
    pub(super) fn bytes(&self) -> &[u8] {
        self.edited.bytes.as_deref().unwrap_or(self.input.bytes())
    }

    pub(super) fn notices(&self) -> impl Iterator<Item = &str> {
        let notices = self
            .mistake
            .iter()
            .chain(&self.unreadable)
            .chain(&self.edited.losses);
        notices.map(String::as_str)
    }

    pub(super) fn verdict(&self) -> Option<&Verdict> {
        if self.bytes().len() <= MAX_CHECKED {
            self.check();
        }
        self.verdict.get().map(Arc::as_ref)
    }

    fn check(&self) {
        if let Some(format) = &self.format {
            self.verdict
                .get_or_init(|| Arc::new(Verdict::of(format, self.bytes())));
        }
    }

    fn load_spec(&mut self, setup: &Setup) {
        let spec = match &setup.format.spec {
            Some(spec) => select::compile(spec),
            None => detect(&self.input).map(|(_, spec)| spec),
        };
        let files = |sources: &Sources| {
            sources
                .files
                .iter()
                .filter_map(|file| file.path.clone())
                .collect()
        };
        match &spec {
            Ok(spec) => self.spec_files = files(&spec.sources),
            Err(Failure::Spec(report)) => self.spec_files = files(&report.sources),
            Err(_) => {}
        }
        match spec.and_then(|spec| setup.format.format(spec, setup.leniency)) {
            Ok(format) => (self.format, self.mistake) = (Some(format), None),
            Err(failure) => self.mistake = Some(failure.text()),
        }
    }

    /// Makes these edits to the input afresh, and tells of each that no longer fits.
    fn replay(&mut self, edits: &[Edit]) {
        self.edited = Arc::default();
        for edit in edits {
            if let Err(reason) = self.apply(edit.clone())
                && let Some(edited) = Arc::get_mut(&mut self.edited)
            {
                let Edit { path, text } = edit;
                edited.losses.push(format!(
                    "The edit of `{path}` to {text} no longer fits, and was dropped: {reason}"
                ));
            }
        }
    }

    fn apply(&mut self, edit: Edit) -> std::result::Result<(), String> {
        let format = self.format.as_ref().ok_or("there is no spec yet")?;
        let rewritten = edit.apply(format, self.bytes())?;
        self.edited = Arc::new(Edited {
            edits: self.edited.edits.iter().cloned().chain([edit]).collect(),
            bytes: Some(rewritten.bytes),
            losses: self
                .edited
                .losses
                .iter()
                .cloned()
                .chain(rewritten.loss)
                .collect(),
        });
        Ok(())
    }
}

impl Session {
    pub(super) fn open(setup: &'static Setup) -> Result<Self> {
        let mut first = Snapshot {
            version: 0,
            input: Arc::new(Input::open(&setup.file)?),
            format: None,
            spec_files: Vec::new(),
            edited: Arc::default(),
            mistake: None,
            unreadable: None,
            verdict: OnceLock::new(),
        };
        first.load_spec(setup);
        Ok(Self {
            setup,
            latest: watch::Sender::new(Arc::new(first)),
            changing: Mutex::new(()),
        })
    }

    pub(super) fn latest(&self) -> Arc<Snapshot> {
        Arc::clone(&self.latest.borrow())
    }

    /// A snapshot whose bytes can be read. A mapped file may have shrunk before the watcher has said so.
    pub(super) fn current(&self) -> Arc<Snapshot> {
        if self.latest().input.check_unchanged().is_err() {
            self.reload(true);
        }
        self.latest()
    }

    /// Waits until the version is another than `seen`.
    pub(super) async fn change_after(&self, seen: u64) {
        // The sender outlives this.
        let _ = self
            .latest
            .subscribe()
            .wait_for(|now| now.version != seen)
            .await;
    }

    /// Publishes what `change` makes of the latest snapshot, unless it fails.
    fn change<E>(
        &self,
        change: impl FnOnce(&mut Snapshot) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let _turn = self.changing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut next = Snapshot::clone(&self.latest());
        (next.version, next.verdict) = (next.version + 1, OnceLock::new());
        change(&mut next)?;
        self.latest.send_replace(Arc::new(next));
        Ok(())
    }

    fn update(&self, change: impl FnOnce(&mut Snapshot)) {
        let Ok(()) = self.change::<std::convert::Infallible>(|next| {
            change(next);
            Ok(())
        });
    }

    /// Reads the spec again, and the file too if that has changed.
    pub(super) fn reload(&self, has_new_data: bool) {
        let has_new_data = has_new_data && !is_standard_stream(&self.setup.file);
        self.update(|next| {
            if has_new_data {
                match Input::open(&self.setup.file) {
                    Ok(input) => (next.input, next.unreadable) = (Arc::new(input), None),
                    Err(failure) => next.unreadable = Some(failure.text()),
                }
            }
            next.load_spec(self.setup);
            if has_new_data && !next.edited.edits.is_empty() {
                next.replay(&next.edited.edits.clone());
            }
        });
    }

    pub(super) fn edit(&self, edit: Edit) -> std::result::Result<(), String> {
        self.change(|next| next.apply(edit))
    }

    pub(super) fn undo(&self) {
        self.update(|next| {
            let edited = Arc::clone(&next.edited);
            next.replay(
                edited
                    .edits
                    .split_last()
                    .map_or(&[], |(_, earlier)| earlier),
            );
        });
    }

    pub(super) fn check_all(&self) {
        self.update(|next| next.check());
    }
}
