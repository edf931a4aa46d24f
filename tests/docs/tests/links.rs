//! Every link in the README and the manual leads to a file, and to a heading if it names one.

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(root().join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

/// The lines of a page that are outside its code blocks.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("\n```").step_by(2).flat_map(str::lines)
}

/// The anchor that GitHub gives a line, if that is a heading.
fn anchor(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').trim();
    let title = title.to_lowercase().replace(' ', "-");
    Some(title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""))
}

/// The targets of a page's links, apart from those to other sites.
fn links(page: &str) -> impl Iterator<Item = &str> {
    let outside_code = prose(page).flat_map(|line| line.split('`').step_by(2));
    outside_code
        .flat_map(|text| text.split("](").skip(1))
        .filter_map(|rest| Some(rest.split_once(')')?.0))
        .filter(|target| !target.contains("://"))
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, heading) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.to_owned(),
        _ => page.parent().unwrap().join(file),
    };
    if heading.is_empty() {
        return target.exists();
    }
    let text = fs::read_to_string(target).unwrap_or_default();
    prose(&text).filter_map(anchor).any(|name| name == heading)
}

#[test]
fn no_link_is_broken() {
    let mut broken = Vec::new();
    for page in ["", "docs", "docs/language"].into_iter().flat_map(pages_in) {
        let text = fs::read_to_string(&page).unwrap();
        let name = page.strip_prefix(root()).unwrap().display();
        let bad = links(&text).filter(|link| !leads_somewhere(&page, link));
        broken.extend(bad.map(|link| format!("{name}: {link}")));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn each_page_is_in_its_index() {
    for (index, folder, prefix) in [
        ("README.md", "docs", "docs"),
        ("docs/language.md", "docs/language", "language"),
    ] {
        let text = fs::read_to_string(root().join(index)).unwrap();
        for page in pages_in(folder) {
            let wanted = format!("{prefix}/{}", page.file_name().unwrap().display());
            let is_linked = links(&text).any(|link| link == wanted);
            assert!(is_linked, "{index} has no link to {wanted}");
        }
    }
}

#[test]
fn a_broken_link_is_found() {
    let page = "[a](cli.md#dump) `[b](c)` [`d`](cli.md#nothing)\n```\n[e](f)\n```\n[g](nothing.md)";
    let holder = root().join("docs/language.md");
    let found = links(page).map(|link| leads_somewhere(&holder, link));
    assert_eq!(found.collect::<Vec<_>>(), [true, false, false]);
}
