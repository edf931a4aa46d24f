//! Following `use` from file to file.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::Path;

use crate::ast::{self, ItemKind, MAX_DEPTH};
use crate::diagnostic::Diagnostic;
use crate::report::Report;
use crate::source::{FileId, SourceFile, Sources, Span};
use crate::{codes, syntax};

const MAX_FILE_MIB: u64 = 16;
const MAX_FILES: usize = 4096;

/// Finds the files that a spec uses.
pub trait Loader {
    /// The file whose [`SourceFile::name`] is `name`, or an error of kind `NotFound` if there is none.
    fn load(&self, name: &str) -> io::Result<SourceFile>;
}

/// The root file's folder on disk.
#[derive(Clone, Copy, Debug)]
pub struct Folder<'a>(pub &'a Path);

impl Loader for Folder<'_> {
    fn load(&self, name: &str) -> io::Result<SourceFile> {
        read(name, &self.0.join(name))
    }
}

/// Files in memory, as `(name, text)`.
#[derive(Clone, Copy, Debug)]
pub struct Files<'a>(pub &'a [(&'a str, &'a str)]);

impl Loader for Files<'_> {
    fn load(&self, name: &str) -> io::Result<SourceFile> {
        let found = self.0.iter().find(|file| file.0 == name);
        let (_, text) = found.ok_or(io::ErrorKind::NotFound)?;
        Ok(SourceFile::new(name, None, text))
    }
}

/// Asks the second loader for what the first does not have. It is asked by file name alone, so that a
/// file in any folder can use a bundled spec.
#[derive(Clone, Copy)]
pub struct Fallback<'a>(pub &'a dyn Loader, pub &'a dyn Loader);

impl Loader for Fallback<'_> {
    fn load(&self, name: &str) -> io::Result<SourceFile> {
        match self.0.load(name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => self
                .1
                .load(name.rsplit_once('/').map_or(name, |(_, file)| file)),
            result => result,
        }
    }
}

pub(crate) fn read(name: &str, path: &Path) -> io::Result<SourceFile> {
    let limit = MAX_FILE_MIB << 20;
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(limit + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!(
            "a spec may have {MAX_FILE_MIB} MiB at most"
        )));
    }
    let text = str::from_utf8(&bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()]
            .split(|&byte| byte == b'\n')
            .count();
        io::Error::other(format!("line {line} is not UTF-8; save the file as UTF-8"))
    })?;
    Ok(SourceFile::new(name, Some(path.to_owned()), text))
}

/// Parses `root` and everything that it uses.
pub(crate) fn load(
    root: SourceFile,
    loader: &dyn Loader,
) -> Result<(Sources, Vec<ast::File>), Report> {
    let mut walk = Walk {
        loader,
        sources: Sources::default(),
        files: Vec::new(),
        ids: HashMap::new(),
        texts: HashSet::new(),
        open: Vec::new(),
        diagnostics: Vec::new(),
    };
    walk.add(root);
    if walk.diagnostics.is_empty() {
        Ok((walk.sources, walk.files))
    } else {
        Err(Report::new(walk.sources, walk.diagnostics))
    }
}

struct Walk<'a> {
    loader: &'a dyn Loader,
    sources: Sources,
    files: Vec<ast::File>,
    ids: HashMap<String, FileId>,
    texts: HashSet<String>,
    /// The files whose `use` items are being followed, root first.
    open: Vec<FileId>,
    diagnostics: Vec<Diagnostic>,
}

impl Walk<'_> {
    fn add(&mut self, source: SourceFile) {
        let id = FileId(self.files.len());
        let mut file = syntax::parse(id, &source.text).unwrap_or_else(|mistakes| {
            self.diagnostics.extend(mistakes);
            ast::File::default()
        });
        // Names count from the root's folder, whatever the root itself is called.
        let user = if id == FileId::ROOT { "" } else { &source.name };
        let uses = file.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Use { path, span } => Some((resolve(user, path), *span)),
            _ => None,
        });
        let uses: Vec<(String, Span)> = uses.collect();
        // One file can have two names, as `a` and `../specs/a` do. Going by its text, not its path,
        // gives the same result when the sources are compiled again from memory.
        if !self.texts.insert(source.text.clone()) {
            file.items.clear();
        }
        self.ids.insert(source.name.clone(), id);
        self.sources.files.push(source);
        self.files.push(file);

        self.open.push(id);
        for (name, span) in uses {
            if let Err(mistake) = self.follow(name, span) {
                self.diagnostics.push(mistake);
            }
        }
        self.open.pop();
    }

    fn follow(&mut self, name: String, span: Span) -> Result<(), Diagnostic> {
        if let Some(id) = self.ids.get(&name) {
            let Some(first) = self.open.iter().position(|open| open == id) else {
                return Ok(());
            };
            let cycle = self.open[first..]
                .iter()
                .map(|&id| self.sources[id].name.as_str());
            let cycle = cycle.collect::<Vec<_>>().join(" uses ");
            return Err(
                Diagnostic::new(codes::USE_CYCLE, format!("`{name}` uses itself"))
                    .label(span, format!("{cycle} uses {name}"))
                    .hint("move what the files share into a file of its own"),
            );
        }
        if self.open.len() > MAX_DEPTH || self.files.len() >= MAX_FILES {
            let limit = format!("`use` may nest {MAX_DEPTH} deep and reach {MAX_FILES} files");
            return Err(Diagnostic::new(codes::TOO_DEEP, "too many files").label(span, limit));
        }
        let source = self.loader.load(&name).map_err(|error| {
            let mistake = Diagnostic::new(codes::UNREADABLE_FILE, format!("cannot read `{name}`"));
            match error.kind() {
                io::ErrorKind::NotFound => mistake
                    .label(span, "no such file")
                    .hint("the path counts from the folder of the file that has the `use`"),
                _ => mistake.label(span, error.to_string()),
            }
        })?;
        self.add(SourceFile { name, ..source });
        Ok(())
    }
}

/// The name of the file that the file named `user` calls `path`.
fn resolve(user: &str, path: &str) -> String {
    let folder = &user[..user.rfind('/').map_or(0, |slash| slash + 1)];
    let joined = if path.starts_with('/') {
        path.to_owned()
    } else {
        format!("{folder}{path}")
    };
    let mut parts = Vec::new();
    for part in joined.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if joined.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}
