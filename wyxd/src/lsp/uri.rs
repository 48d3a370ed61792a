//! `file:` URIs.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::percent_decode_str;
use wyx_engine::path;
use wyx_platform::WithSlashes;

/// `None` for a document that is no file, such as an untitled one or the old side of a diff.
pub fn to_path(Uri(uri): &Uri) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    let local = ["///", "//localhost/"].iter().find_map(|start| rest.strip_prefix(start));
    let path = PathBuf::from(match local {
        Some(with_drive) if cfg!(windows) => with_drive.into(),
        Some(local) => format!("/{local}"),
        None if rest.starts_with("//") && !cfg!(windows) => return None,
        None => rest.into_owned(),
    });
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
    Uri(format!("file:///{}", path::as_link(file.with_slashes().trim_start_matches('/'))))
}
