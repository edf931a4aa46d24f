//! Noticing that the file or the spec has been saved.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::session::Session;
use crate::failure::{Failure, Result, is_standard_stream, warn};
use crate::select;

/// Saving takes several steps, which this gives the time to end.
const SETTLING: Duration = Duration::from_millis(60);

/// Reloads the session after each change, from a thread of its own.
pub(super) fn start(session: Arc<Session>) -> Result {
    let unusable = |error: &dyn std::fmt::Display| {
        Failure::new(format_args!("cannot watch for changes: {error}"))
    };
    let (sender, events) = mpsc::channel();
    let watcher = notify::recommended_watcher(sender).map_err(|error| unusable(&error))?;
    let mut files = Files {
        watcher,
        data: HashSet::new(),
        specs: HashSet::new(),
    };
    files.watch(&session);
    let thread = thread::Builder::new().stack_size(session.setup.format.limits.stack_size());
    thread
        .spawn(move || files.follow(&session, &events))
        .map(drop)
        .map_err(|error| unusable(&error))
}

/// The files that matter, by each name under which a change may be reported.
struct Files {
    watcher: RecommendedWatcher,
    data: HashSet<PathBuf>,
    specs: HashSet<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    Spec,
    Data,
}

impl Files {
    fn follow(&mut self, session: &Session, events: &Receiver<notify::Result<Event>>) {
        for event in events {
            let first = self.change(event);
            if first > Change::None {
                thread::sleep(SETTLING);
                let change = events
                    .try_iter()
                    .map(|event| self.change(event))
                    .fold(first, Change::max);
                session.reload(change == Change::Data);
                // A file that the spec newly uses may have changed before it was watched.
                while self.watch(session) {
                    session.reload(false);
                }
            }
        }
    }

    fn change(&self, event: notify::Result<Event>) -> Change {
        // A spec may `use` a file that is not there yet.
        let is_spec = |path: &PathBuf| {
            self.specs.contains(path)
                || path
                    .extension()
                    .is_some_and(|extension| extension == "bspec")
        };
        match event {
            Ok(event) if event.kind.is_access() => Change::None,
            Ok(event)
                if event.need_rescan()
                    || event.paths.iter().any(|path| self.data.contains(path)) =>
            {
                Change::Data
            }
            Ok(event) if event.paths.iter().any(is_spec) => Change::Spec,
            _ => Change::None,
        }
    }

    /// Watches the folders of the files, since many programs save by replacing a file. Says whether any file is new.
    fn watch(&mut self, session: &Session) -> bool {
        let known_before = self.specs.len();
        let (setup, now) = (session.setup, session.latest());
        let root = setup
            .format
            .spec
            .iter()
            .filter(|spec| select::as_bundled(spec).is_none());
        let specs = root.chain(&now.spec_files).map(|path| (path, false));
        let data = (!is_standard_stream(&setup.file)).then_some((&setup.file, true));
        for (path, is_data) in specs.chain(data) {
            let known = if is_data {
                &mut self.data
            } else {
                &mut self.specs
            };
            for name in names(path).filter(|name| known.insert(name.clone())) {
                let folder = name.parent().unwrap_or(&name);
                if let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                    warn(
                        path,
                        format_args!("the page will not follow its changes: {error}"),
                    );
                }
            }
        }
        self.specs.len() > known_before
    }
}

/// The full name of a file, and that of what it links to.
fn names(path: &Path) -> impl Iterator<Item = PathBuf> {
    let own = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    own()
        .into_iter()
        .chain(path.canonicalize().ok().filter(|target| target.is_file()))
}
