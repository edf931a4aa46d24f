//! Between paths and `file:` URIs, which editors spell in many ways and do not always escape.

use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// The file on this machine that a URI names.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    let (scheme, rest) = uri.split_once(':')?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    let path = match (scheme.eq_ignore_ascii_case("file"), is_local, cfg!(windows)) {
        (true, true, false) => path,
        // A drive follows a slash, and a host has shared folders.
        (true, true, true) => path.strip_prefix('/')?,
        (true, false, true) => rest,
        _ => return None,
    };
    let bytes: Vec<u8> = percent_decode_str(path).collect();
    #[cfg(unix)]
    let path: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    let path = String::from_utf8(bytes).ok()?;
    Some(path.into())
}

pub(super) fn uri_of(path: &Path) -> String {
    let path = without_dots(path);
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string();
    if !cfg!(windows) {
        return format!("file://{path}");
    }
    match path.replace("%5C", "/") {
        shared if shared.starts_with("//") => format!("file:{shared}"),
        path => format!("file:///{path}"),
    }
}

/// The one name of a file, whatever links lead to it, and even if it or its folder is not on disk yet.
pub(super) fn identity(path: &Path) -> PathBuf {
    let resolve = |known: &Path| {
        let rest = path.strip_prefix(known).ok()?;
        Some(known.canonicalize().ok()?.join(rest))
    };
    without_dots(
        path.ancestors()
            .find_map(resolve)
            .as_deref()
            .unwrap_or(path),
    )
}

/// Leaves a `..` after a link, which leads elsewhere than it seems to.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        let cancels =
            part == Component::ParentDir && plain.file_name().is_some() && !plain.is_symlink();
        if cancels {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
