//! `file:` URIs.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::percent_decode_str;
use wyx_engine::path;
use wyx_platform::{HAS_SHARES, WithSlashes, path_from_host};

/// `None` for a document that is no file, such as an untitled one or the old side of a diff.
pub fn to_path(Uri(uri): &Uri) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    let local = ["///", "//localhost/"].iter().find_map(|start| rest.strip_prefix(start));
    let path = match local {
        Some(local) => format!("/{local}"),
        None if rest.starts_with("//") && !HAS_SHARES => return None,
        None => rest.into_owned(),
    };
    let path = path_from_host(&path).into_owned();
    path.is_absolute().then_some(path)
}

/// The URI of the project's file `to`, spelt like `uri`, which is that of its file `from`. So the
/// editor knows the file again, also in a folder that it reached through a link.
pub fn beside(Uri(uri): &Uri, from: &str, to: &str) -> Option<Uri> {
    let root = uri.rsplitn(path::parts(from).count() + 1, '/').last()?;
    let is_alike = percent_decode_str(&uri[root.len() + 1..]).decode_utf8_lossy() == from;
    is_alike.then(|| Uri(format!("{root}/{}", path::as_link(to))))
}

pub fn of(file: &Path) -> Uri {
    let file = file.with_slashes();
    let start = if file.starts_with("//") { "file://" } else { "file:///" };
    Uri(format!("{start}{}", path::as_link(file.trim_start_matches('/'))))
}
