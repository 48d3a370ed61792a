//! The `package` line with which a Go, Java or Kotlin file starts.

use arcstr::ArcStr;

use super::{Dialect, Tokens};
use crate::lang::MAX_SOURCE_BYTES;
use crate::text::intern;
use crate::tree::{File, FileSlot, Tree};

/// Enough for a package's name and the annotations before it.
const HEADER_TOKENS: usize = 96;

static PACKAGE: FileSlot<ArcStr> = FileSlot::new();

/// Empty if the file names none.
pub fn package<'t>(tree: &Tree, file: &'t File, dialect: Dialect) -> &'t str {
    let read = || {
        let text = tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default();
        let tokens = Tokens::read_first(HEADER_TOKENS, &text, dialect);
        let keyword = tokens.all().find(|at| tokens.text(*at) == "package");
        intern(&keyword.map(|at| tokens.words(at + 1, b'.').join(".")).unwrap_or_default())
    };
    PACKAGE.get(file, read)
}
