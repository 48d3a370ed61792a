//! One version of one file.

use std::sync::Arc;

use crate::memo::Memo;
use crate::path;

pub struct File {
    path: Box<str>,
    name_start: u32,
    pub(super) is_link: bool,
    memo: Memo,
}

impl File {
    pub(super) fn new(path: Box<str>, is_link: bool) -> Arc<File> {
        let name_start = (path.len() - path::name(&path).len()) as u32;
        Arc::new(File { path, name_start, is_link, memo: Memo::default() })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &str {
        &self.path[self.name_start as usize..]
    }

    /// Lives until the file changes.
    pub fn memo(&self) -> &Memo {
        &self.memo
    }
}
